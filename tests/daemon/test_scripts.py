"""A lab's own script decides a look, and only when it is allowed to."""

import json
import math
import shutil
import subprocess
import time
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
from scipy import integrate, stats

from monitor.daemon.presence import daemon_status
from monitor.daemon.scripts.runner import ScriptRunner
from monitor.daemon.study_file import Options
from monitor.daemon.supervisor import Daemon
from monitor.plan.load import load_study
from monitor.record.desk import Desk
from monitor.stats.script_run import ScriptJob
from monitor.study.commands.exclude import Exclude
from tests.support.daemons import CLEAR, Room, command, cycled, running, stops
from tests.support.receivers import until

EXAMPLES = Path(__file__).parents[2] / "examples"
# Says who it was given, waits while `hold` exists, crashes while `crash` does, and answers n / 10.
SCRIPT = """
import csv, json, os, pathlib, sys, time
home = pathlib.Path({home!r})
people = sorted({{row["participant"] for row in csv.DictReader(open(sys.argv[1]))}})
with open(home / "runs", "a") as runs:
    print(json.dumps([os.getpid(), os.getcwd(), people]), file=runs)
print("the estimate is 0.777", flush=True)
while (home / "hold").exists():
    time.sleep(0.02)
if (home / "crash").exists():
    sys.exit(3)
json.dump({{"ln_bf10": len(people) / 10}}, open(sys.argv[2], "w"))
"""


class Scripted(Room):
    def __init__(self, root, *receivers, **changes):
        (root / "model.py").write_text(SCRIPT.format(home=str(root)), encoding="utf-8")
        data = {"files": "*.csv", "participant": "id", "value": "time"}
        analysis = {"test": "script", "script": "model.py"}
        super().__init__(root, *receivers, data=data, analysis=analysis, **changes)

    @property
    def runs(self):
        text = (self.root / "runs").read_text() if (self.root / "runs").exists() else ""
        return [json.loads(line) for line in text.split("\n")[:-1]]

    @property
    def looks(self):
        return self.ask(lambda desk: [(look.n, look.ln_bf10[0]) for look in desk.state.looks])


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def run(source, file=None):
    return ScriptRunner(file)(ScriptJob("model.py", source.encode(), b"participant,value\n"))


def test_nothing_runs_until_it_is_allowed_and_then_every_look_in_order(tmp_path, hook):
    room = Scripted(tmp_path, hook)
    room.add(*CLEAR, 1, 2)
    assert (room.once(), room.runs, room.looks) == (1, [], [])
    assert any("--allow-scripts" in message.body for message in hook.messages)
    assert room.once(allow_scripts=True) == 0
    assert (room.looks, room.faults) == ([(4, 0.4), (5, 0.5), (6, 0.6)], {})
    assert not any(Path(scratch).exists() for _, scratch, _ in room.runs)


def test_an_edited_script_is_not_run_before_an_amendment(tmp_path):
    room = Scripted(tmp_path)
    room.add(1)
    room.once(allow_scripts=True)
    (tmp_path / "model.py").write_text("raise SystemExit(1)")
    room.add(*CLEAR[:3], start=2)
    assert (room.once(allow_scripts=True), room.looks) == (0, [(4, 0.4)])


def test_all_else_goes_on_during_a_look_and_a_change_of_members_starts_it_again(tmp_path, hook):
    room, other = Scripted(tmp_path), Room(tmp_path, hook, study="other")
    (tmp_path / "hold").touch()
    room.add(*CLEAR)
    with running(tmp_path, allow_scripts=True):
        until(lambda: room.runs and daemon_status(room.record).computing)
        room.add(1, start=5)
        other.add(*CLEAR)
        until(lambda: len(room.counted) == 5 and stops(hook))
        assert len(room.runs) == 1
        room.decide(Exclude(ids=("p2",), reason="Fussy"))
        until(lambda: len(room.runs) == 2)
        assert has_ended(room.runs[0][0]) and room.runs[1][2] == ["p1", "p3", "p4", "p5"]
        (tmp_path / "hold").unlink()
        until(lambda: room.looks == [(4, 0.4)] and not daemon_status(room.record).computing)


@pytest.mark.parametrize("blind", [False, True])
def test_a_crash_is_told_once_and_tried_again_and_its_output_is_never_sent(
    tmp_path, hook, capsys, blind
):
    room = Scripted(tmp_path, hook, blind=blind)
    (tmp_path / "crash").touch()
    room.add(*CLEAR)
    with running(tmp_path, allow_scripts=True):
        until(lambda: len(room.runs) >= 3 and hook.messages)
        assert room.looks == []
        (tmp_path / "crash").unlink()
        until(lambda: room.looks)
    assert sum("exit status 3" in message.body for message in hook.messages) == 1
    assert "0.777" not in str(hook.messages)
    assert ("0.777" in "".join(capsys.readouterr())) != blind


def test_a_kill_during_a_look_loses_nothing_and_leaves_nothing_behind(tmp_path):
    room = Scripted(tmp_path)
    (tmp_path / "hold").touch()
    room.add(*CLEAR)
    words = command("run", room.path, "--allow-scripts")
    with subprocess.Popen(words, stdout=subprocess.DEVNULL) as daemon:
        try:
            ((pid, scratch, _),) = until(lambda: room.runs, timeout=300)
        finally:
            daemon.kill()
    until(lambda: not daemon_status(room.record).running)
    with running(tmp_path, allow_scripts=True):
        until(lambda: len(room.runs) == 2 and has_ended(pid))
        (tmp_path / "hold").unlink()
        until(lambda: room.looks == [(4, 0.4)])
    assert not Path(scratch).exists()


def test_a_script_sees_no_secret_and_its_interpreter_is_named(monkeypatch):
    monkeypatch.setenv("R_MAIL", "hunter2")
    done = run("import os, sys; open(sys.argv[2], 'w').write(str(dict(os.environ)))")
    assert b"PATH" in done.answer and b"hunter2" not in done.answer
    assert done.interpreter.startswith("Python 3.")


def test_the_time_limit_ends_the_script_and_all_that_it_started(tmp_path, monkeypatch):
    note, real = tmp_path / "child", time.monotonic
    source = (
        "import subprocess, sys, time\n"
        "words = [sys.executable, '-c', 'import time; time.sleep(60)']\n"
        "child = subprocess.Popen(words, start_new_session=True)\n"
        f"open({str(note)!r}, 'w').write(str(child.pid))\n"
        "time.sleep(60)"
    )
    monkeypatch.setattr(
        time, "monotonic", lambda: real() + (1e6 if note.exists() and note.read_text() else 0)
    )
    done = run(source, Scripted(tmp_path).file)
    assert "time limit" in done.failure and done.answer is None
    until(lambda: has_ended(int(note.read_text())))


def test_each_way_of_giving_no_answer_is_named(tmp_path):
    assert "without writing" in run("print('x' * 10**7)").failure
    assert "over 1 MB" in run("import sys; open(sys.argv[2], 'w').write('1' * 2**21)").failure
    file = replace(Scripted(tmp_path).file, interpreter="nowhere/python")
    assert "nowhere/python was not found" in run("pass", file).failure


def has_r_package(name):
    words = ["Rscript", "-e", f"quit(status = system.file(package = '{name}') == '')"]
    return bool(shutil.which("Rscript")) and subprocess.run(words).returncode == 0


def test_the_glmer_example_gives_lme4s_estimate_the_dienes_prior(tmp_path):
    if not has_r_package("lme4"):
        pytest.skip("R with lme4 is not installed")
    study = EXAMPLES / "glmer.yaml"
    daemon = Daemon(lambda: [study], Options(tmp_path, 0, once=True, allow_scripts=True))
    daemon.prepare()
    assert daemon.run() == 0
    desk = Desk(load_study(study), tmp_path)
    desk.ledger.close()
    first = desk.state.looks[0]
    estimate, se = 0.39656, 0.29851  # from glmer in R, on the file's first 20 children
    h1, _ = integrate.quad(
        lambda effect: stats.halfnorm.pdf(effect, scale=0.6) * stats.norm.pdf(estimate, effect, se),
        0,
        10,
    )
    expected = math.log(h1 / stats.norm.pdf(estimate, 0, se))
    assert (first.n, first.ln_bf10[0]) == (20, pytest.approx(expected, abs=0.01))


def test_the_brms_example_is_a_valid_study_and_valid_r():
    (script,) = load_study(EXAMPLES / "brms.yaml").scripts
    if shutil.which("Rscript"):
        words = ["Rscript", "-e", "invisible(parse(commandArgs(TRUE)))", script]
        assert subprocess.run(words).returncode == 0


def test_a_members_file_saved_again_unchanged_does_not_start_the_script_again(tmp_path):
    room = Scripted(tmp_path)
    (tmp_path / "hold").touch()
    room.add(*CLEAR)
    with running(tmp_path, allow_scripts=True) as live:
        until(lambda: room.runs)
        room.add(*CLEAR)
        cycled(live, 3)
        (tmp_path / "hold").unlink()
        until(lambda: room.looks == [(4, 0.4)])
    assert len(room.runs) == 1
