"""Who is in each look, what it finds, and what follows from it."""

from collections.abc import Iterable

from monitor.plan.schema import Plan
from monitor.stats.model import EvidenceError, Tally
from monitor.study.looks.cohort import Cohort, counted, reached
from monitor.study.looks.evidence import Findings, evidence_of, observations
from monitor.study.looks.taking import take_looks
from monitor.study.placement import match
from monitor.study.state import Participant

__all__ = ["Cohort", "Findings", "counted", "evidence_of", "observations", "reached", "take_looks"]

Evidence = tuple[list[float | None], list[float | None], str | None]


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
