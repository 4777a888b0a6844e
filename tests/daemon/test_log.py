"""Logging never holds up monitoring, and needs no console."""

import os
import subprocess
import sys
import threading

from monitor.daemon import log
from tests.support.daemons import CLEAR, Room, running, seqmon, stops
from tests.support.receivers import until


def test_a_blocked_console_delays_no_stop_and_loses_no_line(tmp_path, hook, monkeypatch):
    class Console:
        encoding, clicked, said = "ascii", threading.Event(), []

        def write(self, text):
            self.clicked.wait(60)
            self.said.append(text)

        def flush(self):
            pass

    monkeypatch.setattr(sys, "stdout", Console())
    room = Room(tmp_path, hook)
    room.add(*CLEAR)
    with running(room.path):
        until(lambda: stops(hook))
        assert Console.said == []
        Console.clicked.set()
    assert any("STOP" in line for line in Console.said)


def test_the_log_file_keeps_to_its_size_and_keeps_the_newest(tmp_path, monkeypatch):
    monkeypatch.setattr(log, "LOG_BYTES", 1000)
    monkeypatch.setattr(log, "_file", None)
    log.log_to(tmp_path / "logs" / "seqmon.log")
    log.log("研究", *(f"100% of line {number}" for number in range(500)))
    until(log.flush)
    log._file.close()
    sizes = [path.stat().st_size for path in (tmp_path / "logs").iterdir()]
    assert len(sizes) == 5 and max(sizes) < 1100
    text = (tmp_path / "logs" / "seqmon.log").read_text(encoding="utf-8")
    assert text.endswith("研究: 100% of line 499\n")


def test_with_no_console_even_a_refusal_reaches_the_log_file(tmp_path):
    code = "import sys; sys.stdout = sys.stderr = None; import monitor.__main__"
    environment = os.environ | {"SEQMON_LOG": str(tmp_path / "seqmon.log")}
    words = [sys.executable, "-c", code, "run", tmp_path / "absent.yaml"]
    assert subprocess.run(words, env=environment).returncode == 2
    assert "no such file" in (tmp_path / "seqmon.log").read_text(encoding="utf-8")


def test_arguments_stay_as_typed_and_redirected_output_is_utf_8(tmp_path):
    name = "研究 %OS% $PATH.yaml"
    done = seqmon("status", name, cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert done.stderr.startswith(name)
