"""The four figures of Mani et al. (2021) for any test and prior, in Okabe and Ito's colours."""

import io
import math
import threading
import warnings
from collections.abc import Callable

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from monitor.reporting.results import Column, Result
from monitor.reporting.view import View
from monitor.reporting.words import clip, mark, number, printable

FORMATS = ("svg", "png", "pdf")
_BLUE, _VERMILION, _SKY, _GREY, _INK = "#0072B2", "#D55E00", "#56B4E9", "#7a848e", "#17212b"
_STYLE = {
    "font.size": 8.5,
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


def draw(kind: str, result: Result, view: View, format: str = "svg") -> bytes:
    """One of KINDS as a file's bytes, 4.2 by 3.1 inches; PNG at 600 dots an inch."""
    with _DRAWING, matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(4.2, 3.1))
        axes = figure.add_axes((0.16, 0.15, 0.78, 0.75))
        if absent := KINDS[kind](axes, result, view):
            axes.set_axis_off()
            axes.text(0.45, 0.5, absent, ha="center", color=_GREY, transform=axes.transAxes)
        elif kind != "scores" and axes.get_legend_handles_labels()[0]:
            axes.legend(loc="lower left", bbox_to_anchor=(-0.03, 1), ncols=4, columnspacing=1.2)
        undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(format)
        file = io.BytesIO()
        figure.savefig(file, format=format, dpi=600 if format == "png" else 200, metadata=undated)
    return file.getvalue()


def _text(label: str, length: int = 26) -> str:
    return clip(printable(label), length)


def _measure(result: Result) -> str:
    data = result.measure
    name = data.value and (data.value.column or data.value.formula)
    name = _text(name or ("looking" if data.gaze else "score"), 32)
    for step in (data.transform, data.summary_transform):
        name = name if step == "none" else f"{step}({name})"
    return name


def _scores(axes: Axes, result: Result, view: View) -> str | None:
    analysis = result.analysis
    if not result.analysed.n:
        return "No participants yet"
    if analysis.test == "binomial":
        _choices(axes, result)
    elif analysis.test == "correlation":
        first, second = result.conditions
        axes.plot(first.values, second.values, "o", ms=3.5, mew=0, alpha=0.6, color=_BLUE)
        axes.set(xlabel=_text(first.name), ylabel=_text(second.name))
    else:
        paired = bool(result.conditions and not analysis.between)
        _strips(axes, result.conditions if paired else result.scores, paired)
        contrast = f", {_text(' − '.join(analysis.within))}" if analysis.within else ""
        axes.set_ylabel(_measure(result) + ("" if paired else contrast))
        if analysis.between:
            axes.set_xticks([0, 1], [_text(group) for group in analysis.between])
        elif not paired:
            axes.axhline(analysis.model.null, color=_GREY, ls="--", lw=0.9)
    return None


def _choices(axes: Axes, result: Result) -> None:
    n, null = result.analysed.n, result.analysis.model.null
    successes = round(result.analysed.summary.mean * n)
    axes.bar_label(axes.bar([0, 1], [successes, n - successes], 0.55, color=[_BLUE, _VERMILION]))
    axes.hlines([n * null, n * (1 - null)], [-0.38, 0.62], [0.38, 1.38], _INK, "dashed", lw=0.9)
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
        axes.plot(across, up, color=_GREY, lw=0.5, alpha=0.4)
    for x, (column, colour) in enumerate(zip(columns, (_BLUE, _VERMILION), strict=False)):
        n, crowded = len(column.values), most > 500
        style = {"ms": 2 if crowded else 4, "alpha": 0.3 if crowded else 0.7, "rasterized": crowded}
        axes.plot(x + jitter[:n], column.values, "o", color=colour, mew=0, **style)  # type: ignore[arg-type]
        if column.mean is not None:
            error, beside = (column.sd or 0) / math.sqrt(n), x + (0.2 if x else -0.2)
            axes.errorbar(beside, column.mean, error, fmt="D", ms=4, color=_INK, lw=1.2, capsize=2)
    axes.set_xticks(range(len(columns)), [_text(column.name) for column in columns])
    axes.set_xlim(-0.55, len(columns) - 0.45)


def _evidence_axis(axes: Axes, result: Result, view: View) -> None:
    """Draw the boundaries, and label an axis of ln BF10 with Bayes factors."""
    plan, marks = view["plan"], [0.0]
    axes.axhline(0, color=_GREY, lw=0.6, zorder=0)
    for name, bound in (("H0", plan["ln_h0"]), ("H1", plan["ln_h1"])):
        if bound is not None and result.deciding:
            axes.axhline(bound, color=_INK, ls="--", lw=0.9, zorder=0)
            axes.text(1.01, bound, name, va="center", transform=axes.get_yaxis_transform())
            marks.append(bound)
    axes.update_datalim([(0, -math.log(3)), (0, math.log(3))], updatex=False)
    axes.margins(y=0.1)
    axes.autoscale_view()
    low, high = axes.get_ylim()
    decades = MaxNLocator(6, integer=True, min_n_ticks=1).tick_values(
        low / math.log(10), high / math.log(10)
    )
    between = [sign * math.log(bf) for bf in (3, 30) for sign in (1, -1) if high - low < 8]
    ticks: list[float] = []
    for tick in [*marks, *(np.asarray(decades) * math.log(10)), *between]:
        if low <= tick <= high and all(abs(tick - other) > (high - low) / 16 for other in ticks):
            ticks.append(tick)
    axes.set_yticks(ticks, [mark(tick) for tick in ticks])
    axes.set_ylabel("BF10")


def _trajectory(axes: Axes, result: Result, view: View) -> str | None:
    looks = {n: value for n, value, _ in result.looks if value is not None}
    if not looks:
        return "No look with a result yet"
    dots = "o" if len(looks) <= 80 else ""
    axes.plot(list(looks), list(looks.values()), f"-{dots}", color=_BLUE, ms=3, label="Looks")
    if stops := [stop["n"] for stop in view["stops"] if stop["n"] in looks]:
        heights = [looks[n] for n in stops]
        axes.plot(stops, heights, "D", color=_VERMILION, ms=6.5, zorder=3, label="Stop")
    per_group = view["unit"] == "per-group"
    if result.overrun:
        late = np.array([(max(looks), looks[max(looks)]), *result.overrun], dtype=float)
        late[1:, 0] /= 1 + per_group
        axes.plot(*late.T, ":o", color=_GREY, mfc="white", ms=3, lw=1, label="Overrun")
    if len(looks) == 1 and not result.overrun:
        axes.set_xlim(max(looks) - 2, max(looks) + 2)
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=True))
    axes.set_xlabel("n per group" if per_group else "n")
    _evidence_axis(axes, result, view)
    return None


def _posterior(axes: Axes, result: Result, view: View) -> str | None:
    found, model = result.posterior, result.analysis.model
    if found is None or result.analysed.ln_bf10 is None:
        return "No posterior yet"
    null = model.null if model.test == "binomial" else 0.0
    axes.set_xlabel(found.parameter.capitalize() + (" δ" if model.standardised else ""))
    if len(found.grid) == 1:  # two point hypotheses: all that can move is their probability
        h1 = (1 + math.tanh((result.analysed.ln_bf10 + view["plan"]["ln_prior_odds"]) / 2)) / 2
        before = (1 + math.tanh(view["plan"]["ln_prior_odds"] / 2)) / 2
        axes.bar([-0.17, 0.83], [1 - before, before], 0.3, color=_GREY, label="Prior")
        bars = axes.bar([0.17, 1.17], [1 - h1, h1], 0.3, color=_BLUE, label="Posterior")
        axes.bar_label(bars, fmt="%.3f")
        axes.set_xticks([0, 1], ["H0: 0", f"H1: {found.mean:g}"])
        axes.set(ylabel="Probability", ylim=(0, 1.08))
        return None
    low, high = found.hdi
    inside = np.linspace(low, high, 200)
    axes.plot(found.grid, found.prior_density, "--", color=_GREY, label="Prior")
    axes.plot(found.grid, found.density, color=_BLUE, label="Posterior")
    heights, span = np.interp(inside, found.grid, found.density), f"{number(low)}, {number(high)}"
    axes.fill_between(inside, heights, color=_SKY, alpha=0.35, lw=0, label=f"95% HDI [{span}]")
    axes.axvline(null, color=_GREY, lw=0.6)
    top = 1.15 * float(np.max(found.density, where=np.isfinite(found.density), initial=1e-9))
    axes.set(ylabel="Density", ylim=(0, top))
    return None


def _robustness(axes: Axes, result: Result, view: View) -> str | None:
    found = result.robustness
    if found is None or result.analysed.ln_bf10 is None:
        return "No Bayes factor yet"
    axes.plot(found.scales, found.ln_bf10, color=_BLUE)
    label = f"The plan's prior ({found.scale:.3g})"
    axes.plot(found.scale, result.analysed.ln_bf10, "D", color=_VERMILION, ms=6, label=label)
    axes.set_xlabel(f"Prior {found.parameter}")
    axes.set_xlim(left=0)
    _evidence_axis(axes, result, view)
    return None


# Each draws on the axes, or returns why there is nothing to draw.
KINDS: dict[str, Callable[[Axes, Result, View], str | None]] = {
    "scores": _scores,
    "trajectory": _trajectory,
    "posterior": _posterior,
    "robustness": _robustness,
}


def caption(kind: str, result: Result) -> str:
    """What a figure shows."""
    if kind == "scores":
        return {
            "binomial": "Choices. Dashed lines are the counts expected under H0.",
            "correlation": "Each participant's two measures.",
        }.get(result.analysis.test, "Each participant's score; diamonds are means ± 1 SE.")
    if kind == "trajectory":
        bounds = " Dashed lines are the boundaries now in force." * result.deciding
        return f"The Bayes factor at each look, as monitored.{bounds}"
    if kind == "robustness":
        holds = result.robustness.describe() if result.robustness and result.deciding else ""
        return f"The Bayes factor under narrower and wider priors. {holds}"
    if result.posterior and len(result.posterior.grid) == 1:
        return "H1 is a single value, so the figure gives the probability of each hypothesis."
    return "Prior and posterior under H1, with the highest-density interval."
