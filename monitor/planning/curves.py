"""ln BF10 as a curve in one statistic, for each of several sample sizes."""

import math

import numpy as np
from numpy.typing import NDArray

from monitor.planning.roots import crossing, lowest
from monitor.planning.samples import Floats
from monitor.stats.compute import ln_bf10
from monitor.stats.model import Model, Summary
from monitor.stats.priors import Beta, CsibraFixed, CsibraVariable, Uniform

Sizes = NDArray[np.intp]


def one_statistic(model: Model) -> bool:
    """Whether the Bayes factor at a given n depends on a single statistic."""
    return model.standardised or not model.needs_sd


def statistic(model: Model, summary: Summary) -> Floats:
    """That statistic: Cohen's d, the correlation, the proportion or the mean."""
    if model.standardised:
        return np.asarray((summary.mean - model.null) / summary.sd)
    return np.asarray(summary.r if model.test == "correlation" else summary.mean)


class Curve:
    """Curves over z, a scale of the statistic on which they are close to parabolas.

    Each falls to one minimum and then rises, or is monotonic if the test is one-sided. The
    exception is csibra-variable, which is upside down at n where H0 is the wider hypothesis.
    """

    def __init__(self, model: Model, n: Sizes, n2: Sizes | None = None) -> None:
        self.model, self.n, self.n2 = model, n, n2
        self.every = np.arange(n.size)
        self.right = 5 * np.sqrt(np.maximum(Summary(n, n2=n2).df, 1))  # t of 270,000 √df
        self.left = -self.right
        if model.test == "binomial":
            angle = math.asin(math.sqrt(model.null))
            self.left, self.right = -2 * angle * np.sqrt(n), (np.pi - 2 * angle) * np.sqrt(n)

    @classmethod
    def balanced(cls, model: Model, total: Sizes) -> "Curve":
        """With `total` participants, split evenly if there are two groups."""
        if model.test == "two-sample":
            return cls(model, total - total // 2, total // 2)
        return cls(model, total)

    def summary(self, which: Sizes, z: Floats) -> Summary:
        """Data that have this z."""
        model, n = self.model, self.n[which]
        sizes = Summary(n, n2=None if self.n2 is None else self.n2[which])
        if model.test == "binomial":
            return Summary(n, np.sin((z - self.left[which]) / (2 * np.sqrt(n))) ** 2)
        if model.test == "correlation":
            return Summary(n, r=np.sign(z) * np.sqrt(-np.expm1(-z * z / sizes.df)))
        df = np.maximum(sizes.df, 1)
        t = np.sign(z) * np.sqrt(df * np.expm1(z * z / df))
        return Summary(n, model.null + t / np.sqrt(sizes.size), np.ones(n.size), sizes.n2)

    def __call__(self, which: Sizes, z: Floats) -> Floats:
        return ln_bf10(self.model, self.summary(which, z))

    @property
    def symmetric(self) -> bool:
        """Whether z and -z give the same Bayes factor."""
        prior = self.model.prior
        if self.model.side:
            return False
        if isinstance(prior, Beta):
            return prior.a == prior.b and self.model.null == 0.5
        if isinstance(prior, Uniform):
            return prior.lower == -prior.upper
        return not getattr(prior, "location", 0)

    def centre(self) -> Floats:
        """The minimum of a two-sided curve; 0 for a one-sided one."""
        if self.model.side or self.symmetric:
            return np.zeros(self.n.size)
        return lowest(self, self.left, self.right)

    def below(self, levels: tuple[float, float]) -> Floats:
        """[level, end, size]: the open interval of the statistic in which ln BF10 < level."""
        start, side = self.centre(), self.model.side
        first = self(self.every, start)
        found = np.empty((2, 2, start.size))
        for interval, level in zip(found, levels, strict=True):
            if math.isinf(level):
                interval[0], interval[1] = -level, level
            elif side:
                end = np.where((first <= level) == (side > 0), self.right, self.left)
                interval[:] = -side * np.inf
                interval[int(side > 0)] = crossing(self, level, start, first, end)
            else:
                some = first < level
                upper = crossing(self, level, start, first, np.where(some, self.right, start))
                left = np.where(some, self.left, start)
                lower = -upper if self.symmetric else crossing(self, level, start, first, left)
                interval[:] = np.where(some, [lower, upper], np.inf)
        finite = np.isfinite(found)
        summary = self.summary(np.nonzero(finite)[2], found[finite])
        found[finite] = statistic(self.model, summary)
        return found

    def extremes(self) -> tuple[Floats, Floats]:
        """The lowest and the highest ln BF10 that any data could give."""
        places = [self.left, self.right, centre := self.centre()]
        if self.model.test == "binomial":
            successes = self.summary(self.every, centre).mean * self.n
            counts = (0 * self.n, self.n, np.floor(successes), np.ceil(successes))
            values = [ln_bf10(self.model, Summary(self.n, k / self.n)) for k in counts]
        else:
            values = [self(self.every, z) for z in places]
        return np.min(values, axis=0), np.max(values, axis=0)


def closed_form(model: Model) -> bool:
    """Whether evaluating the Bayes factor costs no more than comparing with a critical value."""
    return isinstance(model.prior, CsibraFixed | CsibraVariable)
