"""Formulas in `derive` and `require`, and the words for them."""

import math

import pytest

from monitor.score.formula import parse_formula
from monitor.score.formula_text import in_words
from tests.support.scoring import SINGLE, make_plan, outcomes, read


def column(formula, text, **data):
    """The formula's value in each row of a sheet with one row for each participant."""
    return list(outcomes(read(text, SINGLE, value="y", derive={"y": formula}, **data)).values())


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("min(a, b, 50)", [2, None, 50]),
        ("max(a, 5)", [5, None, 100]),
        ("coalesce(a, b, 7)", [2, 9, 100]),
        ("min(coalesce(a, b), 60)", [2, 9, 60]),
        ("log10(a)", [math.log10(2), None, 2]),
        ("log(b) + sqrt(b)", [math.log(4) + 2, math.log(9) + 3, math.log(64) + 8]),
        ("log(a - 2)", ["held", None, math.log(98)]),
        ("coalesce(a, w) == ''", [0, 1, 0]),
        ("coalesce(w, 'blank') == 'blank'", [0, 1, 0]),
        ("coalesce(a, w)", [2, None, 100]),
        ("coalesce(w, a)", ["held", None, "held"]),
    ],
)
def test_functions_of_a_row(formula, expected):
    text = "id,a,b,w p,2,4,yes q,,9, r,100,64,no"
    assert column(formula, text) == pytest.approx(expected)


def test_days_are_whole_and_dates_are_never_guessed():
    text = "id,a,b p,2024-02-01,2024-03-01T09:30 q,01/02/2024,2024-03-01 r,,2024-03-01 s,2024,45352"
    assert column("days(a, b)", text) == [29, "held", None, "held"]
    assert column("days(a, b)", text, date_order="mdy")[1] == 59
    assert column("days(a, '2024-02-11')", text)[0] == 10


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("lag(x)", {"p": 1 + 2 + 4, "q": 10}),
        ("lag(x, 2)", {"p": 1 + 2, "q": None}),
        ("lag(x, k=3)", {"p": 1, "q": None}),
        ("lag(x, where=t == 'go')", {"p": 1 + 1 + 4, "q": 10}),
        ("lag(t) == t", {"p": 1, "q": 1}),
    ],
)
def test_lag_looks_back_among_one_participants_rows(formula, expected):
    text = "id,t,x p,go,1 q,go,10 p,fix,2 p,go,4 q,go,20 p,go,8"
    assert outcomes(read(text, SINGLE, value={"formula": formula}, summary="sum")) == expected


def test_lag_sees_rows_that_are_dropped_and_passes_their_doubts_on():
    data = {"derive": {"after": "lag(ok) == 0"}, "keep": {"ok": 1}, "drop": {"after": "true"}}
    text = "id,ok,x p,1,1 p,0,50 p,1,90 p,1,3 q,1,1 q,wrng,50 q,1,90"
    content = read(text, SINGLE, **data)
    assert outcomes(content) == {"p": 2, "q": "held"}
    assert content.readings[1].problem.startswith("f.csv row 7, column 'ok': 'wrng'")


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("lag(ok) == 0", "held"),
        ("lag(ok, where=task == 'go') == 0", 1),
        ("lag(ok, 2) == 0", 1),
        ("lag(cue) == 0", 1),
    ],
)
def test_a_lag_that_only_meets_fixation_rows_holds(formula, expected):
    text = "id,task,cue,ok,x " + "p,fix,1,, p,go,,0,1 p,fix,0,, p,go,,1,90 p,fix,1,, p,go,,1,1 " * 3
    content = read(text.strip(), SINGLE, derive={"after": formula}, drop={"after": "true"})
    assert outcomes(content) == {"p": expected}
    assert expected != "held" or "where=task" in content.readings[0].problem


def test_a_derived_column_stands_wherever_a_column_does():
    derive = {"cell": "coalesce(before, 'a')", "before": "lag(c)", "who": "coalesce(id, old)"}
    derive |= {"older": "age >= 18", "when": "days(day, '2024-01-31')"}
    text = "id,old,c,x,age,day ,p,b,5,20,2024-01-01 ,p,a,1,20, ,p,a,3,20,"
    data = {"participant": "who", "condition": "cell", "cell": "older", "order": "when"}
    (found,) = read(text, derive=derive, **data).readings
    assert (found.id, found.scores[0].cells, found.cell, found.order) == ("p", (4, 1), "1", [30])


@pytest.mark.parametrize(
    ("formula", "met"),
    [
        ("mean(x) == 4", True),
        ("mean(x, where=t == 'test') == 5.5", True),
        ("median(x) == 2 and sum(x) == 12 and abs(sd(x) - sqrt(19)) < 1e-12", True),
        ("count() == 4 and count(x) == 3 and count(t) == 4", True),
        ("count(where=x > 1) == 2 and sum(x, where=t == 'warm') == 1", True),
        ("min(x) == 1 and max(x, where=x < 9) == 2", True),
        ("mean(x > 1) > 2 / 3", False),
        ("age < 7 and lang == 'German'", True),
        ("sum(lag(x) < x) == 2", True),
        ("mean(x, where=x > 99) > 0 or age == 6", True),
    ],
)
def test_formulas_of_a_participant(formula, met):
    text = "id,t,x,age,lang p,warm,1,6, p,test,2,,german p,test,9,6.0, p,test,NA,,"
    (found,) = read(text, SINGLE, require={"rule": formula}).readings
    assert (found.problem, found.shortfall) == (None, None if met else "Does not meet: rule.")


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ({"derive": {"a": "b + 1", "b": "c + a"}}, "is made from itself"),
        ({"derive": {"x": "x * 1000"}}, "is made from itself"),
        ({"derive": {"a": "x - mean(x)"}}, "only `require`"),
        ({"derive": {"a": "colaesce(x, y)"}}, r"Did you mean coalesce\(\)"),
        ({"derive": {"a": "lag(x, 0)"}}, r"like lag\(x, 1"),
        ({"derive": {"a": "abs(x, where=y)"}}, "wrongly"),
        ({"derive": {"a": "x = 1"}}, "write =="),
        ({"derive": {f"a{i}": f"a{i + 1} + a{i + 1}" for i in range(400)}}, "steps inside"),
        ({"require": {"r": "mean(x)"}}, "not true or false"),
        ({"require": {"r": "mean(x > mean(x)) > 0"}}, "inside another"),
        ({"require": {"r": "lag(x) > 0"}}, "outside a summary"),
        ({"require": {"r": "__import__('os') > 0"}}, "unknown"),
        ({"finished": "count() > 3", "trials": 4}, "takes the place of"),
    ],
)
def test_a_faulty_formula_is_refused_with_its_fix(data, words):
    with pytest.raises(ValueError, match=words):
        make_plan(**data)


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("a \u2013 b", "(en dash). In its place, write -."),
        ("a \u00d7 2", "write *."),
        ("a \u2265 2", "write >=."),
        ("a == \u201cold\u201d", "write straight quotes"),
        ("a +\u200b b", "(zero width space). Remove it."),
        ("mean(a) > 80%", "has 80%. Write it as a share: 0.8."),
        ("a > 2.5 % and b % 2 == 0", "share: 0.025."),
        ("a > 1 & b < 2", "`&`. In its place, write `and`."),
        ("a > 1 && b < 2", "`&&`. In its place, write `and`."),
        ("a > 1 | b < 2", "write `or`."),
        ("a != 1 || b < 2", "write `or`."),
        ("!(a > 1)", "write `not`."),
        ("a ^ 2", "write **."),
        ("`a & b` != '80%!' +", "cannot be read. Use column names"),
    ],
)
def test_a_sign_from_elsewhere_is_named_with_what_to_write(formula, words):
    with pytest.raises(ValueError) as refusal:
        parse_formula(formula)
    assert words in str(refusal.value)


def test_a_summary_without_a_value_names_its_where():
    text, summary = "id,x,phase p,1,test", "mean(x, where=phase == 'tset')"
    ruled = read(text, SINGLE, require={"rule": f"{summary} > 0"})
    fenced = read(text, SINGLE | {"outliers": {"sd": 2, "of": summary}})
    for content in (ruled, fenced):
        assert (
            "no row of theirs meets its `where=` (“phase” is “tset”)" in content.readings[0].problem
        )
    (plain,) = read("id,x,age p,1,", SINGLE, require={"rule": "age > 1"}).readings
    assert "judged: an entry in age is missing." in plain.problem


@pytest.mark.parametrize(
    ("where", "words"),
    [
        ("", "Say which rows are trials"),
        (", where=task == 'og'", "no row of theirs meets the `where=` of lag() (“task” is “og”)"),
        (", where=task == 'fix'", "only empty cells in the earlier rows that meet its `where=`"),
    ],
)
def test_a_lag_that_finds_nothing_says_why(where, words):
    text = "id,task,x" + " p,fix, p,go,1" * 8
    assert words in read(text, SINGLE, derive={"last": f"lag(x{where})"}).readings[0].problem


def test_formulas_built_on_one_another_are_each_worked_out_once():
    derive = {f"a{i}": f"a{i + 1} + a{i + 1}" for i in range(23)} | {"a23": "x + 0"}
    assert outcomes(read("id,x p,1 q,no", SINGLE, value="a0", derive=derive)) == {
        "p": 2**23,
        "q": "held",
    }
    with pytest.raises(ValueError, match="chain of comparisons"):
        parse_formula("0 < (" * 40 + "x" + ") < 1" * 40)


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("(a - b) - (c - d)", "(“a” minus “b”) minus (“c” minus “d”)"),
        ("(a + b + c) / 2 - d", "((“a” plus “b” plus “c”) divided by 2) minus “d”"),
        ("a / (a + b)", "“a” divided by (“a” plus “b”)"),
        ("not (a > 1 or b != '')", "it is not so that (“a” is above 1 or “b” is not empty)"),
        ("count(where=t == 'go') >= 9", "the number of rows (where “t” is “go”) is at least 9"),
        ("180 <= age <= 225", "“age” is at least 180 and at most 225"),
        ("1 < a and b < 2", "“a” is above 1 and “b” is below 2"),
        ("lag(ok, 2) == 0", "“ok” 2 rows before is 0"),
    ],
)
def test_a_formula_in_words_keeps_its_structure(formula, words):
    assert in_words(formula) == words
