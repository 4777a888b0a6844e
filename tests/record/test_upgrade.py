"""A study that release 0.1.0 began goes on under this one, with its own study file."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import yaml

from monitor.plan.load import load_study
from monitor.record.audit.archive import verify_archive
from monitor.record.audit.verify import Difference, verify, verify_record
from monitor.record.desk import Desk
from monitor.record.ledger.database import Database
from monitor.record.ledger.store import LedgerError
from monitor.study.commands.exclude import Exclude
from tests.support.lab import Lab
from tests.support.records import command, load_fixture

RELEASE = Path(__file__).with_name("release_0_1")
HEADER = "word,type,time\n"


@pytest.fixture
def root(tmp_path):
    """The last row of p2.csv begins with the word `count`. 0.1.0 took it for a summary."""
    shutil.copytree(RELEASE / "in", tmp_path / "in", copy_function=shutil.copyfile)
    shutil.copy(RELEASE / "toy.yaml", tmp_path)
    load_fixture(RELEASE / "record.sql", tmp_path)
    return tmp_path


def upgraded(root):
    return Lab(root, **yaml.safe_load((root / "toy.yaml").read_text(encoding="utf-8")))


def format_of(root):
    with closing(sqlite3.connect(root / "state" / "toy" / "record.sqlite")) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


def test_reading_an_old_record_changes_nothing_and_its_plan_keeps_its_hash(root):
    before = (root / "state" / "toy" / "record.sqlite").read_bytes()
    desk = Desk(load_study(root / "toy.yaml"), root / "state")
    with closing(desk.ledger):
        assert desk.state.plans[-1].sha256 == desk.file.plan.sha256
        assert verify_record(desk.ledger).looks.recomputed == 1
        assert desk.ledger.outbox.reached() == {}
    assert desk.ledger.path.read_bytes() == before


def test_the_first_write_migrates_all_or_nothing(root, monkeypatch):
    run = Database.run

    def failing(self, sql, *values):
        if sql == "PRAGMA user_version = 2":
            raise LedgerError("the power went")
        return run(self, sql, *values)

    desk = Desk(load_study(root / "toy.yaml"), root / "state")
    with closing(desk.ledger):
        history = desk.events()
        with monkeypatch.context() as patch, pytest.raises(LedgerError, match="power"):
            patch.setattr(Database, "run", failing)
            desk.sync_plan()
        assert format_of(root) == 1
        desk.sync_plan()
        assert format_of(root) == 3 and desk.events()[: len(history)] == history


def test_whoever_is_now_read_differently_keeps_their_score_and_the_next_look_waits(root):
    lab = upgraded(root)
    lab.write("p6.csv", "dog,new,12\ncat,old,10\n", HEADER)
    lab.scan()
    assert [lab.person(id)["score"] for id in ("p1", "p2", "p3")] == [1.5, -1.25, 2.5]
    assert (lab.looks, lab.n, lab.desk.state.pending_edit) == ([4], 5, None)
    assert [lab.desk.state.participants[p].id for p in lab.desk.state.blocking] == ["p2"]
    lab.write("p2.csv", "dog,new,8.75\ncat,old,10\nsock,new,14.75\n", HEADER)
    lab.scan()
    lab.accept("p2", "the last row is a trial")
    assert (lab.person("p2")["score"], lab.looks) == (1.75, [4, 5])


def test_a_decision_made_before_the_first_scan_knows_the_new_reading_too(root):
    desk = Desk(load_study(root / "toy.yaml"), root / "state")
    with closing(desk.ledger):
        desk.execute(Exclude(ids=("p1",), reason="fussy"))
        assert [desk.state.participants[p].id for p in desk.state.blocking] == ["p2"]


def test_verify_tells_another_reading_from_tampering(root, capsys):
    lab = upgraded(root)
    status, said = command(lab, capsys, "verify")
    assert status == 0 and "reads differently: p2\n" in said
    seq = lab.desk.state.files[lab.desk.state.by_path["", "p2.csv"]].versions[0]
    lab.desk.ledger.versions.put(seq, HEADER.encode() + b"dog,new,8.75\ncat,old,10\n")
    status, said = command(lab, capsys, "verify")
    assert status == 1 and "stored copy of p2.csv is not the one that was read" in said


def test_a_new_score_cannot_pass_for_one_of_an_earlier_release(tmp_path):
    lab = Lab(tmp_path)
    lab.add(1)
    events = lab.desk.events()
    accepted = next(event for event in events if event.kind == "scores_accepted")
    accepted.stamp(reader=1, reading={"rows": 2, "scores": [[9, [], []]]})
    with pytest.raises(Difference, match="earlier release"):
        verify(events, lab.desk.ledger.versions)


@pytest.mark.parametrize(("name", "differently"), [("anonymous.zip", []), ("raw.zip", ["p2"])])
def test_its_archives_still_verify(name, differently):
    audit = verify_archive(RELEASE / name)
    assert (audit.looks.recomputed, audit.read_differently) == (1, differently)
