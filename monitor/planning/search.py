"""The cheapest change to a plan that gives a wanted power and false-positive rate."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from monitor.errors import UsageError
from monitor.plan.schema import Plan
from monitor.planning.design import Progress, simulations
from monitor.planning.simulate import CAP, design_of, simulate
from monitor.planning.truth import Truth

# H1 boundaries that a preregistration might state, on the scale of BF10 or of posterior odds.
_LADDER = [1.5, 2, 2.5, *range(3, 30), *range(30, 100, 5), *range(100, 1001, 50)]


@dataclass(frozen=True)
class Finding:
    """If `found`, `value` meets both targets; otherwise it is the nearest miss."""

    setting: str  # "max_n" or "h1"
    found: bool
    value: float  # as the study file would state it
    power: float
    false_positives: float


def _with(plan: Plan, **stopping: object) -> Plan:
    changed = plan.stopping.model_copy(update=stopping)
    return plan.model_copy(update={"stopping": changed})


def _null(plan: Plan, truth: Truth, power: float, alpha: float, runs: int) -> Truth:
    for option, value in (("--power", power), ("--alpha", alpha)):
        if not 0 < value < 1:
            raise UsageError(f"{option} is {value:g}. Give a share between 0 and 1.")
    if alpha * runs < 10:
        raise UsageError(
            f"{runs:,} simulated studies cannot show a false-positive rate of {alpha:g}. "
            "Raise --runs or --alpha."
        )
    simulated = simulations(plan)
    truth.check(simulated)
    if not truth.predicted(simulated):
        raise UsageError(
            "A search needs an effect to detect. Give a non-zero --effect, in the direction "
            "that H1 predicts."
        )
    return replace(truth, effect=0.0, effect_sd=0.0)


def smallest_max_n(
    plan: Plan,
    truth: Truth,
    *,
    power: float,
    alpha: float,
    cap: int | None = None,
    runs: int | None = None,
    seed: int = 1,
    progress: Progress | None = None,
) -> Finding:
    """The first scheduled n, up to `cap`, that would do as the maximum.

    Both rates only rise with the maximum, so one simulation of each truth settles it.
    """
    if cap is None:
        cap = max(CAP, 10 * plan.stopping.min_n, plan.stopping.max_n or 0)
    design = design_of(_with(plan, max_n=None), cap=cap)
    runs = design.usual_runs if runs is None else runs
    null = _null(plan, truth, power, alpha, runs)
    hits, errors = (
        simulate(design, each, runs=runs, seed=seed, progress=progress).counts[0].cumsum() / runs
        for each in (truth, null)
    )
    at = min(int(np.searchsorted(hits, power)), len(hits) - 1)
    found = bool(hits[at] >= power and errors[at] <= alpha)
    return Finding("max_n", found, design.looks[at], float(hits[at]), float(errors[at]))


def lowest_boundary(
    plan: Plan,
    truth: Truth,
    *,
    power: float,
    alpha: float,
    cap: int | None = None,
    runs: int | None = None,
    seed: int = 1,
    progress: Progress | None = None,
) -> Finding:
    """The lowest round H1 boundary that keeps false positives to `alpha`: the most powerful."""
    runs = design_of(plan, cap=cap).usual_runs if runs is None else runs
    null, boundaries = _null(plan, truth, power, alpha, runs), plan.stopping.boundaries
    ladder: Sequence[float] = _LADDER
    if boundaries.scale == "lbf":
        ladder = sorted({round(math.log10(value), 2) for value in ladder})

    @cache
    def rate(h1: float, assumed: Truth) -> float:
        changed = _with(plan, boundaries=boundaries.model_copy(update={"h1": h1}))
        design = design_of(changed, cap=cap)
        return simulate(design, assumed, runs=runs, seed=seed, progress=progress).share("h1")

    first = bisect_left(ladder, True, key=lambda h1: rate(h1, null) <= alpha)
    h1 = ladder[min(first, len(ladder) - 1)]
    hits, errors = rate(h1, truth), rate(h1, null)
    return Finding("h1", hits >= power and errors <= alpha, h1, hits, errors)
