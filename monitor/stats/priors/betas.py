"""The beta prior on a proportion, and the stretched beta on a correlation."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
import scipy

from monitor.stats.densities import FISHER, LOGIT, Density, ln_cosh, ln_powers, logit, tested_range
from monitor.stats.priors.prior import Prior, Route, parameter
from monitor.stats.quadrature import Floats, integrate
from monitor.stats.reference import Reference
from monitor.stats.summary import EvidenceError, Summary
from monitor.stats.tails import ln_half_beta

_AROUND_PEAK = np.array([-20, -8, -4, -2, 0, 2, 4, 8, 20])
_JEFFREYS = Reference(
    "Jeffreys, 1961",
    "Jeffreys, H. (1961). *Theory of probability* (3rd ed.). Oxford University Press.",
)
_LY = Reference(
    "Ly et al., 2016",
    "Ly, A., Verhagen, J., & Wagenmakers, E.-J. (2016). Harold Jeffreys's default Bayes "
    "factor hypothesis tests: Explanation, extension, and application in psychology. "
    "*Journal of Mathematical Psychology, 72*, 19–32. "
    "https://doi.org/10.1016/j.jmp.2015.06.004",
)


@dataclass(frozen=True)
class Beta(Prior):
    """Beta(a, b) on the proportion of successes."""

    a: float = parameter("The first shape.", positive=True)
    b: float = parameter("The second shape.", positive=True)
    family = "beta"
    fits = ("proportion",)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.a + self.b > 1e8:  # beyond it, rounding in ln Γ shows in the Bayes factor
            raise EvidenceError("The prior's a and b are too large to compute with.")

    def describe(self) -> str:
        return f"beta (a {self.a:g}, b {self.b:g})"

    def prose(self) -> str:
        if self.a == self.b == 1:
            return "a uniform distribution of the proportion"
        return f"a beta distribution of the proportion, with shapes {self.a:g} and {self.b:g}"

    @property
    def reference(self) -> Reference:
        return _JEFFREYS

    def symmetric(self, null: float) -> bool:
        return self.a == self.b and null == 0.5

    def density(self, null: float, side: int) -> Density:
        a, b = self.a, self.b
        ln_mass = float(ln_beta_integral(np.array([a]), np.array([b]), null, side)[0])
        return Density(
            lambda x: ln_powers(x, a, b) - ln_mass,
            math.log(a / b),
            math.sqrt(1 / a + 1 / b),
            *tested_range(logit(null), side),
            LOGIT,
            logit(null),
        )

    @property
    def width(self) -> tuple[str, float]:
        return "width 2/(a + b)", 2 / (self.a + self.b)

    def stretched(self, factor: float) -> Self:
        return replace(self, a=self.a / factor, b=self.b / factor)

    def updated(self, n: int, mean: float) -> Self:
        successes = round(n * mean)
        return replace(self, a=self.a + successes, b=self.b + n - successes)

    def route(self, null: float, side: int) -> Route:
        return Route(partial(self._ln_bf10, null, side), 256 if side else 1 << 16)

    def _ln_bf10(self, null: float, side: int, data: Summary) -> Floats:
        hits, misses = data.mean * data.n, (1 - data.mean) * data.n
        a, b = self.a + np.append(hits, 0), self.b + np.append(misses, 0)  # last: the prior
        mass = ln_beta_integral(a, b, null, side)
        found: Floats = mass[:-1] - mass[-1] - hits * np.log(null) - misses * np.log1p(-null)
        return found


@dataclass(frozen=True)
class StretchedBeta(Prior):
    """Beta(1/kappa, 1/kappa) stretched over correlations from -1 to 1; kappa 1 is uniform."""

    kappa: float = parameter("The width; 1 is uniform.", positive=True)
    family = "stretched-beta"
    fits = ("correlation",)
    no_follow_up = (
        "A correlation's prior is always centred on 0, so it cannot hold a posterior. "
        "Give the follow-up a one-sided `alternative` instead."
    )

    def describe(self) -> str:
        return f"stretched beta (kappa {self.kappa:.4g})"

    def prose(self) -> str:
        uniform = ", which is uniform" if self.kappa == 1 else ""
        return f"a stretched beta distribution of width {self.kappa:.4g}{uniform}"

    @property
    def reference(self) -> Reference:
        return _LY

    def symmetric(self, null: float) -> bool:
        return True

    def density(self, null: float, side: int) -> Density:
        power = 2 / self.kappa
        ln_mass = ln_half_beta(power / 2) - abs(side) * math.log(2)
        return Density(
            lambda z: -power * ln_cosh(z) - ln_mass,
            0.0,
            min(1.0, power**-0.5),
            *tested_range(0.0, side),
            FISHER,
        )

    @property
    def width(self) -> tuple[str, float]:
        return "kappa", self.kappa

    def stretched(self, factor: float) -> Self:
        return replace(self, kappa=self.kappa * factor)


def ln_beta_integral(a: Floats, b: Floats, null: float, side: int) -> Floats:
    """ln ∫ p^(a−1) (1 − p)^(b−1) dp over the tested side of `null`."""
    if not side:
        return np.asarray(scipy.special.betaln(a, b))
    # On the logit scale it is concave, so its peak on this side is the mode or else the null.
    edge = logit(null)
    peak = edge + side * np.maximum(side * (np.log(a / b) - edge), 0)
    p = np.exp(-np.logaddexp(0, -peak))
    width = 1 / (abs(a - (a + b) * p) + np.sqrt((a + b) * p * (1 - p)) + 1)
    out = peak + side * (40 * width + 40 / (b if side > 0 else a))
    breaks = np.column_stack(
        [np.full(len(a), edge), peak[:, None] + np.outer(width, _AROUND_PEAK), out]
    )
    breaks = np.sort(np.maximum(breaks, edge) if side > 0 else np.minimum(breaks, edge))
    return integrate(lambda rows, x: ln_powers(x, a[rows], b[rows]), breaks)
