"""The sufficient statistics of a test of a mean, a proportion or a correlation."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from monitor.errors import SeqmonError

MAX_N = 1e9


class EvidenceError(SeqmonError, ValueError):
    """There is no Bayes factor for this prior or these data. The text says why."""


def _check_sizes(*sizes: Any) -> None:
    """Refuse plain numbers that cannot be divided by. In arrays they become NaN."""
    for n in sizes:
        if isinstance(n, int | float) and not 1 <= n <= MAX_N:
            raise EvidenceError(f"n must be a whole number from 1 to a billion, not {n}.")


@dataclass(frozen=True)
class Summary:
    """Sufficient statistics: numbers or, for `Model.ln_bf10s`, arrays that broadcast.

    Two-sample: `n` and `n2` are the groups' sizes, `mean` is first minus second and `sd` is
    pooled. Binomial: `mean` is the proportion of successes. NaN stands for "not known".
    """

    n: Any
    mean: Any = math.nan
    sd: Any = math.nan
    n2: Any = None
    r: Any = None

    @classmethod
    def from_t(cls, t: Any, n: Any, n2: Any = None) -> "Summary":
        """Data with this t against 0, in units of their SD: enough for a standardised prior."""
        _check_sizes(n, n2)
        return cls(n, t / cls(n, n2=n2).size ** 0.5, 1.0, n2)

    @classmethod
    def from_counts(cls, successes: Any, n: Any) -> "Summary":
        """So many successes among `n` participants."""
        _check_sizes(n)
        if isinstance(successes, int | float) and successes % 1:
            raise EvidenceError(f"The successes must be a whole number, not {successes:g}.")
        return cls(n, successes / n)

    @property
    def df(self) -> Any:
        """Degrees of freedom of the t statistic."""
        return self.n - 1 if self.n2 is None else self.n + self.n2 - 2

    @property
    def size(self) -> Any:
        """The effective sample size N, such that t = d √N."""
        return self.n if self.n2 is None else self.n / (self.n + self.n2) * self.n2

    def single(self) -> "Summary":
        """This summary of one case as NumPy's numbers, which are quicker than arrays of one."""
        return Summary(*(None if x is None else np.float64(x) for x in vars(self).values()))

    def flattened(self) -> tuple["Summary", tuple[int, ...]]:
        """This summary as flat arrays of one length, and the shape that its fields broadcast to."""
        given = [np.asarray(np.nan if x is None else x, np.float64) for x in vars(self).values()]
        shape = np.broadcast(*given).shape
        n, mean, sd, n2, r = (
            (x if x.shape == shape else np.broadcast_to(x, shape)).ravel() for x in given
        )
        return Summary(n, mean, sd, None if self.n2 is None else n2, r), shape


class Moments:
    """Welford's running mean and sum of squared deviations."""

    def __init__(self) -> None:
        self.n = 0
        self.mean = 0.0
        self.squares = 0.0

    def add(self, value: float) -> float:
        """Count a value. Returns its distance from the mean as it was."""
        step = value - self.mean
        self.n += 1
        self.mean += step / self.n
        self.squares += step * (value - self.mean)
        return step

    @property
    def spread(self) -> float:
        """The sum of squares, or 0 if rounding alone could have made it (0.3 - 0.2 vs 0.1)."""
        noise = max(1e-9 * abs(self.mean), 1e-15)
        return 0.0 if self.squares <= self.n * noise * noise else self.squares


class Sums:
    """Running sums of the scores in up to two groups, and of a second measure."""

    def __init__(self) -> None:
        self.groups = (Moments(), Moments())
        self.second = Moments()
        self.products = 0.0

    def add(self, value: float, second: float | None = None, group: int = 0) -> None:
        """Count one score. `second` is a correlation's other value; `group` is 0 or 1."""
        if group not in (0, 1):
            raise EvidenceError(f"The group is 0 or 1, not {group!r}.")
        step = self.groups[group].add(value)
        if second is not None:
            self.second.add(second)
            self.products += step * (second - self.second.mean)
