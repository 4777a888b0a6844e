"""A file is believed only once it is written, whatever its date says."""

import os
import time

import pytest

from monitor.daemon import cycle
from monitor.daemon.folders import earlier, folder, sites
from monitor.daemon.study_file import Options
from monitor.daemon.worker import Worker
from tests.support.daemons import Room

SHEET = {"files": "*.csv", "participant": "id", "value": "x", "trials": 1}
ONE_SAMPLE = {
    "test": "one-sample",
    "against": 0,
    "alternative": "two-sided",
    "prior": {"family": "cauchy", "scale": "medium"},
}
THREE, DAYS = "id,x\na,3\nb,3.2\nc,2.9\n", 3 * 86400


class Study(Room):
    """A worker whose cycles the test runs, on a clock that only the test moves."""

    def __init__(self, root, monkeypatch, **data):
        data = {key: value for key, value in (SHEET | data).items() if value}
        super().__init__(root, data=data, analysis=ONE_SAMPLE, settle_seconds=600)
        self.now, self.worker = time.time(), None
        monkeypatch.setattr(time, "time", lambda: self.now)
        monkeypatch.setattr(folder, "STILL", 1.0)
        monkeypatch.setattr(sites.Watch, "follow", lambda *arguments: None)
        for module in (cycle, folder, sites):
            monkeypatch.setattr(module, "steady", lambda: self.now)
        self._scanned = None
        monkeypatch.setattr(earlier, "last_scan", lambda directory: self._scanned)

    def write(self, name, text, age=0, encoding="utf-8"):
        (self.folder / name).write_bytes(text.encode(encoding))
        os.utime(self.folder / name, (self.now - age,) * 2)

    def wait(self, seconds):
        """A cycle now and one after so long."""
        self.worker = self.worker or Worker(self.file, Options())
        for pause in (0.2, seconds):
            self.now += pause
            self.worker.cycle()
            self._scanned = self.now
        assert self.worker.condition().state == "monitored"

    def stop(self):
        if self.worker:
            self.worker.close_record()
            self.worker.close(0, flush=False)
            self.worker = None

    def score(self, id):
        return self.ask(
            lambda desk: next(p for p in desk.state.order if p.id == id).accepted.scores[0].value
        )

    @property
    def looks(self):
        return self.ask(lambda desk: [look.n for look in desk.state.looks])


@pytest.fixture
def study(tmp_path, monkeypatch):
    made = []
    yield lambda **data: made.append(Study(tmp_path, monkeypatch, **data)) or made[0]
    made[0].stop()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_number_cut_off_by_a_pause_is_not_used(study, encoding):
    lab = study()
    lab.wait(1)
    lab.write("d.csv", "id,x\nd,16", encoding=encoding)
    lab.wait(50)
    assert lab.counted == []
    lab.write("d.csv", "id,x\nd,1650\n", encoding=encoding)
    lab.wait(2)
    assert lab.score("d") == 1650


def test_a_last_line_without_an_end_counts_after_a_minute_however_often_seqmon_restarts(study):
    lab = study()
    lab.wait(1)
    lab.write("d.csv", "id,x\nd,16")
    for _ in range(3):
        lab.stop()
        lab.wait(18)
        assert lab.counted == []
    lab.stop()
    lab.wait(18)
    assert lab.score("d") == 16


def test_such_a_sheet_loses_no_row_and_has_its_finished_rows_read_at_once(study):
    lab = study()
    lab.write("x.csv", "id,x\na,3\nb,-3", age=DAYS)
    lab.wait(1)
    assert lab.counted == ["a", "b"]
    lab.write("x.csv", "id,x\na,3\nb,-3\nc,1\nd,2")
    lab.wait(2)
    assert lab.counted == ["a", "b", "c"]
    lab.wait(60)
    (lab.folder / "x.csv").rename(lab.folder / "y.csv")
    lab.wait(2)
    assert lab.counted == ["a", "b", "c", "d"]
    assert lab.ask(lambda desk: [(f.path, f.status) for f in desk.state.files.values()]) == [
        ("y.csv", "read")
    ]


def test_a_look_waits_while_a_members_last_line_is_being_corrected(study):
    lab = study()
    lab.write("x.csv", THREE, age=DAYS)
    lab.wait(1)
    lab.write("x.csv", THREE.replace("2.9\n", "-2.9"))
    lab.write("d.csv", "id,x\nd,3.1\n")
    for seconds in (2, 30, 40):
        lab.wait(seconds)
        assert lab.looks == []


def test_nobody_counts_while_an_edit_of_the_roster_cannot_be_read(study):
    lab = study(roster={"file": "log.tsv", "id": "id", "exclude": "why"})
    log = "id\twhy\na\t\nb\t\nc\t\n"
    lab.write("log.tsv", log, age=DAYS)
    lab.write("x.csv", THREE, age=DAYS)
    lab.wait(1)
    lab.write("log.tsv", log + "d\tfussy")
    lab.write("d.csv", "id,x\nd,3.1\n")
    for seconds in (2, 30, 40):
        lab.wait(seconds)
        assert (lab.counted, lab.looks) == (["a", "b", "c"], [])
    assert lab.ask(lambda desk: desk.state.participants[4].status) == "excluded"


@pytest.mark.parametrize("restart", [False, True])
def test_a_file_that_appears_is_no_older_than_the_last_scan(study, restart):
    lab = study(trials=None)
    lab.write("x.csv", THREE, age=DAYS)
    lab.wait(1)
    assert lab.counted == ["a", "b", "c"]
    lab.write("d.csv", "id,x\nd,3.1\n", age=3600)
    for seconds, count in ((2, 3), (300, 3), (310, 4)):
        if restart:
            lab.stop()
        lab.wait(seconds)
        assert len(lab.counted) == count


def test_old_files_count_at_once_when_the_study_file_first_covers_them(study):
    lab = study(trials=None, files="*.txt")
    lab.write("x.csv", THREE, age=DAYS)
    lab.wait(1)
    lab.edit(data=lab.study["data"] | {"files": "*.csv"})
    lab.wait(1)
    assert lab.counted == ["a", "b", "c"]


def test_a_file_that_never_rests_has_its_finished_rows_read(study):
    lab, text = study(), "id,x"
    lab.wait(1)
    for number in range(30):
        text += f"00\np{number},{(-1) ** number}" if number else "\np0,1"
        lab.write("x.csv", text)
        lab.wait(0.2)
    assert 10 < len(lab.counted) < 30
    assert {abs(lab.score(id)) for id in lab.counted} == {100}


def test_a_slow_copy_over_a_sheet_is_not_taken_for_rows_removed(study):
    lab = study()
    text = "id,x\n" + "".join(f"p{number},{(-1) ** number}\n" for number in range(40))
    lab.write("x.csv", text, age=DAYS)
    lab.wait(1)
    before = lab.ask(lambda desk: desk.state.seq)
    for length in range(8, len(text), 8):
        lab.write("x.csv", text[:length])
        lab.wait(0.2)
    lab.write("x.csv", text)
    lab.wait(2)
    assert lab.ask(lambda desk: desk.state.seq) == before
