"""`seqmon report` and `seqmon text`."""

from contextlib import closing
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from monitor.cli import plan as planning
from monitor.cli.common import StateOpt, StudyArg, open_desk
from monitor.errors import UsageError
from monitor.output.paper.text import paper, preregistration
from monitor.plan.load import load_study
from monitor.planning.design import CannotSimulate
from monitor.planning.overview import scenarios
from monitor.planning.simulate import Result, design_of, simulate
from monitor.record.desk import Desk, record_dir

TextCommand = planning.PlanCommand


class Part(StrEnum):
    """What `text` writes."""

    PREREGISTRATION = "preregistration"
    PAPER = "paper"


class Format(StrEnum):
    """Of figure files."""

    SVG = "svg"
    PNG = "png"
    PDF = "pdf"


def report(
    study: StudyArg,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE.html", help="Default: STUDY-ID-report.html."),
    ] = None,
    figures: Annotated[
        Path | None, Option(metavar="DIR", help="Also write each figure as a file in DIR.")
    ] = None,
    format: Annotated[Format | None, Option(help="Of those figures. Default: svg.")] = None,
    state: StateOpt = None,
) -> None:
    """Write the study's report: one HTML file with its figures, flow and history."""
    if output and output.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"-o {output}: the name must end in .html. For a PDF, print that file.")
    if format and not figures:
        raise UsageError("--format is for the figures' own files. Add --figures DIR.")
    desk = open_desk(study, state)
    from monitor.output.report import write_figures, write_report  # matplotlib is slow to load

    with closing(desk.ledger):
        output = output or Path(f"{desk.file.study}-report.html")
        write_report(desk.file, desk.state, output, desk.original)
        typer.echo(f"Wrote {output}")
        if figures:
            paths = write_figures(desk.file, desk.state, figures, str(format or Format.SVG))
            typer.echo(f"Wrote {len(paths)} figures in {figures}")


def text(
    study: StudyArg,
    part: Annotated[
        Part | None, Option(help="Default: the preregistration, and the paper once there are data.")
    ] = None,
    effect: planning.EffectOpt = None,
    effect_sd: planning.EffectSdOpt = 0.0,
    sd: planning.SdOpt = None,
    correlation: planning.CorrelationOpt = 0.0,
    runs: planning.RunsOpt = None,
    seed: planning.SeedOpt = 1,
    state: StateOpt = None,
) -> None:
    """Print Markdown for a preregistration form, and a paper's method and results."""
    file = load_study(study)
    plan, manuscript = file.plan, None
    if part == Part.PAPER or record_dir(file, state).exists():
        desk = Desk(file, state)
        with closing(desk.ledger):
            if desk.state.locked is not None:
                plan = desk.state.plans[0].plan
            if part == Part.PAPER or (part is None and desk.state.order):
                manuscript = paper(file, desk.state, desk.original)
    if part != Part.PAPER:
        if plan.sha256 != file.plan.sha256:
            typer.echo(
                "The preregistration gives the plan as first locked, not as edited.", err=True
            )
        effects = [planning.parse_effect(each) for each in effect or ()]
        simulated: list[Result] | str
        try:
            design = design_of(plan)
        except CannotSimulate as error:
            simulated = str(error)
        else:
            truths = scenarios(
                design, effects, sd or (), effect_sd=effect_sd, correlation=correlation
            )
            runs = runs or design.usual_runs
            with planning.counting(runs * len(truths)) as progress:
                simulated = [
                    simulate(design, truth, runs=runs, seed=seed, progress=progress)
                    for truth in truths
                ]
        typer.echo(preregistration(file.title or file.study, plan, simulated, seed))
    if manuscript:
        typer.echo(manuscript)
