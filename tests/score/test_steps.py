"""Each step that cleans trials or participants, and what it says and counts."""

import json
from statistics import NormalDist

import pytest

from monitor.plan.describe import describe
from monitor.plan.schema import Plan
from monitor.score.participants import combine, is_finished
from monitor.score.reading import Reading
from monitor.score.recipe import recipe_for
from monitor.score.samples import observation, outliers
from monitor.score.scoring import read_file
from tests.support.scoring import GROUPS, PAIRED, SINGLE, make_plan, outcomes, read


def one(values, **data):
    (found,) = read(" ".join(["id,x", *(f"p,{x}" for x in values)]), SINGLE, **data).readings
    return found


def stored(reading):
    return Reading.from_json(reading.id, json.loads(json.dumps(reading.to_json())))


@pytest.mark.parametrize(
    ("values", "trim", "left"),
    [
        ([1, 2, 3], {"sd": 1}, [1, 2, 3]),  # exactly on the fence
        ([0.1, 0.2, 0.3], {"sd": 1}, [0.1, 0.2, 0.3]),
        ([1, 2, 3], {"sd": 0.99}, [2]),
        ([1, 2, 3], {"sd": 0.99, "side": "above"}, [1, 2]),
        ([1, 2, 3], {"sd": 0.99, "side": "below"}, [2, 3]),
        ([1, 2, 3, 4, 6, 7], {"mad": 1}, [1, 2, 3, 4, 6]),  # 3.5 and 2 x 1.4826
        ([1, 2, 3, 4, 7], {"iqr": 1.5}, [1, 2, 3, 4, 7]),
        ([1, 2, 3, 4, 7.1], {"iqr": 1.5}, [1, 2, 3, 4]),
        ([5, 5, 5, 90], {"mad": 2}, [5, 5, 5, 90]),  # no spread
        ([0.1, 0.1, 0.1], {"sd": 0.5}, [0.1, 0.1, 0.1]),
        ([7], {"sd": 1}, [7]),
        ([1, 1, 1, 1, 2, 100], {"sd": 1.5}, [1, 1, 1, 1, 2]),  # one pass
    ],
)
def test_trim_drops_what_is_strictly_beyond(values, trim, left):
    found = one(values, trim=trim, summary="sum")
    assert found.scores[0].value == pytest.approx(sum(left))
    assert (found.usable, found.dropped.get("trim", 0)) == (len(left), len(values) - len(left))


def test_trim_acts_on_transformed_values_and_the_raw_means_follow():
    assert one([1, 100, 10_000], trim={"sd": 1}).usable == 2
    logged = one([1, 100, 10_000, 10**9], trim={"sd": 1.2}, transform="log10")
    assert logged.scores[0][:3] == (2, (2,), (3367,))


def test_trim_within_a_participant_sees_only_the_conditions_in_use():
    text = "id,c,x p,a,10 p,a,11 p,a,30 p,b,10 p,b,11 p,b,12 p,filler,9000"
    assert outcomes(read(text, trim={"sd": 2, "within": "participant"})) == {"p": 10.5 - 11}
    assert outcomes(read(text, trim={"sd": 2})) == {"p": 17 - 11}


def test_an_analysis_can_do_without_the_trimming():
    untrimmed = SINGLE | {"data": {"trim": "none"}}
    content = read("id,x p,1 p,2 p,9", SINGLE, untrimmed, trim={"sd": 1})
    assert [score.value for score in content.readings[0].scores] == [1.5, 4]
    assert content.tally["t0: dropped by trim"] == 1


def test_a_pair_needs_a_usable_trial_in_each_condition():
    text = "id,n,c,x p,1,a,5 p,1.0,b,3 p,2,a,90 p,2,b,NA p,3,b,70 q,1,a,1 q,2,b,1 r,,a,1"
    content = read(text, pair="n")
    assert outcomes(content) == {"p": 2, "q": None, "r": "held"}
    assert content.tally["dropped by pair"] == 4
    wide = read("id,n,a,b p,1,5,3 p,2,90,NA", value=["a", "b"], condition=None, pair="n")
    assert outcomes(wide) == {"p": 2}


def test_pairs_by_the_condition_hold_and_repeated_or_incomplete_pairs_do_not():
    text = "id,n,c,x p,1,a,5 p,1,a,7 p,1,b,3 q,1,a,1 q,2,b,1"
    assert outcomes(read(text, pair="n")) == {"p": 3, "q": None}
    for pair in ("C", ["n", "c"]):
        assert [x.trouble.key for x in read(text, pair=pair).readings] == ["data.pair"] * 2
    assert outcomes(read(text, pair="c", keep={"n": 2})) == {"p": None, "q": "held"}


def test_a_trimmed_trial_takes_its_partner_along_before_trials_are_counted():
    text = "id,n,c,x p,1,a,1 p,2,a,2 p,3,a,9 p,1,b,1 p,2,b,1 p,3,b,1"
    assert read(text, pair="n", trim={"sd": 1}).readings[0].usable == 4
    assert outcomes(read(text, pair="n", trim={"sd": 1}, min_trials=3)) == {"p": None}


CROSSED = "id,m,l,x p,inc,1,10 p,Inc,1.0,20 p,con,1,5 p,inc,2,4 p,con,2,3"
INTERACTION = SINGLE | {"score": "(inc_1 - con_1) - (inc_2 - con_2)"}


def test_a_score_is_a_formula_of_cell_means():
    plan = make_plan(INTERACTION, condition=["m", "l"])
    (found,) = read(CROSSED, INTERACTION, condition=["m", "l"]).readings
    assert found.scores[0][:2] == (9, (15, 5, 4, 3))
    assert observation(plan, 0, found, None)[:3] == (9, (9,), (9,))


def test_a_mistyped_cell_holds_and_names_the_nearest():
    mistyped = SINGLE | {"score": "inc_1 - conn_2"}
    (found,) = read(CROSSED, mistyped, condition=["m", "l"]).readings
    assert "Did you mean 'con_2'" in found.problem and found.trouble.key == "analysis.score"
    with pytest.raises(ValueError, match="Did you mean 'novel'"):
        make_plan(SINGLE | {"score": "novl / old"}, value=["novel", "old"], condition=None)


@pytest.mark.parametrize("test", [INTERACTION, PAIRED | {"contrast": ["inc_1", "con_1"]}])
def test_cells_named_in_another_order_than_their_columns_hold(test):
    (found,) = read(CROSSED, test, condition=["l", "m"]).readings
    assert "called '1_inc'. Write `condition: [m, l]`" in found.problem
    assert found.trouble.key == "data.condition"


def test_a_cell_whose_mirror_is_another_cell_is_merely_lacking():
    test = PAIRED | {"contrast": ["a_b", "a_a"]}
    assert outcomes(read("id,m,l,x p,b,a,1 p,a,a,1", test, condition=["m", "l"])) == {"p": None}
    assert outcomes(read("id,m,l,x p,b,a,1 p,b,b,1", test, condition=["m", "l"])) == {"p": None}


def test_a_score_that_divides_by_zero_holds():
    share = SINGLE | {"score": "a / (a + b)"}
    assert outcomes(read("id,c,x p,a,3 p,b,1 q,a,0 q,b,0", share)) == {"p": 0.75, "q": "held"}


@pytest.mark.parametrize(
    ("test", "data", "words"),
    [
        (PAIRED | {"score": "a - b"}, {}, "takes the place of `contrast`"),
        (SINGLE | {"score": "mean(a)"}, {}, "each condition's summary"),
        (SINGLE | {"score": "a - b"}, {"condition": ["c", "d"]}, "'a' is not a cell"),
        (SINGLE, {"pair": "n"}, "no two conditions"),
        (SINGLE, {"trim": {"sd": 2, "mad": 2}}, "exactly one of sd"),
        (SINGLE, {"min_trials": 0}, "needs `summary: sum`"),
        (PAIRED, {"summary_transform": "probit", "summary": "median"}, "share of yeses"),
    ],
)
def test_steps_that_do_not_fit_are_refused(test, data, words):
    with pytest.raises(ValueError, match=words):
        make_plan(test, **data)


def test_counterbalancing_cells_come_from_several_columns():
    (found,) = read("id,x,side,list p,1,Left,2.0", SINGLE, cell=["side", "list"]).readings
    assert found.cell == "Left_2.0"
    plan = make_plan(SINGLE, cell=["side", "list"])
    plan = plan.model_copy(
        update={"stopping": plan.stopping.model_copy(update={"cells": ("left_2",)})}
    )
    assert (
        read_file(plan, "", "f.csv", b"id,x,side,list\np,1,Left,2.0\n").readings[0].cell == "left_2"
    )


def test_probits_give_a_finite_d_prime_for_a_perfect_observer():
    text = "id,c,x p,a,1 p,a,1 p,a,1 p,b,0 q,a,2 q,b,0"
    z = NormalDist().inv_cdf
    expected = {"p": pytest.approx(z(3.5 / 4) - z(0.5 / 2)), "q": "held"}
    assert outcomes(read(text, summary_transform="probit")) == expected


def test_no_event_is_a_total_of_zero():
    text = "id,c,x p,a,3 p,a,4 q,b,2"
    assert outcomes(read(text, summary="sum", min_trials=0)) == {"p": 7, "q": -2}


def test_a_column_for_each_group():
    content = read("id,a,b p,4, q,,2 r,1,1 s,,", GROUPS, value=["a", "b"], condition=None)
    assert outcomes(content) == {"p": 4, "q": 2, "r": "held", "s": None}
    assert [(x.group, x.rows, x.uncoded) for x in content.readings[:2]] == [
        ("a", 1, False),
        ("b", 1, False),
    ]


ACCURATE = {"require": {"accurate": "mean(ok, where=c != 'warm') > 0.5"}, "keep": {"ok": 1}}


def test_a_rule_excludes_by_its_name_and_one_that_cannot_be_judged_holds():
    text = "id,c,ok,x p,x,1,1 p,x,0,1 q,x,1,2 q,warm,0,2 r,warm,1,3"
    content = read(text, SINGLE, **ACCURATE, trials=1)
    assert outcomes(content) == {"p": None, "q": 2, "r": "held"}
    failed, _, unjudged = content.readings
    assert (failed.shortfall, failed.rule) == ("Does not meet: accurate.", "not meeting “accurate”")
    assert "cannot be judged" in unjudged.problem and not unjudged.unfinished
    assert read(text, SINGLE, **ACCURATE, trials=9).readings[2].unfinished


def test_a_column_outside_a_summary_must_have_one_entry():
    content = read("id,x,age p,1,6 p,1,7", SINGLE, require={"young": "age < 9"})
    assert "mean(age)" in content.readings[0].problem


def test_the_rule_of_an_analysis_that_does_not_decide_excludes_nobody():
    strict = SINGLE | {"data": {"require": {"high": "mean(x) > 5"}}}
    (found,) = read("id,x p,1", SINGLE, strict).readings
    assert (found.shortfall, found.scores[0].value, found.scores[1]) == (None, 1, None)


def test_steps_see_all_of_a_participants_files_at_once():
    data = {"require": {"accurate": "mean(ok) > 0.7"}, "trim": {"sd": 1}, "pair": "n"}
    data["finished"] = "count() >= 6"
    files = ["p,1,a,1,1 p,2,a,2,0 p,3,a,9,1", "p,1,b,1,1 p,2,b,1,1 p,3,b,1,1"]
    parts = [stored(read(f"id,n,c,x,ok {x}", parts=2, **data).readings[0]) for x in files]
    plan = make_plan(parts=2, **data)
    whole = combine(plan, parts)
    (together,) = read(" ".join(["id,n,c,x,ok", *files]), **data).readings
    assert whole.same_result(together) and whole.dropped == {"trim": 1, "pair": 1}
    assert is_finished(plan, whole) and not is_finished(plan, combine(plan, parts[:1]))
    assert combine(plan, parts[:1]).shortfall == "Does not meet: accurate."


def test_a_site_is_converted_before_any_formula_has_its_limits():
    data = {"derive": {"look": "min(coalesce(offline, live), 60)"}, "value": "look"}
    data |= {"require": {"long": "mean(look) > 40 and mean(live) < 99"}}
    sites = {"s": {"factor": 0.001, "columns": {"live": "ms"}}}
    text = "id,offline,ms p,,90000 p,30000,1 q,1000,1"
    assert outcomes(read(text, SINGLE, site="s", sites=sites, **data)) == {"p": 45, "q": None}
    with pytest.raises(ValueError, match="factor"):
        make_plan(value="y", derive={"y": "x * z"}, sites=sites)


def test_steps_follow_gaze_scoring():
    gaze = {"trial": "n", "areas": {"on": "on", "off": "away"}}
    shares = {"a": [2, 2, 0], "b": [1, 1, 1]}  # samples on the target, out of two
    rows = [
        f"p,{c}{pair},{pair},{c},{int(sample < on)}"
        for c, each in shares.items()
        for pair, on in enumerate(each)
        for sample in range(2)
    ]
    data = {"derive": {"away": "on == 0"}, "trim": {"sd": 1}, "pair": "pair"}
    data["require"] = {"attentive": "mean(on) > 0.5"}
    (found,) = read(" ".join(["id,n,pair,c,on", *rows]), value=None, gaze=gaze, **data).readings
    assert (found.scores[0].cells, found.dropped) == ((1, 0.5), {"trim": 1, "pair": 1})


def test_outliers_are_judged_within_their_group_among_a_looks_members():
    test = GROUPS | {"outliers": {"mad": 3}}
    text = "id,c,x p,a,1 q,a,2 r,a,3 s,a,50 t,b,49 u,b,50 v,b,52"
    members = [(found, found.group) for found in read(text, test).readings]
    assert outliers(make_plan(test), 0, members) == [3]
    assert outliers(make_plan(test), 0, members[2:]) == []
    assert outliers(make_plan(GROUPS), 0, members) == []


def test_outliers_may_be_judged_by_another_measure():
    test = SINGLE | {"outliers": {"iqr": 1.5, "of": "mean(rt)", "side": "above"}}
    content = read("id,x,rt p,90,5 q,1,6 r,1,7 s,1,8 t,1,99 u,1,NA", test)
    members = [(stored(found), None) for found in content.readings]
    assert outliers(make_plan(test), 0, members) == [4]
    assert "outliers.of" in content.readings[5].problem


def test_trials_are_the_labelled_rows_up_to_the_last_value():
    text = (
        "id,c,x p,,null p,a,1 p,,null p,b, p,a,NA p,,9 "  # fixations and missed responses
        "q,a,1 q,b,2 q,a, q,b, r,a, r,b, s,warm,3 s,a, s,b,"
    )
    found = [(x.rows, x.uncoded) for x in read(text).readings]
    assert found == [(3, False), (2, False), (0, True), (1, True)]
    assert read(text, SINGLE).readings[0].rows == 6


def test_another_experiment_is_told_from_a_child_who_did_not_get_far():
    text = "id,exp,phase,x p,1,warm,1 p,1,test,1 q,1,warm,1 r,2,warm,1 r,2,test,1"
    readings = read(text, SINGLE, keep={"exp": 1, "phase": "test"}).readings
    assert [(x.outside, x.split) for x in readings] == [
        ([], ["phase"]),
        (["phase"], []),
        (["exp"], ["phase"]),
    ]


def test_fixation_rows_are_not_counted_as_errors():
    content = read("id,c,x,ok p,,, p,a,1,1 p,,, p,b,1,1 p,,, p,b,1,0", keep={"ok": 1})
    assert content.readings[0].dropped == {"keep.ok": 1}
    assert (content.tally["without a condition label"], content.ignored_labels) == (3, {})


def test_a_locked_plan_reads_a_file_just_as_the_typed_one_does():
    data = {"keep": {"x": {"above": 1}, "ok": 1, "b": 1}, "derive": {"z": "a + 1", "a": "x + 1"}}
    plan = make_plan(SINGLE, require={"z": "sum(z) > 99", "y": "sum(z) > 98"}, **data)
    text = b"id,x,ok,b\np,1,0,0\np,2,1,1\n"
    locked = Plan.from_canonical(plan.canonical())
    assert locked.sha256 == plan.sha256
    typed = read_file(plan, "", "f.csv", text)
    recipe_for.cache_clear()
    assert read_file(locked, "", "f.csv", text) == typed


def test_the_rule_in_words_has_every_step_in_its_order():
    gaze = {"trial": "n", "time": "t", "areas": {"a": "l", "b": "r"}, "min_look": 60, "bin": 40}
    test = SINGLE | {"score": "a_x - b_x", "outliers": {"sd": 3}}
    data = {"derive": {"late": "t > 9"}, "require": {"awake": "mean(l) > 0.2"}, "pair": "k"}
    data |= {"drop": {"late": 1}, "trim": {"iqr": 2}, "min_trials": 2, "exclude": ["ann"]}
    text = describe(make_plan(test, value=None, gaze=gaze, condition=["c", "d"], **data))
    parts = ["“late” is true", "“awake”", "Rows are dropped", "combinations", "longer than 60"]
    parts += ["bins of 40", "2 interquartile", "paired by “k”", "At least 2", "summarised by"]
    parts += ["“a_x” minus “b_x”", "3 SDs"]
    assert sorted(parts, key=text.index) == parts and "ann" not in text


@pytest.mark.parametrize(
    ("labels", "remarked"),
    [
        ({"a": ["inc_high", "con_low"], "b": ["con_high", "inc_low"]}, True),
        ({"a": ["IncHigh", "IncLow"], "b": ["ConHigh", "ConLow"]}, True),
        ({"a": ["dog", "cat"], "b": ["cup", "hat"]}, False),
        ({"a": ["dog_1", "dog_2", "dog_3"], "b": ["cup_1", "cup_2", "cup_3"]}, False),
    ],
)
def test_pooling_across_a_second_factor_points_to_score(labels, remarked):
    plan = make_plan(condition={"column": "c", "labels": labels})
    assert any("analysis.score" in text for text in plan.data.advice(plan.analyses[0])) == remarked


@pytest.mark.parametrize("parts", [1, 2])
def test_a_rule_means_what_each_analysis_derives(parts):
    other = SINGLE | {"data": {"derive": {"y": "x - 5"}}}
    data = {"derive": {"y": "x + 5"}, "require": {"high": "mean(y) > 0"}, "parts": parts}
    (found,) = read("id,x p,1", SINGLE, other, **data).readings
    found = combine(make_plan(SINGLE, other, **data), [found]) if parts > 1 else found
    assert (found.scores[0].value, found.scores[1]) == (1, None)


def test_a_sites_conversion_is_in_the_rule_in_words():
    text = describe(make_plan(sites={"Leeds": {"factor": 0.001}}))
    assert "Values from “Leeds” are multiplied by 0.001." in text
