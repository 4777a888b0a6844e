"""From a file's bytes to scores, or to a reason."""

import json
import math
import random

import pytest

from monitor.score.formula import parse_formula
from monitor.score.order import order_key
from monitor.score.reading import Reading
from monitor.score.roster import read_roster
from monitor.score.scoring import combine, read_file
from tests.support.scoring import GROUPS, PAIRED, SINGLE, make_plan, outcomes, read


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ({}, 37 - 1),
        ({"summary": "median"}, 10 - 1),
        ({"summary": "sum"}, 111 - 1),
        ({"transform": "log10"}, 1),
        ({"summary_transform": "ln"}, math.log(37)),
        ({"keep": {"x": {"below": 100}}}, 5.5 - 1),
        ({"keep": {"x": {"max": 100, "min": 1}}}, 36),
        ({"drop": {"ok": 0}}, 50.5 - 1),
        ({"keep": {"ok": ""}}, None),
        ({"missing": [100]}, 4.5),
        ({"min_trials": 2}, None),
    ],
)
def test_trials_are_filtered_transformed_and_summarised(data, expected):
    text = "id,c,x,ok p,a,1,1 p,A,10,0.0 P,a,100,TRUE p,b,1,1 p,b,NA,1 p,other,junk,1"
    assert outcomes(read(text, **data)) == {"p": expected and pytest.approx(expected)}


@pytest.mark.parametrize(
    ("cell", "data", "words"),
    [
        ("oops", {}, "'oops' is not a number"),
        ("oops", {"keep": {"x": {"above": 0}}}, "data.missing"),
        ("0", {"transform": "ln"}, "no logarithm"),
        ("5000", {"range": [0, 20]}, "5000 is outside data.range"),
    ],
)
def test_a_bad_cell_holds_only_its_owner(cell, data, words):
    content = read(f"id,c,x 007,a,3 007,b,3 7,a,{cell} 7,b,1", **data)
    assert outcomes(content) == {"007": 0, "7": "held"}
    assert content.readings[1].problem.startswith("f.csv row 4, column 'x': ")
    assert words in content.readings[1].problem


def test_rows_left_out_hold_nobody_and_are_counted():
    content = read("id,c,x,e p,a,3, p,b,1, p,a,oops,yes p,bb,?, p,b,,", drop={"e": "yes"})
    assert outcomes(content) == {"p": 2}
    assert content.tally == {"dropped by drop.e": 1, "kept": 2, "without a value": 1}
    assert (content.ignored_labels, content.readings[0].rows) == ({"bb": 1}, 4)


def test_a_value_with_no_id_holds_its_neighbours_unless_there_is_one_id():
    assert outcomes(read("id,x p,1 ,3", SINGLE)) == {"p": 2}
    assert outcomes(read("id,x p,1 ,3 q,1 r,1 r,1", SINGLE)) == {"p": "held", "q": "held", "r": 1}
    assert "no participant id" in read("id,x ,3", SINGLE).problem


def test_a_row_cut_within_its_id_makes_no_new_participant():
    content = read_file(make_plan(), "", "f.csv", b"id,c,x\n12,a,3\n12,b,1\n1")
    assert [(r.id, r.unfinished) for r in content.readings] == [("12", True)]


def test_added_rows_extend_and_changed_rows_do_not():
    first, grown, edited, other = (
        read(f"id,c,x p,a,3 {rows}").readings[0]
        for rows in ("p,b,1", "p,b,1 q,a,1 p,a,5", "p,b,2 p,a,5", "q,z,NA p,b,1.0")
    )
    assert grown.extends(first) and not edited.extends(first) and other == first


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("`off-set` - on.ms", 6),
        ("-on.ms ** 2 / abs(-4) + 1e1 % 3", -3),
        ("key == answer", 1),
        ("key != 'LEFT' or not 1 < on.ms <= 4", 0),
        ("gap == '' and on.ms == 4", 1),
        ("gap > 1 or on.ms > 1", 1),
        ("gap + 1", None),
        ("gap == key", None),
        ("(on.ms - 4) / 0", None),
        ("on.ms / 0", "held"),
        ("9 ** 9 ** 9 ** on.ms", "held"),
        ("key + 1", "held"),
    ],
)
def test_formulas(formula, expected):
    text = "id,off-set,on.ms,key,answer,gap p,10,4,left,Left,NA"
    assert outcomes(read(text, SINGLE, value={"formula": formula})) == {"p": expected}


@pytest.mark.parametrize(
    "text",
    ["print(x)", "x[0]", "x if y else z", "x = 1", "x # y", "'a' * x", "1", "", "-" * 999 + "x"],
)
def test_formulas_allow_nothing_else(text):
    with pytest.raises(ValueError, match="formula|quotes"):
        parse_formula(text)


def test_labels_come_from_patterns_mappings_and_paths():
    content = read(
        "c,x dog_1.png,3 cat_2.png,5 cup_1.png,1",
        path="Old/run_2_s07.csv",
        participant={"filename": "*_{id}.csv"},
        group={"filename": "{group}/*"},
        condition={"column": "c", "pattern": "(.*)_", "labels": {"a": ["dog", "cat"], "b": "cup"}},
    )
    assert (outcomes(content), content.readings[0].group) == ({"s07": 3}, "Old")
    assert "does not fit" in read("c,x a,1", participant={"filename": "s{id}.csv"}).problem


def test_wide_sheets():
    text = "id,a,b,a1,a2,b1 p,5,1,2,4,1 q,5,,2,,1"
    assert outcomes(read(text, value=["a", "b"], condition=None)) == {"p": 4, "q": None}
    value = {"conditions": {"a": ["a1", "a2"], "b": "*b1"}}
    by_row = read(text, value=value, condition=None, participant={"row": True})
    assert outcomes(by_row) == {"1": 2, "2": 1}
    assert len({r.whole_row for r in by_row.readings}) == 2
    assert "No column fits" in read(text, SINGLE, value=["z*"]).problem


def test_a_participant_has_one_group():
    content = read("id,c,x p,a,1 p,practice,9 q,a,1 q,b,1 r,z,1", GROUPS)
    assert outcomes(content) == {"p": 1, "q": "held", "r": None}
    assert [r.group for r in content.readings] == ["a", "a", "z"]


def test_a_participant_makes_one_choice():
    prior = {"prior": {"family": "beta", "a": 1, "b": 1}}
    choices = {"test": "binomial", "contrast": ["yes", "no"], **prior}
    found = outcomes(read("id,x p,Yes q,no r,NA s,both t,yes t,no", choices))
    assert found == {"p": 1, "q": 0, "r": None, "s": "held", "t": "held"}


def test_each_analysis_has_its_own_measure_and_only_a_deciding_one_falls_short():
    others = [{**PAIRED, "data": {"value": "y"}}, {**PAIRED, "data": {"min_trials": 3}}, PAIRED]
    (reading,) = read("id,c,x,y p,a,3,9 p,b,1,2", PAIRED, *others).readings
    assert [s and s.value for s in reading.scores] == [2, 7, None, 2]
    assert reading.shortfall is None


def test_a_site_has_its_own_columns_and_unit():
    sites = {"Leeds": {"columns": {"x": "ms", "id": "child"}, "factor": 0.001}}
    text = "child,c,ms p,a,3000 p,a,500 p,b,1100"
    content = read(text, site="leeds", sites=sites, keep={"x": {"min": 1.1}}, range=[0, 20])
    assert outcomes(content) == {"p": 3 - 1.1}


def test_parts_score_as_one_file_also_from_the_record():
    parts = [read(f"id,c,x {rows}", parts=2).readings[0] for rows in ("p,a,1 p,a,2", "p,a,6 p,b,1")]
    parts = [Reading.from_json("p", json.loads(json.dumps(part.to_json()))) for part in parts]
    whole = combine(make_plan(parts=2), parts)
    assert (whole.scores[0].value, whole.rows, whole.shortfall) == (2, 4, None)
    assert combine(make_plan(parts=2), parts[::-1]) == whole


def test_order_is_read_but_never_guessed():
    times = ["2024-01-31", "2024-01-31_09h05.30.250", "31.01.2024 2:00 pm", "Feb 1, 2024"]
    keys = [order_key(text, None) for text in times]
    assert keys == sorted(set(keys))
    text = "id,x,day p,1,01/02/2024"
    assert "date_order" in read(text, SINGLE, order="day").readings[0].problem
    assert read(text, SINGLE, order="day", date_order="dmy").readings[0].order == [keys[-1]]


def test_roster():
    plan = make_plan(roster={"file": "r.csv", "id": "id", "exclude": "why", "group": "g"})
    rows = read_roster(plan, "r.csv", b"id,why,g\nP1,no,a\np2,fussy,\np3,,\np4,,a\np4,,b\n,,a\n")
    assert [(key, row.exclude, row.group, bool(row.problem)) for key, row in rows.items()] == [
        ("p1", None, "a", False),
        ("p2", "fussy", None, False),
        ("p3", None, None, True),
        ("p4", None, None, True),
    ]


def test_any_cells_give_finite_scores_or_a_reason():
    rng = random.Random(1)
    cells = ["", "a", "b", "a", "1", "2", "0", "-1", "1e308", "NA", "1,5", '"', "2024-13-01", "é"]
    gaze = {"trial": "g", "time": "x", "areas": {"a": "y", "b": "x"}, "onset": "y", "target": "c"}
    plans = [
        make_plan(transform="ln", order="y", group="g", keep={"y": {"min": 0}}),
        make_plan(GROUPS, value={"formula": "x / y"}, summary_transform="arcsine"),
        make_plan(SINGLE, value=["x*", "y"], participant={"row": True}, summary="sum"),
        make_plan(value=None, gaze={**gaze, "window": [0, 2], "bin": 1, "min_look": 0.5}),
        make_plan(value=None, condition=None, gaze={**gaze, "measure": "total", "onset": "first"}),
    ]
    for _ in range(600):
        rows = [",".join(rng.choices(cells, k=5)) for _ in range(rng.randrange(8))]
        data = "\n".join(["id,c,x,y,g", *rows]).encode()
        for plan in plans:
            for reading in read_file(plan, "", "f.csv", data).readings:
                json.dumps(reading.to_json(), allow_nan=False)


@pytest.mark.parametrize(("formula", "score"), [("x - y", 0.5), ("x / (x + y)", 0.75)])
def test_a_site_factor_converts_times_but_not_ratios(formula, score):
    data = {"value": {"formula": formula}, "sites": {"s": {"factor": 0.001}}, "condition": None}
    assert outcomes(read("id,x,y p,750,250", SINGLE, site="s", **data)) == {"p": score}


@pytest.mark.parametrize("formula", ["x - 200", "x > 200", "x * y"])
def test_a_site_factor_is_refused_for_a_formula_that_it_cannot_convert(formula):
    with pytest.raises(ValueError, match="factor"):
        make_plan(value={"formula": formula}, sites={"s": {"factor": 0.001}})


def test_a_half_typed_wide_row_is_not_finished():
    content = read("id,a,b p,1,2 q,1,", value=["a", "b"], condition=None)
    assert [reading.rows for reading in content.readings] == [1, 0]


def test_a_correlation_keeps_both_values():
    test = PAIRED | {"test": "correlation", "prior": {"family": "stretched-beta", "kappa": 1}}
    content = read("id,a,b p,1,5", test, value=["a", "b"], condition=None)
    assert content.readings[0].scores[0].cells == (1, 5)
