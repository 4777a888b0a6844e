"""What a decision needs from the lab's folders. A share can stall, so this is read before the
record is locked."""

import os
import threading
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from monitor.study.sites import Folders
from monitor.study.state import File, StudyState

_SECONDS = 3.0  # for which a decision waits to hear whether files have changed
_ROUNDING = 0.001  # seconds; a file's `since` may be its own date, carried over to another clock


def contents(files: Iterable[File], folders: Folders) -> dict[tuple[str, str], bytes]:
    """The bytes of those files that can be read, by site and path."""
    found = {}
    for file in files:
        with suppress(KeyError, OSError):
            found[file.site, file.path] = Path(folders[file.site], file.path).read_bytes()
    return found


def rewritten(state: StudyState, folders: Folders) -> frozenset[int]:
    """The participants' files that have changed since the last scan, as far as can be told soon."""
    files, changed = [file for file in state.files.values() if file.members], set[int]()
    given_up = threading.Event()

    def compare() -> None:
        for file in files:
            if given_up.is_set():
                return
            with suppress(KeyError, OSError):
                path = os.path.join(folders[file.site], file.path)
                if os.path.getmtime(path) > file.since + _ROUNDING and _digest(path) != file.sha256:
                    changed.add(file.serial)

    thread = threading.Thread(target=compare, daemon=True)
    thread.start()
    thread.join(_SECONDS)
    given_up.set()
    return frozenset(changed)


def _digest(path: str) -> str:
    return sha256(Path(path).read_bytes()).hexdigest()
