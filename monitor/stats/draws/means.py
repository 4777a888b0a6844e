"""Simulated normal scores in one group or two, for the t tests."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
import scipy
from numpy.typing import NDArray

from monitor.stats.draws.simulation import Axis, Integers, Population
from monitor.stats.draws.sums import SumsSample, SumsSimulation
from monitor.stats.draws.surface import Surface
from monitor.stats.observations import LnBounds
from monitor.stats.quadrature import Floats
from monitor.stats.summary import EvidenceError, Summary

if TYPE_CHECKING:
    from monitor.stats.models.summary_kind import SummaryKind


class Means(SumsSample):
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

    def observe(self, noise: Floats, rng: np.random.Generator, group: int) -> Floats:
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


class MeanAxis(Axis):
    """Cohen's d or, where the prior supplies the SD, the mean."""

    def summary(self, z: Floats, looks: Integers) -> Summary:
        n, n2 = (*self.sizes[looks].T, None)[:2]
        sizes = Summary(n, n2=n2)
        df = np.maximum(sizes.df, 1)
        t = np.sign(z) * np.sqrt(df * np.expm1(z * z / df))
        return Summary(n, self.model.null + t / np.sqrt(sizes.size), np.ones(looks.size), n2)

    def statistic(self, summary: Summary) -> Floats:
        if self.model.standardised:
            return np.asarray((summary.mean - self.model.null) / summary.sd)
        return np.asarray(summary.mean)


class MeanSimulation(SumsSimulation):
    """The effect is Cohen's d, which `meaning` defines for this test."""

    classical_test = "t test"

    def __init__(self, kind: "SummaryKind", meaning: str) -> None:
        super().__init__(kind)
        self.meaning, self.groups = meaning, len(kind.between) or 1
        self.needs_sd = not self.model.standardised
        self.usual_sds = self.model.prior.usual_sds()
        self.assumed_sds = self.model.prior.assumed_sds()

    def sample(self, population: Population) -> Means:
        return Means(population.effect, population.sd, self.groups, self.model.null)

    def _population(self, seen: Summary, effect: Floats, rng: np.random.Generator) -> Population:
        if not seen.sd > 0:
            raise EvidenceError("The scores have no variance.")
        mean = seen.mean - self.model.null
        if self.model.standardised:
            return Population(effect, _sds(seen, mean, effect, rng))
        squares = seen.df * seen.sd**2 + seen.size * (mean - effect) ** 2
        sd = np.sqrt(squares / rng.chisquare(seen.df + 1, effect.size))
        return Population(effect / sd, sd)

    def axis(self, sizes: Integers) -> Axis | None:
        one_statistic = self.model.standardised or not self.model.needs_sd
        return MeanAxis(self.model, sizes) if one_statistic else None

    def shortcut(self, levels: LnBounds, rough: bool) -> Callable[[Summary], Floats]:
        if self.closed_form:
            return self.ln_bf10
        return Surface(self.model, self.groups, levels, rough)

    def recorded(self, scores: Floats) -> Floats:
        return scores - self.model.null

    def set_aside_ties(self, summary: Summary) -> NDArray[np.bool_] | bool:
        if not self.model.needs_sd:
            return False
        tied: NDArray[np.bool_] = summary.sd <= 1e-7 * abs(summary.mean - self.model.null) + 1e-10
        summary.sd[tied] = 1.0
        return tied

    def fixed_power(self, effect: float, effect_sd: float, total: int, alpha: float) -> float:
        size, df, sides = total / self.groups**2, total - self.groups, self._sides
        # With a normally distributed effect, t is a noncentral t stretched by this factor.
        stretch = math.sqrt(1 + size * effect_sd**2)
        critical = scipy.special.stdtrit(df, 1 - alpha / len(sides)) / stretch
        centres = np.array(sides) * effect * math.sqrt(size) / stretch
        tails = scipy.special.nctdtr(df, -centres, -critical)
        # SciPy gives NaN far out, where the tail is 0 or 1.
        return float(np.where(np.isnan(tails), centres > critical, tails).sum())


def _sds(seen: Summary, mean: float, effect: Floats, rng: np.random.Generator) -> Floats:
    """The scores' SD given the standardised effect.

    x = √(sum of squares about the null) / SD has density x^df exp(bx - x²/2), which is close
    to a normal at its mode.
    """
    root = math.sqrt(seen.df * seen.sd**2 + seen.size * mean**2)
    b = effect * seen.size * mean / root
    mode = (b + np.sqrt(b * b + 4 * seen.df)) / 2
    return np.asarray(root / abs(rng.normal(mode, (1 + seen.df / mode**2) ** -0.5)))
