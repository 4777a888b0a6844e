"""The only writer: load, decide, append, enqueue, commit."""

import getpass
import os
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_state_dir

from monitor.errors import SeqmonError, UsageError
from monitor.output.messages import compose, compose_stop
from monitor.plan.load import StudyFile, load_study
from monitor.record.erasure import Erase, erase
from monitor.record.ledger.store import Ledger
from monitor.study import arrivals, plans, sites
from monitor.study.arrivals import Arrival
from monitor.study.commands.base import Command, Context, Outcome
from monitor.study.commands.plans import follow_study_file
from monitor.study.draft import Draft
from monitor.study.events import Event, Signature, replay
from monitor.study.events.looks import Stopped
from monitor.study.events.participants import Erased, Included
from monitor.study.events.plans import StudyResumed
from monitor.study.review import Reviewer
from monitor.study.state import File, StudyState

__all__ = ["REPORT", "Arrival", "Desk", "record_dir"]

REPORT = "report.html"  # beside the record: written at a stop, removed by an erasure


def record_dir(file: StudyFile, state_dir: Path | None) -> Path:
    """Where a study's record lives: under --state, `state`, SEQMON_STATE or the user's folder."""
    chosen = state_dir or file.state or os.environ.get("SEQMON_STATE")
    chosen = chosen or user_state_dir("seqmon", appauthor=False)
    return Path(chosen).expanduser().absolute() / file.study


def _account() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "unknown"


class Desk:
    """One study's record, for one thread. Any number of desks can be open on a record."""

    def __init__(self, file: StudyFile, state_dir: Path | None, create: bool = False) -> None:
        self.file = file
        self.directory = record_dir(file, state_dir)
        self.ledger = Ledger(self.directory, create=create)
        self._reviewer: Reviewer | None = None
        try:
            self._refuse_second_study_file()
            if not self.state.plans and not create:
                raise SeqmonError(f"The record in {self.directory} is empty. Run `seqmon run`.")
        except BaseException:
            self.ledger.close()
            raise

    @property
    def state(self) -> StudyState:
        """The study as of the last transaction or `refresh`."""
        return self._loaded().state

    def _loaded(self) -> Reviewer:
        if self._reviewer is None:
            self._reviewer = Reviewer(replay(self.ledger.events()))
        return self._reviewer

    def refresh(self) -> bool:
        """Take in what other processes have recorded. Returns whether there was anything."""
        if self._reviewer is None:
            self._loaded()
            return True
        events = self.ledger.events(after=self.state.seq)
        if any(isinstance(event, Erased) for event in events):
            self._reviewer = None  # earlier details were rewritten
        else:
            for event in events:
                event.apply(self.state)
        return bool(events)

    @property
    def undelivered(self) -> int:
        """How many messages wait. Those for a name that has left `notify` wait for its return."""
        names = {recipient.name for recipient in self.file.notify}
        return sum(letter.recipient in names for letter in self.ledger.outbox.pending())

    def _refuse_second_study_file(self) -> None:
        first = Path(self.state.study_file)
        if not self.state.study_file or not os.path.isfile(first) or first.samefile(self.file.path):
            return
        try:
            rival = load_study(first).study
        except SeqmonError:
            rival = self.file.study
        if rival.casefold() == self.file.study.casefold():
            raise UsageError(
                f"{self.file.path} and {first} both have `study: {self.file.study}`, and the "
                "record belongs to the second. Give each experiment its own id; if the study file "
                "has moved, remove the old copy."
            )

    @contextmanager
    def _recording(self) -> Iterator[Draft]:
        """Events, stored bytes and messages commit together or not at all."""
        draft = None
        try:
            with self.ledger.transaction():
                self.refresh()
                draft = Draft(self.state, time.time())
                yield draft
                self._store(draft)
        except BaseException:
            if draft is None or draft.events:
                self._reviewer = None
            raise

    def _store(self, draft: Draft) -> None:
        if not draft.events:
            return
        self.ledger.append(draft.events)
        draft.state.head = draft.events[-1].hash
        for seq, data, base in draft.uploads:
            self.ledger.versions.put(seq, data, base)
        # "Keep testing" must not arrive after "stop", nor "has ended" after "continue".
        kinds = {type(event) for event in draft.events}
        if Stopped in kinds:
            self.ledger.outbox.drop_pending(["look", "near_max", "resume"])
        if StudyResumed in kinds:
            self.ledger.outbox.drop_pending(["overrun"])
        for letter in compose(self.file, draft.state, draft.events, draft.state.head):
            self.ledger.outbox.add(letter)

    @contextmanager
    def _deciding(self) -> Iterator[Draft]:
        """A person's decision, followed by its consequences for standings, looks and the stop."""
        with self._recording() as draft:
            yield draft
            named = {e.participant for e in draft.events if isinstance(e, Included)}
            self._loaded().review(draft, draft.at, self.file.settle, only=named)

    def _in_folder(self, file: File) -> bytes | None:
        try:
            return Path(self._listed()[file.site], file.path).read_bytes()
        except (KeyError, OSError):
            return None

    def _listed(self) -> sites.Folders:
        return {site.site: os.path.abspath(site.path) for site in self.file.folders}

    @property
    def waiting_sites(self) -> dict[str, str]:
        """The sites that must not be read yet, and why."""
        return sites.waiting(self.state, self._listed(), self.file.plan)

    def _folders(self) -> sites.Folders:
        waiting = self.waiting_sites
        return {site: path for site, path in self._listed().items() if site not in waiting}

    def _context(self, signature: Signature) -> Context:
        return Context(
            signature=signature,
            study=self.file.study,
            study_file=os.path.abspath(self.file.path),
            plan=self.file.plan,
            plan_text=self.file.plan_text,
            folders=self._listed(),
            stored=self.ledger.versions.get,
            in_folder=self._in_folder,
        )

    def execute(self, command: Command, by: str | None = None) -> Outcome:
        """Record a decision and all that follows from it, or refuse it and change nothing.

        `by` names who decides; by default, the account that runs this process.
        """
        if not command.reason.strip():
            raise UsageError("Say why with --reason TEXT. It becomes part of the record.")
        signature = Signature(by or _account(), command.reason.strip())
        if isinstance(command, Erase):
            return self._erase(command.id, signature)
        with self._deciding() as draft:
            command.run(draft, self._context(signature))
        return Outcome(draft.events, command.report(self.state, draft.events))

    def _erase(self, id: str, signature: Signature) -> Outcome:
        with self._deciding() as draft:
            erasure = erase(self.ledger, draft, id, signature)
            # Before the commit, so that a crash cannot leave it behind.
            (self.directory / REPORT).unlink(missing_ok=True)
        self._reviewer = None  # earlier details were rewritten
        self.ledger.outbox.scrub(erasure.clean)  # this transaction's letters have the old wording
        self.ledger.vacuum()
        return Outcome(draft.events, erasure.lines)

    def sync_plan(self) -> list[Event]:
        """Take note of the study file as it is now."""
        with self._recording() as draft:
            follow_study_file(draft, self._context(Signature("", "")))
            state = draft.state
            if state.stopped:
                told = self.ledger.outbox.has
                late = [r for r in self.file.notify if not told(state.stops[-1].seq, r.name)]
                for letter in compose_stop(self.file, state, state.head, late):
                    self.ledger.outbox.add(letter)
        return draft.events

    def ingest(
        self, found: list[Arrival], gone: Iterable[tuple[str, str]], now: float
    ) -> list[Event]:
        """Record files. Nobody counts until `review`, which orders a whole scan at once."""
        new = (a.data for a in found if a.data and (a.site, a.path) not in self.state.by_path)
        with self.ledger.versions.expecting(new), self._recording() as draft:
            arrivals.ingest(draft, found, gone, self._folders(), self.ledger.versions.get)
        return draft.events

    def review(self, now: float, busy: Collection[tuple[str, str]] = ()) -> list[Event]:
        """Count whoever is finished and take the due looks.

        `busy` gives site and path of files that are changing or cannot be seen just now: an
        unfinished participant in one of them does not count by waiting.
        """
        if not self._loaded().has_work(now):
            return []
        with self._recording() as draft:
            by_path = draft.state.by_path
            changing = frozenset(by_path[place] for place in busy if place in by_path)
            self._loaded().review(draft, now, self.file.settle, busy=changing)
        return draft.events

    def fault(self, name: str, text: str | None) -> list[Event]:
        """Announce a lasting fault once or, with no text, its end."""
        if bool(text) == (name in self.state.faults):
            return []
        with self._recording() as draft:
            arrivals.fault(draft, name, text)
        return draft.events

    def original(self) -> StudyState:
        """The looks and stop that the plan as first locked gives on the current data."""
        return plans.original(self.state, self.ledger.versions.get)
