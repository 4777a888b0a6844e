"""The general route: simulated participants, given to a kind's ordinary Bayes factor."""

import math
from contextlib import suppress
from itertools import product

import numpy as np

from monitor.stats.draws.simulation import (
    Integers,
    Population,
    Sample,
    Simulation,
    check_resampling,
)
from monitor.stats.models.kind import Kind
from monitor.stats.observations import NO_BOUNDS, LnBounds, Observation, People
from monitor.stats.quadrature import Floats
from monitor.stats.summary import EvidenceError


class ParticipantSimulation(Simulation):
    """Independent normal scores in each cell and group, for a kind with no running sums.

    The effect moves the first cell of the first group from `null`; override `cell_means` for
    another pattern. `speed` is roughly how many Bayes factors the kind computes in a second.
    """

    def __init__(self, kind: Kind, *, null: float = 0.0, speed: float = 1000) -> None:
        needs = kind.needs
        self.kind, self.null, self.speed = kind, null, speed
        self.side = {"greater": 1, "less": -1}.get(kind.direction, 0)
        self.levels = list(product(*(factor.levels for factor in needs.between)))
        self.groups, self.cells = len(self.levels), len(needs.cells) or 1
        self.shape = (self.cells,) if self.cells > 1 else ()
        first = " in ".join([*needs.cells[:1], *needs.groups[:1]]) or "the scores"
        self.meaning = f"the distance of the mean of {first} from {null:.4g}, in SDs"

    @classmethod
    def offered(cls, kind: Kind, *, null: float = 0.0, speed: float = 1000) -> Simulation | None:
        """The simulation, or None if the kind needs more than a score in each cell and group."""
        needs = kind.needs
        more = needs.covariates or needs.trial_columns is not None or needs.choice is not None
        if more or not all(factor.levels for factor in needs.between):
            return None
        return cls(kind, null=null, speed=speed)

    def cell_means(self, effect: Floats, group: int) -> Floats:
        """[cell, study]: the true means of a group, in SDs from `null`."""
        means = np.zeros((self.cells, effect.size))
        if group == 0:
            means[0] = effect
        return means

    def sample(self, population: Population) -> Sample:
        return _Drawn(self, population)

    def continued(
        self, people: People, futures: int, prior_odds: float, rng: np.random.Generator
    ) -> Sample:
        self.kind.evidence(people)  # raises if these data have no Bayes factor
        sample = _Resampled(self, people, futures)
        check_resampling(sample.sizes)
        return sample

    def ln_bf10(self, summary: list[People], levels: LnBounds = NO_BOUNDS) -> Floats:
        found = np.full(len(summary), math.nan)
        for study, people in enumerate(summary):
            with suppress(EvidenceError):  # as in a real study, such a look decides nothing
                found[study] = self.kind.evidence(people, levels).ln_bf10
        return found


class _Drawn(Sample):
    """Every participant of every study, drawn from a population."""

    def __init__(self, simulation: ParticipantSimulation, population: Population) -> None:
        self.simulation, self.effect, self.sd = simulation, population.effect, population.sd
        self.sizes = [0] * simulation.groups
        self.studies: list[list[Observation]] = [[] for _ in population.effect]

    def keep(self, studies: Integers) -> None:
        super().keep(studies)
        self.studies = [self.studies[study] for study in studies]

    def observe(self, noise: Floats, rng: np.random.Generator, group: int) -> Floats:
        simulation = self.simulation
        noise = np.vstack([noise, rng.standard_normal((simulation.cells - 1, noise.size))])
        return simulation.null + self.sd * (simulation.cell_means(self.effect, group) + noise)

    def add(self, values: Floats, group: int) -> None:
        self.sizes[group] += 1
        kind, levels = self.simulation.kind, self.simulation.levels[group]
        for people, scores in zip(self.studies, np.atleast_2d(values).T.tolist(), strict=True):
            cells = tuple(scores)
            people.append(Observation(kind.score_of(cells), cells, cells, levels))

    def summary(self) -> list[list[Observation]]:
        return self.studies


class _Resampled(_Drawn):
    """Each newcomer repeats someone already in their study and group.

    This is Pólya's urn, or the Bayesian bootstrap: it allows for doubt about the population.
    """

    def __init__(self, simulation: ParticipantSimulation, people: People, futures: int) -> None:
        super().__init__(simulation, Population(np.zeros(futures)))
        self.studies = [list(people) for _ in range(futures)]
        self.places = [
            [place for place, person in enumerate(people) if person.levels == levels]
            for levels in simulation.levels
        ]
        self.sizes = [len(places) for places in self.places]

    def draw(self, rng: np.random.Generator, studies: int, count: int, group: int) -> None:
        self.sizes[group] += count
        for _ in range(count):
            picks = rng.choice(self.places[group], studies)
            self.places[group].append(len(self.studies[0]))
            for people, pick in zip(self.studies, picks, strict=True):
                people.append(people[pick])
