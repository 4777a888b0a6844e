"""A study has one record: a lost, a second or a rolled-back one is refused."""

import os
import shutil
from contextlib import closing

import pytest

from monitor.errors import SeqmonError
from monitor.plan.load import load_study
from monitor.record.desk import Desk, StaleView
from monitor.record.marker import WrongRecord
from monitor.record.recovery import recover
from monitor.study.commands.accept import Accept
from monitor.study.commands.exclude import Exclude
from monitor.study.commands.plans import Amend
from monitor.study.commands.stops import Close
from tests.support.lab import Lab, rows
from tests.support.records import command, kinds, verified

posix = pytest.mark.skipif(os.name != "posix", reason="Windows keeps an open file from changing")


@pytest.fixture
def lab(tmp_path):
    """One more like these three would stop the study, had p2 not been excluded since the backup."""
    made = Lab(tmp_path)
    made.add(5, 5.2, 4.9)
    made.desk.ledger.backup(tmp_path / "backup")
    made.exclude("p2", "fussy")
    made.write("p4.csv", rows("p4", 5.1))
    return made


def restore(lab):
    lab.desk.ledger.close()
    shutil.copy(lab.root / "backup", lab.desk.ledger.path)


def test_the_marker_holds_no_id_and_no_reason(lab):
    text = (lab.root / ".toy.seqmon").read_text(encoding="utf-8")
    assert (
        "excluded" in text and "p2" not in text.replace(lab.root.name, "") and "fussy" not in text
    )


@pytest.mark.parametrize("gone", ["state/toy/record.sqlite", "state/toy", "state"])
def test_a_lost_record_is_not_started_afresh(lab, gone):
    lab.desk.ledger.close()
    (lab.root / gone).rename(lab.root / "away")
    with pytest.raises(WrongRecord, match="is gone.*seqmon recover"):
        lab.restart()
    assert not lab.desk.ledger.path.exists()
    (lab.root / "away").rename(lab.root / gone)
    lab.restart()
    assert lab.n == 2


def test_a_loss_is_noticed_where_no_marker_can_lie_beside_the_study_file(lab):
    (lab.root / ".toy.seqmon").unlink()
    restore(lab)
    with pytest.raises(WrongRecord, match="lost the end"):
        lab.restart()
    lab.desk.ledger.path.unlink()
    with pytest.raises(WrongRecord, match="is gone"):
        lab.restart()


def test_a_damaged_marker_is_written_anew_and_never_taken_for_none(lab):
    (lab.root / ".toy.seqmon").write_bytes(b"{")
    with pytest.raises(WrongRecord, match="cannot be read"):
        Desk(lab.desk.file, lab.root / "other", create=True)
    lab.restart()
    with pytest.raises(WrongRecord, match="A second record"):
        Desk(lab.desk.file, lab.root / "other", create=True)


def test_a_second_record_is_refused_and_cannot_be_recovered_while_the_first_is_there(lab):
    with pytest.raises(WrongRecord, match="A second record"):
        Desk(lab.desk.file, lab.root / "other", create=True)
    with pytest.raises(WrongRecord, match="A second record"):
        recover(lab.desk.file, lab.root / "other", "I want another")
    assert not (lab.root / "other").exists()


def test_a_record_may_be_moved_but_not_doubled(lab):
    lab.desk.ledger.close()
    shutil.copytree(lab.root / "state", lab.root / "other", copy_function=shutil.copyfile)
    with pytest.raises(WrongRecord, match="is a copy"):
        Desk(lab.desk.file, lab.root / "other", create=True)
    (lab.root / "state").rename(lab.root / "old")
    with closing((moved := Desk(lab.desk.file, lab.root / "other", create=True)).ledger):
        moved.sync_plan()
    (lab.root / "old").rename(lab.root / "state")
    with pytest.raises(WrongRecord, match="is a copy"):
        lab.restart()


def test_a_whole_project_may_be_moved(tmp_path):
    (tmp_path / "a").mkdir()
    lab = Lab(tmp_path / "a")
    lab.add(1, 2)
    lab.desk.ledger.close()
    assert Lab((tmp_path / "a").rename(tmp_path / "b")).scan()["current"]["n"] == 2


def test_a_replay_sends_nothing_and_leaves_the_marker_alone(lab):
    marker = (lab.root / ".toy.seqmon").read_bytes()
    lab.desk.ledger.close()
    lab.desk = Desk(lab.desk.file, lab.root / "other", create=True, once=True)
    lab.desk.sync_plan()
    assert lab.desk.replay and lab.scan()["stop"]
    lab.desk.sync_plan()
    assert not lab.letters and (lab.root / ".toy.seqmon").read_bytes() == marker


def test_one_pass_with_its_own_state_folder_leaves_no_marker(lab):
    (lab.root / ".toy.seqmon").unlink()
    desk = Desk(lab.desk.file, lab.root / "other", create=True, once=True)
    with closing(desk.ledger):
        desk.sync_plan()
    assert not desk.replay and not (lab.root / ".toy.seqmon").exists()


@posix
@pytest.mark.parametrize("how", ["overwritten", "replaced", "deleted"])
def test_a_record_that_changes_under_a_desk_is_never_used_again(lab, how):
    path = lab.desk.ledger.path
    if how == "overwritten":
        path.write_bytes((lab.root / "backup").read_bytes())
    elif how == "replaced":
        (lab.root / "backup").replace(path)
    else:
        path.unlink()
    for attempt in (lab.desk.guard, lab.desk.refresh, lab.scan, lab.scan, lab.restart):
        with pytest.raises(WrongRecord):
            attempt()


def test_after_a_restore_looks_wait_until_the_lost_decisions_are_made_again(lab, capsys):
    restore(lab)
    with pytest.raises(WrongRecord, match="lost the end.*1 of its decisions"):
        lab.restart()
    lines = recover(lab.desk.file, lab.root / "state", "the disk failed").lines
    assert "p2 was excluded" in lines[1]
    lab.restart()
    assert "record" in [letter.topic for letter in lab.letters]
    assert (lab.scan()["looks"], lab.n) == ([], 4)
    lab.exclude("p2", "fussy")
    lab.resume("all made again")
    assert lab.add(5, start=5)["stop"] and 2 not in lab.desk.state.members
    assert command(lab, capsys, "verify")[0] == 0
    assert "nothing to recover" in command(lab, capsys, "recover", "--reason", "again")[1]


def test_a_cut_off_tail_that_loses_the_stop_is_noticed_by_verify_too(tmp_path, capsys):
    lab = Lab(tmp_path)
    lab.add(5, 5.2, 4.9, 5.1)
    last = lab.desk.state.looks[-1].seq
    lab.desk.ledger._db.run("DROP TRIGGER events_no_delete")
    lab.desk.ledger._db.run("DELETE FROM events WHERE seq >= ?", last)
    lab.desk.refresh = lambda: None
    status, said = command(lab, capsys, "verify")
    assert status == 1 and "cut short" in said
    assert "the study stopped" in command(lab, capsys, "recover", "--reason", "cut")[1]


def test_with_no_backup_a_new_record_says_what_the_old_one_had(lab):
    lab.erase("p3", "withdrew")
    lab.desk.ledger.close()
    shutil.rmtree(lab.root / "state")
    with pytest.raises(SeqmonError, match="--reason"):
        recover(lab.desk.file, lab.root / "state", " ")
    lines = recover(lab.desk.file, lab.root / "state", "the laptop was stolen").lines
    assert "new record" in lines[0] and "was excluded" in lines[1]
    lab.restart()
    with pytest.raises(SeqmonError, match="has not been read"):
        lab.resume("in a hurry")
    assert (lab.scan()["looks"], lab.n) == ([], 4)
    with pytest.raises(SeqmonError, match="had excluded or erased p2, p3. Do that again"):
        lab.resume("in a hurry")
    lab.erase("p3", "withdrew")
    lab.exclude("p2", "as before")
    lab.include("p2", "it was another child who was fussy")
    lab.resume("all made again")
    assert lab.n == 3 and not lab.desk.state.recovering
    verified(lab)


def test_a_restore_that_loses_only_looks_goes_on_and_is_recorded_and_announced(tmp_path):
    lab = Lab(tmp_path)
    lab.add(1, -1, 2)
    lab.desk.ledger.backup(tmp_path / "backup")
    lab.add(-2, start=4)
    restore(lab)
    for _ in range(2):
        lab.restart()
    (event,) = kinds(lab, "record_recovered")
    assert "a look was taken" in event.lost[0] and [x.topic for x in lab.letters] == ["record"]
    assert lab.scan()["looks"]


@pytest.mark.parametrize("id", ["TOY", "toy-final"])
def test_a_new_id_in_the_same_study_file_starts_no_second_record(lab, id):
    if (lab.root / "state" / id).exists():
        pytest.skip("folder names ignore case here, so it is the same record")
    with pytest.raises(WrongRecord, match="none of its exclusions.*`study` id.* toy"):
        lab.edit(study=id)
    (lab.root / ".toy.seqmon").unlink()
    lab.restart()
    assert lab.n == 0


def test_nor_does_a_study_file_that_left_its_marker_behind_but_a_second_study_may(lab):
    (lab.root / "plans").mkdir()
    moved = lab.root / "plans" / "toy.yaml"
    text = lab.path.read_text(encoding="utf-8").replace("folder: in", "folder: ../in")
    moved.write_text(text.replace("study: toy", "study: other"), encoding="utf-8")
    Desk(load_study(moved), lab.root / "plans", create=True).ledger.close()
    lab.path.unlink()
    moved.write_text(text, encoding="utf-8")
    with pytest.raises(WrongRecord, match="already have a record"):
        Desk(load_study(moved), lab.root / "plans", create=True)


def test_an_erasure_leaves_no_name_in_the_account_of_a_recovery(lab):
    restore(lab)
    recover(lab.desk.file, lab.root / "state", "the disk failed")
    lab.restart()
    lab.erase("p2", "withdrew")
    recovered = next(event for event in lab.desk.events() if event.kind == "record_recovered")
    assert "[erased] was excluded" in recovered.lost[0]


def test_a_decision_on_a_stale_view_is_refused_only_if_its_subject_changed(tmp_path):
    lab = Lab(tmp_path)
    lab.add(1, 2)
    lab.write("p1.csv", rows("p1", 3))
    lab.scan()
    seen = lab.desk.state.seq
    lab.write("p1.csv", rows("p1", 30))
    lab.add(4, start=3)
    with pytest.raises(StaleView):
        lab.desk.execute(Accept(ids=("p1",), reason="recoded"), "Ann", seen)
    assert lab.person("p1")["score"] == 1
    lab.desk.execute(Exclude(ids=("p2",), reason="fussy"), "Ann", seen)
    assert lab.desk.state.decisions[-1].by == "Ann"
    with pytest.raises(StaleView):
        lab.desk.execute(Close(reason="enough"), "Bo", seen)


def test_an_amendment_is_of_the_edit_that_was_shown_and_can_be_tried_first(lab):
    lab.edit(stopping={"max_n": 20})
    shown, seq = lab.desk.file.plan.sha256, lab.desk.state.seq
    lab.desk.rehearse(Amend(reason="more money", sha256=shown))
    assert not lab.desk.refresh() and lab.desk.state.seq == seq
    lab.edit(stopping={"max_n": 200})
    for attempt in (lab.desk.rehearse, lab.desk.execute):
        with pytest.raises(SeqmonError, match="edited since"):
            attempt(Amend(reason="more money", sha256=shown))
