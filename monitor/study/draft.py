"""The events of one transaction, applied to the state as they are decided."""

from dataclasses import dataclass, field
from typing import Any

from monitor.study.apply import apply
from monitor.study.events import Event
from monitor.study.state import Participant, StudyState
from monitor.text import fold


@dataclass
class Draft:
    """If the commit fails, the state is ahead of the record and must be folded afresh."""

    state: StudyState
    at: float
    events: list[Event] = field(default_factory=list)
    uploads: list[tuple[int, bytes, int | None]] = field(default_factory=list)  # seq, bytes, base

    def emit(self, kind: str, body: dict[str, Any], detail: dict[str, Any] | None = None) -> Event:
        """Add one event."""
        event = Event(self.state.seq + 1, self.at, kind, body, detail or None)
        apply(self.state, event)
        self.events.append(event)
        return event

    def participant(self, id: str) -> Participant:
        """The participant with this id, entered now if new."""
        state, key = self.state, fold(id)
        if key not in state.by_key:
            self.emit(
                "participant_seen", {"p": len(state.participants) + 1}, {"id": id, "key": key}
            )
        return state.participants[state.by_key[key]]
