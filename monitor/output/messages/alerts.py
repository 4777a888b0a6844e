"""The events that people should hear of, each in a sentence or two."""

from typing import NamedTuple

from monitor.output.phrases import clip, plural, size
from monitor.output.view import Viewer
from monitor.plan.changes import changes
from monitor.plan.schema import Plan
from monitor.stats.labels import format_bf
from monitor.study.events import Decision, Event
from monitor.study.events.files import FileRenamed, FileStanding
from monitor.study.events.folders import Fault, FolderDoubted
from monitor.study.events.looks import LookTaken, StopUndercut, StopUpheld
from monitor.study.events.participants import Standing
from monitor.study.events.plans import PlanAmended, PlanEditSeen, StudyResumed, Unblinded
from monitor.study.files import DOUBT, command
from monitor.study.state import StudyState


class Alert(NamedTuple):
    """One event in words, and the topic under which recipients can ask for it."""

    topic: str
    text: str


def standing_line(state: StudyState, event: Standing | FileStanding) -> str:
    """A participant's or a file's new status, with its reason."""
    if isinstance(event, Standing):
        return f"{state.participants[event.participant].id} ({event.status}): {event.reason or ''}"
    return f"{state.files[event.file].name} ({event.status}): {event.reason or ''}"


def alert_of(viewer: Viewer, event: Event) -> Alert | None:
    """What this reader is told of an event, if it is one to tell."""
    state = viewer.state
    match event:
        case Standing(alert=True) | FileStanding(alert=True):
            return Alert("held", standing_line(state, event))
        case FileRenamed() if event.path:
            members = list(state.files[event.file].members.values())
            who = state.participants[members[0]].id if len(members) == 1 else "ID"
            return Alert(
                "held",
                f"{event.was} was renamed to {event.path}, which changes nothing. To leave "
                f"a participant out, run {command('exclude', who)}.",
            )
        case PlanEditSeen(sha256=None):
            return Alert("plan", "The study file again agrees with the locked plan.")
        case PlanEditSeen():
            edits = _differences(state.plan, viewer.file.plan)
            return Alert(
                "plan",
                f"The plan in the study file was edited {edits}. The locked plan stays in force "
                "until you run `seqmon amend STUDY --reason TEXT`, or undo the edit.",
            )
        case PlanAmended():
            ending = viewer.remark(_signed(event)) or "."
            return Alert("plan", f"The plan was amended {_amended(state, event)}{ending}")
        case StudyResumed():
            ending = viewer.remark(f" {_amended(state, event)}{_signed(event)}") or "."
            text = f"Continue testing. The study was resumed as an extension{ending}"
            return Alert("resume", text)
        case Unblinded():
            return Alert("plan", f"The study was unblinded{viewer.remark(_signed(event)) or '.'}")
        case StopUndercut() | StopUpheld():
            return Alert("correction", _correction(viewer, event))
        case FolderDoubted(doubted=True):
            return Alert("fault", DOUBT)
        case Fault():
            return Alert("fault", f"Working again: {event.name}." if event.ended else event.reason)
        case LookTaken() if event.error:
            why = viewer.evidence(state.plan, event.n, error=event.error).error
            where = size(event.n, viewer.unit)
            return Alert("fault", f"No Bayes factor at the look at {where}. {why}")
    return None


def _correction(viewer: Viewer, event: StopUndercut | StopUpheld) -> str:
    found = viewer.recheck(event)
    if found is None:
        return "A correction was recorded. The study remains stopped."
    if isinstance(event, StopUpheld):
        return "After a further correction, the stop's data meet the rule again."
    result = "no Bayes factor" if found.ln_bf10 is None else f"BF10 = {format_bf(found.ln_bf10)}"
    return (
        f"After a correction, the stop's {plural(found.n, 'remaining participant')} give "
        f"{result} and no longer meet the rule. The stop stands, and the report shows both. "
        "To go on under a new rule, run `seqmon resume STUDY --reason TEXT`."
    )


def _signed(event: Decision) -> str:
    return f" by {event.by or 'someone'}: {event.reason or ''}"


def _differences(old: Plan, new: Plan) -> str:
    return f"({clip('; '.join(changes(old, new)), 300) or 'same rule'})"


def _amended(state: StudyState, event: Event) -> str:
    index = next(i for i, version in enumerate(state.plans) if version.seq == event.seq)
    return _differences(state.plans[index - 1].plan, state.plans[index].plan)
