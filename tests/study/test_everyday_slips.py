"""A lab's everyday slips change no score and lose nobody in silence."""

import time

import pytest

from monitor.errors import SeqmonError
from tests.support.lab import Lab
from tests.support.records import verified

LABELS = {"contrast": ["novel", "familiar"]}
ROSTER = {"roster": {"file": "roster.csv", "id": "id"}}


def trials(id, second="novel", longest=20):
    return f"{id},novel,12\n{id},familiar,10\n{id},{second},{longest}\n{id},familiar,10\n"


def test_a_label_that_the_plan_drops_is_no_slip(tmp_path):
    lab = Lab(tmp_path, analysis=LABELS, data={"drop": {"type": "navel"}})
    lab.write("a.csv", trials("a", "navel"))
    assert lab.scan()["participants"][0]["score"] == 2


def test_a_misspelt_group_is_held_and_not_excluded(tmp_path):
    analysis = LABELS | {"test": "two-sample"}
    lab = Lab(tmp_path, analysis=analysis, stopping={"unit": "per-group"})
    lab.write("all.csv", "a,novel,1\nb,familar,2\nc,novel,3\n")
    lab.scan()
    assert [lab.person(id)["status"] for id in "abc"] == ["included", "held", "included"]


def test_an_exclusion_for_too_few_trials_is_announced_once(tmp_path):
    lab = Lab(tmp_path)
    lab.write("a.csv", "a,nwe,12\na,old,10\n")
    lab.scan()
    lab.restart()
    lab.scan()
    assert lab.told.count("a (excluded): Too few usable trials: 0 in new") == 1


def test_an_id_that_the_roster_spells_otherwise_is_announced_and_leaves_no_ghost(tmp_path):
    lab = Lab(tmp_path, analysis=LABELS, data=ROSTER)
    lab.write("five.csv", trials("B5"))
    lab.scan()
    lab.write("roster.csv", "B05\nB06\n", header="id\n")
    lab.scan()
    lab.scan()
    assert "B5 (held): roster.csv has B05, but no B5" in lab.told
    lab.write("five.csv", trials("B05"))
    people = lab.scan()["participants"]
    assert [(p["id"], p["status"]) for p in people] == [("B05", "included"), ("B06", "waiting")]
    with pytest.raises(SeqmonError, match="Did you mean B06"):
        lab.exclude("b6", "fussy")


def test_someone_forgotten_on_the_roster_is_announced_after_a_week(tmp_path):
    lab = Lab(tmp_path, analysis=LABELS, data=ROSTER)
    lab.write("a.csv", trials("a"))
    lab.scan()
    lab.scan(6 * 86400)
    assert not lab.letters
    lab.scan(86400)
    lab.scan(86400)
    assert lab.told.count("a (waiting): Still waits until listed") == 1


def test_a_test_run_that_is_set_aside_stops_waiting(tmp_path):
    lab = Lab(tmp_path, settle_seconds=600)
    lab.write("test.csv", "test,new,1\n")
    lab.scan()
    lab.exclude(None, "test run", "test.csv")
    assert lab.person("test")["status"] == "excluded"


def test_an_aborted_run_that_is_set_aside_needs_no_attention(tmp_path):
    lab = Lab(tmp_path)
    lab.write("aborted.csv", "x\n", header="other\n")
    lab.scan()
    lab.exclude(None, "crashed", "aborted.csv")
    assert lab.status()["attention"] == []
    lab.include(None, "wrong file", "aborted.csv")
    assert [item["status"] for item in lab.status()["attention"]] == ["held"]
    lab.exclude(None, "crashed", "aborted.csv")
    (lab.folder / "aborted.csv").unlink()
    assert "held" not in [item["status"] for item in lab.scan()["attention"]]


def test_a_booked_participant_without_values_raises_no_alarm(tmp_path):
    lab = Lab(tmp_path)
    lab.write("all.csv", "a,new,2\na,old,1\nb,new,\nb,old,\n")
    assert lab.scan()["counts"]["included"] == 1 and not lab.letters


def test_an_amendment_does_not_unblind_by_accident(tmp_path):
    lab = Lab(tmp_path, blind=True)
    lab.add(1, 2)
    lab.edit(blind=None, stopping={"max_n": 20})
    with pytest.raises(SeqmonError, match="seqmon unblind"):
        lab.amend("more time")
    assert lab.status()["current"]["ln_bf10"] is None
    lab.unblind("agreed")
    lab.amend("more time")
    assert lab.status()["plan"]["max_n"] == 20


@pytest.mark.parametrize("mend", ["in the file", "by command"])
def test_erasing_a_reused_id_spares_the_other_child(tmp_path, mend):
    lab = Lab(tmp_path, analysis=LABELS)
    lab.write("first.csv", trials("B04"))
    lab.scan()
    lab.write("second.csv", trials("B04", longest=30))
    lab.scan()
    with pytest.raises(SeqmonError, match="Nothing was erased"):
        lab.erase("B04", "withdrew")
    if mend == "in the file":
        lab.write("second.csv", trials("B07", longest=30))
        lab.scan()
    else:
        lab.accept("B04", "another child", "second.csv", "B07")
    done = lab.erase("B04", "withdrew")
    assert [line.split()[-5] for line in done.lines if "lab folder" in line] == ["first.csv"]
    lab.scan()
    assert lab.person("B07")["score"] == 11


@pytest.mark.parametrize("name", ["B04.csv", "replacement.csv"])
def test_a_replacement_under_an_erased_id_is_announced(tmp_path, name):
    lab = Lab(tmp_path, analysis=LABELS)
    lab.write("B04.csv", trials("B04"))
    lab.scan()
    lab.erase("B04", "withdrew")
    lab.scan()
    assert not lab.letters
    lab.write(name, trials("B04", longest=30))
    lab.now = time.time() + 60
    for _ in range(2):
        lab.scan()
        lab.restart()
    assert lab.told.count("give them a new id") == 1 and "B04" not in lab.told
    assert lab.n == 0 and lab.person("[erased 1]")["reason"] == "erased"
    verified(lab)
