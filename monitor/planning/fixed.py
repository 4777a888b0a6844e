"""The conventional design beside which a sequential one is judged."""

import math
from bisect import bisect_left

import numpy as np

from monitor.planning.design import LARGEST_N, Design
from monitor.planning.truth import Truth


def fixed_power(design: Design, truth: Truth, n: int, *, alpha: float = 0.05) -> float:
    """The power of the first deciding analysis's classical test at a fixed n.

    Exact for t tests; by the arcsine for a proportion and by Fisher's z for a correlation.
    """
    from scipy import special

    model, total = design.models[0], n * design.per_n
    effect = truth.effects(len(design.models))[0]
    sides = {"greater": [1], "less": [-1], "two-sided": [1, -1]}[model.direction]
    level = 1 - alpha / len(sides)
    if model.test in ("binomial", "correlation"):
        nodes = special.ndtri((np.arange(200) + 0.5) / 200)
        effects = effect + truth.effect_sd * nodes
        if model.test == "binomial":
            angles = np.arcsin(np.sqrt((model.null + effects).clip(0, 1)))
            shift = 2 * (angles - math.asin(math.sqrt(model.null))) * math.sqrt(total)
        else:
            shift = np.arctanh(effects.clip(-0.9999, 0.9999)) * math.sqrt(max(total - 3, 0))
        critical = special.ndtri(level)
        return float(sum(special.ndtr(side * shift - critical).mean() for side in sides))
    size, df = (total / 4, total - 2) if model.test == "two-sample" else (total, total - 1)
    # With a normally distributed effect, t is a noncentral t stretched by this factor.
    stretch = math.sqrt(1 + size * truth.effect_sd**2)
    critical, centre = special.stdtrit(df, level) / stretch, effect * math.sqrt(size) / stretch
    tails = [(special.nctdtr(df, -side * centre, -critical), side * centre) for side in sides]
    # SciPy gives NaN far out, where the tail is 0 or 1.
    return float(sum(at > critical if math.isnan(tail) else tail for tail, at in tails))


def fixed_n(design: Design, truth: Truth, power: float, *, alpha: float = 0.05) -> int | None:
    """The smallest fixed n with this power, or None if the question has no answer."""
    if truth.null or not alpha < power < 1:
        return None
    sizes = range(3, LARGEST_N)
    at = bisect_left(sizes, power, key=lambda n: fixed_power(design, truth, n, alpha=alpha))
    return sizes[at] if at < len(sizes) else None


def to_recruit(n: float, dropout: float) -> int:
    """How many must be tested, on average, for `n` to be usable."""
    return math.ceil(n / (1 - dropout) - 1e-9)
