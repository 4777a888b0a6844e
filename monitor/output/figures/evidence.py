"""The four figures of Mani et al. (2021) for any test and prior."""

import math
from collections.abc import Callable
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from monitor.output.figures.style import (
    BLUE,
    GREY,
    INK,
    SKY,
    VERMILION,
    evidence_axis,
    saved,
    styled,
)
from monitor.output.phrases import clip, printable
from monitor.output.view import StudyView
from monitor.output.view.results import Column, Result
from monitor.stats.posterior import parameter_of, prior_curve


def draw(kind: str, result: Result, view: StudyView, format: str = "svg") -> bytes:
    """One of KINDS as a file's bytes, 4.2 by 3.1 inches; PNG at 600 dots an inch."""
    with styled():
        figure = Figure(figsize=(4.2, 3.1))
        axes = figure.add_axes((0.17, 0.15, 0.77, 0.75))
        axes.locator_params(nbins=6)
        if absent := KINDS[kind](axes, result, view):
            axes.set_axis_off()
            axes.text(0.45, 0.5, absent, ha="center", color=GREY, transform=axes.transAxes)
        elif kind != "scores" and axes.get_legend_handles_labels()[0]:
            axes.legend(loc="lower right", bbox_to_anchor=(1.05, 1), ncols=4, columnspacing=1)
        return saved(figure, format, 600 if format == "png" else 200)


def available(result: Result) -> list[str]:
    """The KINDS that have something to show."""
    has = {"scores": result.analysed.n, "robustness": result.robustness}
    return [kind for kind in KINDS if has.get(kind, True)]


def _text(label: str, length: int = 26) -> str:
    return clip(printable(label), length)


def _scores(axes: Axes, result: Result, view: StudyView) -> str | None:
    analysis = result.analysis
    if not result.analysed.n:
        return "No participants yet"
    if analysis.test == "binomial":
        _choices(axes, result)
    elif analysis.test == "correlation":
        first, second = result.conditions
        axes.plot(first.values, second.values, "o", ms=3.5, mew=0, alpha=0.6, color=BLUE)
        x, y = (f"{_text(c.name)}: {_text(result.measure_name)}" for c in (first, second))
        axes.set(xlabel=x, ylabel=y)
    else:
        paired = bool(result.conditions and not analysis.between)
        _strips(axes, result.conditions if paired else result.scores, paired)
        contrast = f", {_text(' − '.join(analysis.within))}" if analysis.within else ""
        axes.set_ylabel(_text(result.measure_name, 40) + ("" if paired else contrast))
        if not paired and not analysis.between:
            axes.set_xticks([])
        if analysis.between:
            axes.set_xticks([0, 1], [_text(group) for group in analysis.between])
        if not paired and (analysis.within or not analysis.between):
            axes.axhline(analysis.model.null, color=GREY, ls="--", lw=0.9)
    return None


def _choices(axes: Axes, result: Result) -> None:
    n, null = result.analysed.n, result.analysis.model.null
    successes = round(result.analysed.summary.mean * n)
    axes.bar_label(axes.bar([0, 1], [successes, n - successes], 0.55, color=[BLUE, VERMILION]))
    axes.hlines([n * null, n * (1 - null)], [-0.38, 0.62], [0.38, 1.38], INK, "dashed", lw=0.9)
    axes.set_xticks([0, 1], [_text(x) for x in result.analysis.contrast or ("1", "0")])
    axes.set_ylabel("Participants")
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))


def _strips(axes: Axes, columns: list[Column], paired: bool) -> None:
    """Each participant, with the mean and its standard error beside them."""
    most = max(len(column.values) for column in columns)
    jitter = np.random.default_rng(0).uniform(-0.07, 0.07, most)
    if paired and most <= 150:
        across = np.column_stack([jitter, jitter + 1, jitter * np.nan]).ravel()
        up = np.column_stack([*(column.values for column in columns), jitter * np.nan]).ravel()
        axes.plot(across, up, color=GREY, lw=0.5, alpha=0.4)
    for x, (column, colour) in enumerate(zip(columns, (BLUE, VERMILION), strict=False)):
        n, crowded = len(column.values), most > 500
        style = {"ms": 2 if crowded else 4, "alpha": 0.3 if crowded else 0.7, "rasterized": crowded}
        axes.plot(x + jitter[:n], column.values, "o", color=colour, mew=0, **style)  # type: ignore[arg-type]
        if column.mean is not None:
            error, beside = (column.sd or 0) / math.sqrt(n), x + (0.2 if x else -0.2)
            axes.errorbar(beside, column.mean, error, fmt="D", ms=4, color=INK, lw=1.2, capsize=2)
    axes.set_xticks(range(len(columns)), [_text(column.name) for column in columns])
    axes.set_xlim(-0.55, len(columns) - 0.45)


def _trajectory(axes: Axes, result: Result, view: StudyView) -> str | None:
    looks = {n: value for n, value, _ in result.looks if value is not None}
    plan, per_group = view.plan, view.unit == "per-group"
    if looks:
        dots = "o" if len(looks) <= 80 else ""
        axes.plot(list(looks), list(looks.values()), f"-{dots}", color=BLUE, ms=3, label="Looks")
    else:
        axes.set_xlim(plan.min_n - 1, (plan.max_n or 3 * plan.min_n) + 1)
        axes.set_title("No look with a result yet", color=GREY, size=8.5)
    if stops := [stop.n for stop in view.stops if stop.n in looks]:
        heights = [looks[n] for n in stops]
        axes.plot(stops, heights, "D", color=VERMILION, ms=6.5, zorder=3, label="Stop")
    if result.overrun:  # it continues the current data, which a correction may have moved
        late = np.array([(result.analysed.n, result.analysed.ln_bf10), *result.overrun], float)
        late[:, 0] /= 1 + per_group
        axes.plot(*late.T, ":o", color=GREY, mfc="white", ms=3, lw=1, zorder=1, label="Overrun")
    elif len(looks) == 1:
        axes.set_xlim(max(looks) - 2, max(looks) + 2)
    changes = [(a.n + b.n) / 2 for a, b in pairwise(view.looks) if a.plan != b.plan]
    for index, n in enumerate(changes):
        axes.axvline(n, color=SKY, lw=1.2, zorder=0, label="" if index else "New plan")
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=True, steps=[1, 2, 4, 5, 10]))
    axes.set_xlabel("n per group" if per_group else "n")
    evidence_axis(axes, *result.ln_bounds)
    return None


def _posterior(axes: Axes, result: Result, view: StudyView) -> str | None:
    found, model = result.posterior, result.analysis.model
    label = parameter_of(model).capitalize() + " δ" * model.standardised
    if label == "Difference":
        label += f" in {_text(result.measure_name, 32)}"
        label += f" from {model.null:.4g}" if model.null else ""
    axes.set_xlabel(label)
    if model.prior.point is not None:
        _probabilities(axes, model.prior.point, view.plan.ln_prior_odds, result)
        return None
    grid, before = (found.grid, found.prior_density) if found else prior_curve(model)
    axes.plot(grid, before, "--", color=GREY, label="Prior")
    if found:
        axes.plot(grid, found.density, color=BLUE, label="Posterior")
        inside, span = np.linspace(*found.hdi, 200), ", ".join(map(result.estimated, found.hdi))
        heights = np.interp(inside, grid, found.density)
        axes.fill_between(inside, heights, color=SKY, alpha=0.35, lw=0, label=f"95% HDI [{span}]")
    axes.axvline(model.null if model.test == "binomial" else 0, color=GREY, lw=0.6)
    main = found.density if found else before
    top = 1.15 * float(np.max(main, where=np.isfinite(main), initial=1e-30))
    axes.set(ylabel="Density", ylim=(0, top))
    axes.yaxis.set_major_formatter("{x:g}")
    if model.test in ("binomial", "correlation"):
        axes.set_xlim(0 if model.test == "binomial" else -1, 1)
    return None


def _probabilities(axes: Axes, effect: float, ln_prior_odds: float, result: Result) -> None:
    """Between two point hypotheses, all that data can move is their probability."""
    stages = [("Prior", GREY, -0.17, 0.0), ("Posterior", BLUE, 0.17, result.analysed.ln_bf10)]
    for name, colour, x, ln_bf10 in stages:
        if ln_bf10 is not None:
            h1 = (1 + math.tanh((ln_prior_odds + ln_bf10) / 2)) / 2
            bars = axes.bar([x, x + 1], [1 - h1, h1], 0.3, color=colour, label=name)
            axes.bar_label(bars, fmt="%.3f")
    axes.set_xticks([0, 1], ["H0: 0", f"H1: {effect:g}"])
    axes.set(ylabel="Probability", xlim=(-0.5, 1.5), ylim=(0, 1.08))


def _robustness(axes: Axes, result: Result, view: StudyView) -> str | None:
    found = result.robustness
    if found is None or result.analysed.ln_bf10 is None:
        return "No Bayes factor yet"
    # A far-fetched point prior is beaten so badly that it would flatten everything else.
    near = found.ln_bf10 > min(result.analysed.ln_bf10, 0) - math.log(1000)
    axes.plot(found.scales, np.where(near, found.ln_bf10, np.nan), color=BLUE)
    label = f"The plan's prior ({found.scale:.4g})"
    axes.plot(found.scale, result.analysed.ln_bf10, "D", color=VERMILION, ms=6, label=label)
    axes.set_xlabel(f"Prior {found.parameter}")
    axes.set_xlim(left=0)
    evidence_axis(axes, *result.ln_bounds)
    return None


# Each draws on the axes, or returns why there is nothing to draw.
KINDS: dict[str, Callable[[Axes, Result, StudyView], str | None]] = {
    "scores": _scores,
    "trajectory": _trajectory,
    "posterior": _posterior,
    "robustness": _robustness,
}


def caption(kind: str, result: Result, view: StudyView) -> str:
    """What a figure shows."""
    analysis = result.analysis
    if kind == "scores":
        text = {
            "binomial": "Choices. Dashed lines are the counts expected under H0.",
            "correlation": "Each participant's two measures.",
        }.get(analysis.test, "Each participant's score; diamonds are means ± 1 SE.")
        return text + " The dashed line is H0." * (
            analysis.test == "one-sample" and not analysis.within
        )
    if kind == "trajectory":
        text = "The Bayes factor at each look, as monitored."
        if any(map(math.isfinite, result.ln_bounds)):
            odds = ", divided by the prior odds" * bool(view.plan.ln_prior_odds)
            now = " now in force" * (view.plan.version > 1)
            text += f" Dashed lines are the boundaries{now}{odds}."
        halved = bool(result.overrun) and view.unit == "per-group"
        return text + " The overrun is at half its total n." * halved
    if kind == "robustness":
        found = result.robustness
        holds = f" {found.describe()}" if found and found.holds else ""
        what = (
            "narrower and wider priors" if analysis.model.prior.point is None else "other effects"
        )
        return f"The Bayes factor of the participants analysed, under {what}.{holds}"
    if analysis.model.prior.point is not None:
        return "H1 is a single value, so the figure gives the probability of each hypothesis."
    if result.posterior is None:
        return "The prior under H1. There is no posterior yet."
    return "Prior and posterior under H1, with the highest-density interval."
