"""All the folders of one study: watched, scanned and read in batches."""

import math
from collections.abc import Callable, Iterator

from monitor.daemon.clock import steady
from monitor.daemon.folders.earlier import Earlier
from monitor.daemon.folders.folder import Folder, Waits
from monitor.daemon.folders.watch import Watch
from monitor.daemon.progress import Progress
from monitor.record.desk import Desk
from monitor.study.arrivals import Arrival

BATCH_BYTES = 32_000_000
GATHER = 0.4  # files that fall due this close together are one backlog, in natural order

Place = tuple[str, str]  # site, path


class Sites:
    """With `wake`, file events call it; without, nothing is watched."""

    def __init__(self, progress: Progress, wake: Callable[[], None] | None) -> None:
        self._progress, self._wake = progress, wake
        self.folders: list[Folder] = []
        self.scanned = -math.inf  # when the last whole scan began
        self._layout: object = None
        self._earlier: Earlier | None = None
        self._watches: dict[str, Watch] = {}

    def forget(self) -> None:
        """Have every file read again, and compared with the record that is open then."""
        self._layout = self._earlier = None

    def lay_out(self, desk: Desk, waits: Waits) -> None:
        """Start afresh when the folders, or the plan by which files are chosen, have changed."""
        file, state, waiting = desk.file, desk.state, desk.waiting_sites
        chosen = [site for site in file.folders if site.site not in waiting]
        layout = chosen, file.max_file_mb, state.plans[-1].sha256, state.doubted, waits
        if layout == self._layout:
            return
        self._layout, self.folders = layout, []
        self._earlier = self._earlier or Earlier(desk)
        self.unwatch()
        there = [f for f in state.files.values() if f.status != "missing" and not f.erased]
        for site in chosen:
            known = {f.path for f in there if f.site == site.site}
            folder = Folder(site, state.plan.data, known, desk.directory, waits, self._earlier)
            self.folders.append(folder)
            if self._wake:
                self._watches[site.site] = Watch(site.path, folder.covers, self._wake)

    def unwatch(self) -> None:
        """Stop listening for file events."""
        with self._progress.using_folder():
            while self._watches:
                self._watches.popitem()[1].close()

    def scan(self, every: float) -> float:
        """Look for changes, at least `every` so many seconds by listing the folders whole.

        Returns a time at which every file was as listed.
        """
        began = steady()
        whole = began >= self.scanned + every
        if whole:
            self.scanned = began
        for folder in self.folders:
            watch = self._watches.get(folder.site.site)
            touched = watch.touched() if watch else None
            with self._progress.using_folder():
                if whole or touched is None or not folder.check_only(touched):
                    folder.scan(thorough=touched != set())
                if watch and folder.identity:
                    watch.follow(folder.identity, folder.depth > 0)
                elif watch:
                    watch.close()
        self._save()
        return began

    def _save(self) -> None:
        if self._earlier:
            self._earlier.save()

    def due_times(self) -> list[float]:
        """When each change may be acted on."""
        return [time for folder in self.folders for time in folder.due_times()]

    def still_at(self, still: float) -> float:
        """When every change so far will have been left alone for `still` seconds."""
        changes = (c.since + still for folder in self.folders for c in folder.pending.values())
        return max([-math.inf, *changes, *self.due_times()])

    def due_at(self) -> float:
        """When to take the next batch of changes; infinity if there are none."""
        times = self.due_times()
        limit = min(times, default=math.inf) + GATHER
        return max((time for time in times if time <= limit), default=math.inf)

    def busy(self) -> list[Place]:
        """The files that are changing or out of sight."""
        return [place for folder in self.folders for place in folder.busy()]

    def batches(self, now: float, max_mb: float) -> Iterator[tuple[list[Arrival], list[Place]]]:
        """The files that were still at `now`, a bounded amount at a time, and those gone."""
        gone = [place for folder in self.folders for place in folder.take_gone(now)]
        found = (
            x for folder in self.folders for x in folder.take(now, max_mb, self._progress.moved)
        )
        while True:
            batch: list[Arrival] = []
            size = 0
            with self._progress.using_folder():
                for arrival in found:
                    batch.append(arrival)
                    size += len(arrival.data or b"") + 4000  # many small files are work too
                    if size >= BATCH_BYTES:
                        break
            self._save()
            if not (batch or gone):
                return
            yield batch, gone
            gone = []
