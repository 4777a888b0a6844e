"""Results as plain data, so that whoever draws them need not know the kind of test."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from monitor.stats.posterior import Posterior
from monitor.stats.quadrature import Floats

SCORES = "Each participant's score; diamonds are means ± 1 SE."  # a caption for strips


class Column(NamedTuple):
    """One value for each participant, with the same before any transform where that is known."""

    name: str
    values: list[float]
    raw: list[float]

    @property
    def mean(self) -> float | None:
        """None without values."""
        return float(np.mean(self.values)) if self.values else None

    @property
    def raw_mean(self) -> float | None:
        """The mean before any transform."""
        return float(np.mean(self.raw)) if self.raw else None

    @property
    def sd(self) -> float | None:
        """None below two values."""
        return float(np.std(self.values, ddof=1)) if len(self.values) > 1 else None

    @property
    def median(self) -> float | None:
        """None without values."""
        return float(np.median(self.values)) if self.values else None


class Strips(NamedTuple):
    """A strip of dots for each column, with its mean and standard error."""

    caption: str
    y_label: str
    columns: list[Column]  # a column's name is its tick, and may be empty
    joined: bool = False  # the columns hold the same participants, in the same order
    null: float | None = None  # where to draw H0


class Bars(NamedTuple):
    """Counts of participants, with those that H0 expects."""

    caption: str
    names: tuple[str, ...]
    counts: tuple[int, ...]
    expected: tuple[float, ...]


class Scatter(NamedTuple):
    """One column against another. Their names label the axes."""

    caption: str
    x: Column
    y: Column


class Interaction(NamedTuple):
    """Cell means with their standard errors, across the levels of one factor."""

    caption: str
    y_label: str
    x_name: str
    x_levels: tuple[str, ...]
    lines: dict[str, list[Column]]  # each combination of the other factors, with a cell at each x


Drawing = Strips | Bars | Scatter | Interaction


@dataclass(frozen=True, eq=False)
class Effect:
    """What H1 says of the effect, before the data and after them."""

    label: str  # of the axis
    sentence: str = ""  # the estimate in words; empty without one
    posterior: Posterior | None = None  # None until there is a Bayes factor
    prior: tuple[Floats, Floats] | None = None  # a grid, and the prior's density on it
    point: float | None = None  # H1's only value, if it has just one; then there is no `prior`
    null: float = 0.0
    limits: tuple[float, float] | None = None  # of the axis, where the effect is bounded
