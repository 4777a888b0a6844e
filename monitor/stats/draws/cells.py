"""How a linear model is simulated: the true cell means, and many Bayes factors at once."""

import math
from dataclasses import replace
from itertools import product
from typing import Self

import numpy as np

from monitor.errors import UsageError
from monitor.keys import listed, nearest, repeated
from monitor.stats.draws.products import Drawn, Resampled, Studies
from monitor.stats.draws.simulation import Population, Sample, Simulation
from monitor.stats.linear.comparison import Comparison
from monitor.stats.linear.strata import Coder, kronecker
from monitor.stats.linear.terms import PARTICIPANT, Term, Terms, subsets
from monitor.stats.observations import NO_BOUNDS, LnBounds, People
from monitor.stats.quadrature import Floats
from monitor.text import fold

_BATCH_SECONDS = 0.06  # of work at a time: enough to repay the overhead, in little memory


class CellSimulation(Simulation):
    """Normal scores with one SD and one correlation between cells, and standard normal covariates.

    With the user's own means, the effect multiplies the part of them that the tested terms make,
    so that 0 is the truth under H0 with all other effects as they are.
    """

    def __init__(self, comparison: Comparison) -> None:
        self._real, design = comparison, comparison.design
        fixed = tuple(factor for factor in design.between if factor.levels)
        random = {factor.name for factor in design.between if not factor.levels}

        def simulated(terms: Terms) -> Terms:
            return tuple(term for term in terms if not random.intersection(term))

        self.design = design = replace(design, between=fixed)
        self.comparison = replace(
            comparison, design=design, h1=simulated(comparison.h1), h0=simulated(comparison.h0)
        )
        self.coder = Coder(design, self.comparison.terms, [factor.levels for factor in fixed])
        self.levels = list(product(*(range(len(factor.levels)) for factor in fixed)))
        self.groups, self.cells = len(self.levels), len(design.cells)
        self.shape = (self.cells,) if self.cells > 1 else ()
        names = map("_".join, product(*design.fixed.values())) if design.fixed else ()
        self.mean_names = (*names, *design.covariates)
        # A cell without its group stands for that cell in every group.
        self._shared_names = list(map("_".join, design.cells)) if design.within else []
        self._cell_count = len(self.mean_names) - len(design.covariates)

        self._first = self.comparison.tested[0]
        shown = " × ".join(self._first)
        self.meaning = f"the gap that {shown} makes between the highest and lowest mean, in SDs"
        if self._first[0] in design.covariates:
            self.meaning = f"the slope of {shown}, in SDs for one SD of it"
            self.usual_sizes = (0.1, 0.3, 0.5)
        self.assumption = "Scores were drawn from normal distributions with one SD."
        if random:
            self.assumption += f" Differences by {listed(sorted(random))} were left out."
        self.speed = 1 / _seconds(self.comparison)
        self._batch = max(self.speed * _BATCH_SECONDS, 128)

    @classmethod
    def offered(cls, comparison: Comparison) -> Self | None:
        """The simulation, or None if a random term is what the models differ in."""
        differing = set(comparison.h1) ^ set(comparison.h0)
        return None if "random" in map(comparison.design.role, differing) else cls(comparison)

    def check(self, means: tuple[tuple[str, float], ...], correlation: float) -> None:
        known = {fold(name): name for name in (*self.mean_names, *self._shared_names)}
        for name, _ in means:
            if fold(name) not in known:
                meant = nearest(name, known)
                fix = f"Did you mean {known[meant]}?" if meant else ""
                fix = fix or f"There are: {', '.join(self.mean_names[:24])}."
                raise UsageError(f"--means names {name!r}, which is not a cell. {fix}")
        if twice := repeated(name for name, _ in means):
            raise UsageError(f"--means names {twice!r} twice. Give each cell one mean.")
        if self.cells > 1 and not -1 / (self.cells - 1) < correlation < 1:
            raise UsageError(
                f"--correlation is {correlation:g}. Between {self.cells} cells it must be above "
                f"{-1 / (self.cells - 1):.2g} and below 1."
            )

    def has_effect(self, means: tuple[tuple[str, float], ...]) -> bool:
        given = self._given(means)
        return bool(abs(self._tested_part(given)).max() > 1e-9 * abs(given).max())

    def _given(self, means: tuple[tuple[str, float], ...]) -> Floats:
        """A value for each of `mean_names`."""
        values = {fold(name): value for name, value in means}
        shared = [values.get(fold(name), 0.0) for name in self._shared_names]
        given = np.zeros(len(self.mean_names))
        given[: len(shared) * self.groups] = np.repeat(shared, self.groups)
        for place, name in enumerate(self.mean_names):
            given[place] = values.get(fold(name), given[place])
        return given

    def _tested_part(self, means: Floats) -> Floats:
        """What the tested terms contribute to these means and slopes."""
        part, count = np.zeros_like(means), self._cell_count
        for term in self.comparison.tested:
            if term[0] in self.design.covariates:
                place = count + self.design.covariates.index(term[0])
                part[place] = means[place]
                continue
            own = means[:count].reshape([len(levels) for levels in self.design.fixed.values()])
            for axis, name in enumerate(self.design.fixed):
                average = own.mean(axis=axis, keepdims=True)
                own = own - average if name in term else np.broadcast_to(average, own.shape)
            part[:count] += own.ravel()
        return part

    def _usual_pattern(self, term: Term) -> Floats:
        """Means that differ by 1 at most, evenly along each of the term's factors."""
        pattern = np.zeros(len(self.mean_names))
        if term[0] in self.design.covariates:
            pattern[self._cell_count + self.design.covariates.index(term[0])] = 1
        else:
            sides = [
                np.linspace(1, -1, len(levels)) if name in term else np.ones(len(levels))
                for name, levels in self.design.fixed.items()
            ]
            pattern[: self._cell_count] = kronecker(sides) / 2
        return pattern

    def sample(self, population: Population) -> Sample:
        rest, tested = np.zeros(len(self.mean_names)), self._usual_pattern(self._first)
        if population.means:
            given = self._given(population.means) / population.sd
            given[: self._cell_count] -= given[: self._cell_count].sum() / (self._cell_count or 1)
            tested = self._tested_part(given)
            rest = given - tested
        truths = rest[:, None] + tested[:, None] * population.effect
        means = np.zeros((self.cells * self.groups, population.effect.size))
        means[: self._cell_count] = truths[: self._cell_count]
        products = np.zeros((population.effect.size, self.coder.width, self.coder.width))
        return Drawn(
            Studies(self.comparison, self.coder, products),
            self.levels,
            means.reshape(self.cells, self.groups, -1),
            truths[self._cell_count :],
            population.correlation,
        )

    def continued(
        self, people: People, futures: int, prior_odds: float, rng: np.random.Generator
    ) -> Sample:
        return Resampled(self._real, people, futures, prior_odds, rng)

    def ln_bf10(self, summary: Studies, levels: LnBounds = NO_BOUNDS) -> Floats:
        comparison, coder, products = summary
        batches = np.array_split(products, math.ceil(len(products) / self._batch))
        return np.concatenate([comparison.rough_ln_bf10s(coder, part, levels) for part in batches])


def _seconds(comparison: Comparison) -> float:
    """Roughly what one study's Bayes factor takes, from the sizes of the strata."""
    design, total = comparison.design, 0.0

    def columns(term: Term) -> int:
        return math.prod(len(design.fixed[name]) - 1 for name in term)

    for within in subsets(factor.name for factor in design.within):
        own = [
            t for t in comparison.terms if design.within_part(t) == within and PARTICIPANT not in t
        ]
        width = columns(within) + sum(columns(design.between_part(term)) for term in own)
        total += 25e-6 * 2 ** min(max(len(own) - 1, 0), 3) * (1 + width**2 / 20)
    return total
