"""Running sums of one analysis in many simulated studies at once."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from monitor.stats.model import Summary

Floats = NDArray[np.float64]
Verdicts = NDArray[np.int8]  # 1 beyond the H1 boundary, -1 beyond the H0 boundary, else 0


class Sample(ABC):
    """Every array attribute has one entry for each unfinished study."""

    sizes: list[int]  # observations so far in each group

    @abstractmethod
    def resume(self, seen: Summary) -> None:
        """Start every study from the real data so far."""

    def keep(self, studies: NDArray[np.intp]) -> None:
        """Forget all but these studies."""
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray):
                setattr(self, name, value.take(studies, axis=-1))

    def draw(self, rng: np.random.Generator, studies: int, count: int, group: int) -> None:
        """Add `count` simulated observations to a group."""
        for _ in range(count):
            self.add(self.observe(rng.standard_normal(studies), rng), group)

    @abstractmethod
    def observe(self, noise: Floats, rng: np.random.Generator) -> Floats:
        """What `add` takes, from standard normal noise that other analyses may share."""

    @abstractmethod
    def add(self, values: Floats, group: int) -> None:
        """Add one observation to each study."""

    @abstractmethod
    def summary(self) -> Summary:
        """The sufficient statistics of each study."""


class Means(Sample):
    """Normal scores in one group or two, held as (score - group's true mean) / sd."""

    def __init__(self, effect: Floats, sd: Floats | float, groups: int, null: float) -> None:
        self.effect, self.sd, self.null = effect, sd, null
        self.sizes = [0] * groups
        self.sums = np.zeros((groups, effect.size))
        self.squares = np.zeros(effect.size)

    def resume(self, seen: Summary) -> None:
        self.sizes = [seen.n] if seen.n2 is None else [seen.n, seen.n2]
        error = (seen.mean - self.null) / self.sd - self.effect
        self.sums[0] = seen.n * error
        df = sum(self.sizes) - len(self.sizes)
        self.squares = df * (seen.sd / self.sd) ** 2 + seen.n * error**2

    def observe(self, noise: Floats, rng: np.random.Generator) -> Floats:
        return noise

    def add(self, values: Floats, group: int) -> None:
        self.sizes[group] += 1
        self.sums[group] += values
        self.squares += values * values

    def draw(self, rng: np.random.Generator, studies: int, count: int, group: int) -> None:
        if count < 4:
            return super().draw(rng, studies, count, group)
        # A block's mean and sum of squares about it are independent (Cochran's theorem).
        z = rng.standard_normal(studies)
        self.sizes[group] += count
        self.sums[group] += count**0.5 * z
        self.squares += z * z + rng.chisquare(count - 1, studies)

    def summary(self) -> Summary:
        n, n2 = (*self.sizes, None)[:2]
        assert n is not None
        mean = self.sums[0] / n
        spread = self.squares - mean * self.sums[0]
        if n2:
            other = self.sums[1] / n2
            spread -= other * self.sums[1]
            mean -= other
        mean += self.effect
        spread /= max(sum(self.sizes) - len(self.sizes), 1)
        sd = np.sqrt(np.maximum(spread, 1e-20, out=spread), out=spread)
        return Summary(n, mean * self.sd + self.null, sd * self.sd, n2)


class Successes(Sample):
    """Yes-or-no outcomes."""

    def __init__(self, chance: Floats) -> None:
        self.chance = chance.clip(1e-12, 1 - 1e-12)
        self.sizes = [0]
        self.successes = np.zeros(chance.size)
        self.cut: Floats | None = None

    def resume(self, seen: Summary) -> None:
        self.sizes = [seen.n]
        self.successes += round(seen.n * seen.mean)

    def observe(self, noise: Floats, rng: np.random.Generator) -> Floats:
        if self.cut is None:
            from scipy.special import ndtri

            self.cut = -ndtri(self.chance)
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


class Pairs(Sample):
    """Bivariate normal scores with unit variances."""

    def __init__(self, rho: Floats) -> None:
        self.rho = rho.clip(-0.9999, 0.9999)
        self.sizes = [0]
        self.sums = np.zeros((5, rho.size))  # x, y, xx, yy, xy

    def resume(self, seen: Summary) -> None:
        self.sizes = [seen.n]
        self.sums[2:4] = seen.n - 1
        self.sums[4] = (seen.n - 1) * (seen.r or 0.0)

    def observe(self, noise: Floats, rng: np.random.Generator) -> Floats:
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
        x, y = self.observe(rng.standard_normal(studies), rng)
        u, v = self.observe(np.sqrt(rng.chisquare(count - 1, studies)), rng)
        rest = (1 - self.rho**2) * rng.chisquare(count - 2, studies)
        self.sizes[0] += count
        self.sums[:2] += count**0.5 * np.stack([x, y])
        self.sums[2:] += np.stack([x * x + u * u, y * y + v * v + rest, x * y + u * v])

    def summary(self) -> Summary:
        (n,), (x, y, xx, yy, xy) = self.sizes, self.sums
        with np.errstate(all="ignore"):  # no variance gives NaN, which decides nothing
            r = (xy - x * y / n) / np.sqrt((xx - x * x / n) * (yy - y * y / n))
        return Summary(n, r=r.clip(-1 + 1e-12, 1 - 1e-12))
