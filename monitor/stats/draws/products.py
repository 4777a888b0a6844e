"""A linear model's data in many simulated studies: drawn afresh, or going on from real ones."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from monitor.errors import UsageError
from monitor.stats.draws.simulation import Integers, Sample, check_resampling
from monitor.stats.linear.comparison import Comparison
from monitor.stats.linear.strata import Coder
from monitor.stats.linear.terms import Term
from monitor.stats.observations import People, by_group
from monitor.stats.quadrature import Floats


class Studies(NamedTuple):
    """The sums of products of many studies, with the models that they are for."""

    comparison: Comparison
    coder: Coder
    products: Floats


class _Products(Sample):
    """Each study's sums of products."""

    def __init__(self, studies: Studies, sizes: list[int]) -> None:
        self._studies, self.sizes = studies, sizes

    def keep(self, studies: Integers) -> None:
        super().keep(studies)
        self._studies = self._studies._replace(products=self._studies.products[studies])

    def count(self, rows: Floats, group: int) -> None:
        """Add one participant's row to each study."""
        self.sizes[group] += 1
        self._studies.products[...] += rows[:, :, None] * rows[:, None]

    def summary(self) -> Studies:
        return self._studies


class Drawn(_Products):
    """Participants from a population, in units of its SD."""

    def __init__(
        self,
        empty: Studies,
        levels: Sequence[tuple[int, ...]],
        means: Floats,
        slopes: Floats,
        correlation: float,
    ) -> None:
        """`means` are [cell, group, study], and `slopes` are [covariate, study]."""
        super().__init__(empty, [0] * len(levels))
        self._levels, self._means, self._slopes = levels, means, slopes
        self._correlation = correlation

    def observe(self, noise: Floats, rng: np.random.Generator, group: int) -> Floats:
        """[cell, then covariate; study]. `noise` is the participant's own level."""
        cells, correlation = len(self._means), self._correlation
        own = rng.standard_normal((cells, noise.size))
        scores = self._means[:, group] + math.sqrt(1 - correlation) * (own - own.mean(axis=0))
        scores += math.sqrt((1 + (cells - 1) * correlation) / cells) * noise
        covariates = rng.standard_normal(self._slopes.shape)
        return np.vstack([scores + (self._slopes * covariates).sum(axis=0), covariates])

    def add(self, values: Floats, group: int) -> None:
        values, cells = np.atleast_2d(values).T, len(self._means)
        if values.shape[1] != cells + len(self._slopes):
            raise UsageError("Your own scores cannot be replayed in a model with covariates.")
        levels = np.tile(np.array(self._levels[group], np.intp), (len(values), 1))
        self.count(self._studies.coder.rows(levels, values[:, cells:], values[:, :cells]), group)


class Resampled(_Products):
    """Newcomers repeat real participants, with chances that differ from future to future.

    This is the Bayesian bootstrap. H0 is true in as many futures as its posterior probability
    says, and there the newcomers come without the tested effect.
    """

    def __init__(
        self,
        comparison: Comparison,
        people: People,
        futures: int,
        prior_odds: float,
        rng: np.random.Generator,
    ) -> None:
        sums = comparison.sums(people)
        ln_odds = comparison.evidence(sums, error=0.02).ln_bf10 + math.log(prior_odds)
        groups = by_group(comparison.design.between, people).values()
        check_resampling(map(len, groups))
        studies = Studies(comparison, sums.coder, np.repeat(sums.products, futures, axis=0))
        super().__init__(studies, [len(members) for members in groups])
        self._rows = [sums.rows(members, people) for members in groups]
        chances = [rng.dirichlet(np.ones(size), futures) for size in self.sizes]
        self._below = [own.cumsum(axis=1) for own in chances]
        population = np.zeros_like(studies.products)
        for rows, own in zip(self._rows, chances, strict=True):
            population += [len(rows) * (rows.T * weights) @ rows for weights in own]
        quantiles = (np.arange(futures) + 0.5) / futures
        null = np.log(quantiles / (1 - quantiles)) > ln_odds
        self._removed = _tested_fit(studies._replace(products=population)).T * null

    def keep(self, studies: Integers) -> None:
        super().keep(studies)
        self._below = [own[studies] for own in self._below]

    def observe(self, noise: Floats, rng: np.random.Generator, group: int) -> Floats:
        picks = (self._below[group] > rng.random((noise.size, 1))).argmax(axis=1)
        rows: Floats = self._rows[group][picks]
        rows -= (rows[:, None] @ self._removed.T)[:, 0]
        return rows

    def add(self, values: Floats, group: int) -> None:
        self.count(values, group)


def _tested_fit(studies: Studies) -> Floats:
    """[study, column, column]: takes a row to what the tested terms add to it, by least squares."""
    comparison, coder, products = studies
    design, fit = comparison.design, np.zeros_like(products)

    def columns(term: Term) -> list[int]:
        part = term if term[0] in design.covariates else design.between_part(term)
        return [int(column) for column in coder.columns[part]]

    for within, y in coder.contrasts.items():
        fixed = [term for term in comparison.h1 if design.role(term) != "random"]
        own = [term for term in fixed if design.within_part(term) == within]
        tested = [column for term in own if term in comparison.tested for column in columns(term)]
        if not tested:
            continue
        others = {column for term in own for column in columns(term)} | (set() if within else {0})
        x = np.array([*tested, *sorted(others - set(tested))])
        slopes = np.linalg.solve(products[:, x[:, None], x], products[:, x[:, None], y])
        x, slopes = x[: len(tested)], slopes[:, : len(tested)]
        fit[:, x[:, None], y] = slopes
        if not within:  # take it out around the sample's mean, which stays as it is
            fit[:, :1, y] = -products[:, :1, x] / products[:, :1, :1] @ slopes
    return fit
