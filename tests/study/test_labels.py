"""A label that the plan does not name holds whoever is alone with it."""

import pytest

from tests.support.lab import Lab, rows


def arrive(lab, id, extra=""):
    """One more participant, with a further trial under the label `extra` if one is given."""
    more = f"{id},{extra},30\n" if extra else ""
    lab.write(f"{id}.csv", rows(id, len(lab.desk.state.participants)) + more)
    lab.scan()


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path, stopping={"boundaries": {"h0": "none", "h1": 1e9}})


@pytest.mark.parametrize("place", range(4))
def test_a_slip_is_held_before_any_look_wherever_it_comes(lab, place):
    for number in range(4):
        arrive(lab, f"p{number}", "odl" if number == place else "")
    question = lab.question(f"p{place}")
    assert question.cause == "label" and "row 4 has 'odl' under type" in question.text
    assert lab.n == 3 and not lab.looks
    lab.write(f"p{place}.csv", rows(f"p{place}", place) + f"p{place},old,30\n")
    lab.scan()
    assert lab.looks == [4] and lab.person(f"p{place}")["score"] == place - 10


def test_the_rule_starts_at_three(lab):
    arrive(lab, "a", "odl")
    arrive(lab, "b")
    assert lab.counted == ["a", "b"]


def test_a_slip_in_the_only_trial_of_a_condition_holds_rather_than_excludes(lab):
    lab.add(1, 2, 3)
    lab.write("x.csv", "x,new,5\nx,odl,4\n")
    lab.scan()
    assert lab.question("x").cause == "label"


def test_a_label_whose_row_has_no_value_holds_nobody(lab):
    lab.add(1, 2, 3)
    lab.write("x.csv", rows("x", 1) + "x,break,\n")
    assert lab.scan()["current"]["n"] == 4


def test_one_decision_allows_a_label_for_everyone(lab):
    lab.add(1, 2, 3)
    arrive(lab, "a", "filler")
    arrive(lab, "b", "Filler")
    lab.settle("a", "no slip")
    lab.exclude("b", "fussy")
    lab.restart()
    arrive(lab, "c", "FILLER ")
    assert lab.counted == ["p1", "p2", "p3", "a", "c"]
    assert len(lab.desk.state.plans) == 1


def test_a_shared_label_is_announced_once_and_the_hold_lasts_until_half_have_it(lab):
    lab.add(1, 2, 3, 4)
    for id in "abc":
        arrive(lab, id, "filler")
        lab.restart()
    assert lab.question("a").cause == "label" and lab.counted[4:] == ["b", "c"]
    assert lab.told.count("have the label 'filler'") == 1
    arrive(lab, "d", "filler")
    assert lab.n == 8


def test_a_slip_of_someone_already_in_a_look_makes_the_next_look_wait(lab):
    lab.edit(stopping={"min_n": 2})
    for id, extra in [("a", "odl"), ("b", ""), ("c", "")]:
        arrive(lab, id, extra)
    assert lab.looks == [2] and lab.question("a").blocks_looks
    lab.settle("a", "no slip")
    assert lab.looks == [2, 3]
