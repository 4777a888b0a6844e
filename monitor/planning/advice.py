"""What researchers should hear about a design before they register it."""

from bisect import bisect_left

import numpy as np

from monitor.errors import UsageError
from monitor.plan.schema import Plan
from monitor.plan.stopping import TOLERANCE, ln_bounds
from monitor.planning.curves import Curve
from monitor.planning.design import LARGEST_N, CannotSimulate, filled
from monitor.planning.simulate import Result, design_of, percent, simulate
from monitor.planning.truth import Truth
from monitor.stats.models.kind import Kind

_RUNS = 40_000
_WORK = 10_000_000  # simulated looks, at most, behind one rate
_QUICK_LOOKS = 2000
_CELLS = 0.7  # a second correlation to try, since repeated measures are seldom uncorrelated


def first_reachable(plan: Plan, analysis: Kind, outcome: str) -> int | None:
    """The first n from min_n at which some data would pass the "h0" or "h1" boundary.

    None if there is none up to a million. A Bayes factor that depends on more than one
    statistic counts as always able to.
    """
    stopping, (low, high) = plan.stopping, ln_bounds(plan.stopping)
    if (simulation := analysis.simulation) is None:
        return stopping.min_n
    groups = max(len(each.between) or 1 for each in plan.analyses)

    def passes(*looks: int) -> np.ndarray:
        sizes = np.array([filled(plan, [0] * groups, n) for n in looks])
        if not (axis := simulation.axis(simulation.grouped(sizes))):
            return np.ones(len(looks), bool)
        least, most = Curve(axis).extremes()
        return least < low - TOLERANCE if outcome == "h0" else most > high + TOLERANCE

    if passes(stopping.min_n)[0]:
        return stopping.min_n
    sizes = range(stopping.min_n, LARGEST_N)
    at = bisect_left(sizes, True, key=lambda n: bool(passes(n)[0]))
    if at == len(sizes):
        return None
    near = sizes[max(at - 20, 0) : at + 1]  # counts of successes make the reach uneven in n
    return near[int(passes(*near).argmax())]


def reach_warnings(plan: Plan) -> list[str]:
    """A sentence for each boundary that no data could pass by the maximum n."""
    stopping, lines = plan.stopping, []
    unit = {"per-group": " per group", "total": " in total", None: ""}[stopping.unit]
    for analysis in (plan.analyses[index] for index in plan.deciding):
        for outcome, bound in (("h0", stopping.boundaries.h0), ("h1", stopping.boundaries.h1)):
            if bound is None:
                continue
            n = first_reachable(plan, analysis, outcome)
            if n is not None and n <= (stopping.max_n or n):
                continue
            of = f" of {analysis.name}" if len(plan.deciding) > 1 else ""
            by = f" by max_n ({stopping.max_n}{unit})" if stopping.max_n else ""
            then = f"It first could be at n = {n}{unit}" if n else "Nor could it at n = 1,000,000"
            lines.append(
                f"The {outcome.upper()} boundary{of} cannot be reached{by}, whatever the data. "
                f"{then}."
            )
    return lines


def advise(plan: Plan) -> list[str]:
    """Boundaries that are out of reach, and the design's false-positive rate."""
    stopping, lines = plan.stopping, reach_warnings(plan)
    if stopping.boundaries.h1 is None:
        return lines
    horizon = stopping.min_n + (_QUICK_LOOKS - 1) * stopping.step
    try:
        design = design_of(plan, cap=horizon if (stopping.max_n or 0) > horizon else None)
    except CannotSimulate as error:
        return [*lines, str(error)]
    except UsageError:
        return [*lines, "The design is too large to simulate its false-positive rate."]
    scaled = [each for each in design.simulations if each.needs_sd]
    sds = scaled[0].assumed_sds if scaled else (None,)
    runs = design.affordable(1.5, 300, min(_RUNS, _WORK // len(design.looks)))
    by = f" by n = {design.looks[-1]}" if design.capped else ""
    apart = ", analyses uncorrelated" if len(design.analyses) > 1 else ""
    repeated = any(each.mean_names and each.shape for each in design.simulations)

    def rate(result: Result) -> str:
        return percent(max(result.share("h1"), 1 / runs))  # none seen is not none possible

    sd, *others = dict.fromkeys(sds)
    result = simulate(design, Truth(0.0, sd=sd), runs=runs)
    assumed = f" and an SD of {sd:g}" if sd else ""
    if repeated:
        assumed += " and uncorrelated cells"
    unreached = stopping.boundaries.h0 is not None and not result.share("h0") and not lines
    lines.append(
        f"False-positive rate: with no true effect{assumed}, {rate(result)} of studies stop for "
        f"H1{by} ({runs:,} simulated{apart})."
    )
    for other in others:
        found = rate(simulate(design, Truth(0.0, sd=other), runs=runs))
        lines.append(f"If the SD is {other:g}, as the prior has it under H1, that rate is {found}.")
    if repeated and len(design.analyses) == 1:
        found = rate(simulate(design, Truth(0.0, sd=sd, correlation=_CELLS), runs=runs))
        lines.append(f"If a participant's cells correlate at {_CELLS:g}, that rate is {found}.")
    if unreached:
        lines.append(f"With no true effect, none of them reached the H0 boundary{by}.")
    return lines
