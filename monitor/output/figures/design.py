"""A figure of simulated trajectories and of the n at which studies stop."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, MaxNLocator

from monitor.output.figures.style import BLUE, GREY, VERMILION, evidence_axis, saved, styled
from monitor.plan.stopping import ln_bounds
from monitor.planning.design import OUTCOMES, Design
from monitor.planning.simulate import Result, percent, trajectories

_COLOURS = {"h1": BLUE, "h0": VERMILION, "max_n": GREY}
_NAMES = {"h1": "For H1", "h0": "For H0", "max_n": "Undecided"}


def design_figure(design: Design, results: Sequence[Result], format: str, seed: int = 1) -> bytes:
    """One row for each result: sixty trajectories, and the stopping n of every run."""
    with styled():
        figure = Figure(figsize=(8.4, 0.2 + 2.2 * len(results)), layout="constrained")
        rows = figure.subplots(len(results), 2, squeeze=False, gridspec_kw={"wspace": 0.06})
        # One scale of n for all rows, so that they can be compared.
        shown = design.looks.index(max(result.n_quantile(0.999) for result in results)) + 1
        unit = "n per group" if design.per_group else "n"
        for (left, right), result in zip(rows, results, strict=True):
            _stops(right, design, result, shown)
            _paths(left, design, result, seed)
            left.set(xlabel=unit, xlim=right.get_xlim())
            right.set(xlabel=f"{unit} at the stop", ylabel="% of studies")
            for axes in (left, right):
                ticks = MaxNLocator(8, steps=[1, 2, 4, 5, 10], integer=True, min_n_ticks=1)
                axes.xaxis.set_major_locator(ticks if shown > 10 else FixedLocator(design.looks))
        return saved(figure, format, 200)


def _paths(axes: Axes, design: Design, result: Result, seed: int) -> None:
    paths, outcomes = trajectories(design, result.truth, seed=seed)
    bounds = ln_bounds(design.plan.stopping)
    # A few huge Bayes factors must not flatten the corridor: they become arrows on its edge.
    seen = np.nanmin(paths), np.nanmax(paths)
    ends = [bound if math.isfinite(bound) else end for bound, end in zip(bounds, seen, strict=True)]
    ends += [-math.log(3), math.log(3)]
    room = 0.3 * (max(ends) - min(ends))
    low, high = min(ends) - room, max(ends) + room
    axes.set_ylim(low - 0.15 * room, high + 0.15 * room)
    for path, outcome in zip(paths, outcomes, strict=True):
        last = np.flatnonzero(~np.isnan(path))[-1:]
        end = "^" if any(path[last] > high) else "v" if any(path[last] < low) else "o"
        (line,) = axes.plot(design.looks, path.clip(low, high), c=_COLOURS[outcome], marker=end)
        line.set(linewidth=0.6, alpha=0.55, markersize=3, markevery=last.tolist())
    evidence_axis(axes, *bounds, fit=False)
    of = f": {design.analyses[0].name}" if len(design.analyses) > 1 else ""
    axes.set_title(f"True {result.truth.describe()}{of}", loc="left", weight="bold", size=9.5)


def _stops(axes: Axes, design: Design, result: Result, shown: int) -> None:
    merged = math.ceil(shown / 50)  # looks to a bar
    starts = np.arange(0, shown, merged)
    shares = np.add.reduceat(result.counts[:, :shown], starts, axis=1) / result.runs * 100
    looks = np.array(design.looks)
    middles = (looks[starts] + looks[np.minimum(starts + merged, shown) - 1]) / 2
    width = 0.85 * merged * design.plan.stopping.step
    for outcome, share, top in zip(OUTCOMES, shares, shares.cumsum(axis=0), strict=True):
        label = f"{_NAMES[outcome]} {percent(result.share(outcome))}"
        axes.bar(middles, share, width, bottom=top - share, color=_COLOURS[outcome], label=label)
    axes.set_ylim(0, shares.sum(axis=0).max() * 1.05)
    axes.legend(
        loc="lower left", bbox_to_anchor=(-0.03, 1), ncols=3, columnspacing=1, handlelength=1
    )
