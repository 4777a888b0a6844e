"""Which rows below a header are data, which are passed over, and which do not fit."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from monitor.intake.columns import Column, Needs, Table, Unreadable
from monitor.intake.header import Header, keys_of, locate
from monitor.intake.programs import habit_trials, is_habit, is_qualtrics, qualtrics_extras
from monitor.numerals import Marks, number
from monitor.text import fold

Row = Sequence[str]

_WORDS = (
    "means?|averages?|avg|totals?|subtotal|sum|median|count|st\\.? ?dev|std|standard deviation|"
    "summary|overall|end of file|all recordings|mittelwert|durchschnitt|summe|gesamt|"
    "gesamtergebnis|moyenne|somme|promedio|totale|totaal|gemiddelde"
)
_SUMMARY = re.compile(rf"(?:.* )?(?:{_WORDS})[:.]?|(?:{_WORDS}):? ?[ (=].*")
# These could be someone's name or initials, so they count only below a gap or a sure label.
_SHORT_SUMMARY = re.compile(r"(?:m|n|sd|se|sem|min|max|minimum|maximum|var|variance)[:.]?")
_UNIT = re.compile(r"|-|%|ms|msec|s|sec|seconds|px|mm|cm|units?|[(\[][^\d()\[\]]{1,15}[)\]]")
FOOTER_ROWS = 30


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
        self.is_odd = _oddity(self.keys, self.id is not None)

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
        elif self.key < len(row) and (label := fold(row[self.key])):
            if label in self.keys:
                self._repeated_header(position, [fold(cell) for cell in row])
            elif self.id is not None and _SUMMARY.fullmatch(label):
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

    def trim_footer(self, tail: Mapping[int, Row]) -> None:
        """Skip the summaries and remarks that end the table, given its last rows."""
        block: list[tuple[int, str]] = []
        for position in sorted(tail, reverse=True):
            kind = self.skipped.get(position)
            kind = self._footer_kind(position, tail) if kind is None else kind
            if kind is None:
                break
            block.append((position, kind))
        below = False
        for position, kind in reversed(block):
            if kind != "perhaps" or below:
                self.skipped[position] = "a summary" if kind == "perhaps" else kind
                below = True

    def _footer_kind(self, position: int, tail: Mapping[int, Row]) -> str | None:
        row = tail[position]
        at = next((i for i, cell in enumerate(row) if cell.strip()), None)
        if at is None:
            return ""
        label = fold(row[at])
        alone = len(self.keys) > 1 and at == 0 and not "".join(row[1:]).strip()
        if alone and " " in label and self.keys[0] not in keys_of(self.needs.values):
            spliced = any(label.count(s) >= self.named - 1 for s in ",;\t")  # another separator
            return None if spliced else "a remark"
        sure = _SUMMARY.fullmatch(label)
        if not sure and not _SHORT_SUMMARY.fullmatch(label):
            return None
        if at != self.id and not alone:
            others = [fold(r[at]) for p, r in tail.items() if p != position and at < len(r)]
            if label in others or (self.id is not None and "".join(row[self.id :][:1]).strip()):
                return None
            # In a column of words that the plan reads, "total" may be a condition.
            worded = not any(number(cell) == number(cell) for cell in others)
            if (
                self.id is None
                and at in self.needed
                and worded
                and position - 1 not in self.skipped
            ):
                return None
        return "a summary" if sure else "perhaps"

    def fit(
        self, uneven: Mapping[int, Row], total: int, open_row: int | None, trailing: int = 0
    ) -> None:
        """Find fault with rows that have more or fewer cells than the header, of `total` rows.

        Leaving out empty last cells, or adding a last separator, is a habit of the program that
        wrote the file. The same thing in an odd row means that its cells may have slipped.
        `trailing` counts rows left out of `uneven` because they only end in a spare separator.
        """
        rows = {p: row for p, row in uneven.items() if p not in self.skipped}
        if not rows or self.separator is None:
            return
        width, total = len(self.keys), total - len(self.skipped)
        named = self.named
        lengths = Counter(map(len, rows.values()))
        lengths[width + 1] += trailing
        short = sum(count for length, count in lengths.items() if length < named)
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
    """A quick test of a row's key cell: might the row be something other than data?"""
    names = {"", *keys}

    def is_odd(cell: str) -> bool:
        label = fold(cell)
        return label in names or label[0] == "#" or (is_id and bool(_SUMMARY.fullmatch(label)))

    return is_odd


def tabulate(
    header: Header,
    body: list[list[str]],
    needs: Needs,
    separator: str | None = None,
    faults: Mapping[int, str] | None = None,
    open_ended: bool = False,
) -> Table:
    """The table whose records follow this header. `open_ended`: the last has no line end."""
    sieve = Sieve(header, needs, separator, faults=dict(faults or {}))
    width, key = len(header.cells), sieve.key
    if is_habit(sieve.keys):
        body = habit_trials(body, width)
    elif is_qualtrics(sieve.keys):
        sieve.skipped.update(qualtrics_extras(sieve.keys, body))
    total = len(body)
    open_row = total - 1 if open_ended else None
    uneven = {p: row for p, row in enumerate(body) if len(row) != width}
    even = body
    if uneven:
        reach = max(sieve.places.values(), default=0) + 1
        even = [row if len(row) >= reach else row + [""] * (reach - len(row)) for row in body]
    odd = set(filter(sieve.is_odd, {row[key] for row in even}))
    if body and _UNIT.fullmatch(fold(even[0][key])):
        odd.add(even[0][key])
    if odd or uneven:
        for position, row in enumerate(even):
            if row[key] in odd or position in uneven:
                sieve.pass_over(position, body[position])
    end = total
    while end - 1 in sieve.skipped and not sieve.skipped[end - 1]:
        end -= 1
    sieve.trim_footer({p: body[p] for p in range(max(0, end - FOOTER_ROWS), end)})
    sieve.fit(uneven, total, open_row)
    if sieve.skipped:
        even = [row for p, row in enumerate(even) if p not in sieve.skipped]
    marks = marks_of(even, needs, separator)
    columns = {
        name: Column.of(header.cells[at].strip(), [row[at] for row in even], marks)
        for name, at in sieve.places.items()
    }
    return sieve.table(columns, total, open_row)


def marks_of(rows: Sequence[Row], needs: Needs, separator: str | None) -> Marks:
    """What the first rows say about the decimal mark."""

    def cells() -> Iterable[str]:
        return {cell for row in rows[:500] for cell in row}

    return Marks(needs.decimal, separator or ",", cells)
