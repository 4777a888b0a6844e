"""Workbooks of any make: which sheet is read, and what its rows are."""

import datetime
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import islice
from math import isnan

from monitor.numerals import number, unambiguous
from monitor.read.columns import MAX_CELLS, Needs, Table, Unreadable
from monitor.read.header import SEARCHED_ROWS, find_header, given_header, is_complete
from monitor.read.problems import Problem
from monitor.read.records import RecordList
from monitor.read.rows import judge
from monitor.read.verdicts import Body
from monitor.text import fold

_HIDDEN = Problem(
    "hidden-row",
    "is hidden. Show it or delete it, or decide whether hidden rows are data.",
    ruling="hidden rows",
)
_STATISTIC = Problem(
    "summary-row",
    "has formulas that sum up their columns. Remove it, or decide whether such rows are data.",
    ruling="rows of formulas over their own columns",
)


@dataclass
class Grid:
    """The cells of a worksheet. Rows and columns count from 0."""

    rows: list[list[str]] = field(default_factory=list)
    hidden: set[int] = field(default_factory=set)  # by hand: a filter is only a way of looking
    statistics: dict[int, set[int]] = field(default_factory=dict)  # cells that sum up their column

    def put(self, row: int, column: int, text: str) -> None:
        """Set one cell."""
        cells = self.rows[row]
        cells += [""] * (column + 1 - len(cells))
        cells[column] = text

    def fill_down(self, merged: Iterable[tuple[int, int, int]]) -> None:
        """Repeat the label of each cell that is merged downwards: (column, top, bottom)."""
        filled: dict[int, int] = {}  # by column: down to which row
        for column, top, bottom in sorted(merged):
            if filled.get(column, -1) < top < len(self.rows) and column < len(self.rows[top]):
                filled[column] = bottom
                for row in range(top + 1, min(bottom + 1, len(self.rows))):
                    self.put(row, column, self.rows[top][column])


@dataclass(frozen=True)
class Worksheet:
    """A sheet that is read only as far as it is needed."""

    title: str
    visible: bool
    rows: Callable[[], Iterable[list[str]]]
    grid: Callable[[], Grid]


def damaged() -> Unreadable:
    """The error for a workbook that its library cannot open."""
    reason = "the workbook is damaged or only partly saved. Save or copy it again."
    return Unreadable(reason, unfinished=True, cause="damaged")


def allow(cells: int) -> None:
    """Refuse a sheet that is out of all proportion to its file."""
    if cells > MAX_CELLS:
        raise Unreadable("the workbook has too many cells. Save the sheet as CSV.", cause="size")


def cell_text(value: object, number_format: str, needs: Needs) -> str:
    """A cell's value as people would type it."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        if number_format.partition(";")[0].endswith("%") and not number_format.endswith("\\%"):
            return f"{unambiguous(format(Decimal(repr(value)).scaleb(2), 'f'))}%"
        if value % 1 or abs(value) >= 1e15:
            return unambiguous(repr(value)) if needs.decimal == "," else repr(value)
        # Id 7 in the format 000 is shown, and meant, as 007.
        return str(int(value)).zfill(0 if number_format.strip("0") else len(number_format))
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, datetime.timedelta) and value.days > 0:
        hours, rest = str(value - datetime.timedelta(value.days)).split(":", 1)
        return f"{int(hours) + 24 * value.days}:{rest}"
    return "" if value is None else str(value)


def read_sheets(sheets: Sequence[Worksheet], needs: Needs) -> Table:
    """The table on the chosen sheet, or on the first that has the columns."""
    first, *others = _choose(sheets, needs)
    table = _table(first, needs)
    table.sheets = [sheet.title for sheet in sheets]
    for sheet in others:
        with suppress(Unreadable):
            table.others[sheet.title] = _table(sheet, needs)
    if len(sheets) > 1:
        unread = f", and not from {len(others)} more with the same columns" if others else ""
        table.notes.append(f"read from sheet {first.title!r}{unread}")
    return table


def _table(sheet: Worksheet, needs: Needs) -> Table:
    grid = sheet.grid()
    header = find_header(grid.rows, needs)
    if needs.names and not (needs.columns and is_complete(header, needs)):
        header = given_header(needs)
    if not header.named:
        raise Unreadable(f"sheet {sheet.title!r} is empty.", unfinished=True, cause="empty")
    top = header.position + 1
    body = Body(header, RecordList(grid.rows[top:]), needs, None)
    measured = {body.places[fold(name)] for name in needs.values}
    for row, statistics in grid.statistics.items():
        numbers = {at for at, cell in enumerate(grid.rows[row]) if not isnan(number(cell))}
        sums_up = not measured or not measured.isdisjoint(statistics)
        if row >= top and sums_up and numbers - {body.id} <= statistics:
            body.suspect(row - top, _STATISTIC)
    for row in grid.hidden:
        if top <= row < len(grid.rows):
            body.suspect(row - top, _HIDDEN)
    return judge(body)


def _choose(sheets: Sequence[Worksheet], needs: Needs) -> Sequence[Worksheet]:
    """The sheet to read, followed by the visible ones that could as well have been meant."""
    if not sheets:
        raise damaged()
    if needs.sheet is not None:
        by_position = {str(i): sheet for i, sheet in enumerate(sheets, 1)}
        chosen = (by_position | {fold(s.title): s for s in sheets}).get(fold(str(needs.sheet)))
        if chosen is None:
            titles = ", ".join(repr(sheet.title) for sheet in sheets)
            reason = f"there is no sheet {needs.sheet!r}, only {titles}. Correct data.sheet."
            raise Unreadable(reason, cause="no-sheet", key="data.sheet")
        return [chosen]
    if len(sheets) == 1:
        return sheets
    fitting, nearest = list[Worksheet](), []
    for sheet in sorted(sheets, key=lambda sheet: not sheet.visible):
        if fitting and not (needs.columns and sheet.visible):
            break
        header = find_header(islice(sheet.rows(), SEARCHED_ROWS), needs)
        has_columns = is_complete(header, needs) and (needs.columns or header.named > 1)
        if has_columns or (needs.names and header.cells):
            fitting.append(sheet)
        nearest.append((header.merit, sheet))
    return fitting or [max(nearest, key=lambda pair: pair[0])[1]]
