"""ln BF10 for any model, by the fastest route that is exact for it."""

import math
from collections.abc import Callable
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

from monitor.stats import densities, mixtures
from monitor.stats.model import MAX_N, MAX_T, Model, Summary
from monitor.stats.priors import (
    Beta,
    Cauchy,
    CsibraFixed,
    CsibraVariable,
    EvidenceError,
    Normal,
    Point,
    Prior,
    StudentT,
)
from monitor.stats.quadrature import Floats

_Route = Callable[[Model, Summary], Floats]


def one_ln_bf10(model: Model, summary: Summary) -> float:
    """ln BF10 for one summary of plain numbers. Raises EvidenceError if there is none."""
    model.check(summary)
    if _is_centred(model.prior) and model.standardised and not model.side:
        size = summary.size
        t = (summary.mean - model.null) / summary.sd * math.sqrt(size)
        return mixtures.one_ln_centred_bf10(model.prior, t, summary.df, size)
    with np.errstate(all="ignore"):
        found = float(_route(model)[0](model, columns(summary)[0])[0])
    if not math.isfinite(found):
        raise EvidenceError("The data and the prior are too far apart in scale to compute with.")
    return found


def ln_bf10(model: Model, summary: Summary) -> Floats:
    """ln BF10 for a summary whose fields broadcast; NaN wherever `model.ln_bf10` would raise."""
    data, shape = columns(summary)
    result = np.full(len(data.n), np.nan)
    route, batch = _route(model)
    with np.errstate(all="ignore"):
        usable = np.flatnonzero(_computable(model, data))
        # Cases of like size share a grid, and small batches stay in the processor's cache.
        if route is not _closed_form:
            usable = usable[np.argsort(data.df[usable], kind="stable")]
        for start in range(0, len(usable), batch):
            rows = usable[start : start + batch]
            part = Summary(*(None if x is None else x[rows] for x in _fields(data)))
            result[rows] = route(model, part)
    result[np.isinf(result)] = np.nan
    return result.reshape(shape)


def _fields(summary: Summary) -> tuple[Any, ...]:
    return summary.n, summary.mean, summary.sd, summary.n2, summary.r


def columns(summary: Summary) -> tuple[Summary, tuple[int, ...]]:
    """The summary as flat arrays of one length, and the shape that its fields broadcast to."""
    given = [np.asarray(np.nan if x is None else x, dtype=np.float64) for x in _fields(summary)]
    shape = np.broadcast(*given).shape
    n, mean, sd, n2, r = (
        (x if x.shape == shape else np.broadcast_to(x, shape)).ravel() for x in given
    )
    return Summary(n, mean, sd, None if summary.n2 is None else n2, r), shape


def _computable(model: Model, data: Summary) -> NDArray[np.bool_]:
    """Where `Model.check`, which gives the reasons, would pass."""
    sizes = np.array([data.n] if data.n2 is None else [data.n, data.n2])
    good: NDArray[np.bool_] = np.asarray(sizes.sum(axis=0) >= model.least_n)
    good &= ((sizes >= 1) & (sizes <= MAX_N) & (sizes == np.floor(sizes))).all(axis=0)
    good &= (data.n2 is not None) == (model.test == "two-sample")
    if model.test == "correlation":
        good &= abs(data.r) <= 1 - 1e-14
    elif model.test == "binomial":
        good &= (data.mean >= 0) & (data.mean <= 1)
    else:
        good &= abs(data.mean) < 1e100
    if model.needs_sd:
        good &= (data.sd > 1e-100) & (data.sd < 1e100)
        good &= abs(data.mean - model.null) * np.sqrt(data.size) <= MAX_T * data.sd
    return good


def _is_mixture(prior: Prior) -> TypeGuard[Cauchy | StudentT]:
    return isinstance(prior, Cauchy | StudentT) and prior.df <= mixtures.MOST_DF


def _is_centred(prior: Prior) -> TypeGuard[Cauchy | StudentT]:
    return _is_mixture(prior) and not prior.location


def _route(model: Model) -> tuple[_Route, int]:
    """How to compute this model's Bayes factor, and for how many cases at a time."""
    prior = model.prior
    if isinstance(prior, CsibraFixed | CsibraVariable | Beta):
        return _closed_form, 256 if isinstance(prior, Beta) and model.side else 1 << 16
    if isinstance(prior, Point):
        return _point, 2048
    # A prior centred on the untested side is all edge, which suits the adaptive route better.
    if model.standardised and model.side * getattr(prior, "location", 0) >= 0:
        if isinstance(prior, Normal):
            return _gaussian, 1024
        if _is_mixture(prior):
            return _gaussian, 256 if _is_centred(prior) else 16
    return _adaptive, 8 if model.standardised else 128


def _adaptive(model: Model, data: Summary) -> Floats:
    likelihood = densities.likelihood_of(model, data)
    return densities.marginal(likelihood, densities.density_of(model)).ln_total


def _point(model: Model, data: Summary) -> Floats:
    assert isinstance(model.prior, Point)
    effect = np.full(len(data.n), model.prior.location)
    return densities.likelihood_of(model, data).ln_ratio(np.arange(len(effect)), effect)


def _gaussian(model: Model, data: Summary) -> Floats:
    prior, side, df, size = model.prior, model.side, data.df, data.size
    assert isinstance(prior, Cauchy | Normal | StudentT)
    t: Floats = (data.mean - model.null) / data.sd * np.sqrt(size)
    if isinstance(prior, Normal):
        sign = side or 1
        mean, variance = sign * prior.location * np.sqrt(size), prior.scale**2 * size
        found = mixtures.ln_normal_bf10(sign * t, df, mean, variance, positive=side != 0)
    elif prior.location:
        found = mixtures.ln_mixture_bf10(prior, t, df, size, side)
    else:
        found = mixtures.ln_centred_bf10(prior, t, df, size, side)
    return found - densities.ln_side_mass(prior, side)


def _closed_form(model: Model, data: Summary) -> Floats:
    prior, n, mean = model.prior, data.n, data.mean - model.null
    if isinstance(prior, Beta):
        hits, misses = data.mean * n, (1 - data.mean) * n
        a, b = prior.a + np.append(hits, 0), prior.b + np.append(misses, 0)  # last: the prior
        mass = densities.ln_beta_integral(a, b, model.null, model.side)
        found = mass[:-1] - mass[-1] - hits * np.log(model.null) - misses * np.log1p(-model.null)
    elif isinstance(prior, CsibraFixed):  # Csibra et al. (2016), Eq. 1
        found = n * prior.mean * (mean - prior.mean / 2) / prior.sd**2
    else:  # their Eq. 2
        assert isinstance(prior, CsibraVariable)
        h1, h0 = prior.sd_h1**2, prior.sd_h0**2
        spread = h1 + n * prior.effect_sd**2
        found = ((1 / h0 - 1 / spread) * n * mean**2 - np.log(spread / h0)) / 2
        if prior.full:  # their Appendix D: the ratio of the two gamma densities of s²
            found += (n - 1) / 2 * ((1 / h0 - 1 / h1) * data.sd**2 - math.log(h1 / h0))
    return np.asarray(found, dtype=np.float64)
