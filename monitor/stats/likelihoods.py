"""What a Summary says of a mean, a difference of means, a proportion or a correlation."""

import math
from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
import scipy

from monitor.stats.densities import Likelihood, ln_cosh, ln_powers, logit
from monitor.stats.mixtures import ln_likelihood_ratio
from monitor.stats.priors.prior import Prior
from monitor.stats.quadrature import Floats, Picked
from monitor.stats.summary import EvidenceError, Summary, Sums

MAX_T = 1e15

# Whether it is met, for one summary or an array of them, and what to say of `data` if not.
Requirement = tuple[Any, str]
_ORDINARY_MEAN = "The mean or t is not a number that can be computed with."


class Statistic:
    """One of the four, with H0's value and the prior that it is to meet."""

    name: ClassVar[str]  # as `Prior.fits` has it
    parameter: str  # what the prior and the posterior are about, in words
    usual_null: ClassVar[float] = 0.0
    grouped: ClassVar[bool] = False
    least_n = 1
    batch = 128  # cases whose integrals fit in the processor's cache together

    def __init__(self, prior: Prior, null: float) -> None:
        self.prior, self.null = prior, null

    @staticmethod
    def summarise(sums: Sums) -> Summary:
        """The sufficient statistics; those that do not exist yet are NaN."""
        first = sums.groups[0]
        sd = math.sqrt(first.spread / (first.n - 1)) if first.n > 1 else math.nan
        return Summary(first.n, first.mean if first.n else math.nan, sd)

    def requirements(self, data: Summary) -> Iterator[Requirement]:
        """What data of a sufficient size must meet to have a Bayes factor."""
        raise NotImplementedError

    def likelihood(self, data: Summary) -> Likelihood:
        """The likelihood of `data`, whose fields are one-dimensional arrays."""
        raise NotImplementedError

    def t(self, data: Summary) -> float | None:
        """The t statistic, or None where there is none."""
        return None


class Mean(Statistic):
    """The mean of normal scores."""

    name = "mean"

    def __init__(self, prior: Prior, null: float) -> None:
        super().__init__(prior, null)
        self.parameter = "difference"
        if prior.standardised:  # each value of its likelihood is itself an integral
            self.parameter, self.batch = "effect size", 8
        self.least_n = 3 if self.grouped else 2 if prior.needs_sd else 1

    def requirements(self, data: Summary) -> Iterator[Requirement]:
        yield abs(data.mean) < 1e100, _ORDINARY_MEAN
        if self.prior.needs_sd:
            sd = math.nan if data.sd is None else data.sd
            yield (sd >= 0) & (sd < 1e100), "This prior needs the SD, as a number above 0."
            varied = (sd > 1e-100) & (abs(data.mean - self.null) * data.size**0.5 <= MAX_T * sd)
            yield varied, "The scores have no variance: they are all equal."

    def likelihood(self, data: Summary) -> Likelihood:
        effect, root = data.mean - self.null, np.sqrt(data.size)
        if self.prior.standardised:
            return _standardised(effect / data.sd * root, data.df, root)
        sd, df = self.prior.spread(data)
        return of_estimate(effect, sd / root, df)

    def t(self, data: Summary) -> float | None:
        if data.df < 1 or data.sd is None or not 0 < data.sd < math.inf:
            return None
        t = float((data.mean - self.null) / data.sd * math.sqrt(data.size))
        return t if math.isfinite(t) else None


class TwoMeans(Mean):
    """The difference between the means of two groups with one variance."""

    name = "difference of means"
    grouped = True

    @staticmethod
    def summarise(sums: Sums) -> Summary:
        first, other = sums.groups
        df = first.n + other.n - 2
        sd = math.sqrt((first.spread + other.spread) / df) if df > 0 else math.nan
        mean = first.mean - other.mean if first.n and other.n else math.nan
        return Summary(first.n, mean, sd, other.n)


class Proportion(Statistic):
    """The share of successes. Its likelihood is a function of the log odds."""

    name = parameter = "proportion"
    usual_null = 0.5

    def __init__(self, prior: Prior, null: float) -> None:
        super().__init__(prior, null)
        if not 0 < null < 1:
            raise EvidenceError(f"`against` must lie between 0 and 1, not {null:g}.")

    def requirements(self, data: Summary) -> Iterator[Requirement]:
        yield abs(data.mean) < 1e100, _ORDINARY_MEAN
        possible = (data.mean >= 0) & (data.mean <= 1)
        yield possible, "The number of successes must lie between 0 and n."

    def likelihood(self, data: Summary) -> Likelihood:
        hits, misses = data.mean * data.n, (1 - data.mean) * data.n
        at_null = ln_powers(logit(self.null), hits, misses)
        return Likelihood(
            lambda rows, x: ln_powers(x, hits[rows], misses[rows]) - at_null[rows],
            np.log((hits + 0.5) / (misses + 0.5)),
            np.sqrt(1 / (hits + 0.5) + 1 / (misses + 0.5)),
        )


class Correlation(Statistic):
    """Pearson's r. Its likelihood is a function of z = atanh ρ."""

    name = parameter = "correlation"
    least_n = 3

    def __init__(self, prior: Prior, null: float) -> None:
        super().__init__(prior, null)
        if null:
            raise EvidenceError("A correlation is tested against 0. Remove `against`.")

    @staticmethod
    def summarise(sums: Sums) -> Summary:
        first = Statistic.summarise(sums)
        spread = math.sqrt(sums.groups[0].spread) * math.sqrt(sums.second.spread)
        r = max(-1.0, min(1.0, sums.products / spread)) if 0 < spread < math.inf else None
        return Summary(first.n, first.mean, first.sd, r=r)

    def requirements(self, data: Summary) -> Iterator[Requirement]:
        known = data.r is not None
        yield known, "One of the two measures has no variance, so there is no correlation."
        yield abs(data.r) <= 1, "A correlation lies between -1 and 1, not {data.r:g}."
        imperfect = abs(data.r) <= 1 - 1e-14
        yield imperfect, "The correlation is perfect: there is no variance about the line."

    def likelihood(self, data: Summary) -> Likelihood:
        return _correlation(data.r, data.n)

    def t(self, data: Summary) -> float | None:
        if data.r is None or data.n < 3 or not abs(data.r) < 1:
            return None
        return float(data.r * math.sqrt((data.n - 2) / (1 - data.r * data.r)))


def _standardised(t: Floats, df: Floats, root: Floats) -> Likelihood:
    return Likelihood(
        lambda rows, effect: ln_likelihood_ratio(t[rows], df[rows], effect * root[rows]),
        t / root,
        np.sqrt(1 + t * t / (2 * df)) / root,
        heavy=False,
    )


def of_estimate(mean: Floats, error: Floats, df: Floats | None) -> Likelihood:
    """Where (mean − effect) / error is t distributed, or normal where there is no df."""

    def ln_kernel(rows: Picked, effect: Floats | float) -> Floats:
        square: Floats = ((mean[rows] - effect) / error[rows]) ** 2
        return -square / 2 if df is None else -(df[rows] + 1) / 2 * np.log1p(square / df[rows])

    return Likelihood(lambda rows, x: ln_kernel(rows, x) - ln_kernel(rows, 0.0), mean, error)


def _correlation(r: Floats, n: Floats) -> Likelihood:
    """Hotelling's (1953) exact density of r, as a function of z = atanh ρ."""
    seen = np.arctanh(r)

    def ln_kernel(rows: Picked, z: Floats) -> Floats:
        series = _ln_hypergeometric(n[rows] - 0.5, (1 + r[rows] * np.tanh(z)) / 2)
        return series - ln_cosh(z) / 2 - (n[rows] - 1.5) * ln_cosh(z - seen[rows])

    at_null = _ln_hypergeometric(n - 0.5, np.full_like(n, 0.5)) - (n - 1.5) * ln_cosh(seen)
    return Likelihood(
        lambda rows, z: ln_kernel(rows, z) - at_null[rows], seen, 1 / np.sqrt(n - 2), heavy=False
    )


def _ln_hypergeometric(c: Floats, x: Floats) -> Floats:
    """ln ₂F₁(½, ½; c; x). SciPy's fails for large c near x = 1, where the series is quick."""
    j = np.arange(15)
    coefficients = ((j + 0.5) ** 2 / (j + 1) / np.add.outer(c, j)).cumprod(axis=-1)
    series = np.polynomial.polynomial.polyval(x, np.moveaxis(coefficients, -1, 0), tensor=False)
    total: Floats = np.asarray(1 + x * series)
    if (c < 20).any():
        small = np.broadcast_to(c < 20, x.shape)
        total[small] = scipy.special.hyp2f1(0.5, 0.5, np.broadcast_to(c, x.shape)[small], x[small])
    return np.log(total)
