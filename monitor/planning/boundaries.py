"""Which side of the boundaries many summaries fall on, without a Bayes factor for each."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from monitor.plan.stopping import TOLERANCE
from monitor.stats.draws.simulation import Axis, Integers, Simulation
from monitor.stats.observations import LnBounds
from monitor.stats.quadrature import Floats
from monitor.stats.summary import Summary

Verdicts = NDArray[np.int8]  # 1 beyond the H1 boundary, -1 beyond the H0 boundary, else 0
Judge = Callable[[int, Any], Verdicts]  # (index of the look, a sample's summary) -> verdicts
_BLOCK = 128  # looks solved together; those that no study reaches are never solved


def _verdicts(h1: np.ndarray, h0: np.ndarray) -> Verdicts:
    return h1.view(np.int8) - h0.view(np.int8)


def judge_for(simulation: Simulation, sizes: Integers, bounds: LnBounds, rough: bool) -> Judge:
    """The judge of looks whose groups have `sizes[look, group]` participants.

    A `rough` judge is several times quicker to set up, and may err within 2% of a boundary.
    """
    levels = low, high = bounds[0] - TOLERANCE, bounds[1] + TOLERANCE
    axis = simulation.axis(sizes)
    if axis and not simulation.closed_form and not (rough and simulation.tabulates):
        return _by_critical_values(axis, levels, rough and not axis.discrete)
    evidence = simulation.shortcut(levels, rough)

    def judge(look: int, summary: Any) -> Verdicts:
        values = evidence(summary)
        return _verdicts(values > high, values < low)

    return judge


def _by_critical_values(axis: Axis, levels: LnBounds, rough: bool) -> Judge:
    # It loads scipy.optimize, a fifth of the start-up of a `status` that has no use for it.
    from monitor.planning.curves import Curve

    solved: dict[int, Floats] = {}

    def solve(sizes: Integers) -> Floats:
        return Curve(type(axis)(axis.model, sizes)).below(levels)

    def judge(look: int, summary: Summary) -> Verdicts:
        block, at = divmod(look, _BLOCK)
        if block not in solved:
            n = axis.sizes[look - at : look - at + _BLOCK]
            solved[block] = _interpolated(solve, n) if rough and len(n) > 20 else solve(n)
        (h0_from, h0_to), (h1_under, h1_over) = solved[block][:, :, at]
        x = axis.statistic(summary)
        return _verdicts((x < h1_under) | (x > h1_over), (x > h0_from) & (x < h0_to))

    return judge


def _interpolated(solve: Callable[[Integers], Floats], sizes: Integers) -> Floats:
    """Solve every sixth look, and those between only where the critical values bend."""
    looks, root = np.arange(len(sizes)), np.sqrt(sizes.sum(axis=1))
    knots = np.linspace(0, looks[-1], len(sizes) // 6 + 1).round().astype(int)
    known = solve(sizes[knots])
    rows = known.reshape(4, -1) * root[knots]  # in standard errors, nearly straight in n
    with np.errstate(invalid="ignore"):
        slopes = np.where(rows[:, 1:] == rows[:, :-1], 0, np.diff(rows)) / np.diff(knots)
        bent = ~(abs(np.diff(slopes)) < 0.004).all(axis=0)
    found = np.array([np.interp(looks, knots, row) / root for row in rows]).reshape(2, 2, -1)
    unsure = np.interp(looks, knots, np.pad(bent, 1, "edge")) > 0
    unsure[knots], found[..., knots] = False, known
    if unsure.any():
        found[..., unsure] = solve(sizes[unsure])
    return found
