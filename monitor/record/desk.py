"""The only writer: load, decide, append, enqueue, commit."""

import getpass
import math
import os
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from monitor.errors import UsageError
from monitor.output.messages import compose, compose_stop
from monitor.plan.load import StudyFile
from monitor.record import lab_files
from monitor.record.erasure import Erase, erase
from monitor.record.marker import is_milestone
from monitor.record.place import Place, record_dir, refuse_second_study_file, state_option
from monitor.record.read_ahead import ReadAhead
from monitor.record.staleness import StaleView, refuse_if_stale
from monitor.stats.script_run import Runner, ScriptRun
from monitor.study import arrivals, looks, plans, sites
from monitor.study.arrivals import Arrival
from monitor.study.commands.base import Command, Context, Outcome
from monitor.study.commands.plans import Amend, follow_study_file
from monitor.study.draft import Draft
from monitor.study.events import Event, Signature, replay
from monitor.study.events.looks import DeadlinePassed, MaximumReached, Stopped
from monitor.study.events.participants import Erased, Included
from monitor.study.events.plans import RecordRecovered, StudyResumed
from monitor.study.looks import LookJob, deadline
from monitor.study.plans_rescoring import original
from monitor.study.review import Reviewer
from monitor.study.state import StudyState

__all__ = ["REPORT", "Arrival", "Desk", "StaleView", "record_dir"]

REPORT = "report.html"  # beside the record: written at a stop, removed by an erasure
_PATIENCE = 120.0  # seconds for which a look waits for a member's changed file to be read
_SCAN_GAP = 300.0  # seconds beyond the usual between scans, after which the daemon was "off"

Location = tuple[str, str]  # a file's site and path


def sign(by: str | None, reason: str) -> Signature:
    """Who decides and why. By default that is the account that runs this process."""
    if not reason.strip():
        raise UsageError("Say why with --reason TEXT. It becomes part of the record.")
    with suppress(KeyError, OSError):
        by = by or getpass.getuser()
    return Signature(by or "unknown", reason.strip())


class Desk:
    """One study's record, for one thread. Any number of desks can be open on a record.

    The options are those of `Place`. A replay queues no messages.
    """

    def __init__(
        self,
        file: StudyFile,
        state_dir: Path | None,
        create: bool = False,
        *,
        once: bool = False,
        recovering: bool = False,
    ) -> None:
        self.file = file
        self._place = Place(file, state_dir, create, once=once, recovering=recovering)
        self.directory, self.ledger = self._place.directory, self._place.ledger
        self.replay = self._place.replay
        self.reader = ReadAhead()  # its helpers end with the next transaction
        self._reviewer: Reviewer | None = None
        self._head = 0, ""  # the seq and hash of the last event known to be committed
        self._unmarked = create  # the markers are to be written after the next transaction
        self._reviewed = -1  # the seq up to which events have been reviewed
        self._last_scan = -math.inf
        self._unread_since: dict[Location, float | None] = {}  # of busy files; None once read
        try:
            refuse_second_study_file(file, self.state)
        except BaseException:
            self.ledger.close()
            raise

    # Reading

    @property
    def state(self) -> StudyState:
        """The study as of the last transaction or `refresh`."""
        return self._loaded().state

    def _loaded(self) -> Reviewer:
        if self._reviewer is None:
            self._place.refuse_swap(*self._head)
            self._reviewer, self._reviewed = Reviewer(replay(self.ledger.events())), -1
            self._head = self._reviewer.state.seq, self._reviewer.state.head
        return self._reviewer

    def refresh(self) -> bool:
        """Take in what other processes have recorded. Returns whether there was anything."""
        self._place.refuse_swap(*self._head)
        if self._reviewer is None:
            self._loaded()
            return True
        events = self.ledger.events(after=self.state.seq)
        if any(isinstance(event, Erased) for event in events):
            self._reviewer = None  # earlier details were rewritten
        else:
            for event in events:
                event.apply(self.state)
            self._head = self.state.seq, self.state.head
        return bool(events)

    def guard(self) -> None:
        """Raise WrongRecord if the record was deleted, replaced or superseded since it opened."""
        self._place.refuse_swap(*self._head)
        self._place.check(self.ledger)

    def events(self) -> list[Event]:
        """The history that `state` adds up."""
        return self.ledger.events()[: self.state.seq]

    @property
    def state_option(self) -> Path | None:
        """The --state that a command needs to find this record, if it needs one."""
        return state_option(self.file, self.directory)

    @property
    def undelivered(self) -> int:
        """How many messages wait. Those for a name that has left `notify` wait for its return."""
        names = {recipient.name for recipient in self.file.notify}
        return sum(letter.recipient in names for letter in self.ledger.outbox.pending())

    @property
    def waiting_sites(self) -> dict[str, str]:
        """The sites that must not be read yet, and why."""
        return sites.waiting(self.state, self._listed(), self.file.plan)

    def original(self, run: Runner | None = None) -> StudyState:
        """The looks and stop that the plan as first locked gives on the current data. Without
        `run`, a plan with a script gives none."""
        return original(self.state, self.ledger.versions.get, time.time(), run)

    def _listed(self) -> sites.Folders:
        return {site.site: os.path.abspath(site.path) for site in self.file.folders}

    # Writing

    @contextmanager
    def _recording(self) -> Iterator[Draft]:
        """Events, stored bytes and messages commit together or not at all."""
        draft = None
        try:
            with self.ledger.transaction():
                self.refresh()
                draft = Draft(self.state, time.time(), self.reader)
                if lost := self._place.lost_looks:
                    draft.add(RecordRecovered(afresh=False, count=0, lost=tuple(lost)))
                with closing(self.reader):
                    yield draft
                self._store(draft)
        except BaseException:
            if draft is None or draft.events:
                self._reviewer = None
            raise
        self._head, self._place.lost_looks = (draft.state.seq, draft.state.head), []
        if draft.state.seq and (self._unmarked or any(map(is_milestone, draft.events))):
            self._place.mark(draft.state)
            self._unmarked = False

    def _store(self, draft: Draft) -> None:
        if not draft.events:
            return
        state, outbox = draft.state, self.ledger.outbox
        self.ledger.append(draft.events)
        state.head = draft.events[-1].hash
        for seq, data, base in draft.uploads:
            self.ledger.versions.put(seq, data, base)
        # "Keep testing" must not arrive after "stop", nor "has ended" after "continue".
        kinds = {type(event) for event in draft.events}
        if kinds & {Stopped, DeadlinePassed, MaximumReached}:
            outbox.drop_pending(["look", "near_max", "resume"])
        if kinds & {Stopped, DeadlinePassed}:
            outbox.drop_pending(["deadline"])
        if StudyResumed in kinds:
            outbox.drop_pending(["overrun"])
        if not self.replay:
            for letter in compose(self.file, state, draft.events, state.head, self.state_option):
                outbox.add(letter)

    def _context(self, signature: Signature, in_folder: dict[Location, bytes]) -> Context:
        return Context(
            signature=signature,
            study=self.file.study,
            study_file=os.path.abspath(self.file.path),
            plan=self.file.plan,
            plan_text=self.file.plan_text,
            folders=self._listed(),
            stored=self.ledger.versions.get,
            in_folder=lambda file: in_folder.get((file.site, file.path)),
        )

    # Decisions

    def execute(self, command: Command, by: str | None = None, seen: int | None = None) -> Outcome:
        """Record a decision and all that follows from it, or refuse it and change nothing.

        `seen` is the `state.seq` of the view on which it was made.
        """
        context, erasure = self._prepare(command, by), None
        rewritten = lab_files.rewritten(self.state, context.folders)
        with self._recording() as draft:
            unseen = [] if seen is None else self.ledger.events(after=min(seen, draft.state.seq))
            if isinstance(command, Erase):
                erasure = erase(self.ledger, draft, command.id, context.signature)
            else:
                arrivals.read_anew(draft, context.stored)  # the daemon may not have run yet
                command.run(draft, context)
            refuse_if_stale(draft.events, unseen)
            named = {event.participant for event in draft.events if isinstance(event, Included)}
            reviewer = self._loaded()
            reviewer.cohort.rewritten = rewritten
            reviewer.review(draft, draft.at, self.file.settle, only=named)
            if erasure:  # before the commit, so that a crash cannot leave it behind
                (self.directory / REPORT).unlink(missing_ok=True)
        if not erasure:
            lines = command.report(self.state, draft.events)
            if reviewer.cohort.put_off:
                lines.append(
                    "Some data have changed since the last scan, so the look is left to the next."
                )
            return Outcome(draft.events, lines, draft.state)
        self._reviewer = None  # earlier details were rewritten
        self.ledger.outbox.scrub(erasure.clean)  # this transaction's letters have the old wording
        self.ledger.vacuum()
        return Outcome(draft.events, erasure.lines, draft.state)

    def rehearse(self, command: Command) -> None:
        """Raise the error with which `command` would be refused. Nothing is recorded."""
        context = self._prepare(command, None)
        command.run(Draft(replay(self.ledger.events()), time.time()), context)

    def _prepare(self, command: Command, by: str | None) -> Context:
        signature, needed = sign(by, command.reason), []
        self.guard()
        self.refresh()
        if isinstance(command, Amend):
            needed = plans.needed_from_folder(self.state, self.file.plan, self._listed())
        return self._context(signature, lab_files.contents(needed, self._listed()))

    # The daemon's work

    def sync_plan(self) -> list[Event]:
        """Take note of the study file as it is now."""
        with self._recording() as draft:
            state, outbox = draft.state, self.ledger.outbox
            follow_study_file(draft, self._context(Signature("", ""), {}))
            arrivals.read_anew(draft, self.ledger.versions.get)
            if state.stopped and not self.replay:
                late = [r for r in self.file.notify if not outbox.has(state.stops[-1].seq, r.name)]
                for letter in compose_stop(self.file, state, state.head, late, self.state_option):
                    outbox.add(letter)
        return draft.events

    def ingest(self, found: list[Arrival], gone: Iterable[Location], now: float) -> list[Event]:
        """Record files. Nobody counts until `review`, which orders a whole scan at once."""
        new = (a.data for a in found if a.data and (a.site, a.path) not in self.state.by_path)
        with self.ledger.versions.expecting(new), self._recording() as draft:
            waiting = self.waiting_sites
            folders = {site: path for site, path in self._listed().items() if site not in waiting}
            arrivals.ingest(draft, found, gone, folders, self.ledger.versions.get)
        self._unread_since.update(((arrival.site, arrival.path), None) for arrival in found)
        return draft.events

    def review(self, now: float, busy: Collection[Location] = ()) -> list[Event]:
        """After a whole scan: count whoever is finished and take the due looks.

        `busy` files are changing or cannot be seen just now: an unfinished participant in one of
        them does not count by waiting.
        """
        self._unread_since = {place: self._unread_since.get(place, now) for place in busy}
        unread = {place: since for place, since in self._unread_since.items() if since is not None}
        clock, reviewer = time.time(), self._loaded()
        watched = clock - self._last_scan < self.file.scan_seconds + _SCAN_GAP and not unread
        self._last_scan = clock
        idle = self._reviewed == self.state.seq and not reviewer.cohort.put_off
        if idle and not reviewer.has_work(now) and clock < (self.next_due() or math.inf):
            return []
        with self._recording() as draft:
            reviewer, by_path = self._loaded(), draft.state.by_path
            deadline.notice(draft, watched=watched)
            reviewer.cohort.scan_is_complete = not unread
            reviewer.cohort.rewritten = frozenset(
                by_path[place]
                for place, since in unread.items()
                if place in by_path and now < since + _PATIENCE
            )
            changing = frozenset(by_path[place] for place in busy if place in by_path)
            reviewer.review(draft, now, self.file.settle, busy=changing)
        self._reviewed = draft.state.seq
        return draft.events

    def next_due(self) -> float | None:
        """When, by `time.time`, the deadline or its reminder needs a `review`."""
        return deadline.next_due(self.state)

    def due_job(self) -> LookJob | None:
        """The scripts to run for the next look."""
        return looks.due_job(self._loaded().cohort)

    def finish_job(self, job: LookJob, runs: Sequence[ScriptRun]) -> list[Event]:
        """Take a look with its scripts' answers, unless its members' data have changed."""
        with self._recording() as draft:
            looks.finish_job(draft, self._loaded().cohort, job, runs)
        return draft.events

    def fault(self, name: str, text: str | None) -> list[Event]:
        """Announce a lasting fault once or, with no text, its end."""
        if (text or None) == self.state.faults.get(name):
            return []
        with self._recording() as draft:
            arrivals.fault(draft, name, text)
        return draft.events
