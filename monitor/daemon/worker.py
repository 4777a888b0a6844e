"""One study's thread. All reading of folders happens outside the record's transactions."""

import math
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

from monitor.daemon.clock import steady
from monitor.daemon.delivery.courier import Courier
from monitor.daemon.delivery.digests import queue_digests
from monitor.daemon.delivery.heartbeat import Heartbeat
from monitor.daemon.faults import STALL, Faults
from monitor.daemon.folders.folder import STILL
from monitor.daemon.folders.sites import Sites
from monitor.daemon.log import explain, log
from monitor.daemon.presence import RecordLock
from monitor.daemon.progress import Progress
from monitor.daemon.study_file import LiveStudyFile, Options
from monitor.errors import SeqmonError, UsageError
from monitor.output.messages import log_lines
from monitor.output.view import advice
from monitor.plan.load import StudyFile
from monitor.record.desk import REPORT, Desk
from monitor.study.events import Event

LEAST_PAUSE = 0.1  # least time between scans, however fast file events come


class Worker:
    """Scans, records and delivers for one study, whatever befalls the others."""

    def __init__(self, file: StudyFile, options: Options) -> None:
        self.study_file, self.options = LiveStudyFile(file, options), options
        self.directory = self.study_file.directory
        self._lock = RecordLock(self.directory)
        self.courier, self._heartbeat = Courier(file.study, self.directory), Heartbeat()
        self.exit_status = self.cycles = 0
        self.progress, self.stalled = Progress(), False
        self.thread = threading.Thread(target=self._run, daemon=True, name=file.study)
        self.ending, self._wake = threading.Event(), threading.Event()
        self._sites = Sites(self.directory, self.progress, None if options.once else self.wake)
        self._faults = Faults()
        self._synced = self._reported = self._failing = False
        self._digests_checked = -math.inf

    @property
    def file(self) -> StudyFile:
        """The study file as it was last read."""
        return self.study_file.file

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
            self._lock.release()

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
        if not (self.file.notify or self.options.once):
            log(self.file.study, "`notify` is empty, so nobody will be sent the stop")
        self.courier.address(self.file.notify)
        while not self.ending.is_set():
            self._wake.clear()
            began = time.monotonic()
            pause = self.guarded_cycle(desk)
            if self.options.once:
                break
            spent = time.monotonic() - began
            self.progress.moved(pause)
            if self._wake.wait(pause):
                self.ending.wait(max(LEAST_PAUSE, min(2 * spent, 0.3)))
        self._sites.unwatch()
        desk.ledger.close()

    def _refuse(self, error: Exception, mark: Path) -> None:
        """The mark keeps a service that restarts every few seconds from saying this each time."""
        self.exit_status = getattr(error, "exit_status", 1)
        log(self.file.study, explain(error), error=True)
        if not isinstance(error, UsageError) and not mark.exists():
            self.courier.address(self.file.notify, record=False)
            self.courier.alert("not being monitored", explain(error))
            self.courier.end(flush=True, deadline=time.monotonic() + 90)
            if not any(sender.unstored for sender in self.courier.senders.values()):
                with suppress(OSError):
                    mark.touch()

    def guarded_cycle(self, desk: Desk) -> float:
        """One cycle, whose failure is told once. Returns the seconds until the next."""
        self.progress.moved()
        try:
            if self._failing:  # an idle cycle writes nothing, so it would prove nothing
                with desk.ledger.transaction():
                    desk.ledger.set_note("recovered", time.time())
            self._cycle(desk)
        except Exception as error:
            self._sites.forget()  # what was read may not have been recorded
            self.exit_status = int(self.options.once)
            if not self._failing:
                log(self.file.study, f"cannot record: {explain(error)}", error=True)
                effect = "New files are not counted until this is mended; none is lost."
                self.courier.alert("monitoring is interrupted", f"{explain(error)} {effect}")
            self._failing = True
            return self.file.scan_seconds
        finally:
            self.cycles += 1
        now, due = steady(), self._sites.due_at()
        if self._failing and due > now + STILL:
            self._failing = False
            log(self.file.study, "recording again")
            self.courier.alert("monitoring has resumed", "The record can be written again.")
        graces = self._faults.due_times(now)
        return max(0, min(self._sites.scanned + self.file.scan_seconds, due, *graces) - now)

    def _cycle(self, desk: Desk) -> None:
        self._catch_up(desk)
        file, sites, once = self.file, self._sites, self.options.once
        waiting = desk.waiting_sites
        sites.lay_out(file, desk.state, 0 if once and not file.settle else STILL, waiting)
        now = sites.scan(file.scan_seconds)
        if once and (last_due := max(sites.due_times(), default=now)) > now:
            self.ending.wait(last_due - now + 0.001)
            now = sites.scan(file.scan_seconds)
        if once or sites.due_at() <= now:
            for batch, gone in sites.batches(now, file.max_file_mb):
                if self.ending.is_set():
                    break
                self._tell(desk, desk.ingest(batch, gone, now))
        if self.ending.is_set():
            return  # half a backlog must not be put in order without the rest
        busy = sites.busy()
        if waiting:  # nobody counts by waiting in a folder that is not being read
            read = {folder.site.site for folder in sites.folders}
            busy += [place for place in desk.state.by_path if place[0] not in read]
        self._tell(desk, desk.review(now, busy))
        self._lock.scanned()
        self._announce_faults(desk, waiting)
        self._send_heartbeat_and_digests(desk)
        if not desk.state.stopped:
            self._reported = False
        elif not self._reported:
            self._reported = True
            self._write_report(desk)

    def _catch_up(self, desk: Desk) -> None:
        """Take in edits of the study file, and what commands have recorded."""
        with self.progress.using_folder():
            if self.study_file.reload():
                self._synced = False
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

    def _tell(self, desk: Desk, events: list[Event]) -> None:
        if events:
            self.courier.wake()
            log(self.file.study, *log_lines(self.file, desk.state, events))

    def _announce_faults(self, desk: Desk, waiting: dict[str, str]) -> None:
        prefixes, folders = ("folder", "delivery to "), self._sites.folders
        unread = {f"folder {f.site.site}".strip(): f.problem for f in folders}
        if waiting:
            unread["folder list"] = advice(self.file, " ".join(dict.fromkeys(waiting.values())))
        seen = self.study_file.problems | {STALL: None} | unread
        current = seen.keys() | {f"delivery to {name}" for name in self.courier.senders}
        seen |= {n: None for n in desk.state.faults if n.startswith(prefixes) and n not in current}
        seen |= self.courier.faults()
        if self.stalled:
            desk.refresh()
            self.stalled = False
        for name, text in self._faults.to_record(seen):
            self._tell(desk, desk.fault(name, text))
        if self.options.once:
            for problem in filter(None, unread.values()):
                log(self.file.study, problem, error=True)
                self.exit_status = 1
            for path in (path for folder in folders for path in folder.pending):
                log(self.file.study, f"{path} is still changing; it is left for next time")

    def _send_heartbeat_and_digests(self, desk: Desk) -> None:
        if not (desk.state.faults or self._faults.since or self.courier.failing):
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
                from monitor.output.report import write_report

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
            with closing(desk.ledger):
                self._tell(desk, desk.fault(STALL, text))
        except SeqmonError:
            log(self.file.study, text, error=True)
            self.courier.alert("monitoring is interrupted", text)
