"""Excel workbooks."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from math import isnan
from typing import Any, NamedTuple

import openpyxl
from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries

from monitor.numerals import number, unambiguous
from monitor.read.columns import MAX_CELLS, Needs, Table, Unreadable
from monitor.read.header import SEARCHED_ROWS, find_header, is_complete
from monitor.read.rows import Sieve, tabulate
from monitor.text import fold

MAX_UNPACKED_MB = 200
_SAVE_AS = "Save it as .xlsx or CSV."
# openpyxl's streaming reader gives both of these as empty cells.
_UNCALCULATED = re.compile(
    rb'<c r="([A-Z]+[0-9]+)"(?![^<>]*t="str")[^<>]*>'
    rb"<f[^<>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>"
)
_MERGED = re.compile(rb'<mergeCell ref="([A-Z]+[0-9]+:[A-Z]+[0-9]+)"')
# A statistic of the cell's own column; `ref` says to which cells beside it it was copied.
_STATISTIC = re.compile(
    rb'<c r="(([A-Z]+)[0-9]+)"[^<>]*><f(?:[^<>]* ref="([A-Z0-9:]+)")?[^<>]*>(?:_xlfn\.)?'
    rb"(?:SUBTOTAL\([0-9]+,\w+\[|(?:AVERAGE|SUM|MEDIAN|STDEV|VAR|COUNT|MIN|MAX|SUBTOTAL)[A-Z.]*\("
    rb"(?:[^<()]*,)?\$?\2\$?[0-9]+:\$?\2\$?[0-9]+[,)])"
)

warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions it skips


class _Grid(NamedTuple):
    title: str
    rows: list[list[str]]
    statistics: dict[int, set[int]]  # row -> the cells that sum up their column, both from 0


def read_workbook(data: bytes, needs: Needs) -> Table:
    """The table on the chosen sheet, or on the first that has the columns."""
    try:
        _check_archive(data)
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        try:
            first, *others = (_grid(sheet, needs) for sheet in _choose(book.worksheets, needs))
        finally:
            book.close()
    except Unreadable:
        raise
    except Exception:  # openpyxl passes on whatever zip, zlib and XML parsing raise
        raise Unreadable(
            "the workbook is damaged or only partly saved. Save or copy it again.", unfinished=True
        ) from None
    table = _table(first, needs)
    for grid in others:
        with suppress(Unreadable):
            table.others[grid.title] = _table(grid, needs)
    if len(book.worksheets) > 1:
        unread = f", and not from {len(others)} more with the same columns" if others else ""
        table.notes.append(f"read from sheet {first.title!r}{unread}")
    return table


def _table(grid: _Grid, needs: Needs) -> Table:
    header = find_header(grid.rows, needs)
    if not header.named:
        raise Unreadable(f"sheet {grid.title!r} is empty.", unfinished=True)
    sieve, top = Sieve(header, needs, None), header.position + 1
    measured = {sieve.places[fold(name)] for name in needs.values}
    for row, statistics in grid.statistics.items():
        numbers = {at for at, cell in enumerate(grid.rows[row]) if not isnan(number(cell))}
        sums_up = not measured or not measured.isdisjoint(statistics)
        if row >= top and sums_up and numbers - {sieve.id} <= statistics:
            sieve.skipped[row - top] = "a summary"
    return tabulate(sieve, grid.rows[top:])


def _check_archive(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise Unreadable(f"this is an archive or a document, not an Excel workbook. {_SAVE_AS}")
        size = sum(member.file_size for member in archive.infolist()) / 1e6
    if size > MAX_UNPACKED_MB:
        raise Unreadable(
            f"the workbook unpacks to {size:,.0f} MB, over the limit of {MAX_UNPACKED_MB} MB. "
            "Save the sheet as CSV."
        )


def _choose(sheets: list[Any], needs: Needs) -> list[Any]:
    """The sheet to read, followed by the visible ones that could as well have been meant."""
    for sheet in sheets:
        sheet.reset_dimensions()  # some programs state them wrongly
    if needs.sheet is not None:
        by_position = {str(i): sheet for i, sheet in enumerate(sheets, 1)}
        chosen = (by_position | {fold(s.title): s for s in sheets}).get(fold(str(needs.sheet)))
        if chosen is None:
            titles = ", ".join(repr(sheet.title) for sheet in sheets)
            raise Unreadable(
                f"there is no sheet {needs.sheet!r}, only {titles}. Correct data.sheet."
            )
        return [chosen]
    if len(sheets) == 1:
        return sheets
    fitting, nearest = list[Any](), []
    for sheet in sorted(sheets, key=lambda sheet: sheet.sheet_state != "visible"):
        if fitting and not (needs.columns and sheet.sheet_state == "visible"):
            break
        header = find_header(islice(_rows(sheet, needs), SEARCHED_ROWS), needs)
        if is_complete(header, needs) and (needs.columns or header.named > 1):
            fitting.append(sheet)
        nearest.append((header.merit, sheet))
    return fitting or [max(nearest, key=lambda pair: pair[0])[1]]


def _rows(sheet: Any, needs: Needs) -> Iterator[list[str]]:
    cells = 0
    for row in sheet.iter_rows():
        cells += len(row) + 10
        if cells > MAX_CELLS:
            raise Unreadable(f"sheet {sheet.title!r} has too many cells. Save it as CSV.")
        yield ["" if cell.value is None else _text(cell, needs) for cell in row]


def _text(cell: Any, needs: Needs) -> str:
    value = cell.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        if value % 1 or abs(value) >= 1e15:
            return unambiguous(repr(value)) if needs.decimal == "," else repr(value)
        form = cell.number_format  # id 7 in the format 000 is shown, and meant, as 007
        return str(int(value)).zfill(0 if form.strip("0") else len(form))
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value)


def _grid(sheet: Any, needs: Needs) -> _Grid:
    """The cells, with formulas that have no result marked and merged labels repeated downwards."""
    rows = list(_rows(sheet, needs))

    def put(row: int, column: int, text: str) -> None:
        cells = rows[row - 1]
        cells += [""] * (column - len(cells))
        cells[column - 1] = text

    with sheet._get_source() as source:
        xml = source.read()
    for reference in _UNCALCULATED.findall(xml):
        row, column = coordinate_to_tuple(reference.decode())
        put(row, column, "=formula with no saved result")
    filled: dict[int, int] = {}  # by column: down to which row
    for left, top, right, bottom in sorted(
        range_boundaries(r.decode()) for r in _MERGED.findall(xml)
    ):
        if left == right and filled.get(left, 0) < top <= len(rows) and left <= len(rows[top - 1]):
            filled[left] = bottom
            for row in range(top + 1, min(bottom, len(rows)) + 1):
                put(row, left, rows[top - 1][left - 1])
    statistics: dict[int, set[int]] = {}
    for cell, _, copies in _STATISTIC.findall(xml):
        left, top, right, _ = range_boundaries((copies or cell).decode())
        if top <= len(rows):
            statistics.setdefault(top - 1, set()).update(range(left - 1, right))
    return _Grid(sheet.title, rows, statistics)
