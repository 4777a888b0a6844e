"""The steps, in a study with a record: through looks, corrections, amendments and erasure."""

import pytest

from monitor.record.audit.verify import verify_record
from tests.support.lab import Lab

HEADER = "id,type,time,ok,pair\n"
DATA = {
    "derive": {"after_error": "lag(ok) == 0"},
    "require": {"accurate": "mean(ok) > 0.7", "full term": "weeks >= 37"},
    "drop": {"after_error": "true"},
    "trim": {"sd": 1.5},
    "pair": "pair",
    "roster": {"file": "log.tsv", "id": "id"},
}


def child(id, difference, errors=()):
    times = [(10 + difference, 10)] * 4 + [(90, 10)]
    return "".join(
        f"{id},{type},{time},{int(2 * pair + slot not in errors)},{pair}\n"
        for pair, both in enumerate(times)
        for slot, (type, time) in enumerate(zip(("new", "old"), both, strict=True))
    )


def log(lab, **weeks):
    lines = "".join(f"{id}\t{weeks.get(id, 40)}\n" for id in "abcdefgh")
    lab.write("log.tsv", lines, header="id\tweeks\n")


@pytest.fixture
def lab(tmp_path):
    stopping = {"boundaries": {"h0": "none", "h1": 1e9}}
    lab = Lab(tmp_path, data=DATA, analysis={"outliers": {"mad": 3}}, stopping=stopping)
    log(lab, b=30)
    children = [child("a", 1), child("b", 2), child("c", 3, errors=(0, 1, 2, 3))]
    children += [child("d", 2, errors=[0]), child("e", 3), child("f", 40), child("g", 1.5)]
    lab.write("all.csv", "".join(children), HEADER)
    lab.scan()
    yield lab
    lab.desk.ledger.close()


def scores(lab):
    return {p["id"]: p["score"] for p in lab.status()["participants"] if p["counts"]}


def test_a_look_uses_cleaned_scores_and_records_its_outlier(lab):
    assert scores(lab) == {"a": 1, "d": 2, "e": 3, "f": 40, "g": 1.5}
    assert [lab.person(id)["reason"] for id in "bc"] == [
        "Does not meet: full term.",
        "Does not meet: accurate.",
    ]
    state = lab.desk.state
    assert [state.participants[serial].id for serial in state.looks[-1].outliers[0]] == ["f"]
    assert lab.looks == [4, 5]


def test_a_corrected_roster_is_judged_again(lab):
    log(lab, a=30)
    lab.scan()
    assert "b" in lab.counted and "a" not in lab.counted


def test_an_amendment_of_a_step_rescores(lab):
    lab.edit(data={"trim": None})
    lab.amend("no trimming")
    assert lab.scan() and scores(lab)["a"] == pytest.approx((4 + 80) / 5)


def test_the_record_verifies_before_and_after_an_erasure(lab):
    assert verify_record(lab.desk.ledger).scores == 5
    lab.erase("e", "withdrew")
    assert not verify_record(lab.desk.ledger).read_differently
    assert scores(lab) == {"a": 1, "d": 2, "f": 40, "g": 1.5}
