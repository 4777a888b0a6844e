"""macOS: the agent that keeps the daemon running while its user is logged in."""

import plistlib
from pathlib import PurePath

from monitor.daemon.log import LOG_VARIABLE


def agent(command: list[str], home: PurePath) -> str:
    """A property list for ~/Library/LaunchAgents/seqmon.plist."""
    logs = home / "Library/Logs"
    settings = {
        "Label": "seqmon",
        "ProgramArguments": command,
        "EnvironmentVariables": {
            LOG_VARIABLE: str(logs / "seqmon.log"),
            # An agent's own PATH lacks the places where R is installed.
            "PATH": "/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin",
        },
        "RunAtLoad": True,
        "KeepAlive": True,
        "StandardErrorPath": str(logs / "seqmon-start.log"),  # if Python itself fails
    }
    return plistlib.dumps(settings).decode()
