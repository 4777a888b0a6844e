"""OpenDocument spreadsheets, as LibreOffice saves them."""

import io
import re
import zipfile
import zlib
from datetime import timedelta
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from monitor.read.columns import Needs, Table
from monitor.read.formats.workbook import Grid, Worksheet, allow, cell_text, damaged, read_sheets

_TABLE, _OFFICE, _TEXT, _STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("table", "office", "text", "style")
)
_DURATION = re.compile(r"PT(\d+)H(\d+)M([\d.]+)S")


def read_ods(data: bytes, needs: Needs) -> Table:
    """The table in this workbook."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            root = ElementTree.fromstring(archive.read("content.xml"))
        unseen = {
            style.get(f"{_STYLE}name")
            for style in root.iter(f"{_STYLE}style")
            if any(part.get(f"{_TABLE}display") == "false" for part in style)
        }
        sheets, cells = [], 0
        for sheet in root.iter(f"{_TABLE}table"):
            grid = _grid(sheet, needs)
            allow(cells := cells + sum(len(row) + 10 for row in grid.rows))
            visible = sheet.get(f"{_TABLE}style-name") not in unseen
            sheets.append(_worksheet(sheet.get(f"{_TABLE}name", ""), visible, grid))
    except (
        *(ElementTree.ParseError, zipfile.BadZipFile, zlib.error),
        *(ArithmeticError, EOFError, KeyError, RuntimeError, ValueError),
    ):
        raise damaged() from None
    return read_sheets(sheets, needs)


def _worksheet(title: str, visible: bool, grid: Grid) -> Worksheet:
    return Worksheet(title, visible, lambda: grid.rows, lambda: grid)


def _grid(sheet: Element, needs: Needs) -> Grid:
    """The cells, but for the empty ones that are repeated to the sheet's very edge."""
    grid, merged, top, size = Grid(), [], 0, 0
    for row in sheet.iter(f"{_TABLE}table-row"):
        cells: list[str] = []
        left, times = 0, _count(row, "rows-repeated")
        for cell in row:
            width = _count(cell, "columns-repeated")
            if text := _text(cell, needs):
                allow(left + width)
                cells += [""] * (left - len(cells)) + [text] * width
                if _count(cell, "columns-spanned") == 1 < _count(cell, "rows-spanned"):
                    merged.append((left, top, top + _count(cell, "rows-spanned") - 1))
            left += width
        if cells:
            size += (top - len(grid.rows)) * 10 + times * (len(cells) + 10)
            allow(size)
            grid.rows += [[] for _ in range(top - len(grid.rows))]
            grid.rows += [cells.copy() for _ in range(times)]
            if row.get(f"{_TABLE}visibility") == "collapse":
                grid.hidden.update(range(top, top + times))
        top += times
    grid.fill_down(merged)
    return grid


def _count(element: Element, what: str) -> int:
    return max(1, int(element.get(f"{_TABLE}number-{what}", 1)))


def _text(cell: Element, needs: Needs) -> str:
    kind = cell.get(f"{_OFFICE}value-type")
    shown = "\n".join("".join(line.itertext()) for line in cell.findall(f"{_TEXT}p"))
    if shown.startswith(("#", "Err:")) and cell.get(f"{_TABLE}formula"):
        return shown
    if kind in ("float", "percentage", "currency"):
        padded = "0" * len(shown) if shown.isdecimal() else ""
        value = float(cell.attrib[f"{_OFFICE}value"])
        return cell_text(value, "0%" if kind == "percentage" else padded, needs)
    if kind == "time" and (parts := _DURATION.fullmatch(cell.get(f"{_OFFICE}time-value", ""))):
        hours, minutes, seconds = map(float, parts.groups())
        return cell_text(timedelta(hours=hours, minutes=minutes, seconds=seconds), "", needs)
    if kind == "boolean":
        return cell.attrib[f"{_OFFICE}boolean-value"].upper()
    return cell.get(f"{_OFFICE}date-value", shown)
