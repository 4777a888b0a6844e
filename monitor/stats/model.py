"""H1 against H0 for data that a Summary describes, and its Bayes factor."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from numbers import Real

import numpy as np

from monitor.keys import listed
from monitor.stats.densities import Density, Likelihood, marginal
from monitor.stats.likelihoods import (
    Correlation,
    Mean,
    Proportion,
    Requirement,
    Statistic,
    TwoMeans,
)
from monitor.stats.priors import FAMILIES
from monitor.stats.priors.prior import Direction, Prior, Route, number
from monitor.stats.quadrature import Floats
from monitor.stats.summary import MAX_N, EvidenceError, Summary, Sums

__all__ = ["EvidenceError", "Model", "Summary", "Tally"]

_SIDES = {"greater": 1, "less": -1, "two-sided": 0}
_STATISTICS: dict[str, type[Statistic]] = {
    "paired": Mean,
    "one-sample": Mean,
    "two-sample": TwoMeans,
    "binomial": Proportion,
    "correlation": Correlation,
}


def _statistic_of(test: str) -> type[Statistic]:
    if test not in _STATISTICS:
        raise EvidenceError(f"There is no test {test!r}. Use {', '.join(_STATISTICS)}.")
    return _STATISTICS[test]


class Tally(Sums):
    """Running sums, so that each further participant costs the same however many came before."""

    def summary(self, test: str) -> Summary:
        """The statistics that `test` needs; those that do not exist yet are NaN."""
        return _statistic_of(test).summarise(self)


@dataclass(frozen=True)
class Model:
    """H1 against H0. `against` is H0's value: by default 0, or 0.5 for a proportion."""

    test: str
    prior: Prior
    alternative: str | None = None
    against: float | None = None
    statistic: Statistic = field(init=False, repr=False, compare=False)  # what is tested

    def __post_init__(self) -> None:
        statistic = _statistic_of(self.test)
        if not isinstance(self.prior, Prior):
            raise EvidenceError(f"{self.prior!r} is not a prior. Use one such as Cauchy(0.707).")
        if statistic.name not in self.prior.fits:
            fitting = [family for family, prior in FAMILIES.items() if statistic.name in prior.fits]
            raise EvidenceError(
                f"A {self.prior.family} prior does not fit a {self.test} test. "
                f"Use {listed(fitting, 'or')}."
            )
        if self.alternative is not None and self.alternative not in _SIDES:
            raise EvidenceError(
                f"The alternative is two-sided, greater or less, not {self.alternative!r}."
            )
        if self.against is not None:
            object.__setattr__(self, "against", number("`against`", self.against))
        null = statistic.usual_null if self.against is None else self.against
        object.__setattr__(self, "statistic", statistic(self.prior, null))
        if self.alternative in ("greater", "less"):
            self.prior.check_side(self.direction)

    @property
    def direction(self) -> Direction:
        """What H1 predicts, whether `alternative` or the prior itself says so."""
        if self.alternative in ("greater", "less"):
            return "greater" if self.alternative == "greater" else "less"
        return self.prior.direction or "two-sided"

    @property
    def side(self) -> int:
        """The direction as a sign: 1, -1, or 0 for two-sided."""
        return _SIDES[self.direction]

    @property
    def null(self) -> float:
        """H0's value of the mean, proportion or correlation."""
        return self.statistic.null

    @property
    def standardised(self) -> bool:
        """Whether the Bayes factor depends on the data through t and n alone."""
        return self.prior.standardised

    @property
    def needs_sd(self) -> bool:
        """Whether the sample's SD enters the Bayes factor."""
        return self.prior.needs_sd

    @property
    def density(self) -> Density:
        """The prior on the tested side, unless it is a single point."""
        return self.prior.density(self.null, self.side)

    def mirrored(self) -> "Model":
        """The same one-sided prediction in the other direction."""
        other = "less" if self.side > 0 else "greater"
        return replace(self, prior=self.prior.mirrored(), alternative=other)

    def t(self, summary: Summary) -> float | None:
        """The t statistic, or None where there is none (binomial, no variance, too few)."""
        return self.statistic.t(summary)

    def check(self, summary: Summary) -> None:
        """Raise EvidenceError, with the reason, unless `summary` has a Bayes factor."""
        for value in vars(summary).values():
            if value is not None and not isinstance(value, int | float | Real):
                raise EvidenceError(f"Give a Summary of single numbers here, not {value!r}.")
        for met, reason in self._requirements(summary):
            if not met:
                raise EvidenceError(reason.format(data=summary, least=self.statistic.least_n))

    def _requirements(self, data: Summary) -> Iterator[Requirement]:
        fitting = (data.n2 is not None) == self.statistic.grouped
        yield fitting, "A second group size goes with a two-sample test, and only there."
        whole = "n must be a whole number from 1 to a billion, not "
        too_few = "Too few participants ({data.n:g}): this test needs at least {least}."
        yield (data.n >= 0) & (data.n <= MAX_N) & (data.n % 1 == 0), whole + "{data.n:g}."
        if data.n2 is None:
            yield data.n >= self.statistic.least_n, too_few
        else:
            yield (data.n2 >= 0) & (data.n2 <= MAX_N) & (data.n2 % 1 == 0), whole + "{data.n2:g}."
            yield (
                (data.n >= 1) & (data.n2 >= 1) & (data.n + data.n2 >= self.statistic.least_n),
                "Too few participants ({data.n:g} + {data.n2:g}): this test needs at least "
                "{least}, with someone in each group.",
            )
        yield from self.statistic.requirements(data)

    def ln_bf10(self, summary: Summary) -> float:
        """The natural log of BF10: always finite. Raises EvidenceError if there is none."""
        self.check(summary)
        found = self.prior.one_ln_bf10(summary, self.null, self.side)
        if found is None:
            with np.errstate(all="ignore"):
                found = float(self._route().compute(summary.flattened()[0])[0])
        if not math.isfinite(found):
            raise EvidenceError(
                "The data and the prior are too far apart in scale to compute with."
            )
        return found

    def ln_bf10s(self, summary: Summary) -> Floats:
        """ln BF10 for a summary whose fields broadcast; NaN wherever `ln_bf10` would raise."""
        data, shape = summary.flattened()
        result, good = np.full(len(data.n), np.nan), np.full(len(data.n), True)
        compute, batch = self._route()
        with np.errstate(all="ignore"):
            for met, _ in self._requirements(data):
                good &= met
            usable = np.flatnonzero(good)
            # Cases of like size share a grid, and small batches stay in the processor's cache.
            if not self.prior.closed_form:
                usable = usable[np.argsort(data.df[usable], kind="stable")]
            for start in range(0, len(usable), batch):
                rows = usable[start : start + batch]
                part = Summary(*(None if x is None else x[rows] for x in vars(data).values()))
                result[rows] = compute(part)
        result[np.isinf(result)] = np.nan
        return result.reshape(shape)

    def _route(self) -> Route:
        """The prior's own fast route if it has one, or else the general one."""
        if route := self.prior.route(self.null, self.side):
            return route
        batch = self.statistic.batch if self.prior.point is None else 2048
        return Route(lambda data: self.ln_bf10s_from(self.statistic.likelihood(data)), batch)

    def ln_bf10s_from(self, likelihood: Likelihood) -> Floats:
        """ln BF10 for each row of any likelihood of the effect."""
        if self.prior.point is None:
            return marginal(likelihood, self.density)
        rows = np.arange(len(likelihood.centre))
        return likelihood.ln_ratio(rows, np.full(len(rows), self.prior.point))
