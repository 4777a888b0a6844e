"""The participants' data, in whichever shape their kind of test asks for."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from monitor.output.figures.style import BLUE, COLOURS, GREY, INK, label
from monitor.stats.drawings import Bars, Drawing, Scatter, Strips


def draw_data(axes: Axes, drawing: Drawing) -> None:
    """Draw on `axes`."""
    match drawing:
        case Strips():
            _strips(axes, drawing)
        case Bars():
            _bars(axes, drawing)
        case Scatter():
            x, y = drawing.x, drawing.y
            axes.plot(x.values, y.values, "o", ms=3.5, mew=0, alpha=0.6, color=BLUE)
            axes.set(xlabel=label(x.name, 54), ylabel=label(y.name, 54))


def _bars(axes: Axes, drawing: Bars) -> None:
    places = np.arange(len(drawing.counts))
    axes.bar_label(axes.bar(places, drawing.counts, 0.55, color=COLOURS))
    axes.hlines(drawing.expected, places - 0.38, places + 0.38, INK, "dashed", lw=0.9)
    axes.set_xticks(places, [label(name) for name in drawing.names])
    axes.set_ylabel("Participants")
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))


def _strips(axes: Axes, drawing: Strips) -> None:
    """Each participant, with the mean and its standard error beside them."""
    columns = drawing.columns
    most = max(len(column.values) for column in columns)
    jitter, crowded = np.random.default_rng(0).uniform(-0.07, 0.07, most), most > 500
    if drawing.joined and most <= 150:
        gap = np.full(most, np.nan)  # one broken line is drawn much faster than many
        across = np.column_stack([*(x + jitter for x in range(len(columns))), gap]).ravel()
        up = np.column_stack([*(column.values for column in columns), gap]).ravel()
        axes.plot(across, up, color=GREY, lw=0.5, alpha=0.4)
    for x, column in enumerate(columns):
        n, colour = len(column.values), COLOURS[x % len(COLOURS)]
        (dots,) = axes.plot(x + jitter[:n], column.values, "o", color=colour, mew=0)
        dots.set(markersize=2 if crowded else 4, alpha=0.3 if crowded else 0.7, rasterized=crowded)
        if column.mean is not None:
            error, beside = (column.sd or 0) / math.sqrt(n), x + (0.2 if x else -0.2)
            axes.errorbar(beside, column.mean, error, fmt="D", ms=4, color=INK, lw=1.2, capsize=2)
    if drawing.null is not None:
        axes.axhline(drawing.null, color=GREY, ls="--", lw=0.9)
    axes.set_xticks(range(len(columns)), [label(column.name) for column in columns])
    axes.set(xlim=(-0.55, len(columns) - 0.45), ylabel=label(drawing.y_label, 68))
