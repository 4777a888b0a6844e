"""The bell-shaped priors on an effect: Cauchy, normal and t."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Self

import numpy as np
import scipy

from monitor.stats import mixtures
from monitor.stats.densities import Density, tested_range
from monitor.stats.priors.effect import EffectPrior
from monitor.stats.priors.prior import Direction, Route, parameter
from monitor.stats.quadrature import Floats
from monitor.stats.reference import Reference
from monitor.stats.summary import EvidenceError, Summary
from monitor.stats.tails import ln_half_beta, ln_t_cdf

NAMED_SCALES = {"medium": math.sqrt(2) / 2, "wide": 1.0, "ultrawide": math.sqrt(2)}
_LOCATION = "The centre (default 0)."
_DEFAULT = Reference(
    "Rouder et al., 2009",
    "Rouder, J. N., Speckman, P. L., Sun, D., Morey, R. D., & Iverson, G. (2009). Bayesian "
    "*t* tests for accepting and rejecting the null hypothesis. *Psychonomic Bulletin & "
    "Review, 16*(2), 225–237. "
    "https://doi.org/10.3758/PBR.16.2.225",
)


@dataclass(frozen=True)
class Bell(EffectPrior):
    """A prior with a `scale` and a `location`."""

    scale: float = parameter(
        "The width. `medium`, `wide` and `ultrawide` are 0.707, 1 and 1.414.",
        positive=True,
        names=NAMED_SCALES,
    )

    if TYPE_CHECKING:  # each family declares it, so that it comes last among its arguments

        @property
        def location(self) -> float: ...

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.scale < 1e-9 * abs(self.location):  # no nodes fit across so narrow a peak
            raise EvidenceError("The prior's scale is tiny beside its location. Use a point prior.")

    def _details(self) -> str:
        location = f"location {self.location:g}, " if self.location else ""
        return f"{location}scale {self.scale:.4g}"

    @property
    def _scale(self) -> str:
        """As it was typed, or to three digits if it was named."""
        return f"{self.scale:.3g}" if self.scale in NAMED_SCALES.values() else f"{self.scale:g}"

    def _centred(self) -> str:
        return f"centred on {self.location:g} with"

    @property
    def centre(self) -> float:
        return self.location

    def symmetric(self, null: float) -> bool:
        return not self.location

    @property
    def width(self) -> tuple[str, float]:
        return "scale", self.scale

    @property
    def typical_effect(self) -> float:
        return max(abs(self.location), self.scale)

    def stretched(self, factor: float) -> Self:
        return replace(self, scale=self.scale * factor)

    def mirrored(self) -> Self:
        return replace(self, location=-self.location)  # type: ignore[call-arg]

    def density(self, null: float, side: int) -> Density:
        ln_mass = self._ln_side_mass(side) + math.log(self.scale)

        def ln_density(x: Floats) -> Floats:
            return self._ln_standard((x - self.location) / self.scale) - ln_mass

        return Density(ln_density, self.location, self.scale, *tested_range(0.0, side))

    def _ln_side_mass(self, side: int) -> float:
        """ln of its mass on the tested side of 0, never found as 1 minus the other side's."""
        if not side or not self.location:
            return -abs(side) * math.log(2)
        return self._ln_cdf(side * self.location / self.scale)

    def route(self, null: float, side: int) -> Route | None:
        # A prior centred on the untested side is all edge, which suits the general route better.
        if not self.standardised or side * self.location < 0 or not self._batch:
            return None
        return Route(partial(self._from_summary, null, side), self._batch)

    def _from_summary(self, null: float, side: int, data: Summary) -> Floats:
        t = (data.mean - null) / data.sd * np.sqrt(data.size)
        return self._from_t(t, data.df, data.size, side) - self._ln_side_mass(side)

    @property
    def _batch(self) -> int:
        """How many cases `_from_t` should get at once; 0 if it is of no use."""
        raise NotImplementedError

    def _from_t(self, t: Floats, df: Floats, size: Floats, side: int) -> Floats:
        """ln BF10, before it is divided by the prior's mass on the tested side."""
        raise NotImplementedError

    def _ln_standard(self, z: Floats) -> Floats:
        """ln of the density with location 0 and scale 1."""
        raise NotImplementedError

    def _ln_cdf(self, z: float) -> float:
        """ln of that density's mass below z."""
        raise NotImplementedError


@dataclass(frozen=True)
class Normal(Bell):
    """Normal with SD `scale`; a half-normal when the test is one-sided."""

    location: float = parameter(_LOCATION, 0.0)
    family = "normal"
    _batch = 1024

    def describe(self) -> str:
        return self.in_words("normal", self._details())

    def prose(self) -> str:
        return self.on_effect(f"a normal distribution {self._centred()} SD {self._scale}")

    def reaches(self, alternative: Direction) -> bool:
        side = 1 if alternative == "greater" else -1
        return side * self.location >= -38 * self.scale  # beyond it, the mass underflows

    def _from_t(self, t: Floats, df: Floats, size: Floats, side: int) -> Floats:
        mean, variance = self.location * np.sqrt(size), self.scale**2 * size
        return mixtures.ln_normal_bf10(t, df, mean, variance, side)

    def _ln_standard(self, z: Floats) -> Floats:
        return -(z * z + math.log(2 * math.pi)) / 2

    def _ln_cdf(self, z: float) -> float:
        return float(scipy.special.log_ndtr(z))


class _HeavyTailed(Bell):
    """A normal prior whose variance is itself inverse-gamma."""

    df: float

    @property
    def _batch(self) -> int:
        if self.df > mixtures.MOST_DF:
            return 0
        return 16 if self.location else 256

    def one_ln_bf10(self, data: Summary, null: float, side: int) -> float | None:
        if side or self.location or not (self.standardised and self._batch):
            return None
        size = data.size
        t = (data.mean - null) / data.sd * math.sqrt(size)
        return mixtures.one_ln_centred_bf10(self, t, data.df, size)

    def _from_t(self, t: Floats, df: Floats, size: Floats, side: int) -> Floats:
        compute = mixtures.ln_mixture_bf10 if self.location else mixtures.ln_centred_bf10
        return compute(self, t, df, size, side)

    def _ln_standard(self, z: Floats) -> Floats:
        df = self.df
        return -(df + 1) / 2 * np.log1p(z * z / df) - (ln_half_beta(df / 2) + math.log(df) / 2)

    def _ln_cdf(self, z: float) -> float:
        if self.df < 1:
            return math.log(scipy.special.stdtr(self.df, z))
        if (ln_mass := float(ln_t_cdf(np.array([self.df]), np.array([z]))[0])) < -690:
            raise EvidenceError(f"The prior, {self.describe()}, has no mass on the tested side.")
        return ln_mass


@dataclass(frozen=True)
class Cauchy(_HeavyTailed):
    """Cauchy; centred on 0 it gives the default (JZS) Bayes factor."""

    location: float = parameter(_LOCATION, 0.0)
    family = "cauchy"
    df = 1.0  # it is a t distribution with one degree of freedom

    def describe(self) -> str:
        return self.in_words("Cauchy", self._details())

    def prose(self) -> str:
        return self.on_effect(f"a Cauchy distribution {self._centred()} scale {self._scale}")

    @property
    def reference(self) -> Reference:
        return _DEFAULT if self.standardised and not self.location else super().reference


@dataclass(frozen=True)
class StudentT(_HeavyTailed):
    """Scaled and shifted Student t."""

    df: float = parameter("Degrees of freedom.", positive=True)
    location: float = parameter(_LOCATION, 0.0)
    family = "t"

    def describe(self) -> str:
        return self.in_words("t", f"{self._details()}, df {self.df:g}")

    def prose(self) -> str:
        degrees = f"{self.df:g} {'degree' if self.df == 1 else 'degrees'} of freedom"
        return self.on_effect(
            f"a t distribution {self._centred()} scale {self._scale} and {degrees}"
        )
