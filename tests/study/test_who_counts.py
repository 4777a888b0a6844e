"""The clock alone counts nobody who left early, is not coded, or has not been signed off."""

import random
import statistics

import pytest

from monitor.errors import SeqmonError
from monitor.study.census import Census
from monitor.study.commands.accept import Accept
from tests.support.lab import Lab, rows

DAY = 86400
ROSTER = {"file": "log.tsv", "id": "id", "exclude": "why"}


def patient(tmp_path, **data):
    """A lab with the default settling time."""
    return Lab(tmp_path, settle_seconds=None, data=data)


def after_a_day(lab):
    lab.scan()
    lab.scan(wait=DAY)


@pytest.mark.parametrize(("pairs", "status"), [(1, "held"), (8, "held"), (9, "included")])
def test_under_nine_tenths_of_the_trials_are_held(tmp_path, pairs, status):
    lab = patient(tmp_path, trials=20)
    lab.write("a.csv", rows("a", 1, pairs))
    after_a_day(lab)
    assert lab.person("a")["status"] == status


def test_someone_who_left_early_counts_once_accepted(tmp_path):
    lab = patient(tmp_path, trials=20)
    lab.write("a.csv", rows("a", 1))
    after_a_day(lab)
    assert "2 of 20" in lab.told
    lab.settle("a", "Count them")
    lab.restart()
    lab.scan()
    assert lab.counted == ["a"] and not lab.question("a")


@pytest.mark.parametrize("changes", [{"data": {"min_trials": 2}}, {"settle_seconds": 0}])
def test_a_plan_can_say_that_few_trials_will_do(tmp_path, changes):
    lab = patient(tmp_path, trials=20)
    lab.edit(**changes)
    lab.write("a.csv", rows("a", 1, pairs=2))
    after_a_day(lab)
    assert lab.counted == ["a"]


def test_the_first_participant_is_compared_with_later_ones_before_any_look(tmp_path):
    lab = patient(tmp_path)
    for number, pairs in enumerate([2, 10, 11, 9]):
        lab.write(f"p{number}.csv", rows(f"p{number}", number, pairs))
        after_a_day(lab)
    assert lab.question("p0").cause == "too_short"
    assert lab.counted == ["p1", "p2", "p3"] and not lab.looks
    lab.settle("p0", "Count them")
    assert lab.counted == ["p0", "p1", "p2", "p3"] and lab.looks == [4]


def test_summed_events_may_be_few(tmp_path):
    lab = patient(tmp_path, summary="sum")
    lab.write("all.csv", "".join(rows(f"p{n}", n, pairs) for n, pairs in enumerate([1, 9, 9, 9])))
    after_a_day(lab)
    assert lab.n == 4


def test_the_usual_number_of_trials_is_the_median_of_the_others(tmp_path):
    chance, lab = random.Random(1), Lab(tmp_path, stopping={"min_n": 10})
    for size in (4, 5, 8, 9):
        pairs = [chance.randint(1, 5) for _ in range(size)]
        lab.write("all.csv", "".join(rows(f"p{n}", 1, k) for n, k in enumerate(pairs)))
        lab.scan()
        census = Census(lab.desk.state)
        census.update(lab.desk.state.participants)
        for n, k in enumerate(pairs):
            expected = 2 * statistics.median(pairs[:n] + pairs[n + 1 :])
            assert census.usual_trials(lab.desk.state.participants[n + 1], 2 * k) == expected


def test_an_unmet_finished_formula_is_never_overruled_by_the_clock(tmp_path):
    lab = patient(tmp_path, finished="count(where=type == 'old') >= 2")
    lab.write("all.csv", rows("whole", 1, pairs=2) + rows("part", 1))
    lab.scan()
    assert lab.counted == ["whole"]
    lab.scan(wait=DAY)
    assert lab.question("part").cause == "too_short"


def test_a_child_who_is_not_coded_is_neither_counted_nor_excluded(tmp_path):
    lab = patient(tmp_path, trials=2)
    lab.write("all.csv", "a,new,\na,old,\n")
    after_a_day(lab)
    assert lab.person("a")["status"] == "waiting" and not lab.letters
    lab.write("all.csv", rows("a", 1))
    assert lab.scan()["current"]["n"] == 1


def booked(tmp_path):
    lab = patient(tmp_path, trials=2, roster=ROSTER)
    lab.write("log.tsv", "a\t\t\nb\t\t\n", header="id\twhy\tnote\n")
    lab.scan()
    lab.write("a.csv", rows("a", 1))
    lab.scan(wait=60)
    assert lab.question("a").cause == "roster_word"
    return lab


@pytest.mark.parametrize(
    ("lines", "status"),
    [
        ("a\tfussy\t\nb\t\t\n", "excluded"),
        ("a\tno\t\nb\t\t\n", "included"),
        ("a\t\twent well\nb\t\t\n", "included"),
        ("a\t\t\nb\t\tcancelled\n", "waiting"),
    ],
)
def test_a_booked_child_waits_for_the_rosters_next_word_on_them(tmp_path, lines, status):
    lab = booked(tmp_path)
    lab.write("log.tsv", lines, header="id\twhy\tnote\n")
    lab.scan(wait=60)
    assert lab.person("a")["status"] == status


@pytest.mark.parametrize(
    "end", [lambda lab: lab.scan(wait=DAY), lambda lab: lab.settle("a", "Count them now")]
)
def test_a_booked_child_also_counts_by_the_clock_or_a_decision(tmp_path, end):
    lab = booked(tmp_path)
    end(lab)
    assert lab.counted == ["a"]


def test_a_roster_that_is_not_in_the_folder_is_named_as_the_likely_cause(tmp_path):
    lab = patient(tmp_path, trials=4, roster={"file": "log.tsv", "id": "id"})
    lab.write("a.csv", rows("a", 1, pairs=2))
    lab.scan()
    assert "is that file in the data folder?" in lab.person("a")["reason"]
    lab.write("log.tsv", "someone else\t\n", header="id\tnote\n")
    lab.scan()
    assert lab.person("a")["reason"] == "Waits until listed in log.tsv."


def test_a_child_listed_after_testing_counts_at_once(tmp_path):
    lab = patient(tmp_path, trials=2, roster=ROSTER)
    lab.write("a.csv", rows("a", 1))
    lab.scan()
    lab.write("log.tsv", "a\t\n", header="id\twhy\n")
    assert lab.scan(wait=60)["current"]["n"] == 1


def test_only_the_ready_column_signs_a_child_off(tmp_path):
    lab = patient(tmp_path, trials=2, roster={"file": "log.tsv", "id": "id", "ready": "coded"})
    lab.write("log.tsv", "a\tJK\nb\tno\n", header="id\tcoded\n")
    lab.write("all.csv", rows("a", 1) + rows("b", 2))
    after_a_day(lab)
    assert lab.counted == ["a"]
    with pytest.raises(SeqmonError, match="marks them as ready"):
        lab.accept("b", "impatient")
    lab.write("log.tsv", "a\t\nb\tyes\n", header="id\tcoded\n")
    lab.scan()
    assert lab.counted == ["a", "b"] and lab.question("a").blocks_looks


@pytest.mark.parametrize("doubt", ["unfinished", "too_short", "too_long", "clash"])
def test_a_decision_made_before_the_roster_signs_off_stands(tmp_path, doubt):
    lab = patient(tmp_path, trials=4, roster={"file": "log.tsv", "id": "id", "ready": "coded"})
    lab.write("log.tsv", "a\t\n", header="id\tcoded\n")
    lab.write("a.csv", rows("a", 1, pairs={"too_long": 4, "clash": 2}.get(doubt, 1)))
    if doubt == "clash":
        lab.write("b.csv", rows("a", 5, pairs=2))
    lab.scan()
    lab.scan(wait=DAY if doubt == "too_short" else 0)
    assert lab.question("a").cause == doubt
    lab.settle("a", "Count a.csv" if doubt == "clash" else "Count them")
    assert lab.question("a").cause == "not_ready"
    lab.write("log.tsv", "a\tyes\n", header="id\tcoded\n")
    lab.scan()
    assert lab.counted == ["a"] and lab.person("a")["score"] == 1


def test_with_review_everyone_waits_to_be_signed_off(tmp_path):
    lab = Lab(tmp_path, data={"review": True})
    lab.add(1, 2, 3)
    assert not lab.counted and lab.question("p1").cause == "sign_off"
    lab.desk.execute(Accept(ids=("p2", "p1"), reason="videos checked"))
    assert lab.counted == ["p2", "p1"]
    lab.write("p1.csv", rows("p1", 1) + rows("p1", 5))
    lab.scan()
    assert lab.question("p1").cause == "changed" and lab.person("p1")["score"] == 1


def test_a_failed_requirement_excludes_with_its_name(tmp_path):
    require = {"attentive": "mean(time) > 10", "old enough": "age >= 6"}
    lab = Lab(tmp_path, data={"require": require, "roster": {"file": "log.tsv", "id": "id"}})
    lab.write("log.tsv", "a\t7\nb\t7\nc\t5\nd\t\n", header="id\tage\n")
    lab.write("all.csv", rows("a", 1) + rows("b", -1) + rows("c", 1) + rows("d", 1))
    lab.scan()
    people = lab.desk.state.participants.values()
    assert {p.id: p.about for p in people if p.cause == "requirement"} == {
        "b": "not meeting “attentive”",
        "c": "not meeting “old enough”",
    }
    assert lab.counted == ["a"] and lab.person("d")["status"] == "held"
    lab.write("log.tsv", "a\t5\nb\t7\nc\t7\nd\t8\n", header="id\tage\n")
    lab.scan()
    assert lab.counted == ["c", "d"] and "old enough" in lab.person("a")["reason"]


def test_a_correction_can_make_someone_fail_a_requirement(tmp_path):
    lab = Lab(tmp_path, data={"require": {"attentive": "mean(time) > 10"}})
    lab.add(1)
    lab.add(-1)
    assert lab.question("p1").blocks_looks
    lab.settle("p1", "use the new scores")
    assert "attentive" in lab.person("p1")["reason"] and not lab.counted


def test_a_correction_reaches_someone_whom_a_rule_on_the_roster_excludes(tmp_path):
    data = {"require": {"long enough": "mean(time) > least"}}
    lab = Lab(tmp_path, data=data | {"roster": {"file": "log.tsv", "id": "id"}})
    for least in (10, 11):
        lab.write("log.tsv", f"p1\t{least}\n", header="id\tleast\n")
        lab.add(1)
    assert lab.person("p1")["status"] == "excluded"
    for difference, counted in [(4, ["p1"]), (0, [])]:
        lab.add(difference)
        lab.settle("p1", "use the new scores")
        lab.scan()
        assert lab.counted == counted and not lab.question("p1")


def test_participants_of_other_experiments_are_not_excluded_participants(tmp_path):
    lab = Lab(tmp_path, data={"keep": {"experiment": "one"}})
    lines = [
        f"{n},{kind},{n},{'one' if n < 3 else 'two'}" for n in range(9) for kind in ("new", "old")
    ]
    lab.write("all.csv", "\n".join(lines) + "\n", header="id,type,time,experiment\n")
    assert [person["id"] for person in lab.scan()["participants"]] == ["0", "1", "2"]
    assert not lab.letters
