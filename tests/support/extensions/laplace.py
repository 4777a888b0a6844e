"""A Laplace prior on the effect size."""

import math
from dataclasses import dataclass, replace

from monitor.stats.densities import Density, tested_range
from monitor.stats.priors.effect import EffectPrior
from monitor.stats.priors.prior import parameter


@dataclass(frozen=True)
class Laplace(EffectPrior):
    """Effects become exponentially less likely with their distance from 0."""

    spread: float = parameter("The mean distance from 0.", positive=True)
    family = "laplace"

    def describe(self):
        return self.in_words("Laplace", f"spread {self.spread:g}")

    def symmetric(self, null):
        return True

    def density(self, null, side):
        ln_mass = math.log(self.spread if side else 2 * self.spread)
        return Density(
            lambda x: -abs(x) / self.spread - ln_mass, 0.0, self.spread, *tested_range(0.0, side)
        )

    @property
    def width(self):
        return "spread", self.spread

    def stretched(self, factor):
        return replace(self, spread=self.spread * factor)
