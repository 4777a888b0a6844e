"""`seqmon init`: a commented study file from a template and a sample data file."""

import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from monitor.errors import UsageError
from monitor.output.commands import quoted
from monitor.plan.describe import describe
from monitor.plan.load import parse_study
from monitor.plan.reference import json_schema
from monitor.plan.schema import Plan
from monitor.setup.interview import Interview, Keys, items
from monitor.setup.sample import Sample
from monitor.setup.templates import TEMPLATES
from monitor.setup.writer import write_study

T = TypeVar("T")
# Written as comments, to show what else can be said.
_DATA_EXAMPLES = {
    "exclude": ["pilot*"],
    "missing": ["NC"],
    "require": {"accuracy above 80%": "mean(correct) > 0.8"},
    "keep": {"phase": "test"},
    "trim": {"sd": 2.5, "within": "condition"},
    "roster": {"file": "roster.xlsx", "id": "child", "exclude": "why"},
}
_RECIPIENTS = [
    {"name": "pi", "url": "${PI_MAIL}"},
    {"name": "testers", "url": "${LAB_CHAT}", "blind": True},
]


def init(
    path: Annotated[Path, typer.Argument(metavar="STUDY", help="The file to write.")] = Path(
        "study.yaml"
    ),
    template: Annotated[
        str | None,
        typer.Option("--template", "-t", help=f"{', '.join(TEMPLATES)}. Default: t-test."),
    ] = None,
    sample: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A data file to propose columns from.")
    ] = None,
    folder: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where files arrive. Default: the sample's.")
    ] = None,
    study: Annotated[
        str | None, typer.Option(help="The id. Default: the file's name, or its folder's.")
    ] = None,
    participant: Annotated[
        str | None, typer.Option(help="The column of ids, or `filename`, or `row`.")
    ] = None,
    value: Annotated[
        str | None, typer.Option(help="The column that is measured, or a wide sheet's: pre,post.")
    ] = None,
    condition: Annotated[
        str | None,
        typer.Option(
            help="The column of conditions or groups; several give cells. anova: those within."
        ),
    ] = None,
    contrast: Annotated[
        str | None, typer.Option(metavar="A,B", help="First minus second; or success, failure.")
    ] = None,
    correct: Annotated[
        str | None, typer.Option(help="For reaction times: the column of accuracy, or `none`.")
    ] = None,
    answer: Annotated[
        str | None, typer.Option(help="signal-detection: the response that means yes.")
    ] = None,
    group: Annotated[
        str | None, typer.Option(help="anova: the columns of the factors between participants.")
    ] = None,
    levels: Annotated[
        list[str] | None, typer.Option(metavar="FACTOR=A,B", help="anova: a factor's levels.")
    ] = None,
    sheet: Annotated[str | None, typer.Option(help="The sample's worksheet.")] = None,
    columns: Annotated[
        str | None, typer.Option(metavar="A,B,…", help="Names, if the sample has no header.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Take the proposals unasked.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing file.")] = False,
    schema: Annotated[
        bool, typer.Option("--schema", help="Only print the JSON Schema, for editors.")
    ] = False,
) -> None:
    """Write a commented study file from a template and a sample data file."""
    if schema:
        typer.echo(json_schema(), nl=False)
        return
    path = _target(path, force)
    asking = not yes and sys.stdin is not None and sys.stdin.isatty()
    if asking and not template:
        design = _ask(f"Design ({', '.join(TEMPLATES)})", "t-test", _template)
    else:
        design = _template(template or "t-test")
    if asking and not sample:
        typed = _ask("A sample data file (Enter for none)", "", _file)
        sample = Path(typed) if typed else None
    names = items(columns or "")
    table = Sample(sample, sheet, tuple(names)) if sample else None
    if table and asking:
        typer.echo(table.listing())
    options = {"participant": participant, "value": value, "condition": condition, "group": group}
    options |= {"contrast": contrast, "correct": correct, "answer": answer}
    for factor, _, its_levels in (text.partition("=") for text in levels or ()):
        options[f"levels {factor.strip().casefold()}"] = its_levels
    interview = Interview(options, table, _ask if asking else None)
    data = {"files": table.files if table else "*.csv", "sheet": sheet, "columns": names}
    data = {key: given for key, given in data.items() if given}
    source = {"participant": interview.participant()}
    folder = folder or (sample.parent if sample else None)
    values = {
        "study": study or _study_id(path),
        "folder": _relative(folder, path.parent) if folder else "incoming",
        "blind": False,
        **design(interview),
    }
    values["data"] = data | source | values["data"]
    if (practice := interview.practice()) and practice[0] not in interview.taken:
        column, label = practice
        values["data"].setdefault("drop", {})[column] = label
        interview.notes.append(f"Proposed drop: the rows where {column} is {label}")
    plan = _write(path, values, table, interview.notes)
    name = quoted(str(path))
    typer.echo("\n".join([f"Wrote {path}.\n", describe(plan), "", *dict.fromkeys(interview.notes)]))
    typer.echo("Its prior, limits and stopping rule are examples: choose your own. Then try")
    typer.echo(f"`seqmon check {name}` to see how the files are read, and")
    typer.echo(f"`seqmon plan {name}` to see what to expect.")


def _write(path: Path, values: Keys, sample: Sample | None, notes: list[str]) -> Plan:
    """Write the study file, if it is valid, with the sample's number of trials as a proposal."""
    try:
        plan = parse_study(write_study(values), path).plan
    except UsageError as error:
        raise UsageError(f"Nothing was written, as the file would be faulty:\n{error}") from None
    trials = sample.trials(plan) if sample else None
    if trials:
        notes.append(
            f"Proposed trials: {trials}. If every finished participant has that many, remove the # "
            "before `trials`, and they will count at once."
        )
    examples: Keys = {
        "data": {"trials": trials or 16, **_DATA_EXAMPLES},
        "": {"notify": _RECIPIENTS},
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(write_study(values, examples), encoding="utf-8")
    return plan


def _target(path: Path, force: bool) -> Path:
    if path.is_dir():
        path /= "study.yaml"
    elif not path.suffix:
        path = path.with_suffix(".yaml")
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise UsageError(f"{path}: a study file ends in .yaml. Give a data file with --sample.")
    if path.exists() and not force:
        raise UsageError(f"{path} exists. Choose another name, or replace it with --force.")
    return path


def _study_id(path: Path) -> str:
    """The id names the record, so each folder's study.yaml needs its own."""
    name = path.resolve().parent.name if path.stem == "study" else path.stem
    return re.sub(r"\W+", "-", name)[:80].strip("-") or "study"


def _relative(folder: Path, start: Path) -> str:
    """Relative if the two are near each other, so that they can be moved together."""
    folder, start = folder.resolve(), start.resolve()
    near = folder.is_relative_to(start.parent) and start.parent != start.parent.parent
    return Path(os.path.relpath(folder, start) if near else folder).as_posix()


def _ask(question: str, default: str | None, accept: Callable[[str], T]) -> T:
    while True:
        try:
            return accept(typer.prompt(question, default, show_default=bool(default)).strip())
        except UsageError as error:
            typer.echo(str(error))


def _template(word: str) -> Callable[[Interview], Keys]:
    if word.lower() not in TEMPLATES:
        raise UsageError(f"There is no template {word!r}. Choose one of {', '.join(TEMPLATES)}.")
    return TEMPLATES[word.lower()]


def _file(typed: str) -> str:
    name = os.path.expanduser(typed.strip("\"'"))  # a file dragged into a terminal is quoted
    if name and not os.path.isfile(name):
        raise UsageError(f"There is no file {name}.")
    return name
