"""seqmon: sequential Bayes factors. The names here are the public API (see docs/python.md).

Each is imported when it is first used, so that no command loads pandas needlessly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from monitor.errors import SeqmonError, UsageError
    from monitor.plan.load import load_study
    from monitor.plan.schema import Plan
    from monitor.planning.earlier import Experiment, fit_priors
    from monitor.planning.search import lowest_boundary, smallest_max_n
    from monitor.planning.simulate import Result, design_of, replay, simulate
    from monitor.planning.truth import Truth
    from monitor.stats.api import ln_bf10_binomial, ln_bf10_correlation, ln_bf10_mean, ln_bf10_t
    from monitor.stats.frames import ln_bf10_anova
    from monitor.stats.labels import format_bf, label
    from monitor.stats.model import Model, Summary, Tally
    from monitor.stats.posterior import Posterior, posterior
    from monitor.stats.priors import (
        Beta,
        Cauchy,
        CsibraFixed,
        CsibraVariable,
        EvidenceError,
        Jzs,
        Normal,
        Point,
        Prior,
        StretchedBeta,
        StudentT,
        Uniform,
        make_prior,
    )
    from monitor.stats.robustness import Robustness, robustness

# fmt: off
__all__ = [
    "Beta", "Cauchy", "CsibraFixed", "CsibraVariable", "EvidenceError", "Experiment", "Jzs",
    "Model", "Normal", "Plan", "Point", "Posterior", "Prior", "Result", "Robustness", "SeqmonError",
    "StretchedBeta", "StudentT", "Summary", "Tally", "Truth", "Uniform", "UsageError", "design_of",
    "fit_priors", "format_bf", "label", "ln_bf10_anova", "ln_bf10_binomial", "ln_bf10_correlation",
    "ln_bf10_mean", "ln_bf10_t", "load_study", "lowest_boundary", "make_prior", "posterior",
    "replay", "robustness", "simulate", "smallest_max_n",
]
# fmt: on

_HOMES = {
    "errors": "SeqmonError UsageError",
    "stats.api": "ln_bf10_binomial ln_bf10_correlation ln_bf10_mean ln_bf10_t",
    "stats.frames": "ln_bf10_anova",
    "stats.labels": "format_bf label",
    "stats.model": "Model Summary Tally",
    "stats.posterior": "Posterior posterior",
    "stats.priors": "Beta Cauchy CsibraFixed CsibraVariable EvidenceError Jzs Normal Point "
    "Prior StretchedBeta StudentT Uniform make_prior",
    "stats.robustness": "Robustness robustness",
    "planning.earlier": "Experiment fit_priors",
    "planning.search": "lowest_boundary smallest_max_n",
    "planning.simulate": "Result design_of replay simulate",
    "planning.truth": "Truth",
    "plan.load": "load_study",
    "plan.schema": "Plan",
}

if not TYPE_CHECKING:  # a type checker should still catch a misspelt name

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names.split():
                globals()[name] = value = getattr(import_module(f"monitor.{home}"), name)
                return value
        raise AttributeError(f"module 'monitor' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
