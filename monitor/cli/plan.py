"""`seqmon plan` and `seqmon prior`: the work before a study is registered."""

import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option
from typer.core import TyperCommand

from monitor.cli.common import StateOpt, StudyArg, open_desk
from monitor.errors import UsageError
from monitor.output.design import design_json, render, render_finding
from monitor.output.design_priors import describe_fits, prior_line
from monitor.plan.load import load_study
from monitor.planning.advice import reach_warnings
from monitor.planning.earlier import fit_priors
from monitor.planning.followup import follow_up_prior
from monitor.planning.overview import analyse_design, check_rates, scenarios
from monitor.planning.search import lowest_boundary, smallest_max_n
from monitor.planning.simulate import design_of
from monitor.planning.table import read_experiments
from monitor.planning.truth import Effect
from monitor.stats.models.summary_kind import SummaryKind
from monitor.study.looks import counted, observations
from monitor.text import fold

JsonOpt = Annotated[bool, Option("--json", help="Print JSON.")]
EffectOpt = Annotated[
    list[str] | None,
    Option(
        metavar="D...",
        help="True effects: Cohen's d, a correlation, or a proportion minus its null value. "
        "0.5,0.2 gives each deciding analysis its own. Default: none, small, medium, large.",
    ),
]
EffectSdOpt = Annotated[float, Option(metavar="S", help="Uncertainty of the effect.")]
SdOpt = Annotated[
    list[float] | None,
    Option(metavar="S...", help="SD of the scores, for --means and priors in raw or log units."),
]
CorrelationOpt = Annotated[
    float, Option(metavar="R", help="Between a participant's cells, or several analyses' scores.")
]
MeansOpt = Annotated[
    str | None,
    Option(
        metavar="CELL=MEAN,...",
        help="For anova, with --sd: true cell means, such as con_low=500,inc_low=540. Cells not "
        "named are 0.",
    ),
]
RunsOpt = Annotated[
    int | None,
    Option(
        metavar="N", help="Simulated studies for each effect. Default: 100,000, or fewer if slow."
    ),
]
SeedOpt = Annotated[int, Option(metavar="K", help="The same seed gives the same figures.")]
_FIGURES = (".png", ".svg", ".pdf")
_MOST_PLOTTED = 24


class Setting(StrEnum):
    """What a search may change."""

    MAX_N = "max-n"
    BOUNDARY = "boundary"


class PlanCommand(TyperCommand):
    """Reads `--effect 0 -0.5` as `--effect 0 --effect -0.5`, the form that the parser knows."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spread: list[str] = []
        for word in args:
            if len(spread) > 1 and spread[-2] in ("--effect", "--sd") and _numbers(word):
                spread.append(spread[-2])
            spread += word.split("=", 1) if word.startswith(("--effect=", "--sd=")) else [word]
        return super().parse_args(ctx, spread)


def _numbers(text: str) -> tuple[float, ...]:
    try:
        return tuple(float(part) for part in text.split(","))
    except ValueError:
        return ()


def parse_effect(text: str) -> Effect:
    """One value of --effect."""
    if not (parts := _numbers(text)):
        raise UsageError(f"--effect is {text!r}. Give numbers, as in --effect 0 0.5.")
    return parts if len(parts) > 1 else parts[0]


def parse_means(text: str) -> dict[str, float]:
    """The value of --means."""
    means: dict[str, float] = {}
    for part in text.split(","):
        name, _, mean = (piece.strip() for piece in part.rpartition("="))
        if not name or not _numbers(mean):
            raise UsageError(
                f"--means has {part.strip()!r}. Write cell=mean with a decimal point, and commas "
                "between them, as in --means con_low=0.5,inc_low=0.2."
            )
        if name in means:
            raise UsageError(f"--means names {name!r} twice. Give each cell one mean.")
        means[name] = float(mean)
    return means


@contextmanager
def counting(total: int | None) -> Iterator[Callable[[int], None]]:
    """A count on standard error, once the work has taken two seconds."""
    live = sys.stderr.isatty()
    done, due, shown = 0, time.monotonic() + 2, False

    def advance(studies: int) -> None:
        nonlocal done, due, shown
        done += studies
        if time.monotonic() > due:
            due, shown = time.monotonic() + (0.2 if live else 5), True
            of = f" of {total:,} ({done / total:.0%})" if total else ""
            print(f"Studies simulated: {done:,}{of}", end="\r" if live else "\n", file=sys.stderr)

    try:
        yield advance
    finally:
        if shown and live:
            print(" " * 70, end="\r", file=sys.stderr)


def plan(
    study: StudyArg,
    effect: EffectOpt = None,
    effect_sd: EffectSdOpt = 0.0,
    sd: SdOpt = None,
    correlation: CorrelationOpt = 0.0,
    means: MeansOpt = None,
    runs: RunsOpt = None,
    seed: SeedOpt = 1,
    cap: Annotated[
        int | None,
        Option(metavar="N", help="Follow studies to this n only. Default: max_n, else 1000."),
    ] = None,
    dropout: Annotated[
        float,
        Option(metavar="SHARE", help="Share who give no usable data: says how many to recruit."),
    ] = 0.0,
    search: Annotated[
        Setting | None, Option(help="Find the value that meets --power and --alpha.")
    ] = None,
    power: Annotated[
        float | None, Option(metavar="SHARE", help="Wanted share of stops for H1. Default: 0.8.")
    ] = None,
    alpha: Annotated[
        float, Option(metavar="SHARE", help="False-positive rate, of a search and of the fixed n.")
    ] = 0.05,
    plot: Annotated[
        Path | None,
        Option(metavar="FILE", help="Draw trajectories and stopping n (png, svg, pdf)."),
    ] = None,
    as_json: JsonOpt = False,
) -> None:
    """Simulate the design: how often it ends for H1, for H0 or undecided, and at what n."""
    check_rates(alpha, dropout)
    if plot and plot.suffix.lower() not in _FIGURES:
        raise UsageError(f"--plot {plot}: the name must end in one of {', '.join(_FIGURES)}.")
    if plot and not plot.parent.is_dir():
        raise UsageError(f"--plot {plot}: there is no folder {plot.parent}.")
    if power is not None and not search:
        raise UsageError("--power is a search's target. Add --search max-n or --search boundary.")
    file = load_study(study)
    design = design_of(file.plan, cap=cap)
    effects = [parse_effect(text) for text in effect or ()]
    cells = None if means is None else parse_means(means)
    truths = scenarios(
        design, effects, sd or (), effect_sd=effect_sd, correlation=correlation, means=cells
    )
    if plot and len(truths) > _MOST_PLOTTED:
        raise UsageError(f"--plot has room for {_MOST_PLOTTED} rows. Give fewer effects or SDs.")
    if search and (not (effects or cells) or all(truth.null for truth in truths)):
        raise UsageError("A search needs an effect to detect. Give one, as in --effect 0.5.")
    power = 0.8 if power is None else power
    find = smallest_max_n if search == Setting.MAX_N else lowest_boundary
    with counting(None if search else (runs or design.usual_runs) * len(truths)) as progress:
        how: dict[str, Any] = {"alpha": alpha, "runs": runs, "seed": seed, "progress": progress}
        findings = [
            (truth, find(file.plan, truth, power=power, cap=cap, **how))
            for truth in truths
            if search and not truth.null
        ]
        analysis = analyse_design(design, truths, dropout=dropout, **how)
    if plot:
        from monitor.output.figures.design import design_figure  # only --plot needs matplotlib

        plot.write_bytes(design_figure(design, analysis.results, plot.suffix[1:].lower(), seed))
    if as_json:
        print(design_json(file.study, analysis, findings))
        return
    found = [render_finding(design, *pair, power, alpha) for pair in findings]
    print(f"How studies end under the plan of {file.study}\n")
    print(render(analysis))
    if notes := [*reach_warnings(file.plan), *found, *([f"Wrote {plot}."] if plot else [])]:
        print("", *notes, sep="\n")


def prior(
    table: Annotated[
        Path | None,
        typer.Argument(
            metavar="[TABLE]",
            help="Earlier experiments, one a row: n, mean, sd of log10 differences; "
            "or n, mean1, sd1, mean2, sd2, t of raw looking times.",
        ),
    ] = None,
    study: Annotated[
        Path | None, Option("--from", metavar="STUDY", help="Use a finished study's posterior.")
    ] = None,
    analysis: Annotated[
        str | None, Option(metavar="NAME", help="With --from. Default: the first that decides.")
    ] = None,
    variance_prior: Annotated[
        float, Option(metavar="B", help="Scale of the inverse-gamma(1, B) prior on variances.")
    ] = 0.01,
    state: StateOpt = None,
    as_json: JsonOpt = False,
) -> None:
    """Make a prior from a lab's earlier experiments, or from a finished study."""
    if study and not table:
        answer, lines = _from_study(study, state, analysis)
    elif table and not study:
        answer, lines = _from_table(table, variance_prior)
    else:
        raise UsageError("Give either a TABLE of earlier experiments or --from STUDY.")
    print(json.dumps(answer) if as_json else "\n".join([*lines, prior_line(answer["prior"])]))


def _from_table(path: Path, variance_prior: float) -> tuple[dict[str, Any], list[str]]:
    if not path.is_file():
        raise UsageError(f"There is no file {path}.")
    experiments = read_experiments(path.read_bytes(), path.name)
    fits = fit_priors(experiments, variance_prior=variance_prior)
    best = fits[0]
    if best.effect_size < 0.005:
        raise UsageError(
            f"The experiments in {path.name} show no effect, so they give no prior for H1. Add "
            "some that do, or use the published {family: csibra-fixed, mean: 0.2, sd: 0.3}."
        )
    block = {"family": best.family, **best.parameters}
    answer = {"prior": block, "fits": [fit._asdict() for fit in fits]}
    return answer, describe_fits(experiments, fits)


def _from_study(
    path: Path, state: Path | None, name: str | None
) -> tuple[dict[str, Any], list[str]]:
    with open_desk(path, state) as desk:
        record = desk.state
    if not record.stopped:
        raise UsageError(f"{record.study} is still collecting. Wait for its stop, or `close` it.")
    names = [each.name for each in record.plan.analyses]
    if name and fold(name) not in map(fold, names):
        raise UsageError(f"No analysis is called {name!r}. There are: {', '.join(names)}.")
    index = list(map(fold, names)).index(fold(name)) if name else record.plan.deciding[0]
    analysis = record.plan.analyses[index]
    if not isinstance(analysis, SummaryKind):
        raise UsageError(f"`test: {analysis.test}` has no single effect to make a prior from.")
    model = analysis.model
    summary = analysis.summary(observations(record.plan, index, counted(record)))
    block = follow_up_prior(model, summary)
    n, ln_bf10 = summary.n + (summary.n2 or 0), model.ln_bf10(summary)
    lines = [f"The posterior under H1 of {record.study} ({names[index]}), from {n} participants."]
    if ln_bf10 < 0:
        lines.append("Warning: that study favoured H0, so this H1 is hard to tell from no effect.")
    lines += ["Paste under `analysis`:", f"  alternative: {model.direction}"]
    return {"prior": block, "alternative": model.direction, "n": n}, lines
