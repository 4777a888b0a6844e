"""Small data files in each format."""

import io
import zipfile
from xml.sax.saxutils import escape

import openpyxl
import xlwt

from monitor.read.table import Needs

NEEDS = Needs(("id", "cond", "rt"), values=("rt",), id="id")
PLAIN = "id,cond,rt\n007,old,1.5\nZoë,new,2\n"
EXPECTED = [("007", "old", 1.5), ("Zoë", "new", 2.0)]


def xlsx(change=lambda sheet: None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, lines in sheets.items():
        sheet = book.create_sheet(title)
        for line in lines:
            sheet.append(line)
    change(sheet)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def xls(change=lambda sheet: None, **sheets):
    book = xlwt.Workbook()
    for title, lines in sheets.items():
        sheet = book.add_sheet(title, cell_overwrite_ok=True)
        for row, line in enumerate(lines):
            for column, value in enumerate(line):
                sheet.write(row, column, value)
    change(sheet)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def ods(**sheets):
    """A line may be given as XML. Like LibreOffice's, each sheet is padded to its very edges."""

    def cell(value):
        kind = "" if isinstance(value, str) else f' o:value-type="float" o:value="{value}"'
        return f"<t:table-cell{kind}><x:p>{escape(str(value))}</x:p></t:table-cell>"

    def row(line):
        if isinstance(line, str):
            return line
        return f"<t:table-row>{''.join(map(cell, line))}{edge}</t:table-row>"

    edge = '<t:table-cell t:number-columns-repeated="16000"/>'
    end = f'<t:table-row t:number-rows-repeated="1048000">{edge}</t:table-row>'
    tables = (
        f'<t:table t:name="{title}">{"".join(map(row, lines))}{end}</t:table>'
        for title, lines in sheets.items()
    )
    spaces = " ".join(
        f'xmlns:{short}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for short, name in (("o", "office"), ("t", "table"), ("x", "text"))
    )
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("content.xml", f"<o:document {spaces}>{''.join(tables)}</o:document>")
    return saved.getvalue()


def frame(level, **keys):
    lines = "".join(f"\t{key}: {value}\r\n" for key, value in keys.items())
    return f"Level: {level}\r\n*** LogFrame Start ***\r\n{lines}*** LogFrame End ***\r\n"


EPRIME = (
    "*** Header Start ***\r\nLevelName: Session\r\nLevelName: Block\r\nLevelName: Trial\r\n"
    "id: 7\r\n*** Header End ***\r\n"
    + frame(3, rt=410, Procedure="trial")
    + frame(3, rt=420)
    + frame(2, cond="old", Procedure="block")
    + frame(3, rt=530)
    + frame(2, cond="new")
    + frame(1, id=7)
)
