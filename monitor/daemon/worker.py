"""One study's thread: it keeps the record open, repeats the cycle, and outlives any failure."""

import math
import threading
import time
from contextlib import closing, suppress

from monitor.daemon.clock import steady
from monitor.daemon.condition import Condition, State
from monitor.daemon.cycle import Cycle
from monitor.daemon.delivery.courier import Courier
from monitor.daemon.delivery.digests import queue_digests
from monitor.daemon.delivery.heartbeat import Heartbeat
from monitor.daemon.faults import FOLDER, STALL
from monitor.daemon.folders import folder
from monitor.daemon.log import explain, log
from monitor.daemon.presence import COMPUTING, RecordLock
from monitor.daemon.progress import Progress
from monitor.daemon.scripts.runner import clear_leftovers
from monitor.daemon.study_file import LiveStudyFile, Options
from monitor.errors import SeqmonError, UsageError
from monitor.output.view import advice
from monitor.plan.load import StudyFile
from monitor.record.desk import REPORT, Desk
from monitor.record.marker import WrongRecord

LEAST_PAUSE = 0.1  # least time between scans, however fast file events come
OVERDUE_AFTER = 10.0  # seconds without progress, after which a study is not shown as monitored
_STALLED = (
    "A folder of this study does not answer, so new files go unseen. Check the network share."
)
_BLOCKED = (
    "The record has not answered for a while, so new files are not being counted. Another program "
    "may have it locked, or seqmon is working through a large backlog."
)


class Worker:
    """Scans, records and delivers for one study, whatever befalls the others."""

    def __init__(self, file: StudyFile, options: Options) -> None:
        self.study_file, self.options = LiveStudyFile(file, options), options
        self.directory = self.study_file.directory
        self._lock = RecordLock(self.directory)
        self.thread = threading.Thread(target=self._run, daemon=True, name=file.study)
        self.ending, self._wake = threading.Event(), threading.Event()
        self.courier, self._heartbeat = Courier(file.study, self.wake), Heartbeat()
        self.progress = Progress()
        self._cycle = Cycle(
            self.study_file, options, self.courier, self.progress, self.wake, self.ending
        )
        self.exit_status = self.cycles = 0
        self.stopped = False
        self._desk: Desk | None = None
        self._failure: str | None = None
        self._last_scan: float | None = None
        self._recorded_faults: tuple[str, ...] = ()
        self._opened = self._synced = self._reported = False
        self._digests_checked = -math.inf
        # Keeps a service that restarts every few seconds from sending its refusal each time.
        self._refusal_sent = self.directory / "refused"

    @property
    def file(self) -> StudyFile:
        """The study file as it was last read."""
        return self.study_file.file

    @property
    def refused(self) -> bool:
        """Whether the record has been unusable from the start."""
        return self._failure is not None and not self._opened

    def condition(self) -> Condition:
        """How the study is doing. For any thread: it touches neither folder nor record."""
        state, reason = self._state()
        faults = {*self._recorded_faults, *self._cycle.faults.since}
        healthy = state == "monitored" and not faults
        if self.stopped and state in ("monitored", "unreadable"):
            healthy = all(name.startswith(FOLDER) for name in faults)
        computing = self._cycle.scripts.computing
        path = self.study_file.path
        return Condition(path, self.file, state, reason, self._last_scan, computing, healthy)

    def _state(self) -> tuple[State, str | None]:
        if self._failure:
            return "interrupted", self._failure
        if time.monotonic() - self.progress.last_move > OVERDUE_AFTER:
            return ("stalled", _STALLED) if self.progress.in_folder else ("interrupted", _BLOCKED)
        if unread := self._cycle.unread:
            return "unreadable", " ".join(unread.values())
        if self._last_scan is None:
            return "starting", "The first scan is under way."
        return "monitored", None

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
        if self.refused and not self.courier.owes_alerts:
            with suppress(OSError):
                self._refusal_sent.touch()
        if not self.thread.is_alive():
            self._lock.release()

    def _run(self) -> None:
        clear_leftovers(self.directory / COMPUTING)
        while not self.ending.is_set():
            self._wake.clear()
            began = time.monotonic()
            pause = self.cycle()
            if self.options.once:
                self._report_what_is_left()
                break
            spent = time.monotonic() - began
            self.progress.moved(pause)
            if self._wake.wait(pause):
                self.ending.wait(max(LEAST_PAUSE, min(2 * spent, 0.3)))
        self._cycle.scripts.cancel()
        self._cycle.sites.unwatch()
        self.close_record()

    def close_record(self) -> None:
        """The next cycle opens it afresh, with every check, and reads the folders again."""
        desk, self._desk, self._synced = self._desk, None, False
        self._cycle.sites.forget()
        if desk:
            desk.ledger.close()

    def cycle(self) -> float:
        """One cycle, whose failure is told once. Returns the seconds until the next."""
        self.progress.moved()
        try:
            with self.progress.using_folder():
                if self.study_file.reload():
                    self._synced = False
                    self._cycle.scripts.retry_now()
            desk = self._desk = self._desk or self._open()
            self._catch_up(desk)
            if self._failure:  # an idle cycle writes nothing, so it would prove nothing
                with desk.ledger.transaction():
                    desk.ledger.set_note("recovered", time.time())
            self._cycle.run(desk)
            if not self.ending.is_set():
                self._conclude(desk)
            return self._cycle.pause(desk)
        except Exception as error:
            self._fail(error)
            return self.file.scan_seconds
        finally:
            self.cycles += 1

    def _open(self) -> Desk:
        file, options = self.file, self.options
        self._lock.renew()
        desk = Desk(file, options.state, create=True, once=options.once)
        try:
            desk.ledger.check()
        except BaseException:
            desk.ledger.close()
            raise
        if not self._opened:
            self._opened = True
            with suppress(OSError):
                self._refusal_sent.unlink()
            self._introduce(desk)
        return desk

    def _introduce(self, desk: Desk) -> None:
        file, once = self.file, self.options.once
        folders = ", ".join(str(site.path) for site in file.folders)
        lines = [
            f"{'reading' if once else 'watching'} {folders}; the record is in {self.directory}"
        ]
        if desk.replay:
            lines.append(
                "this is a replay: the study's own record is elsewhere, so nothing is sent"
            )
        elif not (file.notify or once):
            lines.append("`notify` is empty, so nobody will be sent the stop")
        if file.scripts and not self.options.allow_scripts:
            lines.append("no look can be taken without --allow-scripts")
        log(file.study, *lines)

    def _catch_up(self, desk: Desk) -> None:
        """Take in edits of the study file, and what commands have recorded."""
        desk.guard()
        if desk.ledger.changed():
            self.courier.wake()
            if desk.refresh():
                # A command may have amended the plan, or erased someone and the report with them.
                self._synced = self._reported = False
        if not self._synced:
            desk.file = self.file
            self._cycle.tell(desk, desk.sync_plan())
            self._synced = True
            self.courier.address(() if desk.replay else self.file.notify, self.directory)

    def _conclude(self, desk: Desk) -> None:
        self._lock.scanned()
        if not self._cycle.unread:
            self._last_scan = time.time()
        self.stopped = desk.state.stopped
        self._recorded_faults = tuple(desk.state.faults)
        if self._failure and self._cycle.sites.due_at() > steady() + folder.STILL:
            self._failure = None
            log(self.file.study, "recording again")
            self.courier.alert("monitoring has resumed", "The record can be used again.")
        if not desk.replay:
            self._send_heartbeat_and_digests(desk)
        if self.stopped and not self._reported:
            self.progress.moved(120)
            self._write_report(desk)
        self._reported = self.stopped

    def _fail(self, error: Exception) -> None:
        was_failing = self._failure is not None
        self._failure = advice(self.file, explain(error), self.options.state)
        desk = self._desk
        self.close_record()
        # What a record owes is sent even if it cannot be written, unless it cannot be trusted.
        outbox = self.directory if desk and not isinstance(error, WrongRecord) else None
        self.courier.address(() if desk and desk.replay else self.file.notify, outbox)
        if self.options.once or self.refused:
            self.exit_status = getattr(error, "exit_status", 1)
        if was_failing:
            return
        if self._opened:
            log(self.file.study, f"cannot record: {self._failure}", error=True)
            effect = "New files are not counted until this is mended; none is lost."
            self.courier.alert("monitoring is interrupted", f"{self._failure} {effect}")
        else:
            log(self.file.study, self._failure, error=True)
            if not isinstance(error, UsageError) and not self._refusal_sent.exists():
                self.courier.alert("not being monitored", self._failure)

    def _report_what_is_left(self) -> None:
        cycle = self._cycle
        problems = [*cycle.unread.values()]
        if cycle.scripts.look_is_due:
            needed = "its script" if self.options.allow_scripts else "--allow-scripts"
            problems.append(f"a look is still waiting for {needed}")
        log(self.file.study, *problems, error=True)
        self.exit_status = max(self.exit_status, int(bool(problems)))
        for path in (path for each in cycle.sites.folders for path in each.pending):
            log(self.file.study, f"{path} may still be being written; it is left for next time")

    def _send_heartbeat_and_digests(self, desk: Desk) -> None:
        if self.condition().healthy and not self.courier.failing:
            self._heartbeat.beat(self.file)
        if abs(time.time() - self._digests_checked) >= 60:
            self._digests_checked = time.time()
            if queue_digests(desk, self._digests_checked):
                self.courier.wake()

    def _write_report(self, desk: Desk) -> None:
        path = self.directory / REPORT
        try:
            if not path.exists() or path.stat().st_mtime < desk.state.stops[-1].at - 1:
                # Matplotlib would double the memory of a daemon that draws once in months.
                from monitor.output.report import save_report

                save_report(desk, path)
                log(self.file.study, f"wrote {path}")
        except Exception as error:
            log(self.file.study, f"no report was written: {explain(error)}", error=True)

    def report_stall(self) -> None:
        """Called from another thread, since this study's own is blocked."""
        try:
            desk = Desk(self.file, self.options.state)
            with closing(desk.ledger):
                self._cycle.tell(desk, desk.fault(STALL, _STALLED))
        except SeqmonError:
            log(self.file.study, _STALLED, error=True)
            self.courier.alert("monitoring is interrupted", _STALLED)
