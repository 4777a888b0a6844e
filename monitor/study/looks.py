"""Who is in each look, what it finds, and what follows from it."""

from collections.abc import Iterable

from monitor.plan.schema import Plan
from monitor.plan.stopping import next_look, outcome
from monitor.stats.model import EvidenceError, Tally
from monitor.study.draft import Draft
from monitor.study.events.looks import LookTaken, Overrun, Stopped, StopUndercut, StopUpheld
from monitor.study.standing import match
from monitor.study.state import Participant, StudyState

Stratum = tuple[str | None, str | None]  # group, counterbalancing cell
Evidence = tuple[list[float | None], list[float | None], str | None]


def counted(state: StudyState) -> list[Participant]:
    """Everyone whose scores count now, overrun included, in order."""
    return [person for person in state.order if person.counts]


def tallies(plan: Plan, people: Iterable[Participant]) -> list[Tally]:
    """Running sums for each analysis."""
    sums = [Tally() for _ in plan.analyses]
    add_scores(plan, sums, people)
    return sums


def add_scores(plan: Plan, sums: list[Tally], people: Iterable[Participant]) -> None:
    """Count `people` into the running sums."""
    for person in people:
        scores = person.accepted.scores if person.accepted else ()
        for analysis, tally, score in zip(plan.analyses, sums, scores, strict=False):
            if score is None:
                continue
            if analysis.test == "correlation":
                tally.add(score.cells[0], score.cells[1])
            elif not analysis.between:
                tally.add(score.value)
            elif group := match(person.group, analysis.between):
                tally.add(score.value, group=analysis.between.index(group))


def evaluate(plan: Plan, sums: list[Tally]) -> Evidence:
    """ln BF10 and t for each analysis, and why a deciding one could not be computed."""
    ln_bf10: list[float | None] = []
    t: list[float | None] = []
    error = None
    for index, (analysis, tally) in enumerate(zip(plan.analyses, sums, strict=True)):
        try:
            summary, model = tally.summary(analysis.test), analysis.model
            found: tuple[float | None, float | None] = model.ln_bf10(summary), model.t(summary)
        except EvidenceError as failure:
            found = None, None
            error = error or (str(failure) if index in plan.deciding else None)
        ln_bf10.append(found[0])
        t.append(found[1])
    return ln_bf10, t, error


class Cohort:
    """The counted participants by stratum, kept up to date at a constant cost for each arrival."""

    def __init__(self, state: StudyState) -> None:
        self.state = state
        self._corrections = -1

    def update(self) -> list[Participant]:
        """Catch up with the state. Returns who is new here: everyone, after a correction."""
        state, plan = self.state, self.state.plan
        if self._corrections != state.corrections:
            self._corrections, self._seen = state.corrections, 0
            self._per_group = plan.stopping.unit == "per-group"
            self._cells = plan.stopping.cells or (None,)
            groups = plan.groups if self._per_group else (None,)
            self.strata: dict[Stratum, list[Participant]] = {
                (group, cell): [] for group in groups for cell in self._cells
            }
            self.everyone = tallies(plan, ())
            self.size = self._quota = 0
            self._looked = tallies(plan, ())
        new = [person for person in state.order[self._seen :] if person.counts]
        self._seen, self.size = len(state.order), self.size + len(new)
        add_scores(plan, self.everyone, new)
        for person in new:
            group = person.group if self._per_group else None
            cell = person.cell if plan.stopping.cells else None
            self.strata.get((group, cell), []).append(person)
        return new

    @property
    def reached(self) -> int:
        """The largest n, in the plan's unit, for which every stratum is full."""
        return min(map(len, self.strata.values())) * len(self._cells)

    def shortage(self, n: int) -> list[tuple[str | None, str | None, int]]:
        """How many each stratum lacks for the look at `n`."""
        quota = n // len(self._cells)
        return [(*key, quota - len(s)) for key, s in self.strata.items() if len(s) < quota]

    def look(self, n: int) -> tuple[list[int], list[int], Evidence]:
        """Who joins and who leaves, against the last look, and the evidence at `n`."""
        state, quota = self.state, n // len(self._cells)
        new = [
            person for stratum in self.strata.values() for person in stratum[self._quota : quota]
        ]
        new.sort(key=lambda person: person.rank or 0)
        serials = [person.serial for person in new]
        left = [] if self._quota else sorted(state.members.difference(serials))
        self._quota = quota
        add_scores(state.plan, self._looked, new)
        joined = [serial for serial in serials if serial not in state.members]
        return joined, left, evaluate(state.plan, self._looked)


def _cohort(state: StudyState) -> Cohort:
    cohort = Cohort(state)
    cohort.update()
    return cohort


def reached(state: StudyState) -> int:
    """The n that the counted participants make up, in the plan's unit."""
    return _cohort(state).reached


def to_book(state: StudyState) -> list[tuple[str | None, str | None, int]]:
    """Group, cell and number of the participants that the next look lacks."""
    n = None if state.stopped else next_look(state.plan.stopping, state.examined)
    return _cohort(state).shortage(n) if n else []


def take_looks(draft: Draft, cohort: Cohort, *, backlog: bool = False) -> None:
    """Take each due look in turn until one stops the study; then mark the overrun."""
    state, plan = draft.state, draft.state.plan
    new = cohort.update()
    while not state.stopped:
        n = next_look(plan.stopping, state.examined)
        if n is None or n > cohort.reached:
            return
        joined, left, (ln_bf10, t, error) = cohort.look(n)
        draft.add(
            LookTaken(
                n=n, joined=joined, left=left, ln_bf10=ln_bf10, t=t, error=error, backlog=backlog
            )
        )
        # The maximum ends a study whether or not a Bayes factor could be computed.
        ending = outcome(plan, n, ln_bf10) or ("max_n" if n == plan.stopping.max_n else None)
        if ending:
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
    ln_bf10, _, _ = evaluate(plan, tallies(plan, people))
    holds = outcome(plan, stop.n, ln_bf10) == stop.outcome
    if stop.outcome == "max_n":
        holds = holds and cohort.reached >= stop.n
    told = state.undercut and (state.undercut.n, state.undercut.ln_bf10)
    if holds and told:
        draft.add(StopUpheld(n=len(people), ln_bf10=ln_bf10))
    elif not holds and told != (len(people), ln_bf10):
        draft.add(StopUndercut(n=len(people), ln_bf10=ln_bf10))
