"""Damaged files never crash the reader, and large files are read just as small ones are."""

import csv
import io
import random
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from monitor.read import table as tables
from monitor.read.formats import large
from monitor.read.table import Needs, Unreadable, read_table
from tests.support.tables import EPRIME, EXPECTED, NEEDS, PLAIN, ods, xls, xlsx

SEEDS = [
    PLAIN.encode() * 3,
    PLAIN.replace(",", " ").encode(),
    PLAIN.encode("utf-16"),
    EPRIME.encode(),
    b'{"id":1,"t":[{"cond":"\\ud800","rt":1.5,"x":{"y":[1,{"z":null}]}}]}',
    b"ResponseId,Status,id,cond,rt\nR,1,a,b,1\n",
    b"# Columns below this comment are as follows:\n# 1. id.\n# 2. cond.\n# 3. rt.\n1,a,2\n",
    b"id,cond,rt\n1,a,2\n2,a,3\n3,a,4\nSuma,a,9\nrt,x,id,cond\n1,2,3,4\n",
    b"SubjectID,id,cond,rt,TotalLook,Looks\n1,1,a,2,3,L,1,2,3\n\nid,Look\n",
    *(book(data=[NEEDS.columns, *EXPECTED]) for book in (xlsx, xls, ods)),
]
PIECES = [b"", b'"', b",", b"\n", b"\r", b"\t", b";", b" ", b"\0", b"\xff", b"[", b"{", b"Mean"]


@pytest.mark.parametrize("threshold", [tables.LARGE, 0])
def test_damage_gives_a_table_or_a_reason(monkeypatch, threshold):
    monkeypatch.setattr(tables, "LARGE", threshold)
    rng = random.Random(threshold)
    for _ in range(2000):
        data = bytearray(rng.choice(SEEDS))
        for _ in range(rng.randint(1, 5)):
            at = rng.randint(0, len(data))
            data[at : at + rng.choice([0, 0, 1, 3, 999])] = rng.choice(PIECES)
        needs = rng.choice([NEEDS, Needs(), Needs(("rt",), numeric=("rt",), all_columns=True)])
        with suppress(Unreadable):
            table = read_table(bytes(data), "a.csv", needs)
            for column in table.columns.values():
                assert len(column.numbers()) == len(table)
                "".join(column.values).encode()
            assert all(0 <= position < len(table) for position in {*table.faults, *table.suspects})


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(
    st.lists(st.text('ab ,;"\t\né', max_size=8), min_size=1, max_size=6),
    st.floats(allow_nan=False, allow_infinity=False),
    st.sampled_from(",\t|"),
)
def test_what_a_csv_writer_wrote_comes_back(labels, value, separator):
    text = io.StringIO()
    lines = [NEEDS.columns, *(("p1", label, value) for label in labels)]
    csv.writer(text, delimiter=separator).writerows(lines)
    table = read_table(text.getvalue().encode(), "a.csv", NEEDS)
    assume(not table.faults)  # a cell of separators and line breaks can look like two ditto marks
    assert [table["cond"].text(i) for i in range(len(table))] == [x.strip() for x in labels]
    assert table["rt"].numbers().tolist() == [value] * len(labels)


def gaze_file(rng):
    separator, end = rng.choice(",;\t"), rng.choice(["\n", "\r\n", "\r"])
    mark, trailing = "." if separator == "," else rng.choice(".,"), rng.choice(["", "", separator])
    digits = rng.choice([1, 3, 17])
    lines = [["id", "cond", "rt", "note"]]
    for i in range(60):
        value = str(round(rng.uniform(-50, 50), digits)).replace(".", mark)
        label = rng.choice(["old", " old", "NA", "1.0", '"a,;\tb"', "é" * (i // 3)])
        lines.append([rng.choice(["7", "007"]), label, rng.choice([value, value, ""]), "x"])
    oddities = [[], lines[0], ["Mean", "", "1", ""], ["7", "a"], ["7", "a", "oops", "x"], ["7"] * 6]
    for _ in range(rng.randint(0, 3)):
        lines.insert(rng.choice([1, 30, len(lines)]), rng.choice(oddities))
    text = end.join(separator.join(line) + trailing * (i > 0) for i, line in enumerate(lines))
    return (rng.choice(["", "Title" + end]) + text + rng.choice(["", end])).encode(
        rng.choice(["utf-8", "utf-8-sig", "utf-16"])
    )


def test_the_route_for_large_files_gives_the_same_table(monkeypatch):
    monkeypatch.setattr(large, "_CHUNK", 97)
    monkeypatch.setattr(large, "_BLOCK", 37)
    needs, rng, quick = Needs(NEEDS.columns, numeric=("rt",), id="id"), random.Random(1), 0
    for _ in range(300):
        data = gaze_file(rng)
        careful = read_table(data, "a.csv", needs)
        with monkeypatch.context() as patch:
            patch.setattr(tables, "LARGE", 0)
            fast = read_table(data, "a.csv", needs)
        quick += isinstance(fast["rt"], large.NumberColumn)
        assert (fast.faults, fast.unfinished) == (careful.faults, careful.unfinished)
        assert (fast.suspects, fast.notes) == (careful.suspects, careful.notes)
        assert fast.rows.tolist() == careful.rows.tolist()
        np.testing.assert_array_equal(fast["rt"].numbers(), careful["rt"].numbers())
        for name in ("id", "cond"):
            assert fast[name].values == careful[name].values
            assert fast[name].codes.tolist() == careful[name].codes.tolist()
    assert quick > 150


def test_a_row_is_judged_alike_in_a_small_and_a_large_file(monkeypatch):
    needs = Needs(("id", "x"), numeric=("x",), id="id")
    data = b"id,trial,x\n" + b"p,1,1\n" * 40 + b"p,Mean,0\n" + b"p,2,1\n" * 40
    for threshold in (tables.LARGE, 0):
        monkeypatch.setattr(tables, "LARGE", threshold)
        table = read_table(data, "a.csv", needs)
        assert isinstance(table["x"], large.NumberColumn) == (threshold == 0)
        assert [problem.rows for problem in table.suspects.values()] == [(42,)]
