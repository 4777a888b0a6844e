"""The paired, one-sample and two-sample tests of a mean."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property

from monitor.keys import Problem, Texts, key, quoted, repeated
from monitor.stats.drawings import SCORES, Column, Effect, Strips
from monitor.stats.draws.means import MeanSimulation
from monitor.stats.labels import format_number
from monitor.stats.model import Tally
from monitor.stats.models.summary_kind import TWO_LABELS, SummaryKind
from monitor.stats.observations import Factor, Needs, Observation, People, by_group


class _MeanTest(SummaryKind):
    """A test of the mean of scores, which are differences if there are two conditions."""

    has_t = True

    @cached_property
    def needs(self) -> Needs:
        return Needs(cells=self.contrast)

    def score_of(self, cells: Sequence[float]) -> float:
        return cells[0] - cells[1] if len(cells) == 2 else cells[0]

    @property
    def _difference(self) -> str:
        return " − ".join(self.within)

    def title(self) -> str:
        title = f"{self.test_name} {'test' if self.prior.log10_times else 't test'}"
        if self.within:
            title += f" of {quoted(self.within, 'minus')}"
        return title + self._compared_with()

    def _compared_with(self) -> str:
        return self.against_in_words() if self.model.null else ""

    def prediction(self) -> str:
        if self.model.null or not (self.within or self.between):
            return super().prediction()
        return f"a {'positive' if self.model.side > 0 else 'negative'} difference"

    def _scores(self, people: People, group: str = "") -> Column:
        name = ", ".join(filter(None, (group, self._difference))) or "Score"
        raw = [] if self.within else [person.raw[0] for person in people if person.raw]
        return Column(name, [person.value for person in people], raw)

    def descriptives(self, people: People) -> list[Column]:
        return [*self.conditions(people), self._scores(people)]

    def statistics(self, people: People) -> str:
        summary = self.summary(people)
        if (t := self.model.t(summary)) is None:
            return ""
        # Within participants, d is in SDs of the differences, which a meta-analyst must know.
        name = "dz" if self.within and not self.between else "d"
        d = t / math.sqrt(summary.size)
        return f"t({summary.df}) = {format_number(t, 1)}, {name} = {format_number(d, 1)}"

    def observed(self, people: People) -> str:
        if not (t := self.model.t(self.summary(people))):
            return ""
        pair, null = self.between or self.within, self.model.null
        what = f"mean of {quoted(self.within, 'minus')}" if self.within else "mean"
        if null or not pair:
            return f"In the sample, the {what} was {'above' if t > 0 else 'below'} {null:.4g}."
        first, second = pair if t > 0 else reversed(pair)
        what = what if self.between else "mean"
        return f"In the sample, the {what} was higher for “{first}” than for “{second}”."

    def drawing(self, people: People, measure: str) -> Strips:
        if self.within:
            return Strips(SCORES, measure, self.conditions(people), joined=True)
        scores = self._scores(people)._replace(name="")
        return Strips(f"{SCORES} The dashed line is H0.", measure, [scores], null=self.model.null)

    def axis(self, measure: str) -> Effect:
        if self.model.standardised:
            return Effect("Effect size δ")
        origin = f" from {self.model.null:.4g}" if self.model.null else ""
        return Effect(f"Difference in {measure}{origin}")


class Paired(_MeanTest):
    """Each participant's difference between two conditions."""

    test_name = "paired"

    @property
    def simulation(self) -> MeanSimulation:
        meaning = "Cohen's d, the mean difference over the SD of the differences"
        return MeanSimulation(self, meaning)


class OneSample(_MeanTest):
    """Each participant's score, against a value."""

    test_name = "one-sample"
    needs_contrast = False

    def against_problem(self) -> str | None:
        if self.against is None:
            return "is missing. Give the value under H0, such as 0 or 0.5."
        return None

    def _compared_with(self) -> str:
        return self.against_in_words()

    def estimate_in_words(self, parameter: str, values: str) -> str:
        origin = "" if self.model.standardised else f" from {self.model.null:.4g}"
        return f"{parameter}{origin} was {values}"

    @property
    def simulation(self) -> MeanSimulation:
        meaning = "Cohen's d, the mean over the SD"
        if self.model.null:
            meaning = f"Cohen's d, the mean's distance from {self.model.null:.4g} in SDs"
        return MeanSimulation(self, meaning)


class TwoSample(_MeanTest):
    """The scores of two groups."""

    test_name = "two-sample"
    takes_against = False

    groups: Texts = key("Two groups, first minus second, when `contrast` is within each.", ())

    def problems(self) -> Iterator[Problem]:
        if self.groups and (len(self.groups) != 2 or repeated(self.groups)):
            yield ("groups",), TWO_LABELS
        yield from super().problems()

    def key_of(self, need: str) -> str:
        return "groups" if need == "between" and self.groups else "contrast"

    @cached_property
    def needs(self) -> Needs:
        cells = self.contrast if self.groups else ()
        return Needs(cells, between=(Factor("group", self.groups or self.contrast),))

    @property
    def least_n(self) -> int:
        return 3

    def count(self, tally: Tally, person: Observation) -> None:
        tally.add(person.value, group=self.needs.between[0].levels.index(person.levels[0]))

    def _compared_with(self) -> str:
        return f", group {quoted(self.between, 'minus group')}"

    def _by_group(self, people: People) -> list[tuple[str, People]]:
        return [(name, own) for (name,), own in by_group(self.needs.between, people).items()]

    def descriptives(self, people: People) -> list[Column]:
        groups = self._by_group(people)
        conditions = [c for group, members in groups for c in self.conditions(members, group)]
        return conditions + [self._scores(members, group) for group, members in groups]

    def drawing(self, people: People, measure: str) -> Strips:
        groups = self._by_group(people)
        columns = [self._scores(members)._replace(name=group) for group, members in groups]
        if self.within:
            return Strips(SCORES, f"{measure}, {self._difference}", columns, null=0.0)
        return Strips(SCORES, measure, columns)

    @property
    def simulation(self) -> MeanSimulation:
        meaning = "Cohen's d, the difference of means over the SD within groups"
        return MeanSimulation(self, meaning)
