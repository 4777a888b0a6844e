"""The conventional design beside which a sequential one is judged."""

import math
from bisect import bisect_left

from monitor.planning.design import LARGEST_N, Design
from monitor.planning.truth import Truth


def fixed_power(design: Design, truth: Truth, n: int, *, alpha: float = 0.05) -> float:
    """The power of the first deciding analysis's classical test at a fixed n."""
    effect = truth.effects(len(design.simulations))[0]
    return design.simulations[0].fixed_power(effect, truth.effect_sd, n * design.per_n, alpha)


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
