"""Ask each analysis's kind of test what a set of participants shows."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from monitor.plan.schema import Plan
from monitor.plan.stopping import ln_bounds
from monitor.stats.models.kind import Observation
from monitor.stats.priors import EvidenceError
from monitor.study.placement import match
from monitor.study.state import Participant


class Findings(NamedTuple):
    """The evidence of each analysis, and why a deciding one has none."""

    ln_bf10: list[float | None]
    t: list[float | None]
    error: str | None


def observations(plan: Plan, index: int, people: Iterable[Participant]) -> list[Observation]:
    """The data for one analysis, of those among `people` who have them."""
    groups, found = plan.analyses[index].between, []
    for person in people:
        scores = person.accepted.scores if person.accepted else ()
        score = scores[index] if index < len(scores) else None
        group = match(person.group, groups)
        if score is not None and (group or not groups):
            found.append(
                Observation(score.value, score.cells, score.raw, (group,) if group else ())
            )
    return found


class Samples:
    """A sample for each analysis, which grows from look to look."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._samples = [analysis.sample() for analysis in plan.analyses]

    def add(self, people: Sequence[Participant]) -> None:
        """Count more participants."""
        for index, sample in enumerate(self._samples):
            for observation in observations(self._plan, index, people):
                sample.add(observation)

    def findings(self) -> Findings:
        """The evidence of everyone so far."""
        ln_bf10: list[float | None] = [None] * len(self._samples)
        t, error = ln_bf10.copy(), None
        bounds = ln_bounds(self._plan.stopping)
        for index, sample in enumerate(self._samples):
            try:
                evidence = sample.evidence(bounds)
                ln_bf10[index], t[index] = evidence.ln_bf10, evidence.t
            except EvidenceError as failure:
                if error is None and index in self._plan.deciding:
                    error = str(failure)
        return Findings(ln_bf10, t, error)


def evidence_of(plan: Plan, people: Sequence[Participant]) -> Findings:
    """What `people` show in each analysis."""
    samples = Samples(plan)
    samples.add(people)
    return samples.findings()
