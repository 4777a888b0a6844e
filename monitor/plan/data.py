"""The `data` section: how a lab's rows become one score for each participant."""

import codecs
import re
from collections.abc import Iterator
from pathlib import PureWindowsPath
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, field_validator, model_validator

from monitor.keys import (
    Bare,
    Count,
    Labels,
    Many,
    Number,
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
from monitor.plan.formula import parse_formula
from monitor.plan.gaze import Gaze
from monitor.plan.syntax import LIMITS
from monitor.text import fold

_SPAN = re.compile(r"([\d.]{1,9}) *(?:[-:\u2013]|to) *([\d.]{1,9})")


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


class Source(Section):
    """Where an id or a label comes from. A plain word is a column."""

    column: Text | None = key("The column that holds it.", None)
    filename: Text | None = key(
        "A template of the file's name or path, such as `subject-{id}.csv` or `{group}/*.csv`: "
        "one `{field}`, and `*` for anything else.",
        None,
    )
    pattern: Text | None = key(
        "A regular expression searched in the column; its first group, or else the whole match, "
        "is the label.",
        None,
    )
    labels: dict[Text, Labels] = key(
        "Each label with the values that stand for it, such as `{animate: [dog, cat]}`.", {}
    )
    row: bool = key("For `participant` only: each row of the sheet is a participant.", False)

    @model_validator(mode="before")
    @classmethod
    def _short(cls, value: Any) -> Any:
        return {"column": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _check(self) -> Self:
        refuse(self._problems())
        return self

    def _problems(self) -> Iterator[Problem]:
        if [bool(self.column), bool(self.filename), self.row].count(True) != 1:
            yield (), "needs exactly one of `column`, `filename` and `row: true`."
        if self.filename and len(re.findall(r"\{\w+\}", self.filename)) != 1:
            yield ("filename",), 'needs exactly one {field}, as in "subject-{id}.csv".'
        if self.pattern:
            try:
                re.compile(self.pattern)
            except (re.error, OverflowError, RecursionError) as error:
                yield ("pattern",), f"is not a regular expression: {error}."
        if twice := repeated(value for values in self.labels.values() for value in values):
            yield ("labels",), f"{twice!r} is listed twice. Give each value one label."


class Rule(Section):
    """A test of a column: a value, a list of values, or limits."""

    values: Labels = key("The cell is one of these.", ())
    above: Number | None = key("The cell is a number greater than this.", None)
    below: Number | None = key("The cell is a number less than this.", None)
    min: Number | None = key("The cell is a number, at least this.", None)
    max: Number | None = key("The cell is a number, at most this.", None)

    @model_validator(mode="before")
    @classmethod
    def _short(cls, value: Any) -> Any:
        if isinstance(value, dict | Rule):
            return value
        # Taken as text, these would match no number, and the rule would silently do nothing.
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, str) and re.match(r"([<>≤≥]=?|!?==?) *[-+.]?\d", item):
                raise ValueError(
                    f"{item[:40]!r} would be taken as text. {LIMITS} If the cells hold this very "
                    'text, write {values: "..."}.'
                )
            if isinstance(item, Bare) and (span := _SPAN.fullmatch(item)):
                raise ValueError(
                    f"{item!r} would be taken as text. Write {{min: {span[1]}, max: {span[2]}}} "
                    "or, if the cells hold this very text, put it in quotes."
                )
        return {"values": value}

    @model_validator(mode="after")
    def _check(self) -> Self:
        lows = [x for x in (self.above, self.min) if x is not None]
        highs = [x for x in (self.below, self.max) if x is not None]
        if bool(self.values) == bool(lows or highs):
            raise ValueError("needs either values or limits (above, below, min, max).")
        if lows and highs:
            low, high = max(lows), min(highs)
            if low > high or (low == high and low in (self.above, self.below)):
                raise ValueError(f"no number lies between {low:g} and {high:g}. Check the limits.")
        return self


class Value(Section):
    """What is measured: a column, a list of columns, or a formula."""

    column: Text | None = key("The column of a sheet with a row for each trial.", None)
    columns: Texts = key(
        "The columns of a wide sheet (`*` allowed). Their names are the conditions.",
        (),
    )
    conditions: dict[Text, Texts] = key(
        "A wide sheet with a column for each trial: each condition with its columns (`*` allowed).",
        {},
    )
    formula: Text | None = key(
        "Arithmetic and comparisons on columns, such as `offset - onset`; backticks around odd "
        "names.",
        None,
    )

    @model_validator(mode="before")
    @classmethod
    def _short(cls, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return {"columns": value}
        return {"column": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _check(self) -> Self:
        if sum(map(bool, (self.column, self.columns, self.conditions, self.formula))) != 1:
            raise ValueError("needs exactly one of column, columns, conditions and formula.")
        if twice := repeated(self.columns):
            raise ValueError(f"{twice!r} is listed twice.")
        if self.formula:
            parse_formula(self.formula)
        return self

    @property
    def wide(self) -> bool:
        """Whether the columns, and not a column's cells, give the conditions."""
        return bool(self.columns or self.conditions)


def _range(value: Any) -> Any:
    if isinstance(value, list | tuple) and len(value) == 2:
        return {"min": value[0], "max": value[1]}
    if not isinstance(value, Rule) and (not isinstance(value, dict) or "values" in value):
        raise ValueError("needs limits, such as [0, 20] or {min: 0, max: 20}.")
    return value


Range = Annotated[Rule, BeforeValidator(_range)]
Transform = Annotated[Literal["none", "log10", "ln"], Word]
SummaryKind = Annotated[Literal["mean", "median", "sum"], Word]
SummaryTransform = Annotated[Literal["none", "log10", "ln", "arcsine"], Word]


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


class Measure(Section):
    """Keys of `data` that one analysis replaces. Each means what it means there."""

    value: Value | None = key("Replaces `data.value`.", None)
    keep: dict[Text, Rule] | None = key("Replaces all of `data.keep`.", None)
    drop: dict[Text, Rule] | None = key("Replaces all of `data.drop`.", None)
    range: Range | None = key("Replaces `data.range`.", None)
    transform: Transform | None = key("Replaces `data.transform`.", None)
    condition: Source | None = key("Replaces `data.condition`.", None)
    summary: SummaryKind | None = key("Replaces `data.summary`.", None)
    summary_transform: SummaryTransform | None = key("Replaces `data.summary_transform`.", None)
    min_trials: Count | None = key("Replaces `data.min_trials`.", None)
    gaze: Gaze | None = key("Replaces `data.gaze`.", None)


class Data(Section):
    """How the lab's files become scores."""

    files: Globs = key('The files to read, such as `"*.csv"`; `**` for subfolders.', min_length=1)
    ignore: Globs = key("Files to leave alone although `files` covers them.", ())
    participant: Source = key("The id: a column, `{filename: ...}` or `{row: true}`.")
    exclude: Texts = key('Ids that never count, such as `"pilot*"`.', ())
    missing: Labels = key(
        "Marks of a missing value, besides empty, NA, N/A, NaN, None, null, undefined, - and `.`",
        (),
    )
    keep: dict[Text, Rule] = key("A row is kept if it meets every one of these, by column.", {})
    drop: dict[Text, Rule] = key("A row is dropped if it meets any of these, by column.", {})
    value: Value | None = key("What is measured. Needed unless `gaze` is given.", None)
    range: Range | None = key("Plausible values, as `[0, 20]`. One outside holds its owner.", None)
    transform: Transform = key("Applied to each trial.", "none")
    condition: Source | None = key(
        "The condition within a participant, or the group in a plain two-sample test.", None
    )
    group: Source | None = key("The group, where `condition` is taken by a contrast.", None)
    cell: Source | None = key("The counterbalancing cell; see `stopping.cells`.", None)
    summary: SummaryKind = key("Taken over each participant's trials in a condition.", "mean")
    summary_transform: SummaryTransform = key(
        "Applied to each summary; arcsine is asin(sqrt(p)).", "none"
    )
    trials: Count | None = key(
        "Filled-in rows that a finished participant has, before `keep` and `drop`.", None
    )
    min_trials: Count = key("Usable trials needed in each condition.", 1)
    parts: Count = key("Files that make up one participant.", 1)
    order: Text | None = key("The column that gives the order of testing.", None)
    date_order: Annotated[Literal["dmy", "mdy", "ymd"], Word] | None = key(
        "How to read a date such as 01/02/2024 in `order`.", None
    )
    encoding: Text | None = key("Needed unless files are UTF-8, UTF-16 or Windows-1252.", None)
    decimal: Literal[".", ","] | None = key("The decimal mark, where files leave doubt.", None)
    sheet: Text | None = key("The worksheet; by default the first that has the columns.", None)
    gaze: Gaze | None = key("Turns gaze samples into trial values.", None)
    roster: Roster | None = key("A participant sheet, joined by id.", None)
    sites: dict[Text, SiteData] = key("How each site's files differ, by site name.", {})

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
        for name in ("condition", "group", "cell"):
            if (source := getattr(self, name)) and source.row:
                yield (name, "row"), "is for `participant` only. Name a column."
        if self.participant.row and self.parts > 1:
            yield ("parts",), "needs ids to join files by. Name a `participant` column."
        for name in ("keep", "drop", "sites"):
            if twice := repeated(getattr(self, name)):
                yield (name, twice), "is given twice. Merge the two."

    def site(self, name: str) -> SiteData | None:
        """The entry of `sites` for this site, however its name is cased."""
        return next((own for site, own in self.sites.items() if fold(site) == fold(name)), None)

    def replaced(self, measure: Measure | None) -> "Data":
        """This section as one analysis sees it."""
        if measure is None:
            return self
        changes = {name: value for name, value in measure if value is not None}
        if measure.value:
            changes.setdefault("range", None)  # the limits of one measure do not fit another
        return self.model_copy(update=changes)
