"""The plan: the preregistered part of a study file, and its canonical form."""

import hashlib
import json
import math
from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Self

from pydantic import ConfigDict, ValidationInfo, field_validator, model_validator

from monitor.keys import Many, Problem, Section, key, refuse, repeated, restore
from monitor.numerals import label_key
from monitor.plan.analysis import Analysis, AnyAnalysis, Stopping
from monitor.score.schema import Data
from monitor.stats.models.kind import ScoreScale
from monitor.text import fold

__all__ = ["Analysis", "Data", "Plan", "Stopping"]


class Plan(Section):
    """The four keys that are locked when the study starts."""

    model_config = ConfigDict(populate_by_name=True)

    data: Data = key("How the lab's files become scores.")
    analyses: Annotated[tuple[AnyAnalysis, ...], Many] = key(
        "The test, or a list of named tests.", validation_alias="analysis", min_length=1
    )
    stopping: Stopping = key("The looks and the boundaries.")
    blind: bool = key("Show no evidence anywhere until the stop.", False)

    def canonical(self) -> str:
        """JSON that depends neither on layout, key order nor defaults that are spelt out."""
        plan = self.model_dump(mode="json", exclude_defaults=True)
        plan["analysis"] = plan.pop("analyses")
        return json.dumps(_ordered(plan), separators=(",", ":"))

    @classmethod
    def from_canonical(cls, text: str) -> Self:
        """The inverse of `canonical`. A stricter rule of today must not lock an old plan out."""
        plan: Self = restore(cls, json.loads(text))
        return plan.model_copy(update={"analyses": _laid_out(plan.analyses, plan.data)})

    @cached_property
    def sha256(self) -> str:
        """The hash of the canonical form."""
        return hashlib.sha256(self.canonical().encode()).hexdigest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Plan) and self.sha256 == other.sha256

    def __hash__(self) -> int:
        return hash(self.sha256)

    @cached_property
    def deciding(self) -> tuple[int, ...]:
        """The indices of the analyses that can stop the study."""
        decide, names = self.stopping.decide, [fold(a.name) for a in self.analyses]
        return tuple(names.index(fold(n)) for n in decide.all or decide.any) if decide else (0,)

    @cached_property
    def groups(self) -> tuple[str, ...]:
        """The groups that the deciding tests compare, if any."""
        return next(filter(None, (self.analyses[i].between for i in self.deciding)), ())

    @cached_property
    def _measures(self) -> tuple[Data, ...]:
        return tuple(self.data.replaced(analysis.data) for analysis in self.analyses)

    def measure(self, index: int) -> Data:
        """The `data` section with one analysis's replacements."""
        return self._measures[index]

    @field_validator("analyses")
    @classmethod
    def _fit(cls, analyses: tuple[Analysis, ...], info: ValidationInfo) -> tuple[Analysis, ...]:
        if twice := repeated(analysis.name for analysis in analyses):
            raise ValueError(f"two analyses are called {twice!r}. Give each its own `name`.")
        if "data" not in info.data:
            return analyses
        data = info.data["data"]
        pairs = [(each, data.replaced(each.data)) for each in _laid_out(analyses, data)]
        refuse(
            ((index, *where), text)
            for index, pair in enumerate(pairs)
            for where, text in _misfits(*pair)
        )
        return tuple(analysis.on_score_scale(_scale(analysis, own)) for analysis, own in pairs)

    @model_validator(mode="after")
    def _check(self) -> Self:
        refuse((("stopping", *where), text) for where, text in self._stopping_problems())
        return self

    def _stopping_problems(self) -> Iterator[Problem]:
        stopping, data, names = self.stopping, self.data, [fold(a.name) for a in self.analyses]
        if stopping.cells and not (data.cell or (data.roster and data.roster.cell)):
            yield ("cells",), "needs `data.cell` or `data.roster.cell`, to find each one's cell."
        for name in stopping.decide.all + stopping.decide.any if stopping.decide else ():
            if fold(name) not in names:
                yield ("decide",), f"no analysis is called {name!r}. There are: {', '.join(names)}."
                return
        deciding = [self.analyses[index] for index in self.deciding]
        if len({frozenset(map(label_key, a.between)) for a in deciding if a.between}) > 1:
            yield ("decide",), "the deciding analyses must compare the same groups."
        if self.groups and not stopping.unit:
            yield ("unit",), "is missing. Say whether n is `per-group` or `total`."
        if not self.groups and stopping.unit == "per-group":
            yield ("unit",), "is `per-group`, but no deciding test compares groups. Remove it."
        least = max(_least_n(analysis, stopping) for analysis in deciding)
        if stopping.min_n < least:
            yield ("min_n",), f"{stopping.min_n} is too few for this test. Use {least} or more."


def _ordered(value: object, name: str = "") -> object:
    """Sorts keys, except those of gaze areas, of which the first is the target."""
    if isinstance(value, dict):
        return {k: _ordered(value[k], k) for k in (value if name == "areas" else sorted(value))}
    return [_ordered(item) for item in value] if isinstance(value, list) else value


def _laid_out(analyses: tuple[Analysis, ...], data: Data) -> tuple[Analysis, ...]:
    return tuple(each.laid_out(data.replaced(each.data).layout) for each in analyses)


def _misfits(analysis: Analysis, data: Data) -> list[Problem]:
    """Faults between an analysis and its `data`."""
    found = list(analysis.layout_problems())
    return found or [*data.problems_for(analysis), *analysis.scale_problems(_scale(analysis, data))]


def _least_n(analysis: Analysis, stopping: Stopping) -> int:
    groups = len(analysis.between) if stopping.unit == "per-group" else 0
    return math.ceil(analysis.least_n / (groups or 1))


def _scale(analysis: Analysis, data: Data) -> ScoreScale:
    def apply(value: float) -> float:
        for transform in data.transforms:
            value = transform.apply(value)
        return value

    summed = bool(analysis.score) or (data.summary == "sum" and data.transform != "none")
    return ScoreScale(tuple(transform.name for transform in data.transforms), summed, apply)
