"""Likelihood × prior, on a scale where both are smooth.

This is the general route: it gives every posterior, and each Bayes factor with no faster form.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from monitor.stats.quadrature import Distribution, Floats, LnIntegrand, integrate, tabulate

_AROUND_DATA = np.array([-7, -4.5, -2.8, -1.4, 0, 1.4, 2.8, 4.5, 7])
_TAILS = (-1e5, -1e3, -100, -20, -5, 5, 20, 100, 1e3, 1e5)


class Likelihood(NamedTuple):
    """ln of the likelihood ratio against H0, and roughly where it peaks, for each row of data."""

    ln_ratio: LnIntegrand
    centre: Floats
    width: Floats
    heavy: bool = True  # whether its tails can matter beyond ten widths


class Scale(NamedTuple):
    """How a parameter follows from the x over which it is integrated."""

    value: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats | float]  # of the value against x
    whole: Floats = np.empty(0)  # x across the parameter's range, if that is bounded


_WHOLE = np.linspace(-6, 6, 120)
NATURAL = Scale(lambda x: x, lambda x: 1.0)
LOGIT = Scale(lambda x: np.exp(-np.logaddexp(0, -x)), lambda x: 1 / (2 + 2 * np.cosh(x)), _WHOLE)
FISHER = Scale(np.tanh, lambda z: 1 / np.cosh(z) ** 2, _WHOLE)


class Density(NamedTuple):
    """A prior cut to the tested side and renormalised, and roughly where it peaks."""

    ln_density: Callable[[Floats], Floats]
    centre: float
    width: float
    lower: float
    upper: float
    scale: Scale = NATURAL
    null: float = 0.0  # H0's value on that scale

    @property
    def body(self) -> list[float]:
        """Points across its peak."""
        return [self.centre + self.width * k for k in (-3, -1, 0, 1, 3)]

    def nearest(self, x: float) -> float:
        """The value closest to x that H1 allows."""
        return min(max(x, self.lower), self.upper)

    def reach(self, centre: Any, width: Any) -> Any:
        """A distance from a likelihood's centre that takes in its body and the prior's."""
        own = self.width + abs(self.nearest(self.centre) - self.centre)
        return abs(centre - self.centre) + width + own


def marginal(likelihood: Likelihood, prior: Density) -> Floats:
    """ln ∫ likelihood ratio × prior, which is ln BF10."""
    centre, width = likelihood.centre[:, None], likelihood.width[:, None]
    own = np.zeros_like(centre) + prior.body
    tails = centre + prior.reach(centre, width) * (_TAILS if likelihood.heavy else _TAILS[3:-3])
    breaks = np.concatenate([centre + width * _AROUND_DATA, own, tails], axis=1)
    return integrate(
        lambda rows, x: likelihood.ln_ratio(rows, x) + prior.ln_density(x),
        np.sort(breaks.clip(prior.lower, prior.upper)),
    )


def updated(likelihood: Likelihood, prior: Density) -> Distribution:
    """The posterior of x, given the likelihood of a single case."""
    centre, width = float(likelihood.centre), float(likelihood.width)
    peak, own = prior.nearest(centre), prior.nearest(prior.centre)
    # Where the data lie beyond a bound, the posterior is steep against it.
    body = 3 * width / (1 + abs(peak - centre) / (2 * width))
    breaks = [peak - body, peak, peak + body, own]
    breaks += [min(peak, own) - 11 * width, max(peak, own) + 11 * width]
    if likelihood.heavy:
        reach = prior.reach(centre, width)
        breaks += [centre + reach * k for k in _TAILS]
    if prior.width < 2 * width:  # a wider one adds no peak of its own
        breaks += prior.body
    low, high = prior.nearest(min(breaks)), prior.nearest(max(breaks))
    return tabulate(
        lambda x: likelihood.ln_ratio((), x) + prior.ln_density(x),
        [low, *sorted({x for x in breaks if low < x < high}), high],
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
