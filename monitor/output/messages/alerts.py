"""The events that people should hear of, each in a sentence or two."""

from typing import NamedTuple

from monitor.output.commands import quoted
from monitor.output.phrases import clip, day, recheck, size
from monitor.output.view import Viewer
from monitor.output.view.values import Concern
from monitor.plan.changes import changes
from monitor.plan.schema import Plan
from monitor.study.events import Decision, Event
from monitor.study.events.files import FileRenamed, FileStanding
from monitor.study.events.folders import Fault, FolderDoubted
from monitor.study.events.looks import DeadlineNear, LookFailed, LookTaken, StopUndercut, StopUpheld
from monitor.study.events.participants import Standing
from monitor.study.events.plans import (
    PlanAmended,
    PlanEditSeen,
    RecordRecovered,
    StudyResumed,
    Unblinded,
)
from monitor.study.events.rulings import Notice
from monitor.study.questions import file_question, question_of, study_questions
from monitor.study.state import StudyState


class Alert(NamedTuple):
    """One event in words, and the topic under which recipients can ask for it."""

    topic: str
    text: str
    concern: Concern | None = None  # the open question that it raises


def alert_of(viewer: Viewer, event: Event) -> Alert | None:
    """What this reader is told of an event, if it is one to tell."""
    state = viewer.state
    match event:
        case Standing(alert=True) | FileStanding(alert=True):
            return standing_alert(viewer, event)
        case FileRenamed() if event.path:
            return Alert("held", _renamed(viewer, event))
        case Notice() if event.reason:
            return Alert("held", event.reason)
        case PlanEditSeen(sha256=None):
            return Alert("plan", "The study file again agrees with the locked plan.")
        case PlanEditSeen():
            edits = _differences(state.plan, viewer.file.plan)
            how = "amend it" if viewer.file.page else "run `seqmon amend STUDY --reason TEXT`"
            return Alert(
                "plan",
                f"The plan in the study file was edited {edits}. The locked plan stays in force "
                f"until you {how}, or undo the edit.",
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
        case StopUndercut() | StopUpheld(again=True):
            return Alert("correction", _correction(viewer, event))
        case FolderDoubted(doubted=True):
            question = next(study_questions(state), None)
            return Alert("fault", question.text, viewer.concern(question)) if question else None
        case RecordRecovered(by=None):
            text = "The record is an older copy: a backup was restored, or it was cut short."
            return Alert("record", " ".join([text, *event.lost]))
        case RecordRecovered():
            details = viewer.remark(". ".join([_signed(event).rstrip("."), *event.lost]))
            return Alert("record", f"The record was recovered{details or '.'}")
        case DeadlineNear():
            return Alert(
                "deadline", f"The last day of testing is {day(event.day)}. Book nobody after it."
            )
        case LookFailed():
            where = size(event.n, viewer.unit)
            return Alert("fault", f"The look at {where} failed and is tried again. {event.reason}")
        case Fault():
            return Alert("fault", f"Working again: {event.name}." if event.ended else event.reason)
        case LookTaken() if event.error:
            why = viewer.evidence(state.plan, event.n, error=event.error).error
            where = size(event.n, viewer.unit)
            return Alert("fault", f"No Bayes factor at the look at {where}. {why}")
    return None


def standing_alert(viewer: Viewer, event: Standing | FileStanding) -> Alert:
    """A new status, with the question that it leaves open."""
    state = viewer.state
    if isinstance(event, Standing):
        person = state.participants[event.participant]
        name, question = person.id, question_of(state, person)
    else:
        file = state.files[event.file]
        name, question = file.name, file_question(state, file)
    concern = viewer.concern(question) if question else None
    return Alert("held", f"{name} ({event.status}): {event.reason or ''}", concern)


def _renamed(viewer: Viewer, event: FileRenamed) -> str:
    """Labs rename a file to leave someone out, which does not work."""
    state = viewer.state
    text = f"{event.was} was renamed to {event.path}, which changes nothing."
    people = [state.participants[serial] for serial in state.files[event.file].members.values()]
    if len(people) != 1 or not people[0].draws_on(event.file):
        return text
    command = f"`seqmon exclude STUDY {quoted(people[0].id)} --reason TEXT`"
    how = "exclude them" if viewer.file.page else f"run {command}"
    return f"{text} If it was to leave {people[0].id} out, {how}."


def _correction(viewer: Viewer, event: StopUndercut | StopUpheld) -> str:
    found = viewer.recheck(event)
    if found is None:
        return "A correction was recorded. The study remains stopped."
    if isinstance(event, StopUpheld):
        return "After a further correction, the stop's data meet the rule again."
    text = f"{recheck(found, viewer.file.labels)} The stop stands, and the report shows both."
    if found.outcome:
        return text
    how = "resume the study" if viewer.file.page else "run `seqmon resume STUDY --reason TEXT`"
    return f"{text} To go on testing, {how}."


def _signed(event: Decision) -> str:
    return f" by {event.by or 'someone'}: {event.reason or ''}"


def _differences(old: Plan, new: Plan) -> str:
    return f"({clip('; '.join(changes(old, new)), 300) or 'same rule'})"


def _amended(state: StudyState, event: Event) -> str:
    index = next(i for i, version in enumerate(state.plans) if version.seq == event.seq)
    return _differences(state.plans[index - 1].plan, state.plans[index].plan)
