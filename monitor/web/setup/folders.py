"""The folder picker's listings."""

import os
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import psutil

from monitor.read.names import natural_key
from monitor.setup.sample import data_files

_MOST = 500


def subfolders(folder: Path) -> list[Path]:
    """The folders in a folder, but for hidden ones. None if it cannot be listed."""
    with suppress(OSError, ValueError), os.scandir(folder) as entries:
        found = (entry.name for entry in entries if entry.name[0] not in ".$" and entry.is_dir())
        return [folder / name for name in sorted(islice(found, _MOST), key=natural_key)]
    return []


@dataclass(frozen=True)
class Listing:
    """A folder, the folders that one can go to from it, and how many data files it has."""

    folder: Path
    above: list[Path]
    below: list[Path]
    files: int


def listing(folder: Path) -> Listing:
    """What the picker shows for a folder. Above a Windows drive are the other drives."""
    above, files = list(folder.parents)[:1], 0
    if not above and os.name == "nt":
        above = [Path(disk.mountpoint) for disk in psutil.disk_partitions(all=True)]
    with suppress(OSError, ValueError):
        files = len(data_files(folder))
    return Listing(folder, above, subfolders(folder), files)
