"""Critical values: where ln BF10, as a curve in one statistic, meets the boundaries."""

import math

import numpy as np
from scipy.optimize import elementwise

from monitor.stats.draws.simulation import Axis, Integers
from monitor.stats.observations import LnBounds
from monitor.stats.quadrature import Floats


class Curve:
    """ln BF10 along an axis, at each of its looks.

    Each curve falls to one minimum and then rises, or is monotonic if the test is one-sided. The
    exception is csibra-variable, which is upside down at n where H0 is the wider hypothesis.
    """

    def __init__(self, axis: Axis) -> None:
        self.axis, self.looks = axis, np.arange(axis.n.size)

    def __call__(self, z: Floats, looks: Integers) -> Floats:
        return self.axis.model.ln_bf10s(self.axis.summary(z, looks.astype(np.intp)))

    def centre(self) -> Floats:
        """The minimum of a two-sided curve; 0 for a one-sided one."""
        axis, zero = self.axis, np.zeros(self.looks.size)
        if axis.model.side or axis.symmetric:
            return zero
        around = elementwise.bracket_minimum(
            self, zero, xmin=axis.left, xmax=axis.right, args=(self.looks,), maxiter=30
        )
        found = elementwise.find_minimum(
            self, around.bracket, args=(self.looks,), tolerances={"xatol": 1e-3}
        )
        # A curve that falls all the way to an end of the axis has no bracket.
        lowest = np.choose(np.argmin(around.f_bracket, axis=0), around.bracket)
        return np.asarray(np.where(found.success, found.x, lowest))

    def _crossing(self, level: float, start: Floats, end: Floats) -> Floats:
        """Where each curve passes `level` from `start` to `end`; else infinity on that side."""
        found = elementwise.find_root(
            lambda z, looks: self(z, looks) - level,
            (np.minimum(start, end), np.maximum(start, end)),
            args=(self.looks,),
            tolerances={"fatol": 1e-10, "xatol": 1e-12},
        )
        return np.where(found.success, found.x, np.copysign(np.inf, end - start))

    def below(self, levels: LnBounds) -> Floats:
        """[level, end, look]: the open interval of the statistic in which ln BF10 < level."""
        axis, start, side = self.axis, self.centre(), self.axis.model.side
        first = self(start, self.looks)
        found = np.empty((2, 2, start.size))
        for interval, level in zip(found, levels, strict=True):
            if math.isinf(level):
                interval[0], interval[1] = -level, level
            elif side:
                end = np.where((first <= level) == (side > 0), axis.right, axis.left)
                interval[:] = -side * np.inf
                interval[int(side > 0)] = self._crossing(level, start, end)
            else:
                upper = self._crossing(level, start, axis.right)
                lower = -upper if axis.symmetric else self._crossing(level, start, axis.left)
                interval[:] = np.where(first < level, [lower, upper], np.inf)
        finite = np.isfinite(found)
        found[finite] = axis.statistic(axis.summary(found[finite], np.nonzero(finite)[2]))
        return found

    def extremes(self) -> tuple[Floats, Floats]:
        """The lowest and the highest ln BF10 that any data could give."""
        values = [self.axis.model.ln_bf10s(data) for data in self.axis.extremes(self.centre())]
        return np.min(values, axis=0), np.max(values, axis=0)
