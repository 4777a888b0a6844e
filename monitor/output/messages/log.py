"""A transaction's events as lines for the daemon's log and for the terminal."""

from pathlib import Path

from monitor.output.messages.alerts import alert_of, standing_alert
from monitor.output.phrases import finding, printable, size
from monitor.output.view import Viewer
from monitor.plan.load import StudyFile
from monitor.stats.labels import format_bf
from monitor.study.events import Event
from monitor.study.events.files import FileStanding
from monitor.study.events.looks import (
    DeadlinePassed,
    LookTaken,
    LookWaits,
    MaximumReached,
    Overrun,
    Stopped,
)
from monitor.study.events.participants import ScoresAccepted, Standing
from monitor.study.events.plans import PlanLocked
from monitor.study.state import StudyState


def log_lines(
    file: StudyFile, state: StudyState, events: list[Event], state_dir: Path | None = None
) -> list[str]:
    """A line for each event worth logging. A blind study's lines hold no evidence."""
    viewer = Viewer(file, state, state_dir=state_dir)
    lines = (_line(viewer, event) for event in events)
    return [printable(viewer.advice(line)) for line in lines if line]


def _line(viewer: Viewer, event: Event) -> str | None:
    state = viewer.state
    if alert := alert_of(viewer, event):
        ways = alert.concern.ways if alert.concern else ()
        return " ".join([alert.text, *(f"{way.label}: `{way.line}`." for way in ways)])
    match event:
        case LookTaken():
            ln_bf10 = viewer.evidence(state.plan, event.n, event.ln_bf10).ln_bf10
            found = "" if ln_bf10 is None else f": BF10 = {format_bf(ln_bf10)}"
            return f"Look at {size(event.n, viewer.unit)}{found}"
        case Stopped():
            stop = viewer.stop(next(stop for stop in state.stops if stop.seq == event.seq))
            return f"STOP at {size(stop.n, viewer.unit)}: {finding(stop)}"
        case LookWaits() if wait := viewer.wait():
            return wait.text
        case DeadlinePassed():
            return f"The deadline, {event.day}, has passed: testing is over"
        case MaximumReached():
            return f"The maximum, {size(event.n, viewer.unit)}, is reached: testing is over"
        case ScoresAccepted():
            person = state.participants[event.participant]
            return f"{person.id} {'counts' if person.first_seq == event.seq else 'updated'}"
        case Standing() | FileStanding() if event.reason:
            alert = standing_alert(viewer, event)
            return None if alert.concern and alert.concern.in_common else alert.text
        case Overrun():
            return f"{state.participants[event.participant].id} is overrun: the study has ended"
        case PlanLocked():
            return f"Plan locked, SHA-256 {event.sha256}"
    return None
