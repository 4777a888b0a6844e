"""Take the looks that are due, and follow up a stop.

A look that needs a script is taken in two steps, so that no transaction lasts for hours: `due_job`
says what to run, and `finish_job` takes the answers.
"""

from collections.abc import Sequence

from monitor.plan.stopping import at_maximum, outcome
from monitor.stats.script_run import ScriptFailed, ScriptRun
from monitor.study.draft import Draft
from monitor.study.events.looks import (
    LookFailed,
    LookTaken,
    MaximumReached,
    Overrun,
    Stopped,
    StopUndercut,
    StopUpheld,
    TestingReopened,
)
from monitor.study.looks import deadline, waiting
from monitor.study.looks.cohort import Cohort, Due, LookJob, counted
from monitor.study.looks.evidence import evidence_of, is_slow, scripts_for
from monitor.study.looks_state import Ending
from monitor.study.state import Participant, StudyState


def take_looks(draft: Draft, cohort: Cohort, *, backlog: bool = False) -> None:
    """Take each due look in turn, until one must wait or stops the study; then mark the overrun."""
    state = draft.state
    new, cohort.put_off = cohort.update(), False
    if not state.stopped:
        _mark_late(draft, cohort, new)
        cohort.backlog |= backlog or bool(state.wait and state.wait.backlog)
        _take_due(draft, cohort)
        if not state.stopped:
            return
        new = counted(state)
    stop = state.stops[-1]
    for person in new:
        late = person.serial not in state.members if stop.look else person.first_seq > stop.seq
        if late and not person.overrun:
            draft.add(Overrun(participant=person.serial))
    if state.stop_corrected and stop.look:
        _check_stop(draft, cohort)


def _mark_late(draft: Draft, cohort: Cohort, people: list[Participant]) -> None:
    state = draft.state
    if not state.deadline_passed:
        return
    for person in people:
        missed = deadline.in_time(state, person, person.accepted) is False
        if missed and not person.looked and person.serial not in state.late:
            draft.add(Overrun(participant=person.serial, late=True))
    cohort.update()


def _take_due(draft: Draft, cohort: Cohort) -> None:
    state, taken, wait = draft.state, 0, None
    superseded = _superseded(cohort)
    while due := cohort.due():
        if wait := waiting.obstacle(cohort, due.n, at_deadline=due.at_deadline):
            break
        if due.at_deadline and state.locked is None:
            break  # nobody has ever counted, so the date may be a slip in a draft
        cohort.put_off = any(cohort.is_member(person, due.n) for person in superseded)
        cohort.put_off |= due.at_deadline and not cohort.scan_is_complete
        if cohort.put_off or not _take(draft, cohort, due, follows_others=taken > 0):
            break
        taken += 1
    if not due:
        cohort.backlog = False
    waiting.note(draft, wait, backlog=cohort.backlog)
    if not state.stopped:
        _tell_whether_to_test(draft, cohort)


def _tell_whether_to_test(draft: Draft, cohort: Cohort) -> None:
    """The lab must not go on testing because the last look waits, nor stay idle if it is short."""
    state, stopping = draft.state, draft.state.plan.stopping
    full = at_maximum(stopping, cohort.reached)
    if state.testing_is_over:
        if not (full or state.deadline_passed):
            draft.add(TestingReopened())
    elif full and not cohort.put_off:
        draft.add(MaximumReached(n=stopping.max_n or cohort.reached))


def _superseded(cohort: Cohort) -> list[Participant]:
    """Who has newer rows, in the folder or in the record, that the next pass will judge."""
    state = cohort.state
    serials = set(state.to_review) if cohort.waits else set()
    for file in cohort.rewritten:
        serials.update(state.files[file].members.values())
    return [state.participants[serial] for serial in serials if serial in state.participants]


def _take(draft: Draft, cohort: Cohort, due: Due, *, follows_others: bool) -> bool:
    """Take one look and the stop that follows, unless its scripts have yet to be run."""
    state, plan, n = draft.state, draft.state.plan, due.n
    if due.at_deadline and not needs_last_look(cohort):
        by_look = n >= plan.stopping.min_n
        draft.add(
            Stopped(outcome="deadline", n=n, backlog=False, at_deadline=True, by_look=by_look)
        )
        # Their scores may have been corrected since the look that used just them. The check
        # follows in this transaction, so no event need note that it is owed.
        state.stop_corrected = by_look and not is_slow(plan)
        return True
    runs = _answers(draft, cohort, n, cohort.members(n)) if is_slow(plan) else ()
    if runs is None:
        return False
    joined, left, samples = cohort.advance(n)
    found = samples.findings(runs)
    look = LookTaken(
        n=n,
        joined=joined,
        left=left,
        ln_bf10=found.ln_bf10,
        t=found.t,
        error=found.error,
        backlog=cohort.backlog,
        outliers=samples.outliers,
        at_deadline=due.at_deadline,
        interpreters=[run.interpreter for run in runs],
        answers=tuple((run.answer or b"").decode(errors="replace") for run in runs),
    )
    draft.add(look)
    if ending := ending_of(state, n, found.ln_bf10, at_deadline=due.at_deadline):
        # With one look that holds everyone, no other order could have given another stop.
        order_matters = follows_others or len(state.members) < cohort.size or bool(runs)
        backlog = cohort.backlog and order_matters
        draft.add(Stopped(outcome=ending, n=n, backlog=backlog, at_deadline=due.at_deadline))
    return True


def ending_of(
    state: StudyState, n: int, ln_bf10: Sequence[float | None], *, at_deadline: bool
) -> Ending | None:
    """How a look with this evidence ends the study, if it does."""
    return outcome(state.plan, n, ln_bf10) or ("deadline" if at_deadline else None)


def needs_last_look(cohort: Cohort) -> bool:
    """Whether those who met the deadline are enough for a look, and have not had one."""
    state, n = cohort.state, cohort.reached
    members = {person.serial for person in cohort.members(n)}
    return n >= state.plan.stopping.min_n and members != state.members


def _stop_members(state: StudyState) -> list[Participant]:
    return [person for person in counted(state) if person.serial in state.members]


def _check_stop(draft: Draft, cohort: Cohort) -> None:
    """Announce it if the stop's own participants, as corrected, no longer give its outcome."""
    state, plan, stop = draft.state, draft.state.plan, draft.state.stops[-1]
    people = _stop_members(state)
    runs = _answers(draft, cohort, stop.n, people) if is_slow(plan) else ()
    if runs is None:
        return
    state.stop_corrected = False  # a restart only repeats this check, with the same result
    n, ln_bf10 = len(people), evidence_of(plan, people, runs).ln_bf10
    ending = ending_of(state, stop.n, ln_bf10, at_deadline=stop.at_deadline)
    if ending == "max_n" and cohort.reached < stop.n:
        ending = None
    told = state.undercut and (state.undercut.n, state.undercut.ln_bf10)
    # What a script found is always recorded, so that it is not run again at each start.
    if ending == stop.outcome and (told or runs):
        draft.add(StopUpheld(n=n, ln_bf10=ln_bf10, again=bool(told)))
    elif ending != stop.outcome and (runs or told != (n, ln_bf10)):
        draft.add(StopUndercut(n=n, ln_bf10=ln_bf10, outcome=ending))


def _job(state: StudyState, n: int, people: list[Participant]) -> LookJob:
    return LookJob(n, tuple(person.serial for person in people), scripts_for(state.plan, people))


def _answers(
    draft: Draft, cohort: Cohort, n: int, people: list[Participant]
) -> Sequence[ScriptRun] | None:
    """The scripts' answers for just these people, if they are in and can be used."""
    state = draft.state
    if cohort.finished is None:
        return None
    (job, runs), cohort.finished = cohort.finished, None
    if job != _job(state, n, people):
        return None
    try:
        evidence_of(state.plan, people, runs)
    except ScriptFailed as failure:
        told = state.failed_look
        if not told or (told.n, told.reason) != (n, str(failure)):
            draft.add(LookFailed(n=n, reason=str(failure)))
        return None
    return runs


def due_job(cohort: Cohort) -> LookJob | None:
    """What must be run for the next look, or to check a stop after a correction."""
    state, job = cohort.state, None
    if not state.plans or not is_slow(state.plan) or state.wait:
        return None
    current = Cohort.of(state)  # asking must not change what `cohort` takes to be new
    if state.stopped:
        if state.stop_corrected and state.stops[-1].look:
            job = _job(state, state.stops[-1].n, _stop_members(state))
    elif (due := current.due()) and (not due.at_deadline or needs_last_look(current)):
        job = _job(state, due.n, current.members(due.n))
    return None if cohort.finished and cohort.finished[0] == job else job


def finish_job(draft: Draft, cohort: Cohort, job: LookJob, runs: Sequence[ScriptRun]) -> None:
    """Take the look that was computed. If it must wait, the answers are kept until it can."""
    cohort.finished = job, runs
    take_looks(draft, cohort)
