"""The four figures of Mani et al. (2021) for any test and prior."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from monitor.output.figures.data import draw_data
from monitor.output.figures.lettering import MISSING_FONT, choose_fonts, label
from monitor.output.figures.style import (
    ACROSS,
    BLUE,
    GREY,
    INK,
    SKY,
    VERMILION,
    evidence_axis,
    plain_ticks,
    saved,
    styled,
)
from monitor.output.view import StudyView
from monitor.output.view.results import Result, estimate_of
from monitor.stats.drawings import Effect
from monitor.stats.robustness import Robustness

_MOST_POSTERIORS = 3


class Panel(NamedTuple):
    """One figure: the stem of its file's name, what it shows, and how to draw it."""

    name: str
    caption: str
    draw: Callable[[Axes], None]

    def figure(self) -> Figure:
        """The drawn figure, 4.2 inches wide. Call this inside `styled`."""
        figure, height = Figure(layout="constrained"), 3.2
        axes = figure.add_subplot()
        axes.locator_params(nbins=6)
        self.draw(axes)
        plain_ticks(axes.xaxis)
        plain_ticks(axes.yaxis)
        if entries := axes.get_legend_handles_labels()[1]:
            longest = max(len(line) for entry in entries for line in entry.splitlines())
            fits = sum(len(entry) + 7 for entry in entries) <= 70
            columns = len(entries) if fits else max(1, 64 // (longest + 7))
            figure.legend(loc="outside upper center", ncols=columns, columnspacing=1)
            rows = math.ceil(len(entries) / columns) * max(x.count("\n") + 1 for x in entries)
            height += 0.16 * (rows - 1)
        if any(text.get_rotation() for text in axes.get_xticklabels()):
            height += 1
        figure.set_size_inches(4.2, height)
        return figure

    def file(self, format: str) -> tuple[bytes, str | None]:
        """A file's bytes (PNG at 600 dots an inch), and a note if the figure needs one."""
        with styled():
            figure = self.figure()
            note = MISSING_FONT if choose_fonts(figure) else None
            return saved(figure, format, 600 if format == "png" else 200), note


def panels(result: Result, view: StudyView) -> Iterator[Panel]:
    """The figures that this analysis has something to show in."""
    rename = result.measure.rename
    if drawing := result.drawing:
        yield Panel("scores", drawing.caption, partial(draw_data, drawing=drawing, rename=rename))
    caption = _trajectory_caption(result, view)
    yield Panel("trajectory", caption, partial(_trajectory, result=result, view=view))
    for number, effect in enumerate(result.effects[:_MOST_POSTERIORS], 1):
        name = "posterior" if number == 1 else f"posterior-{number}"
        draw = partial(_posterior, effect=effect, result=result, view=view)
        yield Panel(name, _posterior_caption(effect), draw)
    if found := result.robustness:
        point = any(effect.point is not None for effect in result.effects)
        others = "other effects" if point else "narrower and wider priors"
        holds = f" {found.describe()}" if found.holds else ""
        caption = f"The Bayes factor of the participants analysed, under {others}.{holds}"
        yield Panel("robustness", caption, partial(_robustness, found=found, result=result))


def _groups(view: StudyView) -> int:
    """How many participants there are to each unit of n."""
    return len({stratum.group for stratum in view.strata}) if view.unit == "per-group" else 1


def _trajectory(axes: Axes, result: Result, view: StudyView) -> None:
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
    stop, now = view.in_force, result.analysed.ln_bf10
    if stop and result.corrected and now is not None:
        axes.plot(stop.n, now, "s", color=INK, mfc="white", ms=6, zorder=4, label="Corrected")
    if result.overrun:  # it goes on from the stop, at the height of the stop's data as they are now
        late = np.array([(0, now), *result.overrun], float)
        late[:, 0] = (stop.n if stop else view.reached) + late[:, 0] / _groups(view)
        axes.plot(*late.T, ":o", color=GREY, mfc="white", ms=3, lw=1, zorder=1, label="Overrun")
    elif len(looks) == 1:
        axes.set_xlim(max(looks) - 2, max(looks) + 2)
    changes = [(a.n + b.n) / 2 for a, b in pairwise(view.looks) if a.plan != b.plan]
    for index, n in enumerate(changes):
        axes.axvline(n, color=SKY, lw=1.2, zorder=0, label="" if index else "New plan")
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=True, steps=[1, 2, 4, 5, 10]))
    axes.set_xlabel("n per group" if per_group else "n")
    evidence_axis(axes, *result.ln_bounds)


def _posterior(axes: Axes, effect: Effect, result: Result, view: StudyView) -> None:
    axes.set_xlabel(label(result.measure.rename(effect.label), ACROSS))
    if effect.point is not None:
        _probabilities(axes, effect.point, view.plan.ln_prior_odds, result)
        return
    found = effect.posterior
    grid, before = (found.grid, found.prior_density) if found else effect.prior or np.empty((2, 0))
    axes.plot(grid, before, "--", color=GREY, label="Prior")
    if found:
        axes.plot(grid, found.density, color=BLUE, label="Posterior")
        inside, span = np.linspace(*found.hdi, 200), estimate_of(found)[1]
        heights = np.interp(inside, grid, found.density)
        axes.fill_between(inside, heights, color=SKY, alpha=0.35, lw=0, label=f"95% HDI {span}")
    axes.axvline(effect.null, color=GREY, lw=0.6)
    main = found.density if found else before
    top = 1.15 * float(np.max(main, where=np.isfinite(main), initial=1e-30))
    axes.set(ylabel="Density", ylim=(0, top))
    if effect.limits:
        axes.set_xlim(effect.limits)


def _probabilities(axes: Axes, effect: float, ln_prior_odds: float, result: Result) -> None:
    """Between two point hypotheses, all that data can move is their probability."""
    stages = [("Prior", GREY, -0.17, 0.0), ("Posterior", BLUE, 0.17, result.analysed.ln_bf10)]
    for name, colour, x, ln_bf10 in stages:
        if ln_bf10 is not None:
            h1 = (1 + math.tanh((ln_prior_odds + ln_bf10) / 2)) / 2
            bars = axes.bar([x, x + 1], [1 - h1, h1], 0.3, color=colour, label=name)
            axes.bar_label(bars, fmt="%.3f")
    axes.set_xticks([0, 1], ["H₀: 0", f"H₁: {effect:g}"])
    axes.set(ylabel="Probability", xlim=(-0.5, 1.5), ylim=(0, 1.08))


def _robustness(axes: Axes, found: Robustness, result: Result) -> None:
    ln_bf10 = result.analysed.ln_bf10 or 0.0
    # A far-fetched point prior is beaten so badly that it would flatten everything else.
    near = found.ln_bf10 > min(ln_bf10, 0) - math.log(1000)
    axes.plot(found.scales, np.where(near, found.ln_bf10, np.nan), color=BLUE)
    own = f"The plan's prior ({found.scale:.4g})"
    axes.plot(found.scale, ln_bf10, "D", color=VERMILION, ms=6, label=own)
    axes.set_xlabel(f"Prior {found.parameter}")
    axes.set_xlim(left=0)
    evidence_axis(axes, *result.ln_bounds)


def _posterior_caption(effect: Effect) -> str:
    if effect.point is not None:
        return "H1 is a single value, so the figure gives the probability of each hypothesis."
    if effect.posterior is None:
        return "The prior under H1. There is no posterior yet."
    return "Prior and posterior under H1, with the highest-density interval."


def _trajectory_caption(result: Result, view: StudyView) -> str:
    text = "The Bayes factor at each look, as monitored."
    if any(map(math.isfinite, result.ln_bounds)):
        odds = ", divided by the prior odds" if view.plan.ln_prior_odds else ""
        now = " now in force" if view.plan.version > 1 else ""
        text += f" Dashed lines are the boundaries{now}{odds}."
    if result.overrun and view.unit == "per-group":
        text += " The overrun is spread evenly over the groups."
    if result.corrected:
        text += " The square is what the stop's participants give after later changes."
    return text
