"""The plan's life: draft, edit, amendment and extension."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256

from monitor.errors import SeqmonError
from monitor.plan.schema import Plan
from monitor.plan.stopping import next_look, testing_ends
from monitor.read.names import wanted
from monitor.read.table import Unreadable
from monitor.study import files, sites
from monitor.study.arrivals import (
    Arrival,
    Stored,
    latest_version,
    read,
    reread,
    store_without,
    take_roster,
)
from monitor.study.commands.base import Context
from monitor.study.draft import Draft
from monitor.study.events import Signature
from monitor.study.events.plans import (
    PlanAdopted,
    PlanAmended,
    PlanDrafted,
    PlanEditSeen,
    PlanLocked,
    StudyResumed,
)
from monitor.study.looks import Cohort, counted
from monitor.study.plans_rescoring import Rescorer, refuse_lost_rows, scoring
from monitor.study.state import File, StudyState


def notice(draft: Draft, plan: Plan, text: str, stored: Stored) -> None:
    """Follow the study file until the plan is locked; from then on only announce edits."""
    state = draft.state
    differs = not state.plans or plan.sha256 != state.plans[-1].sha256
    if state.locked is None:
        if differs or text != state.plans[-1].text:
            drafted = PlanDrafted(text=text, canonical=plan.canonical(), sha256=plan.sha256)
            _adopt(draft, drafted, None, stored)
    elif (edit := plan.sha256 if differs else None) != state.pending_edit:
        draft.add(PlanEditSeen(sha256=edit))


def lock(draft: Draft, signature: Signature | None = None) -> None:
    """Fix the plan in force as the preregistered one."""
    draft.add(PlanLocked(sha256=draft.state.plans[-1].sha256), signature)


def amend(draft: Draft, kind: type[PlanAmended | StudyResumed], context: Context) -> None:
    """Put the study file's plan in force from the next look."""
    state, plan = draft.state, context.plan
    if state.blind and not plan.blind:
        raise SeqmonError(
            "The edited plan has lost `blind: true`, so amending would show the evidence. Put it "
            "back or, if that is meant, run `seqmon unblind` first."
        )
    if state.looks and plan.stopping.unit != state.plan.stopping.unit:
        raise SeqmonError("stopping.unit cannot change once a look has been taken.")
    _refuse_past_deadline(draft, plan, resuming=kind is StudyResumed)
    last = state.last_n
    repeat = bool(state.stopped and state.undercut) and last == plan.stopping.max_n
    if next_look(plan.stopping, last) is None and not repeat:
        raise SeqmonError(
            f"max_n is not above the last look (n = {last}), so no look would follow. Raise "
            "max_n, or end the study with `seqmon close`."
        )
    narrow, rosters = [], list(_rosters(draft, context))
    if scoring(plan) != scoring(state.plan):
        refuse_lost_rows(state)
        narrow = _widen(draft, context)
    # A new schedule must not reach back to sample sizes that have been passed. Nor may it skip a
    # look that is due, and only waits for a question or a script.
    cohort = Cohort.of(state)
    passed = due.n if (due := cohort.due()) else cohort.reached
    floor = min(passed, plan.stopping.max_n or passed)
    had, same_ids = len(counted(state)), plan.data.participant == state.plan.data.participant
    new = {seq: data for seq, data, _ in draft.uploads}
    event = kind(
        text=context.plan_text, canonical=plan.canonical(), sha256=plan.sha256, floor=floor
    )
    if repeat and isinstance(event, StudyResumed):
        event = replace(event, repeat_maximum=True)
    _adopt(
        draft, event, context.signature, lambda seq: new.get(seq) or context.stored(seq), rosters
    )
    if file := next((file for file in narrow if file.problem), None):
        raise SeqmonError(
            f"Nothing was changed: since an erasure the record has only some columns of "
            f"{file.name}, and the edited plan cannot be read from them or from the folder. See "
            "that the file is there, let `seqmon run` read it, and try `seqmon check`."
        )
    if had and not counted(state):
        ids = "" if same_ids else "It must give them the ids that they have now. "
        raise SeqmonError(
            f"None of the {had} counted participants can be scored under the edited plan, so "
            f"nothing was changed. {ids}`seqmon check` shows how it reads the files."
        )


def _refuse_past_deadline(draft: Draft, plan: Plan, *, resuming: bool) -> None:
    """A deadline cannot be put in the past, where it would reach back over looks."""
    ends, day = testing_ends(plan.stopping), plan.stopping.deadline
    if ends and ends <= draft.at and (resuming or day != draft.state.plan.stopping.deadline):
        raise SeqmonError(
            f"The deadline, {day}, has passed. Give a later one or remove it. To end a study "
            "now, use `seqmon close`."
        )


def _narrowed(state: StudyState) -> list[File]:
    """The sheets that, since an erasure, are stored with only the columns in use."""
    return [
        file
        for file in state.files.values()
        if file.members and not file.problem and file.redacted == latest_version(file)
    ]


def needed_from_folder(state: StudyState, plan: Plan, folders: Iterable[str]) -> list[File]:
    """What an amendment to `plan` may need that the record does not store."""
    roster = plan.data.roster
    return _narrowed(state) + [File(0, site, roster.file) for site in folders if roster]


def _rosters(draft: Draft, context: Context) -> Iterable[Arrival]:
    waiting = sites.waiting(draft.state, context.folders, context.plan)
    roster = context.plan.data.roster
    for site in context.folders:
        if (
            roster
            and site not in waiting
            and (data := context.in_folder(File(0, site, roster.file)))
        ):
            yield Arrival(site, roster.file, data, draft.at)


def _widen(draft: Draft, context: Context) -> list[File]:
    """Store the new plan's columns of each narrowed sheet. Returns those where that fails."""
    state, plan, narrow = draft.state, context.plan, []
    for file in _narrowed(state):
        same_ids = plan.data.participant == state.plan.data.participant
        data = context.in_folder(file) if same_ids else None
        if data is not None and sha256(data).hexdigest() == file.sha256:
            with suppress(Unreadable):
                if erased := read(state, file.site, file.path, data)[1]:
                    store_without(draft, plan, file, data, erased)
                    continue
        narrow.append(file)
    return narrow


def _adopt(
    draft: Draft,
    event: PlanAdopted,
    signature: Signature | None,
    stored: Stored,
    rosters: Iterable[Arrival] = (),
) -> None:
    """Add the event, and score everyone again if its plan scores differently."""
    state, scorer = draft.state, Rescorer(draft.state, stored)
    before = scoring(state.plan) if state.plans else None
    draft.add(event, signature)
    plan = state.plan
    if before in (None, scoring(plan)):
        return
    for roster in rosters:  # the new plan may need other columns of it
        take_roster(draft, roster)
    covered = [file for file in state.files.values() if wanted(file.path, plan.data)]
    scorer.fresh = reread(draft, covered, stored)
    for file in state.files.values():
        if not file.erased and not wanted(file.path, plan.data):
            files.forget(draft, file, "The plan's `files` no longer covers it.")
    for person in state.order:
        if person.accepted:
            scorer.rescore(draft, person)
