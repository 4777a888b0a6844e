"""The look that every figure shares, in Okabe and Ito's colours."""

import io
import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, ScalarFormatter

from monitor.output.figures.lettering import FAMILIES
from monitor.output.paper.prose import typeset
from monitor.output.phrases import mark

BLUE, VERMILION, SKY, GREY, INK = "#0072B2", "#D55E00", "#56B4E9", "#7a848e", "#17212b"
COLOURS = (BLUE, VERMILION, "#009E73", "#CC79A7", "#E69F00", SKY)
ACROSS, UP = 52, 38  # the characters that fit along each side of a figure
_STYLE = {
    "font.size": 8.5,
    "font.family": FAMILIES,
    "font.sans-serif": ["Arial", "Liberation Sans", "Helvetica", "DejaVu Sans"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "seqmon",
    "text.parse_math": False,  # a label with two dollar signs is not a formula
    "text.usetex": False,
}
_DRAWING = threading.Lock()  # matplotlib's settings are global, and each study has its own thread


@contextmanager
def styled() -> Iterator[None]:
    """Draw and save a figure inside this."""
    with _DRAWING, matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        yield


def plain_ticks(axis: Axis) -> None:
    """Write an axis's numbers out, with no offset in its corner, and fewer if they are long."""
    if not isinstance(axis.get_major_formatter(), ScalarFormatter):
        return
    axis.set_major_formatter(lambda value, _: _tick(value))
    low, high = axis.get_view_interval()
    longest = max(len(_tick(value)) for value in axis.get_majorticklocs())
    if isinstance(axis, XAxis) and longest > 6:
        ticks = MaxNLocator(3).tick_values(low, high)
        axis.set_ticks([tick for tick in ticks if low <= tick <= high])


def _tick(value: float) -> str:
    return typeset(f"{round(value, 14) + 0.0:,.10g}").replace("-", "−")


def saved(figure: Figure, format: str, dpi: int) -> bytes:
    """The figure as a file's bytes, which are the same whenever it is made."""
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(format)
    file = io.BytesIO()
    figure.savefig(file, format=format, dpi=dpi, metadata=undated)
    return file.getvalue()


def evidence_axis(axes: Axes, ln_h0: float, ln_h1: float, *, fit: bool = True) -> None:
    """Draw the finite boundaries, and label an axis of ln BF10 with Bayes factors."""
    marks = []
    axes.axhline(0, color=GREY, lw=0.6, zorder=0)
    for name, bound in (("H0", ln_h0), ("H1", ln_h1)):
        if math.isfinite(bound):
            axes.axhline(bound, color=INK, ls="--", lw=0.9, zorder=0)
            axes.text(1.01, bound, typeset(name), va="center", transform=axes.get_yaxis_transform())
            marks.append(bound)
    if fit:
        axes.update_datalim([(0, -math.log(3)), (0, math.log(3))], updatex=False)
        axes.margins(y=0.1)
        axes.autoscale_view()
    low, high = axes.get_ylim()
    decades = MaxNLocator(6, integer=True, min_n_ticks=1).tick_values(
        low / math.log(10), high / math.log(10)
    )
    between = [sign * math.log(bf) for bf in (3, 30) for sign in (1, -1) if high - low < 8]
    ticks: list[float] = []
    for tick in [*marks, 0.0, *(np.asarray(decades) * math.log(10)), *between]:
        if low <= tick <= high and all(abs(tick - other) > (high - low) / 16 for other in ticks):
            ticks.append(tick)
    axes.set_yticks(ticks, [typeset(mark(tick)) for tick in ticks])
    axes.set_ylabel("BF₁₀")
