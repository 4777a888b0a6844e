"""Commands as people are told to type them, in a form that cmd and Unix shells both take."""

import os
import re
import shlex
import subprocess
from pathlib import Path

from monitor.plan.load import StudyFile

_PLAIN = re.compile(r"[\w./:@+-]+")
# Between double quotes, one shell or another still acts on these.
_SPECIAL = re.compile(r'["$`%!]|\\(?=\\|$)')


def quoted(word: str) -> str:
    """`word` as one argument. Where no form suits every shell, it suits this system's."""
    if _PLAIN.fullmatch(word):
        return word
    if not _SPECIAL.search(word):
        return f'"{word}"'
    return subprocess.list2cmdline([word]) if os.name == "nt" else shlex.quote(word)


def arguments(file: StudyFile, state_dir: Path | None) -> str:
    """How a command names this study. `state_dir` is the --state that finds its record, if any."""
    where = ["--state", str(state_dir)] if state_dir else []
    return " ".join(map(quoted, [str(file.path), *where]))


def advice(file: StudyFile, text: str, state_dir: Path | None = None) -> str:
    """`text` with each `seqmon NAME STUDY` that it suggests made to fit this study."""
    if " STUDY" not in text:
        return text
    return re.sub(r"(`seqmon \w+) STUDY\b", lambda m: f"{m[1]} {arguments(file, state_dir)}", text)
