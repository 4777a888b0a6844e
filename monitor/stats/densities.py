"""Likelihood × prior, on a scale where both are smooth.

This is the general route: it gives every posterior, and each Bayes factor with no faster form.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from monitor.stats.quadrature import Floats, Integral, LnIntegrand, integrate

_AROUND_DATA = np.array([-7, -4.5, -2.8, -1.4, 0, 1.4, 2.8, 4.5, 7])
_AROUND_PRIOR = np.array([-3, -1, 0, 1, 3])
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


def tested_range(null: float, side: int) -> tuple[float, float]:
    """The values that H1 allows: above `null` if `side` is 1, below it if -1, else all."""
    return (null if side > 0 else -math.inf), (null if side < 0 else math.inf)


def ln_powers(x: Floats | float, a: Floats | float, b: Floats | float) -> Floats:
    """ln p^a (1 − p)^b, where x is the log odds of p."""
    result: Floats = -a * np.logaddexp(0, -x) - b * np.logaddexp(0, x)
    return result


def logit(p: float) -> float:
    """The log odds."""
    return math.log(p) - math.log1p(-p)


def ln_cosh(z: Floats) -> Floats:
    """ln cosh z, without overflow, and without cancellation near 0."""
    near = np.minimum(abs(z), 20)
    result: Floats = np.log1p(2 * np.sinh(near / 2) ** 2) + (abs(z) - near)
    return result
