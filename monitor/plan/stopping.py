"""The stopping rule: when looks fall, and what the evidence at a look decides."""

import math
from collections.abc import Sequence
from datetime import datetime, time, timedelta
from typing import Literal

from monitor.plan.schema import Plan, Stopping

Outcome = Literal["h1", "h0", "max_n", "deadline"]

# A Bayes factor that equals a boundary on paper must not cross it by rounding.
TOLERANCE = 1e-9


def next_look(stopping: Stopping, after: int) -> int | None:
    """The first scheduled n above `after`, or None if the maximum has been reached."""
    steps = max(0, (after - stopping.min_n) // stopping.step + 1)
    n = stopping.min_n + steps * stopping.step
    return None if at_maximum(stopping, after) else min(n, stopping.max_n or n)


def at_maximum(stopping: Stopping, n: int) -> bool:
    """Whether the look at `n` is the last: it ends the study even without a Bayes factor."""
    return stopping.max_n is not None and n >= stopping.max_n


def testing_ends(stopping: Stopping) -> float | None:
    """The moment of local midnight after the deadline's day, if there is a deadline."""
    if stopping.deadline is None:
        return None
    return datetime.combine(stopping.deadline + timedelta(days=1), time()).timestamp()


def ln_bounds(stopping: Stopping) -> tuple[float, float]:
    """The H0 and H1 boundaries on ln BF10, with prior odds applied; infinite if there is none."""
    boundaries = stopping.boundaries

    def ln(bound: float | None, absent: float) -> float:
        if bound is None:
            return absent
        ln_odds = bound * math.log(10) if boundaries.scale == "lbf" else math.log(bound)
        return ln_odds - math.log(stopping.prior_odds)

    return ln(boundaries.h0, -math.inf), ln(boundaries.h1, math.inf)


def outcome(plan: Plan, n: int, ln_bfs: Sequence[float | None]) -> Outcome | None:
    """What the look at `n` decides, given ln BF10 for each analysis (None where there is none)."""
    stopping = plan.stopping
    low, high = ln_bounds(stopping)
    values = [x for x in (ln_bfs[i] for i in plan.deciding) if x is not None and not math.isnan(x)]
    crossed = [x for x in values if x < low - TOLERANCE or x > high + TOLERANCE]
    needed = 1 if stopping.decide and stopping.decide.any else len(plan.deciding)
    if len(crossed) >= needed:
        return "h1" if crossed[0] > high else "h0"
    return "max_n" if at_maximum(stopping, n) else None
