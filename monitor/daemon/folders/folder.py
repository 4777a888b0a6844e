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
from monitor.daemon.folders.earlier import Earlier
from monitor.daemon.folders.scan import Stamp, list_folder, read, stamp_of
from monitor.plan.load import Site
from monitor.plan.schema import Data
from monitor.read.growing import ends_in_value, finished_rows
from monitor.read.names import natural_key, wanted
from monitor.study.arrivals import Arrival
from monitor.text import fold

STILL = 1.0  # seconds without change before a file is read
LINE_END = 60.0  # the same, if its last value may be only partly written
RESTLESS = 5.0  # seconds of change after which its finished rows are read all the same
RESTLESS_BYTES = 200_000  # and a second more for so many bytes, or reading would never end
RETRY = 30.0  # seconds between tries at a file that could not be read
# A scan lists every name, but asking a file whether it changed costs a round trip on a share. So
# only the newest are asked each time. On Windows the listing has the answers already.
NEWEST = sys.maxsize if os.name == "nt" else 20
THOROUGH_EVERY = 6  # scans


class Waits(NamedTuple):
    """The seconds described at STILL, LINE_END and RESTLESS. By default nothing waits."""

    still: float = 0.0
    line_end: float = 0.0
    restless: float = math.inf


class Change(NamedTuple):
    """A state of a file that the record has not been given yet."""

    stamp: Stamp
    since: float  # when the file became as it is
    began: float  # when it first differed from what was last read
    due: float  # when to read it


class Folder:
    """One site's folder, between scans. `known` are the paths that the record believes there."""

    def __init__(
        self,
        site: Site,
        data: Data,
        known: set[str],
        state: Path,
        waits: Waits | None = None,
        earlier: Earlier | None = None,
    ) -> None:
        self.site, self.known = site, known
        self.problem: str | None = None
        self.identity: tuple[int, int] | None = None
        self.pending: dict[str, Change] = {}
        self._state, self._waits, self._earlier = state, waits or Waits(), earlier
        self._listed: dict[str, Stamp] | None = None
        self._quiet: dict[str, Stamp] = {}
        self._scans = 0
        self._closed: tuple[str, ...] = ()
        self._failed: dict[str, Change] = {}
        self._gone: dict[str, float] = {}
        if (own := data.site(site.site)) and own.files:
            data = data.model_copy(update={"files": own.files})
        self._roster = roster = fold(data.roster.file) if data.roster else None
        self._wanted = cache(lambda path: fold(path) == roster or wanted(path, data))
        patterns = [*data.files, roster or ""]
        self.depth = max(math.inf if "**" in p else p.count("/") + p.count("\\") for p in patterns)
        self._scope = str(site.path), patterns, list(data.ignore)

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

    def _overdue_at(self, began: float, stamp: Stamp) -> float:
        return began + self._waits.restless + stamp.size / RESTLESS_BYTES

    def _changed(self, path: str, stamp: Stamp, since: float) -> None:
        began = self.pending[path].began if path in self.pending else since
        due = min(since + self._waits.still, self._overdue_at(began, stamp))
        self.pending[path] = Change(stamp, since, began, due)
        self._failed.pop(path, None)
        self._quiet.pop(path, None)

    def _version(self, path: str, stamp: Stamp) -> object:
        return self.site.site, path, stamp.size, stamp.mtime_ns

    def _first_listing(self, files: dict[str, Stamp], now: float) -> None:
        """With no listing to compare with, ages come from earlier runs or from the files' dates."""
        earlier, wall, oldest = self._earlier, time.time(), -math.inf
        if earlier and earlier.first_seen(self._scope) is not None:
            oldest = earlier.last_scan() or oldest
        for path, stamp in files.items():
            seen = earlier.first_seen(self._version(path, stamp)) if earlier else None
            dated = now - (wall - max(stamp.mtime_ns / 1e9, oldest))
            self._changed(path, stamp, min(now, dated if seen is None else seen))
        if earlier:
            earlier.note(self._scope, now)

    def _compare(self, files: dict[str, Stamp], now: float) -> None:
        before = self._listed
        if before is None:
            self._first_listing(files, now)
        else:
            for path, stamp in files.items():
                if before.get(path) != stamp:
                    self._changed(path, stamp, now)
        for changes in (self.pending, self._failed):
            for path in changes.keys() - files.keys():
                del changes[path]
        # Editors save by deleting and renaming, and a rename must arrive with its new name.
        due = 0.0 if before is None else now + self._waits.still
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

    def roster_is_changing(self) -> bool:
        """Whether the roster has an edit that the record has not been given."""
        return bool(self._roster) and any(fold(path) == self._roster for path in self.pending)

    def take_gone(self, now: float) -> list[tuple[str, str]]:
        """The files that have stayed away, each told once."""
        gone = [path for path, due in self._gone.items() if due <= now and self._visible(path)]
        for path in gone:
            del self._gone[path]
        self.known.difference_update(gone)
        return [(self.site.site, path) for path in sorted(gone, key=natural_key)]

    def count_new(self, now: float) -> int:
        """How many files that the record does not know are due to be read."""
        return sum(x.due <= now and path not in self.known for path, x in self.pending.items())

    def take(self, now: float, max_mb: float, progress: Callable[[], None]) -> Iterator[Arrival]:
        """Read the files that were due at `now`, in natural order."""
        due = [p for p, change in self.pending.items() if change.due <= now and self._visible(p)]
        for path in sorted(due, key=natural_key):
            progress()
            change = self.pending.pop(path)
            data, error, stamp = read(os.path.join(self.site.path, path), max_mb)
            if stamp != change.stamp or now < change.since + self._waits.still:
                data, error = self._while_changing(path, change, stamp, data, now), None
                since = self.pending[path].since
            else:
                since = change.since
                if self._earlier:
                    self._earlier.note(self._version(path, stamp), since)
                if data and now < since + self._waits.line_end and self._may_be_cut(path, data):
                    data = self._while_cut(path, change, data)
            if data is None and not error:
                continue
            name = path.encode(errors="replace").decode()
            if name != path:
                data, error = None, "The file's name is not valid Unicode. Rename the file."
            elif error:
                self._failed[path] = change._replace(due=now + RETRY)
            self.known.add(name)
            yield Arrival(self.site.site, name, data, since, error)

    def _while_changing(
        self, path: str, change: Change, stamp: Stamp, data: bytes | None, now: float
    ) -> bytes | None:
        """Start the wait again. Returns the finished rows of a file that never seems to rest."""
        moment = steady()
        overdue = now >= self._overdue_at(change.began, change.stamp)
        rows = self._finished_rows(path, data) if overdue and data else None
        since = change.since if stamp == change.stamp else moment
        began = moment if overdue else change.began
        due = since + (self._waits.still or STILL)
        self.pending[path] = Change(stamp, since, began, due)
        return rows

    def _may_be_cut(self, path: str, data: bytes) -> bool:
        """Whether the last value may be incomplete: its line has no end, and is new."""
        if not self._earlier or not ends_in_value(data) or self._earlier.is_recorded(data):
            return False
        last_line = data[len(finished_rows(data) or b"") :]
        before = self._earlier.recorded(self.site.site, path)
        return before[len(finished_rows(before) or b"") :] != last_line

    def _while_cut(self, path: str, change: Change, data: bytes) -> bytes | None:
        """Wait longer. Returns the finished rows of a known file, since they may be corrections."""
        self.pending[path] = change._replace(due=change.since + self._waits.line_end)
        return self._finished_rows(path, data) if path in self.known else None

    def _finished_rows(self, path: str, data: bytes) -> bytes | None:
        """Only if there are as many as the record has: fewer would be taken for rows removed."""
        rows = finished_rows(data)
        if not rows or not self._earlier or fold(path) == self._roster:
            return None
        before = self._earlier.recorded(self.site.site, path)
        ended = finished_rows(before) or b""
        had = len(ended.splitlines()) + (ended != before)
        return rows if len(rows.splitlines()) >= had else None
