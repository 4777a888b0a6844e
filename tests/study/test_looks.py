"""Looks, stops, corrections, the roster and the plan's life."""

import pytest

from monitor.errors import SeqmonError
from tests.support.lab import Lab, rows

FLAT, STRONG = (1, -1, 2, -2), (5, 5.2, 4.9, 5.1)
GROUPS = {
    "analysis": {"test": "two-sample", "contrast": ["new", "old"]},
    "stopping": {"unit": "per-group", "min_n": 2, "boundaries": {"h0": "none", "h1": 1e6}},
}


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path)


def test_a_backlog_gives_the_looks_of_live_arrival(tmp_path_factory):
    scores = [1, -1, 2, 0.5, 3, 2.5, 3, 2, 2.2, 2.8, 3, 1]
    live, backlog = (Lab(tmp_path_factory.mktemp("lab")) for _ in range(2))
    for number, score in enumerate(scores, 1):
        live.add(score, start=number)
    backlog.add(*scores)
    found = [[(x.n, x.ln_bf10) for x in lab.desk.state.looks] for lab in (live, backlog)]
    assert found[0] == found[1]
    assert live.looks == [4, 5, 6, 7, 8]
    assert [lab.desk.state.stops[0].backlog for lab in (live, backlog)] == [False, True]
    assert [p["status"] for p in backlog.status()["participants"]][7:9] == ["included", "overrun"]


def test_the_order_column_beats_the_path(tmp_path):
    lab = Lab(tmp_path, data={"order": "day"})
    for id, day in [("a", "2027-02-10"), ("b", "2027-02-09")]:
        lab.write(f"{id}.csv", f"{id},new,3,{day}\n{id},old,1,{day}\n", header="id,type,time,day\n")
    lab.scan()
    assert [person.id for person in lab.desk.state.order] == ["b", "a"]


def test_the_maximum_is_always_a_look(tmp_path):
    lab = Lab(tmp_path, stopping={"step": 4, "max_n": 6})
    assert lab.add(*FLAT, 1, -1)["stop"]["outcome"] == "max_n"
    assert lab.looks == [4, 6]


def test_equal_scores_are_an_alert_and_no_decision(lab):
    status = lab.add(3, 3, 3, 3)
    assert (status["stop"], status["looks"][0]["ln_bf10"], len(lab.letters)) == (None, None, 1)


def test_a_correction_never_repeats_a_look(lab):
    before = lab.add(*FLAT)["looks"]
    lab.exclude("p2", "fussy")
    assert lab.add(1, start=5)["looks"] == before
    lab.add(-1, start=6)
    assert (lab.looks, lab.desk.state.members) == ([4, 5], {1, 3, 4, 5, 6})


def test_a_stop_stands_when_a_correction_undercuts_it(lab):
    stop = lab.add(*STRONG)["stop"]
    lab.write("p1.csv", rows("p1", -9))
    lab.scan()
    lab.accept("p1", "coded the wrong way round")
    lab.restart()
    assert (lab.scan()["stop"], lab.status()["undercut"]) == (stop, True)
    assert sum(letter.topic == "correction" for letter in lab.letters) == 1
    assert sum(letter.title.startswith("STOP") for letter in lab.letters) == 1


def test_an_undercut_stop_can_hold_again(lab):
    lab.add(*STRONG)
    for difference, undercut in ((-9, True), (5.3, False)):
        lab.write("p1.csv", rows("p1", difference))
        lab.scan()
        lab.accept("p1", "coded again")
        lab.restart()
        assert lab.status()["undercut"] is undercut
    assert "meet the rule again" in lab.letters[-1].body


def test_a_stop_on_posterior_odds_says_so(tmp_path):
    lab = Lab(tmp_path, stopping={"prior_odds": 10})
    lab.add(1, -1, 2, 0.5)
    assert "posterior odds for H1" in lab.letters[0].title
    assert "prior odds of 10" in lab.letters[0].body


def test_a_look_per_group_uses_the_first_n_of_each(tmp_path):
    lab = Lab(tmp_path, **GROUPS)
    lab.write("all.csv", "a,new,1\nb,new,3\nc,new,99\nd,old,0\n")
    assert lab.scan()["looks"] == []
    lab.write("e.csv", "e,old,2\n")
    lab.scan()
    assert lab.desk.state.looks[0].t == [pytest.approx(0.5**0.5)]


def test_looks_wait_for_complete_blocks_and_the_roster(tmp_path):
    roster = {"file": "roster.csv", "id": "id", "cell": "list", "exclude": "why"}
    lab = Lab(tmp_path, data={"roster": roster}, stopping={"cells": ["A", "B"], "step": 2})
    lab.add(*FLAT, 3, 4)
    assert (lab.n, lab.person("p1")["status"]) == (0, "waiting")
    listed = "p1,A,\np2,a,\np3,A,\np4,B,\np5,B,cried\n"
    lab.write("roster.csv", listed, header="id,list,why\n")
    lab.scan()
    assert (lab.n, lab.looks, lab.person("p5")["reason"]) == (4, [], "Roster: cried")
    lab.write("roster.csv", listed + "p6,B,\n", header="id,list,why\n")
    lab.scan()
    looked = {lab.desk.state.participants[p].id for p in lab.desk.state.members}
    assert looked == {"p1", "p2", "p4", "p6"}


def test_the_plan_can_exclude_pilots(tmp_path):
    lab = Lab(tmp_path, data={"exclude": ["pilot*"]})
    lab.write("x.csv", rows("Pilot3", 1))
    lab.scan()
    assert (lab.person("Pilot3")["status"], lab.desk.state.locked) == ("excluded", None)
    with pytest.raises(SeqmonError, match="amend"):
        lab.include("pilot3", "after all")


def test_edits_apply_until_the_plan_locks(tmp_path):
    lab = Lab(tmp_path, data={"value": "tmie"})
    lab.add(1)
    assert lab.file("p1.csv")["status"] == "held"
    lab.edit(data={"value": "time"})
    assert lab.scan()["current"]["n"] == 1


def test_an_edit_waits_for_amend_and_never_reaches_back(lab):
    lab.add(*STRONG[:3])
    lab.edit(stopping={"min_n": 2})
    assert (lab.scan()["looks"], len(lab.letters)) == ([], 1)
    lab.amend("smaller first look")
    assert lab.looks == [3]


def test_an_amended_scoring_rescores_the_accepted_rows(lab):
    lab.add(10, -9, 90, -5)
    lab.write("p1.csv", rows("p1", 40))
    (lab.folder / "p3.csv").unlink()
    before = lab.scan()["looks"]
    lab.edit(data={"transform": "log10"})
    lab.amend("skewed")
    status = lab.scan()
    assert [p["score"] for p in status["participants"]] == pytest.approx(
        [0.30103, -1, 1, -0.30103], abs=1e-5
    )
    assert (status["looks"][0]["ln_bf10"], lab.person("p1")["status"]) == (
        before[0]["ln_bf10"],
        "held",
    )
    assert lab.desk.original().looks[0].ln_bf10 == [before[0]["ln_bf10"]]


def test_an_amendment_that_loses_everyone_is_refused(lab):
    lab.add(1, 2)
    lab.edit(data={"value": "tmie"})
    seq = lab.desk.state.seq
    with pytest.raises(SeqmonError, match="nothing was changed"):
        lab.amend("oops")
    assert (lab.desk.state.seq, lab.n) == (seq, 2)


def test_resume_extends_and_the_first_stop_stands(lab):
    stop = lab.add(*STRONG, 5)["stop"]
    lab.edit(stopping={"boundaries": {"h0": "1/10", "h1": 1e12}})
    lab.resume("a reviewer asked")
    status = lab.add(1, start=6)
    assert (status["state"], status["stop"], lab.looks) == ("collecting", stop, [4, 5, 6])


def test_closing_makes_only_later_arrivals_overrun(lab):
    lab.add(1, 2)
    lab.close("funding ended")
    status = lab.add(3, start=3)
    assert status["stop"]["outcome"] == "closed"
    assert [p["status"] for p in status["participants"]] == ["included", "included", "overrun"]


def test_a_recipient_added_after_the_stop_still_hears_of_it(lab):
    lab.add(*STRONG)
    lab.edit(notify=[*lab.study["notify"], {"name": "late", "url": "json://127.0.0.1:9/x"}])
    lab.restart()
    assert [letter.recipient for letter in lab.letters] == ["pi", "late"]


@pytest.mark.parametrize(
    ("command", "words", "message"),
    [
        ("exclude", ["p11", "why"], "Did you mean p1"),
        ("exclude", ["p1", " "], "--reason"),
        ("include", ["p1", "why"], "not excluded"),
        ("accept", ["p1", "why"], "already counts"),
        ("register", [], "already locked"),
        ("amend", ["why"], "Edit it first"),
        ("resume", ["why"], "has not stopped"),
        ("unblind", ["why"], "not blind"),
    ],
)
def test_an_impossible_request_changes_nothing(lab, command, words, message):
    lab.add(1)
    head = lab.desk.ledger.head
    with pytest.raises(SeqmonError, match=message):
        getattr(lab, command)(*words)
    assert lab.desk.ledger.head == head


def test_an_amendment_never_takes_a_held_change_for_the_accepted_rows(lab):
    for first in (1, 7):
        lab.write("all.csv", rows("a", first) + rows("b", 2) + rows("c", 3))
        lab.scan()
    lab.erase("c", "withdrew")
    lab.edit(data={"transform": "log10"})
    with pytest.raises(SeqmonError, match="no longer stored"):
        lab.amend("skewed")
    assert lab.person("a")["score"] == 1
