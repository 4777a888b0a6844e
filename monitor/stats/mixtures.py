"""t-test Bayes factors for normal priors on the effect size, and scale mixtures of them.

With k = df + 1, λ = δ√N and a = t/√(df + t²), the likelihood ratio of δ against 0 is
E[exp(λaX − λ²/2)] over X ~ χ(k). A normal prior on λ integrates out in closed form, and a
Cauchy or t prior is a normal one whose variance g is inverse-gamma. What is left, in ln X and
ln g, is smooth and decays fast, which is where the trapezoid rule converges geometrically.
"""

import math
from functools import lru_cache
from typing import Protocol

import numpy as np
import scipy

from monitor.stats.quadrature import Floats, ln_sum
from monitor.stats.tails import each, ln_t_cdf

MOST_DF = 100  # above it the grid in ln g would be needlessly fine
_DEPTH = 19  # grids end where the integrand has fallen by this many natural logs


class ScaledT(Protocol):
    """A t prior on the effect size; with one degree of freedom, a Cauchy."""

    @property
    def scale(self) -> float: ...
    @property
    def df(self) -> float: ...
    @property
    def location(self) -> float: ...


def ln_likelihood_ratio(t: Floats, df: Floats, effect: Floats) -> Floats:
    """ln of the likelihood of λ = `effect` against that of 0."""
    total = df + t * t
    return _ln_chi_mean(df + 1, effect * (t / np.sqrt(total))) - effect**2 * (df / total / 2)


def ln_normal_bf10(t: Floats, df: Floats, mean: Floats, variance: Floats, side: int) -> Floats:
    """ln BF10 for λ ~ N(mean, variance). On one side, the caller divides by the prior's mass."""
    k = df + 1
    a, b = t / np.sqrt(df + t * t), df / (df + t * t)  # b = 1 − a², free of cancellation
    # With λ integrated out, X is tilted to about `centre`, and its spread is `sd` times wider.
    centre, excess = mean * a / (1 + variance * b), variance * a * a / (1 + variance * b)
    sd = np.sqrt(1 + excess)
    if side:
        spread = side * np.sqrt(variance * (1 + variance))
        ln_mean = _ln_cut_chi_mean(k, centre / sd, mean / spread, variance * a * sd / spread, sd)
    else:
        ln_mean = _ln_chi_mean(k, centre / sd)
    closed = mean * mean * b / (1 + variance * b) + np.log1p(variance) - k * np.log1p(excess)
    result: Floats = ln_mean - closed / 2
    return result


def _ln_chi_mean(k: Floats, centre: Floats) -> Floats:
    """ln E[exp(centre X − centre²/2)] over X ~ χ(k).

    The integrand in ln X is X^k exp(−(X − centre)²/2), whose mode is √k exp(rise).
    """
    half = centre / (2 * np.sqrt(k))
    rise = np.arcsinh(half)
    ratio = np.exp(rise)
    growth = ratio * ratio
    width = 1 / np.sqrt(k + k * growth)
    nodes, ln_constant = _chi_rule(k, cut=False)
    # Nodes go on the first axis, where sums are quickest, and the largest term is 0. All is done
    # in place, because fresh memory costs more than the arithmetic.
    terms = np.multiply.outer(nodes, width)  # ln(X / mode)
    shift = np.expm1(terms)
    terms -= shift
    shift *= shift
    shift *= growth / 2
    terms -= shift
    terms *= k
    total = np.exp(terms, out=terms).sum(axis=0)
    result: Floats = np.log(total * width) + k * (rise + half / ratio) + ln_constant
    return result


def _ln_cut_chi_mean(
    k: Floats, centre: Floats, intercept: Floats, slope: Floats, sd: Floats
) -> Floats:
    """`_ln_chi_mean` with a factor Φ(w), where w = intercept + slope X."""
    root = np.sqrt(k)
    mode = root * np.exp(np.arcsinh(centre / (2 * root)))
    # ln Φ(w) is close to −min(w, 0)²/2, and where w < 0 that leaves a χ density of X × sd.
    against = intercept + slope * mode < 0
    mode = np.where(against, root / sd, mode)
    gap = np.where(against, mode - centre, k / mode)  # the same, but free of cancellation
    width = 1 / np.sqrt(k + np.where(against, k, mode * mode))
    nodes, ln_constant = _chi_rule(k, cut=True)
    terms = np.multiply.outer(nodes, width)  # ln(X / mode)
    shift = mode * np.expm1(terms)
    terms *= k
    terms -= (gap + shift / 2) * shift
    terms += scipy.special.log_ndtr(intercept + slope * mode + slope * shift)
    at_mode = k * np.log(mode / root) + (k - gap * gap) / 2 + ln_constant
    result: Floats = ln_sum(np.moveaxis(terms, 0, -1)) + np.log(width) + at_mode
    return result


def _chi_rule(k: Floats, cut: bool) -> tuple[Floats, Floats | float]:
    """Nodes that suit every k, and ln of the constant factor in each one's sum."""
    # A posterior has a single k, on which the functions for arrays are slow.
    least, ln_peak = (k.min(), each(_ln_chi_peak, k)) if k.ndim else (k, _ln_chi_peak(float(k)))
    nodes, step = _chi_grid(min(int(least), 400), cut)
    return nodes, ln_peak + math.log(step)


@lru_cache(maxsize=4096)
def _ln_chi_peak(k: float) -> float:
    """ln of the density of ln X at its mode, X = √k."""
    if k >= 1000:
        return math.log(k / math.pi) / 2 - 1 / (6 * k)
    return k / 2 * (math.log(k / 2) - 1) + math.log(2) - math.lgamma(k / 2)


@lru_cache(maxsize=1024)
def _chi_grid(k: int, cut: bool) -> tuple[Floats, float]:
    """Nodes in ln X, in widths from the mode. A small k has a long left tail."""
    step = (0.8 if cut else 0.9) * math.sqrt(k / (k + 9))
    return np.arange(-6.5 - 8 / math.sqrt(k) - 32 / k, 7 + step / 2, step), step


def _variances(prior: ScaledT, reach: float, order: float) -> tuple[Floats, Floats]:
    """Nodes g and ln weights, for data that can favour variances up to `reach`.

    Beyond `reach` the terms become a geometric series, with corrections of order g^−order.
    """
    shape = (prior.df + 1) / 2
    tail = _DEPTH / (shape + order) + 6 * math.sqrt(shape) / (shape + 5)
    top = math.log1p(reach / prior.scale**2) + tail
    return _variance_grid(prior.scale, prior.df, math.ceil(top))


@lru_cache(maxsize=1024)
def _variance_grid(scale: float, df: float, top: int) -> tuple[Floats, Floats]:
    half, shape = df / 2, (df + 1) / 2
    step = 1 / math.sqrt(shape + 4)
    bottom = 1.0
    for _ in range(20):
        bottom = math.log(1 + (_DEPTH + 2 + shape * bottom) / half)
    ln_ratio = np.arange(-bottom, top + step, step)  # ln(g / scale²)
    ln_weights = half * (math.log(half) - ln_ratio - np.exp(-ln_ratio)) - math.lgamma(half)
    ln_weights[-1] -= math.log(-math.expm1(-shape * step))
    return scale * scale * np.exp(ln_ratio), ln_weights + math.log(step)


def _centred_terms(
    g: Floats, ln_weights: Floats, ratio: Floats | float, df: Floats | float, size: Floats | float
) -> Floats:
    """The JZS integrand at each g, less its constant; `ratio` is t²/df."""
    spread = 1 + size * g
    terms: Floats = ln_weights - 0.5 * np.log(spread) - (df + 1) / 2 * np.log1p(ratio / spread)
    return terms


def ln_centred_bf10(prior: ScaledT, t: Floats, df: Floats, size: Floats, side: int) -> Floats:
    """`ln_mixture_bf10` for a prior centred on 0, where the χ integral is closed-form too."""
    ratio, reach = t * t / df, float(((1 + t * t) / size).max())
    g, ln_weights = _variances(prior, reach, order=0.5 if side else 1)
    terms = _centred_terms(g, ln_weights, ratio[:, None], df[:, None], size[:, None])
    if side:  # given g, the posterior mass on the tested side is a t tail
        k, variance = df[:, None] + 1, size[:, None] * g
        shrunk = k * variance / ((t * t + df)[:, None] + variance * df[:, None])
        terms += ln_t_cdf(k, side * t[:, None] * np.sqrt(shrunk))
    return ln_sum(terms) + (df + 1) / 2 * np.log1p(ratio)


def one_ln_centred_bf10(prior: ScaledT, t: float, df: float, size: float) -> float:
    """Two-sided `ln_centred_bf10` for one case, without the overhead of arrays of length one."""
    ratio = t * t / df
    terms = _centred_terms(*_variances(prior, (1 + t * t) / size, order=1), ratio, df, size)
    return float(np.logaddexp.reduce(terms)) + (df + 1) / 2 * math.log1p(ratio)


def ln_mixture_bf10(prior: ScaledT, t: Floats, df: Floats, size: Floats, side: int) -> Floats:
    """ln BF10 for any location, and on one side; there the caller divides by the prior's mass."""
    reach = float(((abs(t) / np.sqrt(size) + abs(prior.location)) ** 2 + 1 / size).max())
    g, ln_weights = _variances(prior, reach, order=0.5)
    size = size[:, None]
    given_g = ln_normal_bf10(
        t[:, None], df[:, None], prior.location * np.sqrt(size), size * g, side
    )
    return ln_sum(given_g + ln_weights)
