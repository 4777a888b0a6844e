"""The records below a header, before anything is decided about them."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from monitor.numerals import Marks
from monitor.read.columns import Column

Row = Sequence[str]


class Records(Protocol):
    """Records, however they were split into cells. Positions count from 0."""

    widths: NDArray[np.intp]  # how many cells each has

    def row(self, position: int) -> Row:
        """The cells of one record."""

    def ends_empty(self) -> NDArray[np.bool_]:
        """Which records end in an empty cell."""

    def columns(self, names: dict[int, str], marks: Marks) -> dict[int, Column]:
        """The columns at these places. A record that stops short has an empty cell."""


class RecordList:
    """Records that are all in memory as text."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows, self.widths = rows, np.array(list(map(len, rows)), np.intp)

    def row(self, position: int) -> Row:
        """The cells of one record."""
        return self.rows[position]

    def ends_empty(self) -> NDArray[np.bool_]:
        """Which records end in an empty cell."""
        return np.array([not row or not row[-1].strip() for row in self.rows], np.bool_)

    def columns(self, names: dict[int, str], marks: Marks) -> dict[int, Column]:
        """The columns at these places. A record that stops short has an empty cell."""
        rows, reach = self.rows, max(names, default=0) + 1
        if np.count_nonzero(self.widths < reach):
            rows = [[*row[:reach], *[""] * (reach - len(row))] for row in rows]
        return {
            at: Column.of(name, list(map(itemgetter(at), rows)), marks)
            for at, name in names.items()
        }
