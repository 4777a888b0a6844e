"""The `analysis` and `stopping` sections: the test, the looks and the boundaries."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import PlainSerializer, PlainValidator, ValidationInfo, create_model, model_validator

from monitor.keys import (
    Count,
    Day,
    Keys,
    Number,
    OrNone,
    Positive,
    Problem,
    Restore,
    Section,
    Texts,
    Word,
    key,
    listed,
    merged_section,
    refuse,
    repeated,
    restore,
)
from monitor.score.schema import Measure, ScoreKeys
from monitor.stats.models.catalogue import KINDS
from monitor.stats.models.kind import Kind
from monitor.text import fold


class Analysis(ScoreKeys, Kind):  # type: ignore[misc]  # made from the scoring steps
    """One test of the scores. Each is also an instance of its own kind, which adds its keys."""

    test: Annotated[str, Word] = key("The test.")
    data: Measure | None = key("Keys of `data` that differ for this analysis.", None)


def _keys(section: type[Section]) -> Keys:
    return {name: (f.rebuild_annotation(), f) for name, f in section.model_fields.items()}


_ANALYSES: dict[str, type[Analysis]] = {
    test: create_model(kind.__name__, __base__=(kind, Analysis))  # type: ignore[arg-type]
    for test, kind in KINDS.items()
}

# The keys of every kind together, for the reference and for error messages.
AnalysisKeys = merged_section(
    "Analysis",
    "One test of the scores.",
    {**_keys(Analysis), "test": (Annotated[Literal[*KINDS], Word], key("The test."))},
    {test: _keys(kind) for test, kind in KINDS.items()},
)


def _read(value: Any, info: ValidationInfo) -> Analysis:
    if isinstance(value, Analysis):
        return value
    test = fold(str(value.get("test"))) if isinstance(value, dict) else ""
    if test not in KINDS:
        AnalysisKeys.model_validate(value, context=info.context)  # which says what is wrong
    refuse(_foreign_keys(test, value))
    return _ANALYSES[test].model_validate(value, context=info.context)


def _foreign_keys(test: str, given: dict[str, Any]) -> Iterator[Problem]:
    for name in given:
        takers = [other for other, kind in KINDS.items() if name in kind.model_fields]
        if takers and test not in takers:
            yield (name,), f"is for {listed(takers)} tests only. Remove it, or change `test`."


AnyAnalysis = Annotated[
    Analysis,
    PlainValidator(_read),
    PlainSerializer(lambda found, how: found.model_dump(exclude_defaults=how.exclude_defaults)),
    Restore(lambda stored: restore(_ANALYSES[stored["test"]], stored)),
]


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
    deadline: Day | None = key("The last day of testing, as in 2027-06-30.", None)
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
        if all(
            end is None
            for end in (self.max_n, self.deadline, self.boundaries.h0, self.boundaries.h1)
        ):
            yield ("max_n",), "with no boundary and no maximum the study cannot end. Give one."
        if twice := repeated(self.cells):
            yield ("cells",), f"{twice!r} is listed twice."
        for name in ("min_n", "step", "max_n"):
            if (n := getattr(self, name)) and self.cells and n % len(self.cells):
                yield (name,), f"{n} must be a multiple of the {len(self.cells)} cells."
