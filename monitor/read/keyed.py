"""Tables from formats in which each value comes with its key."""

from collections.abc import Sequence

import numpy as np

from monitor.numerals import Marks
from monitor.read.columns import MAX_CELLS, Column, Needs, Table, Unreadable
from monitor.read.header import locate
from monitor.text import fold

Cells = dict[str, str]


def storable(text: str) -> str:
    """The text without the half characters that a JSON escape can spell."""
    return text if text.isascii() else text.encode(errors="replace").decode()


class Keys:
    """The keys seen so far. Rows keep only the cells that the plan reads."""

    def __init__(self, needs: Needs) -> None:
        self.needs, self.needed = needs, frozenset(map(fold, needs.columns))
        self.is_wanted: dict[str, bool] = {}
        self._width = 0

    def wants(self, key: str) -> bool:
        """Note a key, and say whether its cells are kept."""
        if key not in self.is_wanted:
            everything = self.needs.all_columns or not self.needed
            self.is_wanted[key] = wanted = everything or fold(key) in self.needed
            self._width += wanted
        return self.is_wanted[key]

    def allow(self, rows: int) -> None:
        """Refuse a table that would be out of all proportion to the file."""
        if rows * self._width > MAX_CELLS:
            raise Unreadable("the file makes a table of too many cells. Save the trials as CSV.")

    def table(self, rows: Sequence[Cells], numbers: Sequence[int]) -> Table:
        """The table of these rows."""
        if not rows:
            raise Unreadable("the file has no trials yet.", unfinished=True)
        self.allow(len(rows))
        present, marks = set[str]().union(*rows), Marks(self.needs.decimal)
        keys = [key for key, wanted in self.is_wanted.items() if key in present or not wanted]
        names = tuple(storable(key).strip() for key in keys)
        columns = {
            name: Column.of(names[at], [row.get(keys[at], "") for row in rows], marks)
            for name, at in locate(names, self.needs).items()
        }
        return Table(list(names), columns, np.array(numbers, np.intp))
