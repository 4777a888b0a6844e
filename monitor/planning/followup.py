"""A finished study's posterior, as the prior of the next."""

from dataclasses import asdict, replace

import numpy as np

from monitor.errors import UsageError
from monitor.stats.model import Model
from monitor.stats.posterior import posterior
from monitor.stats.summary import Summary

PriorBlock = dict[str, str | float]  # as a study file has it


def follow_up_prior(model: Model, summary: Summary) -> PriorBlock:
    """The `prior` block, for the same test and alternative, that matches the posterior under H1.

    Exact for a proportion; otherwise the normal or t with the posterior's moments. A one-sided
    posterior is matched before it is cut at 0, since the follow-up's `alternative` cuts it.
    """
    prior = model.prior
    model.check(summary)
    if exact := prior.updated(summary.n, summary.mean):
        return {"family": exact.family, **asdict(exact)}
    if prior.point is not None:
        raise UsageError(
            f"A {prior.family} prior allows one effect only, so data leave it as it was. Keep it, "
            "or fit a new one to your experiments with `seqmon prior TABLE`."
        )
    if prior.no_follow_up:
        raise UsageError(prior.no_follow_up)
    found = posterior(replace(model, alternative="two-sided"), summary)
    weight = found.density * np.gradient(found.grid)
    second, fourth = (np.average((found.grid - found.mean) ** k, weights=weight) for k in (2, 4))
    excess = float(fourth / second**2 - 3)
    block: PriorBlock = {"family": "normal", "location": found.mean}
    if excess > 0.06:  # below this, df would be above 100
        df = 4 + 6 / excess
        block |= {"family": "t", "scale": float(second * (df - 2) / df) ** 0.5, "df": round(df, 1)}
    else:
        block["scale"] = float(second) ** 0.5
    return block if model.standardised else block | {"units": "raw"}
