"""Linux: the units that keep the daemon running, and what it tells systemd."""

import os
import socket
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


def unit(command: list[str], account: str | None, writable: list[PurePath]) -> str:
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
        own = (
            f"User={_word(account)}\n"
            "# The values of ${VAR} in the study files.\n"
            "EnvironmentFile=-/etc/seqmon/secrets.env\n"
            "StateDirectory=seqmon\nStateDirectoryMode=0700\n"
        )
    else:
        place = (
            "# Save as ~/.config/systemd/user/seqmon.service, then:\n"
            "#   systemctl --user enable --now seqmon && loginctl enable-linger\n"
        )
        after = ""
        own = "# No StateDirectory: systemd would make it a link into ~/.config/seqmon.\n"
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
{own}Restart=always
RestartSec=10
# Pings stop if the daemon hangs, and systemd then restarts it.
WatchdogSec=120
# The records are private to their owner.
UMask=0077
{paths}CacheDirectory=seqmon
Environment=MPLCONFIGDIR=%C/seqmon
{_HARDENING if account else ""}{_CONFINEMENT}\
WantedBy={"multi-user" if account else "default"}.target
"""
