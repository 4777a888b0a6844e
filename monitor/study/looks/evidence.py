"""Ask each analysis's kind of test what a set of participants shows."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from monitor.plan.schema import Plan
from monitor.plan.stopping import ln_bounds
from monitor.stats.observations import Observation
from monitor.stats.priors import EvidenceError
from monitor.stats.script_run import ScriptJob, ScriptRun
from monitor.study.placement import match
from monitor.study.state import Participant


class Findings(NamedTuple):
    """The evidence of each analysis, and why a deciding one has none."""

    ln_bf10: list[float | None]
    t: list[float | None]
    error: str | None


def observations(plan: Plan, index: int, people: Iterable[Participant]) -> list[Observation]:
    """The data for one analysis, of those among `people` who have them, outliers included."""
    groups, found = plan.analyses[index].between, []
    for person in people:
        scores = person.accepted.scores if person.accepted else ()
        score = scores[index] if index < len(scores) else None
        group = match(person.group, groups)
        if score is not None and (group or not groups):
            levels = (group,) if group else ()
            found.append(Observation(score.value, score.cells, score.raw, levels))
    return found


def outliers_among(plan: Plan, index: int, people: Sequence[Participant]) -> list[Participant]:
    """Those whom one analysis leaves out of a look at just these people."""
    return []


def sample_of(plan: Plan, index: int, people: Sequence[Participant]) -> list[Observation]:
    """The data that one analysis uses in a look at these people: without the outliers."""
    left_out = {person.serial for person in outliers_among(plan, index, people)}
    return observations(plan, index, (p for p in people if p.serial not in left_out))


def is_slow(plan: Plan) -> bool:
    """Whether a look needs scripts to be run."""
    return any(analysis.slow for analysis in plan.analyses)


def scripts_for(plan: Plan, people: Sequence[Participant]) -> tuple[ScriptJob, ...]:
    """What to run for a look at these people: a job for each slow analysis."""
    slow = [(index, analysis) for index, analysis in enumerate(plan.analyses) if analysis.slow]
    jobs = (analysis.job(sample_of(plan, index, people)) for index, analysis in slow)
    return tuple(job for job in jobs if job)


class Samples:
    """A sample for each analysis, which grows from look to look."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._people: list[Participant] = []
        self._samples = [analysis.sample() for analysis in plan.analyses]
        self._outliers: list[list[int]] = [[] for _ in plan.analyses]

    @property
    def outliers(self) -> list[list[int]]:
        """By analysis, the serial numbers of those left out; empty if nobody is."""
        return list(self._outliers) if any(self._outliers) else []

    def add(self, people: Sequence[Participant]) -> None:
        """Count more participants. A sample starts afresh only if its outliers change."""
        plan = self._plan
        self._people += people
        for index, analysis in enumerate(plan.analyses):
            outliers = {person.serial for person in outliers_among(plan, index, self._people)}
            new = people
            if sorted(outliers) != self._outliers[index]:
                self._samples[index], self._outliers[index] = analysis.sample(), sorted(outliers)
                new = self._people
            for each in observations(plan, index, (p for p in new if p.serial not in outliers)):
                self._samples[index].add(each)

    def findings(self, runs: Sequence[ScriptRun] = ()) -> Findings:
        """The evidence of everyone so far. `runs` answer `scripts_for`; without them, slow
        analyses have none. Raises ScriptFailed for a run that cannot be used."""
        ln_bf10: list[float | None] = [None] * len(self._samples)
        t, error, answers = ln_bf10.copy(), None, iter(runs)
        bounds = ln_bounds(self._plan.stopping)
        for index, sample in enumerate(self._samples):
            run = next(answers, None) if sample.kind.slow else None
            try:
                evidence = sample.kind.evidence_from(run) if run else sample.evidence(bounds)
                ln_bf10[index], t[index] = evidence.ln_bf10, evidence.t
            except EvidenceError as failure:
                if error is None and index in self._plan.deciding:
                    error = str(failure)
        return Findings(ln_bf10, t, error)


def evidence_of(
    plan: Plan, people: Sequence[Participant], runs: Sequence[ScriptRun] = ()
) -> Findings:
    """What a look at just these people shows in each analysis."""
    samples = Samples(plan)
    samples.add(people)
    return samples.findings(runs)
