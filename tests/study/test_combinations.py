"""Rules that are each right alone must stay right together."""

import re

import pytest

from monitor.daemon.delivery.summary import summarise
from monitor.errors import SeqmonError
from monitor.record.audit.verify import verify_record
from tests.support.lab import Lab, rows

BY_ROW = {"participant": {"row": True}, "value": ["new", "old"], "condition": None}


def scores(lab):
    return {p["id"]: p["score"] for p in lab.status()["participants"] if p["counts"]}


def rescore(lab, summary="median"):
    lab.edit(data={"summary": summary})
    lab.amend("A reviewer asked")
    lab.scan()
    verify_record(lab.desk.ledger)


def overwritten(root):
    lab = Lab(root)
    lab.add(1, 2)
    lab.write("p1.csv", rows("p1", 7))
    lab.scan()
    lab.accept("p1", "Another child", new_id="p3")
    return lab


def test_a_child_whose_file_was_overwritten_survives_amendments(tmp_path):
    lab = overwritten(tmp_path)
    for summary in ("median", "sum"):
        rescore(lab, summary)
        assert scores(lab) == {"p1": 1, "p2": 2, "p3": 7}
        assert lab.person("p1")["reason"] is None


def test_a_file_can_be_overwritten_by_a_third_child(tmp_path):
    lab = overwritten(tmp_path)
    lab.write("p1.csv", rows("p1", 9))
    lab.scan()
    lab.accept("p3", "Yet another", new_id="p4")
    rescore(lab)
    assert scores(lab) == {"p1": 1, "p2": 2, "p3": 7, "p4": 9}


def test_an_overwritten_child_is_never_rescored_from_anothers_rows(tmp_path):
    lab = overwritten(tmp_path)
    lab.erase("p3", "Withdrawn")
    with pytest.raises(SeqmonError, match="p1 counts with are no longer stored"):
        rescore(lab)
    assert scores(lab) == {"p1": 1, "p2": 2}


def test_the_new_id_can_be_written_into_the_file_after_accept_as(tmp_path):
    lab = overwritten(tmp_path)
    lab.write("p1.csv", rows("p3", 7))
    lab.scan()
    assert lab.person("p3")["reason"] is None
    rescore(lab)
    assert scores(lab) == {"p1": 1, "p2": 2, "p3": 7}


def test_a_reused_id_in_two_parts_counts_with_both(tmp_path):
    lab = Lab(tmp_path, data={"parts": 2})
    for names, differences in (("ab", (1, 3)), ("cd", (5, 9))):
        for name, difference in zip(names, differences, strict=True):
            lab.write(f"{name}.csv", rows("p1", difference))
        lab.scan()
    with pytest.raises(SeqmonError, match="more than its 2"):
        lab.accept("p1", "Half of them", "c.csv")
    with pytest.raises(SeqmonError, match="count twice"):
        lab.accept("p1", "The wrong file", "a.csv", "p2")
    lab.accept("p1", "Another child", "c.csv", "p2")
    assert lab.person("p2")["status"] == "waiting"
    lab.accept("p1", "Another child", "d.csv", "p2")
    assert scores(lab) == {"p1": 2, "p2": 7}


def sheet(lab, *differences):
    lab.write("all.csv", "".join(f"{10 + d},10\n" for d in differences), "new,old\n")
    lab.scan()


def test_accepting_a_sheet_with_a_row_deleted_counts_nobody_twice(tmp_path):
    lab = Lab(tmp_path, data=BY_ROW)
    sheet(lab, 1, 2, 3)
    sheet(lab, 1, 3)
    assert lab.file("all.csv")["status"] == "held"
    assert "rows are the only ids" in lab.file("all.csv")["reason"]
    lab.accept(None, "Row 2 was a test run", "all.csv")
    assert scores(lab) == {"1": 1, "2": 3}
    assert lab.person("3")["status"] == "excluded"
    sheet(lab, 1, 3, 5)
    assert scores(lab) == {"1": 1, "2": 3, "3": 5}
    verify_record(lab.desk.ledger)


@pytest.mark.parametrize("leave_out", [Lab.exclude, Lab.erase])
def test_a_row_that_is_left_out_never_passes_that_on_to_the_next(tmp_path, leave_out):
    lab = Lab(tmp_path, data=BY_ROW, stopping={"min_n": 9})
    sheet(lab, 1, 2, 3, 4)
    leave_out(lab, "2", "Withdrawn")
    sheet(lab, 1, 3, 4, 5)
    with pytest.raises(SeqmonError, match="back in their places"):
        lab.accept(None, "Tidied", "all.csv")
    assert scores(lab) == {"1": 1, "3": 3, "4": 4}


def test_editing_an_excluded_row_does_not_hold_later_rows(tmp_path):
    lab = Lab(tmp_path, data=BY_ROW)
    sheet(lab, 1, 2)
    lab.exclude("1", "Fussy")
    sheet(lab, 0, 2, 3)
    assert scores(lab) == {"2": 2, "3": 3}


@pytest.mark.parametrize(("days", "by_path"), [("1234", False), ("1233", True), ("123 ", True)])
def test_a_stop_says_when_the_order_column_left_the_order_open(tmp_path, days, by_path):
    lab = Lab(tmp_path, data={"order": "day"}, stopping={"min_n": 3, "max_n": 4})
    for number, day in enumerate(days):
        text = rows(f"p{number}", number).replace("\n", f",{day}\n")
        lab.write(f"p{number}.csv", text, "id,type,time,day\n")
    assert lab.scan()["stop"]["backlog"] is by_path


def test_a_roster_without_an_order_column_does_not_reorder_a_sheet(tmp_path):
    lab = Lab(tmp_path, data={"roster": {"file": "r.csv", "id": "id"}})
    lab.write("r.csv", "ann\nbob\n", "id\n")
    lab.write("sheet.csv", rows("bob", 1) + rows("ann", 2))
    lab.scan()
    assert list(scores(lab)) == ["bob", "ann"]


def stopped(root):
    lab = Lab(root, stopping={"boundaries": {"h0": "none", "h1": 5}})
    lab.add(5, 5.1, 4.9, 5.2)
    lab.add(5, start=5)
    return lab


def test_an_extension_that_stops_at_once_does_not_say_continue(tmp_path):
    lab = stopped(tmp_path)
    lab.edit(stopping={"max_n": 20})
    lab.resume("More power")
    assert len(lab.status()["stops"]) == 2
    assert not [letter for letter in lab.letters if "Continue testing" in letter.body]


def test_resuming_withdraws_reminders_that_the_study_has_ended(tmp_path):
    lab = stopped(tmp_path)
    lab.edit(stopping={"min_n": 8})
    lab.resume("More power")
    assert [x.topic for x in lab.letters if x.topic != "plan"] == ["stop", "resume"]


def test_a_summary_of_notices_carries_the_record_head(tmp_path):
    lab = Lab(tmp_path)
    for number in range(8):
        lab.write(f"{number}.csv", f"{number},new,1\n")
        lab.scan()
    title, body = summarise(lab.letters, False, "toy")
    assert body.endswith(f"Record head {lab.desk.state.head}")
    assert len(title + body) < 1000


def stored(lab):
    return b"".join(path.read_bytes() for path in lab.desk.directory.iterdir())


def test_someone_whose_only_file_is_unreadable_can_be_erased(tmp_path):
    lab = Lab(tmp_path)
    lab.write("Zelda7.csv", "Zelda7,98765\n", "wrong,columns\n")
    lab.add(1)
    with pytest.raises(SeqmonError, match="no participant"):
        lab.erase("csv", "A slip")
    assert "  the file Zelda7.csv in the lab folder" in lab.erase("zelda7", "Withdrawn").lines
    lab.scan()
    assert b"elda7" not in stored(lab)
    assert verify_record(lab.desk.ledger).versions == 1


def test_an_erased_file_stays_out_when_it_is_renamed(tmp_path):
    lab = Lab(tmp_path, data={"participant": {"filename": "{id}.csv"}})
    lab.write("Zelda7.csv", rows("x", 3))
    lab.add(1)
    lab.erase("Zelda7", "Withdrawn")
    (lab.folder / "Zelda7.csv").rename(lab.folder / "Zelda7_withdrawn.csv")
    lab.write("Link8.csv", rows("x", 3))
    lab.scan()
    assert b"Zelda7" not in stored(lab)
    assert lab.person("Link8")["status"] == "held"


def test_an_amendment_can_use_another_column_of_a_sheet_after_an_erasure(tmp_path):
    lab = Lab(tmp_path)
    header = "id,type,time,recoded\n"
    for name, ids in (("all.csv", ["ann", "Zelda7"]), ("bob.csv", ["bob"])):
        lab.write(name, "".join(f"{x},new,11,15\n{x},old,10,10\n" for x in ids), header)
    lab.scan()
    lab.erase("Zelda7", "Withdrawn")
    lab.edit(data={"value": "recoded"})
    lab.folder.rename(tmp_path / "away")
    with pytest.raises(SeqmonError, match="only some columns of all.csv"):
        lab.amend("Recoded")
    assert scores(lab) == {"ann": 1, "bob": 1}
    (tmp_path / "away").rename(lab.folder)
    lab.amend("Recoded")
    assert scores(lab) == {"ann": 5, "bob": 5}
    assert [p.accepted and p.accepted.scores[0].value for p in lab.desk.original().order] == [1, 1]
    assert verify_record(lab.desk.ledger).scores == 4
    versions = lab.desk.ledger.versions
    assert not any(b"Zelda7" in versions.get(seq) for seq in versions.seqs())


def test_erase_names_the_copies_of_a_shared_sheet(tmp_path):
    lab = Lab(tmp_path)
    for name in ("all.csv", "backup.csv"):
        lab.write(name, rows("ann", 1) + rows("bob", 2))
    lab.scan()
    told = "\n".join(lab.erase("ann", "Withdrawn").lines)
    assert re.findall(r"their rows in (\S+)", told) == ["all.csv", "backup.csv"]
