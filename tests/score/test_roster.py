"""The roster, and the rules, covariates and groups that need it."""

import json

import pytest

from monitor.plan.schema import Plan
from monitor.score.participants import is_finished, judged
from monitor.score.reading import Reading, RosterRow
from monitor.score.roster import read_roster
from monitor.score.samples import observation
from monitor.score.scoring import read_file
from tests.support.scoring import SINGLE, make_plan

ROSTER = {"file": "r.csv", "id": "id"}


def lines(text, plan=None, **roster):
    plan = plan or make_plan(roster=ROSTER | roster)
    found = read_roster(plan, "r.csv", text.replace(" ", "\n").replace("~", " ").encode() + b"\n")
    return {id: RosterRow.from_json(json.loads(json.dumps(x.to_json()))) for id, x in found.items()}


def joined(plan, text, roster):
    """Each reading as the record gives it back, judged with its line."""
    listed, content = (
        lines(roster, plan),
        read_file(plan, "", "f.csv", text.replace(" ", "\n").encode()),
    )
    kept = [Reading.from_json(x.id, json.loads(json.dumps(x.to_json()))) for x in content.readings]
    return {reading.id: judged(plan, reading, listed.get(reading.id)) for reading in kept}


def standing(found):
    return {id: "held" if line.problem else line.exclude for id, line in found.items()}


def test_a_status_that_may_mean_approval_holds_until_the_plan_names_it():
    export = "Submission~id,id,Status s,p,APPROVED s,q,RETURNED s,r,AWAITING~REVIEW"
    assert standing(lines(export, exclude="Status")) == {"p": "held", "q": "RETURNED", "r": "held"}
    named = lines(export, exclude="Status", include=["approved", "awaiting review"])
    assert standing(named) == {"p": None, "q": "RETURNED", "r": None}


@pytest.mark.parametrize(
    ("reasons", "held"),
    [
        (["bestanden", "bestanden", "geweint"], 3),  # nobody would be left
        (["gut"] * 5 + ["", "", "fussy"], 5),
        (["fussy", "fussy", "fussy", "", "no"], 0),
        (["fussy"], 0),
    ],
)
def test_an_unknown_word_holds_only_if_it_would_exclude_most(reasons, held):
    text = " ".join(["id,why", *(f"p{i},{why}" for i, why in enumerate(reasons))])
    assert list(standing(lines(text, exclude="why")).values()).count("held") == held


def test_ready_is_any_word_but_no_unless_the_words_are_named():
    text = "id,coded,g p,JK,a q,,a r,no, s,pending,a"
    found = lines(text, ready="coded", group="g")
    assert [(x.ready, x.problem) for x in found.values()] == [(x, None) for x in (1, 0, 0, 1)]
    named = lines(text, ready={"column": "coded", "values": "jk"})
    assert [line.ready for line in named.values()] == [True, False, False, False]


def test_a_cell_is_joined_from_several_columns_and_spelt_as_the_plan_has_it():
    plan = make_plan(roster=ROSTER | {"cell": ["sex", "list"]})
    stopping = plan.stopping.model_copy(update={"cells": ("F_1", "M_None")})
    plan = plan.model_copy(update={"stopping": stopping})
    found = lines("id,sex,list p,f,1.0 q,M,None r,M,7 s,F,", plan)
    assert [line.cell for line in found.values()] == ["F_1", "M_None", "M_7", None]
    assert "row 5, column 'list': it is empty" in found["s"].problem


@pytest.mark.parametrize(
    ("cell", "stored"), [("list", '"list"'), (["list"], '"list"'), (["b", "a"], '["b","a"]')]
)
def test_one_column_of_cells_is_stored_as_text_and_several_as_a_list(cell, stored):
    plan = make_plan(roster=ROSTER | {"cell": cell})
    assert f'"roster":{{"cell":{stored},"file"' in plan.canonical()
    restored = Plan.from_canonical(plan.canonical())
    assert (restored.sha256, restored.data.roster) == (plan.sha256, plan.data.roster)
    assert '"cell"' not in make_plan(roster=ROSTER).canonical()


def test_whatever_is_typed_in_a_line_changes_its_mark_and_no_other():
    before, after = (lines(f"id,why,note p,,{x} q,,", exclude="why") for x in ("", "calm"))
    assert before["p"].mark != after["p"].mark and before["q"] == after["q"]


def test_rules_see_the_roster_and_the_file_together():
    require = {"age": "days(born, tested) <= 200", "fast": "mean(x < limit) > 0.5"}
    plan = make_plan(SINGLE, roster=ROSTER, require=require, finished="count() >= due")
    text = "id,x,tested " + " ".join(f"{id},{x},2024-07-01" for id in "pqrstu" for x in (1, 3))
    roster = "id,born,limit,due p,2024-01-01,4,2 q,2023-01-01,4,3 r,,4,2 s,,2,2 t,soon,4,2"
    found = joined(plan, text, roster)
    assert (found["p"].scores[0].value, is_finished(plan, found["p"])) == (2, True)
    assert (found["q"].shortfall, is_finished(plan, found["q"])) == ("Does not meet: age.", False)
    assert "cannot be judged" in found["r"].problem and "'soon'" in found["t"].problem
    assert (found["s"].problem, found["s"].shortfall) == (None, "Does not meet: fast.")
    assert found["u"].pending  # not listed yet


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("weks >= 37", "Did you mean 'weeks'?"),
        ("mean(fsat) > 0", "Did you mean 'fast'?"),
        ("gestation >= 37", "The roster has 'id', 'weeks', 'sex'. Add it"),
        ("sex == F", "put it in quotes: 'F'."),
    ],
)
def test_a_column_that_is_in_neither_is_explained(rule, words):
    plan = make_plan(SINGLE, roster=ROSTER, derive={"fast": "x < 2"}, require={"rule": rule})
    found = joined(plan, "id,x p,1", "id,weeks,sex p,40,F")["p"]
    assert words in found.problem and found.trouble.key == "data.require"


def test_an_anova_takes_factors_and_covariates_from_either():
    data = {"files": "*", "participant": "id", "value": ["a_x", "a_y", "b_x", "b_y"]}
    data |= {"condition": ["m", "l"], "group": ["age", "lab"], "covariates": ["words", "iq"]}
    levels = {"m": ["a", "b"], "l": ["x", "y"], "age": ["young", "old"]}
    analysis = {"test": "anova", "levels": levels, "random": ["lab"], "effect": "m:l"}
    analysis |= {"slopes": False, "prior": {"family": "jzs"}}
    stopping = {"boundaries": {"h0": 0.2, "h1": 5}, "min_n": 20, "step": 1, "max_n": 50}
    plan = Plan.model_validate(
        {
            "data": data | {"roster": ROSTER},
            "analysis": analysis,
            "stopping": stopping | {"unit": "total"},
        }
    )
    text = "id,lab,iq,a_x,a_y,b_x,b_y p,Oslo,99,1,2,3,4 q,Oslo,98,1,2,3,4 r,,98,1,2,3,4"
    found = joined(plan, text, "id,age,words p,Old,120 q,young, r,old,1")
    person = observation(plan, 0, found["p"], found["p"].group)
    assert (found["p"].group, person.cells) == ("old", (1, 2, 3, 4))
    assert (person.levels, person.covariates) == (("old", "oslo"), (120, 99))
    assert "covariate words" in found["q"].problem and "'lab'" in found["r"].problem
