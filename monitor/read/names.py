"""Which files in a folder are data, and in what order they are taken."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Protocol

from monitor.globs import glob_regex
from monitor.text import fold

# Hidden files, lock files, partial downloads, and what editors and sync tools leave about.
_TEMPORARY = re.compile(
    r"(^|/)(\.|~|__macosx/|@eadir/|\$recycle\.bin/|#recycle/|#[^/]*#$)"
    r"|(^|/)(thumbs\.db|desktop\.ini)$"
    r"|(~|\.(tmp|temp|part|partial|filepart|crdownload|download|opdownload|swp|!sync|icloud))$"
)
_DIGITS = re.compile(r"([0-9]+)")


class Globs(Protocol):
    """The part of a plan's `data` that chooses files."""

    @property
    def files(self) -> Sequence[str]: ...
    @property
    def ignore(self) -> Sequence[str]: ...


def natural_key(path: str) -> tuple[tuple[tuple[str | int, ...], ...], str, str]:
    """Sort key: 2 before 10, and `a.csv` before `a (1).csv`. No two paths tie."""
    *folders, name = fold(path).split("/")
    stem, dot, suffix = name.rpartition(".")
    parts = tuple(
        tuple(int(piece) if i % 2 else piece for i, piece in enumerate(_DIGITS.split(part)))
        for part in (*folders, stem if dot else name)
    )
    return parts, suffix, path


def wanted(relative_path: str, data: Globs) -> bool:
    """Whether the plan reads this file. An `ignore` glob with no slash applies at any depth."""
    return (
        _matches(relative_path, data.files)
        and not _TEMPORARY.search(relative_path.lower())
        and not _matches(relative_path, _at_any_depth(tuple(data.ignore)))
    )


def _matches(relative_path: str, globs: Sequence[str]) -> bool:
    """Whether any glob matches the whole path, regardless of case. Only `**` crosses folders."""
    return bool(globs) and _compiled(tuple(globs)).fullmatch(fold(relative_path)) is not None


@lru_cache(maxsize=256)
def _at_any_depth(globs: tuple[str, ...]) -> tuple[str, ...]:
    anywhere = [glob if "/" in glob.rstrip("/") else f"**/{glob}" for glob in globs]
    return (*anywhere, *(f"{glob.rstrip('/')}/**" for glob in anywhere))


@lru_cache(maxsize=256)
def _compiled(globs: tuple[str, ...]) -> re.Pattern[str]:
    plain = (fold(glob).replace("\\", "/").removeprefix("./") for glob in globs)
    return re.compile("|".join(glob_regex(glob, paths=True) for glob in plain), re.DOTALL)
