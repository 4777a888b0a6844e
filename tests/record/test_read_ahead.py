"""Helper processes make a backlog quicker to read, and change nothing else."""

import sys
import threading
import time

import psutil
import pytest

from monitor.record import read_ahead
from monitor.record.read_ahead import ReadAhead
from monitor.score.scoring import read_file
from monitor.study.reader import Coming
from tests.support.lab import HEADER, Lab, rows

FILES = {
    "plain.csv": HEADER + rows("p1", 2, pairs=3),
    "shared.csv": HEADER + rows("p2", 1) + rows("Zoë", -1) + "p2,odl,3\n",
    "word.csv": HEADER + "p4,new,slow\np4,old,1\n",
    "summary.csv": HEADER + rows("p5", 1) + "Mean,new,11\n",
    "other.csv": "id,kind\np6,new\n",
    "empty.csv": "",
}
RULINGS = {"rows with 'mean' in column 'id'": False}


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.setattr(read_ahead, "FILES_PER_HELPER", 3)
    monkeypatch.setattr(read_ahead, "_spare_cores", threading.Semaphore(2))
    return Lab(tmp_path)


@pytest.fixture
def read_here(monkeypatch):
    """The paths of the files that were not taken from a helper."""
    paths = []

    def noting(plan, site, path, data, rulings):
        paths.append(path)
        return read_file(plan, site, path, data, rulings)

    monkeypatch.setattr("monitor.study.reader.read_file", noting)
    return paths


def expecting(plan):
    reader = ReadAhead()
    reader.expect(plan, RULINGS, [Coming("", name, text.encode) for name, text in FILES.items()])
    return reader


def wait_for_helpers():
    limit = time.monotonic() + 60
    while any(thread.name == "read ahead" for thread in threading.enumerate()):
        assert time.monotonic() < limit
        time.sleep(0.02)


def helpers():
    return [p for p in psutil.Process().children() if read_ahead._PROGRAM in p.cmdline()]


def test_a_helper_reads_just_as_this_process_does_and_only_under_the_same_terms(lab, read_here):
    plan = lab.desk.state.plan
    reader = expecting(plan)
    wait_for_helpers()
    lab.edit(data={"transform": "log10"})
    data = FILES["plain.csv"].encode()
    reader.read(lab.desk.state.plan, "", "plain.csv", data, RULINGS)
    reader.read(plan, "", "plain.csv", data, {})
    reader.read(plan, "", "plain.csv", data + b"p1,new,1\n", RULINGS)
    assert read_here == ["plain.csv"] * 3

    for name, text in FILES.items():
        ours = read_file(plan, "", name, text.encode(), RULINGS)
        theirs = reader.read(plan, "", name, text.encode(), RULINGS)
        assert theirs == ours
        stored = [[(x.to_json(), x.fingerprint) for x in y.readings] for y in (ours, theirs)]
        assert stored[0] == stored[1]
    assert len(read_here) == 3
    reader.close()


def test_a_helper_of_another_release_reads_nothing(lab, monkeypatch):
    monkeypatch.setattr(read_ahead, "READER", 1)
    reader = expecting(lab.desk.state.plan)
    wait_for_helpers()
    assert not reader.ready
    reader.close()


def test_everyone_counts_if_no_helper_can_start(lab, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(lab.root / "gone"))
    lab.add(1, -1, 2)
    assert lab.n == 3


def test_a_backlog_and_a_rescoring_get_helpers_which_end_with_the_transaction(lab, monkeypatch):
    started, give = [], read_ahead._Helper.give
    monkeypatch.setattr(read_ahead._Helper, "give", lambda *x: (started.append(x), give(*x)))
    lab.add(1, -1, 2)
    assert lab.n == 3
    assert len(started) == 1 and not helpers()
    lab.scan()  # files that are as the record has them are not read at all
    assert len(started) == 1
    lab.edit(data={"transform": "log10"})
    lab.amend("logs")
    assert len(started) == 2 and not helpers()


def test_studies_share_the_spare_cores(lab):
    first = expecting(lab.desk.state.plan)
    second = expecting(lab.desk.state.plan)
    assert (len(first._helpers), len(second._helpers)) == (2, 0)
    first.close()
    third = expecting(lab.desk.state.plan)
    assert len(third._helpers) == 2
    third.close()


def test_helpers_that_were_started_for_nothing_end_too(lab):
    reader = ReadAhead()
    reader.start(6)
    assert len(helpers()) == 2
    reader.close()
    assert not helpers()
