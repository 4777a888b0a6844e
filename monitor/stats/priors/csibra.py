"""The two models of infants' log10 looking times by Csibra et al. (2016)."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from monitor.stats.densities import Density
from monitor.stats.priors.bells import Normal
from monitor.stats.priors.prior import Direction, Prior, Route, parameter
from monitor.stats.quadrature import Floats
from monitor.stats.reference import Reference
from monitor.stats.summary import EvidenceError, Summary

CSIBRA = Reference(
    "Csibra et al., 2016",
    "Csibra, G., Hernik, M., Mascaro, O., Tatone, D., & Lengyel, M. (2016). Statistical "
    "treatment of looking-time data. *Developmental Psychology, 52*(4), 521–536.",
)


class _LookingTimes(Prior):
    fits = ("mean",)
    closed_form = True
    log10_times = True
    no_follow_up = None

    @property
    def reference(self) -> Reference:
        return CSIBRA

    def route(self, null: float, side: int) -> Route:
        return Route(lambda data: self._ln_bf10(data.n, data.mean - null, data.sd), 1 << 16)

    def _ln_bf10(self, n: Floats, mean: Floats, sd: Floats) -> Floats:
        raise NotImplementedError


@dataclass(frozen=True)
class CsibraFixed(_LookingTimes):
    """Csibra et al. (2016), Eq. 1: log10 differences have a known `sd`, and `mean` under H1."""

    mean: float = parameter("The mean log10 difference under H1.")
    sd: float = parameter("The SD of log10 differences.", positive=True)
    family = "csibra-fixed"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.mean == 0:
            raise EvidenceError("A fixed effect of 0 is H0 itself. Give the mean H1 predicts.")

    @property
    def point(self) -> float:
        return self.mean

    def describe(self) -> str:
        return f"Csibra et al.'s fixed effect (mean {self.mean:g}, SD {self.sd:g})"

    def prose(self) -> str:
        return (
            f"a fixed effect of {self.mean:g} on base-10 log looking times, with a known SD of "
            f"{self.sd:g}"
        )

    @property
    def width(self) -> tuple[str, float]:
        return "effect", abs(self.mean)

    def stretched(self, factor: float) -> Self:
        return replace(self, mean=self.mean * factor)

    def mirrored(self) -> Self:
        return self.stretched(-1)

    def usual_sds(self) -> tuple[float, ...]:
        return self.sd, *(float(f"{self.sd * k / 3:.3g}") for k in (2, 4))

    def _ln_bf10(self, n: Floats, mean: Floats, sd: Floats) -> Floats:
        return n * self.mean * (mean - self.mean / 2) / self.sd**2


@dataclass(frozen=True)
class CsibraVariable(_LookingTimes):
    """Csibra et al. (2016), Eq. 2; `full` also weighs the sample variance (their Appendix D)."""

    effect_sd: float = parameter("The SD of true effects.", positive=True)
    sd_h1: float = parameter("The SD of differences under H1.", positive=True)
    sd_h0: float = parameter("The SD of differences under H0.", positive=True)
    full: bool = parameter("Use the sample variance too (Appendix D).", False)
    family = "csibra-variable"

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.full, bool):
            raise EvidenceError(f"The prior's `full` is true or false, not {self.full!r}.")

    @property
    def direction(self) -> Direction:
        return "two-sided"

    def describe(self) -> str:
        return (
            f"Csibra et al.'s variable effect (effect SD {self.effect_sd:g}, SD {self.sd_h1:g} "
            f"under H1 and {self.sd_h0:g} under H0{', full form' if self.full else ''})"
        )

    def prose(self) -> str:
        full = ", against which the sample variance is weighed too" if self.full else ""
        return (
            f"a normal distribution of effects on base-10 log looking times, centred on 0 with SD "
            f"{self.effect_sd:g}, with known SDs of {self.sd_h1:g} under H1 and {self.sd_h0:g} "
            f"under H0{full}"
        )

    def symmetric(self, null: float) -> bool:
        return True

    def density(self, null: float, side: int) -> Density:
        return Normal(self.effect_sd).density(null, side)

    @property
    def width(self) -> tuple[str, float]:
        return "effect SD", self.effect_sd

    def stretched(self, factor: float) -> Self:
        return replace(self, effect_sd=self.effect_sd * factor)

    def check_side(self, alternative: Direction) -> None:
        raise EvidenceError("The csibra-variable model is two-sided. Remove `alternative`.")

    @property
    def needs_sd(self) -> bool:
        return self.full

    def spread(self, data: Summary) -> tuple[Any, Any]:
        return self.sd_h1, None

    def usual_sds(self) -> tuple[float, ...]:
        sds = (self.sd_h0, self.sd_h1, self.sd_h1 * 4 / 3)
        return tuple(dict.fromkeys(float(f"{sd:.4g}") for sd in sds))

    def assumed_sds(self) -> tuple[float, ...]:
        return self.sd_h0, self.sd_h1

    def _ln_bf10(self, n: Floats, mean: Floats, sd: Floats) -> Floats:
        h1, h0 = self.sd_h1**2, self.sd_h0**2
        spread = h1 + n * self.effect_sd**2
        found: Floats = ((1 / h0 - 1 / spread) * n * mean**2 - np.log(spread / h0)) / 2
        if self.full:  # the ratio of the two gamma densities of s²
            found += (n - 1) / 2 * ((1 / h0 - 1 / h1) * sd**2 - math.log(h1 / h0))
        return found
