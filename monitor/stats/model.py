"""A test with its prior, and the sufficient statistics it is applied to."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any

from monitor.stats.priors import (
    Beta,
    CsibraFixed,
    CsibraVariable,
    Direction,
    EffectPrior,
    EvidenceError,
    Normal,
    Prior,
    StretchedBeta,
    number,
)

__all__ = ["TESTS", "EvidenceError", "Model", "Summary", "Tally"]

_WITHIN = (EffectPrior, CsibraFixed, CsibraVariable)
_PRIORS: dict[str, tuple[tuple[type[Prior], ...], str]] = {
    "paired": (_WITHIN, "cauchy, normal, t, uniform, point, csibra-fixed or csibra-variable"),
    "one-sample": (_WITHIN, "cauchy, normal, t, uniform, point, csibra-fixed or csibra-variable"),
    "two-sample": ((EffectPrior,), "cauchy, normal, t, uniform or point"),
    "binomial": ((Beta,), "beta"),
    "correlation": ((StretchedBeta,), "stretched-beta"),
}
TESTS = tuple(_PRIORS)
DIRECTIONS: tuple[Direction, ...] = ("two-sided", "greater", "less")
MAX_N = 1e9
MAX_T = 1e15


def _check_sizes(*sizes: Any) -> None:
    """Refuse plain numbers that cannot be divided by. In arrays they become NaN."""
    for n in sizes:
        if isinstance(n, int | float) and not 1 <= n <= MAX_N:
            raise EvidenceError(f"n must be a whole number from 1 to a billion, not {n}.")


@dataclass(frozen=True)
class Summary:
    """Sufficient statistics: numbers or, for `compute.ln_bf10`, arrays that broadcast.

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


class _Moments:
    """Welford's running mean and sum of squared deviations."""

    def __init__(self) -> None:
        self.n = 0
        self.mean = 0.0
        self.squares = 0.0

    def add(self, value: float) -> float:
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


class Tally:
    """Running sums, so that each further participant costs the same however many came before."""

    def __init__(self) -> None:
        self._groups = (_Moments(), _Moments())
        self._second = _Moments()
        self._products = 0.0

    def add(self, value: float, second: float | None = None, group: int = 0) -> None:
        """Count one score. `second` is a correlation's other value; `group` is 0 or 1."""
        if group not in (0, 1):
            raise EvidenceError(f"The group is 0 or 1, not {group!r}.")
        step = self._groups[group].add(value)
        if second is not None:
            self._second.add(second)
            self._products += step * (second - self._second.mean)

    def summary(self, test: str) -> Summary:
        """The statistics that `test` needs; those that do not exist yet are NaN."""
        first, other = self._groups
        if test == "two-sample":
            df = first.n + other.n - 2
            sd = math.sqrt((first.spread + other.spread) / df) if df > 0 else math.nan
            mean = first.mean - other.mean if first.n and other.n else math.nan
            return Summary(first.n, mean, sd, other.n)
        sd = math.sqrt(first.spread / (first.n - 1)) if first.n > 1 else math.nan
        r = None
        if test == "correlation":
            spread = math.sqrt(first.spread) * math.sqrt(self._second.spread)
            r = max(-1.0, min(1.0, self._products / spread)) if 0 < spread < math.inf else None
        return Summary(first.n, first.mean if first.n else math.nan, sd, r=r)


@dataclass(frozen=True)
class Model:
    """H1 against H0. `against` is H0's value: by default 0, or 0.5 for a proportion."""

    test: str
    prior: Prior
    alternative: str | None = None
    against: float | None = None

    def __post_init__(self) -> None:
        if self.test not in _PRIORS:
            raise EvidenceError(f"There is no test {self.test!r}. Use {', '.join(TESTS)}.")
        if not isinstance(self.prior, Prior):
            raise EvidenceError(f"{self.prior!r} is not a prior. Use one such as Cauchy(0.707).")
        kinds, names = _PRIORS[self.test]
        if not isinstance(self.prior, kinds):
            raise EvidenceError(
                f"A {self.prior.family} prior does not fit a {self.test} test. Use {names}."
            )
        if self.alternative is not None and self.alternative not in DIRECTIONS:
            raise EvidenceError(
                f"The alternative is two-sided, greater or less, not {self.alternative!r}."
            )
        if self.against is not None:
            object.__setattr__(self, "against", number("`against`", self.against))
        if self.test == "binomial" and not 0 < self.null < 1:
            raise EvidenceError(f"`against` must lie between 0 and 1, not {self.null:g}.")
        if self.test == "correlation" and self.null:
            raise EvidenceError("A correlation is tested against 0. Remove `against`.")
        if self.alternative in ("greater", "less"):
            self._check_side()

    def _check_side(self) -> None:
        prior = self.prior
        if isinstance(prior, CsibraVariable):
            raise EvidenceError("The csibra-variable model is two-sided. Remove `alternative`.")
        empty = prior.direction not in (None, "two-sided", self.alternative)
        if isinstance(prior, Normal):
            # Beyond 38 SDs the mass is below the smallest floating-point number.
            empty = self.side * prior.location < -38 * prior.scale
        if empty:
            raise EvidenceError(
                f"The prior, {prior.describe()}, has no mass on the tested side "
                f"({self.alternative}). Change the prior or the alternative."
            )

    @property
    def direction(self) -> Direction:
        """What H1 predicts, whether `alternative` or the prior itself says so."""
        if self.alternative in ("greater", "less"):
            return "greater" if self.alternative == "greater" else "less"
        return self.prior.direction or "two-sided"

    @property
    def side(self) -> int:
        """The direction as a sign: 1, -1, or 0 for two-sided."""
        return {"greater": 1, "less": -1, "two-sided": 0}[self.direction]

    @property
    def null(self) -> float:
        """H0's value of the mean, proportion or correlation."""
        if self.against is not None:
            return self.against
        return 0.5 if self.test == "binomial" else 0.0

    @property
    def standardised(self) -> bool:
        """Whether the Bayes factor depends on the data through t and n alone."""
        return isinstance(self.prior, EffectPrior) and self.prior.units != "raw"

    @property
    def needs_sd(self) -> bool:
        """Whether the sample's SD enters the Bayes factor."""
        prior = self.prior
        return isinstance(prior, EffectPrior) or (isinstance(prior, CsibraVariable) and prior.full)

    @property
    def least_n(self) -> int:
        """The fewest participants in all that give a Bayes factor."""
        return 3 if self.test in ("two-sample", "correlation") else 2 if self.needs_sd else 1

    def t(self, summary: Summary) -> float | None:
        """The t statistic, or None where there is none (binomial, no variance, too few)."""
        if self.test == "binomial":
            return None
        if self.test == "correlation":
            r = summary.r
            if r is None or summary.n < 3 or not abs(r) < 1:
                return None
            return float(r * math.sqrt((summary.n - 2) / (1 - r * r)))
        if summary.df < 1 or summary.sd is None or not 0 < summary.sd < math.inf:
            return None
        t = float((summary.mean - self.null) / summary.sd * math.sqrt(summary.size))
        return t if math.isfinite(t) else None

    def check(self, summary: Summary) -> None:
        """Raise EvidenceError, with the reason, unless `summary` has a Bayes factor."""
        for value in vars(summary).values():
            if value is not None and not isinstance(value, int | float | Real):
                raise EvidenceError(f"Give a Summary of single numbers here, not {value!r}.")
        if (summary.n2 is not None) != (self.test == "two-sample"):
            raise EvidenceError("A second group size goes with a two-sample test, and only there.")
        sizes = (summary.n,) if summary.n2 is None else (summary.n, summary.n2)
        for n in sizes:
            if not 0 <= n <= MAX_N or n % 1:
                raise EvidenceError(f"n must be a whole number from 1 to a billion, not {n:g}.")
        if min(sizes) < 1 or sum(sizes) < self.least_n:
            both = ", with someone in each group" if len(sizes) == 2 else ""
            raise EvidenceError(
                f"Too few participants ({' + '.join(f'{n:g}' for n in sizes)}): "
                f"this test needs at least {self.least_n}{both}."
            )
        if self.test == "correlation":
            _check_correlation(summary.r)
        elif not abs(summary.mean) < 1e100:
            raise EvidenceError("The mean or t is not a number that can be computed with.")
        elif self.test == "binomial" and not 0 <= summary.mean <= 1:
            raise EvidenceError("The number of successes must lie between 0 and n.")
        elif self.needs_sd:
            self._check_variance(summary)

    def _check_variance(self, summary: Summary) -> None:
        if summary.sd is None or not 0 <= summary.sd < 1e100:
            raise EvidenceError("This prior needs the SD, as a number above 0.")
        if summary.sd <= 1e-100 or (
            abs(summary.mean - self.null) * math.sqrt(summary.size) > MAX_T * summary.sd
        ):
            raise EvidenceError("The scores have no variance: they are all equal.")

    def ln_bf10(self, summary: Summary) -> float:
        """The natural log of BF10: always finite. Raises EvidenceError if there is none."""
        from monitor.stats import compute

        return compute.one_ln_bf10(self, summary)


def _check_correlation(r: float | None) -> None:
    if r is None:
        raise EvidenceError("One of the two measures has no variance, so there is no correlation.")
    if not abs(r) <= 1:
        raise EvidenceError(f"A correlation lies between -1 and 1, not {r:g}.")
    if abs(r) > 1 - 1e-14:
        raise EvidenceError("The correlation is perfect: there is no variance about the line.")
