"""A label that is misspelt in the plan must not misread every file alike."""

import math

import pytest

from monitor.errors import SeqmonError
from monitor.plan.load import load_study
from monitor.score.near_misses import may_mean
from monitor.setup.preview import DryRun
from tests.support.lab import Lab

HEADER = "id,type,phase,key,time\n"
OPEN = {"boundaries": {"h0": "none", "h1": 1e9}}


def arrive(lab, *numbers, warm_up="practice"):
    """Each has a difference of their number, and a slow trial of warm-up."""
    for number in numbers:
        id = f"p{number}"
        trials = [f"new,{warm_up},f,99", f"new,test,f,{10 + number}", "old,test,j,10"]
        lab.write(f"{id}.csv", "".join(f"{id},{trial}\n" for trial in trials), HEADER)
    lab.scan()


@pytest.mark.parametrize(
    "data",
    [
        {"drop": {"phase": "practise"}},
        {"derive": {"early": "phase == 'practise'"}, "drop": {"early": True}},
        {"require": {"quick": "mean(time, where=phase != 'practise') < 90"}},
        {"keep": {"phase": ["practise", "test"]}},
    ],
)
def test_a_like_word_in_every_file_holds_them_and_leaves_the_plan_open(tmp_path, data):
    lab = Lab(tmp_path, data=data, stopping=OPEN)
    arrive(lab, 1, 2, 3, 4)
    assert (lab.n, lab.looks, lab.desk.state.locked) == (0, [], None)
    found = "looks for 'practise' under phase, but no row has that; the files have 'practice'"
    assert found in lab.question("p4").text
    arrive(lab, 5)
    assert lab.told.count(found) == 1
    lab.edit(data=dict.fromkeys(data) | {"drop": {"phase": "practice"}})
    lab.scan()
    assert lab.looks == [4, 5] and lab.person("p3")["score"] == 3 and not lab.desk.state.notices


def test_those_who_came_one_by_one_are_held_before_the_first_look(tmp_path):
    lab = Lab(tmp_path, data={"drop": {"phase": "practise"}}, stopping=OPEN)
    for number in range(1, 6):
        arrive(lab, number)
    assert (lab.n, lab.looks) == (0, [])
    lab.edit(data={"drop": {"phase": "practice"}})
    lab.amend("a slip")
    lab.scan()
    assert lab.looks == [4, 5] and lab.counted == ["p1", "p2", "p3", "p4", "p5"]
    assert lab.person("p1")["score"] == 1


def test_one_decision_or_one_row_with_the_label_ends_the_doubt(tmp_path):
    for name in ("decision", "row"):
        (tmp_path / name).mkdir()
        lab = Lab(tmp_path / name, data={"drop": {"phase": "practise"}}, stopping=OPEN)
        arrive(lab, 1, 2, 3)
        lab.restart()
        if name == "decision":
            lab.settle("p2", "no slip")
        arrive(lab, 4, warm_up="practice" if name == "decision" else "practise")
        assert lab.n == 4 and lab.looks == [4]


def test_a_value_made_from_answers_that_nobody_gave_is_held(tmp_path):
    data = {"derive": {"said_old": "key == 'old'"}, "value": "said_old"}
    lab = Lab(tmp_path, data=data, stopping=OPEN)
    arrive(lab, 1, 2, 3, 4)
    assert not lab.looks and "the files have 'f', 'j'" in lab.question("p1").text


@pytest.mark.parametrize("label", ["escape", 0])
def test_a_rule_that_meets_no_row_holds_nobody_but_is_announced_before_any_look(tmp_path, label):
    data = {"drop": {"key": label, "phase": "practice"}}
    lab = Lab(tmp_path, data=data, stopping=OPEN | {"min_n": 8})
    remark = f"No row so far has '{label}' under key, where the files have 'f', 'j'."
    arrive(lab, 1, 2, 3)
    assert remark not in lab.told
    arrive(lab, 4)
    arrive(lab, 5, 6, 7, 8)
    assert lab.looks == [8] and lab.told.count(remark) == 1
    (note,) = DryRun(load_study(lab.path)).preview().notes
    assert note.startswith(remark)


def choose(lab, *choices):
    for choice in choices:
        id = f"c{len(lab.desk.state.participants) + 1}"
        lab.write(f"{id}.csv", f"{id},{choice}\n", "id,choice\n")
        lab.scan()


BINOMIAL = {"test": "binomial", "against": 0.5, "prior": {"family": "beta", "a": 1, "b": 1}}


def test_the_first_to_choose_the_other_way_counts_though_the_column_is_also_tested(tmp_path):
    data = {"value": "choice", "condition": None, "drop": {"choice": "both"}}
    analysis = BINOMIAL | {"contrast": ["helper", "hinderer"]}
    lab = Lab(tmp_path, data=data, analysis=analysis, stopping=OPEN)
    choose(lab, *["helper"] * 4, "hinderer")
    assert lab.looks == [4, 5] and not lab.question("c5")


def test_the_first_of_a_group_counts_though_the_column_is_also_tested(tmp_path):
    data = {"group": "phase", "condition": None, "drop": {"phase": "pilot"}}
    analysis = {"test": "two-sample", "contrast": ["young", "old"]}
    lab = Lab(tmp_path, data=data, analysis=analysis, stopping=OPEN | {"unit": "total"})
    for number, group in enumerate(["young", "young", "young", "old"]):
        lab.write(f"p{number}.csv", f"p{number},new,{group},f,{number}\n", HEADER)
        lab.scan()
    assert lab.looks == [4]


def test_no_look_goes_on_without_someone_who_is_doubted_for_their_one_answer(tmp_path):
    data = {"derive": {"helped": "choice == 'helper'"}, "value": "helped", "condition": None}
    lab = Lab(tmp_path, data=data, analysis=BINOMIAL | {"contrast": None}, stopping=OPEN)
    choose(lab, *["helper"] * 4, "hinderer", "helper")
    assert lab.looks == [4] and lab.question("c5").blocks_looks and "c5" in lab.told
    lab.settle("c5", "no slip")
    assert lab.looks == [4, 5, 6] and lab.counted[4:] == ["c5", "c6"]
    assert lab.status()["looks"][1]["ln_bf10"] == pytest.approx(math.log(32 / 30))


def test_an_answer_that_nobody_gave_is_not_named_if_it_tells_the_result(tmp_path):
    data = {"derive": {"helped": "choice == 'helper'"}, "value": "helped", "condition": None}
    analysis = BINOMIAL | {"contrast": None}
    lab = Lab(tmp_path, data=data, analysis=analysis, stopping=OPEN, blind=True)
    choose(lab, *["hinderer"] * 4)
    assert lab.looks == [4] and "hinderer" not in lab.told
    assert not DryRun(load_study(lab.path)).preview().notes


def test_pilots_are_nobody_to_stand_out_against(tmp_path):
    lab = Lab(tmp_path, data={"drop": {"phase": "pilot"}}, stopping=OPEN)
    for number, phase in enumerate(["pilot"] * 4 + ["main"]):
        trials = f"p{number},new,{phase},f,2\np{number},old,{phase},f,1\n"
        lab.write(f"p{number}.csv", trials, HEADER)
        lab.scan()
    assert lab.counted == ["p4"]


def test_an_id_that_is_nearly_an_excluded_one_is_held(tmp_path):
    lab = Lab(tmp_path, data={"exclude": ["p02", "p03"]}, stopping=OPEN)
    lab.write("p03.csv", "p03,new,1\np03,old,2\n")
    lab.add(1, 2, 3)
    assert lab.counted == ["p1", "p3"] and "excludes p02" in lab.question("p2").text
    lab.settle("p2", "another participant")
    assert lab.n == 3


def test_a_roster_word_that_is_nearly_one_for_no_exclusion_holds(tmp_path):
    roster = {"file": "log.csv", "id": "id", "exclude": "status", "include": "completed"}
    lab = Lab(tmp_path, data={"roster": roster})
    lab.write("log.csv", "p1,completed\np2,complete\np3,incomplete\n", "id,status\n")
    lab.add(1, 2, 3)
    statuses = [lab.person(id)["status"] for id in ("p1", "p2", "p3")]
    assert statuses == ["included", "held", "excluded"]


@pytest.mark.parametrize(
    ("rule", "fix"),
    [("count(time > 1) > 40", "count.where="), ("20 > mean(time == 0)", "write 0.2")],
)
def test_a_rule_that_cannot_mean_what_it_seems_to_is_refused(tmp_path, rule, fix):
    with pytest.raises(SeqmonError, match=fix):
        Lab(tmp_path, data={"require": {"accurate": rule}})


def test_a_spare_spelling_of_a_label_that_files_have_is_not_doubted(tmp_path):
    lab = Lab(tmp_path, data={"drop": {"phase": ["practice", "practise"]}}, stopping=OPEN)
    arrive(lab, 1, 2, 3, 4)
    arrive(lab, 5, 6, 7, warm_up="pratice")
    assert lab.n == 7 and lab.told.count("have the label 'pratice'") == 1


def test_a_word_like_the_plan_s_on_the_roster_holds_its_owner(tmp_path):
    rules = {"monolingual": "language != 'bilingal'"}
    lab = Lab(tmp_path, data={"require": rules, "roster": {"file": "log.csv", "id": "id"}})
    lab.write("log.csv", "p1,English\np2,bilingual\n", "id,language\n")
    arrive(lab, 1, 2)
    assert lab.counted == ["p1"] and "'bilingual'" in lab.question("p2").text


@pytest.mark.parametrize(
    ("label", "word", "like"),
    [
        ("tset", "Test", True),
        ("passed", "pass", True),
        ("yes", "Y", True),
        ("yes", "TRUE", True),
        ("yes", "n", False),
        ("incorrect", "correct", False),
        ("error'", "noerror", False),
        ("exclude", "include", False),
        ("block1", "block2", False),
        ("exp1a", "exp1b", False),
        ("prac", "practice", True),
        ("training", "Practice", True),
        ("test_again", "test", False),
        ("12", "13", False),
    ],
)
def test_which_words_are_alike(label, word, like):
    assert may_mean(label, word) == like


def test_rules_that_exclude_everyone_are_announced_once(tmp_path):
    lab = Lab(tmp_path, data={"keep": {"time": {"above": 150}}})
    arrive(lab, 1, 2)
    assert "Nobody counts yet" not in lab.told
    arrive(lab, 3)
    arrive(lab, 4)
    assert lab.told.count("Nobody counts yet, and the plan's rules exclude 3 participants") == 1
    lab.edit(data={"keep": {"time": {"above": 0.15}}})
    lab.scan()
    assert lab.n == 4 and not lab.desk.state.notices


def test_the_labels_of_another_experiment_are_no_slip(tmp_path):
    lab = Lab(tmp_path, data={"keep": {"phase": "exp1"}}, stopping=OPEN)
    people = [(f"p{i}", "exp1" if i < 5 else "exp2", i) for i in range(7)]
    rows = (f"{id},new,{exp},f,{i}\n{id},old,{exp},f,0\n" for id, exp, i in people)
    lab.write("all.csv", "".join(rows), HEADER)
    lab.scan()
    assert lab.n == 5 and not lab.desk.state.notices


def test_a_study_that_an_earlier_release_began_on_such_a_slip_waits(tmp_path, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr("monitor.study.files.READER", 2)
        earlier.setattr("monitor.study.review.READER", 2)
        earlier.setattr("monitor.score.unnamed_labels._absent", lambda *_: ())
        lab = Lab(tmp_path, data={"drop": {"phase": "practise"}}, stopping=OPEN)
        arrive(lab, 1, 2, 3, 4)
    lab.restart()
    arrive(lab, 5)
    assert (lab.n, lab.looks) == (4, [4]) and lab.question("p1").blocks_looks
    lab.settle("p1", "no slip")
    lab.scan()
    assert lab.looks == [4, 5]
