"""Whatever keeps a study from being monitored is said, and never shown as well."""

import os
import shutil
import sqlite3
import threading
from contextlib import closing

import pytest

from monitor.daemon import worker
from monitor.study.commands.exclude import Exclude
from tests.support.daemons import CLEAR, Room, cycled, running, stops
from tests.support.receivers import until


def states(daemon):
    return {each.name: (each.state, each.healthy) for each in daemon.conditions()}


def becomes(daemon, state, healthy=False):
    until(lambda: states(daemon).get("toy") == (state, healthy))
    return daemon.conditions()[0].reason


def test_the_daemon_starts_on_an_empty_folder_and_takes_up_what_is_added_or_mended(tmp_path):
    with running(tmp_path, stay=True) as live:
        assert live.conditions() == []
        (tmp_path / "toy.yaml").write_text("study: [")
        until(lambda: states(live) == {"toy.yaml": ("refused", False)})
        assert "line 1" in live.conditions()[0].reason
        Room(tmp_path)
        until(lambda: states(live) == {"toy": ("monitored", True)})


def test_a_copy_of_a_study_file_is_shown_as_refused_until_it_is_removed(tmp_path, start):
    room = Room(tmp_path)
    live = start()
    shutil.copy(room.path, tmp_path / "copy.yaml")
    until(lambda: "its own id" in (live.conditions()[-1].reason or ""))
    (tmp_path / "copy.yaml").unlink()
    until(lambda: [each.healthy for each in live.conditions()] == [True])


def test_a_record_that_another_daemon_lets_go_of_is_taken_over(tmp_path):
    Room(tmp_path)
    first = running(tmp_path)
    becomes(first.__enter__(), "monitored", True)
    with running(tmp_path, stay=True) as second:
        assert "already running" in becomes(second, "refused")
        first.__exit__(None, None, None)
        becomes(second, "monitored", True)


def test_a_missing_folder_is_unhealthy_only_until_the_stop(tmp_path, hook, start):
    room = Room(tmp_path, hook, folder="later")
    live = start()
    assert "cannot be read" in becomes(live, "unreadable")
    assert live.conditions()[0].last_scan is None
    room.add(*CLEAR)
    room.folder.rename(tmp_path / "later")
    until(lambda: stops(hook))
    room.edit(folder="archived")
    becomes(live, "unreadable", True)
    room.path.unlink()
    until(lambda: live.conditions() == [])


def test_a_stall_is_shown_while_it_lasts(tmp_path, start, monkeypatch):
    Room(tmp_path)
    live, freed, scandir = start(), threading.Event(), os.scandir
    becomes(live, "monitored", True)
    monkeypatch.setattr(worker, "OVERDUE_AFTER", 0.5)

    def stalling(path="."):
        if str(path).endswith("toy"):
            freed.wait(60)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", stalling)
    becomes(live, "stalled")
    freed.set()
    becomes(live, "monitored", True)


def test_a_locked_record_is_shown_while_it_lasts(tmp_path, start, monkeypatch):
    room = Room(tmp_path)
    live = start()
    becomes(live, "monitored", True)
    monkeypatch.setattr(worker, "OVERDUE_AFTER", 0.5)
    with closing(sqlite3.connect(room.record / "record.sqlite", timeout=60)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert "locked" in becomes(live, "interrupted")
    becomes(live, "monitored", True)


@pytest.mark.skipif(os.name != "posix", reason="changes a file that is open")
@pytest.mark.parametrize("harm", ["rolled back", "deleted", "folder deleted", "damaged"])
def test_a_harmed_record_is_not_used_and_the_right_one_is_taken_back(tmp_path, hook, start, harm):
    room, record = Room(tmp_path, hook), tmp_path / "state/toy/record.sqlite"
    room.add(*CLEAR[:3])
    live = start()
    until(lambda: len(room.counted) == 3)
    room.ask(lambda desk: desk.ledger.backup(tmp_path / "old.sqlite"))
    room.decide(Exclude(ids=("p2",), reason="Fussy"))
    room.ask(lambda desk: desk.ledger.backup(tmp_path / "good.sqlite"))
    cycled(live)
    if harm == "rolled back":
        shutil.copyfile(tmp_path / "old.sqlite", record)
    elif harm == "deleted":
        record.unlink()
    elif harm == "folder deleted":
        room.record.rename(tmp_path / "bin")
    else:
        with record.open("r+b") as file:
            file.write(b"x" * 5000)
    becomes(live, "interrupted")
    room.add(CLEAR[3], start=4)
    hook.wait()
    cycled(live, 5)
    assert states(live) == {"toy": ("interrupted", False)}
    assert [message.title for message in hook.messages] == [
        "seqmon: toy: monitoring is interrupted"
    ]
    room.record.mkdir(exist_ok=True)
    (tmp_path / "good.sqlite").replace(record)
    becomes(live, "monitored", True)
    until(lambda: "p4" in room.counted and "resumed" in hook.messages[-1].title)
    assert not stops(hook)


def test_a_replay_sends_nothing_and_says_so(tmp_path, hook, capsys):
    room = Room(tmp_path, notify=[{"name": "pi", "url": hook.url, "digest": "daily"}])
    room.edit(heartbeat=f"http://127.0.0.1:{hook.port}/ping")
    room.once()
    before = len(hook.messages), hook.pings
    room.add(*CLEAR)
    assert room.once(state=tmp_path / "elsewhere") == 0
    assert (len(hook.messages), hook.pings) == before
    assert "replay" in capsys.readouterr().out


def test_a_warning_about_the_study_file_follows_its_edits(tmp_path, start):
    room = Room(tmp_path)
    text = room.path.read_text()
    becomes(start(), "monitored", True)
    for key in ("first_slip", "second_slip"):
        room.put(room.path, f"{text}{key}: 1\n")
        until(lambda key=key: key in room.faults.get("study file", ""))
