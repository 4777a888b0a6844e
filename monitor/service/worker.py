"""One study's thread. All reading of folders happens outside the record's transactions."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from monitor.errors import SeqmonError, UsageError
from monitor.operations import Arrival, Desk, record_dir
from monitor.protocol.load import StudyFile, load_study
from monitor.reporting.messages import log_lines
from monitor.service.channel import address_problems
from monitor.service.clock import steady
from monitor.service.courier import Courier
from monitor.service.folder import STILL, Folder, due_at
from monitor.service.log import explain, log
from monitor.service.pulse import Claim
from monitor.service.scan import UNREADABLE, Stamp, stamp_of
from monitor.service.signs import Heartbeat, queue_digests
from monitor.service.watch import Watch
from monitor.study.events import Event

BATCH_BYTES = 32_000_000
BREATH = 0.1  # least time between scans, however fast file events come
GRACE = 2.0  # a folder or study file that is back within this was never at fault
STALL = "stalled folder"


@dataclass(frozen=True)
class Options:
    """What the command line says for every study."""

    state: Path | None = None
    settle: float | None = None
    once: bool = False

    def load(self, path: Path) -> StudyFile:
        """The study file, with these options applied."""
        file = load_study(path)
        return file if self.settle is None else replace(file, settle=self.settle)


class Worker:
    """Scans, records and delivers for one study, whatever befalls the others."""

    def __init__(self, file: StudyFile, options: Options) -> None:
        self.file, self.path, self.options = file, file.path, options
        self.directory = record_dir(file, options.state)
        self._claim = Claim(self.directory)
        self.courier, self._heartbeat = Courier(file.study, self.directory), Heartbeat()
        self.exit_status = 0
        self.cycles = 0
        # For the supervisor: when this thread last made progress, and whether it is in a folder.
        self.stirred, self.in_folder, self.stalled = time.monotonic(), False, False
        self.thread = threading.Thread(target=self._run, daemon=True, name=file.study)
        self.ending, self._wake = threading.Event(), threading.Event()
        self._folders: list[Folder] = []
        self._layout: object = None
        self._watches: dict[str, Watch] = {}
        self._stamp: Stamp | None = None
        self._file_problem: str | None = None
        self._url_problem: str | None = None
        self._troubled: dict[str, float] = {}
        self._synced = self._reported = False
        self._failure: str | None = None
        self._scanned = self._last_wall = -math.inf

    def wake(self) -> None:
        """Bring the next cycle forward."""
        self._wake.set()

    def end(self) -> None:
        """Ask the thread to end after its transaction."""
        self.ending.set()
        self._wake.set()

    def close(self, deadline: float, *, flush: bool) -> None:
        """Finish sending and give up the record."""
        self.courier.end(flush=flush, deadline=deadline)
        self._heartbeat.join(deadline)
        if not self.thread.is_alive():
            self._claim.release()

    def _stir(self) -> None:
        self.stirred = time.monotonic()

    @contextmanager
    def _outside(self) -> Iterator[None]:
        """Marks work that blocks for as long as a share stalls."""
        self._stir()
        self.in_folder = True
        try:
            yield
        finally:
            self._stir()
            self.in_folder = False

    def _run(self) -> None:
        refusal = self.directory / "refused"
        try:
            desk = Desk(self.file, self.options.state, create=True)
            desk.ledger.check()
        except Exception as error:
            self._refuse(error, refusal)
            return
        with suppress(OSError):
            refusal.unlink()
        folders = ", ".join(str(site.path) for site in self.file.folders)
        verb = "reading" if self.options.once else "watching"
        log(self.file.study, f"{verb} {folders}; the record is in {self.directory}")
        self.courier.address(self.file.notify)
        while not self.ending.is_set():
            self._wake.clear()
            began = time.monotonic()
            pause = self.guarded_cycle(desk)
            if self.options.once:
                break
            spent = time.monotonic() - began
            self.stirred = time.monotonic() + pause
            if self._wake.wait(pause):
                self.ending.wait(max(BREATH, min(2 * spent, 0.3)))
        self._unwatch()
        desk.ledger.close()

    def _refuse(self, error: Exception, mark: Path) -> None:
        """The mark keeps a service that restarts every few seconds from saying this each time."""
        self.exit_status = getattr(error, "exit_status", 1)
        log(self.file.study, explain(error), error=True)
        if not isinstance(error, UsageError) and not mark.exists():
            self.courier.address(self.file.notify, record=False)
            self.courier.alert("not being monitored", explain(error))
            self.courier.end(flush=True, deadline=time.monotonic() + 90)
            if not any(round.unstored for round in self.courier.rounds.values()):
                with suppress(OSError):
                    mark.touch()

    def guarded_cycle(self, desk: Desk) -> float:
        """One cycle, whose failure is told once. Returns the seconds until the next."""
        self._stir()
        try:
            if self._failure:  # an idle cycle writes nothing, so it would prove nothing
                with desk.ledger.transaction():
                    desk.ledger.set_note("recovered", time.time())
            self._cycle(desk)
        except Exception as error:
            self._layout = None  # what was read may not have been recorded: read it all again
            self.exit_status = 1 if self.options.once else 0
            if not self._failure:
                log(self.file.study, f"cannot record: {explain(error)}", error=True)
                advice = "New files are not counted until this is mended; none is lost."
                self.courier.alert("monitoring is interrupted", f"{explain(error)} {advice}")
            self._failure = explain(error)
            return self.file.scan_seconds
        finally:
            self.cycles += 1
        if self._failure and due_at(self._folders) > steady() + STILL:
            self._failure = None
            log(self.file.study, "recording again")
            self.courier.alert("monitoring has resumed", "The record can be written again.")
        now = steady()
        graces = [since + GRACE for since in self._troubled.values() if since + GRACE > now]
        next_scan = self._scanned + self.file.scan_seconds
        return max(0, min(next_scan, due_at(self._folders), *graces) - now)

    def _cycle(self, desk: Desk) -> None:
        with self._outside():
            self._reload()
        if desk.ledger.changed():
            self.courier.wake()
            if desk.refresh():
                # A command may have amended the plan, or erased someone and the report with them.
                self._synced = self._reported = False
        if not self._synced:
            desk.file = self.file
            self._tell(desk, desk.sync_plan())
            self._synced = True
            self.courier.address(self.file.notify)
        self._lay_out(desk)
        now = self._scan()
        if self.options.once and (ripe := max(self._ripening(), default=now)) > now:
            self.ending.wait(ripe - now + 0.001)
            now = self._scan()
        if self.options.once or due_at(self._folders) <= now:
            self._ingest(desk, now)
        if self.ending.is_set():
            return  # half a backlog must not be put in order without the rest
        busy = [place for folder in self._folders for place in folder.busy()]
        self._tell(desk, desk.review(now, busy))
        self._claim.scanned()
        self._announce_faults(desk)
        self._show_life(desk)

    def _ripening(self) -> list[float]:
        return [time for folder in self._folders for time in folder.ripening()]

    def _reload(self) -> None:
        stamp = UNREADABLE
        with suppress(OSError):
            stamp = stamp_of(self.path.stat())
        if stamp == self._stamp:
            return
        first, self._stamp = self._stamp is None, stamp
        try:
            file = self.file if first and self.options.once else self.options.load(self.path)
            if (file.study, record_dir(file, self.options.state)) != (
                self.file.study,
                self.directory,
            ):
                raise UsageError(f"{self.path}: a new `study` or `state` needs a restart.")
        except SeqmonError as error:
            self._file_problem = f"The study runs on as it was last read. {error}"
            return
        self.file, self._file_problem, self._synced = file, None, False
        self._url_problem = " ".join(address_problems(file)) or None
        if not first:
            log(file.study, f"read {self.path} again")

    def _lay_out(self, desk: Desk) -> None:
        """Start afresh when the folders, or the plan by which files are chosen, have changed."""
        state, file = desk.state, self.file
        layout = file.folders, file.max_file_mb, state.plans[-1].sha256, state.doubted
        if layout == self._layout:
            return
        self._layout, self._folders = layout, []
        still = 0 if self.options.once and not file.settle else STILL
        there = [f for f in state.files.values() if f.status != "missing" and not f.erased]
        for site in file.folders:
            known = {f.path for f in there if f.site == site.site}
            self._folders.append(Folder(site, state.plan.data, known, self.directory, still))
        self._unwatch()
        for folder in [] if self.options.once else self._folders:
            self._watches[folder.site.site] = Watch(folder.site.path, folder.covers, self.wake)

    def _scan(self) -> float:
        """Returns a time at which every file was as listed."""
        began = steady()
        whole = began >= self._scanned + self.file.scan_seconds
        if whole:
            self._scanned = began
        for folder in self._folders:
            watch = self._watches.get(folder.site.site)
            touched = watch.touched() if watch else None
            with self._outside():
                if whole or touched is None or not folder.glance(touched):
                    folder.scan()
                if watch and folder.identity:
                    watch.follow(folder.identity, folder.depth > 0)
                elif watch:
                    watch.close()
        return began

    def _unwatch(self) -> None:
        with self._outside():
            while self._watches:
                self._watches.popitem()[1].close()

    def _ingest(self, desk: Desk, now: float) -> None:
        gone = [place for folder in self._folders for place in folder.take_gone(now)]
        limit = self.file.max_file_mb
        found = (arrival for f in self._folders for arrival in f.take(now, limit, self._stir))
        while not self.ending.is_set():
            batch: list[Arrival] = []
            size = 0
            with self._outside():
                for arrival in found:
                    batch.append(arrival)
                    size += len(arrival.data or b"") + 4000  # many small files are work too
                    if size >= BATCH_BYTES:
                        break
            if not (batch or gone):
                return
            self._tell(desk, desk.ingest(batch, gone, now))
            gone = []

    def _tell(self, desk: Desk, events: list[Event]) -> None:
        if events:
            self.courier.wake()
            log(self.file.study, *log_lines(desk.state, events))

    def _announce_faults(self, desk: Desk) -> None:
        now, prefixes = steady(), ("folder", "delivery to ")
        seen = {"study file": self._file_problem, "addresses": self._url_problem, STALL: None}
        seen |= {f"folder {f.site.site}".strip(): f.problem for f in self._folders}
        current = seen.keys() | {f"delivery to {name}" for name in self.courier.rounds}
        seen |= {n: None for n in desk.state.faults if n.startswith(prefixes) and n not in current}
        seen |= self.courier.faults()
        if self.stalled:
            desk.refresh()
            self.stalled = False
        start = now if self.cycles else now - GRACE
        self._troubled = {n: self._troubled.get(n, start) for n, text in seen.items() if text}
        for name, text in seen.items():
            if not text or now >= self._troubled[name] + GRACE:
                self._tell(desk, desk.fault(name, text))
        if self.options.once:
            for problem in filter(None, (folder.problem for folder in self._folders)):
                log(self.file.study, problem, error=True)
                self.exit_status = 1
            for path in (path for folder in self._folders for path in folder.pending):
                log(self.file.study, f"{path} is still changing; it is left for next time")

    def _show_life(self, desk: Desk) -> None:
        failing = any(round.error for round in self.courier.rounds.values())
        if not (desk.state.faults or self._troubled or failing):
            self._heartbeat.beat(self.file)
        if abs(time.time() - self._last_wall) >= 60:
            self._last_wall = time.time()
            if queue_digests(desk, self._last_wall):
                self.courier.wake()
        if not desk.state.stopped:
            self._reported = False
        elif not self._reported:
            self._reported = True
            self._write_report(desk)

    def _write_report(self, desk: Desk) -> None:
        path = self.directory / "report.html"
        try:
            if not path.exists() or path.stat().st_mtime < desk.state.stops[-1].at - 1:
                from monitor.reporting.report import write_report

                write_report(self.file, desk.state, path, desk.original)
                log(self.file.study, f"wrote {path}")
        except Exception as error:
            log(self.file.study, f"no report was written: {explain(error)}", error=True)

    def report_stall(self, seconds: float) -> None:
        """Called from another thread, since this study's own is blocked."""
        text = (
            f"A folder of this study has not answered for {seconds:.0f} seconds, so new files go "
            "unseen. Check the network share."
        )
        try:
            desk = Desk(self.file, self.options.state, create=True)
            try:
                self._tell(desk, desk.fault(STALL, text))
            finally:
                desk.ledger.close()
        except SeqmonError:
            log(self.file.study, text, error=True)
            self.courier.alert("monitoring is interrupted", text)
