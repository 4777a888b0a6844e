"""Every hold says how to settle it, each way works, and a question ends with its cause."""

import subprocess
import sys
import time

import pytest

from monitor.errors import SeqmonError
from monitor.score.scoring import read_file
from monitor.study import files, reader, review
from monitor.study.commands.accept import Accept
from monitor.study.commands.exclude import Exclude
from monitor.study.commands.refuse import Refuse
from monitor.study.commands.ruling import Ruling
from monitor.study.questions import open_questions
from tests.support.lab import Lab, rows
from tests.support.records import everything_kept, verified

WIDE = {"value": ["new", "old"], "condition": None, "trials": 1}
CHILDREN = "p1,9,7\np2,8,7.5\np3,10,7\n"


def sheet(lab, *differences, without=()):
    numbered = enumerate(differences, 1)
    lab.write("all.csv", "".join(rows(f"p{n}", d) for n, d in numbered if n not in without))
    lab.scan()


def trouble(lab, kind):
    """Three count from a sheet; then the first gets a question, as a fourth arrives."""
    sheet(lab, 1, 2, 3)
    lab.write("p4.csv", rows("p4", 1))
    if kind == "changed":
        sheet(lab, -1, 2, 3)
    elif kind == "rows_gone":
        sheet(lab, 1, 2, 3, without=[1])
    elif kind == "clash":
        lab.write("again.csv", rows("p1", 7))
    elif kind == "unreadable":
        lab.write("all.csv", "p1,new,1O\np1,old,10\n" + rows("p2", 2) + rows("p3", 3))
    else:
        lab.write("all.csv", rows("p1", 1), header="id,type,tmie\n")
    lab.scan()


KINDS = ["changed", "rows_gone", "clash", "unreadable", "file_unreadable"]


@pytest.mark.parametrize("kind", KINDS)
def test_refusing_a_change_lets_the_look_go_on_with_the_old_scores(tmp_path, kind):
    lab = Lab(tmp_path)
    trouble(lab, kind)
    question = lab.question("p1")
    assert (question.cause, question.blocks_looks, lab.looks) == (kind, True, [])
    assert "seqmon" not in question.text
    lab.settle("all.csv" if kind == "file_unreadable" else "p1", "Keep the")
    assert lab.looks == [4] and lab.person("p1")["score"] == 1
    lab.restart()
    lab.scan()
    assert not lab.question("p1")
    verified(lab)


@pytest.mark.parametrize("kind", KINDS)
def test_every_way_that_is_offered_settles_the_question(tmp_path, kind):
    def troubled(name):
        (tmp_path / name).mkdir()
        lab = Lab(tmp_path / name)
        trouble(lab, kind)
        return lab

    ways = troubled("first").question("p1").ways
    assert len(ways) >= 2
    for number, way in enumerate(ways):
        lab = troubled(str(number))
        lab.settle("p1", way.label, **dict.fromkeys(way.asks, "p9"))
        lab.scan()
        assert not lab.question("p1"), way.label


@pytest.mark.parametrize("parts", [1, 2])
def test_a_file_can_be_given_to_another_participant_who_cannot_count_yet(tmp_path, parts):
    lab = Lab(tmp_path, data={"parts": parts})
    for name in "ab"[:parts]:
        lab.write(f"{name}.csv", rows("p1", ord(name)))
    lab.scan()
    lab.write("b.csv", "p1,new,1O\np1,old,10\n" if parts == 1 else rows("p1", 5))
    lab.scan()
    lab.settle("p1", "b.csv is another", new_id="p2")
    assert lab.question("p2").cause == ("unreadable" if parts == 1 else "parts")
    assert lab.counted == ["p1"] and not lab.question("p1")


def test_a_refusal_covers_one_change_only(tmp_path):
    lab = Lab(tmp_path)
    trouble(lab, "changed")
    lab.settle("p1", "Keep the")
    with pytest.raises(SeqmonError, match="no change to refuse"):
        lab.desk.execute(Refuse(ids=("p1",), reason="again"))
    sheet(lab, -1, 2, 3, 1)
    assert not lab.question("p1")
    sheet(lab, -2, 2, 3, 1)
    assert lab.question("p1").cause == "changed"


def test_a_refusal_outlasts_an_amendment(tmp_path):
    lab = Lab(tmp_path)
    trouble(lab, "changed")
    lab.settle("p1", "Keep the")
    lab.edit(data={"summary": "sum"})
    lab.amend("as registered")
    lab.scan()
    assert not lab.question("p1") and lab.person("p1")["score"] == 1


def test_whoever_a_new_release_reads_differently_becomes_a_pending_correction(
    tmp_path, monkeypatch
):
    lab = Lab(tmp_path)
    with monkeypatch.context() as earlier:
        earlier.setattr(files, "READER", 1)
        earlier.setattr(review, "READER", 1)

        def misread(plan, site, path, data, rulings):
            return read_file(plan, site, path, data.replace(b"p2,new,12", b"p2,new,19"), rulings)

        earlier.setattr(reader, "read_file", misread)
        sheet(lab, 1, 2, 3)
    lab.restart()
    lab.add(4, start=4)
    assert [(q.subject, q.cause) for q in open_questions(lab.desk.state)] == [
        ("p2", "read_differently")
    ]
    assert lab.person("p2")["score"] == 9 and not lab.looks
    lab.desk.execute(Accept(all_changed=True, reason="the upgrade"))
    assert lab.person("p2")["score"] == 2 and lab.looks == [4]


def test_rows_that_are_nobodys_are_announced_once_and_hold_nobody(tmp_path):
    lab = Lab(tmp_path, data=WIDE)
    for more in ("", "p4,5,4\n"):
        lab.write("a.csv", CHILDREN + ",6,2\n" + more, header="id,new,old\n")
        lab.scan()
    assert lab.question("a.csv").cause == "unowned_rows" and len(lab.counted) == 4
    assert lab.told.count("a.csv (") == 1


def test_a_refused_change_can_be_accepted_after_all(tmp_path):
    lab = Lab(tmp_path)
    trouble(lab, "changed")
    lab.settle("p1", "Keep the")
    lab.accept("p1", "the second coder was right")
    assert lab.person("p1")["score"] == -1


def test_all_changed_takes_corrections_and_nothing_else(tmp_path):
    lab = Lab(tmp_path)
    sheet(lab, 1, 2, 3)
    sheet(lab, 4, 5, 3, without=[3])
    arguments = ["accept", lab.path, "--all-changed", "--reason", "recoded"]
    subprocess.run(
        [sys.executable, "-m", "monitor", *arguments, "--state", tmp_path / "state"], check=True
    )
    lab.desk.refresh()
    assert [lab.person(id)["score"] for id in ("p1", "p2", "p3")] == [4, 5, 3]
    assert [question.subject for question in open_questions(lab.desk.state)] == ["p3"]
    with pytest.raises(SeqmonError, match="Nobody has changed"):
        lab.desk.execute(Accept(all_changed=True, reason="again"))


def test_one_wrong_id_among_several_changes_nothing(tmp_path):
    lab = Lab(tmp_path)
    lab.add(1, 2, 3)
    with pytest.raises(SeqmonError, match="no participant 'p7'"):
        lab.desk.execute(Exclude(ids=("p1", "p7"), reason="fussy"))
    lab.desk.execute(Exclude(ids=("p1", "P1", "p3"), reason="fussy"))
    assert lab.counted == ["p2"]


def test_mending_a_reused_id_and_renaming_its_file_leaves_no_question(tmp_path):
    lab = Lab(tmp_path)
    lab.add(1)
    lab.write("p1 (2).csv", rows("p1", 5))
    lab.scan()
    (lab.folder / "p1 (2).csv").unlink()
    lab.write("p2.csv", rows("p2", 5))
    assert lab.scan()["attention"] == [] and lab.counted == ["p1", "p2"]
    assert "exclude" not in lab.letters[-1].body


@pytest.mark.parametrize("end", ["Exclude", "Keep", "saved under another name"])
def test_a_missing_file_is_a_question_only_while_someone_counts_from_it(tmp_path, end):
    lab = Lab(tmp_path)
    lab.add(1, 2)
    (lab.folder / "p1.csv").unlink()
    lab.scan()
    assert lab.question("p1.csv").status == "missing" and not lab.question("p1.csv").blocks_looks
    if end in ("Exclude", "Keep"):
        lab.settle("p1.csv", end)
    else:
        lab.write("p1 final.csv", rows("p1", 1) + "\n")
    assert lab.scan()["attention"] == []


def test_a_ruling_covers_its_kind_in_later_files_and_needs_no_amendment(tmp_path):
    lab = Lab(tmp_path, data=WIDE)
    lab.write("a.csv", CHILDREN + "Mean,9,7.17\n", header="id,new,old\n")
    lab.scan()
    assert lab.counted == ["p1", "p2", "p3"]
    lab.settle("Mean", "not data")
    lab.write("b.csv", "p4,5,4\np5,7,3\nMean,6,3.5\n", header="id,new,old\n")
    assert lab.scan()["attention"] == []
    assert [person["id"] for person in lab.status()["participants"]] == lab.counted
    assert len(lab.counted) == 5 and len(lab.desk.state.plans) == 1
    verified(lab)
    lab.desk.execute(Ruling(withdraw="mean", reason="a slip"))
    assert lab.question("Mean")


def test_ruling_out_the_only_rows_of_someone_who_counts_excludes_them(tmp_path):
    lab = Lab(tmp_path, data=WIDE, stopping={"min_n": 9})
    lab.write("a.csv", CHILDREN + "Mean,9,7.17\n", header="id,new,old\n")
    lab.scan()
    lab.accept("Mean", "a slip")
    lab.desk.execute(Ruling(withdraw="mean", reason="undone"))
    lab.settle("Mean", "not data")
    assert lab.counted == ["p1", "p2", "p3"] and not open_questions(lab.desk.state)


def test_accepting_a_child_called_like_a_summary_counts_them_and_can_be_erased(tmp_path):
    lab = Lab(tmp_path, data=WIDE)
    lab.write("a.csv", "STDEV,8,6\n" + CHILDREN, header="id,new,old\n")
    lab.scan()
    lab.accept("STDEV", "their initials")
    assert lab.person("STDEV")["score"] == 2
    verified(lab)
    lab.erase("STDEV", "withdrew")
    assert b"stdev" not in everything_kept(lab).lower()


def test_a_cause_that_holds_most_files_is_told_once_and_locks_nothing(tmp_path):
    lab = Lab(tmp_path)
    for number in range(5):
        lab.write(f"p{number}.csv", rows(f"p{number}", number), header="id,type,looking\n")
    lab.write("pilot.csv", rows("pilot", 1))
    lab.scan()
    lab.restart()
    lab.scan()
    assert lab.told.count("data.value") == 1 and "p3.csv" not in lab.told
    assert lab.desk.state.locked is None and lab.question("pilot").cause == "plan_doubted"
    lab.edit(data={"value": "looking"})
    lab.scan()
    assert len(lab.counted) == 5
    assert [item["name"] for item in lab.status()["attention"]] == ["pilot.csv"]


def test_new_rows_under_an_erased_id_in_a_sheet_are_announced_but_not_at_each_save(tmp_path):
    lab = Lab(tmp_path, stopping={"min_n": 10})
    sheet(lab, 1, 2, 3)
    lab.erase("p3", "withdrew")
    lab.now = time.time() + 60
    sheet(lab, 1, 2)
    assert not lab.letters
    sheet(lab, 1, 2, 17)
    lab.now += 3 * 86400
    sheet(lab, 1, 2, 17, 4)
    assert lab.told.count("erased id") == 1
    sheet(lab, 1, 2, 17, 4, without=[3])
    sheet(lab, 1, 2, 9, 4)
    assert lab.told.count("erased id") == 2 and lab.counted == ["p1", "p2", "p4"]
