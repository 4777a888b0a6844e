"""Adaptive integration in log space, of many integrands at once."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Rows = NDArray[np.intp]
LnIntegrand = Callable[[Rows, Floats], Floats]

_TOLERANCE = 1e-7  # of the 9-point rule; the 17-point rule that is used is far closer
_MOST_ROUNDS = 60
_MOST_PANELS = 1000
_QUARTERS = np.linspace(0, 1, 5)


def ln_sum(ln_terms: Floats) -> Floats:
    """ln Σ exp(terms) along the last axis."""
    top = ln_terms.max(axis=-1)
    total: Floats = top + np.log(np.exp(ln_terms - top[..., None]).sum(axis=-1))
    return total


def _clenshaw_curtis(order: int) -> tuple[Floats, Floats]:
    """Nodes and weights on [0, 1]."""
    angles = np.linspace(0, np.pi, order + 1)
    moments = [0.0 if j % 2 else 1 / (1 - j * j) for j in range(order + 1)]
    weights = np.linalg.solve(np.cos(np.outer(np.arange(order + 1), angles)), moments)
    return (1 - np.cos(angles)) / 2, np.asarray(weights, dtype=np.float64)


# The rule includes a panel's ends, so a peak just across an edge cannot hide from both panels.
_NODES, _WEIGHTS = _clenshaw_curtis(16)
_ERROR_WEIGHTS = _WEIGHTS.copy()
_ERROR_WEIGHTS[::2] -= _clenshaw_curtis(8)[1]


@dataclass(frozen=True)
class Integral:
    """The log of each integral, and the panels they were summed from, in no order."""

    ln_total: Floats
    low: Floats
    high: Floats
    share: Floats
    ln_values: Floats  # the integrand at each panel's nodes


def interpolation(points: Floats) -> Floats:
    """The matrix that takes a panel's `ln_values` to their polynomial at `points` of [0, 1]."""
    nodes, wanted = (
        np.cos(np.outer(np.arange(len(_NODES)), np.arccos(1 - 2 * x))) for x in (_NODES, points)
    )
    return np.asarray(np.linalg.solve(nodes, wanted), dtype=np.float64)


def integrate(ln_f: LnIntegrand, breaks: Floats) -> Integral:
    """Integrate exp(ln_f(rows, x)) across each row of sorted `breaks`.

    `rows` is a column saying which integrand each row of x belongs to. Panels are quartered
    until two nested rules agree, so `breaks` need only come near each separate peak.
    """
    count = len(breaks)
    rows = np.empty(0, dtype=np.intp)
    panels = np.empty((0, 5 + len(_NODES)))  # low, high, ln scale, value, error, ln_values
    owners = np.arange(count)
    for _ in range(_MOST_ROUNDS):
        low, high = breaks[:, :-1].ravel(), breaks[:, 1:].ravel()
        real = high > low
        low, high = low[real], high[real]
        owners = np.repeat(owners, breaks.shape[1] - 1)[real]
        ln_values = ln_f(owners[:, None], low[:, None] + (high - low)[:, None] * _NODES)
        top = ln_values.max(axis=1)
        values = np.exp(ln_values - top[:, None])
        new = low, high, top + np.log(high - low), values @ _WEIGHTS, abs(values @ _ERROR_WEIGHTS)
        rows = np.concatenate([rows, owners])
        panels = np.concatenate([panels, np.concatenate([np.array(new).T, ln_values], axis=1)])

        ln_scale = np.full(count, -np.inf)
        np.maximum.at(ln_scale, rows, panels[:, 2])
        scale = np.exp(panels[:, 2] - ln_scale[rows])
        total = np.bincount(rows, scale * panels[:, 3], count)
        found = panels[:, 0], panels[:, 1], scale * panels[:, 3] / total[rows], panels[:, 5:]
        # Rounding in a huge logarithm is noise that no refinement removes.
        allowed = total * (_TOLERANCE + 1e-14 * abs(ln_scale))
        rough = scale * panels[:, 4] > allowed[rows]
        rough &= np.bincount(rows, minlength=count)[rows] < _MOST_PANELS
        if not rough.any():
            break
        breaks = panels[rough, :1] * (1 - _QUARTERS) + panels[rough, 1:2] * _QUARTERS
        owners, rows, panels = rows[rough], rows[~rough], panels[~rough]
    else:  # a peak too narrow to be found in its panel: no number is better than a wrong one
        total[owners] = np.nan
    return Integral(ln_scale + np.log(total), *found)
