"""A table as one site's plan sees it: the plan's column names, numbers, and doubts about rows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from monitor.numerals import label_key
from monitor.read.columns import Column, Table
from monitor.read.missing import Key, quoted
from monitor.text import fold

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Index = NDArray[np.intp]
Slots = NDArray[np.signedinteger[Any]]  # the place of a condition in the contrast, or -1


class Doubt(NamedTuple):
    """Rows that cannot be read with certainty. A reason is only put in words when it is shown."""

    rows: Mask
    reason: Callable[[int], str]

    def among(self, rows: Mask) -> "Doubt":
        """The same doubt, for only those of its rows that matter."""
        return Doubt(self.rows & rows, self.reason)


class Cells(NamedTuple):
    """A number for each row, NaN if missing or in doubt. The arrays may be shared: read only."""

    values: Floats
    filled: Mask  # something is written there, if only "NA"
    doubts: tuple[Doubt, ...] = ()


@dataclass(slots=True)
class Sheet:
    """One file's rows."""

    table: Table
    path: str
    missing: frozenset[Key]
    renamed: Mapping[str, str] = field(default_factory=dict)  # by the plan's folded name
    _numbers: dict[str, Cells] = field(default_factory=dict)

    def column(self, name: str) -> Column:
        """The column that the plan calls `name`."""
        return self.table[self.renamed.get(fold(name), name) if self.renamed else name]

    def everywhere(self) -> Mask:
        """A new mask of all rows."""
        mask = np.empty(len(self.table), np.bool_)
        mask.fill(True)
        return mask

    def where(self, row: int, column: str | None = None) -> str:
        """The place of a row or cell, as a message begins."""
        place = f"{self.path} row {self.table.rows[row]}"
        return place if column is None else f"{place}, column {quoted(column)}"

    def is_missing(self, text: str) -> bool:
        """Whether a cell says that there is no value."""
        return label_key(text) in self.missing

    def among(self, name: str, keys: frozenset[Key]) -> Mask:
        """The rows whose cell is one of these labels. The empty label means any missing mark."""
        column = self.column(name)
        keys = keys | self.missing if "" in keys else keys
        return np.array([label_key(text) in keys for text in column.values], np.bool_)[column.codes]

    def numbers(self, name: str) -> Cells:
        """A column as numbers. A word that is not a missing mark is a doubt."""
        if name not in self._numbers:
            self._numbers[name] = self._parse(self.column(name))
        return self._numbers[name]

    def _parse(self, column: Column) -> Cells:
        values, words = column.numbers(), column.words()
        filled = ~np.isnan(values)
        for mark in self.missing:
            if isinstance(mark, float):
                values = np.where(values == mark, np.nan, values)
        if written := [code for code, word in words.items() if word]:
            filled |= self._having(column, written)
        unknown = [code for code in written if not self.is_missing(words[code])]
        if not unknown:
            return Cells(values, filled)

        def reason(row: int) -> str:
            code = int(column.codes[row])
            why = column.doubt(code) or (
                f"{quoted(words[code])} is not a number. Correct the cell or, if it means that "
                "there is no value, add it to data.missing."
            )
            return f"{self.where(row, column.name)}: {why}"

        return Cells(values, filled, (Doubt(self._having(column, unknown), reason),))

    @staticmethod
    def _having(column: Column, codes: list[int]) -> Mask:
        chosen = np.zeros(len(column.values), np.bool_)
        chosen[codes] = True
        return chosen[column.codes]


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
