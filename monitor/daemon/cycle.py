"""One pass over a study: scan, record, look, announce. Folders are read outside transactions."""

import math
import threading
import time
from collections.abc import Callable
from contextlib import closing

from monitor.daemon.clock import steady
from monitor.daemon.delivery import courier
from monitor.daemon.delivery.courier import Courier
from monitor.daemon.faults import FOLDER, STALL, Faults
from monitor.daemon.folders import folder
from monitor.daemon.folders.folder import Waits
from monitor.daemon.folders.sites import Sites
from monitor.daemon.log import log
from monitor.daemon.progress import Progress
from monitor.daemon.scripts.looks import ScriptLooks
from monitor.daemon.study_file import LiveStudyFile, Options
from monitor.output.messages import log_lines
from monitor.output.view import advice
from monitor.record.desk import Desk
from monitor.study.events import Event

SENDING_TIME = 150.0  # seconds that a single pass gives its messages
ROSTER_PATIENCE = 300.0  # seconds; a roster that never rests must not hold up the study for ever


class Cycle:
    """The work on one study's open record, and what must be remembered from pass to pass."""

    def __init__(
        self,
        study_file: LiveStudyFile,
        options: Options,
        courier: Courier,
        progress: Progress,
        wake: Callable[[], None],
        ending: threading.Event,
    ) -> None:
        self._study_file, self._once, self._courier = study_file, options.once, courier
        self._progress, self._ending = progress, ending
        self.sites = Sites(progress, None if options.once else wake)
        self.scripts = ScriptLooks(options.allow_scripts, wake, self.tell)
        self.faults = Faults()
        self._roster_changed: float | None = None
        self.unread: dict[str, str] = {}  # why each folder that is not being read is not

    def run(self, desk: Desk) -> None:
        """One pass. It ends early, between transactions, if the daemon is ending."""
        now = self._read_folders(desk)
        if self._ending.is_set():
            return  # half a backlog must not be put in order without the rest
        if not self._waits_for_roster(now):
            self._take_looks(desk, now)
        if self._once:
            self._progress.moved(SENDING_TIME)
            self._courier.wait(time.monotonic() + SENDING_TIME)  # a refusal is a fault to announce
        self._announce_faults(desk)

    def pause(self, desk: Desk) -> float:
        """The seconds until the next pass is needed."""
        now, deadline = steady(), (desk.next_due() or math.inf) - time.time()
        times = [self.sites.scanned + desk.file.scan_seconds, self.sites.due_at()]
        times += [*self.faults.due_times(now), now + deadline if deadline > 0 else math.inf]
        return max(0, min(times) - now)

    def tell(self, desk: Desk, events: list[Event]) -> None:
        """Log what was just recorded, and have its messages sent."""
        if events:
            self._courier.wake()
            log(desk.file.study, *log_lines(desk.file, desk.state, events, desk.state_option))

    def _waits(self, desk: Desk) -> Waits:
        settle = desk.file.settle
        if self._once and not settle:
            return Waits()
        # A single pass cannot wait to see whether a file will rest.
        restless = folder.STILL / 2 if self._once else folder.RESTLESS
        # A gaze trial has many rows, so finished rows are not finished trials.
        if desk.state.plan.data.gaze:
            restless = math.inf
        return Waits(folder.STILL, min(settle, folder.LINE_END), restless)

    def _read_folders(self, desk: Desk) -> float:
        """Returns a time at which every file was as the record now has it, or is busy."""
        file, sites, waits = desk.file, self.sites, self._waits(desk)
        sites.lay_out(desk, waits)
        now = sites.scan(file.scan_seconds)
        if self._once and (still := sites.still_at(waits.still)) > now:
            self._ending.wait(still - now + 0.02)
            now = sites.scan(file.scan_seconds)
        if self._once or sites.due_at() <= now:
            with closing(desk.reader):
                desk.reader.start(sum(each.count_new(now) for each in sites.folders))
                for batch, gone in sites.batches(now, file.max_file_mb):
                    if self._ending.is_set():
                        break
                    self.tell(desk, desk.ingest(batch, gone, now))
        return now

    def _waits_for_roster(self, now: float) -> bool:
        """An edit of the roster that cannot be read yet may exclude someone who would count."""
        if not any(each.roster_is_changing() for each in self.sites.folders):
            self._roster_changed = None
            return False
        self._roster_changed = self._roster_changed or now
        return now < self._roster_changed + ROSTER_PATIENCE

    def _take_looks(self, desk: Desk, now: float) -> None:
        busy = self.sites.busy()
        if desk.waiting_sites:  # nobody counts by waiting in a folder that is not being read
            read = {each.site.site for each in self.sites.folders}
            busy += [place for place in desk.state.by_path if place[0] not in read]
        self.tell(desk, desk.review(now, busy))
        self.scripts.advance(desk, bool(busy))
        while self._once and self.scripts.computing and not self._ending.is_set():
            self._progress.moved()
            self.scripts.wait(2)
            self.scripts.advance(desk, bool(busy))

    def _announce_faults(self, desk: Desk) -> None:
        if self._progress.stalled:
            self._progress.stalled = False
            desk.refresh()  # the stall was recorded from another thread
        study_file, standing = self._study_file, desk.state.faults
        folders = {f"{FOLDER} {f.site.site}".strip(): f.problem for f in self.sites.folders}
        if waiting := desk.waiting_sites:
            why = " ".join(dict.fromkeys(waiting.values()))
            folders[f"{FOLDER} list"] = advice(desk.file, why, desk.state_option)
        self.unread = {name: text for name, text in folders.items() if text}
        archived = desk.state.stopped and study_file.is_gone
        problems = folders | {
            "study file": None if archived else study_file.problem,
            "addresses": study_file.address_problem,
            "permission to run scripts": self.scripts.problem,
            STALL: None,
        }
        # A fault also ends when its site or recipient leaves the study file.
        current = {*folders, *(courier.FAULT + recipient.name for recipient in desk.file.notify)}
        for name in standing:
            if name.startswith((FOLDER, courier.FAULT)) and name not in current:
                problems[name] = None
        for name, text in self.faults.to_record(problems):
            self.tell(desk, desk.fault(name, text))
        for name, text in self._courier.faults().items():
            if not (text and name in standing):  # a server's changing excuses are not news
                self.tell(desk, desk.fault(name, text))
