"""ln BF10 of a prior in raw units, which depends on t, the standard error and df."""

import math

import numpy as np

from monitor.evidence.compute import ln_bf10
from monitor.evidence.model import Model, Summary
from monitor.planning.samples import Floats

_PER_T, _PER_SE = 20, 10  # lattice points to a unit of asinh(t / 2), and of ln se
_HALF = 6 * _PER_T  # the lattice reaches |t| = 400
_T = 2 * np.sinh(np.arange(-_HALF - 1, _HALF + 2) / _PER_T)


class Surface:
    """Interpolates a lattice, and computes exactly wherever the error could change a verdict."""

    def __init__(self, model: Model, levels: tuple[float, float]) -> None:
        self.model, self.levels = model, levels
        self._rows: dict[tuple[int, int], Floats] = {}

    def _row(self, df: int, row: int) -> Floats:
        if (df, row) not in self._rows:
            se = math.exp(row / _PER_SE)
            n2 = 1 if self.model.test == "two-sample" else None
            sd = np.full(_T.size, se * math.sqrt(Summary(df + 1, n2=n2).size))
            summary = Summary(df + 1, self.model.null + _T * se, sd, n2)
            self._rows[df, row] = ln_bf10(self.model, summary)
        return self._rows[df, row]

    def _table(self, df: int, rows: range) -> tuple[Floats, Floats]:
        """Values at the nodes, and a generous bound on the error in the cell beside each."""
        knot = 1 << (df.bit_length() - 1)
        f0, f1, f2 = (np.array([self._row(k * knot, row) for row in rows]) for k in (1, 2, 4))
        x = knot / df  # a parabola in 1/df through x = 1, 1/2 and 1/4
        bend = (2 * (f0 - f1) - 4 * (f1 - f2)) / 0.75 * (x - 1) * (x - 0.5)
        f = f0 + 2 * (f0 - f1) * (x - 1) + bend
        # Linear interpolation errs by an eighth of the second difference.
        curved = abs(np.diff(f, 2, axis=0))[:, 1:-1] + abs(np.diff(f, 2, axis=1))[1:-1]
        error = curved / 5 + abs(bend[1:-1, 1:-1]) + 1e-4
        error[:-1] = np.maximum(error[:-1], error[1:])
        error[:, :-1] = np.maximum(error[:, :-1], error[:, 1:])
        return f[1:-1, 1:-1].ravel(), error.ravel()

    def __call__(self, summary: Summary) -> Floats:
        """Values that are on the same side of each level as the exact ones."""
        se = summary.sd / math.sqrt(summary.size)
        x = np.arcsinh((summary.mean - self.model.null) / (2 * se)) * _PER_T + _HALF
        y = np.log(se) * _PER_SE
        first, width = math.floor(y.min()), 2 * _HALF + 1
        f, error = self._table(int(summary.df), range(first - 1, math.floor(y.max()) + 3))
        column, row = x.clip(0, width - 2).astype(np.intp), (y - first).astype(np.intp)
        x, y, cell = x - column, y - first - row, row * width + column
        near, far = f[cell], f[cell + width]
        near += x * (f[cell + 1] - near)
        far += x * (f[cell + width + 1] - far)
        values: Floats = near + y * (far - near)
        margin = np.minimum(abs(values - self.levels[0]), abs(values - self.levels[1]))
        unsure = np.flatnonzero((margin < error[cell]) | (x < 0) | (x > 1))
        if unsure.size:
            close = Summary(summary.n, summary.mean[unsure], summary.sd[unsure], summary.n2)
            values[unsure] = ln_bf10(self.model, close)
        return values
