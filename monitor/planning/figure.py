"""A figure of simulated trajectories and of the n at which studies stop."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from monitor.planning.design import OUTCOMES, Design
from monitor.planning.simulate import Result, trajectories
from monitor.stopping import ln_bounds

_COLOURS = {"h1": "#0072B2", "h0": "#D55E00", "max_n": "#777777"}
_NAMES = {"h1": "H1", "h0": "H0", "max_n": "undecided"}


def design_figure(design: Design, results: Sequence[Result], *, seed: int = 1) -> Figure:
    """One row for each result: sixty trajectories, and the stopping n of every run."""
    figure = Figure(figsize=(10, 0.4 + 2.6 * len(results)), layout="constrained")
    looks = np.array(design.looks)
    bounds = [b / math.log(10) for b in ln_bounds(design.plan.stopping) if math.isfinite(b)]
    unit = "n per group" if design.per_n == 2 else "n"
    rows = figure.subplots(len(results), 2, squeeze=False)
    for (left, right), result in zip(rows, results, strict=True):
        paths, outcomes = trajectories(design, result.truth, seed=seed)
        for path, outcome in zip(paths / math.log(10), outcomes, strict=True):
            last = np.flatnonzero(~np.isnan(path))[-1:].tolist()
            style = {"color": _COLOURS[outcome], "lw": 0.7, "alpha": 0.6, "ms": 3}
            left.plot(looks, path, marker="o", markevery=last, **style)
        for bound in bounds:
            left.axhline(bound, color="black", linestyle="--", linewidth=1)
        left.set(xlabel=unit, ylabel="log10 BF10")
        left.set_title(result.truth.describe(), loc="left")
        shown = int(np.searchsorted(looks, result.n_quantile(0.999))) + 1
        merged = math.ceil(shown / 50)  # looks to a bar
        starts = np.arange(0, shown, merged)
        shares = np.add.reduceat(result.counts[:, :shown], starts, axis=1) / result.runs * 100
        width = 0.85 * merged * design.plan.stopping.step
        for outcome, share, top in zip(OUTCOMES, shares, shares.cumsum(axis=0), strict=True):
            label = f"{_NAMES[outcome]} {result.share(outcome):.1%}"
            right.bar(
                looks[starts],
                share,
                width,
                bottom=top - share,
                color=_COLOURS[outcome],
                label=label,
            )
        right.set(xlabel=f"{unit} at the stop", ylabel="% of studies")
        right.set_ylim(0, shares.sum(axis=0).max() * 1.25)
        right.legend(frameon=False, ncols=3, fontsize="small", loc="upper center")
        for axes in (left, right):
            axes.spines[["top", "right"]].set_visible(False)
    return figure
