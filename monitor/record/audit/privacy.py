"""What an archive shows in place of each event's detail, if ids or typed reasons are left out."""

from monitor.plan.schema import Plan
from monitor.record.free_text import Replacer
from monitor.score.participants import judged
from monitor.score.reading import Reading, RosterRow
from monitor.study.events import Decision, Event, decode
from monitor.study.events.base import Json, event_class
from monitor.study.events.files import FileRead, FileRenamed
from monitor.study.events.participants import (
    ParticipantSeen,
    RosterRowRead,
    RowsRead,
    ScoresAccepted,
    Standing,
)
from monitor.study.state import StudyState

WITHHELD = "[withheld]"
# Of an accepted reading. Its `order` can be a date of testing, and the rest are raw data.
_HARMLESS = {"rows", "scores", "group", "cell", "levels", "facts", "left_out", "mark", "size"}


def stand_ins(
    state: StudyState, events: list[Event], *, ids: bool, reasons: bool
) -> dict[int, Json | None]:
    """The details to show, by seq."""
    anonymous = None if ids else _Anonymous(state, events)
    shown = {}
    for event in events:
        detail = event.detail
        if anonymous:
            detail = anonymous.detail(event)
        if detail and not reasons:
            detail = _without_reasons(event, detail)
        shown[event.seq] = detail or None
    return shown


def showing(event: Event, detail: Json | None) -> Event:
    """The event as it reads with a stand-in for its detail."""
    if isinstance(event, RosterRowRead) and detail and "reading" in detail:
        return _Rejudged(
            seq=event.seq, at=event.at, hash=event.hash, participant=event.participant, **detail
        )
    return decode(event.seq, event.at, event.kind, event.body, detail, event.hash)


@event_class
class _Rejudged(RosterRowRead):
    """A line of the roster whose cells, such as a date of birth, are withheld. It carries what
    the plan made of them instead."""

    reading: Json

    def fold(self, state: StudyState) -> None:
        super().fold(state)
        person = state.participants[self.participant]
        person.accepted = Reading.from_json(person.id, self.reading)
        state.note_correction(person)


def _without_reasons(event: Event, detail: Json) -> Json:
    """Reasons are typed into a decision or the roster, and an exclusion repeats them."""
    match event:
        case Decision(reason=str()):
            return detail | {"reason": WITHHELD}
        case Standing(status="excluded", cause=None | "by_person" | "by_roster"):
            return detail | {"reason": WITHHELD}
        case RosterRowRead() if detail["row"]:
            row = RosterRow.from_json(detail["row"])
            row = row._replace(exclude=row.exclude and WITHHELD, problem=row.problem and WITHHELD)
            return detail | {"row": row.to_json()}
    return detail


class _Anonymous:
    """Details with no id, path, user name or raw data. What is not listed here shows nothing."""

    def __init__(self, state: StudyState, events: list[Event]) -> None:
        width = len(str(len(state.participants)))
        self._aliases = {serial: f"anon-{serial:0{width}}" for serial in state.participants}
        self._users: dict[str, str] = {}
        self._marks = {"": ""}  # a line's digest would confirm a guess at its cells
        self._state = StudyState()
        self._scored_under: dict[int, Plan] = {}  # by participant
        names: dict[str, str] = {}
        for event in events:
            match event:
                case FileRead() | FileRenamed() if event.path:
                    names[event.path.rpartition("/")[2]] = names[event.path] = f"file-{event.file}"
                case RowsRead():
                    names[event.source] = self._aliases[event.participant]
                case Decision(by=str(by)):
                    self._users.setdefault(by, f"person-{len(self._users) + 1}")
        people = (person for person in state.participants.values() if not person.erased)
        names.update((person.id, self._aliases[person.serial]) for person in people)
        self._replace = Replacer(names)

    def detail(self, event: Event) -> Json | None:
        """What is shown of an event. Ask about each in turn."""
        event.apply(self._state)
        if not event.detail:
            return None
        match event:
            case Decision(by=str(by), reason=str(reason)):
                return {"by": self._users[by], "reason": self._replace(reason)}
            case ParticipantSeen():
                return dict.fromkeys(("id", "key"), self._aliases[event.participant])
            case ScoresAccepted():
                self._scored_under[event.participant] = self._state.plan
                return self._reading(event.participant)
            case Standing(cause="requirement", reason=str(reason)):
                return {"reason": self._replace(reason), "rule": event.rule}
            case Standing(cause=None | "by_person" | "by_roster", reason=str(reason)):
                return {"reason": self._replace(reason)}
            case Standing(cause=str(cause)):  # seqmon's own sentence can quote a file's cells
                return {"reason": cause.replace("_", " ")}
            case RosterRowRead(row=list(stored)):
                row = RosterRow.from_json(stored)
                why = row.exclude and self._replace(row.exclude)
                shown = RosterRow(self._aliases[event.participant], why, row.group, row.cell)
                shown = shown._replace(mark=self._marks.setdefault(row.mark, str(len(self._marks))))
                accepted = self._state.participants[event.participant].accepted
                depends = accepted and accepted.pending
                return {"row": shown.to_json()} | (
                    self._reading(event.participant) if depends else {}
                )
        return None

    def _reading(self, serial: int) -> Json:
        person = self._state.participants[serial]
        assert person.accepted
        stored = judged(self._scored_under[serial], person.accepted, person.roster).to_json()
        harmless = {key: value for key, value in stored.items() if key in _HARMLESS}
        # A score's value, summaries and raw summaries, without its trials.
        harmless["scores"] = [score and score[:3] for score in stored.get("scores", ())]
        return {"reading": harmless}
