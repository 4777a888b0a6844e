"""The one history of a study: who changed what, when, and what could be known by then.

The report, the paper, the export and the study's page are all rendered from it.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from monitor.plan.changes import changes
from monitor.score.reading import Reading
from monitor.score.steps.min_trials import TOO_FEW
from monitor.study.events import Decision, Event
from monitor.study.events.files import FileSetAside
from monitor.study.events.folders import StudyPlaced
from monitor.study.events.looks import Stopped, StopUndercut, StopUpheld
from monitor.study.events.participants import (
    Accepted,
    ParticipantEvent,
    RosterRowRead,
    RowsRead,
    RowsRenamed,
    ScoresAccepted,
    Standing,
)
from monitor.study.events.plans import PlanAdopted, PlanDrafted, RecordRecovered
from monitor.study.events.rulings import Ruled
from monitor.study.state import Participant, StudyState

# What each kind of entry is called. A kind that is not listed is called by its own name.
_NAMES = {
    "plan_locked": "Locked the plan",
    "plan_amended": "Amended the plan",
    "study_resumed": "Resumed as an extension",
    "study_placed": "Confirmed the folder",
    "stopped": "Stopped the study",
    "closed": "Closed the study",
    "unblinded": "Unblinded the study",
    "rows_renamed": "Gave a new id to rows of",
    "file_set_aside": "Set aside",
    "file_taken_back": "Took back",
    "included": "Undid the exclusion of",
    "corrected": "Corrected the data of",
    "change_refused": "Kept the earlier data of",
    "ruled": "Ruled on doubtful rows",
    "stop_undercut": "As corrected, the stop's data no longer give its outcome",
    "stop_upheld": "As corrected, the stop's data give its outcome again",
    "record_recovered": "Recovered the record",
    "looks_lost": "Found that the record had lost looks",
    "recovery_ended": "Let looks go on after the recovery",
    "roster_excluded": "On the roster, excluded",
    "roster_included": "On the roster, undid the exclusion of",
    "regrouped": "Changed the group or cell of",
    "rule_excluded": "By the plan's rules, stopped counting",
    "standing_changed": "After an exclusion, changed the standing of",
    "regrouped_while_out": "During an exclusion, changed the group or cell of",
}
AFTER_EXCLUSION = ("standing_changed", "regrouped_while_out")
_BY_DECISION = "excluded by a decision"
_ROSTER, _DATA = "an edit of the participant log", "a change to the data files"
# Records of 0.1.0 give no cause.
_BY_THE_RULES = ("requirement", "too_few_trials", "other_experiment", None)
_BRIEF_WAITS = ("unfinished", "next_scan", "file_away", "roster_word")
_EXCLUSIONS: dict[str | None, str] = {
    "too_few_trials": TOO_FEW,
    "by_plan": "listed in the plan as not to count",
    "set_aside": "file set aside",
}


class Change(NamedTuple):
    """One thing that an entry changed: a participant's score, group or cell."""

    what: str
    before: float | str | None
    after: float | str | None
    is_score: bool = False


@dataclass(frozen=True, slots=True)
class Entry:
    """A decision, a correction or a stop. `by` is None for seqmon and for edits of the roster."""

    seq: int
    at: float
    kind: str  # that of its event, or one of the others in _NAMES
    counted: int  # how many participants counted just before
    look: int | None  # the n of the last look before it
    after_stop: bool
    evidence_seen: bool  # whether anybody could have seen evidence by then
    plan: int  # the version of the plan in force once it was done
    incomplete: bool  # the record had lost part of its history, so more may have been known
    by: str | None = None
    reason: str | None = None
    participant: str | None = None
    file: str | None = None
    changes: tuple[Change, ...] = ()
    # Of the plan, as in "stopping.max_n: 40 to 48"; what was lost; or what moved a standing.
    edits: tuple[str, ...] = ()

    @property
    def what(self) -> str:
        """What was done, and to whom, in a few words."""
        name = _NAMES.get(self.kind) or self.kind.replace("_", " ").capitalize()
        return " ".join(filter(None, (name, self.participant or self.file)))


class StopSample(NamedTuple):
    """The plan and the participants of a stop, as they were at that moment."""

    plan: int  # index into StudyState.plans
    people: list[Participant]
    ln_bf10: list[float | None] | None  # of its look, if it had one
    rechecked: list[float | None] | None = None  # the same after the latest correction


class History:
    """Give it a record's events in order, all at once or as they come. It does not blind."""

    def __init__(self, events: Iterable[Event] = ()) -> None:
        self.state = StudyState()
        self.entries: list[Entry] = []
        self.stop_samples: list[StopSample] = []
        self._counted: set[int] = set()
        self._evidence_seen = self._incomplete = False
        self._accepted: dict[int, int] = {}  # participant -> the entry that their scores follow
        self._rescoring: float | None = None  # the time of a change of plan, while it rescores
        self._out: dict[int, str] = {}  # the standing of those excluded, until they count again
        self._edited: dict[int, set[str]] = {}  # what of theirs has changed meanwhile
        self.add(events)

    def add(self, events: Iterable[Event]) -> None:
        """Take in further events. After an erasure, start a new History instead."""
        for event in events:
            person = None
            if isinstance(event, ParticipantEvent):
                person = self.state.participants.get(event.participant)
            before = person and _Before.of(person)
            event.apply(self.state)
            if isinstance(event, Decision):
                self._decision(event)
            elif isinstance(event, StopUndercut | StopUpheld):
                self.stop_samples[-1] = self.stop_samples[-1]._replace(rechecked=event.ln_bf10)
                if isinstance(event, StopUndercut) or event.again:
                    self.entries.append(self._entry(event, event.kind))
            elif person and before:
                self._consequence(event, person, before)
                self._after_exclusion(event, person, before)
            if person and person.counts:
                self._counted.add(person.serial)
            elif person:
                self._counted.discard(person.serial)
            if self._counted and not self.state.blind:
                self._evidence_seen = True

    def _entry(self, event: Event, kind: str, person: Participant | None = None) -> Entry:
        state = self.state
        return Entry(
            seq=event.seq,
            at=event.at,
            kind=kind,
            counted=len(self._counted),
            look=state.looks[-1].n if state.looks else None,
            after_stop=(state.stopped and not isinstance(event, Stopped))
            or kind == "study_resumed",
            evidence_seen=self._evidence_seen,
            plan=len(state.plans),
            incomplete=self._incomplete,
            participant=person.id if person else None,
        )

    def _decision(self, event: Decision) -> None:
        state = self.state
        if isinstance(event, PlanAdopted):  # what follows is the new plan's doing
            self._edited.clear()
        if isinstance(event, PlanDrafted) or (isinstance(event, StudyPlaced) and not event.by):
            return
        person = state.participants.get(getattr(event, "participant", None) or 0)
        file = state.files.get(getattr(event, "file", 0))
        entry = self._entry(event, event.kind, person)
        entry = replace(entry, by=event.by, reason=event.reason, file=file.name if file else None)
        match event:
            case Accepted():
                self._accepted[event.participant] = len(self.entries)
            case RowsRenamed() if person:
                new_id = Change("id", person.id, state.participants[event.to].id)
                entry = replace(entry, changes=(new_id,))
            case Ruled():
                verdict = {True: "data", False: "not data", None: "not ruled on"}[event.data]
                entry = replace(entry, changes=(Change(event.ruling or "rows", None, verdict),))
            case RecordRecovered():
                entry = replace(entry, edits=tuple(event.lost), incomplete=True)
                self._incomplete = True
                entry = entry if event.by else replace(entry, kind="looks_lost")
            case FileSetAside(aside=False):
                entry = replace(entry, kind="file_taken_back")
            case PlanAdopted():
                self._rescoring = event.at
                entry = replace(entry, edits=tuple(changes(state.plans[-2].plan, state.plan)))
            case Stopped():
                look = state.stops[-1].look
                members = state.members if look else self._counted - state.late
                people = [replace(p) for p in state.order if p.counts and p.serial in members]
                found = look.ln_bf10 if look else None
                self.stop_samples.append(StopSample(len(state.plans) - 1, people, found))
                entry = replace(entry, kind="closed") if event.outcome == "closed" else entry
        self.entries.append(entry)

    def _consequence(self, event: Event, person: Participant, before: "_Before") -> None:
        """What the lab changed through its files, and what the plan's rules made of it."""
        match event:
            case RosterRowRead():
                reason = person.roster.exclude if person.roster else None
                if reason != before.roster_exclusion:
                    kind = "roster_excluded" if reason else "roster_included"
                    self.entries.append(replace(self._entry(event, kind, person), reason=reason))
            case ScoresAccepted() if before.ranked:
                self._new_scores(event, person, before)
            case Standing() if before.counts and person.counts:
                if moved := before.placing_changes(person):
                    entry = self._entry(event, "regrouped", person)
                    self.entries.append(replace(entry, changes=moved))
            case Standing() if before.counts:
                if not (person.exclusion or before.roster_exclusion or person.erased):
                    entry = self._entry(event, "rule_excluded", person)
                    self.entries.append(replace(entry, reason=exclusion_reason(person)))

    def _after_exclusion(self, event: Event, person: Participant, before: "_Before") -> None:
        """What an edit of the roster or of their files makes of someone who was excluded."""
        serial = person.serial
        match event:
            case RowsRead(anew=False) if serial in self._out:
                self._edited.setdefault(serial, set()).add(_DATA)
            case RosterRowRead() if serial in self._out and before.line_differs(person):
                self._edited.setdefault(serial, set()).add(_ROSTER)
            case Standing() | ScoresAccepted() if serial in self._out:
                self._new_standing(event, person, before)
            case Standing(status="excluded") if before.counts or _is_ruled_out(event, person):
                self._out[serial] = _standing(person)

    def _new_standing(self, event: Event, person: Participant, before: "_Before") -> None:
        serial, was, now = person.serial, self._out[person.serial], _standing(person)
        if now == _BY_DECISION or person.cause in _BRIEF_WAITS:
            return  # a decision has an entry of its own
        edits = tuple(sorted(self._edited.get(serial, ())))
        by_rule = person.status == "excluded" if was == _BY_DECISION else was != now
        if edits and by_rule:
            entry = self._entry(event, "standing_changed", person)
            self.entries.append(
                replace(entry, changes=(Change("standing", was, now),), edits=edits)
            )
        if not person.counts:
            self._out[serial] = now if by_rule else was
            return
        del self._out[serial]
        self._edited.pop(serial, None)
        if isinstance(event, Standing) and (moved := before.placing_changes(person)):
            entry = self._entry(event, "regrouped_while_out", person)
            self.entries.append(replace(entry, changes=moved))

    def _new_scores(self, event: Event, person: Participant, before: "_Before") -> None:
        """A correction. Rows added before anyone's first look, and rescoring, are none."""
        found = (*self._score_changes(before.reading, person), *before.placing_changes(person))
        place = self._accepted.pop(person.serial, None)
        if place is not None and self.entries[place].at == event.at:
            if found:
                self.entries[place] = replace(self.entries[place], kind="corrected", changes=found)
        elif found and person.looked and event.at != self._rescoring:
            self.entries.append(replace(self._entry(event, "corrected", person), changes=found))

    def _score_changes(self, earlier: Reading | None, person: Participant) -> Iterable[Change]:
        if not (earlier and person.accepted):
            return
        analyses = self.state.plan.analyses
        for analysis, old, new in zip(
            analyses, earlier.scores, person.accepted.scores, strict=False
        ):
            suffix = f" in {analysis.name}" if len(analyses) > 1 else ""
            if old == new:
                continue
            if old and new and (old.value == new.value or not analysis.has_score):
                cells = zip(analysis.within, old.cells, new.cells, strict=False)
                yield from (Change(f"{x}{suffix}", a, b, True) for x, a, b in cells if a != b)
            else:
                before, after = (score.value if score else None for score in (old, new))
                yield Change(f"score{suffix}", before, after, True)


class _Before(NamedTuple):
    """A participant just before an event."""

    ranked: bool
    counts: bool
    reading: Reading | None
    group: str | None
    cell: str | None
    roster_exclusion: str | None
    roster_mark: str

    @classmethod
    def of(cls, person: Participant) -> "_Before":
        line = (person.roster.exclude, person.roster.mark) if person.roster else (None, "")
        ranked = person.rank is not None
        return cls(ranked, person.counts, person.accepted, person.group, person.cell, *line)

    def line_differs(self, person: Participant) -> bool:
        """Whether their line on the roster was edited, and not just read under another plan."""
        return not (person.roster and self.roster_mark and person.roster.mark == self.roster_mark)

    def placing_changes(self, person: Participant) -> tuple[Change, ...]:
        both = Change("group", self.group, person.group), Change("cell", self.cell, person.cell)
        return tuple(change for change in both if change.before != change.after)


def _is_ruled_out(event: Standing, person: Participant) -> bool:
    """A blank template raises no alert: it stands for someone who is yet to be tested."""
    tested = event.alert or event.cause == "other_experiment"
    return tested and _standing(person) != _BY_DECISION


def _standing(person: Participant) -> str:
    if person.counts:
        return "counted"
    if person.status != "excluded":
        return "held" if person.status == "held" else "kept waiting"
    typed = person.exclusion or (person.roster and person.roster.exclude)
    if typed or person.cause not in _BY_THE_RULES:
        return _BY_DECISION
    if person.cause == "other_experiment":
        return "left out as not of this study"
    return f"excluded for {exclusion_reason(person)}"


def exclusion_reason(person: Participant, quote: Callable[[str], str] = str) -> str:
    """Why someone does not count, in a few words that name no key and no id.

    `quote` marks the words that people wrote themselves.
    """
    if person.erased:
        return "data erased"
    if typed := person.exclusion or (person.roster and person.roster.exclude):
        return quote(typed)
    if person.cause == "requirement":
        return person.about or "not meeting a requirement"
    return _EXCLUSIONS.get(person.cause, "no usable data")


def history(events: Iterable[Event]) -> list[Entry]:
    """The entries of a whole record, oldest first, with nothing withheld."""
    return History(events).entries
