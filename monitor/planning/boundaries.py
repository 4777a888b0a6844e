"""Which side of the boundaries many summaries fall on, without a Bayes factor for each."""

from collections.abc import Callable

import numpy as np

from monitor.evidence.compute import ln_bf10
from monitor.evidence.model import Model, Summary
from monitor.planning.curves import Curve, Sizes, closed_form, one_statistic, statistic
from monitor.planning.samples import Floats, Verdicts
from monitor.planning.surface import Surface
from monitor.stopping import TOLERANCE

Judge = Callable[[int, Summary], Verdicts]  # (index of the look, summaries) -> verdicts
_BLOCK = 128  # looks solved together; those that no study reaches are never solved


def _verdicts(h1: np.ndarray, h0: np.ndarray) -> Verdicts:
    return h1.view(np.int8) - h0.view(np.int8)


def judge_for(model: Model, sizes: Sizes, bounds: tuple[float, float]) -> Judge:
    """The judge of looks whose groups have `sizes[look, group]` participants."""
    levels = low, high = bounds[0] - TOLERANCE, bounds[1] + TOLERANCE
    if one_statistic(model) and not closed_form(model):
        return _by_critical_values(model, sizes, levels)
    surface = None if closed_form(model) else Surface(model, levels)

    def judge(look: int, summary: Summary) -> Verdicts:
        values = surface(summary) if surface else ln_bf10(model, summary)
        return _verdicts(values > high, values < low)

    return judge


def _by_critical_values(model: Model, sizes: Sizes, levels: tuple[float, float]) -> Judge:
    solved: dict[int, Floats] = {}

    def judge(look: int, summary: Summary) -> Verdicts:
        block, at = divmod(look, _BLOCK)
        if block not in solved:
            n = sizes[look - at : look - at + _BLOCK].T
            curve = Curve(model, *n) if model.test == "two-sample" else Curve(model, n.sum(axis=0))
            solved[block] = curve.below(levels)
        (h0_from, h0_to), (h1_under, h1_over) = solved[block][:, :, at]
        x = statistic(model, summary)
        return _verdicts((x < h1_under) | (x > h1_over), (x > h0_from) & (x < h0_to))

    return judge
