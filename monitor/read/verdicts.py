"""What has been decided about each record of a file, and the table that follows from it."""

from collections.abc import Container, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from monitor.numerals import Marks
from monitor.read.columns import Column, Needs, Table
from monitor.read.header import Header, keys_of, locate
from monitor.read.problems import Problem
from monitor.read.records import Records
from monitor.text import first_few, fold

REPEATED = "a repeated header"


def ragged(cells: int, names: int) -> Problem:
    """The fault of a row whose cells may have slipped, as it has too few or too many."""
    count = f"{cells} cells" if cells != 1 else "1 cell"
    if cells > names:
        fix = "Remove the extra cell, or put quotes round a cell that holds the separator"
    else:
        fix = "Complete the row or remove it"
    text = (
        f"has {count} but the header has {names}. {fix}. If only the end of such rows differs, "
        "decide that they are data."
    )
    return Problem("ragged-row", text, ruling=f"rows of {count} under {names} names")


class Verdicts:
    """By position: the records that are passed over, faulty or suspect. The rest are data.

    A problem's text is given as it goes on after "row 7".
    """

    def __init__(self, needs: Needs) -> None:
        self.needs, self._rulings = needs, dict(needs.rulings)
        self.passed: dict[int, str] = {}  # as what; "" for a blank row
        self.faults: dict[int, Problem] = {}
        self.suspects: dict[int, Problem] = {}

    def fault(self, position: int, problem: Problem) -> None:
        """Note that the record's cells may not be in their columns."""
        if not self._is_settled(position, problem):
            self.faults.setdefault(position, problem)

    def suspect(self, position: int, problem: Problem) -> None:
        """Note that the record may not be data."""
        if not self._is_settled(position, problem):
            self.suspects.setdefault(position, problem)

    def _is_settled(self, position: int, problem: Problem) -> bool:
        is_data = self._rulings.get(problem.ruling or "")
        if is_data is False:
            self.passed.setdefault(position, f"not data, by a decision on {problem.ruling}")
        return is_data is not None

    def table(
        self, header: Sequence[str], columns: dict[str, Column], numbers: NDArray[np.intp]
    ) -> Table:
        """The table of these columns, which have a cell and a row number for every record."""
        named = keys_of(tuple(header))
        nested = [column.name for key, column in columns.items() if key not in named]
        table = Table([*(name.strip() for name in header), *nested], columns, numbers)
        gone = sorted(self.passed)
        if gone:
            table.columns = {name: column.without(gone) for name, column in columns.items()}
            table.rows = np.delete(numbers, gone)
            table.notes = self._notes(gone, numbers)
        # A row that seems to be a summary is best put to people as that, even if it is ragged too.
        faults = {at: self.suspects.get(at, fault) for at, fault in self.faults.items()}
        for found, kept in ((faults, table.faults), (self.suspects, table.suspects)):
            if positions := sorted(found.keys() - self.passed.keys()):
                for at, above in zip(positions, np.searchsorted(gone, positions), strict=True):
                    row = int(numbers[at])
                    text = f"row {row} {found[at].text}"
                    kept[at - int(above)] = replace(found[at], text=text, rows=(row,))
        return table

    def _notes(self, gone: list[int], numbers: NDArray[np.intp]) -> list[str]:
        by_kind: dict[str, list[int]] = {}
        for position in gone:
            by_kind.setdefault(self.passed[position], []).append(int(numbers[position]))
        by_kind.pop("", None)
        notes = []
        for kind, rows in by_kind.items():
            listed = f"{'rows' if len(rows) > 1 else 'row'} {first_few(rows, 5)}"
            notes.append(f"{listed} passed over as {kind}")
        return notes


class Body(Verdicts):
    """The records under one header, and the verdicts on them so far."""

    def __init__(
        self, header: Header, records: Records, needs: Needs, separator: str | None, head: str = ""
    ) -> None:
        super().__init__(needs)
        self.header, self.records, self.keys = header, records, keys_of(header.cells)
        self.separator = separator  # None where cells cannot slip sideways, as in a workbook
        self.head = head  # how the file begins
        self.places = locate(header.cells, needs)
        self.id = self.places.get(fold(needs.id)) if needs.id else None
        self.fitting: set[int] = set()  # ragged, but just as their program writes them
        self.marks = Marks(needs.decimal, separator or ",", partial(_cells, records, self.passed))

    def __len__(self) -> int:
        return len(self.records.widths)

    def columns(self, places: set[int]) -> dict[int, Column]:
        """The columns at these places."""
        names = {at: self.header.cells[at].strip() for at in places}
        return self.records.columns(names, self.marks)

    def column(self, key: str) -> Column:
        """The first column of this folded name."""
        at = self.keys.index(key)
        return self.columns({at})[at]


def _cells(records: Records, passed: Container[int]) -> set[str]:
    """The cells of the first records. As a method, this would keep each file's rows in a cycle."""
    rows = (records.row(at) for at in range(min(len(records.widths), 500)) if at not in passed)
    return {cell for row in rows for cell in row}
