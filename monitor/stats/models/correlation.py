"""The test of Pearson's correlation between two measures."""

import re
from collections.abc import Sequence
from functools import cached_property

from monitor.keys import quoted
from monitor.stats.drawings import Column, Effect, Scatter
from monitor.stats.draws.pairs import PairSimulation
from monitor.stats.labels import format_number
from monitor.stats.model import Tally
from monitor.stats.models.summary_kind import SummaryKind
from monitor.stats.observations import Needs, Observation, People


class Correlation(SummaryKind):
    """The correlation between each participant's summaries in two conditions."""

    test_name = "correlation"
    takes_against = False
    has_t = True
    has_score = False

    @cached_property
    def needs(self) -> Needs:
        return Needs(cells=self.contrast)

    @property
    def least_n(self) -> int:
        return 3

    def score_of(self, cells: Sequence[float]) -> float:
        return cells[0]

    def count(self, tally: Tally, person: Observation) -> None:
        tally.add(person.cells[0], person.cells[1])

    @property
    def simulation(self) -> PairSimulation:
        return PairSimulation(self)

    def title(self) -> str:
        return f"test of the correlation between {quoted(self.contrast)}"

    def descriptives(self, people: People) -> list[Column]:
        return self.conditions(people)

    def statistics(self, people: People) -> str:
        r = format_number(self.summary(people).r, 1)
        return f"r({len(people) - 2}) = {_without_leading_zeros(r)}"

    def drawing(self, people: People, measure: str) -> Scatter:
        x, y = (c._replace(name=f"{c.name}: {measure}") for c in self.conditions(people))
        return Scatter("Each participant's two measures.", x, y)

    def axis(self, measure: str) -> Effect:
        return Effect("Correlation", limits=(-1, 1))

    def estimate_in_words(self, parameter: str, values: str) -> str:
        return f"{parameter} was {_without_leading_zeros(values)}"


def _without_leading_zeros(text: str) -> str:
    """APA's form for numbers that cannot exceed 1."""
    return re.sub(r"\b0\.", ".", text)
