"""Have the operating system start the daemon, and start it again whenever it ends."""

import os
import subprocess
import sys
from base64 import b64encode
from collections.abc import Sequence
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

from monitor.daemon.log import usual_log
from monitor.daemon.service import launchd, systemd, windows
from monitor.errors import SeqmonError

SYSTEM_UNIT = Path("/etc/systemd/system/seqmon.service")


class Kind(StrEnum):
    """What will start the daemon."""

    system = "system"
    user = "user"
    launchd = "launchd"
    windows = "windows"


def usual_kind() -> Kind:
    """The kind for this computer that needs no administrator."""
    return {"darwin": Kind.launchd, "win32": Kind.windows}.get(sys.platform, Kind.user)


def definition(
    arguments: list[str], kind: Kind, account: str | None = None, writable: Sequence[Path] = ()
) -> str:
    """The text that runs `seqmon ARGUMENTS`. A system unit needs an account and its folders."""
    # -P keeps a folder named `monitor` in the working directory from being imported.
    command = [sys.executable, "-P", "-m", "monitor", *arguments]
    if kind == Kind.launchd:
        return launchd.agent(command, Path.home())
    if kind == Kind.windows:
        return windows.task(command)
    return systemd.unit(command, account, list(writable))


def run_manager(*command: str) -> None:
    """Run systemctl, launchctl or PowerShell. Raises what it said if it failed."""
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=120,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except (OSError, subprocess.TimeoutExpired):
        raise SeqmonError(f"{command[0]} is not on this computer, or did not answer.") from None
    if done.returncode:
        said = " ".join((done.stdout.strip() or done.stderr).split())[:400]
        raise SeqmonError(f"{command[0]} failed: {said or f'exit status {done.returncode}'}")


def _powershell(commands: str) -> None:
    script = (
        f"$ErrorActionPreference = 'Stop'\ntry {{ & {{\n{commands}}} | Out-Null }}\n"
        "catch { [Console]::WriteLine($_); exit 1 }"
    )
    encoded = b64encode(script.encode("utf-16-le")).decode()  # safe from any quoting
    run_manager("powershell", "-NoProfile", "-NonInteractive", "-EncodedCommand", encoded)


def _path(kind: Kind) -> Path:
    if kind == Kind.windows:  # written by Task Scheduler itself
        return Path(os.environ.get("SYSTEMROOT", "C:/Windows"), "System32/Tasks/seqmon")
    if kind == Kind.launchd:
        return Path.home() / "Library/LaunchAgents/seqmon.plist"
    config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    return SYSTEM_UNIT if kind == Kind.system else config / "systemd/user/seqmon.service"


def _systemctl(kind: Kind, *words: str) -> None:
    run_manager("systemctl", f"--{kind}", *words)


def _unload_agent() -> None:
    with suppress(SeqmonError):  # it was not loaded
        run_manager("launchctl", "unload", str(_path(Kind.launchd)))


def is_installed(kind: Kind | None = None) -> bool:
    """Whether seqmon's service is there."""
    return os.path.exists(_path(kind or usual_kind()))


def install(
    arguments: list[str],
    kind: Kind | None = None,
    account: str | None = None,
    writable: Sequence[Path] = (),
) -> str:
    """Install and start the service, in place of an earlier one. Returns what to tell the user."""
    kind = kind or usual_kind()
    text = definition(arguments, kind, account, writable)
    if kind == Kind.windows:
        _powershell(text)
        return f"seqmon now runs whenever you are logged on. Its log is {usual_log()}."
    path = _path(kind)
    before = path.read_bytes() if path.exists() else None
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise SeqmonError(f"{path} cannot be written: {error.strerror}.") from None
    try:
        return _start(kind)
    except SeqmonError as error:
        if before is None:
            path.unlink()
        else:
            path.write_bytes(before)
        raise SeqmonError(f"The service was not installed. {error}") from None


def _start(kind: Kind) -> str:
    if kind == Kind.launchd:
        _unload_agent()
        run_manager("launchctl", "load", "-w", str(_path(kind)))
        return (
            "seqmon now runs whenever you are logged in. Its log is ~/Library/Logs/seqmon.log. If "
            "the data are in Documents, on the Desktop or on a share, give Full Disk Access to "
            f"{os.path.realpath(sys.executable)} in System Settings, Privacy & Security."
        )
    _systemctl(kind, "daemon-reload")
    _systemctl(kind, "enable", "seqmon")
    # Not waiting: it cannot start until a seqmon that was started by hand has ended.
    _systemctl(kind, "restart", "--no-block", "seqmon")
    journal = f"Its log: `journalctl --{kind} -u seqmon`."
    if kind == Kind.user:
        try:
            run_manager("loginctl", "enable-linger")
        except SeqmonError:
            return (
                f"seqmon now runs whenever you are logged in. {journal} To keep it running "
                "after you log out, have an administrator run `loginctl enable-linger` for you."
            )
    return f"seqmon now runs whenever this computer is on. {journal}"


def uninstall(kind: Kind | None = None) -> str:
    """Stop and remove the service. Returns what to tell the user."""
    kind = kind or usual_kind()
    if kind == Kind.windows:
        _powershell(windows.REMOVE)
    elif not is_installed(kind):
        return "No seqmon service is installed."
    elif kind == Kind.launchd:
        # Stopping comes last, since it may be the service itself that was asked.
        _path(kind).unlink()
        with suppress(SeqmonError):  # it was not loaded
            run_manager("launchctl", "remove", "seqmon")
    else:
        _systemctl(kind, "disable", "seqmon")
        _path(kind).unlink()
        _systemctl(kind, "stop", "--no-block", "seqmon")
    return "The service is removed, so nothing is monitored until seqmon is started by hand."
