"""Limits that lie so many spreads from the middle, for trials and for participants alike."""

import math
from statistics import median, quantiles
from typing import Annotated, Literal, Self

from pydantic import model_validator

from monitor.keys import Positive, Section, Word, key
from monitor.score.facts import sample_sd

_MAD_TO_SD = 1.4826  # so that it estimates the SD of normal data, as in R's mad()


class Fences(Section):
    """How far is too far. Give one of `sd`, `mad` and `iqr`."""

    sd: Positive | None = key("So many sample SDs from the mean.", None)
    mad: Positive | None = key("So many MADs (times 1.4826) from the median.", None)
    iqr: Positive | None = key("So many interquartile ranges beyond the quartiles.", None)
    side: Annotated[Literal["both", "above", "below"], Word] = key("On which side.", "both")

    @property
    def sizes_wanted(self) -> int:
        """How many of `sd`, `mad` and `iqr` must be given."""
        return 1

    @model_validator(mode="after")
    def _check(self) -> Self:
        if sum(map(bool, (self.sd, self.mad, self.iqr))) != self.sizes_wanted:
            raise ValueError("needs exactly one of sd, mad and iqr, as in {sd: 2.5}.")
        return self

    def around(self, values: list[float]) -> tuple[float, float]:
        """The least and the greatest value that stay. With no spread, everything does."""
        if len(values) < 2 or min(values) == max(values):
            return -math.inf, math.inf
        if self.sd:
            low = high = math.fsum(values) / len(values)
            reach = self.sd * sample_sd(values)
        elif self.mad:
            low = high = median(values)
            reach = self.mad * _MAD_TO_SD * median([abs(value - low) for value in values])
        else:
            low, _, high = quantiles(values, n=4, method="inclusive")  # R's type 7
            reach = (self.iqr or 0) * (high - low)
        # A value exactly on a fence stays, whichever way the last digit was rounded.
        reach = reach * (1 + 1e-12) if reach else math.inf
        return (
            -math.inf if self.side == "above" else low - reach,
            math.inf if self.side == "below" else high + reach,
        )

    def describe(self) -> str:
        """Such as "more than 2.5 SDs from the mean"."""
        size = self.sd or self.mad or self.iqr
        spread = "SD" if self.sd else "scaled median absolute deviation"
        middle = "the mean" if self.sd else "the median"
        way: str = "from" if self.side == "both" else self.side
        if self.iqr:
            spread, way = "interquartile range", "beyond" if self.side == "both" else way
            ends = {"both": "quartiles", "above": "upper quartile", "below": "lower quartile"}
            middle = f"the {ends[self.side]}"
        return f"more than {size:g} {spread if size == 1 else spread + 's'} {way} {middle}"
