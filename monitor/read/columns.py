"""What every file format is turned into: a table of text columns."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from monitor.errors import SeqmonError
from monitor.numerals import PERCENT, Marks, parse_numbers
from monitor.read.problems import Problem
from monitor.text import fold

MAX_CELLS = 20_000_000  # where a small file can stand for a huge table: workbooks, JSON, logs
_LETTER = re.compile(r"[^\W\d]")


class Unreadable(SeqmonError):
    """A file cannot be read with certainty. If `unfinished`, it may only be half written."""

    def __init__(
        self,
        reason: str | Problem,
        unfinished: bool = False,
        *,
        cause: str = "unreadable",
        key: str | None = None,
        column: str | None = None,
    ) -> None:
        super().__init__(str(reason))
        self.reason, self.unfinished = str(reason), unfinished
        self.problem = (
            reason if isinstance(reason, Problem) else Problem(cause, reason, (), column, key)
        )


@dataclass(frozen=True)
class Needs:
    """What a plan wants from a file. Names match regardless of case and surrounding space."""

    columns: tuple[str, ...] = ()  # each must be there, once; none: all, under the likeliest header
    optional: tuple[str, ...] = ()  # returned too, if the file has them
    values: tuple[str, ...] = ()  # those that hold the measurements
    numeric: tuple[str, ...] = ()  # those used only as numbers: a large file skips their text
    all_columns: bool = False  # also return the columns not asked for
    encoding: str | None = None
    decimal: str | None = None  # "." or ","; None: as the file's own numbers show
    sheet: str | int | None = None  # a name, or a position from 1
    id: str | None = None  # the participant column, if there is one
    names: tuple[str, ...] = ()  # of the columns, for a file with no header
    format: str = "auto"  # or "plain", or one of `programs.PROGRAMS`
    words: tuple[str, ...] = ()  # the labels that the plan names, which show a wrong encoding
    rulings: tuple[tuple[str, bool], ...] = ()  # kinds of rows, with whether they are data


class Column:
    """Row i holds the text `values[codes[i]]`. Values are distinct and have no outer space."""

    def __init__(self, name: str, codes: NDArray[np.intp], values: list[str], marks: Marks) -> None:
        self.name, self._coded, self._marks = name, (codes, values), marks

    @property
    def codes(self) -> NDArray[np.intp]:
        """For each row, a position in `values`."""
        return self._coded[0]

    @property
    def values(self) -> list[str]:
        """The distinct cells."""
        return self._coded[1]

    @classmethod
    def of(cls, name: str, cells: Sequence[str], marks: Marks | None = None) -> "Column":
        """The column with these cells."""
        written = list(dict.fromkeys(cells))
        if written != list(map(str.strip, written)):
            return cls.of(name, list(map(str.strip, cells)), marks)
        if len(written) == 1:  # as the id is, in most files
            codes = np.zeros(len(cells), np.intp)
        elif len(written) == len(cells):  # as trial numbers and exact times are
            codes = np.arange(len(cells))
        else:
            code_of = dict(zip(written, range(len(written)), strict=True))
            codes = np.fromiter(map(code_of.__getitem__, cells), np.intp, len(cells))
        return cls(name, codes, written, marks or Marks())

    def without(self, rows: Sequence[int]) -> "Column":
        """The column with the rows at these positions left out."""
        codes = np.delete(self.codes, rows)
        used = np.bincount(codes, minlength=len(self.values)) > 0
        values = [self.values[code] for code in np.flatnonzero(used).tolist()]
        return Column(self.name, (np.cumsum(used) - 1)[codes], values, self._marks)

    def rows_where(self, test: Callable[[str], bool]) -> list[int]:
        """The positions of the rows whose cell passes the test."""
        passed = list(map(test, self.values))
        return np.flatnonzero(np.array(passed)[self.codes]).tolist() if any(passed) else []

    def lettered(self) -> list[str]:
        """The distinct cells that have more than digits and punctuation."""
        joined = "".join(self.values)
        if joined.replace(".", "").isdecimal() or not _LETTER.search(joined):
            return []
        return list(filter(_LETTER.search, self.values))

    @property
    def has_empty(self) -> bool:
        """Whether any row has an empty cell."""
        return "" in self.values

    def empty(self) -> NDArray[np.bool_]:
        """Which rows have an empty cell."""
        return np.asarray(self.codes == (self.values.index("") if self.has_empty else -1))

    @property
    def is_percent(self) -> bool:
        """Whether any cell is a percentage, which is read as a proportion."""
        joined = "".join(self.values)
        marked = enumerate(self.values) if any(sign in joined for sign in PERCENT) else ()
        return any(text.endswith(PERCENT) and code not in self.words() for code, text in marked)

    def text(self, row: int) -> str:
        """The cell at this position, from 0."""
        return str(self.values[self.codes[row]])

    def numbers(self) -> NDArray[np.float64]:
        """Each row's finite number; NaN where it is empty, a word or ambiguous. Read-only."""
        return self._parsed[0]

    def words(self) -> dict[int, str]:
        """Code to text, for every value that `numbers` gives as NaN, the empty one included."""
        return self._parsed[1]

    def doubt(self, code: int) -> str | None:
        """If this value could be either of two numbers: a sentence that says so, and the fix."""
        return self._parsed[2].get(code)

    @cached_property
    def _parsed(self) -> tuple[NDArray[np.float64], dict[int, str], dict[int, str]]:
        parsed, doubts = parse_numbers(self.values, self._marks)
        numbers = np.array(parsed, np.float64)
        words = {code: self.values[code] for code in np.isnan(numbers).nonzero()[0].tolist()}
        return numbers[self.codes], words, doubts


@dataclass
class Table:
    """A file's rows, without titles, headers and blank rows."""

    header: list[str]  # every column's name as written
    columns: dict[str, Column]  # those asked for, by folded name
    rows: NDArray[np.intp]  # each row's number as a spreadsheet shows it (E-Prime log: its line)
    faults: dict[int, Problem] = field(default_factory=dict)  # by position: cells are in doubt
    suspects: dict[int, Problem] = field(default_factory=dict)  # by position: may not be data
    unfinished: bool = False  # the last row's fault may only be that it is still being written
    notes: list[str] = field(default_factory=list)  # rows passed over, in words
    sheets: list[str] = field(default_factory=list)  # the titles, if this is from a workbook
    others: dict[str, "Table"] = field(default_factory=dict)  # unread worksheets like it, by title

    def __len__(self) -> int:
        return len(self.rows)

    def __contains__(self, name: str) -> bool:
        return fold(name) in self.columns

    def __getitem__(self, name: str) -> Column:
        return self.columns[fold(name)]
