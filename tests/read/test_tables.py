"""Files are read as lab software and people save them, and never guessed at."""

import io
import json
import zipfile
from types import SimpleNamespace

import numpy as np
import pytest

from monitor.read import table as tables
from monitor.read.names import natural_key, wanted
from monitor.read.table import Needs, Unreadable, read_table
from tests.support.tables import EPRIME, EXPECTED, NEEDS, PLAIN, ods, xls, xlsx


def read(content, needs=NEEDS):
    return read_table(content.encode() if isinstance(content, str) else content, "a.txt", needs)


def rows(content, needs=NEEDS):
    table = read(content, needs)
    assert not table.faults and not table.suspects
    return [
        (table["id"].text(i), table["cond"].text(i), x) for i, x in enumerate(table["rt"].numbers())
    ]


@pytest.mark.parametrize(
    "content",
    [
        *(PLAIN.encode(e) for e in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252")),
        *(PLAIN.replace(",", separator) for separator in ("\t", ";", "|", "   ", ", ")),
        *(PLAIN.replace("\n", end) for end in ("\r", "\r\n", ",\n", "\n\n", "\r\r\n")),
        "sep=;\n" + PLAIN.replace(",", ";").replace(".", ","),
        'My "study, 2024\n\n' + PLAIN.replace("id,cond", " ID , Cond"),
        "id,cond,rt\n007,old,1.5,\nZoë,new,2,\n",
        "id,cond,rt\n007,old,1.5\n\ufeffid,cond,rt\nZoë,new,2",
        "id,cond,rt,\n007,old,1.5\nZoë,new,2\n",
        "id,cond,rt\n007,old,1.5,,\n,,,,\nZoë,new,2,,\n",
        "id,cond,rt\n007,old,1.5\n\nrt,new,id,cond\n2,x,Zoë,new\n",
        "id,cond,rt\n007,old,0:01.5\nZoë,new,0:00:02\n",
        "id,cond,rt\n007,old,150%\nZoë,new,200 %\n",
        'id,note,cond,rt\n007,"a,\nb",old,"1,5"\nZoë,"so" she said,new,"\t2"\n',
        PLAIN + "END OF FILE",
        '[{"id":"007","cond":"old","rt":1.5},{"rt":2,"id":"Zoë","cond":"new","x":{"y":[1]}}]',
        '{"id":"007","cond":"old","rt":1.5}\n{"id":"Zoë","cond":"new","rt":2}\n',
        json.dumps({"data": [dict(zip(NEEDS.columns, row, strict=True)) for row in EXPECTED]}),
        *(
            book(notes=[["Read me"]], data=[["Title"], [], NEEDS.columns, *EXPECTED])
            for book in (xlsx, xls, ods)
        ),
    ],
    ids=lambda content: "",
)
def test_every_ordinary_way_of_saving_gives_the_same_rows(content):
    assert rows(content) == EXPECTED


@pytest.mark.parametrize(
    ("content", "said", "unfinished"),
    [
        ("\ufeff", "empty", True),
        ("id,co", "first row", True),
        (PLAIN.replace("cond", "cnod"), "did you mean 'cnod'", False),
        ("id,cond,rt,rt\n1,a,2,3\n", "columns 3 and 4", False),
        ("id,cond\n1,a\nid,cond,rt\n3,old,1\n", "no column 'rt'", False),
        ("1 2 3\n4 5 6\n", "data.columns", False),
        ('"id","cond","rt""1","a","5""1","b","6""1","a","7"', "lost its line breaks", False),
        ("id,cond,rt,x1,a,5,01,b,6,01,a,7,0", "lost its line breaks", False),
        (b"$FL2@(#) SPSS DATA FILE" + bytes(40), "an SPSS file", False),
        (b"MATLAB 5.0 MAT-file" + bytes(40), "a MATLAB file", False),
        (xls(a=[[1]])[:-900], "partly saved|password", True),
        (PLAIN + '3,"old\nand', "row 4 opens a quote", True),
        ('[{"id":1,"cond":"a","rt":1', "cut off", True),
        ('[{"id":1,"cond":"a","rt":1,"rt":2}]', "twice", False),
        ('{"a":' * 100_000, "nested", False),
        (EPRIME[: EPRIME.index("530") + 2], "cut off at line", True),
        (xlsx(a=[[1]])[:-40], "partly saved", True),
        (b"\xd0\xcf\x11\xe0" + bytes(40), "E-Prime .edat", True),
        (PLAIN.encode() + bytes(400), "zero bytes", True),
    ],
    ids=lambda value: "",
)
def test_what_cannot_be_read_names_the_cause(content, said, unfinished):
    with pytest.raises(Unreadable, match=said) as caught:
        read(content)
    assert caught.value.unfinished == unfinished


@pytest.mark.parametrize("row", ["3,old,1,5", "3,1.5", '3,"old,1', "3,old,1,"])
def test_a_row_that_does_not_fit_is_the_only_one_in_doubt(row):
    table = read(f'id,cond,rt\n1,old,1\n\n{row}\n2,"new",2\n4,new,2\n')
    assert list(table.faults) == [1] and table.faults[1].text.startswith("row 4 ")
    assert table["id"].values == ["1", "3", "2", "4"] and not table.unfinished


def test_a_header_of_numbered_columns_with_no_rows_yet_is_an_empty_table():
    assert len(read("id,1,2,3,4\n", Needs(("id", "1")))) == 0


def test_a_half_written_last_row_is_unfinished():
    assert read(PLAIN + "3,ol").unfinished


@pytest.mark.parametrize(
    ("cells", "decimal", "expected"),
    [
        (["1,234", "850"], None, np.nan),
        (["1,234", "8.5"], None, np.nan),
        (["1.234", "8,5"], None, np.nan),
        (["1,234", "8,5"], None, 1.234),
        (["1.234", "8.5"], None, 1.234),
        (["1,234", "2,000.5"], None, 1234),
        (["1,234"], ".", 1234),
        (["1,234"], ",", 1.234),
        (["1 234,5"], None, 1234.5),
        (["\u22122e3"], None, -2000),
        (["TRUE"], None, 1),
        (["1:02,5"], None, 62.5),
        (["01:00:02:050"], None, 3602.05),
        (["7,5%"], None, 0.075),
        (["68", "50%"], None, np.nan),
        (["１２．５"], None, 12.5),
        *(([word], None, np.nan) for word in ("1_0", "inf", "1e999", "1.2.3", "1 2", "0:75", "%")),
    ],
)
def test_a_number_is_read_only_if_it_has_one_meaning(cells, decimal, expected):
    text = "n;rt\n" + "".join(f"1;{cell}\n" for cell in cells)
    column = read(text, Needs(("rt",), decimal=decimal))["rt"]
    np.testing.assert_equal(column.numbers()[0], expected)
    assert (column.doubt(0) is not None) == (len(cells) == 2 and expected != expected)


def test_one_column_of_decimal_commas_is_not_split():
    assert read("rt\n1,5\n2,25\n", Needs(("rt",)))["rt"].numbers().tolist() == [1.5, 2.25]


def test_eprime_trials_inherit_from_their_block_and_the_header():
    assert rows(EPRIME.encode("utf-16")) == [
        ("7", "old", 410),
        ("7", "old", 420),
        ("7", "new", 530),
    ]
    table = read(EPRIME, Needs(("Procedure", "Procedure[Block]")))
    assert (table["Procedure"].text(0), table["Procedure[Block]"].text(0)) == ("trial", "block")


def test_a_workbook_shows_errors_uncalculated_formulas_and_formatted_merged_ids():
    def change(sheet):
        sheet["A2"].number_format = "000"
        sheet.merge_cells("A2:A4")

    lines = [NEEDS.columns, [7, "a", "#DIV/0!"], [None, "a", "=1+1"], [None, "a", 1.234]]
    table = read(xlsx(change, data=lines), Needs(NEEDS.columns, decimal=","))
    assert table["id"].values == ["007"] and table["rt"].numbers()[2] == 1.234
    assert list(table["rt"].words().values()) == ["#DIV/0!", "=formula with no saved result"]


def test_a_sheet_is_chosen_by_name_or_position():
    data = xlsx(pilot=[NEEDS.columns], main=[NEEDS.columns, *EXPECTED])
    for sheet in ("Main", 2):
        assert rows(data, Needs(NEEDS.columns, sheet=sheet)) == EXPECTED
    with pytest.raises(Unreadable, match="only 'pilot', 'main'"):
        read(data, Needs(NEEDS.columns, sheet="test"))


def test_a_workbook_that_unpacks_to_too_much_is_refused(monkeypatch):
    monkeypatch.setattr(tables, "MAX_UNPACKED_MB", 1)
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", bytes(2_000_000))
    with pytest.raises(Unreadable, match="unpacks to 2 MB"):
        read(saved.getvalue())


def test_paths_sort_as_people_count():
    paths = ["2.csv", "10.csv", "a.csv", "a (1).csv", "A2.csv", "a10.csv", "b/1.csv"]
    ordered = sorted(paths[3:] + paths[2::-1], key=natural_key)
    assert ordered[:3] == paths[:3] and ordered.index("A2.csv") < ordered.index("a10.csv")


def test_only_data_files_are_wanted():
    data = SimpleNamespace(files=("**/*.csv", "s[0-9].xlsx"), ignore=("*_excl.csv", "pilot"))
    assert all(wanted(path, data) for path in ("a.csv", "x/y/A.CSV", "s1.xlsx"))
    others = "x/s1.xlsx ~$a.csv .a.csv .sync/a.csv a.csv.part x/a_excl.csv pilot/a.csv"
    assert not any(wanted(path, data) for path in others.split())


def test_an_accent_past_the_examined_bytes_is_read_as_utf8_or_named(monkeypatch):
    monkeypatch.setattr("monitor.text._EXAMINED", PLAIN.index("Zo"))
    assert rows(PLAIN) == EXPECTED
    with pytest.raises(Unreadable, match="line 3 is not utf-8"):
        read(PLAIN.encode("cp1252"))
