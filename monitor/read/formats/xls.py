"""The .xls workbooks of Excel 2003 and earlier."""

import datetime
import io
from collections.abc import Iterator
from functools import partial
from typing import Any

import xlrd

from monitor.read.columns import Needs, Table, Unreadable
from monitor.read.formats.workbook import Grid, Worksheet, allow, cell_text, damaged, read_sheets
from monitor.read.signatures import NOT_A_TABLE

_STREAMS = tuple(name.encode("utf-16-le") for name in ("Workbook", "Book\0"))


def read_xls(data: bytes, needs: Needs) -> Table:
    """The table in this workbook."""
    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except Exception as error:  # xlrd raises whatever its unpacking of damaged bytes does
        if "encrypted" in str(error) or not any(name in data for name in _STREAMS):
            raise Unreadable(
                "this is a workbook with a password, an E-Prime .edat file or a Word document. "
                + NOT_A_TABLE,
                unfinished=True,
                cause="format",
                key="data.files",
            ) from None
        raise damaged() from None
    sheets = [
        Worksheet(s.name, not s.visibility, partial(_rows, s, needs), partial(_grid, s, needs))
        for s in book.sheets()
    ]
    return read_sheets(sheets, needs)


def _rows(sheet: Any, needs: Needs) -> Iterator[list[str]]:
    allow(sheet.nrows * sheet.ncols)
    book = sheet.book
    formats = {key: each.format_str or "" for key, each in book.format_map.items()}
    by_style = {at: formats.get(style.format_key, "") for at, style in enumerate(book.xf_list)}
    for row in sheet.get_rows():
        yield [cell_text(_value(c, book), by_style.get(c.xf_index, ""), needs) for c in row]


def _value(cell: Any, book: Any) -> object:
    if cell.ctype == xlrd.XL_CELL_DATE and 0 <= cell.value < 2_000_000:
        if cell.value < 1:
            return datetime.timedelta(milliseconds=round(cell.value * 86_400_000))
        return xlrd.xldate_as_datetime(cell.value, book.datemode)
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code.get(cell.value, "#ERROR")
    return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value


def _grid(sheet: Any, needs: Needs) -> Grid:
    hidden = {row for row, about in sheet.rowinfo_map.items() if about.hidden}
    grid = Grid(list(_rows(sheet, needs)), hidden)
    grid.fill_down((a, top, end - 1) for top, end, a, b in sheet.merged_cells if b == a + 1)
    return grid
