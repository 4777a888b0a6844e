"""Tables from formats in which each value comes with its key."""

from collections.abc import Sequence

import numpy as np

from monitor.numerals import Marks
from monitor.read.columns import MAX_CELLS, Column, Needs, Table, Unreadable
from monitor.read.header import locate
from monitor.read.json_cells import cell_of, named_columns
from monitor.read.verdicts import Verdicts
from monitor.text import fold

Cells = dict[str, str]


class Keys:
    """The keys seen so far. Rows keep only the cells that the plan reads."""

    def __init__(self, needs: Needs) -> None:
        self.needs, self.needed = needs, frozenset(map(fold, needs.columns))
        self.is_wanted: dict[str, bool] = {}
        self._named = self.needed | frozenset(map(fold, needs.optional))
        self._width = 0

    def wants(self, key: str) -> bool:
        """Note a key, and say whether its cells are kept."""
        if key not in self.is_wanted:
            everything = self.needs.all_columns or not self.needed
            self.is_wanted[key] = wanted = (
                everything or fold(key) in self._named or self._holds_needed(key)
            )
            self._width += wanted
        return self.is_wanted[key]

    def _holds_needed(self, key: str) -> bool:
        """Whether a needed column may be in this one's cells, as JSON text."""
        return any(name.startswith(f"{fold(key)}.") for name in self.needed)

    def allow(self, rows: int) -> None:
        """Refuse a table that would be out of all proportion to the file."""
        if rows * self._width > MAX_CELLS:
            reason = "the file makes a table of too many cells. Save the trials as CSV."
            raise Unreadable(reason, cause="size")

    def table(
        self, rows: Sequence[Cells], numbers: Sequence[int], verdicts: Verdicts | None = None
    ) -> Table:
        """The table of these rows."""
        if not rows:
            raise Unreadable("the file has no trials yet.", unfinished=True, cause="empty")
        self.allow(len(rows))
        present, marks = set[str]().union(*rows), Marks(self.needs.decimal)
        keys = [key for key, wanted in self.is_wanted.items() if key in present or not wanted]
        names = tuple(cell_of(key).strip() for key in keys)
        places = locate(names, self.needs)
        found = {
            at: Column.of(names[at], [row.get(keys[at], "") for row in rows], marks)
            for at in set(places.values())
        }
        columns = named_columns(places, found, self.needs)
        return (verdicts or Verdicts(self.needs)).table(names, columns, np.array(numbers, np.intp))
