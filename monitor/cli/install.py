"""`seqmon doctor` and `seqmon service`."""

import getpass
import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from monitor.cli.common import StateOpt, StudiesArg, study_paths
from monitor.daemon import services
from monitor.daemon.doctor import examine
from monitor.errors import SeqmonError, UsageError
from monitor.plan.load import load_study
from monitor.record.desk import record_dir


def doctor(
    studies: StudiesArg,
    send: Annotated[
        bool, typer.Option("--send", help="Send every recipient a test message.")
    ] = False,
    state: StateOpt = None,
) -> None:
    """Check folders, records, secrets and recipients."""
    status = 0
    for path in study_paths(studies):
        print(path, flush=True)
        try:
            for verdict, text in examine(load_study(path), state, send):
                print(f"  {verdict:8}{text}", flush=True)
                status = max(status, int(verdict == "FAILED"))
        except SeqmonError as error:
            print(f"  {'FAILED':8}{error}")
            status = max(status, error.exit_status)
    raise typer.Exit(status)


class Kind(StrEnum):
    """What will start the daemon."""

    system = "system"
    user = "user"
    launchd = "launchd"
    windows = "windows"


def service(
    studies: StudiesArg,
    kind: Annotated[
        Kind | None,
        typer.Option(help="A systemd unit (system, user), a launchd agent or a Windows task."),
    ] = None,
    account: Annotated[
        str | None, typer.Option(help="Who a system unit runs as. Default: you.")
    ] = None,
    http: Annotated[
        str | None, typer.Option(metavar="[HOST:]PORT", help="Also serve the lab page.")
    ] = None,
    state: StateOpt = None,
) -> None:
    """Print a service definition, with this installation's paths, that keeps seqmon running."""
    kind = kind or {"darwin": Kind.launchd, "win32": Kind.windows}.get(sys.platform, Kind.user)
    if account and kind != Kind.system:
        raise UsageError("--account is for a system unit. Add --kind system.")
    files = [load_study(path) for path in study_paths(studies)]
    homes = sorted({record_dir(file, state).parent for file in files})
    # -P keeps a folder named `monitor` in the working directory from being imported.
    command = [sys.executable, "-P", "-m", "monitor", "run", *map(os.path.abspath, studies)]
    if state or not any(file.state for file in files):
        # The service has not this shell's environment, and the two must agree on the record.
        command += ["--state", str(homes[0])]
    elif not all(file.state for file in files):
        raise UsageError("Only some of these studies set `state`. Set it in all, or give --state.")
    if http:
        command += ["--http", http]
    if kind == Kind.launchd:
        print(services.launchd_agent(command, Path.home()), end="")
    elif kind == Kind.windows:
        print(services.scheduled_task(command), end="")
    else:
        who = (account or getpass.getuser()) if kind == Kind.system else None
        extra = [home for home in homes if home != Path("/var/lib/seqmon")]
        print(services.systemd_unit(command, who, [*extra]), end="")
        for home in extra if who else []:
            if not home.exists():
                print(f"Create {home}, owned by {who}, before starting it.", file=sys.stderr)
