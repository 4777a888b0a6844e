"""What a kind of test offers the planner: its data in many simulated studies at once.

`participants` is the general route, which suits any kind. `means`, `successes` and `pairs` keep
running `sums` and offer an `Axis`, which makes them thousands of times faster.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from monitor.errors import UsageError
from monitor.stats.model import Model
from monitor.stats.observations import NO_BOUNDS, LnBounds, People
from monitor.stats.quadrature import Floats
from monitor.stats.summary import EvidenceError, Summary

Integers = NDArray[np.intp]
_FEWEST_TO_RESAMPLE = 4  # in each group


def check_resampling(sizes: Iterable[int]) -> None:
    """Raise EvidenceError unless groups of these sizes can stand for their populations."""
    if min(sizes) < _FEWEST_TO_RESAMPLE:
        raise EvidenceError("There are too few participants to resample.")


class Population(NamedTuple):
    """The true effect in each simulated study, and the SD of its scores."""

    effect: Floats
    sd: Floats | float = 1.0
    means: tuple[tuple[str, float], ...] = ()  # by cell, for a simulation with `mean_names`
    correlation: float = 0.0  # between a participant's cells


class Sample(ABC):
    """One analysis's data so far. The last axis of every array runs over the unfinished studies."""

    sizes: list[int]  # participants so far in each group

    def keep(self, studies: Integers) -> None:
        """Forget all but these studies."""
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray):
                setattr(self, name, value.take(studies, axis=-1))

    def draw(self, rng: np.random.Generator, studies: int, count: int, group: int) -> None:
        """Add `count` simulated participants to a group."""
        for _ in range(count):
            self.add(self.observe(rng.standard_normal(studies), rng, group), group)

    @abstractmethod
    def observe(self, noise: Floats, rng: np.random.Generator, group: int) -> Floats:
        """What `add` takes, from standard normal noise that other analyses may share."""

    @abstractmethod
    def add(self, values: Floats, group: int) -> None:
        """Add one participant to each study."""

    @abstractmethod
    def summary(self) -> Any:
        """The data of every study, in the form that its simulation's `ln_bf10` takes."""


class Axis(ABC):
    """The one statistic that fixes the Bayes factor, at each of `sizes[look, group]`.

    It is measured as z, on which ln BF10 is close to a parabola, from `left` to `right`.
    """

    def __init__(self, model: Model, sizes: Integers) -> None:
        self.model, self.sizes, self.n = model, sizes, sizes.sum(axis=1)
        self.right = 5 * np.sqrt(np.maximum(self.n - sizes.shape[1], 1))  # t of 270,000 √df
        self.left = -self.right
        self.symmetric = model.prior.symmetric(model.null) and not model.side  # about z = 0
        self.discrete = False

    @abstractmethod
    def summary(self, z: Floats, looks: Integers) -> Summary:
        """Data that have this z at these looks."""

    @abstractmethod
    def statistic(self, summary: Summary) -> Floats:
        """The statistic of these data. It rises with z."""

    def extremes(self, centre: Floats) -> list[Summary]:
        """Data among which are those with the least and the most evidence at each look."""
        return [self.summary(z, np.arange(self.n.size)) for z in (self.left, self.right, centre)]


class Simulation(ABC):
    """How one analysis is simulated."""

    meaning: str  # what the true effect is, such as "the correlation"
    groups = 1  # between participants; they fill in turn
    shape: tuple[int, ...] = ()  # of one participant's scores
    effect_limits: tuple[float, float] = (-20, 20)
    assumption: str | None = "Scores were drawn from normal distributions."
    classical_test: str | None = None  # the name of the test behind `fixed_power`
    speed = math.inf  # Bayes factors a second, roughly, where that limits the number of runs
    side = 0  # what H1 predicts: 1, -1, or 0 for either
    leaning = 1  # the likelier sign, if H1 predicts either
    usual_sizes: Sequence[float] = (0.2, 0.5, 0.8)  # of a small, a medium and a large effect
    needs_sd = False  # whether outcomes depend on the scores' SD as well as on the effect
    usual_sds: Sequence[float] = ()  # if so, some that are worth trying
    assumed_sds: Sequence[float] = ()  # and those that H0, then H1, expects
    mean_names: tuple[str, ...] = ()  # the cells whose true means a user may give
    closed_form = False  # whether a Bayes factor costs no more than a critical value

    @abstractmethod
    def sample(self, population: Population) -> Sample:
        """An empty sample, with one study for each true effect."""

    @abstractmethod
    def continued(
        self, people: People, futures: int, prior_odds: float, rng: np.random.Generator
    ) -> Sample:
        """Studies that go on from the real participants. Raises EvidenceError if none can."""

    @abstractmethod
    def ln_bf10(self, summary: Any, levels: LnBounds = NO_BOUNDS) -> Floats:
        """ln BF10 of each study in a sample's summary; NaN where there is none.

        A simulation that approximates must take more care near each of `levels`.
        """

    def check(self, means: tuple[tuple[str, float], ...], correlation: float) -> None:
        """Raise UsageError unless a population can have these cell means and this correlation."""
        if means:
            raise UsageError("--means is for `test: anova`. Here, give --effect.")

    def has_effect(self, means: tuple[tuple[str, float], ...]) -> bool:
        """Whether H1 is true of these cell means."""
        return False

    def grouped(self, sizes: Integers) -> Integers:
        """A study's `sizes[look, group]`, pooled if this analysis ignores the groups."""
        return sizes if self.groups > 1 else sizes.sum(axis=1, keepdims=True)

    def axis(self, sizes: Integers) -> Axis | None:
        """The statistic whose critical values can stand in for Bayes factors, if there is one."""
        return None

    def shortcut(self, levels: LnBounds, rough: bool) -> Callable[[Any], Floats]:
        """The quickest way to values that fall on the same side of each level as `ln_bf10`."""
        return partial(self.ln_bf10, levels=NO_BOUNDS if rough else levels)

    def recorded(self, scores: Floats) -> Floats:
        """A user's own scores, as a sample with no effect and an SD of 1 adds them."""
        return scores

    def set_aside_ties(self, summary: Any) -> NDArray[np.bool_] | bool:
        """Make safe, and return, the studies whose equal scores a shortcut would misjudge."""
        return False

    def usual_effects(self) -> list[float]:
        """A small, a medium and a large effect, in the direction that H1 predicts."""
        return [(self.side or self.leaning) * size for size in self.usual_sizes]

    def fixed_power(self, effect: float, effect_sd: float, total: int, alpha: float) -> float:
        """The power of the classical test with `total` participants; 0 if there is no such test."""
        return 0.0
