"""Adaptive integration in log space, on panels with Chebyshev nodes."""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from monitor.stats.summary import EvidenceError

Floats = NDArray[np.float64]
Rows = NDArray[np.intp]
Picked = Rows | tuple[()]  # some rows of an array or, with (), a single number
LnIntegrand = Callable[[Picked, Floats], Floats]

_TOLERANCE = 1e-7  # of the 9-point rule; the 17-point rule that is used is far closer
_NOISE = 1e-14  # relative rounding in a huge logarithm, which no refinement removes
_MOST_ROUNDS = 60
_MOST_PANELS = 1000
_QUARTERS = np.linspace(0, 1, 5)
_WIDTH = np.array([-1.0, 1.0])  # takes a panel's two ends to its width

_FINE = 96  # steps across each panel of a distribution
# What each Chebyshev coefficient of a log density counts against its panel. The first few say
# whether the fine grid can follow its slope and bend, and the last two whether it is a polynomial.
_ROUGHNESS = np.array([0, 1 / 15, 1 / 3, *[1] * 12, 1e6, 1e6])


def ln_sum(ln_terms: Floats) -> Floats:
    """ln Σ exp(terms) along the last axis."""
    top = ln_terms.max(axis=-1)
    total: Floats = top + np.log(np.exp(ln_terms - top[..., None]).sum(axis=-1))
    return total


def normalised(ln_terms: Floats) -> tuple[Floats, Floats]:
    """The shares along the last axis, and ln of their sum. Overwrites `ln_terms`."""
    top = ln_terms.max(axis=-1, keepdims=True)
    ln_terms -= top
    shares = np.exp(np.maximum(ln_terms, -60, out=ln_terms), out=ln_terms)  # underflow is slow
    total = shares.sum(axis=-1, keepdims=True)
    shares /= total
    return shares, (top + np.log(total))[..., 0]


class _Rule(NamedTuple):
    """Clenshaw and Curtis's rule on [0, 1]. Each matrix takes values at its nodes."""

    nodes: Floats  # [2, node]: takes a panel's two ends to its nodes
    series: Floats  # to the coefficients of their Chebyshev series
    steps: Floats  # to the integral from the node before to each node
    weights: Floats


@cache
def _rule(order: int) -> _Rule:
    """It includes a panel's ends, so a peak just across an edge cannot hide from both panels."""
    chebyshev = np.polynomial.chebyshev
    x = chebyshev.chebpts2(order + 1)
    series = np.asarray(np.linalg.inv(chebyshev.chebvander(x, order)).T, dtype=np.float64)
    areas = chebyshev.chebint(series, lbnd=-1, scl=0.5, axis=1)
    running: Floats = areas @ chebyshev.chebvander(x, order + 1).T
    steps = np.diff(running, prepend=running[:, :1])
    return _Rule(np.array([1 - x, 1 + x]) / 2, series, steps, steps.sum(axis=1))


@cache
def _error_weights() -> Floats:
    """The 17-point rule less the 9-point rule, which has every other node."""
    weights = _rule(16).weights.copy()
    weights[::2] -= _rule(8).weights
    return weights


@cache
def _interpolation() -> Floats:
    """From values at 17 nodes to their polynomial on the fine grid."""
    x = np.polynomial.chebyshev.chebpts2(_FINE + 1)
    return _rule(16).series @ np.polynomial.chebyshev.chebvander(x, 16).T


def _quartered(ends: Floats) -> Floats:
    """Four panels in place of each of these, which are [panel, low | high]."""
    breaks = ends[:, :1] * (1 - _QUARTERS) + ends[:, 1:] * _QUARTERS
    return np.array([breaks[:, :-1].ravel(), breaks[:, 1:].ravel()]).T


def integrate(ln_f: LnIntegrand, breaks: Floats) -> Floats:
    """ln of the integral of exp(ln_f(rows, x)) across each row of sorted `breaks`.

    `rows` is a column saying which integrand each row of x belongs to. Panels are quartered
    until two nested rules agree, so `breaks` need only come near each separate peak.
    """
    count, rule = len(breaks), _rule(16)
    owners, places = (breaks[:, 1:] > breaks[:, :-1]).nonzero()
    new = np.array([breaks[owners, places], breaks[owners, places + 1]]).T
    rows, panels = owners[:0], np.empty((0, 5))  # low, high, ln scale, value, error
    for _ in range(_MOST_ROUNDS):
        ln_values = ln_f(owners[:, None], new @ rule.nodes)
        top = ln_values.max(axis=1)
        values = np.exp(ln_values - top[:, None])
        top += np.log(new @ _WIDTH)
        found = np.array([*new.T, top, values @ rule.weights, abs(values @ _error_weights())])
        rows, panels = np.concatenate([rows, owners]), np.concatenate([panels, found.T])

        ln_scale = np.full(count, -np.inf)
        np.maximum.at(ln_scale, rows, panels[:, 2])
        scale = np.exp(panels[:, 2] - ln_scale[rows])
        total = np.bincount(rows, scale * panels[:, 3], count)
        allowed = total * (_TOLERANCE + _NOISE * abs(ln_scale))
        rough = scale * panels[:, 4] > allowed[rows]
        rough &= np.bincount(rows, minlength=count)[rows] < _MOST_PANELS
        if not rough.any():
            break
        new, owners = _quartered(panels[rough, :2]), rows[rough].repeat(4)
        rows, panels = rows[~rough], panels[~rough]
    else:  # a peak too narrow to be found in its panel: no number is better than a wrong one
        total[owners] = np.nan
    ln_total: Floats = ln_scale + np.log(total)
    return ln_total


class Distribution(NamedTuple):
    """A distribution on a fine, rising grid, in which a point may come twice."""

    x: Floats
    density: Floats
    below: Floats  # the mass up to each point
    weights: Floats  # those of the rule that integrates over the grid


def tabulate(ln_f: Callable[[Floats], Floats], breaks: list[float]) -> Distribution:
    """The distribution whose density is proportional to exp(ln_f), across rising `breaks`.

    A log density is close to a parabola, so a few wide panels give it as polynomials, and the
    fine grid costs no more calls of `ln_f`.
    """
    ends, ln_values, peaks = _fitted(ln_f, np.array([breaks[:-1], breaks[1:]]).T)
    rule = _rule(_FINE)
    # A panel of little weight is not refined, so its polynomial may overshoot.
    density = np.exp(np.minimum(ln_values.dot(_interpolation()), peaks + 1))
    widths = ends.dot(_WIDTH)[:, None]
    below = (density * widths).dot(rule.steps).cumsum()
    x, weights, total = ends.dot(rule.nodes), widths.dot(rule.weights[None]), below[-1]
    return Distribution(x.ravel(), density.ravel() / total, below / total, weights.ravel())


def _fitted(ln_f: Callable[[Floats], Floats], ends: Floats) -> tuple[Floats, Floats, Floats]:
    """The panels that hold any mass, with ln_f less its maximum: at their nodes and at its peak."""
    rule = _rule(16)
    ln_values = ln_f(ends.dot(rule.nodes))
    for _ in range(_MOST_ROUNDS):
        top = ln_values.item(ln_values.argmax())
        if not math.isfinite(top):
            break
        relative = ln_values - top
        peaks = relative.max(axis=1)
        weights = np.exp(peaks) * ends.dot(_WIDTH)
        heaviest = weights.item(weights.argmax())
        penalties = np.minimum(_ROUGHNESS, 1 / (_NOISE * (1 + abs(top))))
        rough = weights * abs(relative.dot(rule.series)).dot(penalties) > heaviest
        if not np.count_nonzero(rough) or len(ends) >= _MOST_PANELS:
            (held,) = (weights > 1e-13 * heaviest).nonzero()
            kept = slice(held[0], held[-1] + 1)
            return ends[kept], relative[kept], peaks[kept, None]
        new = _quartered(ends[rough])
        ends = np.concatenate([ends[~rough], new])
        ln_values = np.concatenate([ln_values[~rough], ln_f(new.dot(rule.nodes))])
        order = ends[:, 0].argsort(kind="stable")
        ends, ln_values = ends[order], ln_values[order]
    raise EvidenceError("The posterior is too narrow, or too far out, to compute.")
