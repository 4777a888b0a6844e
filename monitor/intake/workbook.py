"""Excel workbooks."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any

import openpyxl
from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries

from monitor.intake.columns import Needs, Table, Unreadable
from monitor.intake.header import SEARCHED_ROWS, find_header, is_complete
from monitor.intake.rows import tabulate
from monitor.numerals import unambiguous
from monitor.text import fold

MAX_UNPACKED_MB = 200
MAX_CELLS = 20_000_000
_SAVE_AS = "Save it as .xlsx or CSV."
# openpyxl's streaming reader gives both of these as empty cells.
_UNCALCULATED = re.compile(
    rb'<c r="([A-Z]+[0-9]+)"(?![^<>]*t="str")[^<>]*>'
    rb"<f[^<>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>"
)
_MERGED = re.compile(rb'<mergeCell ref="([A-Z]+[0-9]+:[A-Z]+[0-9]+)"')

warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions it skips


def read_workbook(data: bytes, needs: Needs) -> Table:
    """The table on the chosen sheet, or on the first that has the columns."""
    try:
        _check_archive(data)
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        try:
            sheet = _choose(book.worksheets, needs)
            rows = list(_rows(sheet, needs))
            _restore(sheet, rows)
        finally:
            book.close()
    except Unreadable:
        raise
    except Exception:  # openpyxl passes on whatever zip, zlib and XML parsing raise
        raise Unreadable(
            "the workbook is damaged or only partly saved. Save or copy it again.", unfinished=True
        ) from None
    header = find_header(rows, needs)
    if not header.named:
        raise Unreadable(f"sheet {sheet.title!r} is empty.", unfinished=True)
    table = tabulate(header, rows[header.position + 1 :], needs)
    if len(book.worksheets) > 1:
        table.notes.append(f"read from sheet {sheet.title!r}")
    return table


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


def _choose(sheets: list[Any], needs: Needs) -> Any:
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
        return chosen
    if len(sheets) == 1:
        return sheets[0]
    nearest = []
    for sheet in sorted(sheets, key=lambda sheet: sheet.sheet_state != "visible"):
        header = find_header(islice(_rows(sheet, needs), SEARCHED_ROWS), needs)
        if is_complete(header, needs) and (needs.columns or header.named > 1):
            return sheet
        nearest.append((header.merit, sheet))
    return max(nearest, key=lambda pair: pair[0])[1]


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


def _restore(sheet: Any, rows: list[list[str]]) -> None:
    """Mark formulas that have no stored result, and repeat labels down cells merged vertically."""

    def put(row: int, column: int, text: str) -> None:
        cells = rows[row - 1]
        cells += [""] * (column - len(cells))
        cells[column - 1] = text

    with sheet._get_source() as source:
        xml = source.read()
    for reference in _UNCALCULATED.findall(xml):
        row, column = coordinate_to_tuple(reference.decode())
        put(row, column, "=formula with no saved result")
    for reference in _MERGED.findall(xml):
        left, top, right, bottom = range_boundaries(reference.decode())
        if left == right and top <= len(rows) and left <= len(rows[top - 1]):
            label = rows[top - 1][left - 1]
            for row in range(top + 1, min(bottom, len(rows)) + 1):
                put(row, left, label)
