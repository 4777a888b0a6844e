"""What a test needs from each participant, what it is given, and what it finds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

LnBounds = tuple[float, float]  # the boundaries on ln BF10: for H0, for H1
NO_BOUNDS: LnBounds = (-math.inf, math.inf)


class Factor(NamedTuple):
    """Something in which participants differ, such as their group."""

    name: str
    levels: tuple[str, ...] = ()  # none are listed for a random factor, which takes any


@dataclass(frozen=True)
class Needs:
    """The data that a test needs from each participant."""

    cells: tuple[str, ...] = ()  # a summary in each of these conditions; if none, one of all trials
    between: tuple[Factor, ...] = ()  # their level of each
    covariates: tuple[str, ...] = ()  # one number for each
    trial_columns: tuple[str, ...] | None = None  # unless None: every trial, with these columns
    choice: tuple[str, ...] | None = None  # unless None: one choice, of (success, failure) or 1, 0
    crossed: tuple[Factor, ...] = ()  # any factors whose levels make up `cells`, as in `con_low`

    @property
    def groups(self) -> tuple[str, ...]:
        """The groups that looks balance: each combination of listed levels, as in `young_boy`."""
        listed = [factor.levels for factor in self.between if factor.levels]
        return tuple(map("_".join, product(*listed))) if listed else ()


class Layout(NamedTuple):
    """The names under which a plan's `data` offers factors and covariates."""

    within: tuple[str, ...] = ()
    between: tuple[str, ...] = ()
    covariates: tuple[str, ...] = ()


class Trial(NamedTuple):
    """A usable trial: its value after any transform, and its cell in each of `trial_columns`."""

    value: float
    columns: tuple[str, ...] = ()


class Observation(NamedTuple):
    """One participant's data, in the order in which `Needs` asks for them."""

    value: float  # `Kind.score_of` their cells
    cells: tuple[float, ...] = ()
    raw: tuple[float, ...] = ()  # the same summaries without any transform
    levels: tuple[str, ...] = ()  # listed levels are spelt as in the plan
    covariates: tuple[float, ...] = ()
    trials: tuple[Trial, ...] = ()
    id: str = ""  # needed only with trials


People = Sequence[Observation]


def by_group(between: Sequence[Factor], people: People) -> dict[tuple[str, ...], list[Observation]]:
    """The participants at each combination of listed levels; with no such factor, all in one."""
    places = [place for place, factor in enumerate(between) if factor.levels]
    groups: dict[tuple[str, ...], list[Observation]] = {
        levels: [] for levels in product(*(between[place].levels for place in places))
    }
    for person in people:
        groups[tuple(person.levels[place] for place in places)].append(person)
    return groups


class Evidence(NamedTuple):
    """What a test finds at a look."""

    ln_bf10: float
    t: float | None = None
    error: float = 0.0  # the standard error of `ln_bf10`, where it is an approximation
