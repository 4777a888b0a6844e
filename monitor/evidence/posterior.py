"""The posterior of the effect under H1, by quadrature and so the same every time."""

import math
from dataclasses import dataclass, field

import numpy as np

from monitor.evidence import densities
from monitor.evidence.compute import columns
from monitor.evidence.model import Model, Summary
from monitor.evidence.priors import CsibraFixed, EvidenceError, Point
from monitor.evidence.quadrature import Floats, Integral

_POINTS = 1200
_MARGIN_POINTS = 120


@dataclass(frozen=True, eq=False)
class Posterior:
    """What H1 says of the effect after the data.

    `grid` rises, is finest where the mass is, and takes in H0's value. Under a point prior it
    is that one point, and both densities hold its probability, 1.
    """

    grid: Floats = field(repr=False)
    density: Floats = field(repr=False)
    prior_density: Floats = field(repr=False)
    mean: float
    median: float
    hdi: tuple[float, float]
    parameter: str


def parameter_of(model: Model) -> str:
    """What the prior and the posterior are about, in words."""
    if model.standardised:
        return "effect size"
    return {"binomial": "proportion", "correlation": "correlation"}.get(model.test, "difference")


def posterior(model: Model, summary: Summary, mass: float = 0.95) -> Posterior:
    """The posterior, with the shortest interval that holds `mass` of it as `hdi`."""
    if not 0.01 <= mass <= 0.9999:
        raise EvidenceError(f"An interval's mass must be from 0.01 to 0.9999, not {mass:g}.")
    model.ln_bf10(summary)  # raises where the data say nothing
    name = parameter_of(model)
    if isinstance(model.prior, Point | CsibraFixed):
        at = model.prior.location if isinstance(model.prior, Point) else model.prior.mean
        return Posterior(np.array([at]), np.ones(1), np.ones(1), at, at, (at, at), name)

    likelihood = densities.likelihood_of(model, columns(summary)[0])
    prior = densities.density_of(model)
    null = math.log(model.null / (1 - model.null)) if prior.scale == "logit" else 0.0
    with np.errstate(all="ignore"):
        integral = densities.marginal(likelihood, prior)

        def density_at(x: Floats) -> Floats:
            ln_joint = likelihood.ln_ratio(np.zeros(1, dtype=np.intp), x) + prior.ln_density(x)
            return np.asarray(np.exp(ln_joint - integral.ln_total[0]))

        # Simpson's rule on each step of the grid gives the distribution function and the mean.
        both = _with_midpoints(_grid(integral))
        density, (value, ln_slope) = density_at(both), _natural(both, prior)
        steps = _simpson(both, density)
        below = np.append(0, steps.cumsum()) / steps.sum()
        mean = float(_simpson(both, density * value).sum() / steps.sum())
        if not math.isfinite(mean):
            raise EvidenceError("The posterior is too narrow, or too far out, to compute.")
        x, density, value, ln_slope = both[::2], density[::2], value[::2], ln_slope[::2]
        hdi = _shortest(value, below, np.log(density + 1e-300) - ln_slope, mass)

        # For drawing: drop the far tails, then widen evenly to show H0 and the prior around it.
        first, last = np.searchsorted(below, [2e-4, 1 - 2e-4])
        body = slice(max(first - 1, 0), last + 1)
        low, high = min(x[body][0], null), max(x[body][-1], null)
        margin = np.linspace(low - (high - low) / 5, high + (high - low) / 5, _MARGIN_POINTS)
        margin = margin.clip(prior.lower, prior.upper)
        margin = margin[(margin < x[body][0]) | (margin > x[body][-1])]
        shown = np.append(x[body], margin)
        grid, order = np.unique(_natural(shown, prior)[0], return_index=True)
        shown, height = shown[order], np.append(density[body], density_at(margin))[order]
        ln_slope = _natural(shown, prior)[1].clip(-300)
        heights = height * np.exp(-ln_slope), np.exp(prior.ln_density(shown) - ln_slope)
    return Posterior(grid, *heights, mean, float(np.interp(0.5, below, value)), hdi, name)


def _grid(integral: Integral) -> Floats:
    """Points across the panels that hold any mass, more of them where there is more."""
    order = np.argsort(integral.low)
    held = np.flatnonzero(integral.share[order] > 1e-13)
    order = order[held[0] : held[-1] + 1] if len(held) else order
    weights = np.nan_to_num(integral.share[order]) ** 0.25
    counts = 2 + (_POINTS * weights / max(weights.sum(), 1)).astype(int)
    edges = np.append(integral.low[order], integral.high[order[-1]])
    return np.interp(np.arange(counts.sum() + 1), np.append(0, counts.cumsum()), edges)


def _with_midpoints(x: Floats) -> Floats:
    return np.interp(np.arange(2 * len(x) - 1) / 2, np.arange(len(x)), x)


def _simpson(x: Floats, y: Floats) -> Floats:
    return (x[2::2] - x[:-2:2]) * (y[:-2:2] + 4 * y[1::2] + y[2::2]) / 6


def _natural(x: Floats, prior: densities.Density) -> tuple[Floats, Floats]:
    """The parameter itself at x, and ln of its derivative there."""
    if prior.scale == "logit":
        return np.exp(-np.logaddexp(0, -x)), -2 * densities.ln_cosh(x / 2) - math.log(4)
    if prior.scale == "fisher":
        return np.tanh(x), -2 * densities.ln_cosh(x)
    return x, np.zeros_like(x)


def _shortest(value: Floats, below: Floats, ln_height: Floats, mass: float) -> tuple[float, float]:
    """The shortest interval holding `mass`: its ends are equally high, or one is at a bound."""
    starts = np.append(below[below < 1 - mass], 1 - mass)
    lows, highs = np.interp(starts, below, value), np.interp(starts + mass, below, value)
    lows[0], highs[-1] = value[0], value[-1]
    best = int(np.argmin(highs - lows))
    # The width is flat near its least, so finish by matching the heights of the two ends.
    tilt = np.interp(starts, below, ln_height) - np.interp(starts + mass, below, ln_height)
    crossings = np.flatnonzero((tilt[:-1] < 0) & (tilt[1:] >= 0))
    if 0 < best < len(starts) - 1 and len(crossings):
        i = crossings[np.argmin(abs(crossings - best))]
        start = np.interp(0, tilt[i : i + 2], starts[i : i + 2])
        low, high = np.interp([start, start + mass], below, value)
        return float(low), float(high)
    return float(lows[best]), float(highs[best])
