"""A transaction's news for one reader: at most one item a topic, so a backlog is not a flood."""

from collections.abc import Iterator
from copy import copy
from typing import NamedTuple

from monitor.output import phrases as words
from monitor.output.messages.alerts import alert_of
from monitor.output.phrases import clip, plural, size
from monitor.output.view import Viewer
from monitor.plan.load import StudyFile
from monitor.plan.stopping import next_look
from monitor.study.events import Event
from monitor.study.events.looks import LookTaken, Overrun, Stopped
from monitor.study.events.plans import StudyResumed
from monitor.study.looks import reached
from monitor.study.state import StudyState

_SUBJECTS = {
    "plan": "news about the plan",
    "resume": "continue, as an extension",
    "correction": "a correction after the stop",
    "fault": "news about the monitoring",
}


class News(NamedTuple):
    """What there is to say on one topic. `event` is the seq of the last event concerned."""

    event: int
    topic: str
    title: str
    lines: list[str]


def notice(study: str, subject: str) -> str:
    """The title of anything but a stop. A study may be called STOP-signal, so it is not first."""
    return f"seqmon: {clip(study, 60)}: {subject}"


def digest(file: StudyFile, state: StudyState) -> tuple[str, str]:
    """The title and body of the regular sign of life. It holds no evidence."""
    view = Viewer(file, state, blind=True).study()
    held = sum(entry.status == "held" for entry in view.files)
    counts = ", ".join(f"{n} {status}" for status, n in view.counts.items() if status != "overrun")
    subject, body = "running; keep testing", f"Participants: {counts}. Files held: {held}."
    if view.faults:
        subject = "running, with faults"
        body += f" Faults: {', '.join(fault.name for fault in view.faults)}. See `seqmon status`."
    return notice(file.study, subject), f"{body}\nEvent {state.seq}, record {view.head[:16]}"


def stop_news(viewer: Viewer) -> News:
    """The latest stop. A reader who does not get its outcome is told only to stop."""
    file, state = viewer.file, viewer.state
    stop = viewer.stop(state.stops[-1])
    write_up = ", and run `seqmon report STUDY -o report.html`" if stop.outcome else ""
    lines = [
        f"Stop testing: {clip(file.title or file.study, 80)}.",
        words.decision(stop, viewer.unit, file.labels),
        f"Next: book no more participants{write_up}.",
    ]
    if late := sum(person.overrun and person.counts for person in state.order):
        lines.append(f"Overrun: {plural(late, 'later participant')}, kept and reported apart.")
    people = state.participants.values()
    left = sum(p.status in ("held", "waiting") and bool(p.rows) and not p.counts for p in people)
    if left and stop.outcome:
        lines.append(f"Not counted, being held or unfinished: {plural(left, 'participant')}.")
    if stop.backlog and stop.outcome:
        lines.append("The stop fell inside a backlog, taken in order of file name and row.")
    title = f"STOP {clip(file.study, 60)}: {words.finding(stop)} ({size(stop.n, viewer.unit)})"
    return News(state.stops[-1].seq, "stop", title, lines)


def transaction_news(viewer: Viewer, events: list[Event]) -> Iterator[News]:
    """Everything but a stop. For every reader, the same topics come in the same order."""
    kinds, stopped = set(map(type, events)), viewer.state.stopped
    if LookTaken in kinds and not stopped:
        yield _look(viewer)
    if Overrun in kinds and Stopped not in kinds:
        yield _overrun(viewer, [event for event in events if isinstance(event, Overrun)])
    topics: dict[str, list[tuple[int, str]]] = {}
    for event in events:
        if isinstance(event, StudyResumed) and stopped:
            continue  # the extension ended at its first look
        if alert := alert_of(viewer, event):
            topics.setdefault(alert.topic, []).append((event.seq, alert.text))
    for topic, alerts in topics.items():
        subject = _SUBJECTS.get(topic) or f"{plural(len(alerts), 'item')} to check"
        title = notice(viewer.file.study, subject)
        yield News(alerts[-1][0], topic, title, [text for _, text in alerts])


def _look(viewer: Viewer) -> News:
    file, state = viewer.file, viewer.state
    look = viewer.look(state.looks[-1])
    where = size(look.n, viewer.unit)
    result = "" if look.ln_bf10 is None else f": {words.evidence(look.ln_bf10, file.labels)}"
    lines = [f"Continue testing. Look at {where}{result}."]
    if coming := next_look(state.plan.stopping, state.examined):
        lines.append(f"The next look is at {size(coming, viewer.unit)}.")
    return News(state.looks[-1].seq, "look", notice(file.study, f"continue ({where})"), lines)


def _overrun(viewer: Viewer, events: list[Overrun]) -> News:
    file, state = viewer.file, viewer.state
    late = ", ".join(state.participants[event.participant].id for event in events)
    lines = [
        f"The study ended at {size(state.stops[-1].n, viewer.unit)}. Book no more participants.",
        f"Arrived since, and kept as overrun: {clip(late, 200)}.",
    ]
    if (current := viewer.current()).ln_bf10 is not None:
        lines.append(
            f"With the overrun ({current.n} in total): "
            f"{words.evidence(current.ln_bf10, file.labels)}. This does not change the stop."
        )
    return News(events[-1].seq, "overrun", notice(file.study, "has already ended"), lines)


def near_maximum(viewer: Viewer, events: list[Event], within: int) -> Iterator[News]:
    """A warning if this transaction brings the study `within` so many of its maximum."""
    state, maximum = viewer.state, viewer.state.plan.stopping.max_n
    if not maximum or state.stopped or not state.order or state.order[-1].first_seq < events[0].seq:
        return
    n = reached(state)
    if maximum - n > within:
        return
    earlier = copy(state)
    earlier.order = [person for person in state.order if person.first_seq < events[0].seq]
    if earlier.order and maximum - reached(earlier) <= within:
        return
    title = notice(viewer.file.study, f"{maximum - n} from the maximum")
    where = size(n, viewer.unit)
    text = f"Continue testing. The study is at {where} and ends by {maximum} at the latest."
    yield News(state.order[-1].first_seq, "near_max", title, [text, "Book accordingly."])
