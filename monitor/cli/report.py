"""`seqmon report` and `seqmon text`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from monitor.cli import plan as planning
from monitor.cli.common import AllowScriptsOpt, StateOpt, StudyArg, open_desk
from monitor.daemon.scripts.runner import ScriptRunner
from monitor.errors import UsageError
from monitor.output.files import write_whole
from monitor.output.paper.manuscript import paper
from monitor.output.paper.preregistration import preregistration
from monitor.output.phrases import plural
from monitor.plan.load import load_study
from monitor.planning.design import CannotSimulate
from monitor.planning.overview import scenarios
from monitor.planning.simulate import Result, design_of, simulate
from monitor.record.desk import record_dir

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
    allow_scripts: AllowScriptsOpt = False,
    state: StateOpt = None,
) -> None:
    """Write the study's report: one HTML file with its figures, flow and history."""
    if output and output.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"-o {output}: the name must end in .html. For a PDF, print that file.")
    if format and not figures:
        raise UsageError("--format is for the figures' own files. Add --figures DIR.")
    with open_desk(study, state) as desk:
        from monitor.output.report import save_report, write_figures  # matplotlib is slow to load

        output = output or Path(f"{desk.file.study}-report.html")
        save_report(desk, output, ScriptRunner(desk.file) if allow_scripts else None)
        typer.echo(f"Wrote {output}")
        if figures:
            paths, notes = write_figures(desk, figures, str(format or Format.SVG))
            typer.echo(f"Wrote {plural(len(paths), 'figure')} in {figures}")
            for note in notes:
                typer.echo(note, err=True)


def text(
    study: StudyArg,
    part: Annotated[
        Part | None, Option(help="Default: the preregistration, and the paper once there are data.")
    ] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Write Markdown (.md) or Word (.docx)."),
    ] = None,
    effect: planning.EffectOpt = None,
    effect_sd: planning.EffectSdOpt = 0.0,
    sd: planning.SdOpt = None,
    correlation: planning.CorrelationOpt = 0.0,
    means: planning.MeansOpt = None,
    runs: planning.RunsOpt = None,
    seed: planning.SeedOpt = 1,
    allow_scripts: AllowScriptsOpt = False,
    state: StateOpt = None,
) -> None:
    """Write the text for a preregistration form, and a paper's method and results."""
    if output and output.suffix.lower() not in (".md", ".markdown", ".txt", ".docx"):
        raise UsageError(f"-o {output}: the name must end in .md, or for Word in .docx.")
    file = load_study(study)
    plan, parts = file.plan, []
    if part == Part.PAPER or record_dir(file, state).exists():
        with open_desk(study, state) as desk:
            if desk.state.locked is not None:
                plan = desk.state.plans[0].plan
            if part == Part.PAPER or (part is None and desk.state.order):
                parts.append(paper(desk, ScriptRunner(file) if allow_scripts else None))
    if part != Part.PAPER:
        if plan.sha256 != file.plan.sha256:
            typer.echo(
                "The preregistration gives the plan as first locked, not as edited.", err=True
            )
        cells = None if means is None else planning.parse_means(means)
        effects = [planning.parse_effect(each) for each in effect or ()]
        simulated: list[Result] | str
        try:
            design = design_of(plan)
        except CannotSimulate as error:
            simulated = str(error)
        else:
            truths = scenarios(
                design, effects, sd or (), effect_sd=effect_sd, correlation=correlation, means=cells
            )
            runs = runs or design.usual_runs
            with planning.counting(runs * len(truths)) as progress:
                simulated = [
                    simulate(design, truth, runs=runs, seed=seed, progress=progress)
                    for truth in truths
                ]
        parts.insert(0, preregistration(file, plan, simulated, seed))
    _deliver("\n".join(parts), output)


def _deliver(markdown: str, output: Path | None) -> None:
    if output is None:
        typer.echo(markdown)
        return
    if output.suffix.lower() == ".docx":
        from monitor.output.paper.word import word_file  # only this needs python-docx

        write_whole(output, word_file(markdown))
    else:
        write_whole(output, markdown.encode())
    typer.echo(f"Wrote {output}")
