"""Faults that befall a running daemon."""

import os
import shutil
import sqlite3
import threading
import time
from contextlib import closing

import pytest

from monitor.daemon import supervisor
from tests.support.daemons import CLEAR, Room, cycled, seqmon, stops
from tests.support.lab import HEADER, STUDY, rows
from tests.support.receivers import MailServer, until

posix = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes or open renames")


def told(hook, text):
    return sum(message.body.count(text) for message in hook.messages)


def statuses(room):
    return room.ask(lambda desk: {f.path: f.status for f in desk.state.files.values()})


def test_a_folder_missing_at_the_start_is_told_once_and_stills_the_heartbeat(tmp_path, hook, start):
    heartbeat = f"http://127.0.0.1:{hook.port}/ping"
    room = Room(tmp_path, hook, study="missing", folder="later", heartbeat=heartbeat)
    live = start()
    until(lambda: told(hook, "cannot be read"))
    cycled(live)
    assert (len(hook.messages), hook.pings) == (1, 0)
    room.add(1)
    room.folder.rename(tmp_path / "later")
    until(lambda: room.counted and hook.pings and told(hook, "Working again"))


@posix
@pytest.mark.parametrize("loss", ["deleted", "renamed", "emptied"])
def test_a_folder_that_is_lost_and_restored_loses_nobody(tmp_path, hook, start, loss):
    room, away = Room(tmp_path, hook, study=loss), tmp_path / f"{loss}-away"
    room.add(*CLEAR[:2])
    live = start()
    until(lambda: len(room.counted) == 2)
    room.folder.rename(away)
    if loss == "deleted":
        deleted = away.rename(tmp_path / "bin")
        shutil.copytree(deleted, away)
        shutil.rmtree(deleted)
    if loss == "emptied":  # as the mount point of a share that has gone
        room.folder.mkdir()
    alert = "p1.csv (missing)" if loss == "emptied" else "cannot be read"
    until(lambda: told(hook, alert))
    cycled(live)
    assert (told(hook, alert), room.counted) == (1, ["p1", "p2"])
    away.rename(room.folder)
    room.add(*CLEAR[2:], start=3)
    until(lambda: stops(hook) and not room.faults)
    assert statuses(room) == {f"p{n}.csv": "read" for n in (1, 2, 3, 4)}


@posix
def test_the_scan_finds_a_change_that_gave_no_file_event(tmp_path, start):
    room, elsewhere = Room(tmp_path, study="silent"), tmp_path / "elsewhere"
    elsewhere.write_text(HEADER)
    (room.folder / "p1.csv").symlink_to(elsewhere)
    start()
    until(lambda: statuses(room))
    elsewhere.write_text(HEADER + rows("p1", 1))
    until(lambda: room.counted == ["p1"])


@posix
def test_links_pipes_and_huge_files_are_held_while_the_rest_go_on(tmp_path, start):
    room = Room(tmp_path, study="links", data=STUDY["data"] | {"files": "**/*.csv"}, max_file_mb=1)
    (room.folder / "dangling.csv").symlink_to("nowhere")
    (room.folder / "loop.csv").symlink_to("loop.csv")
    (room.folder / "circle").symlink_to(".")
    os.mkfifo(room.folder / "pipe.csv")
    (room.folder / "big.csv").write_bytes(b"x" * 1_000_001)
    room.add(1)
    start()
    held = dict.fromkeys(["dangling.csv", "loop.csv", "pipe.csv", "big.csv"], "held")
    until(lambda: statuses(room) == held | {"p1.csv": "read"})
    assert room.counted == ["p1"]


@pytest.mark.skipif(os.name != "nt", reason="only Windows locks a file against reading")
def test_a_file_that_excel_has_locked_is_called_locked_and_read_later(tmp_path):
    import _winapi

    room = Room(tmp_path)
    room.add(1)
    path, shared_with_nobody = str(room.folder / "p1.csv"), 0
    handle = _winapi.CreateFile(
        path, _winapi.GENERIC_WRITE, shared_with_nobody, 0, _winapi.OPEN_EXISTING, 0, 0
    )
    room.once()
    _winapi.CloseHandle(handle)
    assert "Excel" in room.ask(lambda desk: desk.state.files[1].problem)
    assert (room.once(), room.counted) == (0, ["p1"])


def test_a_stalled_share_holds_up_no_other_study(tmp_path, hook, start, monkeypatch):
    stalled, freed, scandir = threading.Event(), threading.Event(), os.scandir

    def stalling(path="."):
        if str(path).endswith("slow"):
            stalled.set()
            freed.wait(60)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", stalling)
    slow, quick = Room(tmp_path, hook, study="slow"), Room(tmp_path, hook, study="quick")
    slow.add(1)
    quick.add(*CLEAR)
    live = start()
    until(stalled.is_set)
    live.workers["slow"].progress.last_move -= supervisor.STALLED_AFTER
    until(lambda: stops(hook) and told(hook, "does not answer"))
    assert slow.counted == []
    freed.set()
    until(lambda: slow.counted and told(hook, "Working again: stalled folder"))


def test_a_mail_server_that_is_down_delays_nobody_and_is_tried_again(tmp_path, hook, start):
    mail = MailServer()
    room = Room(tmp_path, mail, hook, study="mail")
    room.add(*CLEAR)
    start()
    until(lambda: stops(hook) and told(hook, "not reaching r0"))
    with mail:
        until(lambda: told(hook, "Working again: delivery to r0") and not room.owed)
    assert mail.messages[0] == stops(mail)[0]
    assert len(stops(mail)) == len(stops(hook)) == told(hook, "not reaching r0") == 1


def test_a_clock_jump_finishes_nobody_and_delays_nobody(tmp_path, start, monkeypatch):
    room = Room(tmp_path, study="jump", settle_seconds=600, data=STUDY["data"] | {"trials": 4})
    live, real = start(), time.time
    cycled(live)
    (room.folder / "p1.csv").write_text(HEADER + rows("p1", 1))
    os.utime(room.folder / "p1.csv", (0, 0))  # as a sync tool might
    until(lambda: statuses(room))
    monkeypatch.setattr(time, "time", lambda: real() + 86400)
    cycled(live)
    assert room.counted == []
    monkeypatch.setattr(time, "time", lambda: real() - 86400)
    (room.folder / "p2.csv").write_text(HEADER + rows("p2", 1, pairs=2))
    until(lambda: room.counted == ["p2"])


def test_a_study_file_that_no_longer_parses_runs_on(tmp_path, hook, start):
    room = Room(tmp_path, hook, study="broken")
    cycled(start())
    room.path.write_text("study: [")
    room.add(1)
    until(lambda: room.counted and told(hook, "runs on as it was last read"))
    room.edit()
    until(lambda: told(hook, "Working again: study file"))


@pytest.mark.parametrize("fault", ["damaged", "newer version"])
def test_a_record_that_cannot_be_trusted_is_left_untouched_and_told_once(tmp_path, hook, fault):
    room, record = Room(tmp_path, hook), tmp_path / "state/toy/record.sqlite"
    room.once()
    if fault == "damaged":
        record.write_bytes(record.read_bytes()[:5000])
    else:
        with closing(sqlite3.connect(record)) as database:
            database.execute("PRAGMA user_version = 999")
    before, done = record.read_bytes(), seqmon("run", room.path)
    assert (done.returncode, room.once(), record.read_bytes()) == (1, 1, before)
    assert fault in done.stderr and "Traceback" not in done.stderr
    assert [message.title for message in hook.messages] == ["seqmon: toy: not being monitored"]
