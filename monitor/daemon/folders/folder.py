"""Which files of a folder have changed and then kept still long enough to be read."""

import math
import os
import stat
import sys
import time
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from monitor.daemon.clock import steady
from monitor.daemon.folders.scan import Stamp, list_folder, read, stamp_of
from monitor.plan.load import Site
from monitor.plan.schema import Data
from monitor.read.names import natural_key, wanted
from monitor.study.arrivals import Arrival
from monitor.text import fold

STILL = 1.0  # seconds without change before a file is read
RETRY = 30.0  # seconds between tries at a file that could not be read
# A scan lists every name, but asking a file whether it changed costs a round trip on a share. So
# only the newest are asked each time. On Windows the listing has the answers already.
NEWEST = sys.maxsize if os.name == "nt" else 20
THOROUGH_EVERY = 6  # scans


class Change(NamedTuple):
    """A state of a file that the record has not been given yet."""

    stamp: Stamp
    since: float
    due: float  # when it may be read


class Folder:
    """One site's folder, between scans. `known` are the paths that the record believes there."""

    def __init__(self, site: Site, data: Data, known: set[str], state: Path, still: float) -> None:
        self.site, self.known = site, known
        self.problem: str | None = None
        self.identity: tuple[int, int] | None = None
        self.pending: dict[str, Change] = {}
        self._state, self._still = state, still
        self._listed: dict[str, Stamp] | None = None
        self._quiet: dict[str, Stamp] = {}
        self._scans = 0
        self._closed: tuple[str, ...] = ()
        self._failed: dict[str, Change] = {}
        self._gone: dict[str, float] = {}
        if (own := data.site(site.site)) and own.files:
            data = data.model_copy(update={"files": own.files})
        roster = fold(data.roster.file) if data.roster else None
        self._wanted = cache(lambda path: fold(path) == roster or wanted(path, data))
        patterns = [*data.files, roster or ""]
        self.depth = max(math.inf if "**" in p else p.count("/") + p.count("\\") for p in patterns)

    def scan(self, *, thorough: bool = True) -> None:
        """List the folder and note what differs from the last listing."""
        root, self._scans = self.site.path, self._scans + 1
        thorough |= self._scans % THOROUGH_EVERY == 0 or self.identity is None
        quiet = {} if thorough else self._quiet
        try:
            listing = list_folder(root, self._wanted, self.depth, self._state, quiet)
        except OSError as error:
            self.identity, self._closed = None, ("",)
            self.problem = (
                f"The folder {root} cannot be read ({error.strerror}), so new files go unseen. "
                "Reconnect it, or correct `folder` in the study file."
            )
            return
        self.identity, self._closed, self.problem = listing.identity, tuple(listing.closed), None
        for prefix, why in listing.closed.items():
            self.problem = f"The folder {root / prefix} cannot be read ({why}). Files there wait."
        now = steady()
        if listing.files != self._listed:
            self._compare(listing.files, now)
        for path in [path for path, change in self._failed.items() if change.due <= now]:
            self.pending.setdefault(path, self._failed.pop(path))

    def covers(self, path: str) -> bool:
        """Whether a scan would list a file at this relative path."""
        return self._wanted(path) and not (self.site.path / path).is_relative_to(self._state)

    def check_only(self, touched: set[str]) -> bool:
        """Look only at these files and those still changing, so that one more participant costs
        the same in a folder of any size. Returns False if it takes a scan to be sure."""
        if self._listed is None or self._closed or self._gone:
            return False
        for path in touched | self.pending.keys():
            try:
                info = os.stat(self.site.path / path)
            except OSError:
                return False
            if (stamp := stamp_of(info)) != self._listed.get(path):
                if not stat.S_ISREG(info.st_mode):
                    return False
                self._listed[path] = stamp
                self._changed(path, stamp, steady())
        return True

    def _changed(self, path: str, stamp: Stamp, since: float) -> None:
        self.pending[path] = Change(stamp, since, since + self._still)
        self._failed.pop(path, None)
        self._quiet.pop(path, None)

    def _compare(self, files: dict[str, Stamp], now: float) -> None:
        before, wall = self._listed, time.time()
        for path, stamp in files.items():
            if before is None or before.get(path) != stamp:
                # Sync tools keep old mtimes and servers' clocks differ, so mtime is believed
                # only when there is no earlier listing to go by.
                since = now - max(0, wall - stamp.mtime_ns / 1e9) if before is None else now
                self._changed(path, stamp, since)
        for changes in (self.pending, self._failed):
            for path in changes.keys() - files.keys():
                del changes[path]
        # Editors save by deleting and renaming, and a rename must arrive with its new name.
        due = 0.0 if before is None else now + self._still
        self._gone = {path: self._gone.get(path, due) for path in self.known - files.keys()}
        self._listed = files
        by_age = sorted(files, key=lambda path: files[path].ctime_ns)
        self._quiet = {path: files[path] for path in by_age[:-NEWEST]}
        if self._wanted.cache_info().currsize > 2 * len(files) + 10_000:
            self._wanted.cache_clear()

    def _visible(self, path: str) -> bool:
        return not path.startswith(self._closed)

    def due_times(self) -> list[float]:
        """When each change that can be seen may be acted on."""
        times = [change.due for path, change in self.pending.items() if self._visible(path)]
        return times + [due for path, due in self._gone.items() if self._visible(path)]

    def busy(self) -> list[tuple[str, str]]:
        """The files that are changing or out of sight."""
        hidden = [path for path in self.known if not self._visible(path)] if self._closed else []
        return [(self.site.site, path) for path in (*self.pending, *hidden)]

    def take_gone(self, now: float) -> list[tuple[str, str]]:
        """The files that have stayed away, each told once."""
        gone = [path for path, due in self._gone.items() if due <= now and self._visible(path)]
        for path in gone:
            del self._gone[path]
        self.known.difference_update(gone)
        return [(self.site.site, path) for path in sorted(gone, key=natural_key)]

    def take(self, now: float, max_mb: float, progress: Callable[[], None]) -> Iterator[Arrival]:
        """Read the files that were still at `now`, in natural order."""
        still = [p for p, change in self.pending.items() if change.due <= now and self._visible(p)]
        for path in sorted(still, key=natural_key):
            progress()
            change = self.pending.pop(path)
            data, error, stamp = read(self.site.path / path, max_mb)
            if stamp != change.stamp:  # it changed under the reading: start again
                moment = steady()
                self.pending[path] = Change(stamp, moment, moment + STILL)
                continue
            name = path.encode(errors="replace").decode()
            if name != path:
                data, error = None, "The file's name is not valid Unicode. Rename the file."
            elif error:
                self._failed[path] = change._replace(due=now + RETRY)
            self.known.add(name)
            yield Arrival(self.site.site, name, data, change.since, error)
