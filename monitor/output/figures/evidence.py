"""The four figures of Mani et al. (2021) for any test and prior."""

import math
from collections.abc import Callable
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from monitor.output.figures.data import draw_data
from monitor.output.figures.style import (
    BLUE,
    GREY,
    label,
    SKY,
    VERMILION,
    evidence_axis,
    saved,
    styled,
)
from monitor.output.phrases import number
from monitor.output.view import StudyView
from monitor.output.view.results import Result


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
    has = {"scores": result.drawing, "posterior": result.effect, "robustness": result.robustness}
    return [kind for kind in KINDS if has.get(kind, True)]


def _scores(axes: Axes, result: Result, view: StudyView) -> str | None:
    if result.drawing is None:
        return "This test has no figure of its data" if result.people else "No participants yet"
    draw_data(axes, result.drawing)
    return None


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
    effect = result.effect
    if effect is None:
        return "This test has no posterior"
    axes.set_xlabel(label(effect.label, 60))
    if effect.point is not None:
        _probabilities(axes, effect.point, view.plan.ln_prior_odds, result)
        return None
    found = effect.posterior
    grid, before = (found.grid, found.prior_density) if found else effect.prior or ([], [])
    axes.plot(grid, before, "--", color=GREY, label="Prior")
    if found:
        axes.plot(grid, found.density, color=BLUE, label="Posterior")
        low, high = found.hdi
        span = ", ".join(number(end, (high - low) / 2) for end in found.hdi)
        inside = np.linspace(low, high, 200)
        heights = np.interp(inside, grid, found.density)
        axes.fill_between(inside, heights, color=SKY, alpha=0.35, lw=0, label=f"95% HDI [{span}]")
    axes.axvline(effect.null, color=GREY, lw=0.6)
    main = found.density if found else before
    top = 1.15 * float(np.max(main, where=np.isfinite(main), initial=1e-30))
    axes.set(ylabel="Density", ylim=(0, top))
    axes.yaxis.set_major_formatter("{x:g}")
    if effect.limits:
        axes.set_xlim(effect.limits)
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
        return "No Bayes factor under other priors"
    # A far-fetched point prior is beaten so badly that it would flatten everything else.
    near = found.ln_bf10 > min(result.analysed.ln_bf10, 0) - math.log(1000)
    axes.plot(found.scales, np.where(near, found.ln_bf10, np.nan), color=BLUE)
    own = f"The plan's prior ({found.scale:.4g})"
    axes.plot(found.scale, result.analysed.ln_bf10, "D", color=VERMILION, ms=6, label=own)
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
    point = result.effect is not None and result.effect.point is not None
    if kind == "scores":
        return result.drawing.caption if result.drawing else ""
    if kind == "trajectory":
        return _trajectory_caption(result, view)
    if kind == "robustness":
        found = result.robustness
        holds = f" {found.describe()}" if found and found.holds else ""
        what = "other effects" if point else "narrower and wider priors"
        return f"The Bayes factor of the participants analysed, under {what}.{holds}"
    if point:
        return "H1 is a single value, so the figure gives the probability of each hypothesis."
    if result.effect is None or result.effect.posterior is None:
        return "The prior under H1. There is no posterior yet."
    return "Prior and posterior under H1, with the highest-density interval."


def _trajectory_caption(result: Result, view: StudyView) -> str:
    text = "The Bayes factor at each look, as monitored."
    if any(map(math.isfinite, result.ln_bounds)):
        odds = ", divided by the prior odds" if view.plan.ln_prior_odds else ""
        now = " now in force" if view.plan.version > 1 else ""
        text += f" Dashed lines are the boundaries{now}{odds}."
    if result.overrun and view.unit == "per-group":
        text += " The overrun is at half its total n."
    return text
