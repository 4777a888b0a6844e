"""Fold events into a state."""

from monitor.study.events import Event, replay
from monitor.study.state import StudyState

fold = replay


def apply(state: StudyState, event: Event) -> None:
    """Change `state` by one event."""
    event.apply(state)
