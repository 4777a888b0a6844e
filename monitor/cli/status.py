"""`seqmon status`."""

import json
import shutil
from pathlib import Path
from typing import Annotated, Any

import typer

from monitor.cli.common import StateOpt, StudiesArg, open_desk, study_paths
from monitor.errors import SeqmonError


def status(
    studies: StudiesArg,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a study.")] = False,
    everyone: Annotated[bool, typer.Option("--all", help="List every participant.")] = False,
    state: StateOpt = None,
) -> None:
    """Show where each study stands, and what needs attention."""
    exit_status = 0
    for number, path in enumerate(study_paths(studies)):
        try:
            view, scheme = _view(path, state)
        except SeqmonError as error:
            typer.echo(str(error), err=True)
            exit_status = max(exit_status, error.exit_status)
            continue
        if as_json:
            typer.echo(json.dumps(view))
        else:
            _show(view, scheme, everyone, first=not number)
    raise typer.Exit(exit_status)


def _view(path: Path, state: Path | None) -> tuple[dict[str, Any], str]:
    from monitor.daemon.presence import pulse
    from monitor.output.view import build_view, forecast_view

    desk = open_desk(path, state)
    try:
        view = build_view(desk.file, desk.state, desk.undelivered)
        view["forecast"] = forecast_view(desk.state)
        view["daemon"] = pulse(desk.directory)
        view["record"] = str(desk.directory)
        return view, desk.file.labels
    finally:
        desk.ledger.close()


def _show(view: dict[str, Any], scheme: str, everyone: bool, *, first: bool) -> None:
    from monitor.output.terminal import render

    width = shutil.get_terminal_size((100, 24)).columns
    title, decision, *rest = render(view, scheme, width=width, everyone=everyone)
    typer.secho(title if first else f"\n{title}", bold=True)
    typer.secho(decision, bold=True, fg="red" if view["in_force"] else "blue")
    typer.echo("\n".join(rest))
