"""List a lab folder. Scans are the truth; file events only make them come sooner."""

import os
import stat
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple


class Stamp(NamedTuple):
    """What changes when a file does. The last two catch a replacement that keeps the others."""

    size: int
    mtime_ns: int
    ctime_ns: int
    inode: int


UNREADABLE = Stamp(-1, 0, 0, 0)


@dataclass(slots=True)
class Listing:
    """The wanted files by relative path, and the subfolders that could not be listed."""

    files: dict[str, Stamp] = field(default_factory=dict)
    closed: dict[str, str] = field(default_factory=dict)  # "path/" -> why
    identity: tuple[int, int] = (0, 0)


def stamp_of(found: os.stat_result) -> Stamp:
    """The stamp in a result of `stat`."""
    if os.name == "nt":
        # There a listing has no inode, and its ctime is not the one that an open file has.
        created = getattr(found, "st_birthtime_ns", found.st_ctime_ns)
        return Stamp(found.st_size, found.st_mtime_ns, created, 0)
    return Stamp(found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino)


def stamp_at(path: Path) -> Stamp:
    """The stamp of the file at `path`, or UNREADABLE."""
    try:
        return stamp_of(path.stat())
    except OSError:
        return UNREADABLE


def list_folder(
    root: Path, wanted: Callable[[str], bool], depth: float, skip: Path, quiet: Mapping[str, Stamp]
) -> Listing:
    """List `root` to `depth` levels of subfolders, never entering `skip`.

    A file in `quiet` is taken to have that stamp still, unless another has taken its place.
    Raises OSError if `root` itself cannot be listed: a dead share is not an empty folder.
    """
    top = os.stat(root)
    listing = Listing(identity=(top.st_dev, top.st_ino))
    visited = {os.path.realpath(root), os.path.realpath(skip)} if depth else set()
    todo = [("", os.fspath(root))]
    while todo:
        prefix, folder = todo.pop()
        try:
            with os.scandir(folder) as found:
                entries = list(found)
        except OSError as error:
            if not prefix:
                raise
            if not isinstance(error, FileNotFoundError):
                listing.closed[prefix] = error.strerror or "it cannot be listed"
            continue
        descend = prefix.count("/") < depth
        for entry in entries:
            path = prefix + entry.name
            if (stamp := quiet.get(path)) and stamp.inode == entry.inode():
                listing.files[path] = stamp
                continue
            is_wanted = wanted(path)
            if not (is_wanted or descend):
                continue
            try:
                info = entry.stat()
            except OSError as error:
                vanished = isinstance(error, FileNotFoundError) and not entry.is_symlink()
                if is_wanted and not vanished:
                    listing.files[path] = UNREADABLE
                continue
            if not stat.S_ISDIR(info.st_mode):
                if is_wanted:
                    listing.files[path] = stamp_of(info)
            elif descend and not entry.name.startswith(".") and entry.name != "lost+found":
                real = os.path.realpath(entry.path)
                if real not in visited:
                    visited.add(real)
                    todo.append((path + "/", entry.path))
    return listing


def read(path: str | Path, max_mb: float) -> tuple[bytes | None, str | None, Stamp]:
    """A file's bytes or the reason why not, and its stamp after reading."""
    stamp = UNREADABLE
    try:
        info = os.stat(path)
        stamp = stamp_of(info)
        if not stat.S_ISREG(info.st_mode):
            return None, "This is a pipe or a device, not a file. Remove it or `ignore` it.", stamp
        if info.st_size > max_mb * 1e6:
            return None, f"The file is over {max_mb:g} MB. Raise `max_file_mb` to read it.", stamp
        with open(path, "rb", buffering=0) as file:
            return file.readall(), None, stamp_of(os.fstat(file.fileno()))
    except OSError as error:
        fix = "Mend or remove the link." if os.path.islink(path) else "Let seqmon's user read it."
        if os.name == "nt" and isinstance(error, PermissionError):
            fix = "Close it in Excel or whatever has it open, or let seqmon's user read it."
            return None, f"The file is locked. {fix}", stamp
        return None, f"The file cannot be opened: {error.strerror}. {fix}", stamp
