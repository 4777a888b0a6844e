"""A participant counts once, and nobody is lost."""

import pytest

from monitor.errors import SeqmonError, UsageError
from monitor.plan.load import load_study
from monitor.record.desk import Desk
from tests.support.lab import Lab, rows


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path)


def test_a_restart_repeats_nothing(lab):
    lab.add(1, -1, 2, -2, 0.5)
    lab.write("broken.csv", "1,2\n", header="a,b\n")
    lab.scan()
    seq, letters = lab.desk.state.seq, len(lab.letters)
    lab.restart()
    lab.scan()
    assert (lab.desk.state.seq, len(lab.letters), lab.looks) == (seq, letters, [4, 5])


def test_a_copy_is_a_duplicate(lab):
    lab.add(1)
    lab.write("p1 - Copy.csv", rows("p1", 1))
    lab.scan()
    assert (lab.n, lab.file("p1 - Copy.csv")["status"]) == (1, "duplicate")


@pytest.mark.parametrize("copy_first", [False, True])
def test_a_rename_is_announced_and_still_counts(lab, copy_first):
    lab.add(1)
    lab.write("p1_excl.csv", rows("p1", 1))
    if copy_first:
        lab.scan()
    (lab.folder / "p1.csv").unlink()
    status = lab.scan()
    assert [(f["path"], f["status"]) for f in status["files"]] == [("p1_excl.csv", "read")]
    assert lab.n == 1
    assert "exclude" in lab.letters[-1].body


def test_identical_files_under_two_ids_wait_for_a_person(tmp_path):
    lab = Lab(tmp_path, data={"participant": {"filename": "s-{id}.csv"}})
    for name in ("s-1.csv", "s-2.csv"):
        lab.write(name, rows("x", 1))
    lab.scan()
    assert (lab.n, lab.person("2")["status"]) == (1, "held")
    lab.accept("2", "two children")
    lab.scan()
    assert (lab.n, lab.person("2")["status"]) == (2, "included")


def test_added_rows_update_someone_not_yet_in_a_look(lab):
    lab.add(1)
    lab.write("p1.csv", rows("p1", 1) + rows("p1", 3))
    lab.scan()
    assert (lab.person("p1")["status"], lab.person("p1")["score"]) == ("included", 2)


def test_added_rows_after_a_look_are_held_until_accepted(lab):
    lab.add(1, -1, 2, -2)
    lab.write("p1.csv", rows("p1", 1) + rows("p1", 3))
    lab.scan()
    assert (lab.person("p1")["status"], lab.person("p1")["score"], lab.n) == ("held", 1, 4)
    lab.accept("p1", "late trials")
    assert (lab.person("p1")["score"], lab.looks) == (2, [4])


def test_an_overwritten_file_can_be_a_second_participant(lab):
    lab.add(1)
    lab.write("p1.csv", rows("p1", 5))
    lab.scan()
    lab.accept("p1", "reused id", new_id="p1b")
    lab.restart()
    lab.scan()
    assert [(p["id"], p["status"], p["score"]) for p in lab.status()["participants"]] == [
        ("p1", "included", 1),
        ("p1b", "included", 5),
    ]


def test_one_id_in_two_files_holds_both_until_one_is_chosen(lab):
    lab.write("a.csv", rows("p1", 1))
    lab.write("b.csv", rows("p1", 2))
    lab.scan()
    assert lab.n == 0
    assert "a.csv, b.csv" in lab.person("p1")["reason"]
    with pytest.raises(SeqmonError, match="--file"):
        lab.accept("p1", "which?")
    lab.accept("p1", "the rerun", file="b.csv")
    lab.scan()
    assert (lab.n, lab.person("p1")["score"], lab.person("p1")["reason"]) == (1, 2, None)


def test_whoever_came_first_keeps_counting_in_a_clash(lab):
    lab.add(1)
    lab.write("later.csv", rows("p1", 2))
    lab.scan()
    assert (lab.person("p1")["score"], lab.file("later.csv")["status"]) == (1, "held")
    lab.accept("p1", "another child", file="later.csv", new_id="p9")
    assert (lab.n, lab.person("p9")["score"], lab.file("later.csv")["status"]) == (2, 2, "read")


def test_a_replacement_under_an_excluded_id_is_announced(lab):
    lab.add(1)
    lab.exclude("p1", "fussy")
    lab.write("again.csv", rows("p1", 2))
    lab.scan()
    assert "again.csv" in lab.letters[-1].body


def test_a_second_version_of_a_sheet_adds_only_the_new_people(lab):
    three = rows("a", 1) + rows("b", 2) + rows("c", -2)
    lab.write("v1.csv", three)
    lab.scan()
    lab.write("v2.csv", three + rows("d", -1))
    lab.scan()
    (lab.folder / "v1.csv").unlink()
    status = lab.scan()
    assert [p["status"] for p in status["participants"]] == ["included"] * 4


def test_a_corrected_id_does_not_count_twice(lab):
    lab.write("all.csv", rows("a", 1) + rows("b", 2))
    lab.scan()
    lab.write("all.csv", rows("a", 1) + rows("b2", 2))
    lab.scan()
    assert (lab.n, lab.person("b2")["status"]) == (2, "held")
    lab.exclude("b", "typo")
    lab.scan()
    assert (lab.n, lab.person("b2")["status"]) == (2, "included")


def test_a_vanished_file_is_an_alert_and_no_exclusion(lab):
    lab.add(1, 2)
    (lab.folder / "p2.csv").unlink()
    lab.scan()
    assert (lab.n, lab.file("p2.csv")["status"], len(lab.letters)) == (2, "missing", 1)
    lab.add(2, start=2)
    assert lab.file("p2.csv")["status"] == "read"


def test_a_mended_file_is_taken_up_and_was_announced_once(lab):
    lab.write("p1.csv", "p1,new,oops\np1,old,10\n")
    lab.scan()
    lab.scan()
    assert (lab.person("p1")["status"], len(lab.letters)) == ("held", 1)
    lab.add(1)
    assert lab.person("p1")["score"] == 1


def test_a_file_can_be_set_aside(lab):
    lab.write("test-run.csv", rows("p1", 9))
    lab.add(1)
    lab.exclude(None, "a test run", file="test-run.csv")
    lab.scan()
    assert (lab.n, lab.person("p1")["score"]) == (1, 1)


def test_a_folder_with_none_of_the_known_files_waits_for_amend(lab):
    lab.add(1)
    (lab.folder / "p1.csv").unlink()
    lab.add(2, start=2)
    lab.restart()
    lab.scan()
    assert (lab.n, lab.file("p2.csv")["status"]) == (1, "waiting")
    lab.amend("old files were archived")
    lab.scan()
    assert lab.n == 2


def test_another_folder_with_the_same_names_is_not_merged(lab):
    lab.add(1)
    lab.folder = lab.root / "second"
    lab.folder.mkdir()
    lab.edit(folder="second")
    lab.add(7, 8)
    lab.restart()
    lab.scan()
    assert (lab.n, lab.person("p1")["status"]) == (1, "included")


def test_a_moved_folder_is_recognised_by_its_content(lab):
    lab.add(1)
    lab.folder = lab.folder.rename(lab.root / "moved")
    lab.edit(folder="moved")
    lab.add(2, start=2)
    assert (lab.n, lab.letters) == (2, [])


def test_a_copied_study_file_is_refused(lab):
    copy = lab.root / "second.yaml"
    copy.write_bytes(lab.path.read_bytes())
    with pytest.raises(UsageError, match="its own id"):
        Desk(load_study(copy), lab.root / "state", create=True)


def test_an_unfinished_participant_waits_a_day(tmp_path):
    lab = Lab(tmp_path, settle_seconds=None, data={"trials": 4})
    lab.write("all.csv", rows("short", 1) + rows("whole", 2, pairs=2))
    lab.scan()
    assert lab.n == 1
    assert "2 of 4" in lab.person("short")["reason"]
    lab.write("all.csv", rows("short", 1) + rows("whole", 2, pairs=2) + rows("next", 3, pairs=2))
    assert lab.scan(wait=86_000)["current"]["n"] == 2
    assert lab.scan(wait=400, busy=[("", "all.csv")])["current"]["n"] == 2
    assert lab.person("short")["status"] == "waiting"
    lab.scan()
    assert lab.person("short")["status"] == "held"


def test_too_few_trials_exclude_until_the_rows_grow(tmp_path):
    lab = Lab(tmp_path, data={"min_trials": 2})
    lab.add(1)
    assert lab.person("p1")["status"] == "excluded"
    lab.write("p1.csv", rows("p1", 1, pairs=2))
    assert lab.scan()["current"]["n"] == 1


def test_twice_the_trials_are_held(tmp_path):
    lab = Lab(tmp_path, data={"trials": 2})
    lab.write("p1.csv", rows("p1", 1, pairs=2))
    lab.scan()
    assert lab.person("p1")["status"] == "held"


def test_row_ids_allow_only_appending(tmp_path):
    data = {"participant": {"row": True}, "value": ["new", "old"], "condition": None}
    lab = Lab(tmp_path, data=data)
    for text, n in [("1,2\n3,5\n", 2), ("1,2\n3,5\n4,9\n", 3), ("0,7\n1,2\n3,5\n4,9\n", 3)]:
        lab.write("sheet.csv", text, header="new,old\n")
        assert lab.scan()["current"]["n"] == n
    assert lab.file("sheet.csv")["status"] == "held"
    lab.accept(None, "a forgotten first child", file="sheet.csv")
    assert [p["score"] for p in lab.status()["participants"]] == [-7, -1, -2, -5]


def test_a_later_export_with_row_ids_counts_nobody_twice(tmp_path):
    data = {"participant": {"row": True}, "value": ["new", "old"], "condition": None}
    lab = Lab(tmp_path, data=data)
    lab.write("monday.csv", "1,2\n3,5\n4,9\n", header="new,old\n")
    lab.scan()
    lab.write("friday.csv", "1,2\n3,5\n4,9\n8,1\n", header="new,old\n")
    lab.write("other-room.csv", "6,6.5\n", header="new,old\n")
    assert lab.scan()["current"]["n"] == 5


def test_a_participant_in_two_files_waits_for_both(tmp_path):
    lab = Lab(tmp_path, data={"parts": 2})
    lab.write("day1.csv", "p1,new,14\n")
    lab.scan()
    assert lab.person("p1")["status"] == "waiting"
    lab.write("day2.csv", "p1,old,10\n")
    lab.scan()
    assert lab.person("p1")["score"] == 4


@pytest.mark.parametrize(("copied", "status"), [(True, "included"), (False, "held")])
def test_someone_overwritten_before_they_count_is_not_lost(tmp_path, copied, status):
    lab = Lab(tmp_path, settle_seconds=600)
    for name in ["out.csv", "saved-p1.csv"][: 1 + copied]:
        lab.write(name, rows("p1", 1))
    lab.scan()
    lab.write("out.csv", rows("p2", 2))
    lab.scan(wait=100)
    lab.scan(wait=600)
    assert (lab.person("p1")["status"], lab.n) == (status, 1 + copied)
