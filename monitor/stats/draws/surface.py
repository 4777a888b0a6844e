"""ln BF10 under a prior in raw units, as a function of t, df and the standard error."""

import math

import numpy as np

from monitor.stats.model import Model
from monitor.stats.observations import LnBounds
from monitor.stats.quadrature import Floats
from monitor.stats.summary import Summary


class Surface:
    """Interpolates a lattice, and computes exactly wherever the error could change a verdict.

    A `rough` one has a smaller, coarser lattice, and computes exactly only beyond it.
    """

    def __init__(self, model: Model, groups: int, levels: LnBounds, rough: bool) -> None:
        self.model, self.groups, self.levels, self._rough = model, groups, levels, rough
        # Lattice points to a unit of asinh(t / 2) and of ln se; it reaches |t| = 20 or 400.
        self._per_t, self._per_se, self._half = (8, 4, 24) if rough else (20, 10, 120)
        self._t = 2 * np.sinh(np.arange(-self._half - 1, self._half + 2) / self._per_t)
        self._rows: dict[tuple[int, int], Floats] = {}

    def _row(self, df: int, row: int) -> Floats:
        if (df, row) not in self._rows:
            se = math.exp(row / self._per_se)
            n2 = 1 if self.groups == 2 else None
            sd = se * math.sqrt(Summary(df + 1, n2=n2).size)
            summary = Summary(df + 1, self.model.null + self._t * se, sd, n2)
            self._rows[df, row] = self.model.ln_bf10s(summary)
        return self._rows[df, row]

    def _table(self, df: int, rows: range) -> tuple[Floats, Floats]:
        """Values at the nodes, and a generous bound on the error in the cell beside each."""
        knot = 1 << (df.bit_length() - 1)
        f0, f1, f2 = (np.array([self._row(k * knot, row) for row in rows]) for k in (1, 2, 4))
        # A parabola through the three. With the standard error fixed, only a term in 1/df is left.
        x, x0, x1, x2 = 1 / df, 1 / knot, 1 / (2 * knot), 1 / (4 * knot)
        slope = (f1 - f0) / (x1 - x0)
        bend = ((f2 - f1) / (x2 - x1) - slope) / (x2 - x0) * (x - x0) * (x - x1)
        f = f0 + slope * (x - x0) + bend
        # Linear interpolation errs by an eighth of the second difference.
        curved = abs(np.diff(f, 2, axis=0))[:, 1:-1] + abs(np.diff(f, 2, axis=1))[1:-1]
        error = curved / 5 + abs(bend[1:-1, 1:-1]) + 1e-4
        error[:-1] = np.maximum(error[:-1], error[1:])
        error[:, :-1] = np.maximum(error[:, :-1], error[:, 1:])
        return f[1:-1, 1:-1].ravel(), error.ravel()

    def __call__(self, summary: Summary) -> Floats:
        """Values that are on the same side of each level as the exact ones."""
        se = summary.sd / math.sqrt(summary.size)
        x = np.arcsinh((summary.mean - self.model.null) / (2 * se)) * self._per_t + self._half
        y = np.log(se) * self._per_se
        first, width = math.floor(y.min()), 2 * self._half + 1
        f, error = self._table(int(summary.df), range(first - 1, math.floor(y.max()) + 3))
        column, row = x.clip(0, width - 2).astype(np.intp), (y - first).astype(np.intp)
        x, y, cell = x - column, y - first - row, row * width + column
        near, far = f[cell], f[cell + width]
        near += x * (f[cell + 1] - near)
        far += x * (f[cell + width + 1] - far)
        values: Floats = near + y * (far - near)
        margin = np.minimum(abs(values - self.levels[0]), abs(values - self.levels[1]))
        unsure = np.flatnonzero((margin < (0 if self._rough else error[cell])) | (x < 0) | (x > 1))
        if unsure.size:
            close = Summary(summary.n, summary.mean[unsure], summary.sd[unsure], summary.n2)
            values[unsure] = self.model.ln_bf10s(close)
        return values
