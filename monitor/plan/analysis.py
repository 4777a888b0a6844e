"""The `analysis` and `stopping` sections: the test, its prior, the looks and the boundaries."""

from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, ValidationInfo, field_validator, model_validator

from monitor.keys import (
    Count,
    Number,
    OrNone,
    Positive,
    Problem,
    Section,
    Text,
    Texts,
    Word,
    key,
    refuse,
    repeated,
)
from monitor.plan.data import Measure
from monitor.stats.model import Model
from monitor.stats.priors import NAMED_SCALES, EvidenceError, make_prior
from monitor.text import fold

_DIRECTED = ("point", "uniform", "csibra-fixed", "csibra-variable")


def _scale(value: object) -> object:
    if isinstance(value, str) and value.isalpha() and fold(value) not in NAMED_SCALES:
        raise ValueError("must be a number, or medium, wide or ultrawide.")
    return NAMED_SCALES.get(fold(value), value) if isinstance(value, str) else value


def _british(word: object) -> object:
    return "standardised" if word == "standardized" else word


Family = Literal[
    "cauchy", "normal", "t", "uniform", "point", "csibra-fixed", "csibra-variable", "beta",
    "stretched-beta",
]  # fmt: skip
Test = Literal["paired", "one-sample", "two-sample", "binomial", "correlation"]


class Prior(Section):
    """What H1 expects of the effect."""

    family: Annotated[Family, Word] = key("The kind of prior.")
    scale: Annotated[Positive, BeforeValidator(_scale)] | None = key(
        "For cauchy, normal and t. `medium`, `wide` and `ultrawide` are 0.707, 1 and 1.414.", None
    )
    location: Number | None = key("The centre of cauchy, normal and t (default 0), or point.", None)
    df: Positive | None = key("For t: degrees of freedom.", None)
    lower: Number | None = key("For uniform: the smallest effect.", None)
    upper: Number | None = key("For uniform: the largest effect.", None)
    units: Annotated[Literal["standardised", "raw"], BeforeValidator(_british), Word] = key(
        "`raw` puts the prior on the scores' own scale, such as milliseconds.", "standardised"
    )
    likelihood: Annotated[Literal["t", "normal"], Word] = key(
        "For raw units: the likelihood of the mean, given its standard error.", "t"
    )
    mean: Number | None = key("For csibra-fixed: the mean log10 difference under H1.", None)
    sd: Positive | None = key("For csibra-fixed: the SD of log10 differences.", None)
    effect_sd: Positive | None = key("For csibra-variable: the SD of true effects.", None)
    sd_h1: Positive | None = key("For csibra-variable: the SD of differences under H1.", None)
    sd_h0: Positive | None = key("For csibra-variable: the SD of differences under H0.", None)
    full: bool = key("For csibra-variable: use the sample variance too (Appendix D).", False)
    a: Positive | None = key("For beta: the first shape.", None)
    b: Positive | None = key("For beta: the second shape.", None)
    kappa: Positive | None = key("For stretched-beta: the width; 1 is uniform.", None)

    @field_validator("location")
    @classmethod
    def _centred(cls, location: float | None, info: ValidationInfo) -> float | None:
        """Spelling out the default must not change the plan's hash."""
        return None if location == 0 and info.data.get("family") != "point" else location


class Analysis(Section):
    """One test of the scores."""

    name: Text = key("Needed when there are several analyses.", "main")
    test: Annotated[Test, Word] = key("The test.")
    contrast: Texts = key(
        "Two conditions, first minus second. Binomial: `[success, failure]`. Correlation: the two "
        "measures.",
        (),
    )
    groups: Texts = key("Two groups, first minus second, when `contrast` is within each.", ())
    against: Number | None = key(
        "The value under H0. Needed for one-sample; for binomial the default is 0.5.", None
    )
    against_scale: Annotated[Literal["raw", "transformed"], Word] | None = key(
        "Under a transform: whether `against` is a value before it (`raw`) or after it.", None
    )
    alternative: Annotated[Literal["two-sided", "greater", "less"], Word] | None = key(
        "The direction of H1. Needed unless the prior gives it: point, uniform and csibra.", None
    )
    prior: Prior = key("The prior under H1, such as `{family: cauchy, scale: medium}`.")
    data: Measure | None = key("Keys of `data` that differ for this analysis.", None)

    @cached_property
    def model(self) -> Model:
        """The two hypotheses."""
        parameters = self.prior.model_dump(exclude_defaults=True, exclude={"family"})
        prior = make_prior(self.prior.family, **parameters)
        return Model(self.test, prior, self.alternative, self.against)

    @property
    def between(self) -> tuple[str, ...]:
        """The two groups that are compared, if any."""
        return (self.groups or self.contrast) if self.test == "two-sample" else ()

    @property
    def within(self) -> tuple[str, ...]:
        """The two conditions that each participant's score needs, if any."""
        plain = self.test == "binomial" or (self.test == "two-sample" and not self.groups)
        return () if plain else self.contrast

    @model_validator(mode="after")
    def _check(self) -> Self:
        refuse(self._problems())
        return self

    def _problems(self) -> Iterator[Problem]:
        for name, labels in (("contrast", self.contrast), ("groups", self.groups)):
            if labels and (len(labels) != 2 or repeated(labels)):
                yield (name,), "needs two different labels, as in [first, second]."
        if self.test not in ("one-sample", "binomial") and not (self.contrast or self.groups):
            yield ("contrast",), f"is missing. A {self.test} test needs [first, second]."
        if self.groups and self.test != "two-sample":
            yield ("groups",), "is for two-sample tests only. Remove it, or change `test`."
        if self.against is None and self.test == "one-sample":
            yield ("against",), "is missing. Give the value under H0, such as 0 or 0.5."
        elif self.against and self.test in ("two-sample", "correlation"):
            yield ("against",), f"does not apply to a {self.test} test. Remove it."
        elif self.test == "binomial" and self.against is not None and not 0 < self.against < 1:
            yield ("against",), "must be a probability between 0 and 1."
        elif self.alternative or self.prior.family in _DIRECTED:
            try:
                _ = self.model
            except EvidenceError as error:
                yield ("prior",), str(error)
        if self.alternative is None and self.prior.family not in _DIRECTED:
            yield ("alternative",), "is missing. Write two-sided, greater or less."


class Boundaries(Section):
    """The evidence at which the study stops."""

    h0: Annotated[Number | None, OrNone] = key("Stop for H0 below this, such as 1/5; or `none`.")
    h1: Annotated[Number | None, OrNone] = key("Stop for H1 above this, such as 5; or `none`.")
    scale: Annotated[Literal["bf", "lbf"], Word] = key("BF10, or `lbf` for log10 BF10.", "bf")

    @model_validator(mode="after")
    def _check(self) -> Self:
        refuse(self._problems())
        return self

    def _problems(self) -> Iterator[Problem]:
        h0, h1, lbf = self.h0, self.h1, self.scale == "lbf"
        if h0 is not None and lbf and not -300 <= h0 < 0:
            yield ("h0",), f"{h0:g} is not between -300 and 0, as an lBF for H0 must be."
        if h1 is not None and lbf and not 0 < h1 <= 300:
            yield ("h1",), f"{h1:g} is not between 0 and 300, as an lBF for H1 must be."
        if h0 is not None and not lbf and not 0 < h0 < 1:
            fix = f"For BF01 = {h0:g}, write 1/{h0:g}" if h0 > 1 else "For log10, add `scale: lbf`"
            yield ("h0",), f"{h0:g} is not a BF10 between 0 and 1. {fix}."
        if h1 is not None and not lbf and h1 <= 1:
            yield ("h1",), f"{h1:g} is not a BF10 above 1. For log10, add `scale: lbf`."


class Decide(Section):
    """Which of several analyses stop the study."""

    all: Texts = key("Stop when each is beyond a boundary; the first gives the outcome.", ())
    any: Texts = key("Stop when one of these is beyond a boundary.", ())

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.all) == bool(self.any) or repeated(self.all or self.any):
            raise ValueError("needs either `all` or `any`, naming each analysis once.")
        return self


class Stopping(Section):
    """When the evidence is looked at, and when the study ends."""

    boundaries: Boundaries = key("Where to stop, such as `{h0: 1/5, h1: 5}`.")
    min_n: Count = key("The n of the first look.")
    step: Count = key("Participants between looks.")
    max_n: Annotated[Count | None, OrNone] = key("The n of the last look, or `none`.")
    unit: Annotated[Literal["per-group", "total"], Word] | None = key(
        "What n counts. Needed for a two-sample test.", None
    )
    cells: Texts = key("Counterbalancing cells. Looks use the same number from each.", ())
    prior_odds: Positive = key("H1 to H0. If not 1, the boundaries are posterior odds.", 1.0)
    decide: Decide | None = key("Which analyses decide; by default the first.", None)

    @model_validator(mode="after")
    def _check(self) -> Self:
        refuse(self._problems())
        return self

    def _problems(self) -> Iterator[Problem]:
        if self.max_n is not None and self.max_n < self.min_n:
            fix = "Raise max_n or lower min_n."
            yield ("max_n",), f"{self.max_n} is below min_n ({self.min_n}). {fix}"
        if self.max_n is None and self.boundaries.h0 is None and self.boundaries.h1 is None:
            yield ("max_n",), "with no boundary and no maximum the study cannot end. Give one."
        if twice := repeated(self.cells):
            yield ("cells",), f"{twice!r} is listed twice."
        for name in ("min_n", "step", "max_n"):
            if (n := getattr(self, name)) and self.cells and n % len(self.cells):
                yield (name,), f"{n} must be a multiple of the {len(self.cells)} cells."
