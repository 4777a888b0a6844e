"""`seqmon status`."""

import json
import shutil
from pathlib import Path
from typing import Annotated

import typer

from monitor.cli.common import StateOpt, StudiesArg, open_desk, study_paths
from monitor.daemon.presence import daemon_status
from monitor.errors import SeqmonError
from monitor.output.terminal import render
from monitor.output.view import StudyView, Viewer, as_json
from monitor.output.view.forecast import forecast_view


def status(
    studies: StudiesArg,
    for_programs: Annotated[bool, typer.Option("--json", help="One JSON object a study.")] = False,
    everyone: Annotated[bool, typer.Option("--all", help="List every participant.")] = False,
    state: StateOpt = None,
) -> None:
    """Show where each study stands, and what needs attention."""
    exit_status = 0
    for number, path in enumerate(study_paths(studies)):
        if number and not for_programs:
            typer.echo()
        try:
            _show(path, state, for_programs=for_programs, everyone=everyone)
        except SeqmonError as error:
            typer.echo(str(error), err=True)
            exit_status = max(exit_status, error.exit_status)
    raise typer.Exit(exit_status)


def _colour(view: StudyView) -> str:
    if view.in_force or view.testing_over:
        return "red"
    return "yellow" if view.wait or view.faults else "blue"


def _show(path: Path, state: Path | None, *, for_programs: bool, everyone: bool) -> None:
    with open_desk(path, state) as desk:
        viewer = Viewer(desk.file, desk.state, state_dir=desk.state_option)
        view = viewer.study(desk.undelivered)
    forecast, daemon = forecast_view(viewer), daemon_status(desk.directory)
    if for_programs:
        extras = {"forecast": as_json(forecast), "daemon": as_json(daemon)}
        typer.echo(json.dumps(as_json(view) | extras | {"record": str(desk.directory)}))
        return
    width = shutil.get_terminal_size((100, 24)).columns
    lines = render(view, forecast=forecast, daemon=daemon, width=width, everyone=everyone)
    typer.secho(lines[0], bold=True)
    typer.secho(lines[1], bold=True, fg=_colour(view))
    typer.echo("\n".join(lines[2:]))
