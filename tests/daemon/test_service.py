"""Service definitions, and installing them. No test touches this computer's own services."""

import base64
import plistlib
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from typer.testing import CliRunner

from monitor.cli.main import build_app
from monitor.daemon import service
from monitor.daemon.service import launchd, windows
from monitor.errors import SeqmonError, UsageError
from tests.support.daemons import Room

SYSTEMD = Path(__file__).parents[2] / "systemd"


@pytest.fixture(autouse=True)
def manager(tmp_path, monkeypatch):
    """The commands that systemctl, launchctl or PowerShell would have been given."""
    asked = []
    monkeypatch.setattr(service, "run_manager", lambda *words: asked.append(" ".join(words)))
    monkeypatch.setattr(service, "SYSTEM_UNIT", tmp_path / "etc" / "seqmon.service")
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    return asked


def command(*words):
    words = ["service", *map(str, words)]
    return CliRunner().invoke(build_app("service"), words, catch_exceptions=False).stdout


@pytest.mark.parametrize(
    ("kind", "place", "start", "stop"),
    [
        ("user", ".config/systemd/user/seqmon.service", "--user restart", "--user stop"),
        ("system", "etc/seqmon.service", "--system restart", "--system stop"),
        ("launchd", "Library/LaunchAgents/seqmon.plist", "launchctl load", "launchctl remove"),
    ],
)
def test_what_is_printed_is_installed_started_and_removed(
    tmp_path, manager, kind, place, start, stop
):
    room = Room(tmp_path)
    room.record.mkdir(parents=True)
    printed = command(room.path, "--kind", kind, "--allow-scripts")
    assert manager == [] and "--allow-scripts" in printed
    assert "now runs" in command(room.path, "--kind", kind, "--allow-scripts", "--install")
    assert (tmp_path / place).read_text(encoding="utf-8") == printed
    assert any(start in words for words in manager)
    assert "removed" in command("--kind", kind, "--uninstall")
    assert stop in manager[-1] and not (tmp_path / place).exists()
    assert "No seqmon service" in command("--kind", kind, "--uninstall")


def test_the_windows_task_has_no_console_and_is_started_again_after_a_crash(tmp_path, manager):
    command(tmp_path, "--app", "--kind", "windows", "--install")
    script = base64.b64decode(manager[0].split()[-1]).decode("utf-16-le")
    for needed in ("pythonw.exe", "-RepetitionInterval", "IgnoreNew", "--no-browser"):
        assert needed in script


def test_a_service_that_cannot_be_started_is_not_left_half_installed(monkeypatch):
    def refuse(*words):
        raise SeqmonError("systemctl failed: no bus")

    monkeypatch.setattr(service, "run_manager", refuse)
    with pytest.raises(SeqmonError, match="not installed.*no bus"):
        service.install(["run", "studies"], service.Kind.user)
    assert not service.is_installed(service.Kind.user)


def test_a_service_is_not_installed_without_its_secrets(tmp_path, manager, monkeypatch):
    monkeypatch.setenv("LAB_CHAT", "json://127.0.0.1/hook")
    room = Room(tmp_path, notify=[{"name": "pi", "url": "${LAB_CHAT}"}])
    with pytest.raises(UsageError, match="LAB_CHAT=... to .*secrets.env"):
        command(room.path, "--install")
    assert manager == []


def test_a_service_needs_something_to_run():
    with pytest.raises(UsageError, match="Name the studies"):
        command("--install")


def test_the_user_units_keep_records_out_of_the_configuration_folder(tmp_path):
    printed = command(Room(tmp_path).path, "--kind", "user")
    for unit in (printed, (SYSTEMD / "user/seqmon.service").read_text()):
        assert "ExecStart=" in unit and "StateDirectory=" not in unit


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
def test_units_verify_and_the_system_unit_is_hardened(tmp_path):
    (tmp_path / "100% $lab").mkdir()
    room, printed = Room(tmp_path / "100% $lab"), tmp_path / "seqmon.service"
    printed.write_text(command(room.path, "--kind", "system", "--account", "lab"))
    assert '100%% $$lab/toy.yaml"' in printed.read_text()
    for unit in (printed, SYSTEMD / "seqmon.service", SYSTEMD / "user/seqmon.service"):
        subprocess.run(["systemd-analyze", "verify", "--recursive-errors=no", unit], check=True)
    words = ["systemd-analyze", "security", "--offline=true", SYSTEMD / "seqmon.service"]
    exposure = re.search(r"seqmon.service: (\d+\.\d)", subprocess.check_output(words, text=True))
    assert float(exposure[1]) < 2.5


def test_other_systems_get_the_command_intact():
    words = ["python", "run", "Ann's <lab> & Jo\u2019s"]
    agent = plistlib.loads(launchd.agent(words, Path("home")).encode())
    assert agent["ProgramArguments"] == words
    assert "'run \"Ann''s <lab> & Jo\u2019\u2019s\"'" in windows.task(words)
