"""The posterior of the effect under H1, by quadrature and so the same every time."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from monitor.stats import densities
from monitor.stats.model import Model
from monitor.stats.quadrature import Floats, Integral, interpolation
from monitor.stats.summary import EvidenceError, Summary

_Curves = tuple[Floats, ...]
_STEPS = np.linspace(0, 1, 128, endpoint=False)  # across one panel
_TO_STEPS = interpolation(_STEPS)
_MARGIN = np.linspace(-0.2, 1.2, 120)
_WHOLE_RANGE = np.linspace(-6, 6, 120)  # of a proportion or a correlation, on its own scale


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

    likelihood = model.statistic.likelihood(summary.flattened()[0])
    prior = model.density
    with np.errstate(all="ignore"):
        integral = densities.marginal(likelihood, prior)
        # Simpson's rule on each step of the grid gives the distribution function and the mean.
        both, ln_density = _fine(integral)
        density, (value, ln_slope) = np.exp(ln_density), _natural(both, prior)
        widths = both[2::2] - both[:-2:2]
        below = np.concatenate([[0], widths * _simpson(density)]).cumsum()
        mean = float(widths @ _simpson(density * value) / below[-1])
        below /= below[-1]
        if not math.isfinite(mean):
            raise EvidenceError("The posterior is too narrow, or too far out, to compute.")
        curve = value[::2].copy(), below, ln_density[::2] - ln_slope[::2]
        draw = partial(_drawing, model, both, ln_density, below)
        return from_distribution(name, mean, curve, draw, mass)


def from_distribution(
    parameter: str,
    mean: float,
    curve: tuple[Floats, Floats, Floats],
    draw: Callable[[], _Curves],
    mass: float = 0.95,
) -> Posterior:
    """A posterior from `curve`: rising values, the mass below each, and the ln density there."""
    return Posterior(mean, _quantile(0.5, *curve), _shortest(*curve, mass), parameter, draw)


def prior_curve(model: Model) -> tuple[Floats, Floats]:
    """A grid across the prior's body, and its density there. Not for a point prior."""
    prior = model.density
    x = _WHOLE_RANGE
    if prior.scale == "natural":
        x = prior.centre + prior.width * 0.7 * np.linspace(x[0], x[-1], 500)
    x = np.unique(x.clip(prior.lower, prior.upper))
    grid, ln_slope = _natural(x, prior)
    return grid, np.exp(prior.ln_density(x) - ln_slope)


def _drawing(model: Model, x: Floats, ln_density: Floats, below: Floats) -> _Curves:
    """Grid, posterior and prior: less the far tails, then widened to show H0 and its surround."""
    prior = model.density
    null = densities.logit(model.null) if prior.scale == "logit" else 0.0
    first, last = below.searchsorted([2e-4, 1 - 2e-4]).tolist()
    body = x[2 * max(first - 1, 0) : 2 * last + 1 : 2]
    start, end = float(body[0]), float(body[-1])
    low, high = min(start, null), max(end, null)
    whole = () if prior.scale == "natural" else _WHOLE_RANGE
    margin = np.concatenate([low + (high - low) * _MARGIN, [null], whole])
    margin = np.sort(margin.clip(prior.lower, prior.upper))
    shown = np.concatenate([margin[margin < start], body, margin[margin > end]])
    grid, ln_slope = _natural(shown, prior)
    ln_slope = np.maximum(ln_slope, -300)
    after = np.exp(np.interp(shown, x, ln_density, -np.inf, -np.inf) - ln_slope)
    before = np.exp(prior.ln_density(shown) - ln_slope)
    distinct = np.concatenate([[True], grid[1:] > grid[:-1]])
    return grid[distinct], after[distinct], before[distinct]


def _fine(integral: Integral) -> tuple[Floats, Floats]:
    """Even steps across each panel that holds any mass, and the ln posterior density there."""
    order = integral.low.argsort()
    held = (integral.share[order] > 1e-13).nonzero()[0]
    order = order[held[0] : held[-1] + 1] if len(held) else order
    low, high = integral.low[order, None], integral.high[order, None]
    known = integral.ln_values[order] - integral.ln_total
    # A panel of no weight was never refined, so its polynomial may overshoot.
    between = np.minimum(known @ _TO_STEPS, known.max(axis=1, keepdims=True) + 1)
    x = (low + (high - low) * _STEPS).ravel()
    return np.concatenate([x, high[-1]]), np.concatenate([between.ravel(), known[-1, -1:]])


def _simpson(y: Floats) -> Floats:
    """Six times the mean height of each pair of steps."""
    return y[:-2:2] + 4 * y[1::2] + y[2::2]


def _natural(x: Floats, prior: densities.Density) -> tuple[Floats, Floats]:
    """The parameter itself at x, and ln of its derivative there."""
    if prior.scale == "logit":
        return np.exp(-np.logaddexp(0, -x)), -2 * densities.ln_cosh(x / 2) - math.log(4)
    if prior.scale == "fisher":
        return np.tanh(x), -2 * densities.ln_cosh(x)
    return x, np.zeros(len(x))


def _quantile(share: float, value: Floats, below: Floats, ln_height: Floats) -> float:
    """The value with `share` below it, taking the density as exponential across each step."""
    i = min(max(int(below.searchsorted(share)), 1), len(below) - 1)
    start, end = below[i - 1 : i + 1].tolist()
    part = min((share - start) / max(end - start, 1e-300), 1.0)
    rise = ln_height.item(i) - ln_height.item(i - 1)
    if 0 < abs(rise) < 10:
        part = math.log1p(part * math.expm1(rise)) / rise
    return float(value.item(i - 1) + part * (value.item(i) - value.item(i - 1)))


def _shortest(value: Floats, below: Floats, ln_height: Floats, mass: float) -> tuple[float, float]:
    """The shortest interval holding `mass`: its ends are equally high, or one is at a bound."""
    count = int(below.searchsorted(1 - mass))
    starts = below[: count + 1].copy()
    starts[-1] = 1 - mass
    ends = starts + mass
    lows, highs = np.interp([starts, ends], below, value)
    lows[0], highs[-1] = value[0], value[-1]
    best = int((highs - lows).argmin())
    # The width is flat near its least, so finish by matching the heights of the two ends.
    tilt = np.subtract(*np.interp([starts, ends], below, ln_height))
    crossings = ((tilt[:-1] < 0) & (tilt[1:] >= 0)).nonzero()[0]
    if 0 < best < len(starts) - 1 and len(crossings):
        i = crossings[abs(crossings - best).argmin()]
        start = float(np.interp(0, tilt[i : i + 2], starts[i : i + 2]))
    else:
        start = starts[best]
    low = _quantile(start, value, below, ln_height) if best else lows[0]
    high = _quantile(start + mass, value, below, ln_height) if best < len(starts) - 1 else highs[-1]
    return float(low), float(high)
