"""The events of one transaction, applied to the state as they are decided."""

from dataclasses import dataclass, field
from typing import TypeVar

from monitor.study.events import Event, Signature
from monitor.study.events.participants import ParticipantSeen
from monitor.study.reader import Reader
from monitor.study.state import Participant, StudyState
from monitor.text import fold

E = TypeVar("E", bound=Event)


@dataclass
class Draft:
    """If the commit fails, the state is ahead of the record and must be folded afresh."""

    state: StudyState
    at: float
    reader: Reader = field(default_factory=Reader)
    events: list[Event] = field(default_factory=list)
    uploads: list[tuple[int, bytes, int | None]] = field(default_factory=list)  # seq, bytes, base

    def add(self, event: E, signature: Signature | None = None) -> E:
        """Add one event, with a signature if a person decided it."""
        event.stamp(seq=self.state.seq + 1, at=self.at)
        if signature:
            event.stamp(by=signature.by, reason=signature.reason)
        event.apply(self.state)
        self.events.append(event)
        return event

    def participant(self, id: str) -> Participant:
        """The participant with this id, entered now if new."""
        state, key = self.state, fold(id)
        if key not in state.by_key:
            self.add(ParticipantSeen(participant=len(state.participants) + 1, id=id, key=key))
        return state.participants[state.by_key[key]]
