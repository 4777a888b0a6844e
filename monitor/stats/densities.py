"""Likelihood × prior for every test, on a scale where both are smooth.

This is the general route: it gives every posterior, and each Bayes factor with no faster form.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from monitor.stats.mixtures import ln_normal_bf10
from monitor.stats.model import Model, Summary
from monitor.stats.priors import (
    Beta,
    Cauchy,
    CsibraVariable,
    EvidenceError,
    Normal,
    StretchedBeta,
    StudentT,
    Uniform,
)
from monitor.stats.quadrature import Floats, Integral, LnIntegrand, Rows, integrate
from monitor.stats.tails import each, ln_half_beta, ln_normal_cdf, ln_t_cdf

_LN_2 = math.log(2)
_LN_ROOT_2PI = math.log(2 * math.pi) / 2
_AROUND_DATA = np.array([-7, -4.5, -2.8, -1.4, 0, 1.4, 2.8, 4.5, 7])
_AROUND_PRIOR = np.array([-3, -1, 0, 1, 3])
_AROUND_PEAK = np.array([-20, -8, -4, -2, 0, 2, 4, 8, 20])
_TAILS = np.array([-1e5, -1e3, -100, -20, -5, 5, 20, 100, 1e3, 1e5])


@dataclass(frozen=True)
class Likelihood:
    """ln of the likelihood ratio against H0, and roughly where it peaks, for each row of data."""

    ln_ratio: LnIntegrand
    centre: Floats
    width: Floats
    heavy: bool = True  # whether its tails can matter beyond twenty widths


@dataclass(frozen=True)
class Density:
    """A prior cut to the tested side and renormalised, and roughly where it peaks."""

    ln_density: Callable[[Floats], Floats]
    centre: float
    width: float
    lower: float
    upper: float
    scale: Literal["natural", "logit", "fisher"] = "natural"


def marginal(likelihood: Likelihood, prior: Density) -> Integral:
    """∫ likelihood ratio × prior, which is BF10."""
    centre, width = likelihood.centre[:, None], likelihood.width[:, None]
    nearest = min(max(prior.centre, prior.lower), prior.upper)
    reach = abs(centre - prior.centre) + width + (prior.width + abs(nearest - prior.centre))
    own = np.zeros((len(centre), 1)) + (prior.centre + prior.width * _AROUND_PRIOR)
    tails = _TAILS if likelihood.heavy else _TAILS[3:-3]
    breaks = np.concatenate([centre + width * _AROUND_DATA, own, centre + reach * tails], axis=1)
    return integrate(
        lambda rows, x: likelihood.ln_ratio(rows, x) + prior.ln_density(x),
        np.sort(breaks.clip(prior.lower, prior.upper)),
    )


def likelihood_of(model: Model, data: Summary) -> Likelihood:
    """The likelihood of `data`, whose fields are one-dimensional arrays."""
    if model.test == "binomial":
        return _binomial(data.mean * data.n, (1 - data.mean) * data.n, model.null)
    if model.test == "correlation":
        return _correlation(data.r, data.n)
    effect, root = data.mean - model.null, np.sqrt(data.size)
    if isinstance(model.prior, CsibraVariable):
        return _raw(effect, model.prior.sd_h1 / root, None)
    if model.standardised:
        return _standardised(effect / data.sd * root, data.df, root)
    normal = getattr(model.prior, "likelihood", None) == "normal"
    return _raw(effect, data.sd / root, None if normal else data.df)


def _standardised(t: Floats, df: Floats, root: Floats) -> Likelihood:
    def ln_ratio(rows: Rows, effect: Floats) -> Floats:
        at: Any = rows if len(t) > 1 else 0  # scalars are quicker than broadcast arrays
        return ln_normal_bf10(t[at], df[at], effect * root[at], 0.0)

    return Likelihood(ln_ratio, t / root, np.sqrt(1 + t * t / (2 * df)) / root, heavy=False)


def _raw(mean: Floats, error: Floats, df: Floats | None) -> Likelihood:
    """(mean − effect) / error is t distributed, or normal where there is no df."""

    def ln_kernel(rows: Rows, effect: Floats | float) -> Floats:
        square: Floats = ((mean[rows] - effect) / error[rows]) ** 2
        return -square / 2 if df is None else -(df[rows] + 1) / 2 * np.log1p(square / df[rows])

    return Likelihood(lambda rows, x: ln_kernel(rows, x) - ln_kernel(rows, 0.0), mean, error)


def _ln_powers(logit: Floats | float, a: Floats | float, b: Floats | float) -> Floats:
    """ln p^a (1 − p)^b."""
    result: Floats = -a * np.logaddexp(0, -logit) - b * np.logaddexp(0, logit)
    return result


def _logit(p: float) -> float:
    return math.log(p) - math.log1p(-p)


def _binomial(hits: Floats, misses: Floats, null: float) -> Likelihood:
    at_null = _ln_powers(_logit(null), hits, misses)
    return Likelihood(
        lambda rows, logit: _ln_powers(logit, hits[rows], misses[rows]) - at_null[rows],
        np.log((hits + 0.5) / (misses + 0.5)),
        np.sqrt(1 / (hits + 0.5) + 1 / (misses + 0.5)),
    )


def ln_cosh(z: Floats) -> Floats:
    """ln cosh z, without overflow, and without cancellation near 0."""
    near = np.minimum(abs(z), 20)
    result: Floats = np.log1p(2 * np.sinh(near / 2) ** 2) + (abs(z) - near)
    return result


def _correlation(r: Floats, n: Floats) -> Likelihood:
    """Hotelling's (1953) exact density of r, as a function of z = atanh ρ."""
    seen = np.arctanh(r)
    at_null = (n - 1.5) * ln_cosh(seen) - _ln_hypergeometric(n - 0.5, np.full(len(n), 0.5))

    def ln_ratio(rows: Rows, z: Floats) -> Floats:
        series = _ln_hypergeometric(n[rows] - 0.5, (1 + r[rows] * np.tanh(z)) / 2)
        return at_null[rows] + series - ln_cosh(z) / 2 - (n[rows] - 1.5) * ln_cosh(z - seen[rows])

    return Likelihood(ln_ratio, seen, 1 / np.sqrt(n - 2))


def _ln_hypergeometric(c: Floats, x: Floats) -> Floats:
    """ln ₂F₁(½, ½; c; x). SciPy's fails for large c near x = 1, where the series is quick."""
    total = np.ones_like(x)
    for j in range(14, -1, -1):
        total = 1 + total * x * ((j + 0.5) ** 2 / ((c + j) * (j + 1)))
    if (c < 20).any():
        from scipy.special import hyp2f1

        small = np.broadcast_to(c < 20, x.shape)
        total[small] = hyp2f1(0.5, 0.5, np.broadcast_to(c, x.shape)[small], x[small])
    return np.log(total)


def density_of(model: Model) -> Density:
    """The model's prior, unless that is a single point."""
    prior, side = model.prior, model.side
    null = _logit(model.null) if isinstance(prior, Beta) else 0.0
    lower, upper = (null if side > 0 else -math.inf), (null if side < 0 else math.inf)
    if isinstance(prior, Uniform):
        lower, upper = max(lower, prior.lower), min(upper, prior.upper)
        flat = -math.log(upper - lower)
        return Density(lambda x: np.full_like(x, flat), lower, upper - lower, lower, upper)
    if isinstance(prior, Beta):
        a, b = prior.a, prior.b
        ln_mass = float(ln_beta_integral(np.array([a]), np.array([b]), model.null, side)[0])
        return Density(
            lambda logit: _ln_powers(logit, a, b) - ln_mass,
            *(math.log(a / b), math.sqrt(1 / a + 1 / b), lower, upper, "logit"),
        )
    if isinstance(prior, StretchedBeta):
        power = 2 / prior.kappa
        ln_mass = ln_half_beta(power / 2) - abs(side) * _LN_2
        return Density(
            lambda z: -power * ln_cosh(z) - ln_mass,
            *(0.0, min(1.0, power**-0.5), lower, upper, "fisher"),
        )
    if isinstance(prior, CsibraVariable):
        prior = Normal(prior.effect_sd)
    assert isinstance(prior, Cauchy | Normal | StudentT)
    return Density(_bell(prior, side), prior.location, prior.scale, lower, upper)


def _bell(prior: Cauchy | Normal | StudentT, side: int) -> Callable[[Floats], Floats]:
    ln_mass = ln_side_mass(prior, side) + math.log(prior.scale)
    location, scale = prior.location, prior.scale
    if isinstance(prior, Normal):
        return lambda x: -(((x - location) / scale) ** 2) / 2 - _LN_ROOT_2PI - ln_mass
    df = prior.df
    ln_mass += ln_half_beta(df / 2) + math.log(df) / 2
    return lambda x: -(df + 1) / 2 * np.log1p(((x - location) / scale) ** 2 / df) - ln_mass


def ln_side_mass(prior: Cauchy | Normal | StudentT, side: int) -> float:
    """ln of the prior's mass on the tested side of 0, never found as 1 minus the other side's."""
    if not side or not prior.location:
        return -abs(side) * _LN_2
    distance = np.array([side * prior.location / prior.scale])
    if isinstance(prior, Normal):
        return float(ln_normal_cdf(distance)[0])
    if prior.df < 1:
        from scipy.special import stdtr

        return math.log(stdtr(prior.df, distance[0]))
    if (ln_mass := float(ln_t_cdf(np.array([prior.df]), distance)[0])) < -690:
        raise EvidenceError(f"The prior, {prior.describe()}, has no mass on the tested side.")
    return ln_mass


def ln_beta_integral(a: Floats, b: Floats, null: float, side: int) -> Floats:
    """ln ∫ p^(a−1) (1 − p)^(b−1) dp over the tested side of `null`."""
    if not side:
        return each(math.lgamma, a) + each(math.lgamma, b) - each(math.lgamma, a + b)
    # On the logit scale it is concave, so its peak on this side is the mode or else the null.
    edge = _logit(null)
    peak = edge + side * np.maximum(side * (np.log(a / b) - edge), 0)
    p = np.exp(-np.logaddexp(0, -peak))
    width = 1 / (abs(a - (a + b) * p) + np.sqrt((a + b) * p * (1 - p)) + 1)
    out = peak + side * (40 * width + 40 / (b if side > 0 else a))
    breaks = np.column_stack(
        [np.full(len(a), edge), peak[:, None] + np.outer(width, _AROUND_PEAK), out]
    )
    breaks = np.sort(np.maximum(breaks, edge) if side > 0 else np.minimum(breaks, edge))
    return integrate(lambda rows, x: _ln_powers(x, a[rows], b[rows]), breaks).ln_total
