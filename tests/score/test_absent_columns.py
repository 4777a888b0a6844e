"""A column that is not there comes with the nearest name, the likely cause and the key."""

import pytest

from tests.support.scoring import SINGLE, read

TEXT = "id,x,phase,key.keys,key.corr,time1,time3 p,1,test,f,1,1,1"
ROSTER = {"roster": {"file": "r.csv", "id": "id"}}


@pytest.mark.parametrize(
    ("data", "words", "key"),
    [
        (
            {"keep": {"key.corr": 1}, "require": {"good": "mean(key.cor) > 0.5"}},
            "'key.cor' (did you mean 'key.corr'?)",
            "data.require",
        ),
        ({"derive": {"y": "time1 + time2"}}, "'time2' (did you mean 'time3'?)", "data.derive"),
        ({"derive": {"looks": "look * 2"}}, "no column 'look'. It has", "data.derive"),
        (
            {"derive": {"After_error": "lag(key.corr) == 0"}, "drop": {"after_eror": "true"}},
            "'after_eror' (did you mean 'After_error'?)",
            "data.drop",
        ),
        ({"require": {"r": "count(where=phase == test) > 0"}}, "quotes: 'test'.", "data.require"),
        ({"derive": {"y": "test != lag(phase)"}}, "quotes: 'test'.", "data.derive"),
        ({"value": {"formula": "key.keys == f"}}, "quotes: 'f'.", "data.value"),
        (ROSTER | {"derive": {"age": "days(born, tested)"}}, "Only `require`, ", "data.derive"),
        (ROSTER | {"keep": {"sex": "F"}}, "see the roster's columns.", "data.keep"),
        (ROSTER | {"cell": ["sex", "list"]}, "data.roster.cell in place of data.cell", "data.cell"),
    ],
)
def test_the_likely_cause_is_named(data, words, key):
    trouble = read(TEXT, SINGLE, **data).trouble
    assert words in trouble.text and trouble.key == key


@pytest.mark.parametrize(
    "data",
    [
        {"keep": {"sex": "F"}},
        {"derive": {"y": "stage == 'test'"}},
        ROSTER | {"keep": {"phse": "test"}},
        ROSTER | {"participant": "child"},
    ],
)
def test_a_cause_that_does_not_apply_is_not_named(data):
    problem = read(TEXT, SINGLE, **data).problem
    assert "roster" not in problem and "quotes" not in problem


def test_an_analysis_with_its_own_derive_is_told_what_it_lacks():
    own = SINGLE | {"data": {"derive": {"slow": "ms > 1000"}}}
    lost = read(TEXT, SINGLE, own, derive={"ms": "x * 1000"}, value="ms").problem
    assert "'ms', as the `derive` of analysis 't1' replaces all of data.derive" in lost
    own = SINGLE | {"data": {"derive": {"ms": "x * 1000"}}}
    assert "derived only for analysis 't1'" in read(TEXT, SINGLE, own, value="ms").problem


def test_an_id_that_only_the_analyses_derive_is_held():
    own = SINGLE | {"data": {"derive": {"who": "coalesce(id, x)"}}}
    assert "derived only for analysis 't0'" in read(TEXT, own, participant="who").problem
