"""The rows that the page shows with a hold or a correction."""

from monitor.score.excerpt import Excerpt, changes, excerpt
from tests.support.scoring import make_plan

PLAN = make_plan(keep={"phase": "test"}, require={"good": "mean(ok) > 0.5"})


def sheet(*rows):
    return "\n".join(["id,phase,c,x,ok,difference", *rows, ""]).encode()


def test_the_rows_around_a_fault_are_shown_with_values_marked_and_other_columns_left_out():
    data = sheet("q,test,a,1,1,5", *(f"p,test,a,{x},1,5" for x in range(40)))
    found = excerpt(PLAN, "", "f.csv", data, "P", rows=[30], column="x")
    assert (found.header, found.more) == (("id", "phase", "c", "x", "ok"), 28)
    assert [cell.is_value for cell in found.rows[0].cells] == [False, False, False, True, True]
    faulty = [(row.number, cell.text) for row in found.rows for cell in row.cells if cell.faulty]
    assert faulty == [(30, "27")]
    assert excerpt(PLAN, "", "f.csv", b"nothing", "p") == Excerpt()


def test_a_correction_shows_just_what_changed_though_the_rows_have_moved():
    old = sheet("p,test,a,1,1,0", "p,test,b,2,1,0", "p,test,a,3,1,0", "p,test,b,4,1,0")
    new = sheet("q,test,a,1,1,0", "p,test,a,1.0,1,9", "p,test,b,7,1,0", "p,test,a,3,1,0")
    changed, removed = changes(PLAN, "", "f.csv", old, new, "p").rows
    assert [(cell.earlier, cell.text) for cell in changed.cells if cell.earlier] == [("2", "7")]
    assert (changed.number, removed.number, removed.change) == (4, 5, "removed")
