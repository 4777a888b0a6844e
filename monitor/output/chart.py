"""Where a trajectory falls in a small chart, for the terminal and the lab page."""

import math
from typing import NamedTuple

from monitor.output.view import StudyView


class Chart(NamedTuple):
    """Looks as (n, ln BF10), the boundaries by hypothesis, and the ranges of the axes."""

    points: list[tuple[int, float]]
    bounds: dict[str, float]
    first: int
    last: int
    low: float
    high: float
    analysis: str | None  # its name, if the plan has several
    note: str | None  # why a look can lie beyond a boundary and be no stop

    def across(self, n: int) -> float:
        """0 at the left edge, 1 at the right."""
        return (n - self.first) / ((self.last - self.first) or 1)

    def down(self, ln_bf10: float) -> float:
        """0 at the top, 1 at the bottom. Values off the scale sit on its edge."""
        return (self.high - min(max(ln_bf10, self.low), self.high)) / ((self.high - self.low) or 1)


def chart_of(view: StudyView) -> Chart | None:
    """Of the analysis that stopped the study, else the first deciding one, if any is shown."""
    analysis = view.in_force.analysis if view.in_force else None
    found = [(look.n, look.ln_bf10_of(analysis)) for look in view.looks]
    points = [(n, ln_bf10) for n, ln_bf10 in found if ln_bf10 is not None]
    if not points:
        return None
    plan = view.plan
    limits = ("H0", plan.ln_h0), ("H1", plan.ln_h1)
    bounds = {name: bound for name, bound in limits if bound is not None}
    values = [0.0, *bounds.values(), *(value for _, value in points)]
    # One very large Bayes factor must not flatten the corridor between the boundaries.
    reach = 2.5 * max(map(abs, bounds.values()), default=math.inf)
    first, last = min(n for n, _ in points), max(n for n, _ in points)
    if not view.in_force:
        last = max(last, min(plan.max_n or 0, 3 * last))
    if len(view.current.analyses) > 1:
        analysis = analysis or plan.deciding[0]
    low, high = max(min(values), -reach), min(max(values), reach)
    earlier = [look.n for look in view.looks if look.plan < plan.version]
    note = None
    if earlier and bounds:
        note = f"The boundaries are the present plan's. Looks up to n = {earlier[-1]} predate it."
    return Chart(points, bounds, first, last, low, high, analysis, note)
