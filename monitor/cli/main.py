"""The `seqmon` command."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module, metadata
from pathlib import Path
from typing import Annotated

import typer

from monitor.daemon import log
from monitor.errors import SeqmonError

# By heading in --help, in the order in which a study needs them: each command and its module.
# A module is loaded only to run one of its commands, since some need heavy libraries.
_COMMANDS = {
    "Set up": {
        "app": "app",
        "demo": "demo",
        "init": "init",
        "check": "check",
        "plan": "plan",
        "prior": "plan",
        "register": "register",
    },
    "Monitor": {"run": "run", "status": "status", "doctor": "install", "service": "install"},
    "Decide": {},  # filled from `decisions.DECISIONS`
    "Write up": {
        "report": "report",
        "text": "report",
        "bf": "bf",
        "verify": "audit",
        "export": "audit",
        "backup": "audit",
        "recover": "audit",
    },
}


def _version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"seqmon {metadata.version('seqmon')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Watch a lab's folder and say when a sequential Bayes factor study should stop.

    New here? Try `seqmon app`, or watch `seqmon demo`.
    """


def _add(app: typer.Typer, heading: str, name: str) -> None:
    module = vars(import_module(f"monitor.cli.{_COMMANDS[heading][name]}"))
    parser = module.get(f"{name.title()}Command")  # a command may bring its own
    app.command(name, cls=parser, rich_help_panel=heading)(module[name])


def build_app(only: str | None = None) -> typer.Typer:
    """The command line: all of it, or just enough for `only` if that names a command."""
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback()(_root)
    for heading, names in _COMMANDS.items():
        if only and only in names:
            _add(app, heading, only)
            return app
    decisions = import_module("monitor.cli.decisions").DECISIONS
    everything = only not in (*decisions, "--version")
    for heading, names in _COMMANDS.items():
        for name in names if everything else ():
            _add(app, heading, name)
        for name, decide in decisions.items() if heading == "Decide" else ():
            app.command(name, rich_help_panel=heading)(decide)
    return app


def _prepare_output() -> bool:
    """Make what is printed safe to write. Returns whether the log goes to a file."""
    log_file = os.environ.get(log.LOG_VARIABLE)
    has_no_console = Path(sys.executable).stem.lower() == "pythonw"  # as Windows runs the service
    if has_no_console or sys.stdout is None or sys.stderr is None:
        log_file = log_file or str(log.usual_log())
        sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would write a redirected stream in a code page that lacks most letters.
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    if log_file:
        log.log_to(Path(log_file))
    return bool(log_file)


def main() -> None:
    """Run a command. Errors meant for the user end as one message and an exit status."""
    # No matrix here is large enough to gain from threads, and each would take memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Reading a backlog or replaying a record makes millions of objects, and keeps most of them.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)  # or they would all be searched once more, on the way out
    logged = False
    try:
        logged = _prepare_output()
        app = build_app(sys.argv[1] if len(sys.argv) > 1 else None)
        # Otherwise a reason with % or $ in it would be recorded as something else on Windows.
        app(prog_name="seqmon", windows_expand_args=False)
        return
    except SeqmonError as error:
        text, status = str(error), error.exit_status
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        text, status = f"{where}{error.strerror or error}", 1
    if logged:
        log.log("seqmon", *text.splitlines(), error=True)
    log.flush()
    print(text, file=sys.stderr)
    sys.exit(status)
