"""Simulated yes-or-no outcomes, for the binomial test."""

import math
from typing import TYPE_CHECKING

import numpy as np
import scipy

from monitor.stats.draws.simulation import Axis, Integers, Population
from monitor.stats.draws.sums import SumsSample, SumsSimulation
from monitor.stats.model import Model
from monitor.stats.observations import NO_BOUNDS, LnBounds
from monitor.stats.quadrature import Floats
from monitor.stats.summary import Summary

if TYPE_CHECKING:
    from monitor.stats.models.summary_kind import SummaryKind


class Successes(SumsSample):
    """Yes-or-no outcomes."""

    def __init__(self, chance: Floats) -> None:
        self.chance = chance.clip(1e-12, 1 - 1e-12)
        self.sizes = [0]
        self.successes = np.zeros(chance.size)
        self.cut: Floats | None = None

    def resume(self, seen: Summary) -> None:
        self.sizes = [seen.n]
        self.successes += round(seen.n * seen.mean)

    def observe(self, noise: Floats, rng: np.random.Generator, group: int) -> Floats:
        if self.cut is None:
            self.cut = -scipy.special.ndtri(self.chance)
        return (noise > self.cut).astype(float)

    def add(self, values: Floats, group: int) -> None:
        self.sizes[0] += 1
        self.successes += values

    def draw(self, rng: np.random.Generator, studies: int, count: int, group: int) -> None:
        self.sizes[0] += count
        if count == 1:
            self.successes += rng.random(studies) < self.chance
        else:
            self.successes += rng.binomial(count, self.chance)

    def summary(self) -> Summary:
        return Summary(self.sizes[0], self.successes / self.sizes[0])


class ProportionAxis(Axis):
    """The proportion of successes, with z on its arcsine scale."""

    def __init__(self, model: Model, sizes: Integers) -> None:
        super().__init__(model, sizes)
        angle, root = math.asin(math.sqrt(model.null)), np.sqrt(self.n)
        self.left, self.right = -2 * angle * root, (np.pi - 2 * angle) * root
        self.discrete = True

    def summary(self, z: Floats, looks: Integers) -> Summary:
        n = self.n[looks]
        return Summary(n, np.sin((z - self.left[looks]) / (2 * np.sqrt(n))) ** 2)

    def statistic(self, summary: Summary) -> Floats:
        return np.asarray(summary.mean)

    def extremes(self, centre: Floats) -> list[Summary]:
        successes = self.summary(centre, np.arange(self.n.size)).mean * self.n
        counts = (0 * self.n, self.n, np.floor(successes), np.ceil(successes))
        return [Summary(self.n, count / self.n) for count in counts]


class SuccessSimulation(SumsSimulation):
    """The effect is the proportion's distance from its null value."""

    assumption = None
    classical_test = "binomial test, roughly,"

    def __init__(self, kind: "SummaryKind") -> None:
        super().__init__(kind)
        self.origin = null = self.model.null
        self.meaning, self.effect_limits = f"the proportion minus {null:.4g}", (-null, 1 - null)
        room = null if self.side < 0 else 1 - null
        self.usual_sizes = [float(f"{room * share:.2g}") for share in (0.2, 0.4, 0.6)]

    def sample(self, population: Population) -> Successes:
        return Successes(self.model.null + population.effect)

    def ln_bf10(self, summary: Summary, levels: LnBounds = NO_BOUNDS) -> Floats:
        """Many studies have the same count, so each count is computed once."""
        means, places = np.unique(summary.mean, return_inverse=True)
        return self.model.ln_bf10s(Summary(summary.n, means))[places]

    def axis(self, sizes: Integers) -> Axis:
        return ProportionAxis(self.model, sizes)

    def fixed_power(self, effect: float, effect_sd: float, total: int, alpha: float) -> float:
        def arcsine(effects: Floats) -> Floats:
            angles: Floats = np.arcsin(np.sqrt((self.model.null + effects).clip(0, 1)))
            return 2 * (angles - math.asin(math.sqrt(self.model.null))) * math.sqrt(total)

        return self._z_test_power(arcsine, effect, effect_sd, alpha)
