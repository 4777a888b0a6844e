"""Ids and labels: from a column or the file's path, through a pattern or a mapping."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from pydantic import AfterValidator, model_validator

from monitor.globs import glob_regex
from monitor.keys import Labels, Problem, Problems, Section, Text, Texts, key, refuse, repeated
from monitor.numerals import label_key
from monitor.read.columns import Unreadable
from monitor.read.missing import Key
from monitor.score.sheet import Index, Sheet, spelling


class Labelled(NamedTuple):
    """Row i has the text `written[codes[i]]`, which means `labels[codes[i]]`."""

    codes: Index
    written: list[str]
    labels: list[str]  # empty where the pattern does not match


class Source(Section):
    """Where an id or a label comes from. A plain word is a column, and a list is `factors`."""

    column: Text | None = key("The column that holds it.", None)
    factors: Texts = key("Several columns, whose labels are joined by `_`, as in `con_low`.", ())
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
        if isinstance(value, list | tuple):
            return {"column": value[0]} if len(value) == 1 else {"factors": value}
        return {"column": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _check(self) -> Self:
        refuse(self._problems())
        return self

    def _problems(self) -> Iterator[Problem]:
        if [bool(self.column), bool(self.factors), bool(self.filename), self.row].count(True) != 1:
            yield (), "needs exactly one of `column`, `factors`, `filename` and `row: true`."
        if twice := repeated(self.factors):
            yield (), f"{twice!r} is listed twice."
        if self.filename and len(re.findall(r"\{\w+\}", self.filename)) != 1:
            yield ("filename",), 'needs exactly one {field}, as in "subject-{id}.csv".'
        if self.pattern:
            try:
                re.compile(self.pattern)
            except (re.error, OverflowError, RecursionError) as error:
                yield ("pattern",), f"is not a regular expression: {error}."
        if twice := repeated(value for values in self.labels.values() for value in values):
            yield ("labels",), f"{twice!r} is listed twice. Give each value one label."

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that are read."""
        return (self.column,) if self.column else self.factors

    @property
    def names(self) -> tuple[str, ...]:
        """What the factors are called: by their columns, or by the template's field."""
        return self.columns or tuple(re.findall(r"\{(\w+)\}", self.filename or ""))

    def key_of(self, label: str) -> Key:
        """What is the same in all spellings of one of its labels."""
        return crossed_key(label) if self.factors else label_key(label)

    @cached_property
    def _meanings(self) -> dict[Key, str]:
        return {self.key_of(text): label for label, texts in self.labels.items() for text in texts}

    def read(self, sheet: Sheet, role: str) -> Labelled:
        """Each row's label. `role` says what the label is, should the path not fit."""
        if self.column:
            column = sheet.column(self.column)
            codes, written = column.codes, column.values
        elif self.factors:
            codes, written = _crossed(sheet, self.factors)
        else:
            codes = np.zeros(sheet.size, np.intp)
            written = [self._from_path(sheet.path, role)]
        plain = not (self.pattern or self.labels)
        return Labelled(codes, written, written if plain else list(map(self._label, written)))

    def _label(self, text: str) -> str:
        """What a cell stands for. Text that the mapping does not list stands for itself."""
        if self.pattern:
            found = re.search(self.pattern, text, re.IGNORECASE)
            text = (found[1 if found.re.groups else 0] or "").strip() if found else ""
        return self._meanings.get(self.key_of(text), text)

    def _from_path(self, path: str, role: str) -> str:
        found = _template(self.filename or "").search(unicodedata.normalize("NFC", path))
        if not found or not found[1].strip():
            raise Unreadable(
                f"The path does not fit {self.filename!r}, which gives the {role}. Rename the "
                "file, or list it under data.ignore.",
                cause="path",
                key=f"data.{role}",
            )
        return found[1].strip()


def _crossed(sheet: Sheet, names: tuple[str, ...]) -> tuple[Index, list[str]]:
    """Each row's combination of labels. It is empty where all of them are."""
    codes, combinations = np.zeros(sheet.size, np.intp), list[tuple[str, ...]]([()])
    for column in map(sheet.column, names):
        width, codes = len(column.values), codes * len(column.values) + column.codes
        present = np.unique(codes)
        codes = present.searchsorted(codes)
        combinations = [
            (*combinations[code // width], column.values[code % width]) for code in present.tolist()
        ]
    return codes, ["" if all(map(sheet.is_missing, x)) else "_".join(x) for x in combinations]


@lru_cache(maxsize=4096)
def crossed_key(label: str) -> Key:
    """`label_key` for a joined label, in which `1.0_High` is `1_high`."""
    return label_key("_".join(spelling(label_key(part)) for part in label.split("_")))


def spelt_as(label: str, options: tuple[str, ...], source: Source | None) -> str:
    """The plan's spelling of a label that was joined from several columns."""
    if source is None or not source.factors:
        return label
    return next((option for option in options if crossed_key(option) == crossed_key(label)), label)


def _no_row(source: Source) -> Source:
    if source.row:
        raise Problems([(("row",), "is for `participant` only. Name a column.")])
    return source


def _distinct(names: dict[str, Any]) -> dict[str, Any]:
    if twice := repeated(names):
        raise Problems([((twice,), "is given twice. Merge the two.")])
    return names


LabelSource = Annotated[Source, AfterValidator(_no_row)]
Distinct = AfterValidator(_distinct)  # for a mapping whose names must differ by more than case


@lru_cache(maxsize=256)
def _template(template: str) -> re.Pattern[str]:
    """A field takes as little as it can; right beside a star, one run of letters and digits."""
    template = unicodedata.normalize("NFC", template).replace("\\", "/").removeprefix("./")
    before, after = re.split(r"\{\w+\}", template)
    head, tail = (glob_regex(part, paths=True, stars_only=True) for part in (before, after))
    start = r"(?<![^\W_])" if before.endswith("*") else ""
    field = r"([^\W_]+)" if start or after.startswith("*") else "([^/]+?)"
    return re.compile(rf"(?:^|/){head}{start}{field}{tail}\Z", re.IGNORECASE | re.DOTALL)
