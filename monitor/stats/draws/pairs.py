"""Simulated pairs of scores, for a correlation."""

import math

import numpy as np

from monitor.stats.draws.simulation import Axis, Integers, Population
from monitor.stats.draws.sums import SumsSample, SumsSimulation
from monitor.stats.quadrature import Floats
from monitor.stats.summary import Summary


class Pairs(SumsSample):
    """Bivariate normal scores with unit variances."""

    def __init__(self, rho: Floats) -> None:
        self.rho = rho.clip(-0.9999, 0.9999)
        self.sizes = [0]
        self.sums = np.zeros((5, rho.size))  # x, y, xx, yy, xy

    def resume(self, seen: Summary) -> None:
        self.sizes = [seen.n]
        self.sums[2:4] = seen.n - 1
        self.sums[4] = (seen.n - 1) * (seen.r or 0.0)

    def observe(self, noise: Floats, rng: np.random.Generator, group: int) -> Floats:
        own = rng.standard_normal(noise.size)
        return np.stack([noise, self.rho * noise + np.sqrt(1 - self.rho**2) * own])

    def add(self, values: Floats, group: int) -> None:
        x, y = values
        self.sizes[0] += 1
        for total, term in zip(self.sums, (x, y, x * x, y * y, x * y), strict=True):
            total += term

    def draw(self, rng: np.random.Generator, studies: int, count: int, group: int) -> None:
        if count < 4:
            return super().draw(rng, studies, count, group)
        # A block's means, and Bartlett's decomposition of its scatter about them.
        x, y = self.observe(rng.standard_normal(studies), rng, group)
        u, v = self.observe(np.sqrt(rng.chisquare(count - 1, studies)), rng, group)
        rest = (1 - self.rho**2) * rng.chisquare(count - 2, studies)
        self.sizes[0] += count
        self.sums[:2] += count**0.5 * np.stack([x, y])
        self.sums[2:] += np.stack([x * x + u * u, y * y + v * v + rest, x * y + u * v])

    def summary(self) -> Summary:
        (n,), (x, y, xx, yy, xy) = self.sizes, self.sums
        with np.errstate(all="ignore"):  # no variance gives NaN, which decides nothing
            r = (xy - x * y / n) / np.sqrt((xx - x * x / n) * (yy - y * y / n))
        return Summary(n, r=r.clip(-1 + 1e-12, 1 - 1e-12))


class CorrelationAxis(Axis):
    """Pearson's r."""

    def summary(self, z: Floats, looks: Integers) -> Summary:
        n = self.n[looks]
        return Summary(n, r=np.sign(z) * np.sqrt(-np.expm1(-z * z / (n - 1))))

    def statistic(self, summary: Summary) -> Floats:
        return np.asarray(summary.r)


class PairSimulation(SumsSimulation):
    """The effect is the correlation between each participant's two scores."""

    meaning = "the correlation"
    shape = (2,)
    effect_limits = (-1, 1)
    usual_sizes = (0.1, 0.3, 0.5)
    classical_test = "correlation test, roughly,"

    def sample(self, population: Population) -> Pairs:
        return Pairs(population.effect)

    def axis(self, sizes: Integers) -> Axis:
        return CorrelationAxis(self.model, sizes)

    def fixed_power(self, effect: float, effect_sd: float, total: int, alpha: float) -> float:
        def fisher_z(effects: Floats) -> Floats:
            z: Floats = np.arctanh(effects.clip(-0.9999, 0.9999))
            return z * math.sqrt(max(total - 3, 0))

        return self._z_test_power(fisher_z, effect, effect_sd, alpha)
