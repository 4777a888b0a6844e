"""The only writer: load, decide, append, enqueue, commit."""

import getpass
import os
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from monitor.errors import SeqmonError, UsageError
from monitor.output.messages import compose, compose_stop
from monitor.plan.load import StudyFile, load_study
from monitor.record.ledger.store import Ledger
from monitor.study import arrivals, decisions, plans, sites
from monitor.study.apply import apply
from monitor.study.arrivals import Arrival
from monitor.study.draft import Draft
from monitor.study.events import Event
from monitor.study.review import Reviewer
from monitor.study.state import File, Participant, StudyState

__all__ = ["REPORT", "Arrival", "Desk", "record_dir"]

REPORT = "report.html"  # beside the record: written at a stop, removed by an erasure


def record_dir(file: StudyFile, state_dir: Path | None) -> Path:
    """Where a study's record lives: under --state, `state`, SEQMON_STATE or the user's folder."""
    chosen = state_dir or file.state or os.environ.get("SEQMON_STATE")
    if not chosen:
        from platformdirs import user_state_dir

        chosen = user_state_dir("seqmon", appauthor=False)
    return Path(chosen).expanduser().absolute() / file.study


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
            state = StudyState()
            for event in self.ledger.events():
                apply(state, event)
            self._reviewer = Reviewer(state)
        return self._reviewer

    def refresh(self) -> bool:
        """Take in what other processes have recorded. Returns whether there was anything."""
        if self._reviewer is None:
            self._loaded()
            return True
        events = self.ledger.events(after=self.state.seq)
        if any(event.kind == "erased" for event in events):
            self._reviewer = None  # earlier details were rewritten
        else:
            for event in events:
                apply(self.state, event)
        return bool(events)

    @property
    def undelivered(self) -> int:
        """How many messages wait. Those for a name that has left `notify` wait for its return."""
        names = {recipient.name for recipient in self.file.notify}
        return sum(letter.recipient in names for letter in self.ledger.outbox.pending())

    def reload(self) -> None:
        """Fold the state afresh when it is next needed, as after earlier details were rewritten."""
        self._reviewer = None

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
            self.ledger.put_bytes(seq, data, base)
        # "Keep testing" must not arrive after "stop", nor "has ended" after "continue".
        kinds = {event.kind for event in draft.events}
        if "stopped" in kinds:
            self.ledger.outbox.drop_pending(["look", "near_max", "resume"])
        if "study_resumed" in kinds:
            self.ledger.outbox.drop_pending(["overrun"])
        for letter in compose(self.file, draft.state, draft.events, draft.state.head):
            self.ledger.outbox.add(letter)

    @contextmanager
    def transaction(self) -> Iterator[Draft]:
        """A person's decision, followed by its consequences for standings, looks and the stop."""
        with self._recording() as draft:
            yield draft
            named = {e.body["p"] for e in draft.events if e.kind == "included"}
            self._loaded().review(draft, draft.at, self.file.settle, only=named)

    def _stored(self, seq: int) -> bytes | None:
        return self.ledger.get_bytes(seq) if seq else None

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

    def _place(self, draft: Draft, detail: dict[str, Any], *, confirmed: bool = False) -> None:
        body = {"study": self.file.study, "confirmed": confirmed}
        draft.emit("study_placed", body, {"file": os.path.abspath(self.file.path), **detail})

    def sync_plan(self) -> list[Event]:
        """Take note of the study file as it is now."""
        with self._recording() as draft:
            self._notice(draft)
            state = draft.state
            if state.stopped:
                told = self.ledger.outbox.has
                late = [r for r in self.file.notify if not told(state.stops[-1].seq, r.name)]
                for letter in compose_stop(self.file, state, state.head, late):
                    self.ledger.outbox.add(letter)
        return draft.events

    def _notice(self, draft: Draft) -> None:
        if draft.state.study_file != os.path.abspath(self.file.path):
            known = draft.state.folders
            self._place(draft, {"folders": known} if known else sites.listed(self._listed()))
        plans.notice(draft, self.file.plan, self.file.plan_text, self._stored)

    def ingest(
        self, found: list[Arrival], gone: Iterable[tuple[str, str]], now: float
    ) -> list[Event]:
        """Record files. Nobody counts until `review`, which orders a whole scan at once."""
        new = (a.data for a in found if a.data and (a.site, a.path) not in self.state.by_path)
        with self.ledger.versions.expecting(new), self._recording() as draft:
            arrivals.ingest(draft, found, gone, self._folders(), self._stored)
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

    def find(self, id: str) -> Participant:
        """The participant with this id."""
        return decisions.find(self.state, id)

    @staticmethod
    def signed(reason: str | None) -> dict[str, Any]:
        """Who decides and why."""
        if not reason or not reason.strip():
            raise UsageError("Say why with --reason TEXT. It becomes part of the record.")
        try:
            who = getpass.getuser()
        except (KeyError, OSError):
            who = "unknown"
        return {"by": who, "reason": reason.strip()}

    def exclude(self, id: str | None, reason: str, file: str | None = None) -> list[Event]:
        """Leave out a participant or, given no id, a whole file."""
        return self._decide_on(id, reason, file, leave_out=True)

    def include(self, id: str | None, reason: str, file: str | None = None) -> list[Event]:
        """Undo `exclude`."""
        return self._decide_on(id, reason, file, leave_out=False)

    def _decide_on(
        self, id: str | None, reason: str, file: str | None, *, leave_out: bool
    ) -> list[Event]:
        signature = self.signed(reason)
        with self.transaction() as draft:
            if id is not None and file is None:
                decide = decisions.exclude if leave_out else decisions.include
                decide(draft, self.find(id), signature)
            elif id is None and file is not None:
                chosen = decisions.find_file(draft.state, file)
                decisions.set_aside(draft, chosen, leave_out, signature)
            else:
                raise UsageError("Give either a participant's id or --file PATH.")
        return draft.events

    def accept(
        self, id: str | None, reason: str, file: str | None = None, new_id: str | None = None
    ) -> list[Event]:
        """Count a waiting or held participant as they are or, given no id, all such in a file."""
        signature = self.signed(reason)
        with self.transaction() as draft:
            chosen = decisions.find_file(draft.state, file) if file else None
            if id is not None:
                decisions.accept(draft, self.find(id), chosen, new_id, signature)
            elif chosen and new_id is None:
                decisions.accept_file(draft, chosen, signature)
            else:
                raise UsageError("Give a participant's id, or --file PATH alone.")
        return draft.events

    def register(self, reason: str | None = None) -> list[Event]:
        """Lock the plan as the study file has it."""
        with self.transaction() as draft:
            self._notice(draft)
            decisions.register(draft, self.signed(reason or "Registered"))
        return draft.events

    def amend(self, reason: str) -> list[Event]:
        """Put the study file's edited plan in force, or confirm a change of `folder`."""
        return self._amend(reason, resume=False)

    def resume(self, reason: str) -> list[Event]:
        """Go on after a stop, under the study file's new rule."""
        return self._amend(reason, resume=True)

    def _amend(self, reason: str, *, resume: bool) -> list[Event]:
        signature, file = self.signed(reason), self.file
        with self.transaction() as draft:
            state, doubted = draft.state, draft.state.doubted
            if heir := sites.heir(state, self._listed()):
                own = sites.listed({heir: self._listed()[heir]})
                self._place(draft, own | {"heir": heir} | signature)
            if doubted:
                self._place(draft, sites.listed(self._folders()) | signature, confirmed=True)
                arrivals.reread(draft, [state.files[f] for f in sorted(state.unread)], self._stored)
            if resume or not (doubted or heir) or file.plan.sha256 != state.plans[-1].sha256:
                plans.amend(
                    draft,
                    file.plan,
                    file.plan_text,
                    signature,
                    self._stored,
                    self._in_folder,
                    resume=resume,
                )
        return draft.events

    def close(self, reason: str) -> list[Event]:
        """End the study short of its rule."""
        with self.transaction() as draft:
            decisions.close(draft, self.signed(reason))
        return draft.events

    def unblind(self, reason: str) -> list[Event]:
        """Show a blind study's evidence from now on."""
        with self.transaction() as draft:
            decisions.unblind(draft, self.signed(reason))
        return draft.events

    def original(self) -> StudyState:
        """The looks and stop that the plan as first locked gives on the current data."""
        return plans.original(self.state, self._stored)
