"""The `data` section: the keys that find files and participants, and those of every step."""

import codecs
import re
from collections.abc import Iterator
from pathlib import PureWindowsPath
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    PlainSerializer,
    create_model,
    field_validator,
    model_validator,
)

from monitor.keys import (
    Bare,
    Count,
    Labels,
    Many,
    Positive,
    Problem,
    Restore,
    Section,
    Text,
    Texts,
    Word,
    key,
    refuse,
    repeated,
)
from monitor.numerals import label_key
from monitor.read.missing import MISSING, missing_keys
from monitor.score.formula import parse_formula
from monitor.score.formula_text import any_of, in_words, named
from monitor.score.sources import Distinct, LabelSource, Source
from monitor.score.step import Task
from monitor.score.steps import STEPS
from monitor.score.steps.require import Test
from monitor.score.steps.value import TrialValues
from monitor.score.transforms import Transform
from monitor.stats.models.kind import Kind
from monitor.stats.observations import Layout, Needs
from monitor.stats.reference import Reference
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


def _as_tuple(names: Any) -> Any:
    return (
        (names,) if isinstance(names, str) else tuple(names) if isinstance(names, list) else names
    )


# One column is plain text in the canonical form, where a list would change a locked plan's hash.
ColumnOrSeveral = Annotated[
    tuple[Text, ...],
    BeforeValidator(_as_tuple),
    PlainSerializer(lambda names: names[0] if len(names) == 1 else list(names)),
    Restore(_as_tuple),
]


class Ready(Section):
    """The roster's column in which a participant is signed off. A plain word is the column."""

    column: Text = key("The column.")
    values: Texts = key("The words that count; by default any but a missing mark or a no.", ())

    @model_validator(mode="before")
    @classmethod
    def _short(cls, value: Any) -> Any:
        return {"column": value} if isinstance(value, str) else value


class Roster(Section):
    """A participant sheet in the lab's folder. A participant waits until listed in it."""

    file: Inside = key("The sheet, relative to the folder.")
    id: Text = key("The column of participant ids.")
    exclude: Text | None = key("The column of exclusion reasons; empty means included.", None)
    include: Texts = key("Words in the `exclude` column that mean no exclusion.", ())
    ready: Ready | None = key("A participant counts only once this cell says so.", None)
    group: Text | None = key("The column of groups.", None)
    cell: ColumnOrSeveral = key(
        "The column of counterbalancing cells, or several, whose labels are joined by `_`.", ()
    )
    order: Text | None = key("The column that gives the order of testing.", None)
    sheet: Text | None = key("The worksheet, in a workbook.", None)


class SiteData(Section):
    """How one site's files differ from the rest."""

    columns: dict[Text, Text] = key("The plan's column names, each with this site's name.", {})
    factor: Positive = key("Multiplies this site's values: 0.001 turns ms into s.", 1.0)
    files: Globs = key("This site's files, in place of `data.files`.", ())


def _keys_under(section: str) -> dict[str, Any]:
    steps = [step for step in STEPS.values() if step.section == section]
    return {name: (f.annotation, f) for step in steps for name, f in step.model_fields.items()}


_OWN_KEYS: dict[str, Any] = {
    name: (field.rebuild_annotation() | None, key(f"Replaces all of `data.{name}`.", None))
    for name, (_, field) in _keys_under("data").items()
}
Measure: Any = create_model(
    "Measure",
    __base__=Section,
    __doc__="Keys of `data` that one analysis replaces. Each means what it means there.",
    **_OWN_KEYS,
)
_StepKeys: Any = create_model("StepKeys", __base__=Section, **_keys_under("data"))
ScoreKeys: Any = create_model("ScoreKeys", __base__=Section, **_keys_under("analysis"))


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
    not_missing: Texts = key("Such marks that are real labels here, like the key `.`", ())
    group: LabelSource | None = key(
        "The group, or a list of columns that differ between participants.", None
    )
    cell: LabelSource | None = key("The counterbalancing cell; see `stopping.cells`.", None)
    trials: Count | None = key(
        "A finished participant's rows with a condition label, before `keep` and `drop`.", None
    )
    finished: Test | None = key("In place of `trials`: a formula that is true of them.", None)
    review: bool = key("Every participant waits for `accept`.", False)
    covariates: Texts = key("Columns with one number a participant, in files or the roster.", ())
    parts: Count = key("Files that make up one participant.", 1)
    order: Text | None = key("The column that gives the order of testing.", None)
    date_order: Annotated[Literal["dmy", "mdy", "ymd"], Word] | None = key(
        "How to read a date such as 01/02/2024 in `order` and `days()`.", None
    )
    columns: Texts = key("The names of the columns, for files with no header.", ())
    format: Annotated[Literal["auto", "plain", "qualtrics", "habit2", "pygaze"], Word] = key(
        "The program that wrote the files, where their content does not prove it.", "auto"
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
        if self.trials and self.finished:
            yield ("finished",), "takes the place of `trials`. Remove one of them."
        if self.group and self.group.factors and self.roster and self.roster.group:
            text = "cannot be joined with a list in `data.group`. Add its column to that list."
            yield ("roster", "group"), text
        if self.roster and self.roster.include and not self.roster.exclude:
            yield ("roster", "include"), "needs `exclude`, the column that holds these words."
        if self.roster and (twice := repeated(self.roster.cell)):
            yield ("roster", "cell"), f"{twice!r} is listed twice."
        for mark in self.not_missing:
            if label_key(mark) in map(label_key, self.missing):
                yield ("not_missing",), f"{mark!r} is also in `missing`. Remove one."
            elif label_key(mark) not in missing_keys():
                yield ("not_missing",), f"{mark!r} is not one of {', '.join(MISSING[1:])}."
        for name in ("columns", "covariates"):
            if twice := repeated(getattr(self, name)):
                yield (name,), f"{twice!r} is listed twice."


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

    @property
    def layout(self) -> Layout:
        """The names of the factors and covariates that an analysis can use."""
        from_roster = (self.roster.group,) if self.roster and self.roster.group else ()
        between = self.group.names if self.group else from_roster
        return Layout(self.condition.names if self.condition else (), between, self.covariates)

    def task(self, analysis: Kind | None = None, factor: float = 1.0) -> Task:
        """The steps with these keys, for an analysis or for none in particular."""
        analysis = analysis or _AnyTest()
        given = {"data": dict(self), "analysis": dict(analysis)}
        steps = [
            step.model_construct(
                **{name: x for name, x in given[step.section].items() if name in step.model_fields}
            )
            for step in STEPS.values()
        ]
        grouped = bool(self.group or (self.roster and self.roster.group))
        return Task(steps, analysis, grouped, factor)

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
        for formula in [*task.columns.formulas, *filter(None, [self.finished])]:
            if self.parts > 1 and any(n.kind == "lag" for n in parse_formula(formula).root.walk()):
                yield (), "has lag() over several `parts`. Make it a column in `data.derive`."

    def describe(self, analysis: Kind | None = None) -> str:
        """How rows become summaries, and who is excluded by rule, in the order of the steps."""
        task, quantities = self.task(analysis), ["the value"]
        steps = [step for step in task.steps if step.section == "data"]
        sentences, place = [step.sentence(task) for step in steps], 0
        for index, step in enumerate(steps):
            if (quantity := step.quantity(quantities[-1])) != quantities[-1]:
                quantities.append(quantity)
                place = index
        if task.needs.choice is not None:
            what = f"Each participant has one choice, which is read from {quantities[1]}."
        elif task.needs.trial_columns is not None:
            trial = quantities[-2]  # the last is its summary, which such a test does not use
            what = f"The value of each trial is {trial}."
        elif self._a_column_each(task) and not self.transforms:
            one_row = self.trials == 1 or self.participant.row
            what = "" if one_row else f"Over several rows, their {self.summary} is taken."
        else:
            what = f"Each participant's trials are summarised by {quantities[-1]}."
        sentences.insert(place, what)
        return " ".join(filter(None, [*self._before_the_steps(), *sentences]))

    def _a_column_each(self, task: Task) -> bool:
        by_name = task.labels and task.step(TrialValues).names_all(task.labels)
        return bool(by_name and self.value.columns)

    def _before_the_steps(self) -> Iterator[str]:
        if self.exclude:
            yield "Test runs and others whose ids are listed in the plan are not counted."
        if self.finished:
            yield f"A participant is finished once {in_words(self.finished)}."
        if self.roster and self.roster.exclude and self.roster.include:
            entry = f"{named(self.roster.exclude)} other than {any_of(self.roster.include)}"
            yield f"Participants are excluded if the roster has an entry under {entry}."
        elif self.roster and self.roster.exclude:
            yield "Participants with a reason for exclusion on the roster are excluded."
        for name, site in self.sites.items():
            if site.factor != 1:
                yield f"Values from {named(name)} are multiplied by {site.factor:g}."
        if self.roster and (ready := self.roster.ready):
            sign = f"marked {any_of(ready.values)}" if ready.values else "signed off"
            column = named(ready.column)
            yield f"Each participant is counted only once {sign} under {column} on the roster."
        if self.review:
            yield "Each participant is counted only after being reviewed and accepted."

    def describe_score(self, analysis: Kind) -> str:
        """What an analysis's own steps do with the summaries; empty if it has no such keys."""
        task = self.task(analysis)
        sentences = (step.sentence(task) for step in task.steps if step.section == "analysis")
        return " ".join(filter(None, sentences))

    def reasons(self, analysis: Kind) -> dict[str, str]:
        """For each rule in `Reading.dropped`, what is true of the rows or trials that it drops."""
        return dict(item for step in self.task(analysis).steps for item in step.reasons().items())

    def references(self, analysis: Kind) -> list[Reference]:
        """The works that `describe` cites."""
        return [each for step in self.task(analysis).steps for each in step.references()]

    def advice(self, analysis: Kind) -> list[str]:
        """Remarks on keys that are allowed, but seldom what is meant."""
        task = self.task(analysis)
        return list(filter(None, (step.advice(task) for step in task.steps)))
