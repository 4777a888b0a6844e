"""Files as programs write them and people change them: nobody is lost, invented or misread."""

import json

import pytest

from monitor.read import table as tables
from monitor.score.scoring import read_file
from tests.support.scoring import SINGLE, make_plan, outcomes
from tests.support.tables import frame, xlsx

BY_NAME = {"participant": {"filename": "{id}.txt"}}
WIDE = {"value": ["a", "b"], "condition": None}
HEAD = ["id", "c", "x"]


def read(content, *tests, **data):
    content = content if isinstance(content, bytes | str) else json.dumps(content)
    content = content.encode() if isinstance(content, str) else content
    return read_file(make_plan(*tests, **data), "", "f.txt", content)


def lines(text):
    return text.replace(" ", "\n").replace("~", " ") + "\n"


@pytest.mark.parametrize("large", [tables.LARGE, 0])
@pytest.mark.parametrize(
    ("text", "data", "expected"),
    [
        # Names and initials that look like statistics, and statistics
        ("id,a,b p,3,1 Max,5,1  Mean,4,1", WIDE, {"p": 2, "Max": "held", "Mean": "held"}),
        ("letter,c,x k,a,3  k,b,1  m,a,5", BY_NAME, {"f": 3}),
        ("word,c,x cup,a,3 dog,b,1  Total,a,9 Total,b,1", BY_NAME, {"f": "held"}),
        ("id,trial,c,x p,1,a,3 p,2,b,1 p,SD,a,0 q,1,a,5 q,2,b,1", {}, {"p": "held", "q": 4}),
        ("id,trial,c,x p,1,a,3 p,2,b,1 p,SD,a,0", {"drop": {"trial": "SD"}}, {"p": 2}),
        # Ditto marks, and quotes that are never closed
        ('id,n,c,x p,so,a,1 p,",a,3 p,",b,1 q,,a,5 q,,b,1', {}, {"p": "held", "q": 4}),
        ('id,c,x,n p,a,3,"so p,a,5, p,b,1,so" q,a,5, q,b,1,', {}, {"p": "held", "q": 4}),
        ('id,c,x,n p,a,3,"so p,b,1, q,a,5, q,b,1,', {}, {"p": "held", "q": 4}),
        ('id,c,x,n p,a,3,"so, and,~so" p,b,1,', {}, {"p": 2}),
        # Labels and ids as they are typed or pasted
        ("id,c,x p,a.,3 p\u200b,\uff41,5 p,b,1", {}, {"p": 3}),
        ("id,c,x p~1,a,3 p\u00a01,b,1", {}, {"p 1": 2}),
        ("id,c,x 1.23457E+11,a,3 1.23457E+11,b,1", {}, {"1.23457E+11": "held"}),
        ("id\tc\tx p\ta\t1.250 p\tb\t850", {}, {"p": "held"}),
        ("id\tc\tx p\ta\t1.250 p\tb\t1", {}, {"p": 0.25}),
        # PsychoPy's lists
        ("id,c,x p,['a'],[0.75] ,a,[] ,b,[0.25]", {}, {"p": 0.5}),
        ('id,c,x p,a,"[1,5]" p,b,1', {}, {"p": "held"}),
        # Two Gorilla downloads joined
        ("n,id,c,x 1,p,a,3 2,p,b,1 END~OF~FILE n,id,c,x 1,q,a,5 2,q,b,1", {}, {"p": 2, "q": 4}),
        # Qualtrics without its usual columns, and in German without its third row
        ('id,a,b Who?,A?,B? {"ImportId":"q1"},{},{} p,3,1', WIDE, {"p": 2}),
        (
            "ResponseId,a,b Antwort-ID,A?,B? R_1,3,1",
            WIDE | {"participant": "ResponseId", "format": "qualtrics"},
            {"R_1": 2},
        ),
    ],
)
def test_text(monkeypatch, large, text, data, expected):
    monkeypatch.setattr(tables, "LARGE", large)
    assert outcomes(read(lines(text), **data)) == expected


def test_a_gap_ends_habits_table_only_if_the_table_of_looks_follows():
    head, looks = "SubjectID,c,TotalLook,Looks", " SubjectID,c,Start,n p,a,70,1"
    text = f"{head} p,a,3,L,0,3,3  p,b,1 {looks} {head} q,a,5 q,b,1 {looks}"
    assert outcomes(read(lines(text), participant="SubjectID", value="TotalLook")) == {
        "p": 2,
        "q": 4,
    }


def test_too_few_trials_name_the_labels_that_were_ignored():
    readings = read(lines("id,c,x p,a,3 p,bb,1 q,a,1")).readings
    assert readings[0].shortfall.endswith("Not in the contrast: 'bb'.")
    assert "contrast" not in readings[1].shortfall


def test_json_with_several_lists_of_trials_is_read_only_as_the_plan_says():
    content = {"id": "p", "run": {"practice": [{"x": 9}, {"x": 9}], "test": [{"x": 1}]}}
    assert "2 lists of trials" in read(content, SINGLE).problem
    assert outcomes(read(content, SINGLE, keep={"json_list": "run.test"})) == {"p": 1}
    apart = {"id": "p", "trials": [{"x": 1, "c": "a"}], "log": [{"ok": 1}]}
    assert "no column 'ok'" in read(apart, keep={"ok": 1}).problem
    people = {"p": [{"x": 1}], "q": [{"x": 2}, {"x": 4}], "events": [{"t": 1}]}
    assert outcomes(read(people, SINGLE, participant="json_list")) == {"p": 1, "q": 3}


def test_an_eprime_frame_with_the_measurement_counts_once_whatever_is_inside_it():
    log = "*** Header Start ***\nid: 7\n*** Header End ***\n"
    for look, getters in ((100, 1), (300, 3)):
        log += frame(3, Procedure="getter", x=5, side="left") * getters
        log += frame(2, Procedure="test", x=look)
    keep = {"Procedure": "test", "side": "left"}
    assert outcomes(read(log + frame(1), SINGLE, keep=keep)) == {"7": 200}
    assert outcomes(read(log + frame(1), SINGLE, keep={"Procedure": "getter"})) == {"7": 5}


def test_someone_who_is_only_on_another_worksheet_is_held():
    p, q = ([[id, "a", 3], [id, "b", 1]] for id in "pq")
    book = xlsx(may=[HEAD, *p], copy=[HEAD, *p], june=[HEAD, *q, ["booked", "a", None]])
    assert outcomes(read(book)) == {"p": 2, "q": "held"}
    assert "sheet 'june'" in read(book).readings[1].problem
    assert outcomes(read(book, sheet="may")) == {"p": 2}
    assert outcomes(read(xlsx(template=[HEAD], data=[HEAD, *p]))) == {"p": "held"}
