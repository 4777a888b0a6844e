"""A transaction's news for one reader: at most one item a topic, so a backlog is not a flood."""

from collections.abc import Iterator, Sequence
from copy import copy
from typing import NamedTuple

from monitor.output import phrases as words
from monitor.output.concerns import concern_lines
from monitor.output.messages.alerts import Alert, alert_of
from monitor.output.phrases import clip, plural, size
from monitor.output.view import Viewer
from monitor.output.view.values import Concern
from monitor.plan.load import StudyFile
from monitor.plan.stopping import next_look
from monitor.study.events import Event
from monitor.study.events.looks import (
    DeadlinePassed,
    LookTaken,
    LookWaits,
    MaximumReached,
    Overrun,
    Stopped,
    TestingReopened,
)
from monitor.study.events.plans import StudyResumed
from monitor.study.looks import reached
from monitor.study.questions import open_questions
from monitor.study.state import StudyState

WAY = "- "  # begins a line that offers a command, which a message can do without
_SUBJECTS = {
    "plan": "news about the plan",
    "resume": "continue, as an extension",
    "correction": "a correction after the stop",
    "deadline": "the deadline is near",
    "record": "the record has lost part of its history",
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
    counts = ", ".join(f"{n} {status}" for status, n in view.counts.items() if status != "overrun")
    subject, body = "running; keep testing", f"Participants: {counts}."
    if view.attention:
        body += f" To settle: {words.some([concern.name for concern in view.attention])}."
    if view.testing_over:
        subject = "running; testing is over"
    if view.wait:
        subject, body = "running, but a look is waiting", f"{view.wait.text} {body}"
    if view.faults:
        subject = "running, with faults"
        body += f" Faults: {', '.join(fault.name for fault in view.faults)}. See `seqmon status`."
    return notice(file.study, subject), f"{body}\nEvent {state.seq}, record {view.head[:16]}"


def stop_news(viewer: Viewer) -> News:
    """The latest stop. A reader who does not get its outcome is told only to stop."""
    file, state = viewer.file, viewer.state
    stop = viewer.stop(state.stops[-1])
    write_up = ", and run `seqmon report STUDY -o report.html`"
    if file.page or not stop.outcome:
        write_up = ""
    lines = [
        f"Stop testing: {clip(file.title or file.study, 80)}.",
        words.decision(stop, viewer.unit, file.labels),
        *_still_open(state),
    ]
    if late := sum(person.overrun and person.counts for person in state.order):
        lines.append(f"Overrun: {plural(late, 'later participant')}, kept and reported apart.")
    lines.append(f"Next: book no more participants{write_up}.")
    if stop.backlog and stop.outcome:
        lines.append("The stop fell inside a backlog, taken in order of file name and row.")
    title = f"STOP {clip(file.study, 60)}: {words.finding(stop)} ({size(stop.n, viewer.unit)})"
    return News(state.stops[-1].seq, "stop", title, lines)


def _still_open(state: StudyState) -> Iterator[str]:
    """Whoever and whatever is still held, waiting, missing or booked, by name."""
    names: dict[str, list[str]] = {"held": [], "missing": [], "waiting": [], "booked": []}
    for question in open_questions(state):
        names["booked" if question.cause == "booked" else question.status].append(question.subject)
    for status, subjects in names.items():
        if subjects:
            yield f"Still {status}: {words.some(subjects, 5)}."


def transaction_news(viewer: Viewer, events: list[Event]) -> Iterator[News]:
    """Everything but a stop. For every reader, the same topics come in the same order."""
    kinds, stopped = set(map(type, events)), viewer.state.stopped
    if not stopped:
        yield from _whether_to_test(viewer, events)
    if stopped and Overrun in kinds and Stopped not in kinds:
        yield _overrun(viewer, [event for event in events if isinstance(event, Overrun)])
    topics: dict[str, list[Alert]] = {}
    latest: dict[str, int] = {}
    for event in events:
        if isinstance(event, StudyResumed) and stopped:
            continue  # the extension ended at its first look
        if alert := alert_of(viewer, event):
            topics.setdefault(alert.topic, []).append(alert)
            latest[alert.topic] = event.seq
    waits = [event for event in events if isinstance(event, LookWaits)]
    if waits and (wait := viewer.wait()):
        subject = f"the look at {size(wait.n, viewer.unit)} is WAITING for you"
        lines = [wait.text, *_lines(viewer, topics.pop("held", []), wait.concerns)]
        yield News(waits[-1].seq, "held", notice(viewer.file.study, subject), lines)
    for topic, alerts in topics.items():
        subject = _SUBJECTS.get(topic) or f"{plural(len(alerts), 'item')} to check"
        yield News(latest[topic], topic, notice(viewer.file.study, subject), _lines(viewer, alerts))


def _lines(viewer: Viewer, alerts: list[Alert], first: Sequence[Concern] = ()) -> list[str]:
    """The alerts in words, with each cause and the ways to settle it said once."""
    concerns = [*first, *(alert.concern for alert in alerts if alert.concern)]
    distinct = {(concern.participant, concern.name): concern for concern in concerns}
    lines = []
    for line in concern_lines(
        list(distinct.values()), viewer.arguments, alike=1, hints=not viewer.file.page
    ):
        if line.command:
            lines.append(f"{WAY}{line.text}: `{line.command}`")
        else:
            lines.append(f"{line.name} ({line.status}): {line.text}" if line.name else line.text)
    plain = [alert.text for alert in alerts if not alert.concern]
    return [*lines, *plain] if first else [*plain, *lines]


def _whether_to_test(viewer: Viewer, events: list[Event]) -> Iterator[News]:
    """For a study that has not stopped: that testing is over, is on again, or simply goes on."""
    state, study = viewer.state, viewer.file.study
    ends = [event for event in events if isinstance(event, DeadlinePassed | MaximumReached)]
    if ends:
        end = ends[-1]
        why = "the deadline has passed"
        if isinstance(end, MaximumReached):
            why = f"the maximum is reached ({size(end.n, viewer.unit)})"
        lines = [
            f"Stop testing: {why}. Book no more participants.",
            "The last look has not been taken yet. Its result will follow.",
            *_still_open(state),
        ]
        yield News(end.seq, "stop", f"STOP {clip(study, 60)}: {why}", lines)
    elif state.deadline_passed:
        return
    elif again := next((event for event in events if isinstance(event, TestingReopened)), None):
        text = f"Continue testing after all. The study is at {size(reached(state), viewer.unit)}."
        yield News(again.seq, "resume", notice(study, "continue testing"), [text])
    elif any(isinstance(event, LookTaken) for event in events):
        yield _look(viewer)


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
