"""Which side of the boundaries many summaries fall on, without a Bayes factor for each."""

from collections.abc import Callable
from functools import cache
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

    A `rough` judge is much quicker to set up, and may err within a few per cent of a boundary.
    """
    levels = bounds[0] - TOLERANCE, bounds[1] + TOLERANCE
    axis = None if simulation.closed_form else simulation.axis(sizes)
    if axis and not rough:
        return _by_critical_values(axis, levels)
    if axis and not axis.discrete:
        table = _Table(axis)
        return lambda look, summary: _beyond(levels, table(look, summary))
    evidence = simulation.shortcut(levels, rough)
    return lambda look, summary: _beyond(levels, evidence(summary))


def _beyond(levels: LnBounds, ln_bf10: Floats) -> Verdicts:
    return _verdicts(ln_bf10 > levels[1], ln_bf10 < levels[0])


def _by_critical_values(axis: Axis, levels: LnBounds) -> Judge:
    # It loads scipy.optimize, a fifth of the start-up of a `status` that has no use for it.
    from monitor.planning.curves import Curve

    @cache
    def solved(block: int) -> Floats:
        sizes = axis.sizes[block * _BLOCK : (block + 1) * _BLOCK]
        return Curve(type(axis)(axis.model, sizes)).below(levels)

    def judge(look: int, summary: Summary) -> Verdicts:
        block, at = divmod(look, _BLOCK)
        (h0_from, h0_to), (h1_under, h1_over) = solved(block)[:, :, at]
        x = axis.statistic(summary)
        return _verdicts((x < h1_under) | (x > h1_over), (x > h0_from) & (x < h0_to))

    return judge


class _Table:
    """ln BF10 along an axis, as a polynomial in ln n through five looks of each fourfold rise."""

    def __init__(self, axis: Axis) -> None:
        self._axis = axis
        sizes = 1 / (1 / axis.sizes).sum(axis=1)  # of two groups, their effective size
        self._blocks, self._places = np.divmod(np.log(sizes / sizes[0]), np.log(4))
        self._fits: dict[float, tuple[Floats, Floats]] = {}

    def __call__(self, look: int, summary: Summary) -> Floats:
        axis, block = self._axis, self._blocks[look]
        if block not in self._fits:
            self._fits[block] = self._fit(np.flatnonzero(self._blocks == block))
        z, coefficients = self._fits[block]
        grid = axis.statistic(axis.summary(z, np.full(len(z), look)))
        curve = np.polynomial.polynomial.polyval(self._places[look], coefficients)
        return np.asarray(np.interp(axis.statistic(summary), grid, curve))

    def _fit(self, looks: Integers) -> tuple[Floats, Floats]:
        """Values of z, closest together near 0, and the polynomial at each."""
        places, end = self._places[looks], np.arcsinh(self._axis.right[looks[0]] / 2)
        z = 2 * np.sinh(np.linspace(-end, end, 161))
        wanted = np.interp([0, 0.15, 0.5, 0.85, 1], [0, 1], places[[0, -1]])
        knots = looks[sorted(set(places.searchsorted(wanted)))]
        data = self._axis.summary(np.tile(z, len(knots)), knots.repeat(len(z)))
        values = self._axis.model.ln_bf10s(data).reshape(len(knots), -1)
        powers = np.vander(self._places[knots], increasing=True)
        return z, np.asarray(np.linalg.solve(powers, values), dtype=np.float64)
