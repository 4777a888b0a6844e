"""What the simulations that keep running sums share: a `Model`, and its posterior."""

import math
from abc import abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
import scipy

from monitor.stats.draws.simulation import Population, Sample, Simulation
from monitor.stats.observations import NO_BOUNDS, LnBounds, People
from monitor.stats.posterior import posterior
from monitor.stats.quadrature import Floats
from monitor.stats.summary import Summary

if TYPE_CHECKING:
    from monitor.stats.models.summary_kind import SummaryKind


class SumsSample(Sample):
    """Running sums, which can begin with those of real data."""

    @abstractmethod
    def resume(self, seen: Summary) -> None:
        """Start every study from the real data so far."""


class SumsSimulation(Simulation):
    """The simulation of a kind whose Bayes factor depends on a `Summary` alone."""

    origin = 0.0  # the value of the posterior's parameter at which the effect is 0

    def __init__(self, kind: "SummaryKind") -> None:
        self.kind, self.model, self.side = kind, kind.model, kind.model.side
        self.closed_form = self.model.prior.closed_form
        self.leaning = -1 if self.model.prior.centre < 0 else 1
        self._sides = [self.side] if self.side else [1, -1]

    @abstractmethod
    def sample(self, population: Population) -> SumsSample: ...

    def continued(
        self, people: People, futures: int, prior_odds: float, rng: np.random.Generator
    ) -> Sample:
        seen = self.kind.summary(people)
        h1 = rng.logistic(size=futures) < self.model.ln_bf10(seen) + math.log(prior_odds)
        effect = np.where(h1, self._posterior_draws(seen, futures, rng) - self.origin, 0.0)
        sample = self.sample(self._population(seen, effect, rng))
        sample.resume(seen)
        return sample

    def _population(self, seen: Summary, effect: Floats, rng: np.random.Generator) -> Population:
        """The populations behind the data, given these draws from the posterior."""
        return Population(effect)

    def _posterior_draws(self, seen: Summary, futures: int, rng: np.random.Generator) -> Floats:
        found = posterior(self.model, seen)
        areas = np.diff(found.grid) * (found.density[1:] + found.density[:-1])
        mass = np.append(0, np.cumsum(areas))
        return np.asarray(np.interp(rng.random(futures) * mass[-1], mass, found.grid))

    def ln_bf10(self, summary: Summary, levels: LnBounds = NO_BOUNDS) -> Floats:
        return self.model.ln_bf10s(summary)

    def _z_test_power(
        self, shift: Callable[[Floats], Floats], effect: float, effect_sd: float, alpha: float
    ) -> float:
        """The power of a test whose statistic is normal about `shift(effect)`."""
        shifts = shift(effect + effect_sd * scipy.special.ndtri((np.arange(200) + 0.5) / 200))
        critical = scipy.special.ndtri(1 - alpha / len(self._sides))
        return float(
            sum(scipy.special.ndtr(side * shifts - critical).mean() for side in self._sides)
        )
