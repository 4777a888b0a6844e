"""The log of a t tail area, which stays accurate where the area itself underflows.

SciPy's t tail has no log form.
"""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from monitor.stats.quadrature import Floats


def each(function: Callable[[float], float], x: Floats) -> Floats:
    """A function of one number, applied throughout an array."""
    return np.fromiter(map(function, x.ravel().tolist()), np.float64, x.size).reshape(x.shape)


def ln_half_beta(x: float) -> float:
    """ln B(½, x)."""
    if x >= 1000:  # the gamma functions would cancel
        return math.log(math.pi / x) / 2 + 1 / (8 * x)
    return math.lgamma(0.5) + math.lgamma(x) - math.lgamma(x + 0.5)


@cache
def _rules() -> tuple[Floats, Floats, Floats, Floats]:
    """Nodes and weights of Gauss's rules on [0, 1] and, against exp(−u), on [0, ∞)."""
    nodes, weights = np.polynomial.legendre.leggauss(12)
    return (nodes + 1) / 2, weights / 2, *np.polynomial.laguerre.laggauss(14)


def ln_t_cdf(df: Floats, x: Floats) -> Floats:
    """ln P(T < x), for df of 1 or more that broadcast to the shape of x.

    With w² = df ln(1 + t²/df), the density is w exp(−w²/2) / (df B(½, df/2) √(1 − exp(−w²/df))).
    It is summed from 0 near the centre, and otherwise outwards in u = w²/2.
    """
    steps, step_weights, outwards, outward_weights = _rules()
    constant, df = (
        np.broadcast_to(v, x.shape) for v in (df * np.exp(each(ln_half_beta, df / 2)), df)
    )
    square = df * np.log1p(x * x / df) + 1e-200
    ln_tail, near = np.empty(x.shape), square < 6.25
    w2 = np.multiply.outer(steps * steps, square[near])
    density = np.exp(-w2 / 2) * np.sqrt(w2 / -np.expm1(-w2 / df[near]))
    ln_tail[near] = np.log(0.5 - step_weights @ density * np.sqrt(square[near]) / constant[near])
    if (far := ~near).any():
        w2 = np.add.outer(2 * outwards, square[far])
        total = outward_weights @ (1 / np.sqrt(-np.expm1(-w2 / df[far])))
        ln_tail[far] = np.log(total / constant[far]) - square[far] / 2
    return np.where(x > 0, np.log1p(-np.exp(ln_tail)), ln_tail)
