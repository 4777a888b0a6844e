"""Plans and participants for tests of design analysis."""

import numpy as np

from monitor.plan.schema import Plan
from monitor.stats.observations import Observation

CAUCHY = {"family": "cauchy", "scale": "medium"}
FIXED = {"family": "csibra-fixed", "mean": 0.2, "sd": 0.3}
VARIABLE = {"family": "csibra-variable", "effect_sd": 0.2, "sd_h1": 0.3, "sd_h0": 0.2}
INFORMED = {"family": "t", "location": 0.35, "scale": 0.102, "df": 3}
BETA = {"family": "beta", "a": 1, "b": 1}
STRETCHED = {"family": "stretched-beta", "kappa": 1}
RAW = {"family": "normal", "scale": 0.5, "units": "raw"}


def analysis(prior=CAUCHY, test="paired", alternative="two-sided", **more):
    return {"test": test, "contrast": ["a", "b"], "alternative": alternative, "prior": prior} | more


def make(tests=None, looks=(20, 1, 100), bounds=(1 / 5, 5), **stopping):
    tests = tests or analysis()
    data = {"files": "*.csv", "participant": "id", "value": "y", "condition": "c"}
    if "csibra" in str(tests):
        data["transform"] = "log10"
    if "two-sample" in str(tests):
        stopping.setdefault("unit", "per-group")
    stopping |= dict(zip(("min_n", "step", "max_n"), looks, strict=True))
    stopping["boundaries"] = dict(zip(("h0", "h1"), bounds, strict=True))
    return Plan.model_validate({"data": data, "analysis": tests, "stopping": stopping})


TWO = analysis(test="two-sample")


def standard(n, seed=0):
    """Scores whose mean is exactly 0 and whose SD is exactly 1."""
    scores = np.random.default_rng(seed).normal(size=n)
    return (scores - scores.mean()) / scores.std(ddof=1)


def people(scores, *levels):
    """A participant for each score, or for each row of several."""
    rows = [tuple(np.atleast_1d(row).tolist()) for row in scores]
    return [Observation(row[0], row, row, levels) for row in rows]
