"""Windows: the scheduled task that keeps the daemon running while its user is logged on."""

import re
import subprocess
from pathlib import PureWindowsPath

REMOVE = """\
if (Get-ScheduledTask -TaskName seqmon -ErrorAction SilentlyContinue) {
  Disable-ScheduledTask -TaskName seqmon
  Stop-ScheduledTask -TaskName seqmon
  Unregister-ScheduledTask -TaskName seqmon -Confirm:$false
}
"""


def _quoted(text: str) -> str:
    """PowerShell takes typographic quotes for plain ones."""
    return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", text) + "'"


def task(command: list[str]) -> str:
    """PowerShell commands. Unlike schtasks, they can lift the three-day limit on a task.

    Task Scheduler restarts only a task that failed to launch. So this one is started every minute,
    which does nothing while it runs. pythonw has no console that could be clicked in or closed.
    """
    program = str(PureWindowsPath(command[0]).with_name("pythonw.exe"))
    arguments = subprocess.list2cmdline(command[1:])
    return f"""\
$action = New-ScheduledTaskAction -Execute {_quoted(program)} -Argument {_quoted(arguments)}
$trigger = New-ScheduledTaskTrigger -Once -At (Get-Date) `
  -RepetitionInterval (New-TimeSpan -Minutes 1)
$settings = New-ScheduledTaskSettingsSet -ExecutionTimeLimit 0 -MultipleInstances IgnoreNew `
  -StartWhenAvailable -AllowStartIfOnBatteries -DontStopIfGoingOnBatteries
Register-ScheduledTask -TaskName seqmon -Action $action -Trigger $trigger -Settings $settings -Force
Stop-ScheduledTask -TaskName seqmon
Start-ScheduledTask -TaskName seqmon
"""
