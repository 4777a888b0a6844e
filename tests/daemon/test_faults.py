"""Faults that befall one `seqmon run` process, which serves a study for each test."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from monitor.daemon.presence import last_scan
from tests.support.daemons import CLEAR, Room, seqmon, stops
from tests.support.lab import HEADER, STUDY, rows
from tests.support.receivers import MailServer, Webhook, until

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and open renames")


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """A folder of study files, which the running process takes up as they are added."""
    root = tmp_path_factory.mktemp("studies")
    Room(root, study="first")
    words = [sys.executable, Path(__file__).parents[1] / "support" / "hurried.py", "run", root]
    with subprocess.Popen(words, cwd=root) as process:
        try:
            yield root
        finally:
            process.terminate()
        assert process.wait(30) == 0


@pytest.fixture
def hook():
    with Webhook() as receiver:
        yield receiver


def scanned(room, times=3):
    for _ in range(times):
        before = last_scan(room.record)
        until(lambda before=before: last_scan(room.record) != before)


def told(hook, text):
    return sum(message.body.count(text) for message in hook.messages)


def statuses(room):
    return room.ask(lambda desk: {f.path: f.status for f in desk.state.files.values()})


def test_a_folder_missing_at_the_start_is_told_once_and_stills_the_heartbeat(root, hook):
    heartbeat = f"http://127.0.0.1:{hook.port}/ping"
    room = Room(root, hook, study="missing", folder="later", heartbeat=heartbeat)
    until(lambda: told(hook, "cannot be read"))
    scanned(room)
    assert (len(hook.messages), hook.pings) == (1, 0)
    room.add(1)
    room.folder.rename(root / "later")
    until(lambda: room.counted and hook.pings and told(hook, "Working again"))


@pytest.mark.parametrize("loss", ["deleted", "renamed", "emptied"])
def test_a_folder_that_is_lost_and_restored_loses_nobody(root, hook, loss):
    room, away = Room(root, hook, study=loss), root / f"{loss}-away"
    room.add(*CLEAR[:2])
    until(lambda: len(room.counted) == 2)
    if loss == "deleted":
        shutil.copytree(room.folder, away)
        shutil.rmtree(room.folder)
    else:
        room.folder.rename(away)
    if loss == "emptied":  # as the mount point of a share that has gone
        room.folder.mkdir()
    alert = "p1.csv (missing)" if loss == "emptied" else "cannot be read"
    until(lambda: told(hook, alert))
    scanned(room)
    assert (told(hook, alert), room.counted) == (1, ["p1", "p2"])
    away.rename(room.folder)
    room.add(*CLEAR[2:], start=3)
    until(lambda: stops(hook) and not room.faults)
    assert statuses(room) == {f"p{n}.csv": "read" for n in (1, 2, 3, 4)}


def test_the_scan_finds_a_change_that_gave_no_file_event(root):
    room, elsewhere = Room(root, study="silent"), root / "elsewhere"
    elsewhere.write_text(HEADER)
    (room.folder / "p1.csv").symlink_to(elsewhere)
    until(lambda: statuses(room))
    elsewhere.write_text(HEADER + rows("p1", 1))
    until(lambda: room.counted == ["p1"])


def test_links_pipes_and_huge_files_are_held_while_the_rest_go_on(root):
    room = Room(root, study="links", data=STUDY["data"] | {"files": "**/*.csv"}, max_file_mb=1)
    (room.folder / "dangling.csv").symlink_to("nowhere")
    (room.folder / "loop.csv").symlink_to("loop.csv")
    (room.folder / "circle").symlink_to(".")
    os.mkfifo(room.folder / "pipe.csv")
    (room.folder / "big.csv").write_bytes(b"x" * 1_000_001)
    room.add(1)
    held = dict.fromkeys(["dangling.csv", "loop.csv", "pipe.csv", "big.csv"], "held")
    until(lambda: statuses(room) == held | {"p1.csv": "read"})
    assert room.counted == ["p1"]


def test_a_stalled_share_holds_up_no_other_study(root, hook):
    (root / "slow.stalled").touch()
    slow, quick = Room(root, hook, study="slow"), Room(root, hook, study="quick")
    slow.add(1)
    quick.add(*CLEAR)
    until(lambda: stops(hook) and told(hook, "not answered"))
    assert slow.counted == []
    (root / "slow.stalled").unlink()
    until(lambda: slow.counted and told(hook, "Working again: stalled folder"))


def test_a_mail_server_that_is_down_delays_nobody_and_is_tried_again(root, hook):
    mail = MailServer()
    room = Room(root, mail, hook, study="mail")
    room.add(*CLEAR)
    until(lambda: stops(hook) and told(hook, "not reaching r0"))
    with mail:
        until(lambda: told(hook, "Working again: delivery to r0") and not room.owed)
    assert mail.messages[0] == stops(mail)[0]
    assert len(stops(mail)) == len(stops(hook)) == told(hook, "not reaching r0") == 1


def test_a_clock_jump_finishes_nobody_and_delays_nobody(root):
    room = Room(root, study="jump", settle_seconds=600, data=STUDY["data"] | {"trials": 4})
    scanned(room)
    (room.folder / "p1.csv").write_text(HEADER + rows("p1", 1))
    os.utime(room.folder / "p1.csv", (0, 0))  # as a sync tool might
    until(lambda: statuses(room))
    (root / "clock").write_text("86400")
    scanned(room)
    assert room.counted == []
    (root / "clock").write_text("-86400")
    (room.folder / "p2.csv").write_text(HEADER + rows("p2", 1, pairs=2))
    until(lambda: room.counted == ["p2"])
    (root / "clock").unlink()


def test_a_study_file_that_no_longer_parses_runs_on(root, hook):
    room = Room(root, hook, study="broken")
    scanned(room)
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
