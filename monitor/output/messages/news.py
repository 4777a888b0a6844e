"""What one transaction's events mean for each recipient, and for the log.

A stop's title begins with STOP and every other with "seqmon:". Each topic makes at most one
letter for a transaction, so a backlog is not a flood.
"""

import re
from collections.abc import Iterable, Iterator
from copy import copy
from typing import NamedTuple

from monitor.output import phrases as words
from monitor.output.letter import Letter
from monitor.output.phrases import clip, plural, printable, size
from monitor.output.view import LookView, Viewer, advice
from monitor.plan.changes import changes
from monitor.plan.load import Recipient, StudyFile
from monitor.plan.schema import Plan
from monitor.plan.stopping import next_look
from monitor.stats.labels import format_bf
from monitor.study.events import Event
from monitor.study.files import DOUBT, command
from monitor.study.looks import counted, evaluate, reached, tallies
from monitor.study.state import StudyState

_TITLE, _BODY = 150, 800  # with the title, under the 1,000 characters at which Teams cuts
_ALWAYS = {"resume"}  # whoever was told to stop must hear that testing goes on
# Where a chat service would see a mention or a link in an id or a file name.
_ACTIVE = re.compile(r"(?<!\w)@(?=\w)|@(?=everyone|here)|<(?=[!@#/a-zA-Z])|\](?=\()")


class _News(NamedTuple):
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


def compose(file: StudyFile, state: StudyState, events: list[Event], head: str) -> list[Letter]:
    """The letters for one transaction. `state` already includes its `events`."""
    if not file.notify or not state.plans:
        return []
    letters = []
    if any(event.kind == "stopped" for event in events) and state.stopped:
        letters += compose_stop(file, state, head, file.notify)
    open_, blind = (list(_news(file, state, events, hide)) for hide in (False, True))
    for recipient in file.notify:
        pairs = list(zip(open_, blind, strict=True))
        if "near_max" in recipient.topics:
            pairs += [(news, news) for news in _near_max(file, state, events, recipient.near_max)]
        letters += [
            _letter(file, recipient, head, *pair)
            for pair in pairs
            if pair[0].topic in recipient.topics | _ALWAYS
        ]
    return letters


def compose_stop(
    file: StudyFile, state: StudyState, head: str, recipients: Iterable[Recipient]
) -> list[Letter]:
    """The latest stop's letter for each of `recipients`."""
    open_, blind = _stop(file, state, False), _stop(file, state, True)
    return [_letter(file, recipient, head, open_, blind) for recipient in recipients]


def _letter(file: StudyFile, recipient: Recipient, head: str, open_: _News, blind: _News) -> Letter:
    hidden = _render(file, blind, head)
    shown = hidden if recipient.blind else _render(file, open_, head)
    return Letter(open_.event, recipient.name, open_.topic, *shown, *hidden)


def _inert(text: str) -> str:
    return _ACTIVE.sub("\\g<0>\u200b", printable(text))


def _render(file: StudyFile, news: _News, head: str) -> tuple[str, str]:
    footer = f"\n\nEvent {clip(file.study, 60)}#{news.event}. Record head {head}"
    room, lines = _BODY - len(footer) - 50, list[str]()
    for line in news.lines:
        line = _inert(advice(file, line))
        if lines and len(line) > room:
            lines.append(f"{len(news.lines) - len(lines)} more: see `seqmon status`.")
            break
        lines.append(clip(line, room))
        room -= len(line) + 1
    return clip(_inert(news.title), _TITLE), "\n".join(lines) + footer


def _stop(file: StudyFile, state: StudyState, blind: bool) -> _News:
    viewer = Viewer(file, state, blind=blind)
    stop, unit = viewer.stop(state.stops[-1]), viewer.unit
    lines = [
        f"Stop testing: {clip(file.title or file.study, 80)}.",
        words.decision(stop, unit, file.labels),
        "Next: book no more participants."
        if blind
        else "Next: book no more participants, and run `seqmon report STUDY -o report.html`.",
    ]
    if late := sum(person.overrun and person.counts for person in state.order):
        lines.append(f"Overrun: {plural(late, 'later participant')}, kept and reported apart.")
    people = state.participants.values()
    open_ = sum(p.status in ("held", "waiting") and bool(p.rows) and not p.counts for p in people)
    if open_ and not blind:
        lines.append(f"Not counted, being held or unfinished: {plural(open_, 'participant')}.")
    if stop.backlog and not blind:
        lines.append("The stop fell inside a backlog, taken in order of file name and row.")
    title = f"STOP {clip(file.study, 60)}: {words.finding(stop)} ({size(stop.n, unit)})"
    return _News(state.stops[-1].seq, "stop", title, lines)


def _news(file: StudyFile, state: StudyState, events: list[Event], blind: bool) -> Iterator[_News]:
    """Everything but a stop. Blind or not, the same topics come in the same order."""
    name, kinds = file.study, {event.kind: event for event in events}
    if "look" in kinds and not state.stopped:
        look = Viewer(file, state, blind=blind).look(state.looks[-1])
        where, coming = _size(state, look.n), next_look(state.plan.stopping, state.examined)
        lines = [f"Continue testing. Look at {where}{_result(look, file.labels)}."]
        lines += [f"The next look is at {_size(state, coming)}."] if coming else []
        yield _News(kinds["look"].seq, "look", notice(name, f"continue ({where})"), lines)
    if "overrun" in kinds and "stopped" not in kinds:
        late = [state.participants[e.body["p"]].id for e in events if e.kind == "overrun"]
        lines = [
            f"The study ended at {_size(state, state.stops[-1].n)}. Book no more participants.",
            f"Arrived since, and kept as overrun: {clip(', '.join(late), 200)}.",
        ]
        if not (blind or state.blind):
            people, plan = counted(state), state.plan
            result = evaluate(plan, tallies(plan, people))[0][plan.deciding[0]]
            lines.append(
                f"With the overrun ({len(people)} in total): "
                f"{words.evidence(result, file.labels)}. This does not change the stop."
            )
        yield _News(kinds["overrun"].seq, "overrun", notice(name, "has already ended"), lines)
    topics: dict[str, list[tuple[int, str]]] = {}
    for event in events:
        if event.kind == "study_resumed" and state.stopped:
            continue  # the extension ended at its first look
        if alert := _alert(file, state, event, blind):
            topics.setdefault(alert[0], []).append((event.seq, alert[1]))
    for topic, alerts in topics.items():
        title = {
            "held": f"{plural(len(alerts), 'item')} to check",
            "plan": "news about the plan",
            "resume": "continue, as an extension",
            "correction": "a correction after the stop",
            "fault": "news about the monitoring",
        }[topic]
        yield _News(alerts[-1][0], topic, notice(name, title), [text for _, text in alerts])


def _near_max(file: StudyFile, state: StudyState, events: list[Event], within: int) -> list[_News]:
    """A warning when this transaction brings the study within reach of its maximum."""
    maximum = state.plan.stopping.max_n
    if not maximum or state.stopped or not state.order or state.order[-1].first_seq < events[0].seq:
        return []
    n = reached(state)
    if maximum - n > within:
        return []
    earlier = copy(state)
    earlier.order = [person for person in state.order if person.first_seq < events[0].seq]
    if earlier.order and maximum - reached(earlier) <= within:
        return []
    title = notice(file.study, f"{maximum - n} from the maximum")
    text = (
        f"Continue testing. The study is at {_size(state, n)} and ends by {maximum} at the latest."
    )
    return [_News(state.order[-1].first_seq, "near_max", title, [text, "Book accordingly."])]


def _size(state: StudyState, n: int) -> str:
    return size(n, state.plan.stopping.unit or "total")


def _result(look: LookView, scheme: str) -> str:
    return "" if look.ln_bf10 is None else f": {words.evidence(look.ln_bf10, scheme)}"


def _differences(old: Plan, new: Plan) -> str:
    return f"({clip('; '.join(changes(old, new)), 300) or 'same rule'})"


def _amended(state: StudyState, event: Event) -> str:
    index = next(i for i, version in enumerate(state.plans) if version.seq == event.seq)
    return _differences(state.plans[index - 1].plan, state.plans[index].plan)


def _alert(
    file: StudyFile, state: StudyState, event: Event, blind: bool = False
) -> tuple[str, str] | None:
    """The topic and text of an event that people should hear of."""
    body, detail = event.body, event.detail or {}
    reason = detail.get("reason") or ""
    signed = "." if blind else f" by {detail.get('by', 'someone')}: {reason}"
    match event.kind:
        case "standing" if body["alert"]:
            return "held", f"{state.participants[body['p']].id} ({body['status']}): {reason}"
        case "file_standing" if body["alert"]:
            return "held", f"{state.files[body['f']].name} ({body['status']}): {reason}"
        case "file_renamed" if detail:
            members = list(state.files[body["f"]].members.values())
            who = state.participants[members[0]].id if len(members) == 1 else "ID"
            return "held", (
                f"{detail['was']} was renamed to {detail['path']}, which changes nothing. To leave "
                f"a participant out, run {command('exclude', who)}."
            )
        case "plan_edit_seen" if body["sha256"]:
            return "plan", (
                f"The plan in the study file was edited {_differences(state.plan, file.plan)}. The "
                "locked plan stays in force until you run `seqmon amend STUDY --reason TEXT`, or "
                "undo the edit."
            )
        case "plan_edit_seen":
            return "plan", "The study file again agrees with the locked plan."
        case "plan_amended":
            return "plan", f"The plan was amended {_amended(state, event)}{signed}"
        case "study_resumed":
            how = "as an extension" if blind else f"as an extension {_amended(state, event)}"
            return "resume", f"Continue testing. The study was resumed {how}{signed}"
        case "unblinded":
            return "plan", f"The study was unblinded{signed}"
        case "stop_undercut" | "stop_upheld" if blind or state.blind:
            return "correction", "A correction was recorded. The study remains stopped."
        case "stop_upheld":
            return "correction", "After a further correction, the stop's data meet the rule again."
        case "stop_undercut":
            result = body["ln_bf10"][state.plan.deciding[0]]
            found = "no Bayes factor" if result is None else f"BF10 = {format_bf(result)}"
            return "correction", (
                f"After a correction, the stop's {plural(body['n'], 'remaining participant')} give "
                f"{found} and no longer meet the rule. The stop stands, and the report shows both. "
                "To go on under a new rule, run `seqmon resume STUDY --reason TEXT`."
            )
        case "folder_doubted" if body["doubted"]:
            return "fault", DOUBT
        case "fault" if body["ended"]:
            return "fault", f"Working again: {body['name']}."
        case "fault":
            return "fault", reason
        case "look" if body["error"]:
            why = "" if blind or state.blind else f" {body['error']}"
            return "fault", f"No Bayes factor at the look at {_size(state, body['n'])}.{why}"
    return None


def log_lines(file: StudyFile, state: StudyState, events: list[Event]) -> list[str]:
    """A line for each event worth logging. A blind study's lines hold no evidence."""
    lines = []
    looks = {look.seq: look for look in state.looks[-len(events) :]}
    for event in events:
        body = event.body
        if event.kind == "look" and not body["error"]:
            result = Viewer(file, state).look(looks[event.seq]).ln_bf10
            found = "" if result is None else f": BF10 = {format_bf(result)}"
            lines.append(f"Look at {_size(state, body['n'])}{found}")
        elif event.kind == "stopped":
            stop = Viewer(file, state).stop(next(s for s in state.stops if s.seq == event.seq))
            lines.append(f"STOP at {_size(state, stop.n)}: {words.finding(stop)}")
        elif alert := _alert(file, state, event):
            lines.append(alert[1])
        elif event.kind == "scores_accepted":
            person = state.participants[body["p"]]
            lines.append(f"{person.id} {'counts' if person.first_seq == event.seq else 'updated'}")
        elif event.kind == "standing" and body["status"] != "included":
            reason = (event.detail or {}).get("reason", "")
            lines.append(f"{state.participants[body['p']].id} ({body['status']}): {reason}")
        elif event.kind == "file_standing" and (reason := (event.detail or {}).get("reason")):
            lines.append(f"{state.files[body['f']].name} ({body['status']}): {reason}")
        elif event.kind == "overrun":
            lines.append(f"{state.participants[body['p']].id} is overrun: the study has ended")
        elif event.kind == "plan_locked":
            lines.append(f"Plan locked, SHA-256 {body['sha256']}")
    return [printable(advice(file, line)) for line in lines]
