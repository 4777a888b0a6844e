"""How the Bayes factor, and the decision, depend on the width of the prior."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from monitor.stats.model import Model
from monitor.stats.quadrature import Floats
from monitor.stats.summary import EvidenceError, Summary

# Multiples of the model's own scale at which the curve is given: 1/20 to 4, with 1 among them.
_FACTORS = np.concatenate([np.geomspace(0.05, 1, 30, endpoint=False), np.geomspace(1, 4, 21)])
_FARTHEST = 1000.0


@dataclass(frozen=True, eq=False)
class Robustness:
    """ln BF10 at each of `scales`, the values of the prior's `parameter` around its own `scale`.

    `outcome` is "h1", "h0" or None at the model's own scale. `holds` is the unbroken range of
    scales around it with that same outcome, or None without one. An end is 0 or infinity if
    the outcome still holds a thousand times narrower or wider.
    """

    parameter: str
    scale: float
    scales: Floats = field(repr=False)
    ln_bf10: Floats = field(repr=False)
    outcome: str | None
    holds: tuple[float, float] | None

    def describe(self) -> str:
        """The range over which the boundary is crossed, as a sentence."""
        if self.holds is None or self.outcome is None:
            own = _digits(self.scale)
            return f"No boundary is crossed at the prior's own {self.parameter}, {own}."
        low, high = map(_digits, self.holds)
        if self.holds[0] == 0:
            span = "of any size tried" if self.holds[1] == math.inf else f"up to {high}"
        else:
            span = f"from {low} " + ("upwards" if self.holds[1] == math.inf else f"to {high}")
        return (
            f"The {self.outcome.upper()} boundary is crossed for a prior {self.parameter} {span}."
        )


def _digits(value: float) -> str:
    return f"{float(f'{value:.3g}'):g}"


def robustness(
    model: Model, summary: Summary, ln_bounds: tuple[float, float] = (-math.inf, math.inf)
) -> Robustness:
    """Vary the prior's scale. `ln_bounds` are the boundaries on ln BF10, (for H0, for H1)."""

    def stretched(factor: float) -> float:
        return replace(model, prior=model.prior.stretched(factor)).ln_bf10(summary)

    return vary_width(*model.prior.width, stretched, ln_bounds)


def vary_width(
    parameter: str, scale: float, ln_bf10: Callable[[float], float], ln_bounds: tuple[float, float]
) -> Robustness:
    """The robustness of any Bayes factor, given as a function of the factor on `scale`."""
    if not ln_bounds[0] <= ln_bounds[1]:
        raise EvidenceError("Give the boundaries on ln BF10 as (for H0, for H1), the lower first.")
    own = ln_bf10(1.0)
    outcome = "h1" if own > ln_bounds[1] else "h0" if own < ln_bounds[0] else None

    def at(factor: float) -> float:
        try:
            return ln_bf10(factor)
        except EvidenceError:  # narrowed until nothing is left on the tested side
            return math.nan

    def same(factor: float) -> bool:
        return at(factor) > ln_bounds[1] if outcome == "h1" else at(factor) < ln_bounds[0]

    def edge(farthest: float, endless: float) -> float:
        inside = 1.0
        for outside in np.geomspace(1, farthest, 25)[1:].tolist():
            if not same(outside):
                break
            inside = outside
        else:
            return endless
        for _ in range(18):
            middle = math.sqrt(inside * outside)
            inside, outside = (middle, outside) if same(middle) else (inside, middle)
        return inside * scale

    curve = np.array([at(factor) for factor in _FACTORS.tolist()])
    known = ~np.isnan(curve)
    holds = (edge(1 / _FARTHEST, 0.0), edge(_FARTHEST, math.inf)) if outcome else None
    return Robustness(parameter, scale, scale * _FACTORS[known], curve[known], outcome, holds)
