"""What the simulations that keep running sums share: a `Model`, and its posterior."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
import scipy

from monitor.stats.draws.simulation import Simulation
from monitor.stats.posterior import posterior
from monitor.stats.quadrature import Floats
from monitor.stats.summary import Summary

if TYPE_CHECKING:
    from monitor.stats.models.summary_kind import SummaryKind


class SumsSimulation(Simulation):
    """The simulation of a kind whose Bayes factor depends on a `Summary` alone."""

    def __init__(self, kind: "SummaryKind") -> None:
        self.kind, self.model, self.side = kind, kind.model, kind.model.side
        self.closed_form = self.model.prior.closed_form
        self._sides = [self.side] if self.side else [1, -1]
        self._sign = self.side or (-1 if self.model.prior.centre < 0 else 1)  # the likelier side

    def ln_bf10(self, summary: Summary) -> Floats:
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

    def _posterior_draws(
        self,
        seen: Summary,
        futures: int,
        prior_odds: float,
        rng: np.random.Generator,
        null: float = 0,
    ) -> Floats:
        """Effects: H0 or H1 by their odds, then under H1 the parameter's distance from `null`."""
        h1 = rng.logistic(size=futures) < self.model.ln_bf10(seen) + math.log(prior_odds)
        if self.model.prior.point is not None:
            return np.where(h1, self.model.prior.point, 0.0)
        found = posterior(self.model, seen)
        areas = np.diff(found.grid) * (found.density[1:] + found.density[:-1])
        mass = np.append(0, np.cumsum(areas))
        return np.where(h1, np.interp(rng.random(futures) * mass[-1], mass, found.grid) - null, 0.0)
