"""`run`, `demo` and `doctor` as whole processes."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from itertools import takewhile
from pathlib import Path

import pytest
import requests

from monitor.daemon.doctor import examine
from tests.support.daemons import CLEAR, Room, command, seqmon, stops
from tests.support.lab import STUDY
from tests.support.receivers import Webhook, until


@pytest.mark.skipif(sys.platform != "linux", reason="systemd's protocol")
def test_the_process_signals_systemd_refuses_a_twin_stops_promptly_and_ends_cleanly(tmp_path):
    with (
        Webhook() as hook,
        tempfile.TemporaryDirectory() as short,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd,
    ):
        systemd.bind(f"{short}/notify")
        systemd.settimeout(90)
        room = Room(tmp_path, hook, data=STUDY["data"] | {"trials": 2}, settle_seconds=600)
        room.add(*CLEAR[:3])
        environment = os.environ | {"NOTIFY_SOCKET": f"{short}/notify"}
        with subprocess.Popen(command("run", room.path), env=environment) as process:
            try:
                assert [systemd.recv(99), systemd.recv(99)] == [b"READY=1", b"WATCHDOG=1"]
                twin = seqmon("run", room.path, "--once")
                assert twin.returncode == 1 and "already running" in twin.stderr
                until(lambda: len(room.counted) == 3)
                began = time.monotonic()
                room.add(CLEAR[3], start=4)
                until(lambda: stops(hook))
                assert time.monotonic() - began > 1  # the file was left to keep still
            finally:
                process.terminate()
            assert process.wait(30) == 0
    assert room.record.stat().st_mode & 0o077 == 0


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's file size")
def test_a_record_that_cannot_grow_is_told_and_caught_up_with(tmp_path):
    import resource

    with Webhook() as hook:
        room = Room(tmp_path, hook)
        with subprocess.Popen(command("run", room.path), stdout=subprocess.PIPE) as process:
            try:
                until((room.record / "last-scan").exists)
                usual = resource.prlimit(process.pid, resource.RLIMIT_FSIZE)
                resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (1, usual[1]))
                room.add(*CLEAR)
                assert "interrupted" in hook.wait()[0].title
                resource.prlimit(process.pid, resource.RLIMIT_FSIZE, usual)
                until(lambda: stops(hook))
            finally:
                process.kill()
    assert room.counted == ["p1", "p2", "p3", "p4"]


def test_an_unset_secret_is_bad_usage_and_makes_no_record(tmp_path):
    room = Room(tmp_path, notify=[{"name": "pi", "url": "${SEQMON_TEST_UNSET}"}])
    done = seqmon("run", room.path)
    assert done.returncode == 2 and "SEQMON_TEST_UNSET" in done.stderr
    assert not room.record.exists()


def test_the_demo_ends_with_a_delivered_stop_its_report_and_the_page(tmp_path):
    words = command("demo", "--pace", "0.05", "--keep", tmp_path / "demo", "--http", "0")
    with subprocess.Popen(words, stdout=subprocess.PIPE, encoding="utf-8") as demo:
        try:
            said = "".join(takewhile(lambda line: "Ctrl-C" not in line, demo.stdout))
            page = requests.get(re.search(r"http://\S+", said)[0], timeout=20).text
        finally:
            demo.terminate()
    assert "| STOP" in said and "simulated" in said and "STOP" in page
    assert "BF" in Path(re.search("in a browser: (.*)", said)[1]).read_text(encoding="utf-8")


def test_the_doctor_warns_sends_and_creates_nothing(tmp_path):
    with Webhook() as hook:
        room = Room(tmp_path, hook, state="toy/Dropbox/state")
        done = seqmon("doctor", room.path, "--send")
    assert done.returncode == 0 and len(hook.messages) == 1
    assert "synced folder" in done.stdout and "watched folder" in done.stdout
    assert not any(room.folder.iterdir())


def test_the_doctor_does_not_take_a_lost_record_for_a_new_study(tmp_path):
    room = Room(tmp_path)
    room.once()
    shutil.rmtree(room.record)
    assert any(v == "FAILED" and "is gone" in text for v, text in examine(room.file, None, False))
