"""What might be misread is held or listed, and touches as few people as it can."""

import pytest

from monitor.score.redact import redact
from monitor.score.scoring import read_file
from tests.support.scoring import SINGLE, make_plan, outcomes, read


def words(text, *tests, **data):
    found = read(text, *tests, **data).readings
    return {x.id: {(w.column, w.word) for w in x.words if w.matters} for x in found if x.words}


def test_an_unnamed_condition_is_listed_if_its_row_would_give_a_trial():
    text = "id,c,x p,a,1 p,b,1 q,odl,1 q,NA,2 r,odl, r,warm,5"
    assert words(text, drop={"c": "warm"}) == {"q": {("c", "odl"), ("c", "")}, "r": set()}
    assert {word.row for word in read(text).readings[1].words} == {4, 5}


def test_an_unnamed_flag_is_listed_but_not_the_opposite_of_a_named_one():
    text = "id,x,e p,1,no p,1, p,1,yes q,1,Y r,1,erorr s,1,1"
    expected = {"q": {("e", "Y")}, "r": {("e", "erorr")}, "s": {("e", "1")}}
    assert words(text, SINGLE, drop={"e": ["yes", "error"]}) == expected
    assert words("id,x,ok p,1,1 p,1,0 q,1,11", SINGLE, keep={"ok": 1}) == {"q": {("ok", "11")}}


def test_a_slip_is_listed_though_two_rules_trip_on_it_and_not_if_another_drops_it():
    text = "id,c,x,e p,aa,1,0 q,aa,1,1"
    assert words(text, keep={"c": ["a", "b"]}, drop={"e": 1}) == {"p": {("c", "aa")}, "q": set()}


def test_a_slip_is_listed_through_a_formula():
    data = {"derive": {"test": "phase == 'test'"}, "keep": {"test": "true"}}
    assert words("id,x,phase p,1,test q,1,tset", SINGLE, **data) == {"q": {("phase", "tset")}}


def test_ids_counters_and_measurements_are_not_labels():
    data = {"drop": {"id": "pilot", "trial": 1}, "keep": {"x": [3, 4, 5]}}
    assert words("id,x,trial p,3,14 q,7,2", SINGLE, **data) == {}


def test_a_list_is_dropped_for_any_label_and_a_possible_list_waits_for_a_ruling():
    plan = make_plan(SINGLE, drop={"why": ["old", 4]})
    text = b'id,x,why\np,1,"[young, old]"\nq,2,"2,4"\nr,3,"1,3"\n'
    content = read_file(plan, "", "f.csv", text)
    assert outcomes(content) == {"p": None, "q": "held", "r": 3}
    kind = content.readings[1].trouble.ruling
    assert outcomes(read_file(plan, "", "f.csv", text, {kind: True}))["q"] == 2
    assert outcomes(read_file(plan, "", "f.csv", text, {kind: False}))["q"] is None


@pytest.mark.parametrize(
    "rule",
    [
        lambda limit: {"drop": {"loss": {"above": limit}}},
        lambda limit: {"derive": {"bad": f"loss > {limit}"}, "drop": {"bad": "true"}},
    ],
)
def test_a_limit_in_percent_on_shares_holds(rule):
    text = "id,x,loss p,1,10% p,9,30%"
    assert "write 0.25" in read(text, SINGLE, **rule(25)).readings[0].problem
    assert outcomes(read(text, SINGLE, **rule(0.25))) == {"p": 1}


@pytest.mark.parametrize("rule", ["mean(loss) < 25", "25 > max(share)", "abs(loss - 0.1) < 25"])
def test_a_limit_in_percent_holds_in_a_participants_rule_too(rule):
    data = {"derive": {"share": "min(loss, 1)"}, "require": {"tracked": rule}}
    assert "write 0.25" in read("id,x,loss p,1,40%", SINGLE, **data).readings[0].problem
    data["require"] = {"tracked": "100 * mean(loss) < 25"}
    assert outcomes(read("id,x,loss p,1,40% q,2,20%", SINGLE, **data)) == {"p": None, "q": 2}


def test_two_numbers_that_could_be_a_span_are_refused_and_values_keeps_the_hash():
    with pytest.raises(ValueError, match=r"\{values: \[0, 200\]\}.*\{min: 0, max: 200\}"):
        make_plan(drop={"x": [0, 200]})
    assert (
        '"drop":{"x":{"values":["0","200"]}}'
        in make_plan(drop={"x": {"values": [0, 200]}}).canonical()
    )
    for values in ([1, 2], [200, 0], [0, 5, 9], ["a", "z"]):
        assert make_plan(drop={"x": values}).data.drop["x"].values


@pytest.mark.parametrize("mark", [".", "None"])
def test_a_missing_mark_among_the_right_answers_holds_until_the_plan_says(mark):
    text = f"id,key,answer p,{mark},{mark} p,{mark},z p,z,z p,z,z"
    data = {"value": {"formula": "key == answer"}}
    assert "not_missing" in read(text, SINGLE, **data).readings[0].problem
    assert outcomes(read(text, SINGLE, not_missing=[mark], **data)) == {"p": 0.75}
    assert outcomes(read(text, SINGLE, missing=[mark], **data)) == {"p": 1}
    assert outcomes(read(f"id,key,answer p,{mark},z p,z,z", SINGLE, **data)) == {"p": 1}


def test_a_mark_that_is_a_label_is_still_no_number():
    assert outcomes(read("id,x p,None p,2", SINGLE, not_missing=["None"])) == {"p": 2}


def test_an_id_like_a_missing_mark_is_never_merged_unasked():
    text = "id,x JK,9 NA,1"
    assert "not_missing" in read(text, SINGLE).readings[0].problem
    complete = read(text, SINGLE, trials=1)
    assert outcomes(complete) == {"JK": 9} and "'NA'" in complete.unowned[0].text
    assert outcomes(read(text, SINGLE, not_missing=["NA"])) == {"JK": 9, "NA": 1}
    assert outcomes(read(text, SINGLE, missing=["NA"])) == {"JK": 5}


def test_a_row_without_an_id_holds_nobody_who_is_complete_without_it():
    survey = read("id,x p,1 q,2 ,3 r,4 s,5", SINGLE)
    assert outcomes(survey) == {"p": 1, "q": 2, "r": 4, "s": 5}
    assert [problem.rows for problem in survey.unowned] == [(4,)]
    text = "id,x p,1 p,1 ,3 q,2 r,1 ,1 r,1"
    assert outcomes(read(text, SINGLE, trials=2)) == {"p": 1, "q": "held", "r": "held"}


def test_ids_written_only_in_each_first_row_hold_everyone():
    assert set(outcomes(read("id,x p,1 ,2 q,1 ,2 r,1 ,2", SINGLE)).values()) == {"held"}


def test_a_ragged_row_of_a_survey_holds_only_its_owner():
    assert outcomes(read("id,x p,1 q,2,7 r,3", SINGLE)) == {"p": 1, "q": "held", "r": 3}


def test_a_row_that_may_be_a_summary_holds_its_owner_unless_the_plan_drops_it():
    text = "id,x,use p1,1,y p2,2,y p3,6,y Mean,3,"
    assert outcomes(read(text, SINGLE)) == {"p1": 1, "p2": 2, "p3": 6, "Mean": "held"}
    assert outcomes(read(text, SINGLE, keep={"use": "y"}))["Mean"] is None


@pytest.mark.parametrize(
    ("keep", "expected"), [({}, "held"), ({"trial": {"min": 1}}, "held"), ({"use": "y"}, 3)]
)
def test_an_erasure_neither_frees_nor_holds_anyone_else(keep, expected):
    plan = make_plan(SINGLE, keep=keep)
    data = b"id,trial,x,use\np,1,1,y\np,2,2,y\np,3,6,y\np,Mean,3,\nq,1,5,y\n"
    assert outcomes(read_file(plan, "", "f.csv", data))["p"] == expected
    without = redact(plan, "", "f.csv", data, "q")
    assert outcomes(read_file(plan, "", "f.csv", without)) == {"p": expected}


def test_a_file_with_no_header_can_be_erased_from():
    plan = make_plan(SINGLE, columns=["id", "note", "x"])
    without = redact(plan, "", "f.txt", b"p a 1\nq b 2\n", "q")
    assert outcomes(read_file(plan, "", "f.txt", without)) == {"p": 1}
