"""The participants' data, in whichever shape their kind of test asks for."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from monitor.output.figures.lettering import label
from monitor.output.figures.style import ACROSS, BLUE, COLOURS, GREY, INK, UP
from monitor.stats.drawings import Bars, Column, Drawing, Interaction, Scatter, Strips

Rename = Callable[[str], str]
_MARKERS = "osD^v"


def draw_data(axes: Axes, drawing: Drawing, rename: Rename) -> None:
    """Draw on `axes`. `rename` gives a condition's or a group's name for print."""
    match drawing:
        case Strips():
            _strips(axes, drawing, rename)
        case Bars():
            _bars(axes, drawing, rename)
        case Interaction():
            _interaction(axes, drawing, rename)
        case Scatter():
            x, y = drawing.x, drawing.y
            axes.plot(x.values, y.values, "o", ms=3.5, mew=0, alpha=0.6, color=BLUE)
            axes.set(xlabel=label(rename(x.name), ACROSS), ylabel=label(rename(y.name), UP))


def _name_places(axes: Axes, names: Sequence[str]) -> None:
    """Names side by side while there is room for a word, and else on end."""
    room = (ACROSS - 8) // len(names)
    if room >= 9 or all(len(name) <= room for name in names):
        axes.set_xticks(range(len(names)), [label(name, max(room, 2), 4) for name in names])
    else:
        lines = 2 if len(names) <= 9 else 1
        texts = [label(name, 16 if lines > 1 else 20, lines) for name in names]
        axes.set_xticks(range(len(names)), texts, rotation=90, size=min(8.5, 170 / len(names)))
    axes.set_xlim(-0.55, len(names) - 0.45)


def _standard_error(column: Column) -> float:
    return (column.sd or 0) / math.sqrt(len(column.values) or 1)


def _bars(axes: Axes, drawing: Bars, rename: Rename) -> None:
    places = np.arange(len(drawing.counts))
    axes.bar_label(axes.bar(places, drawing.counts, 0.55, color=COLOURS))
    axes.hlines(drawing.expected, places - 0.38, places + 0.38, INK, "dashed", lw=0.9)
    _name_places(axes, [rename(name) for name in drawing.names])
    axes.set_ylabel("Participants")
    axes.margins(y=0.1)
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))


def _strips(axes: Axes, drawing: Strips, rename: Rename) -> None:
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
            error, beside = _standard_error(column), x + (0.2 if x else -0.2)
            axes.errorbar(beside, column.mean, error, fmt="D", ms=4, color=INK, lw=1.2, capsize=2)
    if drawing.null is not None:
        axes.axhline(drawing.null, color=GREY, ls="--", lw=0.9)
    _name_places(axes, [rename(column.name) for column in columns])
    axes.set_ylabel(label(rename(drawing.y_label), UP))


def _interaction(axes: Axes, drawing: Interaction, rename: Rename) -> None:
    """A line of cell means for each combination of the other factors, set slightly apart."""
    count = len(drawing.lines)
    shifts = (np.arange(count) - (count - 1) / 2) * min(0.08, 0.5 / count)
    for number, (name, cells) in enumerate(drawing.lines.items()):
        turn, colour = divmod(number, len(COLOURS))
        axes.errorbar(
            np.arange(len(cells)) + shifts[number],
            [np.nan if cell.mean is None else cell.mean for cell in cells],
            [_standard_error(cell) for cell in cells],
            marker=_MARKERS[number % len(_MARKERS)],
            linestyle=("-", "--", ":")[turn % 3],
            color=COLOURS[colour],
            ms=4,
            lw=1.2,
            capsize=2,
            label=label(rename(name), 22, 2) if count > 1 else "",
        )
    _name_places(axes, [rename(level) for level in drawing.x_levels])
    axes.set(xlabel=label(rename(drawing.x_name), ACROSS), ylabel=label(drawing.y_label, UP))
