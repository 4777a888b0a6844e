"""Priors on a mean or a difference of means: their common keys, the uniform and the point."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np

from monitor.stats.densities import Density, tested_range
from monitor.stats.priors.prior import Direction, Prior, direction_of, parameter
from monitor.stats.reference import Reference
from monitor.stats.summary import EvidenceError, Summary

_INFORMED = Reference(
    "Gronau et al., 2020",
    "Gronau, Q. F., Ly, A., & Wagenmakers, E.-J. (2020). Informed Bayesian *t*-tests. "
    "*The American Statistician, 74*(2), 137–143. "
    "https://doi.org/10.1080/00031305.2018.1562983",
)
_RAW = Reference(
    "Dienes, 2014",
    "Dienes, Z. (2014). Using Bayes to get the most out of non-significant results. "
    "*Frontiers in Psychology, 5*, Article 781. "
    "https://doi.org/10.3389/fpsyg.2014.00781",
)


@dataclass(frozen=True, kw_only=True)
class EffectPrior(Prior):
    """A prior on a difference in means: in SDs, or with `units="raw"` in the score's own units.

    A raw prior meets a t likelihood for the mean and its standard error, or a normal one.
    """

    units: Literal["standardised", "raw"] = parameter(
        "`raw` puts a prior on a mean in the scores' units, such as milliseconds.",
        "standardised",
        names={"standardized": "standardised"},
    )
    likelihood: Literal["t", "normal"] = parameter(
        "With raw units, the likelihood of the mean given its standard error.", "t"
    )
    fits = ("mean", "difference of means")
    no_follow_up = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.units not in ("standardised", "raw"):
            raise EvidenceError(f"A prior's units are standardised or raw, not {self.units!r}.")
        if self.likelihood not in ("t", "normal"):
            raise EvidenceError(f"A prior's likelihood is t or normal, not {self.likelihood!r}.")
        if self.likelihood == "normal" and self.units != "raw":
            raise EvidenceError("The normal likelihood is for raw priors: add `units: raw`.")

    def in_words(self, name: str, details: str) -> str:
        """The family's name and parameters, with any raw units."""
        raw = f" in raw units, {self.likelihood} likelihood" if self.units == "raw" else ""
        return f"{name} ({details}){raw}"

    def on_effect(self, distribution: str) -> str:
        """A distribution in prose, with what it is a distribution of."""
        if self.standardised:
            return f"{distribution}, on the standardised effect size"
        return f"{distribution}, in raw units, with a {self.likelihood} likelihood"

    @property
    def reference(self) -> Reference:
        return _INFORMED if self.standardised else _RAW

    @property
    def standardised(self) -> bool:
        return self.units != "raw"

    @property
    def needs_sd(self) -> bool:
        return True

    def spread(self, data: Summary) -> tuple[Any, Any]:
        return data.sd, None if self.likelihood == "normal" else data.df

    @property
    def typical_effect(self) -> float:
        """The size of effect that it expects."""
        return self.width[1]

    def usual_sds(self) -> tuple[float, ...]:
        if self.standardised:
            return ()
        # These make the typical effect a d of 0.5, 1 and 0.25.
        return tuple(float(f"{self.typical_effect * k:.3g}") for k in (2, 1, 4))


@dataclass(frozen=True)
class Uniform(EffectPrior):
    """Every effect from `lower` to `upper` is equally likely."""

    lower: float = parameter("The smallest effect.")
    upper: float = parameter("The largest effect.")
    family = "uniform"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.lower >= self.upper:
            raise EvidenceError(
                f"The prior's lower ({self.lower:g}) must be below its upper ({self.upper:g})."
            )

    @property
    def direction(self) -> Direction:
        return "two-sided" if self.lower < 0 < self.upper else direction_of(self.upper)

    def describe(self) -> str:
        return self.in_words("uniform", f"{self.lower:g} to {self.upper:g}")

    def prose(self) -> str:
        return self.on_effect(f"a uniform distribution from {self.lower:g} to {self.upper:g}")

    def symmetric(self, null: float) -> bool:
        return self.lower == -self.upper

    def density(self, null: float, side: int) -> Density:
        lower, upper = tested_range(0.0, side)
        lower, upper = max(lower, self.lower), min(upper, self.upper)
        flat = -math.log(upper - lower)
        return Density(lambda x: np.full_like(x, flat), lower, upper - lower, lower, upper)

    @property
    def width(self) -> tuple[str, float]:
        return "width", self.upper - self.lower

    @property
    def typical_effect(self) -> float:
        return max(abs(self.lower), abs(self.upper)) / 2

    def stretched(self, factor: float) -> Self:
        return replace(self, lower=self.lower * factor, upper=self.upper * factor)

    def mirrored(self) -> Self:
        return replace(self, lower=-self.upper, upper=-self.lower)


@dataclass(frozen=True)
class Point(EffectPrior):
    """The effect is exactly `location`."""

    location: float = parameter("The effect.")
    family = "point"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.location == 0:
            raise EvidenceError("A point prior at 0 is H0 itself. Give the effect H1 predicts.")

    @property
    def point(self) -> float:
        return self.location

    def describe(self) -> str:
        return self.in_words("point", f"at {self.location:g}")

    def prose(self) -> str:
        return self.on_effect(f"the single value {self.location:g}")

    @property
    def centre(self) -> float:
        return self.location

    @property
    def width(self) -> tuple[str, float]:
        return "effect", abs(self.location)

    def stretched(self, factor: float) -> Self:
        return replace(self, location=self.location * factor)

    def mirrored(self) -> Self:
        return self.stretched(-1)
