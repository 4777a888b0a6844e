"""What the tests of one mean, proportion or correlation share: running sums are enough."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Annotated, ClassVar, Literal, Self

from monitor.keys import Number, Problem, Texts, Word, key, repeated
from monitor.stats.drawings import Column, Effect
from monitor.stats.labels import format_bf, format_interval
from monitor.stats.model import Model, Tally
from monitor.stats.models.kind import Kind, Sample, ScoreScale
from monitor.stats.observations import NO_BOUNDS, Evidence, LnBounds, Observation, People
from monitor.stats.posterior import Posterior, posterior, prior_curve
from monitor.stats.priors import Direction
from monitor.stats.priors.keys import PriorKey
from monitor.stats.reference import Reference
from monitor.stats.robustness import Robustness, robustness
from monitor.stats.summary import EvidenceError, Summary

ALTERNATIVE = "The direction of H1. Needed unless the prior gives it: point, uniform and csibra."
NO_ALTERNATIVE = ("alternative",), "is missing. Write two-sided, greater or less."
TWO_LABELS = "needs two different labels, as in [first, second]."


class SummaryKind(Kind):
    """A test that is a `Model` applied to a `Summary`."""

    test_name: ClassVar[str]  # what `Model` calls it
    needs_contrast: ClassVar[bool] = True
    takes_against: ClassVar[bool] = True

    contrast: Texts = key(
        "Two conditions, first minus second. Binomial: `[success, failure]`. Correlation: the two "
        "measures.",
        (),
    )
    against: Number | None = key(
        "The value under H0. Needed for one-sample; for binomial the default is 0.5.", None
    )
    against_scale: Annotated[Literal["raw", "transformed"], Word] | None = key(
        "Under a transform, whether `against` is a value before it (`raw`) or after it.", None
    )
    alternative: Annotated[Direction, Word] | None = key(ALTERNATIVE, None)
    prior: PriorKey = key("The prior under H1, such as `{family: cauchy, scale: medium}`.")

    @cached_property
    def model(self) -> Model:
        """The two hypotheses."""
        return Model(self.test_name, self.prior, self.alternative, self.against)

    def problems(self) -> Iterator[Problem]:
        if self.contrast and (len(self.contrast) != 2 or repeated(self.contrast)):
            yield ("contrast",), TWO_LABELS
        if self.needs_contrast and not (self.contrast or self.between):
            yield ("contrast",), f"is missing. A {self.test_name} test needs [first, second]."
        fault = self.against_problem()
        if fault:
            yield ("against",), fault
        if not (self.alternative or self.prior.direction):
            yield NO_ALTERNATIVE
        elif not fault:
            try:
                _ = self.model
            except EvidenceError as error:
                yield ("prior",), str(error)

    def against_problem(self) -> str | None:
        """What is wrong with `against`, if anything."""
        if self.against and not self.takes_against:
            return f"does not apply to a {self.test_name} test. Remove it."
        return None

    def scale_problems(self, scale: ScoreScale) -> Iterator[Problem]:
        """An `against` of 0.5 under arcsine may mean 0.5 or 0.785, and the two tests differ."""
        if self.prior.log10_times and scale.transforms != ("log10",):
            yield ("prior",), "is a model of base-10 log times. Set `data.transform: log10`."
        if not scale.transforms or self.against is None or self.needs.choice is not None:
            return
        under = " and ".join(scale.transforms)
        if self.against_scale is None and self.against != 0:
            yield (
                ("against",),
                f"{self.against:g} could be a value before or after {under}. Add "
                "`against_scale: raw` (before) or `against_scale: transformed` (after).",
            )
        elif self.against_scale == "raw" and (self.within or scale.summed):
            yield ("against_scale",), f"a difference or sum of {under} values has no raw value."
        elif self.against_scale == "raw":
            try:
                scale.apply(self.against)
            except ValueError:
                fix = "Check it, or `against_scale`."
                yield ("against",), f"{self.against:g} has no {under}. {fix}"

    def on_score_scale(self, scale: ScoreScale) -> Self:
        if self.against_scale != "raw" or self.against is None:
            return self
        # Rounded, so that the hash does not depend on a platform's last digit.
        against = float(f"{scale.apply(self.against):.12g}")
        return self.model_copy(update={"against": against, "against_scale": "transformed"})

    def key_of(self, need: str) -> str:
        return "test" if need == "choice" else "contrast"

    def count(self, tally: Tally, person: Observation) -> None:
        """Add a participant to the running sums."""
        tally.add(person.value)

    def sample(self) -> "RunningSums":
        return RunningSums(self)

    def summary(self, people: People) -> Summary:
        """The sufficient statistics of these participants."""
        tally = Tally()
        for person in people:
            self.count(tally, person)
        return tally.summary(self.test_name)

    def evidence(self, people: People, ln_bounds: LnBounds = NO_BOUNDS) -> Evidence:
        return self.evidence_of(self.summary(people))

    def evidence_of(self, summary: Summary) -> Evidence:
        """The Bayes factor and t of these sufficient statistics."""
        return Evidence(self.model.ln_bf10(summary), self.model.t(summary))

    def title(self) -> str:
        """The test and what it compares, as in "paired t test of a minus b"."""
        raise NotImplementedError

    def describe(self) -> str:
        side = "one-sided" if self.model.side else "two-sided"
        predicting = f", predicting {self.prediction()}" if self.model.side else ""
        return (
            f"The test is a {side} Bayesian {self.title()}{predicting}. "
            f"The prior under H1 is {self.prior.prose()}."
        )

    def prediction(self) -> str:
        """What a one-sided H1 predicts."""
        return f"a value {'above' if self.model.side > 0 else 'below'} {self.model.null:.6g}"

    def against_in_words(self) -> str:
        """H0's value, to follow the title."""
        scale = " on the transformed scale" if self.against_scale else ""
        return f", against {self.model.null:.6g}{scale}"

    @property
    def direction(self) -> str:
        return self.model.direction

    @property
    def reference(self) -> Reference | None:
        return self.prior.reference

    def conditions(self, people: People, group: str = "") -> list[Column]:
        """The participants' summaries in each condition."""
        return [
            Column(
                f"{group}, {label}" if group else label,
                [person.cells[index] for person in people],
                [person.raw[index] for person in people if person.raw],
            )
            for index, label in enumerate(self.within)
        ]

    def opposite(self, people: People) -> str:
        if not self.model.side:
            return ""
        mirror = self.model.mirrored()
        which = "the opposite direction"
        if mirror.prior != self.prior or self.prior.direction:
            which = f"the same prior in {which}"
        found = format_bf(mirror.ln_bf10(self.summary(people)))
        return f"For {which}, which was not predicted, BF10 = {found}."

    def effects(self, people: People, measure: str) -> list[Effect]:
        found = None
        with suppress(EvidenceError):
            found = posterior(self.model, self.summary(people))
        effect = self.axis(measure)
        if self.prior.point is not None:
            return [replace(effect, posterior=found, point=self.prior.point)]
        if found is None:
            return [replace(effect, prior=prior_curve(self.model))]
        curve, sentence = (found.grid, found.prior_density), self._estimate(found)
        return [replace(effect, sentence=sentence, posterior=found, prior=curve)]

    def axis(self, measure: str) -> Effect:
        """The axis on which the effect is drawn."""
        raise NotImplementedError

    def estimate_in_words(self, parameter: str, values: str) -> str:
        """The end of the sentence "the posterior mean of the …"."""
        return f"{parameter} was {values}"

    def _estimate(self, found: Posterior) -> str:
        estimate = self.estimate_in_words(found.parameter, format_interval(found.mean, found.hdi))
        # A reader would take an interval that cannot cross the null for evidence against it.
        cut = ", limited to the predicted direction" if self.model.side else ""
        return f"Under H1{cut}, the posterior mean of the {estimate}."

    def robustness(self, people: People, ln_bounds: LnBounds) -> Robustness:
        return robustness(self.model, self.summary(people), ln_bounds)


class RunningSums(Sample):
    """A sample in which a look costs the same however many participants came before."""

    kind: SummaryKind

    def __init__(self, kind: SummaryKind) -> None:
        super().__init__(kind)
        self._tally = Tally()

    def add(self, person: Observation) -> None:
        super().add(person)
        self.kind.count(self._tally, person)

    def evidence(self, ln_bounds: LnBounds = NO_BOUNDS) -> Evidence:
        return self.kind.evidence_of(self._tally.summary(self.kind.test_name))
