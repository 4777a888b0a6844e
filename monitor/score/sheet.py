"""A table as one site's plan sees it: the plan's column names, numbers, and doubts about rows."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from monitor.keys import nearest
from monitor.numerals import label_key
from monitor.read.columns import Column, Table
from monitor.read.missing import Key, missing_keys, quoted
from monitor.read.problems import Problem
from monitor.text import fold

_USUAL_MARKS = missing_keys()  # among numbers they mean no value, even if elsewhere they are labels

T = TypeVar("T")
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Index = NDArray[np.intp]
Slots = NDArray[np.signedinteger[Any]]  # the place of a condition among those needed, or -1


class Doubt(NamedTuple):
    """Rows that cannot be read with certainty. A row's problem is only made when it is shown."""

    rows: Mask
    problem: Callable[[int], Problem]

    def among(self, rows: Mask) -> "Doubt":
        """The same doubt, for only those of its rows that matter."""
        return Doubt(self.rows & rows, self.problem)

    def moved(self, origins: Index) -> "Doubt":
        """The doubt of rows that take their cells from the rows `origins`, or from none (-1)."""
        return Doubt(self.rows[origins] & (origins >= 0), lambda row: self.problem(origins[row]))


class Cells(NamedTuple):
    """A number for each row, NaN if missing or in doubt. The arrays may be shared: read only."""

    values: Floats
    filled: Mask  # something is written there, if only "NA"
    doubts: tuple[Doubt, ...] = ()


@dataclass(frozen=True)
class Conventions:
    """What a plan says about the cells of one site's files."""

    missing: frozenset[Key]
    declared: frozenset[Key] = frozenset()  # the missing marks that the plan lists itself
    renamed: Mapping[str, str] = field(default_factory=dict)  # by the plan's folded name
    date_order: str | None = None
    decimal: str | None = None


class Sheet:
    """One file's rows."""

    def __init__(self, table: Table, path: str, conventions: Conventions) -> None:
        self.table, self.path, self.conventions = table, path, conventions
        self.size, self.missing = len(table), conventions.missing
        self._numbers: dict[str, Cells] = {}

    @property
    def plain(self) -> "Sheet":
        """The file's own columns, without any that are derived."""
        return self

    def _local(self, name: str) -> str:
        renamed = self.conventions.renamed
        return renamed.get(fold(name), name) if renamed else name

    def has(self, name: str) -> bool:
        """Whether there is a column that the plan calls `name`."""
        return self._local(name) in self.table

    def hints(self, names: Iterable[str]) -> dict[str, str]:
        """For each of these columns that is not there, by folded name: the nearest that is."""
        absent = (name for name in names if not self.has(name))
        return {fold(name): near for name in absent if (near := nearest(name, self.table.header))}

    def column(self, name: str) -> Column:
        """The column that the plan calls `name`."""
        return self.table[self._local(name)]

    def everywhere(self) -> Mask:
        """A new mask of all rows."""
        return ~self.nowhere()  # quicker than np.ones, which matters in thousands of small files

    def nowhere(self) -> Mask:
        """A new mask of no rows."""
        return np.zeros(self.size, np.bool_)

    def problem(
        self,
        cause: str,
        row: int,
        column: str | None,
        text: str,
        key: str | None = None,
        ruling: str | None = None,
    ) -> Problem:
        """A problem with a row or a cell. Its sentence begins with the place."""
        number = int(self.table.rows[row])  # 0 if the cells were kept apart from their file
        place = f"{self.path} row {number}" if number else self.path
        if column is not None:
            column = self.column(column).name
            place += f", column {quoted(column)}"
        return Problem(cause, f"{place}: {text}", (number,) if number else (), column, key, ruling)

    def doubt(
        self, rows: Mask, cause: str, column: str | None, text: str, key: str | None = None
    ) -> Doubt:
        """The same problem with each of these rows."""
        return Doubt(rows, lambda row: self.problem(cause, row, column, text, key))

    def is_missing(self, text: str) -> bool:
        """Whether a cell says that there is no value."""
        return label_key(text) in self.missing

    def rows_where(self, name: str, test: Callable[[str], bool]) -> Mask:
        """The rows whose cell passes a test."""
        column = self.column(name)
        return np.array(list(map(test, column.values)), np.bool_)[column.codes]

    def among(self, name: str, keys: frozenset[Key]) -> Mask:
        """The rows whose cell is one of these labels. The empty label means any missing mark."""
        keys = keys | self.missing if "" in keys else keys
        return self.rows_where(name, lambda text: label_key(text) in keys)

    def label_doubts(self, name: str) -> tuple[Doubt, ...]:
        """The rows whose very label is unknown, as can happen in a derived column."""
        return ()

    def percent_doubts(self, name: str, limit: float, key: str | None) -> tuple[Doubt, ...]:
        """A limit of 25 was surely meant as 25%, but a cell of 30% is the number 0.3."""
        if abs(limit) <= 1 or not self.column(name).is_percent:
            return ()
        text = (
            f"the cells are percentages, which are read as shares of 1, but the limit is "
            f"{limit:g}. For {limit:g}%, write {limit / 100:g} in the study file."
        )
        return (self.doubt(self.everywhere(), "percent-limit", name, text, key),)

    def in_units(self, name: str) -> Cells:
        """`numbers`, converted if the site measures this column in another unit."""
        return self.numbers(name)

    def numbers(self, name: str) -> Cells:
        """A column as numbers. A word that is not a missing mark is a doubt."""
        if name not in self._numbers:
            self._numbers[name] = self._parse(name)
        return self._numbers[name]

    def _parse(self, name: str) -> Cells:
        column = self.column(name)
        values, words = column.numbers(), column.words()
        filled = ~np.isnan(values)
        for mark in self.conventions.declared:
            if isinstance(mark, float):
                values = np.where(values == mark, np.nan, values)
        written = [code for code, word in words.items() if word]
        if not written:
            return Cells(values, filled)
        filled |= _having(column, written)
        marks = self.missing | _USUAL_MARKS
        unknown = [code for code in written if label_key(words[code]) not in marks]
        if not unknown:
            return Cells(values, filled)

        def problem(row: int) -> Problem:
            code = int(column.codes[row])
            if either := column.doubt(code):
                return self.problem("ambiguous-number", row, name, either, "data.decimal")
            text = (
                f"{quoted(words[code])} is not a number. Correct the cell or, if it means that "
                "there is no value, add it to data.missing."
            )
            return self.problem("not-a-number", row, name, text, "data.missing")

        return Cells(values, filled, (Doubt(_having(column, unknown), problem),))


def _having(column: Column, codes: list[int]) -> Mask:
    chosen = np.zeros(len(column.values), np.bool_)
    chosen[codes] = True
    return chosen[column.codes]


def spelling(key: Key) -> str:
    """One spelling for all the texts that are this label."""
    return key if isinstance(key, str) else repr(key).removesuffix(".0")


def scaled(values: Floats, factor: float) -> Floats:
    """Values in the plan's unit. Dividing by 1000 gives the float that a person would type."""
    if factor == 1:
        return values
    return values / (1 / factor) if (1 / factor).is_integer() else values * factor


def run_starts(keys: Index | Floats) -> Index:
    """Where each run of equal keys begins."""
    begins = np.ones(len(keys), np.bool_)
    begins[1:] = keys[1:] != keys[:-1]
    return begins.nonzero()[0]


def by_owner(owners: Index, items: list[T], count: int) -> list[list[T]]:
    """The items of each of `count` owners, in order. Those of nobody (-1) are left out."""
    if count == 1 and not np.count_nonzero(owners):
        return [items]
    found: list[list[T]] = [[] for _ in range(count + 1)]
    for owner, item in zip(owners.tolist(), items, strict=True):
        found[owner].append(item)
    return found[:count]
