"""Which rows below a header are data, which are passed over, and which do not fit."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from monitor.numerals import Marks
from monitor.read import programs
from monitor.read.columns import Column, Needs, Table, Unreadable
from monitor.read.footers import SHORT_SUMMARY, SUMMARY, Footer, Row
from monitor.read.header import Header, keys_of, locate
from monitor.text import fold

_UNIT = re.compile(r"|-|%|ms|msec|s|sec|seconds|px|mm|cm|units?|[(\[][^\d()\[\]]{1,15}[)\]]")
_COUNTER = re.compile(r"(?:trial|item|durchgang|essai|ensayo)[ _.]?(?:#|n[or]?|num|number|index)?")
FOOTER_ROWS = 30


class Records(Protocol):
    """The records below a header, however they were split into cells."""

    widths: NDArray[np.intp]  # how many cells each has

    def row(self, position: int) -> Row:
        """The cells of one record."""

    def ends_empty(self) -> NDArray[np.bool_]:
        """Which records are known to end in an empty cell."""

    def columns(self, names: dict[int, str], marks: Marks) -> dict[int, Column]:
        """The columns at these places, with a cell for every record."""


class RecordList:
    """Records that are all in memory as text."""

    def __init__(self, rows: list[list[str]]) -> None:
        self.rows, self.widths = rows, np.array(list(map(len, rows)), np.intp)

    def row(self, position: int) -> Row:
        """The cells of one record."""
        return self.rows[position]

    def ends_empty(self) -> NDArray[np.bool_]:
        """Which records end in an empty cell."""
        return np.array([row[-1:] == [""] for row in self.rows], np.bool_)

    def columns(self, names: dict[int, str], marks: Marks) -> dict[int, Column]:
        """The columns at these places. A record that stops short has an empty cell."""
        reach = max(names) + 1
        rows = [row if len(row) >= reach else row + [""] * (reach - len(row)) for row in self.rows]
        return {at: Column.of(name, [row[at] for row in rows], marks) for at, name in names.items()}


@dataclass
class Sieve:
    """Judges the rows under one header. Positions count from the first of them."""

    header: Header
    needs: Needs
    separator: str | None  # None where cells cannot slip sideways: workbooks, JSON, logs
    skipped: dict[int, str] = field(default_factory=dict)  # position -> what it is; "" if blank
    faults: dict[int, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.places = locate(self.header.cells, self.needs)
        self.keys = keys_of(self.header.cells)
        self.named = len(self.keys)  # the header's width without its nameless last cells
        while self.named and not self.keys[self.named - 1]:
            self.named -= 1
        self.needed = [self.places[key] for key in keys_of(self.needs.columns)]
        self.id = self.places.get(fold(self.needs.id)) if self.needs.id else None
        self.key = self.id if self.id is not None else min(self.needed, default=0)
        self.counter: int | None = None
        # By column, a quick test of a cell: might its row be something other than data?
        self.watched = {self.key: _oddity(self.keys, self.id is not None)}

    def judge(self, records: Records, open_ended: bool = False) -> Table:
        """The table of these records. `open_ended`: the last has no line end."""
        total = len(records.widths)
        open_row = total - 1 if open_ended else None

        def first_cells() -> Iterable[str]:
            rows = (records.row(p) for p in range(min(total, 500)) if p not in self.skipped)
            return {cell for row in rows for cell in row}

        self.watch_counter(next(filter(any, map(records.row, range(total))), ()))
        places = {*self.places.values(), *self.watched}
        marks = Marks(self.needs.decimal, self.separator or ",", first_cells)
        found = records.columns({at: self.header.cells[at].strip() for at in places}, marks)
        uneven = self._uneven(records)
        suspects = {*uneven, *range(min(2, total))}
        for at, is_odd in self.watched.items():
            suspects.update(found[at].rows_where(is_odd))
        for position in sorted(suspects - self.skipped.keys()):
            self.pass_over(position, records.row(position))
        self.trim_footer(records.row, total)
        self.fit(records, uneven, open_row)
        gone = list(self.skipped)
        columns = {
            name: found[at].without(gone) if gone else found[at] for name, at in self.places.items()
        }
        return self.table(columns, total, open_row)

    def _uneven(self, records: Records) -> list[int]:
        """The records that do not have the header's cells, or the separator that most end with."""
        widths, width = records.widths, len(self.keys)
        uneven = (widths < self.named) | (widths > width)
        if 2 * np.count_nonzero(spare := widths == width + 1) > len(widths) and self.named == width:
            uneven &= ~(spare & records.ends_empty())
        return list(np.flatnonzero(uneven).tolist())

    def watch_counter(self, first: Row) -> None:
        """If the first row shows a column of trial numbers, "Mean" there marks a summary."""
        for at in _counters(self.keys):
            if at not in self.needed and at < len(first) and first[at].strip(" -").isdecimal():
                self.counter, self.watched[at] = at, _is_summary
                break

    def row_number(self, position: int) -> int:
        """The number a spreadsheet shows."""
        return self.header.position + 2 + position

    def pass_over(self, position: int, row: Row) -> None:
        """Skip the row if it is blank, a comment, a header again or a summary."""
        if not "".join(row).strip():
            self.skipped[position] = ""
        elif row[0].startswith("# ") and (len(row) < len(self.keys) or not "".join(row[1:])):
            self.skipped[position] = "a comment"
        elif position == 0 and all(_UNIT.fullmatch(fold(cell)) for cell in row):
            self.skipped[position] = "units"
        elif self.counter is not None and _is_summary("".join(row[self.counter :][:1])):
            self.skipped[position] = "a summary"
        elif fold(row[0]) == "end of file":
            self.skipped[position] = "an end mark"
        elif fold(row[0]).startswith(programs.IMPORT_ID):
            above = [0] if position == 1 else []  # the questions' wording
            self.skipped.update(dict.fromkeys([*above, position], "a Qualtrics header"))
        elif self.key < len(row) and (label := fold(row[self.key])):
            if label in self.keys:
                self._repeated_header(position, [fold(cell) for cell in row])
            elif self.id is not None and SUMMARY.fullmatch(label):
                self.skipped[position] = "a summary"

    def _repeated_header(self, position: int, keys: list[str]) -> None:
        if len(self.needed) < 2 and keys[self.key] != self.keys[self.key]:
            return
        if all(self.keys[i] in keys for i in self.needed or [0]):
            if any(keys[i : i + 1] != [self.keys[i]] for i in self.needed):
                raise Unreadable(
                    f"row {self.row_number(position)} is a second header with the columns in "
                    "another order. Save the two tables as two files."
                )
            self.skipped[position] = "a repeated header"

    def trim_footer(self, row: Callable[[int], Row], total: int) -> None:
        """Skip the summaries and remarks that end a table of `total` rows."""
        while self.skipped.get(total - 1) == "":
            total -= 1
        tail = {position: row(position) for position in range(max(0, total - FOOTER_ROWS), total)}
        worded = self.keys[0] not in keys_of(self.needs.values) and len(self.keys) > 1
        footer = Footer(tail, self.skipped, self.id, self.needed, self.named, worded)
        for position, kind in list(footer.rows()):
            if kind is None:
                self.faults[position] = (
                    f"row {self.row_number(position)} may be a summary or a participant. Write "
                    "Mean or Total for a summary, or remove the empty row above a participant."
                )
            else:
                self.skipped[position] = kind

    def fit(self, records: Records, uneven: Collection[int], open_row: int | None) -> None:
        """Find fault with rows that have more or fewer cells than the header.

        Leaving out empty last cells, or adding a last separator, is a habit of the program that
        wrote the file. The same thing in an odd row means that its cells may have slipped.
        """
        rows = {p: records.row(p) for p in uneven if p not in self.skipped}
        if not rows or self.separator is None:
            return
        widths = np.delete(records.widths, list(self.skipped))
        width, named, total = len(self.keys), self.named, len(widths)
        lengths, short = np.bincount(widths), np.count_nonzero(widths < named)
        habit = short == total or short >= max(3, total / 10)
        reach = max(self.needed, default=0) + 1
        for position, row in rows.items():
            if len(row) > width:
                usual = self.separator != "," or 2 * lengths[len(row)] > total
                fits = usual and not "".join(row[named:]).strip()
            elif position == open_row and len(row) < named:
                fits = habit and len(row) >= reach and lengths[len(row)] > 1
            else:
                fits = len(row) >= named or (habit and (len(row) >= reach or short < total))
            if not fits:
                fix = (
                    "Remove the extra cell, or put quotes round a cell that holds the separator."
                    if len(row) > width
                    else "Complete the row or remove it."
                )
                self.faults.setdefault(
                    position,
                    f"row {self.row_number(position)} has {len(row)} "
                    f"cell{'s' * (len(row) != 1)} but the header has {width}. {fix}",
                )

    def table(self, columns: dict[str, Column], total: int, open_row: int | None) -> Table:
        """The table of these columns, from which the skipped rows are already gone."""
        first = self.row_number(0)
        rows = np.arange(first, first + total)
        table = Table([cell.strip() for cell in self.header.cells], columns, rows)
        if self.skipped:
            table.rows = np.delete(rows, list(self.skipped))
            for kind in dict.fromkeys(filter(None, self.skipped.values())):
                at = sorted(p + first for p, what in self.skipped.items() if what == kind)
                listed = ", ".join(map(str, at[:5])) + f" and {len(at) - 5} more" * (len(at) > 5)
                table.notes.append(f"row{'s' * (len(at) > 1)} {listed} passed over as {kind}")
        for position, fault in sorted(self.faults.items()):
            if position not in self.skipped:
                table.faults[int(np.searchsorted(table.rows, position + first))] = fault
                table.unfinished = position == open_row
        return table


@lru_cache(maxsize=64)
def _oddity(keys: tuple[str, ...], is_id: bool) -> Callable[[str], bool]:
    names = {"", *keys}

    def is_odd(cell: str) -> bool:
        label = fold(cell)
        return label in names or label[0] in "#{" or (is_id and bool(SUMMARY.fullmatch(label)))

    return is_odd


@lru_cache(maxsize=64)
def _counters(keys: tuple[str, ...]) -> list[int]:
    return [at for at, key in enumerate(keys) if _COUNTER.fullmatch(key)]


def _is_summary(cell: str) -> bool:
    return not cell.isdecimal() and any(p.fullmatch(fold(cell)) for p in (SUMMARY, SHORT_SUMMARY))


def tabulate(sieve: Sieve, body: list[list[str]], open_ended: bool = False) -> Table:
    """The table whose records follow the sieve's header. `open_ended`: the last has no line end."""
    if programs.is_habit(sieve.keys):
        body = programs.habit_trials(body, len(sieve.keys))
        sieve.skipped.update(programs.habit_looks(sieve.keys, body))
    elif programs.is_qualtrics(sieve.keys):
        sieve.skipped.update(programs.qualtrics_extras(sieve.keys, body))
    return sieve.judge(RecordList(body), open_ended)
