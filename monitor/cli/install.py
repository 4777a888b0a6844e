"""`seqmon doctor` and `seqmon service`."""

import getpass
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from monitor.cli.common import (
    AllowScriptsOpt,
    HttpOpt,
    StateOpt,
    StudiesArg,
    studies_in,
    study_paths,
    with_wildcards,
)
from monitor.daemon import service as services
from monitor.daemon.doctor import examine
from monitor.daemon.secrets import not_kept, secrets_path
from monitor.daemon.service import Kind
from monitor.errors import SeqmonError, UsageError
from monitor.plan.load import StudyFile, load_study
from monitor.record.place import record_dir, records_home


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


def service(
    studies: Annotated[
        list[Path] | None, typer.Argument(metavar="STUDY...", help="Study files, or folders.")
    ] = None,
    install: Annotated[bool, typer.Option("--install", help="Install and start it.")] = False,
    uninstall: Annotated[bool, typer.Option("--uninstall", help="Stop and remove it.")] = False,
    app: Annotated[bool, typer.Option("--app", help="Run `app` on a folder, not `run`.")] = False,
    kind: Annotated[
        Kind | None,
        typer.Option(help="A systemd unit (system, user), a launchd agent or a Windows task."),
    ] = None,
    account: Annotated[
        str | None, typer.Option(help="Who a system unit runs as. Default: you.")
    ] = None,
    http: HttpOpt = None,
    allow_scripts: AllowScriptsOpt = False,
    state: StateOpt = None,
) -> None:
    """Keep seqmon running in the background. Without --install, print the definition."""
    kind = kind or services.usual_kind()
    if account and kind != Kind.system:
        raise UsageError("--account is for a system unit. Add --kind system.")
    if install and uninstall:
        raise UsageError("Give --install or --uninstall, not both.")
    if uninstall:
        print(services.uninstall(kind))
        return
    if not studies or (app and (len(studies) > 1 or not studies[0].is_dir())):
        raise UsageError("Name the studies: `seqmon service FOLDER`. --app takes one folder.")
    files = [load_study(p) for p in (studies_in(studies[0]) if app else study_paths(studies))]
    named = [os.path.abspath(path) for path in with_wildcards(studies)]
    arguments = ["app", *named, "--no-browser"] if app else ["run", *named]
    arguments += _state_option(files, state)
    if http:
        arguments += ["--http", http]
    if allow_scripts:
        arguments.append("--allow-scripts")
    who = (account or getpass.getuser()) if kind == Kind.system else None
    used = [record_dir(file, state).parent for file in files]
    if app:
        used.append(records_home(state))  # for new studies, and the owner's passphrase
    homes = sorted(set(used) - {Path("/var/lib/seqmon")})
    lacking = _lacking(files, homes, who)
    writable = [*homes, Path(named[0])] if app else homes
    if not install:
        print(services.definition(arguments, kind, who, writable), end="")
        sys.stderr.writelines(f"{line}\n" for line in lacking)
    elif lacking:
        raise UsageError("\n".join(lacking))
    else:
        print(services.install(arguments, kind, who, writable))


def _state_option(files: list[StudyFile], state: Path | None) -> list[str]:
    """The service has not this shell's environment, and the two must agree on the records."""
    if state or not any(file.state for file in files):
        return ["--state", str(records_home(state))]
    if not all(file.state for file in files):
        raise UsageError("Only some of these studies set `state`. Set it in all, or give --state.")
    return []


def _lacking(files: list[StudyFile], homes: list[Path], account: str | None) -> list[str]:
    """What must be done before the service can work."""
    if account:
        missing = [home for home in homes if not home.exists()]
        return [f"Create {home}, owned by {account}, before starting it." for home in missing]
    urls = [recipient.url for file in files for recipient in file.notify]
    return [
        f"A service does not see this shell's variables. Add a line {name}=... to {secrets_path()}."
        for name in not_kept([*urls, *(file.heartbeat or "" for file in files)])
    ]
