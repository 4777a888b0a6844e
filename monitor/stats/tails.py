"""Logs of normal and t tail areas, which stay accurate where the areas themselves underflow.

SciPy's t tail has no log form, and loading SciPy takes longer than the rest of `seqmon status`.
"""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from monitor.stats.quadrature import Floats

_LEFT, _RIGHT, _PER_UNIT = -30, 9, 128  # the table of ln Φ


def each(function: Callable[[float], float], x: Floats) -> Floats:
    """A function of one number, applied throughout an array."""
    return np.fromiter(map(function, x.ravel().tolist()), np.float64, x.size).reshape(x.shape)


def ln_half_beta(x: float) -> float:
    """ln B(½, x)."""
    if x >= 1000:  # the gamma functions would cancel
        return math.log(math.pi / x) / 2 + 1 / (8 * x)
    return math.lgamma(0.5) + math.lgamma(x) - math.lgamma(x + 0.5)


@cache
def _taylor() -> Floats:
    """The cubic Taylor polynomial of ln Φ at each node of a fine grid, highest power first."""
    x = np.arange(_LEFT * _PER_UNIT, _RIGHT * _PER_UNIT + 1) / _PER_UNIT
    value = np.log(each(math.erfc, -x / math.sqrt(2)) / 2)
    first = np.exp(-x * x / 2 - value) / math.sqrt(2 * math.pi)
    second = -first * (x + first)
    third = -second * (x + 2 * first) - first
    return np.array([third / 6, second / 2, first, value])


def ln_normal_cdf(x: Floats) -> Floats:
    """ln Φ(x)."""
    inside = x.clip(_LEFT, _RIGHT)
    node = np.rint(inside * _PER_UNIT)
    inside -= node / _PER_UNIT
    terms = _taylor().take(node.astype(np.intp) - _LEFT * _PER_UNIT, axis=1, mode="clip")
    found: Floats = terms[0]
    for coefficient in terms[1:]:
        found *= inside
        found += coefficient
    if (far := x < _LEFT).any():
        s = 1 / x[far] ** 2
        series = 1 - s * (1 - 3 * s * (1 - 5 * s * (1 - 7 * s)))
        found[far] = np.log(series * np.sqrt(s / (2 * math.pi))) - 0.5 / s
    return found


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
