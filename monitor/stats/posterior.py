"""The posterior of the effect under H1, by quadrature and so the same every time."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from monitor.stats import densities
from monitor.stats.model import Model
from monitor.stats.quadrature import Distribution, Floats
from monitor.stats.summary import EvidenceError, Summary

_Curves = tuple[Floats, ...]
_MARGIN = np.linspace(-0.2, 1.2, 120)


@dataclass(frozen=True, eq=False)
class Posterior:
    """What H1 says of the effect after the data.

    `grid` rises, is finest where the mass is, and takes in H0's value. Under a point prior it
    is that one point, and both densities hold its probability, 1.
    """

    mean: float
    median: float
    hdi: tuple[float, float]
    parameter: str
    _draw: Callable[[], _Curves] = field(repr=False)

    def __getstate__(self) -> dict[str, object]:
        """For pickling, which cannot take the functions behind `_draw`."""
        return vars(self) | {"_draw": partial(tuple, self._curves)}

    @cached_property
    def _curves(self) -> _Curves:
        with np.errstate(all="ignore"):
            return self._draw()

    @property
    def grid(self) -> Floats:
        """Values of the parameter."""
        return self._curves[0]

    @property
    def density(self) -> Floats:
        """The posterior density on the grid."""
        return self._curves[1]

    @property
    def prior_density(self) -> Floats:
        """The prior density on the grid."""
        return self._curves[2]


def posterior(model: Model, summary: Summary, mass: float = 0.95) -> Posterior:
    """The posterior, with the shortest interval that holds `mass` of it as `hdi`."""
    if not 0.01 <= mass <= 0.9999:
        raise EvidenceError(f"An interval's mass must be from 0.01 to 0.9999, not {mass:g}.")
    model.check(summary)
    name = model.statistic.parameter
    if (at := model.prior.point) is not None:
        return Posterior(at, at, (at, at), name, partial(tuple, np.array([[at], [1.0], [1.0]])))

    likelihood = model.statistic.likelihood(summary.single())
    prior = model.density
    with np.errstate(all="ignore"):
        found = densities.updated(likelihood, prior)
        value = prior.scale.value(found.x)
        curve = value, found.below, found.density / prior.scale.slope(found.x)
        mean = float(found.weights.dot(found.density * value))
        return from_distribution(name, mean, curve, partial(_drawing, prior, found), mass)


def from_distribution(
    parameter: str,
    mean: float,
    curve: tuple[Floats, Floats, Floats],
    draw: Callable[[], _Curves],
    mass: float = 0.95,
) -> Posterior:
    """A posterior from `curve`: rising values, the mass below each, and the density there."""
    return Posterior(mean, _quantile(*curve, 0.5), _shortest(*curve, mass), parameter, draw)


def prior_curve(model: Model) -> tuple[Floats, Floats]:
    """A grid across the prior's body, and its density there. Not for a point prior."""
    prior = model.density
    x = prior.scale.whole
    if not len(x):
        x = prior.centre + prior.width * np.linspace(-4.2, 4.2, 500)
    x = np.unique(x.clip(prior.lower, prior.upper))
    return prior.scale.value(x), np.exp(prior.ln_density(x)) / prior.scale.slope(x)


def around(start: float, end: float, null: float) -> Floats:
    """Even steps that take in a posterior's body and H0's value, with a margin on each side."""
    low, high = min(start, null), max(end, null)
    return low + (high - low) * _MARGIN


def _drawing(prior: densities.Density, found: Distribution) -> _Curves:
    """Grid, posterior and prior: less the far tails, then widened to show H0 and its surround."""
    first, last = found.below.searchsorted([2e-4, 1 - 2e-4]).tolist()
    start, end = found.x.item(max(first - 1, 0)), found.x.item(last)
    margin = np.concatenate([around(start, end, prior.null), [prior.null], prior.scale.whole])
    margin = margin.clip(prior.lower, prior.upper)
    known = slice(found.x.searchsorted(margin.min()), found.x.searchsorted(margin.max(), "right"))
    shown = np.concatenate([margin[margin < start], found.x[known], margin[margin > end]])
    grid, distinct = np.unique(prior.scale.value(shown), return_index=True)
    shown = shown[distinct]
    slope = np.maximum(prior.scale.slope(shown), 1e-130)
    ln_after = np.interp(shown, found.x, np.log(found.density + 1e-300), -np.inf, -np.inf)
    return grid, np.exp(ln_after) / slope, np.exp(prior.ln_density(shown)) / slope


def _quantile(value: Floats, below: Floats, density: Floats, share: float) -> float:
    """The value with `share` below it, taking the density as exponential across each step."""
    i = min(max(int(below.searchsorted(share)), 1), len(below) - 1)
    start, end = below.item(i - 1), below.item(i)
    part = min((share - start) / max(end - start, 1e-300), 1.0)
    rise = density.item(i) / max(density.item(i - 1), 1e-300) - 1
    if rise and -0.9999 < rise < 10_000:
        part = math.log1p(part * rise) / math.log1p(rise)
    return float(value.item(i - 1) + part * (value.item(i) - value.item(i - 1)))


def _shortest(value: Floats, below: Floats, density: Floats, mass: float) -> tuple[float, float]:
    """The shortest interval holding `mass`: its ends are equally high, or one is at a bound."""
    at = partial(_quantile, value, below, density)
    starts = np.minimum(below[: below.searchsorted(1 - mass) + 1], 1 - mass)
    # Across a step, an exponential density is a straight line against the mass below it.
    tilt = np.interp(starts, below, density) - np.interp(starts + mass, below, density)
    narrowing = tilt < 0
    intervals = []
    if not narrowing[0]:
        intervals.append((value.item(0), at(mass)))
    if not tilt[-1] > 0:
        intervals.append((at(1 - mass), value.item(-1)))
    for i in (narrowing[:-1] > narrowing[1:]).nonzero()[0].tolist():
        part = tilt.item(i) / (tilt.item(i) - tilt.item(i + 1))
        start = starts.item(i) + part * (starts.item(i + 1) - starts.item(i))
        intervals.append((at(start), at(start + mass)))
    return min(intervals, key=lambda ends: ends[1] - ends[0])
