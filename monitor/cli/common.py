"""Arguments and look-ups that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from monitor.errors import UsageError
from monitor.plan.load import load_study
from monitor.record.desk import Desk

StudyArg = Annotated[Path, typer.Argument(metavar="STUDY", help="The study file (YAML).")]
StudiesArg = Annotated[
    list[Path], typer.Argument(metavar="STUDY...", help="Study files, or folders of them.")
]
HttpOpt = Annotated[
    str | None,
    typer.Option(metavar="[HOST:]PORT", help="Serve the lab page, by default on 127.0.0.1."),
]
StateOpt = Annotated[
    Path | None,
    typer.Option(
        "--state",
        metavar="DIR",
        help="Folder of the records. Default: the file's `state`, SEQMON_STATE, or your own.",
    ),
]


load = load_study


def study_paths(paths: list[Path]) -> list[Path]:
    """The study files that `paths` name, each once."""
    found: dict[Path, Path] = {}
    for path in paths:
        named = [path]
        if path.is_dir():
            named = sorted(
                child
                for child in path.iterdir()
                if child.suffix.lower() in (".yaml", ".yml") and child.name[0] not in ".~#"
            )
            if not named:
                raise UsageError(f"There are no study files (*.yaml) in {path}.")
        found.update((child.resolve(), child) for child in named)
    return list(found.values())


def open_desk(path: Path, state: Path | None, create: bool = False) -> Desk:
    """The record of the study file at `path`."""
    return Desk(load_study(path), state, create)
