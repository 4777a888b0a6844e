"""What happened to the files and participants, and where the study left its plan. No evidence."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from monitor.output.phrases import plural, size
from monitor.output.view.results import analysed
from monitor.output.view.values import StudyView
from monitor.plan.changes import changes
from monitor.plan.schema import Plan
from monitor.study.events import Event
from monitor.study.events.files import FileSetAside
from monitor.study.events.participants import ParticipantEvent
from monitor.study.state import PlanVersion, StudyState

_DECISIONS = {
    "plan_locked": "Registered the plan",
    "plan_amended": "Amended the plan",
    "study_resumed": "Resumed as an extension",
    "study_placed": "Confirmed the folder",
    "stopped": "Closed the study",
    "unblinded": "Unblinded the study",
    "rows_renamed": "Gave a new id to rows of",
}


class Step(NamedTuple):
    """A box of the participant flow, and those who go no further, by reason."""

    total: int
    name: str
    losses: list[tuple[int, str]]


def flow(state: StudyState, view: StudyView) -> list[Step]:
    """From files seen to participants analysed."""
    files = Counter(file.status for file in view.files if file.status != "read")
    lost = Counter(
        f"excluded: {person.reason}" if person.status == "excluded" else person.status
        for person in view.participants
        if not person.counts
    )
    reasons = [(count, reason) for reason, count in lost.most_common(8)]
    if rest := lost.total() - sum(count for count, _ in reasons):
        reasons.append((rest, "for other reasons; see the table of participants"))
    usable, kept = view.current.n, len(analysed(state))
    return [
        Step(len(view.files), "files seen", [(n, status) for status, n in files.items()]),
        Step(len(view.participants), "participants found", reasons),
        Step(usable, "with usable data", [(usable - kept, "overrun")] if usable > kept else []),
        Step(kept, "analysed" if state.stopped else "counted so far", []),
    ]


def checks(state: StudyState, view: StudyView) -> list[str]:
    """Completeness and balance of the analysed participants' data."""
    people, trials = analysed(state), state.plan.data.trials
    rows = [person.accepted.rows for person in people if person.accepted]
    if not rows:
        return []
    found = [f"Rows per participant: median {median(rows):g}, range {min(rows)} to {max(rows)}."]
    if trials:
        short = plural(sum(count < trials for count in rows), "participant")
        found.append(f"{short} counted with fewer than the planned {trials} rows.")
    for name in ("group", "cell"):
        if counts := Counter(filter(None, (getattr(person, name) for person in people))):
            listed = ", ".join(f"{label} {count}" for label, count in sorted(counts.items()))
            found.append(f"Participants by {name}: {listed}.")
    if held := sum(p.status == "held" and p.counts for p in view.participants):
        found.append(f"{plural(held, 'participant')} held, whose earlier scores still count.")
    return found


def deviations(state: StudyState, view: StudyView) -> list[str]:
    """Whatever a reader should know that the plan did not foresee."""
    found = []
    for before, version in pairwise(state.plans):
        if version.kind == "plan_amended":
            changed = "; ".join(_changes(before.plan, version.plan))
            found.append(f"The plan was amended {_when(state, view, before, version)}: {changed}.")
    resumed = [pair for pair in pairwise(state.plans) if pair[1].kind == "study_resumed"]
    for stop in view.stops:
        where = size(stop.n, view.unit)
        if stop.outcome == "closed":
            found.append(f"Testing was ended at {where}, before the rule was met.")
        if stop.backlog:
            found.append(
                f"The stop at {where} fell inside a backlog of files, taken in order of "
                "name and row, which may not be the order of testing."
            )
        if stop != view.in_force:
            before, after = resumed[stop.extension]
            changed = "; ".join(_changes(before.plan, after.plan)) or "the plan was unchanged"
            found.append(
                f"After the stop at {where}, which stands, testing went on as an extension: "
                f"{changed}."
            )
    if late := view.current.n - len(analysed(state)):
        found.append(f"The overrun of {plural(late, 'participant')} is reported apart.")
    if dropped := sum(person.looked and not person.counts for person in state.order):
        found.append(f"{plural(dropped, 'participant')} had been in a look before being excluded.")
    if view.undercut:
        found.append("A later correction left the stop's participants short of the rule.")
    if state.erasures:
        found.append(f"The data of {plural(len(state.erasures), 'participant')} were erased.")
    if state.plan.blind and state.unblinded:
        found.append("The evidence was unblinded by a logged decision.")
    if view.plan.edited:
        found.append("The study file holds an edit of the plan that has not been applied.")
    return found


def _when(state: StudyState, view: StudyView, before: PlanVersion, version: PlanVersion) -> str:
    """How much was known at an amendment, which decides how much it can have biased."""
    looks = [look for look in state.looks if look.seq < version.seq]
    if not looks:
        return "before the first look"
    shown = [stop.seq for stop in state.stops]
    shown += [event.seq for event in state.decisions if event.kind == "unblinded"]
    blind = before.plan.blind and all(seq > version.seq for seq in shown)
    known = "while the evidence was hidden" if blind else "while the evidence could be seen"
    return f"after the look at {size(looks[-1].n, view.unit)}, {known}"


def _changes(before: Plan, after: Plan) -> Iterator[str]:
    """Each key that differs. Values under `data` are left out: they may be ids or paths."""
    for change in changes(before, after):
        key, _, values = change.partition(": ")
        private = "data" in key.split(".") or "{" in values
        yield f"{key} was changed" if private else f"{key} from {values}"


def decision_name(state: StudyState, event: Event) -> str:
    """What a person decided, in a few words."""
    if isinstance(event, FileSetAside):
        return f"{'Set aside' if event.aside else 'Took back'} {state.files[event.file].name}"
    name = _DECISIONS.get(event.kind, event.kind.capitalize())
    if isinstance(event, ParticipantEvent):
        return f"{name} {state.participants[event.participant].id}"
    return name
