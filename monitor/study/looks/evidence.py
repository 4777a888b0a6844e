"""Ask each analysis's kind of test what a set of participants shows."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from monitor.plan.schema import Plan
from monitor.plan.stopping import ln_bounds
from monitor.score.participants import judged
from monitor.score.reading import Reading
from monitor.score.samples import observation, outliers
from monitor.stats.observations import Observation
from monitor.stats.priors import EvidenceError
from monitor.stats.script_run import ScriptJob, ScriptRun
from monitor.study.state import Participant


class Findings(NamedTuple):
    """The evidence of each analysis, and why a deciding one has none."""

    ln_bf10: list[float | None]
    t: list[float | None]
    error: str | None


class _Member(NamedTuple):
    """A participant, and their accepted rows with whatever the plan takes from the roster."""

    person: Participant
    reading: Reading


def _members(plan: Plan, people: Iterable[Participant]) -> list[_Member]:
    return [_Member(p, judged(plan, p.accepted, p.roster)) for p in people if p.accepted]


def _observations(plan: Plan, index: int, members: Iterable[_Member]) -> list[Observation]:
    found = (observation(plan, index, reading, p.group, p.id) for p, reading in members)
    return [each for each in found if each]


def _outliers(plan: Plan, index: int, members: list[_Member]) -> list[Participant]:
    if not plan.analyses[index].outliers:
        return []
    places = outliers(plan, index, [(reading, person.group) for person, reading in members])
    return [members[place].person for place in places]


def observations(plan: Plan, index: int, people: Iterable[Participant]) -> list[Observation]:
    """The data for one analysis, of those among `people` who have them, outliers included."""
    return _observations(plan, index, _members(plan, people))


def outliers_among(plan: Plan, index: int, people: Iterable[Participant]) -> list[Participant]:
    """Those whom one analysis leaves out of a look at just these people."""
    return _outliers(plan, index, _members(plan, people))


def sample_of(plan: Plan, index: int, people: Iterable[Participant]) -> list[Observation]:
    """The data that one analysis uses in a look at these people: without the outliers."""
    members = _members(plan, people)
    left_out = {person.serial for person in _outliers(plan, index, members)}
    return _observations(plan, index, (m for m in members if m.person.serial not in left_out))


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
        self._members: list[_Member] = []
        self._samples = [analysis.sample() for analysis in plan.analyses]
        self._outliers: list[list[int]] = [[] for _ in plan.analyses]

    @property
    def outliers(self) -> list[list[int]]:
        """By analysis, the serial numbers of those left out; empty if nobody is."""
        return list(self._outliers) if any(self._outliers) else []

    def add(self, people: Sequence[Participant]) -> None:
        """Count more participants. A sample starts afresh only if its outliers change."""
        plan, arrivals = self._plan, _members(self._plan, people)
        self._members += arrivals
        for index, analysis in enumerate(plan.analyses):
            left_out = {person.serial for person in _outliers(plan, index, self._members)}
            new = arrivals
            if sorted(left_out) != self._outliers[index]:
                self._samples[index], self._outliers[index] = analysis.sample(), sorted(left_out)
                new = self._members
            kept = (member for member in new if member.person.serial not in left_out)
            for each in _observations(plan, index, kept):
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
