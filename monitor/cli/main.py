"""The `seqmon` command."""

import io
import os
import sys
from importlib import import_module, metadata
from typing import Annotated

import typer

from monitor.errors import SeqmonError

# Heading in --help -> (module, command), in the order in which a study needs them.
_COMMANDS = {
    "Set up": [
        ("demo", "demo"),
        ("init", "init"),
        ("check", "check"),
        ("plan", "plan"),
        ("plan", "prior"),
        ("decisions", "register"),
    ],
    "Monitor": [
        ("run", "run"),
        ("status", "status"),
        ("install", "doctor"),
        ("install", "service"),
    ],
    "Decide": [
        ("decisions", name)
        for name in ["exclude", "include", "accept", "erase", "amend", "resume", "close", "unblind"]
    ],
    "Write up": [
        ("report", "report"),
        ("report", "text"),
        ("bf", "bf"),
        ("audit", "verify"),
        ("audit", "export"),
        ("audit", "backup"),
    ],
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

    New here? Try `seqmon demo`.
    """


def build_app(only: str | None = None) -> typer.Typer:
    """The command line. Given the command that will run, the others' libraries are not loaded."""
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback()(_root)
    listed = [(heading, *entry) for heading, entries in _COMMANDS.items() for entry in entries]
    for heading, module, name in [entry for entry in listed if entry[2] == only] or listed:
        found = vars(import_module(f"monitor.cli.{module}"))
        parser = found.get(f"{name.title()}Command")  # a command may bring its own
        app.command(name, cls=parser, rich_help_panel=heading)(found[name])
    return app


def main() -> None:
    """Run a command. Errors meant for the user end as one message and an exit status."""
    # No matrix here is large enough to gain from threads, and each would take memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        build_app(sys.argv[1] if len(sys.argv) > 1 else None)(prog_name="seqmon")
    except SeqmonError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_status)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        print(f"{where}{error.strerror or error}", file=sys.stderr)
        sys.exit(1)
