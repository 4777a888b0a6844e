"""How a running study is likely to end, given its data so far."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from monitor.errors import SeqmonError
from monitor.plan.schema import Plan
from monitor.planning.design import OUTCOMES, Design, schedule, simulations
from monitor.stats.observations import People

_FUTURES, _FEWEST_FUTURES = 2000, 100
_LOOKS = 128  # how far ahead it sees
_SECONDS = 0.25  # a slow test gets fewer futures, and then fewer looks, to stay within this
_FEWEST_PEOPLE = 4


@dataclass(frozen=True)
class Forecast:
    """The chance of each outcome, and how many more usable participants the study will take."""

    h1: float
    h0: float
    max_n: float
    open: float  # the chance of running past the look at n = `horizon`
    further_median: int | None  # None if it lies beyond the horizon
    further_80: int | None
    horizon: int


def forecast(plan: Plan, people: Sequence[People], last_look: int) -> Forecast | None:
    """Simulate futures that go on from the `people` of each analysis.

    None if the data are too few to tell, or a deciding analysis cannot be simulated.
    """
    seen = [people[index] for index in plan.deciding]
    if min(map(len, seen)) < _FEWEST_PEOPLE:
        return None
    rng = np.random.default_rng(0)
    try:
        simulated = simulations(plan)
        speed = 1 / max(sum(1 / each.speed for each in simulated), 1e-12)
        ahead = int(np.clip(_SECONDS * speed / _FEWEST_FUTURES, 1, _LOOKS))
        if not (looks := schedule(plan, None, last_look, ahead)):
            return None
        futures = int(np.clip(_SECONDS * speed / len(looks), _FEWEST_FUTURES, _FUTURES))
        samples = [
            simulation.continued(own, futures, plan.stopping.prior_odds, rng)
            for simulation, own in zip(simulated, seen, strict=True)
        ]
        grouped = (sample.sizes for sample in samples if len(sample.sizes) > 1)
        design = Design(plan, looks, next(grouped, [min(map(len, seen))]), rough=True)
        outcome, look = design.run(samples, futures, design.recruiter(samples, rng))
    except SeqmonError:
        return None
    h1, h0, undecided = (np.bincount(outcome, minlength=3) / futures).tolist()
    further = (np.sum(design.sizes[1:], axis=1) - sum(design.sizes[0]))[look].astype(float)
    if design.capped:
        further[outcome == OUTCOMES.index("max_n")] = np.inf
    further.sort()
    median, most = (further[int(share * futures)] for share in (0.5, 0.8))
    return Forecast(
        h1=h1,
        h0=h0,
        max_n=0.0 if design.capped else undecided,
        open=undecided if design.capped else 0.0,
        further_median=int(median) if median < np.inf else None,
        further_80=int(most) if most < np.inf else None,
        horizon=looks[-1],
    )
