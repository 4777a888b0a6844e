"""The daemon on real folders, with its waits shortened."""

import os
import shutil
import threading
import time
from datetime import date, timedelta

import pytest

from monitor.daemon import supervisor
from monitor.daemon.folders import folder, sites, watch
from monitor.daemon.presence import daemon_status
from monitor.errors import SeqmonError, UsageError
from monitor.plan import stopping as stopping_rule
from monitor.record.ledger.versions import Versions
from tests.support.daemons import CLEAR, Room, cycled, running, stops
from tests.support.lab import STUDY
from tests.support.receivers import until


def test_file_events_bring_a_backlog_in_natural_order(tmp_path, hook):
    (tmp_path / "in").mkdir()
    data = STUDY["data"] | {"files": "**/*.csv"}
    room = Room(tmp_path, hook, folder="in", data=data, scan_seconds=600)
    with running(room.path) as live:
        cycled(live)
        room.add(2.0, 2.2, start=10)
        room.add(1.9, 2.1, start=2)
        room.folder.rename(tmp_path / "in" / "backlog")
        until(lambda: stops(hook))
        assert room.counted == ["p2", "p3", "p10", "p11"]
        assert daemon_status(room.record).running
    assert not daemon_status(room.record).running


def test_scans_find_files_without_any_events_and_read_each_once(tmp_path, monkeypatch):
    monkeypatch.setattr(watch.Watch, "follow", lambda *arguments: None)
    reads, read = [], folder.read
    monkeypatch.setattr(folder, "read", lambda *a: reads.append(a) or read(*a))
    room = Room(tmp_path)
    with running(room.path) as live:
        cycled(live)
        room.add(1)
        until(lambda: room.counted)
        cycled(live, 5)
    assert len(reads) == 1


def test_without_events_new_files_are_seen_at_once_and_edits_of_old_ones_soon(tmp_path):
    room = Room(tmp_path)
    room.add(0)
    time.sleep(0.05)
    room.add(*range(30), start=2)
    place = folder.Folder(room.file.folders[0], room.file.plan.data, set(), room.record)

    def changes():
        place.scan(thorough=False)
        return [arrival.path for arrival in place.take(float("inf"), 1, lambda: None)]

    assert len(changes()) == 31
    room.add(1.5, 2.5, start=31)
    assert changes() == ["p31.csv", "p32.csv"]
    room.add(1.5)
    assert [path for _ in range(6) for path in changes()] == ["p1.csv"]


def test_a_rename_is_no_loss_and_a_vanished_file_still_counts(tmp_path):
    room = Room(tmp_path)
    room.add(1, 2)
    with running(room.path):
        until(lambda: len(room.counted) == 2)
        (room.folder / "p1.csv").rename(room.folder / "p1_excl.csv")
        (room.folder / "p2.csv").unlink()
        expected = {"p1_excl.csv": "read", "p2.csv": "missing"}
        until(
            lambda: (
                room.ask(lambda d: {f.path: f.status for f in d.state.files.values()}) == expected
            )
        )
    assert room.counted == ["p1", "p2"]


def test_sites_have_their_own_ids_files_columns_and_units(tmp_path):
    far = {"files": "*.txt", "columns": {"time": "ms"}, "factor": 0.001}
    places = [{"site": "near", "path": "toy"}, {"site": "far", "path": "far"}]
    room = Room(tmp_path, folder=places, data=STUDY["data"] | {"sites": {"far": far}})
    room.add(1)
    assert room.once() == 1  # one folder is not there yet
    (tmp_path / "far").mkdir()
    (tmp_path / "far/p1.txt").write_text("id,type,ms\np1,new,12000\np1,old,10000\n")
    assert room.once() == 0
    assert room.counted == ["near/p1", "far/p1"]


def test_the_state_folder_is_never_scanned(tmp_path):
    room = Room(tmp_path, data=STUDY["data"] | {"files": "**/*"}, state="toy/state")
    room.add(1)
    assert room.once() == 0
    assert room.ask(lambda desk: list(desk.state.by_path)) == [("", "p1.csv")]


def test_a_full_disk_is_told_from_memory_and_loses_nobody(tmp_path, hook, monkeypatch):
    room = Room(tmp_path, hook)

    def full(*arguments):
        raise SeqmonError("The disk is full.")

    with running(room.path) as live:
        cycled(live)
        with monkeypatch.context() as patch:
            patch.setattr(Versions, "put", full)
            room.add(*CLEAR)
            assert "disk is full" in hook.wait(1)[0].body
            cycled(live, 3)
            assert len(hook.messages) == 1
        until(lambda: stops(hook) and any("resumed" in m.title for m in hook.messages))


def test_a_copied_study_file_is_refused_and_the_original_runs(tmp_path):
    room = Room(tmp_path)
    shutil.copy(room.path, tmp_path / "copy.yaml")
    with pytest.raises(UsageError, match="its own id"), running(tmp_path):
        pass
    room.once()
    with running(tmp_path) as live:
        assert [file.path.name for file in live.files()] == ["toy.yaml"]


def test_watchdog_pings_stop_when_a_study_hangs(tmp_path, monkeypatch):
    said, freed = [], threading.Event()
    monkeypatch.setattr(supervisor, "tell_systemd", said.append)
    monkeypatch.setattr(supervisor, "HUNG_AFTER", -1)
    hung, rounds, supervise = threading.Event(), [], supervisor.Daemon._supervise
    monkeypatch.setattr(sites.Sites, "lay_out", lambda *_: hung.set() or freed.wait(60))
    monkeypatch.setattr(
        supervisor.Daemon,
        "_supervise",
        lambda self: rounds.append(hung.is_set()) or supervise(self),
    )
    with running(Room(tmp_path).path):
        until(lambda: sum(rounds) > 1)
        said.clear()
        until(lambda: sum(rounds) > 2)
        assert said == []
        freed.set()


def test_the_deadline_wakes_a_study_that_is_seldom_scanned(tmp_path, hook, monkeypatch):
    stopping = STUDY["stopping"] | {"deadline": date.today() + timedelta(days=1)}
    room = Room(tmp_path, hook, stopping=stopping, scan_seconds=3600)
    room.once()
    ahead, real = stopping_rule.testing_ends(room.file.plan.stopping) - time.time() - 2, time.time
    monkeypatch.setattr(time, "time", lambda: real() + ahead)
    with running(room.path):
        until(lambda: stops(hook))


def test_a_back_dated_file_is_counted_by_a_single_pass(tmp_path):
    """On Windows its creation time then differs from the time of its last change."""
    room = Room(tmp_path)
    room.add(1)
    os.utime(room.folder / "p1.csv", (1e9, 1e9))
    assert (room.once(), room.counted) == (0, ["p1"])
