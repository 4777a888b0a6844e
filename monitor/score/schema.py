"""The `data` section: the keys that find files and participants, and those of every step."""

import codecs
import re
from collections.abc import Iterator
from pathlib import PureWindowsPath
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, create_model, field_validator, model_validator

from monitor.keys import (
    Bare,
    Count,
    Labels,
    Many,
    Positive,
    Problem,
    Section,
    Text,
    Texts,
    Word,
    key,
    refuse,
)
from monitor.score.sources import Distinct, LabelSource, Source
from monitor.score.step import Task
from monitor.score.steps import STEPS
from monitor.score.transforms import Transform
from monitor.stats.models.kind import Kind
from monitor.stats.observations import Needs
from monitor.text import fold


def _inside(path: str) -> str:
    path = path.replace("\\", "/").removeprefix("./")
    if PureWindowsPath(path).anchor or ".." in path.split("/"):
        raise ValueError("must lie inside the study's folder. Write it relative to `folder`.")
    return path


def _glob(pattern: object) -> object:
    if isinstance(pattern, Bare) and re.fullmatch(r"\.\w+|csv|tsv|txt|xlsx?|json", pattern):
        raise ValueError(f'would match no file. Write "*.{pattern.lstrip(".")}".')
    return pattern


Inside = Annotated[Text, AfterValidator(_inside)]
Globs = Annotated[tuple[Annotated[Inside, BeforeValidator(_glob)], ...], Many]


class Roster(Section):
    """A participant sheet in the lab's folder. A participant waits until listed in it."""

    file: Inside = key("The sheet, relative to the folder.")
    id: Text = key("The column of participant ids.")
    exclude: Text | None = key("The column of exclusion reasons; empty means included.", None)
    group: Text | None = key("The column of groups.", None)
    cell: Text | None = key("The column of counterbalancing cells.", None)
    order: Text | None = key("The column that gives the order of testing.", None)
    sheet: Text | None = key("The worksheet, in a workbook.", None)


class SiteData(Section):
    """How one site's files differ from the rest."""

    columns: dict[Text, Text] = key("The plan's column names, each with this site's name.", {})
    factor: Positive = key("Multiplies this site's values: 0.001 turns ms into s.", 1.0)
    files: Globs = key("This site's files, in place of `data.files`.", ())


_STEP_KEYS = {name: field for step in STEPS.values() for name, field in step.model_fields.items()}
_OWN_KEYS: dict[str, Any] = {
    name: (field.rebuild_annotation() | None, key(f"Replaces all of `data.{name}`.", None))
    for name, field in _STEP_KEYS.items()
}
Measure: Any = create_model(
    "Measure",
    __base__=Section,
    __doc__="Keys of `data` that one analysis replaces. Each means what it means there.",
    **_OWN_KEYS,
)


class _AnyTest(Kind):
    """Stands for the analysis where the `data` section is considered alone."""

    @property
    def needs(self) -> Needs:
        return Needs()


class _Layout(Section):
    """The keys that are the same for every analysis."""

    files: Globs = key('The files to read, such as `"*.csv"`; `**` for subfolders.', min_length=1)
    ignore: Globs = key("Files to leave alone although `files` covers them.", ())
    participant: Source = key("The id: a column, `{filename: ...}` or `{row: true}`.")
    exclude: Texts = key('Ids that never count, such as `"pilot*"`.', ())
    missing: Labels = key(
        "Marks of a missing value, besides empty, NA, N/A, NaN, None, null, undefined, - and `.`",
        (),
    )
    group: LabelSource | None = key("The group, where `condition` is taken by a contrast.", None)
    cell: LabelSource | None = key("The counterbalancing cell; see `stopping.cells`.", None)
    trials: Count | None = key(
        "Filled-in rows that a finished participant has, before `keep` and `drop`.", None
    )
    parts: Count = key("Files that make up one participant.", 1)
    order: Text | None = key("The column that gives the order of testing.", None)
    date_order: Annotated[Literal["dmy", "mdy", "ymd"], Word] | None = key(
        "How to read a date such as 01/02/2024 in `order`.", None
    )
    encoding: Text | None = key("Needed unless files are UTF-8, UTF-16 or Windows-1252.", None)
    decimal: Literal[".", ","] | None = key("The decimal mark, where files leave doubt.", None)
    sheet: Text | None = key("The worksheet; by default the first that has the columns.", None)
    roster: Roster | None = key("A participant sheet, joined by id.", None)
    sites: Annotated[dict[Text, SiteData], Distinct] = key(
        "How each site's files differ, by site name.", {}
    )

    @field_validator("encoding")
    @classmethod
    def _known(cls, name: str | None) -> str | None:
        try:
            "a".encode(name or "utf-8")
        except (LookupError, UnicodeError):
            raise ValueError(f"{name!r} is not an encoding. Try utf-8 or cp1250, say.") from None
        return name and codecs.lookup(name).name

    @model_validator(mode="after")
    def _check(self) -> Self:
        refuse(self._problems())
        return self

    def _problems(self) -> Iterator[Problem]:
        if self.participant.row and self.parts > 1:
            yield ("parts",), "needs ids to join files by. Name a `participant` column."


_FIELDS: dict[str, Any] = {name: (field.annotation, field) for name, field in _STEP_KEYS.items()}
_StepKeys: Any = create_model("StepKeys", __base__=Section, **_FIELDS)


class Data(_StepKeys, _Layout):  # type: ignore[misc]  # the steps' keys are known only when run
    """How the lab's files become scores."""

    def site(self, name: str) -> SiteData | None:
        """The entry of `sites` for this site, however its name is cased."""
        return next((own for site, own in self.sites.items() if fold(site) == fold(name)), None)

    def replaced(self, measure: Section | None) -> "Data":
        """This section as one analysis sees it."""
        if measure is None:
            return self
        changes = {name: value for name, value in measure if value is not None}
        for step in STEPS.values():
            if step.follows in changes:
                changes = {name: key.default for name, key in step.model_fields.items()} | changes
        return self.model_copy(update=changes)

    def task(self, analysis: Kind | None = None, factor: float = 1.0) -> Task:
        """The steps with these keys, for an analysis or for none in particular."""
        steps = [
            step.model_construct(**{name: getattr(self, name) for name in step.model_fields})
            for step in STEPS.values()
        ]
        grouped = bool(self.group or (self.roster and self.roster.group))
        return Task(steps, analysis or _AnyTest(), grouped, factor)

    @property
    def transforms(self) -> tuple[Transform, ...]:
        """What is applied on the way from a trial's value to a summary, in order."""
        return tuple(each for step in self.task().steps for each in step.transforms())

    def problems_for(self, analysis: Kind) -> Iterator[Problem]:
        """What an analysis needs and this section does not give, located among its keys."""
        factor = next((site.factor for site in self.sites.values() if site.factor != 1), 1.0)
        task = self.task(analysis, factor)
        for step in task.all_steps:
            yield from step.problems(task)

    def describe(self, analysis: Kind | None = None) -> str:
        """How rows become a score, and who is excluded by rule."""
        task, quantities = self.task(analysis), ["the value"]
        for step in task.steps:
            if (quantity := step.quantity(quantities[-1])) != quantities[-1]:
                quantities.append(quantity)
        sentences = [f"Each participant's trials are summarised by {quantities[-1]}."]
        if task.needs.choice is not None:
            sentences = [f"Each participant gives one choice, read from {quantities[1]}."]
        sentences += [step.sentence(task) for step in task.steps]
        if self.exclude:
            sentences.append(f"Ids like {' or '.join(self.exclude)} never count.")
        return " ".join(filter(None, sentences))
