"""How a running study is likely to end, given its data so far."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from monitor.errors import SeqmonError
from monitor.plan.schema import Plan
from monitor.planning.design import OUTCOMES, Design, schedule
from monitor.planning.samples import Floats, Sample
from monitor.stats.model import Model, Summary
from monitor.stats.posterior import posterior

_RUNS = 2000
_LOOKS = 128  # how far ahead it sees
_FEWEST = 4


def forecast(
    plan: Plan, summaries: Sequence[Summary | None], last_look: int
) -> dict[str, Any] | None:
    """The chance of each outcome, and how many more usable participants the study will take.

    Each simulated future draws H0 or H1 by their posterior odds, then the parameters from
    their posterior. `open` is the chance of running past the look at n = `horizon`; a number
    of participants is None if it lies beyond that. None if the data are too few to tell.
    """
    seen = [summary for index in plan.deciding if (summary := summaries[index])]
    if len(seen) < len(plan.deciding) or any(s.n + (s.n2 or 0) < _FEWEST for s in seen):
        return None
    have = next(([s.n, s.n2] for s in seen if s.n2 is not None), [min(s.n for s in seen)])
    rng = np.random.default_rng(0)
    try:
        if not (looks := schedule(plan, None, last_look, _LOOKS)):
            return None
        design = Design(plan, looks, have, rough=True)
        samples = [_continued(design, index, summary, rng) for index, summary in enumerate(seen)]
        outcome, look = design.run(samples, _RUNS, design.recruiter(samples, rng))
    except SeqmonError:
        return None
    further = (np.sum(design.sizes[1:], axis=1) - sum(have))[look].astype(float)
    shares = dict(zip(OUTCOMES, (np.bincount(outcome, minlength=3) / _RUNS).tolist(), strict=True))
    shares["open"] = 0.0
    if looks[-1] != plan.stopping.max_n:
        shares["open"], shares["max_n"] = shares["max_n"], 0.0
        further[outcome == 2] = np.inf
    further.sort()
    median, most = (further[int(share * _RUNS)] for share in (0.5, 0.8))
    return shares | {
        "further_median": int(median) if median < np.inf else None,
        "further_80": int(most) if most < np.inf else None,
        "horizon": looks[-1],
    }


def _continued(design: Design, index: int, seen: Summary, rng: np.random.Generator) -> Sample:
    model = design.models[index]
    ln_odds = model.ln_bf10(seen) + math.log(design.plan.stopping.prior_odds)
    h1 = rng.logistic(size=_RUNS) < ln_odds
    effect = np.where(h1, _effects(model, seen, rng), 0.0)
    sd: Floats | float = 1.0
    if model.test not in ("binomial", "correlation"):
        if not seen.sd > 0:
            raise SeqmonError("The scores have no variance.")
        mean, squares = seen.mean - model.null, seen.df * seen.sd**2
        if model.standardised:
            sd = _sds(seen, mean, effect, rng)
        else:
            squares = squares + seen.size * (mean - effect) ** 2
            sd = np.sqrt(squares / rng.chisquare(seen.df + 1, _RUNS))
            effect = effect / sd
    sample = design.sample(index, effect, sd)
    sample.resume(seen)
    return sample


def _effects(model: Model, seen: Summary, rng: np.random.Generator) -> Floats:
    """Draws from the posterior under H1, as distances from the null value."""
    if model.prior.point is not None:
        return np.full(_RUNS, model.prior.point)
    found = posterior(model, seen)
    mass = np.append(0, np.cumsum(np.diff(found.grid) * (found.density[1:] + found.density[:-1])))
    draws: Floats = np.interp(rng.random(_RUNS) * mass[-1], mass, found.grid)
    return draws - model.null if model.test == "binomial" else draws


def _sds(seen: Summary, mean: float, effect: Floats, rng: np.random.Generator) -> Floats:
    """The scores' SD given the standardised effect.

    x = √(sum of squares about the null) / SD has density x^df exp(bx - x²/2), which is close
    to a normal at its mode.
    """
    root = math.sqrt(seen.df * seen.sd**2 + seen.size * mean**2)
    b = effect * seen.size * mean / root
    mode = (b + np.sqrt(b * b + 4 * seen.df)) / 2
    return np.asarray(root / abs(rng.normal(mode, (1 + seen.df / mode**2) ** -0.5)))
