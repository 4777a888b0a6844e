"""Small data files in each format."""

import io

import openpyxl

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
