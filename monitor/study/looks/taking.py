"""Take the looks that are due, and follow up a stop."""

from monitor.plan.stopping import next_look, outcome
from monitor.study.draft import Draft
from monitor.study.events.looks import LookTaken, Overrun, Stopped, StopUndercut, StopUpheld
from monitor.study.looks.cohort import Cohort, counted
from monitor.study.looks.evidence import evidence_of


def take_looks(draft: Draft, cohort: Cohort, *, backlog: bool = False) -> None:
    """Take each due look in turn until one stops the study; then mark the overrun."""
    state, plan = draft.state, draft.state.plan
    new = cohort.update()
    while not state.stopped:
        n = next_look(plan.stopping, state.examined)
        if n is None or n > cohort.reached:
            return
        joined, left, found = cohort.look(n)
        draft.add(LookTaken(n=n, joined=joined, left=left, backlog=backlog, **found._asdict()))
        if ending := outcome(plan, n, found.ln_bf10):
            draft.add(Stopped(outcome=ending, n=n, backlog=backlog))
            new = counted(state)
    stop = state.stops[-1]
    for person in new:
        late = person.serial not in state.members if stop.look else person.first_seq > stop.seq
        if late and not person.overrun:
            draft.add(Overrun(participant=person.serial))
    if state.stop_corrected and stop.look:
        _check_stop(draft, cohort)


def _check_stop(draft: Draft, cohort: Cohort) -> None:
    """Announce it if the stop's own participants, as corrected, no longer give its outcome."""
    state, plan, stop = draft.state, draft.state.plan, draft.state.stops[-1]
    state.stop_corrected = False
    people = [person for person in counted(state) if person.serial in state.members]
    ln_bf10 = evidence_of(plan, people).ln_bf10
    holds = outcome(plan, stop.n, ln_bf10) == stop.outcome
    if stop.outcome == "max_n":
        holds = holds and cohort.reached >= stop.n
    told = state.undercut and (state.undercut.n, state.undercut.ln_bf10)
    if holds and told:
        draft.add(StopUpheld(n=len(people), ln_bf10=ln_bf10))
    elif not holds and told != (len(people), ln_bf10):
        draft.add(StopUndercut(n=len(people), ln_bf10=ln_bf10))
