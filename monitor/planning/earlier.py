"""Looking-time priors fitted to earlier experiments (Csibra et al. 2016, Appendices A to C)."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy

from monitor.errors import UsageError
from monitor.stats.quadrature import Floats

_LOG10_E = math.log10(math.e)
_DIRICHLET = 0.02  # the paper's Dirichlet(1.02) on the weights
_ASSUMED_R = 0.386  # the paper's correlation of log looking times where no t is reported
FEWEST = 3


@dataclass(frozen=True)
class Experiment:
    """The mean and SD of n infants' differences of base-10 log looking times."""

    n: float
    mean: float
    sd: float

    def __post_init__(self) -> None:
        if not 2 <= self.n <= 1e6 or self.n != int(self.n):
            raise UsageError(f"n is {self.n:g}; it must be a whole number from 2 to 1,000,000.")
        if not (abs(self.mean) <= 3 and 1e-6 <= self.sd <= 3):
            raise UsageError(
                f"a mean of {self.mean:g} with an SD of {self.sd:g} is not a difference of "
                "log10 looking times. For raw times give mean1, sd1, mean2 and sd2."
            )

    @classmethod
    def from_raw(
        cls, n: float, mean1: float, sd1: float, mean2: float, sd2: float, t: float | None = None
    ) -> "Experiment":
        """From raw looking times in two conditions and their paired t (Appendices A and B)."""
        if not all(1e-9 < value < 1e12 for value in (mean1, sd1, mean2, sd2)):
            raise UsageError("raw means and SDs of looking times must be above 0.")
        r = _ASSUMED_R
        if t and mean1 != mean2:
            sd_of_differences = math.sqrt(max(n, 0)) * (mean1 - mean2) / t
            raw_r = (sd1**2 + sd2**2 - sd_of_differences * sd_of_differences) / (2 * sd1 * sd2)
            if not abs(raw_r) <= 1.05:  # a little room for rounded figures
                raise UsageError(
                    f"t = {t:g} implies a correlation of {raw_r:.2f} between the conditions. "
                    "Check that the SDs are not standard errors, or leave t empty."
                )
            r = 0.8177 * max(-1, min(raw_r, 1)) + 0.0414
        (m1, s1), (m2, s2) = _log_moments(mean1, sd1), _log_moments(mean2, sd2)
        return cls(n, m1 - m2, math.sqrt(s1**2 + s2**2 - 2 * r * s1 * s2))


def _log_moments(mean: float, sd: float) -> tuple[float, float]:
    spread = math.log10(1 + (sd / mean) ** 2)
    return math.log10(mean) - spread / 2, math.sqrt(_LOG10_E * spread)


class Fit(NamedTuple):
    """A fitted model. `bic` is log10 L - (k/2) log10(experiments): higher is better."""

    family: str
    parameters: dict[str, float]
    null_share: float  # of experiments with no effect
    log10_likelihood: float
    bic: float

    @property
    def effect_size(self) -> float:
        """How large the fitted effects are. Each model's first parameter says so."""
        return next(iter(self.parameters.values()))


class _Data:
    def __init__(self, experiments: Sequence[Experiment], scale: float) -> None:
        self.n, self.m, sd = np.array([(e.n, e.mean, e.sd) for e in experiments], float).T
        self.squares = (self.n - 1) * sd**2
        self.scale = scale
        shape = (self.n - 1) / 2
        self._constant = (
            shape * np.log(self.squares / 2) - 2 * np.log(sd) - scipy.special.gammaln(shape)
        )

    def ln_density(self, mean: float, variance: float, between: float = 0.0) -> Floats:
        """Of each experiment's mean (normal) and sample variance (gamma)."""
        of_mean = variance / self.n + between
        normal = np.log(2 * np.pi * of_mean) + (self.m - mean) ** 2 / of_mean
        gamma = (self.n - 1) * math.log(variance) + self.squares / variance
        return np.asarray(self._constant - (normal + gamma) / 2)

    def variance(self, weight: Floats | float, errors: Floats) -> float:
        """The most probable variance under an inverse-gamma(1, scale) prior."""
        squares = np.sum(weight * (self.squares + self.n * errors))
        return float((squares + 2 * self.scale) / (np.sum(weight * self.n) + 4))


_Point = tuple[float, ...]
_Model = tuple[Callable[[_Point], list[Floats]], Callable[[_Point, Floats], _Point]]


def _fixed(data: _Data) -> _Model:
    """Means 0, +mu and -mu with one variance."""

    def densities(point: _Point) -> list[Floats]:
        return [data.ln_density(sign * point[0], point[1]) for sign in (0, 1, -1)]

    def update(point: _Point, w: Floats) -> _Point:
        mu = np.sum((w[1] - w[2]) * data.n * data.m) / max(np.sum((w[1] + w[2]) * data.n), 1e-300)
        errors = w[0] * data.m**2 + w[1] * (data.m - mu) ** 2 + w[2] * (data.m + mu) ** 2
        return float(mu), data.variance(1.0, errors)

    return densities, update


def _variable(data: _Data) -> _Model:
    """No effect with one variance, or a normally distributed effect with another."""

    def densities(point: _Point) -> list[Floats]:
        return [data.ln_density(0, point[2]), data.ln_density(0, point[1], point[0])]

    def update(point: _Point, w: Floats) -> _Point:
        between, within, _ = point
        shrink = between / (between + within / data.n)
        effect, doubt = shrink * data.m, shrink * within / data.n
        return (
            float(np.sum(w[1] * (effect**2 + doubt)) / max(w[1].sum(), 1e-300)),
            data.variance(w[1], (data.m - effect) ** 2 + doubt),
            data.variance(w[0], data.m**2),
        )

    return densities, update


def _em(model: _Model, point: _Point) -> tuple[float, _Point, float]:
    """ln likelihood, parameters and the null's weight at the mode that `point` leads to."""
    densities, update = model
    weights = np.ones(len(densities(point)))
    for _ in range(2000):
        joint = np.log(weights / weights.sum())[:, None] + densities(point)
        each = np.logaddexp.reduce(joint)
        membership = np.exp(joint - each)
        previous, point = point, update(point, membership)
        weights = membership.sum(axis=1) + _DIRICHLET
        if max(abs(a - b) for a, b in zip(previous, point, strict=True)) < 1e-9:
            break
    return float(each.sum()), point, float(weights[0] / weights.sum())


def fit_priors(experiments: Sequence[Experiment], *, variance_prior: float = 0.01) -> list[Fit]:
    """Both models fitted by EM, the better first.

    `variance_prior` is the scale of the inverse-gamma prior on each variance. The paper's 1
    swamps the few experiments of one lab.
    """
    if len(experiments) < FEWEST:
        raise UsageError(
            f"Fitting needs at least {FEWEST} experiments; found {len(experiments)}. With fewer, "
            "use the published prior: {family: csibra-fixed, mean: 0.2, sd: 0.3}."
        )
    if not all(isinstance(each, Experiment) for each in experiments):
        raise UsageError("Give each experiment as Experiment(n, mean, sd).")
    if not 1e-9 <= variance_prior <= 100:
        raise UsageError(f"--variance-prior is {variance_prior:g}. Give 1e-9 to 100.")
    data = _Data(experiments, variance_prior)
    pooled = data.variance(1.0, np.zeros(len(experiments)))
    sizes = np.quantile(abs(data.m), [0.5, 0.75, 1]) + 0.01

    def fit(family: str, ln_l: float, null_share: float, **parameters: float) -> Fit:
        penalty = 4 / 2 * math.log10(len(experiments))  # both have four parameters, with weights
        return Fit(family, parameters, null_share, ln_l * _LOG10_E, ln_l * _LOG10_E - penalty)

    ln_l, (mu, variance), null = max(_em(_fixed(data), (size, pooled)) for size in sizes)
    fixed = fit("csibra-fixed", ln_l, null, mean=abs(mu), sd=math.sqrt(variance))
    ln_l, variances, null = max(
        _em(_variable(data), (sizes[1] ** 2, pooled * ratio, pooled / ratio))
        for ratio in (0.6, 1, 1.6)
    )
    effect_sd, sd_h1, sd_h0 = map(math.sqrt, variances)
    variable = fit("csibra-variable", ln_l, null, effect_sd=effect_sd, sd_h1=sd_h1, sd_h0=sd_h0)
    return sorted([fixed, variable], key=lambda found: -found.bic)
