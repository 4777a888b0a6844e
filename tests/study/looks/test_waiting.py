"""A look is taken only on settled data, and a stop that a correction undercuts can be left."""

import pytest

from monitor.errors import SeqmonError
from monitor.study.arrivals import Arrival
from monitor.study.commands.registry import COMMANDS
from monitor.study.looks import wait_of
from tests.support.lab import HEADER, Lab, rows
from tests.support.records import kinds, verified

STRONG = 5, 5.2, 4.9


def sheet(*differences):
    return "".join(rows(f"s{n}", d) for n, d in enumerate(differences, 1) if d is not None)


@pytest.fixture
def lab(tmp_path):
    made = Lab(tmp_path)
    made.write("all.csv", sheet(*STRONG))
    made.scan()
    return made


@pytest.mark.parametrize(
    ("name", "text"),
    [("all.csv", sheet(5, 5.2, -4.9)), ("all.csv", sheet(5, 5.2)), ("more.csv", rows("s3", 1))],
    ids=["changed", "gone", "clash"],
)
def test_a_look_waits_for_a_member_s_open_question_and_says_so_once(lab, name, text):
    lab.write(name, text)
    lab.add(5.1)
    lab.restart()
    lab.add(5, start=2)
    assert lab.looks == [] and len(kinds(lab, "look_waits")) == 1
    assert "n = 4" in wait_of(lab.desk.state).text and "s3" in wait_of(lab.desk.state).text
    assert any("n = 4" in letter.title + letter.body for letter in lab.letters)
    lab.exclude("s3", "cannot tell")
    assert lab.looks == [4] and wait_of(lab.desk.state) is None
    verified(lab)


@pytest.mark.parametrize(("decision", "stops"), [("accept", False), ("refuse", True)])
def test_the_look_uses_the_scores_that_were_settled_on(lab, decision, stops):
    lab.write("all.csv", sheet(5, 5.2, -4.9, 5.1))
    lab.scan()
    lab.desk.execute(COMMANDS[decision](ids=("s3",), reason="second coder"))
    assert (lab.looks, lab.desk.state.stopped) == ([4], stops)


def test_putting_the_rows_back_ends_the_wait(lab):
    lab.write("all.csv", sheet(5, 5.2, None, 5.1))
    assert not lab.scan()["looks"]
    lab.write("all.csv", sheet(*STRONG, 5.1))
    assert lab.scan()["stop"]


def test_a_wait_ends_when_its_look_is_no_longer_due(lab):
    lab.write("all.csv", sheet(5, 5.2, -4.9, 5.1))
    lab.scan()
    lab.exclude("s1", "fussy")
    assert lab.desk.state.wait is None and not lab.looks


def test_a_question_about_someone_outside_the_look_does_not_hold_it_up(tmp_path):
    stopping = {"unit": "per-group", "min_n": 2}
    lab = Lab(tmp_path, analysis={"test": "two-sample"}, stopping=stopping)
    lab.write("all.csv", "a,new,1\nb,new,3\nc,new,9\nd,old,0\n")
    lab.scan()
    lab.write("all.csv", "a,new,1\nb,new,3\nc,new,2\nd,old,0\ne,old,2\nf,old,1\n")
    lab.scan()
    assert (lab.looks, wait_of(lab.desk.state).n) == ([2], 3)


@pytest.mark.parametrize(("seconds", "looks"), [(5, []), (600, [4])])
def test_a_look_gives_a_member_s_changed_file_some_time_to_be_read(lab, seconds, looks):
    lab.desk.review(lab.now, [("", "all.csv")])
    lab.desk.ingest([Arrival("", "p1.csv", (HEADER + rows("p1", 5)).encode(), 0)], [], lab.now)
    lab.desk.review(lab.now + seconds, [("", "all.csv")])
    assert lab.looks == looks
    lab.desk.review(lab.now + seconds)
    assert lab.looks == [4]


def test_the_maximum_is_announced_though_its_look_waits(tmp_path):
    lab = Lab(tmp_path, stopping={"max_n": 4})
    lab.add(*STRONG)
    lab.write("p1.csv", rows("p1", 1))
    lab.add(2, start=4)
    lab.add(2, start=5)
    assert [event.n for event in kinds(lab, "maximum_reached")] == [4] and not lab.looks


def test_the_lab_is_told_to_go_on_if_it_falls_below_the_maximum_and_to_stop_again(tmp_path):
    lab = Lab(tmp_path, stopping={"max_n": 4})
    lab.add(*STRONG)
    lab.write("p1.csv", rows("p1", 1))
    lab.add(2, start=4)
    lab.exclude("p2", "fussy")
    lab.add(2, start=5)
    told = [e.kind for e in lab.desk.events() if e.kind in ("maximum_reached", "testing_reopened")]
    assert told == ["maximum_reached", "testing_reopened", "maximum_reached"]


def test_a_decision_takes_no_look_on_a_file_that_has_changed_since_the_last_scan(lab):
    lab.exclude("s1", "fussy")
    lab.add(5.1)
    lab.write("all.csv", sheet(5, 5.2, -4.9))
    assert "left to the next" in lab.include("s1", "not so fussy").lines[-1]
    assert not lab.scan()["looks"] and "s3" in wait_of(lab.desk.state).text


def correct(lab, id, difference):
    lab.write(f"{id}.csv", rows(id, difference))
    lab.scan()
    lab.accept(id, "sign error")


def test_only_an_undercut_stop_can_be_resumed_without_an_edit(tmp_path):
    lab = Lab(tmp_path)
    stop = lab.add(*STRONG, 5.1)["stop"]
    with pytest.raises(SeqmonError, match="Edit it first"):
        lab.resume("why not")
    correct(lab, "p1", -5)
    lab.resume("the stop rested on a sign error")
    status = lab.add(1, start=5)
    assert (status["state"], status["stop"], lab.looks) == ("collecting", stop, [4, 5])


def test_a_correction_after_the_maximum_says_which_boundary_is_now_crossed(tmp_path):
    lab = Lab(tmp_path, stopping={"max_n": 4})
    lab.add(*STRONG, -5)
    correct(lab, "p4", 5)
    assert lab.desk.state.undercut.outcome == "h1"
    lab.resume("sign error")
    assert [(stop.outcome, stop.n) for stop in lab.desk.state.stops] == [("max_n", 4), ("h1", 4)]
    verified(lab)


def test_someone_excluded_after_the_maximum_can_be_replaced(tmp_path):
    lab = Lab(tmp_path, stopping={"max_n": 4})
    lab.add(1, -1, 2, -2)
    lab.exclude("p2", "fussy")
    lab.resume("to replace them")
    assert not lab.desk.state.stopped
    lab.add(-1.5, start=5)
    assert (lab.looks, lab.desk.state.stopped, lab.desk.state.members) == (
        [4, 4],
        True,
        {1, 3, 4, 5},
    )
    verified(lab)
