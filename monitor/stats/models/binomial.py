"""The binomial test of one choice from each participant."""

from functools import cached_property

from monitor.keys import quoted
from monitor.stats.drawings import Bars, Effect
from monitor.stats.draws.successes import SuccessSimulation
from monitor.stats.models.summary_kind import SummaryKind
from monitor.stats.observations import Needs, People


class Binomial(SummaryKind):
    """The proportion of participants who make one choice, against chance."""

    test_name = "binomial"
    needs_contrast = False

    def against_problem(self) -> str | None:
        if self.against is not None and not 0 < self.against < 1:
            return "must be a probability between 0 and 1."
        return None

    @cached_property
    def needs(self) -> Needs:
        return Needs(choice=self.contrast)

    @property
    def least_n(self) -> int:
        return 1

    @property
    def simulation(self) -> SuccessSimulation:
        return SuccessSimulation(self)

    def title(self) -> str:
        choosing = f" of choosing {quoted(self.contrast, 'over')}" if self.contrast else ""
        return f"binomial test{choosing}{self.against_in_words()}"

    def statistics(self, people: People) -> str:
        count = _successes(people)
        what = "success" if count == 1 else "successes"
        if self.contrast:
            what = f"{'choice' if count == 1 else 'choices'} of “{self.contrast[0]}”"
        return f"{count:,} {what} ({count / len(people):.0%})"

    def drawing(self, people: People, measure: str) -> Bars:
        n, count, chance = len(people), _successes(people), self.model.null
        return Bars(
            "Choices. Dashed lines are the counts expected under H0.",
            self.contrast or ("1", "0"),
            (count, n - count),
            (n * chance, n * (1 - chance)),
        )

    def axis(self, measure: str) -> Effect:
        return Effect("Proportion", null=self.model.null, limits=(0, 1))


def _successes(people: People) -> int:
    return round(sum(person.value for person in people))
