"""A family withdraws: nothing of theirs is kept, and everything else still holds."""

import threading
from pathlib import Path

import pytest

from monitor.daemon.study_file import Options
from monitor.daemon.supervisor import Daemon
from monitor.errors import SeqmonError
from monitor.record.free_text import Replacer
from monitor.study.commands.ruling import Ruling
from tests.support.lab import Lab, rows
from tests.support.receivers import until
from tests.support.records import DIFFERENCES, command, everything_kept, verified

THEIRS = rows("Zelda77", 4.40625)
BY_NAME = {"participant": {"filename": "{id}.csv"}}


def sheet(numbers):
    return "".join(rows(f"p{n}", DIFFERENCES[n]) for n in numbers)


def assert_gone(lab):
    """Now, and after the folder has been read again."""
    for _ in range(2):
        kept = everything_kept(lab).lower()
        assert b"zelda77" not in kept and b".40625" not in kept
        verified(lab)
        lab.restart()
        lab.scan()


def test_their_files_copies_and_mentions_go_and_the_looks_stand(tmp_path, capsys):
    lab = Lab(tmp_path, stopping={"boundaries": {"h0": "none", "h1": 1000}})
    lab.add(*DIFFERENCES[:4])
    lab.write("zelda77.csv", THEIRS)
    lab.write("zelda77 (copy).csv", THEIRS)
    lab.write("zelda77 notes.csv", "Zelda77 cried", header="")
    lab.add(*DIFFERENCES[4:6], start=5)
    lab.write("zelda77.csv", THEIRS + rows("Zelda77", 1))
    lab.scan()
    lab.exclude("p1", "Twin of ZELDA77")
    (lab.desk.directory / "report.html").write_text("Zelda77", encoding="utf-8")
    looks = lab.status()["looks"]
    status, said = command(lab, capsys, "erase", "zelda77", "--reason", "Zelda77's family asked")
    assert status == 0 and "recomputed: n = 7" in said and "zelda77.csv" in said
    assert_gone(lab)
    assert lab.status()["looks"] == looks and lab.n == 5
    assert lab.person("p1")["reason"] == "Twin of [erased]"
    assert (verified(lab).looks.recomputed, verified(lab).looks.erased) == (3, [7])


def test_a_shared_sheet_is_kept_without_them_and_goes_on_growing(tmp_path):
    lab = Lab(tmp_path)
    for text in (sheet([0]) + THEIRS, THEIRS + '"broken', sheet([0]) + THEIRS + sheet([1, 2])):
        lab.write("all.csv", text)
        lab.scan()
    lab.erase("Zelda77", "withdrawn")
    assert_gone(lab)
    lab.write("all.csv", sheet([0]) + THEIRS + sheet([1, 2, 3]))
    lab.scan()
    lab.edit(data={"transform": "log10"})
    lab.amend("logs")
    assert_gone(lab)
    assert lab.n == 4 and verified(lab).scores == 8


def test_a_sheet_that_held_only_them_stays_open_to_others(tmp_path):
    lab = Lab(tmp_path)
    lab.write("all.csv", THEIRS)
    lab.scan()
    lab.erase("Zelda77", "withdrawn")
    lab.write("all.csv", THEIRS + sheet([0, 1]))
    lab.scan()
    assert_gone(lab)
    assert lab.n == 2


def test_a_row_of_means_does_not_make_their_file_a_shared_one(tmp_path):
    lab = Lab(tmp_path)
    lab.write("Zelda77.csv", THEIRS + "Mean,new,14.40625\n")
    lab.add(1)
    with pytest.raises(SeqmonError, match="may be a summary"):
        lab.erase("Zelda77", "withdrawn")
    lab.desk.execute(Ruling(ids=("Mean",), not_data=True, reason="a summary"))
    assert not any("remains" in line for line in lab.erase("Zelda77", "withdrawn").lines)
    assert_gone(lab)


def test_their_roster_line_is_not_taken_in_again(tmp_path):
    lab = Lab(tmp_path, data={"roster": {"file": "roster.csv", "id": "id", "exclude": "why"}})
    lab.write("roster.csv", "Zelda77,\np1,\n", header="id,why\n")
    lab.write("a.csv", THEIRS)
    lab.add(1)
    lab.erase("Zelda77", "withdrawn")
    assert_gone(lab)
    assert lab.n == 1


def test_their_file_under_a_new_name_does_not_count(tmp_path):
    lab = Lab(tmp_path, data=BY_NAME)
    lab.write("Zelda77.csv", THEIRS)
    lab.add(1)
    lab.erase("Zelda77", "withdrawn")
    assert_gone(lab)
    (lab.folder / "Zelda77.csv").rename(lab.folder / "withdrawn.csv")
    lab.scan()
    assert lab.n == 1 and "erased participant" in lab.person("withdrawn")["reason"]


@pytest.mark.parametrize("second_file", ["first.csv", "second.csv"])
@pytest.mark.parametrize("gone", ["twin", "other"])
def test_of_two_children_tested_under_one_id_only_one_goes(tmp_path, gone, second_file):
    lab, differences = Lab(tmp_path), {"twin": 1, "other": 1} | {gone: 4.40625}
    lab.write("first.csv", rows("twin", differences["twin"]))
    lab.scan()
    lab.write(second_file, rows("twin", differences["other"]))
    lab.scan()
    lab.accept("twin", "id reused", second_file, "other")
    lab.erase(gone, "withdrawn")
    assert_gone(lab)
    assert [p["score"] for p in lab.status()["participants"] if p["score"]] == [1]


def test_rows_as_participants_keep_their_numbers(tmp_path):
    data = {"participant": {"row": True}, "value": ["new", "old"], "condition": None}
    lab = Lab(tmp_path, data=data)
    lab.write("wide.csv", "11,10\n14.40625,10\n12,10\n", header="new,old\n")
    lab.scan()
    lab.erase("2", "withdrawn")
    lab.write("wide.csv", "11,10\n14.40625,10\n12,10\n13,10\n", header="new,old\n")
    lab.scan()
    assert_gone(lab)
    assert [lab.person(id)["score"] for id in "134"] == [1, 2, 3]


def test_another_s_cells_stay_as_they_are_though_one_is_spelt_like_the_erased_id(tmp_path):
    data = {"roster": {"file": "log.tsv", "id": "id"}, "require": {"old enough": "months > 11"}}
    lab = Lab(tmp_path, data=data)
    lab.write("log.tsv", "12\t13\n13\t12\n", header="id\tmonths\n")
    lab.write("all.csv", rows("12", 1) + rows("13", 2))
    lab.scan()
    lab.erase("12", "withdrawn")
    assert lab.n == 1 and float(lab.desk.state.order[1].roster.columns["months"]) == 12
    verified(lab)


def test_an_amendment_reads_the_lab_s_sheet_before_it_locks_the_record(tmp_path, monkeypatch):
    lab, locked = Lab(tmp_path), []
    lab.write("all.csv", (THEIRS + sheet([0])).replace("\n", ",1\n"), "id,type,time,valid\n")
    lab.scan()
    lab.erase("Zelda77", "withdrawn")
    lab.edit(data={"keep": {"valid": 1}})
    read = Path.read_bytes

    def watched(path):
        if path.parent == lab.folder:
            locked.append(lab.desk.ledger._db._connection.in_transaction)
        return read(path)

    monkeypatch.setattr(Path, "read_bytes", watched)
    lab.amend("only valid trials")
    assert lab.n == 1 and set(locked) == {False}


def test_names_are_replaced_whole_and_quantities_are_left_alone():
    replace = Replacer({"M1": "x", "M1_b": None, "12": "x"})
    assert replace("m1, M10, M1_b, sub-M1.csv") == "x, M10, M1_b, sub-x.csv"
    assert replace("12: 12 of 18 rows; n = 12; BF 3.12") == "x: 12 of 18 rows; n = 12; BF 3.12"


def test_a_running_daemon_forgets_them_too(tmp_path):
    lab = Lab(tmp_path, notify=None, scan_seconds=0.2, stopping={"max_n": 20, "min_n": 20})
    lab.write("all.csv", THEIRS + sheet([0]))
    lab.write("zelda77 notes.csv", "Zelda77 cried", header="")
    daemon = Daemon(lambda: [lab.path], Options(tmp_path / "state"))
    daemon.prepare()
    (thread := threading.Thread(target=daemon.run)).start()
    try:
        until(lambda: lab.desk.refresh() and lab.n == 2)
        lab.erase("Zelda77", "withdrawn")
        lab.write("all.csv", THEIRS + sheet([0, 1, 2]))
        until(lambda: (lab.desk.refresh(), lab.n)[1] == 3)
    finally:
        daemon.ending.set()
        thread.join()
    assert_gone(lab)
