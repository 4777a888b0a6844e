"""Each row is data, passed over for a stated reason, or put to people. None is guessed at."""

from dataclasses import replace

import pytest

from monitor.read import table as tables
from monitor.read.table import Needs, Unreadable, read_table

LONG = Needs(("id", "c", "x"), values=("x",), id="id")
WIDE = Needs(("id", "a", "b"), values=("a", "b"), id="id")
NO_ID = Needs(("c", "x"), values=("x",))


@pytest.fixture(autouse=True, params=["small", "large"])
def size(request, monkeypatch):
    if request.param == "large":
        monkeypatch.setattr(tables, "LARGE", 0)


def read(text, needs=LONG):
    return read_table(text.replace(" ", "\n").replace("~", " ").encode() + b"\n", "a.csv", needs)


def causes(found):
    return {problem.rows[0]: problem.cause for problem in found.values()}


@pytest.mark.parametrize(
    ("text", "needs", "rows"),
    [
        ("id,a,b JK,9,7 STD,8,6 Ka~Sum,1,6 LM,5,6", WIDE, [3, 4]),
        ("id,a,b p1,9,7 p2,8,7 Group_mean,8,6 SD,1,0", WIDE, [4, 5]),
        ("id,a,b p1,9,7 p2,8,7.5 p3,10,7 p4,7,6  Keskiarvo,8.5,6.88", WIDE, [7]),
        ("id,a,b p1,9,7 p2,8,7.5 p3,10,7 p4,7,6 Anna,8.5,6", WIDE, []),
        ("id,a,b p1,5,7 p2,5,7 p3,5,7 Anna,5,7", WIDE, []),
        ("id,a,b p1,4,7 p2,6,7 Anna,5,7", WIDE, []),
        ("n,c,x 1,a,12 2,a,14 3,a,19 Suma,a,45", NO_ID, [5]),
        ("n,c,x 1,a,12 2,a,14 3,a,19 ,,45", NO_ID, [5]),
        ("n,c,x 1,a,1 2,b,7 3,a,2 4,b,8 5,a,6 6,b,9 Sr,a,3 Sr,b,8", NO_ID, [8, 9]),
        ("n,c,x 0,a,4 1,a,5 2,a,6 ,a,5 ,a,7 ,a,3", NO_ID, []),
        ("shown,c,x 7,a,4 2,a,5 9,a,6 K,a,5", NO_ID, []),
        ("id,a,b p1,9,7 p2,8,7.5 p3,10,7 p4,7,6 Ø,8.5,6.88 s,1.3,.6", WIDE, [6, 7]),
        ("id,a,b Ann,9,7 M24,1,1 GroupMean,8,7 S.D.,1,1 N=4,4,4 平均,8,7", WIDE, [4, 5, 6, 7]),
        ("id,item,c,x p,7,a,5 p,K,b,6 p,M,b,9 p,N,b,8", LONG, []),
        ("id,sex,c,x p,M,mean,5 p,M,total,6", LONG, []),
        ("id,day,word,c,x p,1,count,a,5 ,,Total,a,5 p,,Mean,a,5", LONG, [3, 4]),
        ("word,c,x table,a,5 count,a,9", NO_ID, [3]),
        ("text,c,x they~saw~the~mean~dog,a,5", NO_ID, []),
        ("name,a,b Ada,1,2 Ben,3,5 M,2,3", Needs(("a", "b"), all_columns=True), [4]),
    ],
)
def test_a_possible_summary_is_suspected_and_stays_in_the_table(text, needs, rows):
    table = read(text, needs)
    assert causes(table.suspects) == dict.fromkeys(rows, "summary-row")
    assert len(table) == len(text.split()) - 1 and not table.faults


def test_a_ruling_covers_its_kind_of_row_and_no_other():
    text = "id,a,b P1,1,2 P1~Sum,1,2 P2~Sum,3,4 Ka~Sum,5,6 Max,7,8"
    kinds = [problem.ruling for problem in read(text, WIDE).suspects.values()]
    table = read(text, replace(WIDE, rulings=((kinds[0], False), (kinds[3], True))))
    assert table["id"].values == ["P1", "Ka Sum", "Max"] and list(table.suspects) == [1]
    assert table.notes[0].startswith("rows 3, 4 passed over as not data, by a decision")


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("id,c,x,rt,note p,a,1,5,n p,a,5,n p,a,5,n p,a,5,n", [3, 4, 5]),
        ("id~c~x~ok p~a~600~1 p~a~~~~~0 p~a~~~~~0 p~a~~~~~0", [3, 4, 5]),
        ("id,c,pos,x,end p,a,0,1,494, p,a,0,2,811, p,,,,2.5", [2, 3]),
        ("c,pos,x,id a,[0,1],7,p a,[0,2],4,p", [2, 3]),
        ("id,c,x,rt, p,a,1,5, p,a,5, p,a,1,5,", [3]),
        ("id,c,x p,a,1, p,a,1,5 p,a,1,", [3]),
        ("id,c,x p,a,1 q;a;2 600", [3, 4]),
    ],
)
def test_rows_whose_cells_may_have_slipped_are_faults_however_many_there_are(text, rows):
    assert causes(read(text).faults) == dict.fromkeys(rows, "ragged-row")


def test_one_ruling_settles_a_file_that_leaves_out_empty_last_cells():
    text = "id,c,x,note p,a,1 p,b,2,fussy q,a,3 q,4"
    kind = read(text).faults[0].ruling
    table = read(text, replace(LONG, rulings=((kind, True),)))
    assert list(table.faults) == [3] and table["x"].numbers()[:3].tolist() == [1, 2, 3]


def test_a_gap_in_aligned_columns_is_a_fault_even_if_a_note_makes_up_the_count():
    rows = ["id~c~x~~~ok~note", "p1~a~600~1~~fine", "p1~a~~~~~0~~so~so", "p1~b~500~1~~fine"]
    assert causes(read(" ".join(rows)).faults) == {3: "gap"}


def test_a_joined_table_may_have_mostly_other_columns():
    assert read("id,c,x p,a,1 d,e,f,g,x,id,c 0,0,0,0,2,q,a 0,0,0,0,3,q,b")["x"].values == list(
        "123"
    )


def test_a_joined_table_with_no_id_is_suspected():
    assert causes(read("id,c,x p,a,3 ,b,1 id,c,x ,a,9").suspects) == {5: "no-id"}


def test_remarks_and_units_are_suspects():
    table = read("id,c,x ,,(s) p,a,1 #~break Exported~on~Monday")
    assert causes(table.suspects) == {2: "units", 4: "remark", 5: "remark"} and not table.faults


def test_ditto_marks_swallow_nobody():
    table = read('id,a,b,n p1,9,7,so p2,8,7," p3,1,7,cried,~then~ok p4,7,6," p5,6,6,', WIDE)
    assert table["id"].values == ["p1", "p2", "p3", "p4", "p5"] and list(table.faults) == [1, 2, 3]
    assert len(read('id,a,b,n,m p1,8,7," p2,1,7 p3,7,6,"', WIDE)) == 3
    assert causes(read('id,c,x p,a,1 """",b,2 \u3003,a,3').faults) == {3: "ditto", 4: "ditto"}


def test_joined_tables_are_each_read_by_their_own_header():
    table = read("x,id,c 1,p,a x,new,id,c 2,,q,a 3,q,a x,id,c 4,r,b id,c s,a")
    assert [table["id"].text(row) for row in (0, 1, 3)] == ["p", "q", "r"]
    assert table["x"].numbers()[:4].tolist() == [1, 2, 3, 4]
    assert causes(table.faults) == {5: "ragged-row", 9: "no-column"}


@pytest.mark.parametrize("text", ["p~a~7 q~b~8", "p;a;7 q;b;8", "c,id,x a,p,7 b,q,8"])
def test_the_plan_can_name_the_columns_of_a_file_with_no_header(text):
    table = read(text, replace(LONG, names=("id", "c", "x")))
    assert table["id"].values == ["p", "q"] and table["x"].numbers().tolist() == [7, 8]
    assert table.rows[-1] == len(text.split())


def test_json_in_a_cell_gives_columns_and_damaged_json_is_no_number():
    text = 'id,r p, p,"{""Q0"":5,""a"":{""b"":1.250}}" q,"{""Q0"":"'
    table = read(text, Needs(("id", "r.Q0", "r.a.b"), decimal=","))
    assert table["r.Q0"].values == ["", "5", '{"Q0":'] and table["r.a.b"].numbers()[1] == 1.25
    assert read(text, Needs(all_columns=True)).header == ["id", "r", "r.q0", "r.a.b"]
    with pytest.raises(Unreadable, match="no column 'r.Q9'"):
        read(text, Needs(("id", "r.Q9")))
