"""Excel's .xlsx workbooks."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from typing import Any

import openpyxl
from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries

from monitor.read.columns import Needs, Table, Unreadable
from monitor.read.formats.workbook import Grid, Worksheet, allow, cell_text, damaged, read_sheets

# openpyxl's streaming reader tells none of what these patterns find.
_UNCALCULATED = re.compile(
    rb'<c r="([A-Z]+[0-9]+)"(?![^<>]*t="str")[^<>]*>'
    rb"<f[^<>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>"
)
_MERGED = re.compile(rb'<mergeCell ref="([A-Z]+[0-9]+:[A-Z]+[0-9]+)"')
_HIDDEN_ROW = re.compile(rb'<row(?=[^<>]* hidden="(?:1|true)")[^<>]* r="([0-9]+)"')
# A statistic of the cell's own column; `ref` says to which cells beside it it was copied.
_STATISTIC = re.compile(
    rb'<c r="(([A-Z]+)[0-9]+)"[^<>]*><f(?:[^<>]* ref="([A-Z0-9:]+)")?[^<>]*>(?:_xlfn\.)?'
    rb"(?:SUBTOTAL\([0-9]+,\w+\[|(?:AVERAGE|SUM|MEDIAN|STDEV|VAR|COUNT|MIN|MAX|SUBTOTAL)[A-Z.]*\("
    rb"(?:[^<()]*,)?\$?\2\$?[0-9]+:\$?\2\$?[0-9]+[,)])"
)

warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions it skips


def read_xlsx(data: bytes, needs: Needs) -> Table:
    """The table in this workbook."""
    try:
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        with closing(book):
            sheets = [
                Worksheet(
                    sheet.title,
                    sheet.sheet_state == "visible",
                    partial(_rows, sheet, needs),
                    partial(_grid, sheet, needs),
                )
                for sheet in book.worksheets
            ]
            return read_sheets(sheets, needs)
    except Unreadable:
        raise
    except Exception:  # openpyxl passes on whatever zip, zlib and XML parsing raise
        raise damaged() from None


def _rows(sheet: Any, needs: Needs) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs state them wrongly
    cells = 0
    for row in sheet.iter_rows():
        cells += len(row) + 10
        allow(cells)
        yield [
            "" if cell.value is None else cell_text(cell.value, cell.number_format, needs)
            for cell in row
        ]


def _grid(sheet: Any, needs: Needs) -> Grid:
    grid = Grid(list(_rows(sheet, needs)))
    with sheet._get_source() as source:
        xml = source.read()
    for reference in _UNCALCULATED.findall(xml):
        row, column = coordinate_to_tuple(reference.decode())
        grid.put(row - 1, column - 1, "=formula with no saved result")
    merged = (range_boundaries(cells.decode()) for cells in _MERGED.findall(xml))
    grid.fill_down((a - 1, top - 1, bottom - 1) for a, top, b, bottom in merged if a == b)
    for cell, _, copies in _STATISTIC.findall(xml):
        left, top, right, _ = range_boundaries((copies or cell).decode())
        if top <= len(grid.rows):
            grid.statistics.setdefault(top - 1, set()).update(range(left - 1, right))
    if b"<filterColumn" not in xml:
        grid.hidden = {int(row) - 1 for row in _HIDDEN_ROW.findall(xml)}
    return grid
