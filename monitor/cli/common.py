"""Arguments and look-ups that several commands share."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from glob import glob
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
AllowScriptsOpt = Annotated[
    bool, typer.Option("--allow-scripts", help="Let the plan's own R or Python script run.")
]
StateOpt = Annotated[
    Path | None,
    typer.Option(
        "--state",
        metavar="DIR",
        help="Folder of the records. Default: the file's `state`, SEQMON_STATE, or your own.",
    ),
]


def studies_in(folder: Path) -> list[Path]:
    """The study files in a folder, without editors' hidden copies."""
    return sorted(
        child
        for child in folder.iterdir()
        if child.suffix.lower() in (".yaml", ".yml") and child.name[0] not in ".~#"
    )


def with_wildcards(paths: list[Path]) -> list[Path]:
    """`paths` with ~ and * worked out, which the shells of Windows leave to the program."""
    found: list[Path] = []
    for path in paths:
        matches = [] if path.exists() else sorted(glob(os.path.expanduser(path)))
        found += map(Path, matches) if matches else [path]
    return found


def study_paths(paths: list[Path], *, needed: bool = True) -> list[Path]:
    """The study files that `paths` name, each once. If `needed`, a folder must hold some."""
    found: dict[Path, Path] = {}
    for path in with_wildcards(paths):
        named = studies_in(path) if path.is_dir() else [path]
        if needed and not named:
            raise UsageError(f"There are no study files (*.yaml) in {path}.")
        found.update((child.resolve(), child) for child in named)
    return list(found.values())


@contextmanager
def open_desk(path: Path, state: Path | None, create: bool = False) -> Iterator[Desk]:
    """The record of the study file at `path`."""
    desk = Desk(load_study(path), state, create)
    with closing(desk.ledger):
        yield desk
