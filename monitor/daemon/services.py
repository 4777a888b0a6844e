"""Service definitions that start the daemon at boot and start it again if it ends."""

import os
import plistlib
import socket
import subprocess
from contextlib import suppress
from pathlib import PurePath

_HARDENING = """
# The lab's folders, often under /home, can be read but never written.
ProtectSystem=strict
ProtectHome=read-only
PrivateTmp=yes
PrivateDevices=yes
# No privileges, and no view of the kernel's controls or of other processes.
CapabilityBoundingSet=
ProtectClock=yes
ProtectControlGroups=yes
ProtectHostname=yes
ProtectKernelLogs=yes
ProtectKernelModules=yes
ProtectKernelTunables=yes
ProtectProc=invisible
ProcSubset=pid
RemoveIPC=yes
"""

_CONFINEMENT = """
# Only what a Python program that sends mail and HTTP needs.
NoNewPrivileges=yes
LockPersonality=yes
RestrictAddressFamilies=AF_UNIX AF_INET AF_INET6
RestrictNamespaces=yes
RestrictRealtime=yes
RestrictSUIDSGID=yes
SystemCallArchitectures=native
SystemCallFilter=@system-service
SystemCallErrorNumber=EPERM

[Install]
"""


def tell_systemd(text: str) -> None:
    """Tell systemd how the daemon is doing, as sd_notify(3). Does nothing outside systemd."""
    address = os.environ.get("NOTIFY_SOCKET")
    if address and hasattr(socket, "AF_UNIX"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as link:
            link.setblocking(False)
            link.sendto(text.encode(), "\0" + address[1:] if address[0] == "@" else address)


def _word(text: str) -> str:
    """One word of a unit file, safe from systemd's splitting and its % specifiers."""
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("%", "%%")
    return f'"{escaped}"' if any(c in text for c in " \t\n\"'\\;") else escaped


def systemd_unit(command: list[str], account: str | None, writable: list[PurePath]) -> str:
    """A system unit that runs as `account`, or with no account a per-user unit."""
    start = " ".join(_word(word).replace("$", "$$") for word in command)
    if account:
        place = (
            "# Save as /etc/systemd/system/seqmon.service, then: systemctl enable --now seqmon\n"
        )
        after = (
            "# Not RequiresMountsFor: with its share missing, seqmon must start and say so.\n"
            "After=network-online.target remote-fs.target\nWants=network-online.target\n"
        )
        user, secrets = f"User={_word(account)}\n", "/etc/seqmon/secrets.env"
    else:
        place = (
            "# Save as ~/.config/systemd/user/seqmon.service, then:\n"
            "#   systemctl --user enable --now seqmon && loginctl enable-linger\n"
        )
        after, user, secrets = "", "", "%h/.config/seqmon/secrets.env"
    paths = "".join(f"ReadWritePaths={_word(str(path))}\n" for path in writable if account)
    return f"""\
{place}
[Unit]
Description=seqmon sequential Bayes factor monitor
{after}# Never give up restarting.
StartLimitIntervalSec=0

[Service]
Type=notify
ExecStart={start}
{user}# The values of ${{VAR}} in the study files.
EnvironmentFile=-{secrets}
Restart=always
RestartSec=10
# Pings stop if the daemon hangs, and systemd then restarts it.
WatchdogSec=120
# The records, private to their owner.
StateDirectory=seqmon
StateDirectoryMode=0700
UMask=0077
{paths}CacheDirectory=seqmon
Environment=MPLCONFIGDIR=%C/seqmon
{_HARDENING if account else ""}{_CONFINEMENT}\
WantedBy={"multi-user" if account else "default"}.target
"""


def launchd_agent(command: list[str], home: PurePath) -> str:
    """A property list for ~/Library/LaunchAgents/seqmon.plist."""
    log = str(home / "Library/Logs/seqmon.log")
    agent = {
        "Label": "seqmon",
        "ProgramArguments": command,
        "EnvironmentVariables": {},
        "RunAtLoad": True,
        "KeepAlive": True,
        "StandardOutPath": log,
        "StandardErrorPath": log,
    }
    return plistlib.dumps(agent).decode()


def scheduled_task(command: list[str]) -> str:
    """PowerShell commands. Unlike schtasks, they can lift the three-day limit on a task."""
    program, arguments = (
        text.replace("'", "''") for text in (command[0], subprocess.list2cmdline(command[1:]))
    )
    return f"""\
$action = New-ScheduledTaskAction -Execute '{program}' -Argument '{arguments}'
$trigger = New-ScheduledTaskTrigger -AtLogOn -User $env:USERNAME
$settings = New-ScheduledTaskSettingsSet -ExecutionTimeLimit 0 -RestartCount 999 `
  -RestartInterval (New-TimeSpan -Minutes 1) -AllowStartIfOnBatteries -DontStopIfGoingOnBatteries
Register-ScheduledTask -TaskName seqmon -Action $action -Trigger $trigger -Settings $settings
"""
