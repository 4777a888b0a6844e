"""Decisions, `verify`, `export` and `backup`, as typed."""

import csv
import io
import re
import shutil
import zipfile

import pytest

from monitor.record.audit.verify import Difference, verify
from monitor.record.ledger.store import RECORD
from tests.support.lab import Lab, rows
from tests.support.records import DIFFERENCES, command, verified


@pytest.fixture
def lab(tmp_path):
    made = Lab(tmp_path, stopping={"boundaries": {"h0": "1/5", "h1": 2}})
    for number, difference in enumerate(DIFFERENCES):
        made.write(f"Kid{number}x.csv", rows(f"Kid{number}x", difference))
    assert made.scan()["stop"]["outcome"] == "h1"
    return made


def contents(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_each_decision_says_what_it_changed_and_is_signed(tmp_path, capsys):
    lab = Lab(tmp_path, blind=True, settle_seconds=600)

    def decide(expected, *words):
        status, said = command(lab, capsys, *words, "--reason", "because")
        assert status == 0 and expected in said, said
        assert lab.desk.state.decisions[-1].reason == "because"

    decide("SHA-256", "register")
    lab.add(1, 2)
    decide("p1", "accept", "p1")
    decide("p1", "exclude", "p1")
    decide("p1", "include", "p1")
    lab.edit(stopping={"max_n": 20})
    decide("amended", "amend")
    decide("unblinded", "unblind")
    decide("STOP", "close")
    decide("resumed", "resume")
    verified(lab)


@pytest.mark.parametrize(
    "words",
    [
        ["exclude", "nobody", "--reason", "x"],
        ["erase", "nobody", "--reason", "x"],
        ["exclude", "Kid1x"],
        ["erase", "Kid1x", "--reason", " "],
        ["exclude", "--reason", "x"],
        ["include", "Kid1x", "--reason", "x"],
        ["accept", "Kid1x", "--reason", "x"],
        ["register"],
        *([name, "--reason", "x"] for name in ("amend", "resume", "close", "unblind")),
        ["verify", "--head", "0123456789abcdef"],
        ["verify", "--head", "what"],
        ["export", "-o", "no/such/folder.zip"],
    ],
)
def test_an_impossible_request_is_refused_and_changes_nothing(lab, capsys, words):
    before = lab.desk.ledger.path.read_bytes()
    status, said = command(lab, capsys, *words)
    assert status in (1, 2) and said.strip()
    assert lab.desk.ledger.path.read_bytes() == before


def test_verify_knows_the_hash_in_a_message_and_changes_nothing(lab, capsys):
    head = lab.letters[-1].body.split()[-1]
    lab.exclude("Kid1x", "fussy")
    before = lab.desk.ledger.path.read_bytes()
    status, said = command(lab, capsys, "verify", "--head", head)
    assert status == 0 and "Scores reproduced from them: 8" in said
    assert lab.desk.ledger.path.read_bytes() == before


@pytest.mark.parametrize("data", [None, b"id,type,time\nKid2x,new,99\nKid2x,old,1\n"])
def test_verify_names_a_stored_file_that_was_swapped_or_lost(lab, capsys, data):
    seq = lab.desk.state.files[3].versions[0]
    lab.desk.ledger.versions.drop([seq])
    if data:
        lab.desk.ledger.versions.put(seq, data)
    status, said = command(lab, capsys, "verify")
    assert status == 1 and f"event {seq}: the stored copy of Kid2x.csv" in said


@pytest.mark.parametrize(
    ("kind", "forge", "finding"),
    [
        ("scores_accepted", {"reading": {"rows": 2, "scores": [[9, [], []]]}}, "Kid0x"),
        ("look", {"ln_bf10": [0.5]}, "Bayes factor recorded at n = 4"),
        ("look", {"joined": [1, 3, 4, 5]}, "first 4 in order"),
        ("look", {"n": 5}, "no look was due"),
        ("stopped", {"outcome": "h0"}, "stop does not follow"),
    ],
)
def test_a_forged_history_fails_even_if_its_chain_holds(lab, kind, forge, finding):
    events = lab.desk.ledger.events()
    next(event for event in events if event.kind == kind).stamp(**forge)
    with pytest.raises(Difference, match=finding):
        verify(events, lab.desk.ledger.versions)


def test_an_archive_names_nobody_is_safe_in_a_spreadsheet_and_verifies(lab, capsys):
    lab.exclude("Kid1x", "=SUM(A1) like kid2x in Kid3x.csv")
    path = lab.root / "out.zip"
    assert command(lab, capsys, "export", "--reasons", "-o", path)[0] == 0
    files = contents(path)
    # A random salt can spell anything.
    everything = re.sub(rb'"salt":"[^"]*"', b"", b"".join(files.values())).lower()
    assert b"kid" not in everything and lab.root.name.encode() not in everything
    scores = list(csv.DictReader(io.StringIO(files["scores.csv"].decode("utf-8-sig"))))
    assert [float(row["score"]) for row in scores] == DIFFERENCES
    assert scores[1]["reason"] == "'=SUM(A1) like anon-3 in file-4"
    assert command(lab, capsys, "verify", "--head", lab.desk.state.head, target=path)[0] == 0


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("scores.csv", b"-1.25", b"1.25"),
        ("events.jsonl", b"-1.25", b"1.25"),
        ("events.jsonl", b'"seq"', b""),
        ("plans/plan-1.yaml", b"max_n: 10", b"max_n: 11"),
        ("files/*Kid1x.csv", b"8.75", b"9.75"),
    ],
)
def test_an_edit_of_an_unpacked_archive_is_found(lab, capsys, name, old, new):
    path, folder = lab.root / "out.zip", lab.root / "unpacked"
    command(lab, capsys, "export", "--raw", "-o", path)
    shutil.unpack_archive(path, folder)
    assert "reproduced from them: 8" in command(lab, capsys, "verify", target=folder)[1]
    (file,) = folder.glob(name)
    file.write_bytes(file.read_bytes().replace(old, new))
    assert command(lab, capsys, "verify", target=folder)[0] == 1


@pytest.mark.parametrize("options", [[], ["--ids"], ["--raw"]])
def test_an_archive_has_the_history_but_no_typed_reason_unless_asked(tmp_path, capsys, options):
    lab = Lab(tmp_path, data={"roster": {"file": "log.tsv", "id": "id", "exclude": "why"}})
    log = "".join(f"p{n}\t\n" for n in range(1, 5))
    lab.write("log.tsv", log, "id\twhy\n")
    lab.add(1, -1, 2, -2)
    lab.write("log.tsv", log.replace("p3\t", "p3\tOtitis"), "id\twhy\n")
    lab.add(7)
    lab.accept("p1", "Otitis, so Ann coded it again")
    lab.exclude("p2", "Otitis")
    lab.close("Otitis everywhere")
    path = lab.root / "out.zip"
    assert command(lab, capsys, "export", *options, "-o", path)[0] == 0
    files = contents(path)
    assert b"Otitis" not in b"".join(files.values())
    history = list(csv.DictReader(io.StringIO(files["history.csv"].decode("utf-8-sig"))))
    assert {"roster_excluded", "excluded", "closed"} <= {row["kind"] for row in history}
    corrected = next(row for row in history if row["kind"] == "corrected")
    assert [corrected[name] for name in ("after_look", "before", "after")] == ["4", "1.0", "7.0"]
    assert command(lab, capsys, "verify", target=path)[0] == 0
    command(lab, capsys, "export", *options, "--reasons", "-o", path)
    assert contents(path)["history.csv"].count(b"Otitis") == 4
    assert command(lab, capsys, "verify", target=path)[0] == 0


def test_a_blind_study_is_not_exported(tmp_path, capsys):
    lab = Lab(tmp_path, blind=True)
    lab.add(*DIFFERENCES[:4])
    status, said = command(lab, capsys, "export", "-o", tmp_path / "out.zip")
    assert status == 1 and "blind" in said and not list(tmp_path.glob("*out.zip*"))


def test_a_backup_restores_the_study_and_the_folder_brings_it_up_to_date(lab, capsys):
    copy, stop = lab.root / "copy.sqlite", lab.status()["stop"]
    assert command(lab, capsys, "backup", "-o", copy)[0] == 0
    assert command(lab, capsys, "backup", "-o", copy)[0] == 1
    lab.add(1)
    lab.desk.ledger.close()
    shutil.copy(copy, lab.desk.directory / RECORD)
    lab.restart()
    assert lab.n == 8 and lab.scan()["stop"] == stop and lab.n == 9
    verified(lab)
