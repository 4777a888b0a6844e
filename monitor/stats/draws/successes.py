"""Simulated yes-or-no outcomes, for the binomial test."""

import math
from typing import TYPE_CHECKING

import numpy as np
import scipy

from monitor.stats.draws.simulation import Axis, Integers, Population, Sample
from monitor.stats.draws.sums import SumsSimulation
from monitor.stats.model import Model
from monitor.stats.observations import People
from monitor.stats.quadrature import Floats
from monitor.stats.summary import Summary

if TYPE_CHECKING:
    from monitor.stats.models.summary_kind import SummaryKind


class Successes(Sample):
    """Yes-or-no outcomes."""

    def __init__(self, chance: Floats) -> None:
        self.chance = chance.clip(1e-12, 1 - 1e-12)
        self.sizes = [0]
        self.successes = np.zeros(chance.size)
        self.cut: Floats | None = None

    def resume(self, seen: Summary) -> None:
        """Start every study from the real data so far."""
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
        self.meaning = f"the proportion minus {self.model.null:.4g}"
        self.effect_limits = (-self.model.null, 1 - self.model.null)

    def sample(self, population: Population) -> Successes:
        return Successes(self.model.null + population.effect)

    def continued(
        self, people: People, futures: int, prior_odds: float, rng: np.random.Generator
    ) -> Sample:
        seen = self.kind.summary(people)
        effect = self._posterior_draws(seen, futures, prior_odds, rng, self.model.null)
        sample = self.sample(Population(effect))
        sample.resume(seen)
        return sample

    def ln_bf10(self, summary: Summary) -> Floats:
        """Many studies have the same count, so each count is computed once."""
        means, places = np.unique(summary.mean, return_inverse=True)
        return self.model.ln_bf10s(Summary(summary.n, means))[places]

    def axis(self, sizes: Integers) -> Axis:
        return ProportionAxis(self.model, sizes)

    def usual_effects(self) -> list[float]:
        room = self.effect_limits[1 if self._sign > 0 else 0]
        return [float(f"{room * share:.2g}") for share in (0.2, 0.4, 0.6)]

    def fixed_power(self, effect: float, effect_sd: float, total: int, alpha: float) -> float:
        def arcsine(effects: Floats) -> Floats:
            angles: Floats = np.arcsin(np.sqrt((self.model.null + effects).clip(0, 1)))
            return 2 * (angles - math.asin(math.sqrt(self.model.null))) * math.sqrt(total)

        return self._z_test_power(arcsine, effect, effect_sd, alpha)
