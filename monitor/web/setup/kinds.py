"""The kinds of test and the priors that set-up offers, taken from their catalogues.

A new kind or prior needs nothing here: it is named by its key and docstring, and gets a plain
field for each of its keys. The built-in ones have friendlier words.
"""

import inspect
from collections.abc import Iterator
from typing import Literal, get_args, get_origin

from monitor.stats.models.catalogue import KINDS
from monitor.stats.models.kind import Kind
from monitor.stats.priors import FAMILIES, Prior
from monitor.web.setup.fields import TEXT, Field, one_of
from monitor.web.setup.shapes import Many, Shape

# The kinds that have a form made for them: their words, and what their priors must fit.
TAILORED = {
    "paired": ("Two conditions, in the same participants\nPaired t test", "mean"),
    "two-sample": ("Two groups of participants\nTwo-sample t test", "difference of means"),
    "one-sample": ("A score with chance, zero or another value\nOne-sample t test", "mean"),
    "binomial": ("One two-way choice from each participant\nBinomial test", "proportion"),
    "correlation": ("Two measures of each participant\nCorrelation", "correlation"),
    "anova": ("Several factors, or more than two levels\nANOVA or regression", "linear model"),
}
_PRIORS = {
    "cauchy": "Cauchy\nThe usual default of JASP and R, for an effect of unknown size",
    "normal": "Normal\nAlso Dienes's half-normal, with a direction and raw units",
    "t": "t\nFor an informed prior, such as one from earlier studies",
    "uniform": "Uniform\nEvery effect between two limits",
    "point": "One exact effect",
    "csibra-fixed": "Fixed effect for looking times\nCsibra et al. (2016); one-sided, needs log10",
    "csibra-variable": "Variable effect for looking times\nCsibra et al. (2016); needs log10",
    "beta": "Beta\nWith 1 and 1, every proportion is equally likely",
    "stretched-beta": "Stretched beta\nWith 1, every correlation is equally likely",
    "jzs": "Default prior of Rouder et al. (2012)\nAs in JASP and R's BayesFactor",
}


def _own_words(name: str, described: type) -> str:
    summary = (inspect.getdoc(described) or "").partition("\n")[0]
    return f"{name.capitalize()}\n{summary}"


def offered_tests() -> dict[str, str]:
    """Each kind with its words. A slow kind runs a program, which the browser never sets."""
    return {
        test: TAILORED[test][0] if test in TAILORED else _own_words(test, kind)
        for test, kind in KINDS.items()
        if not kind.slow
    }


def offered_priors(test: str) -> dict[str, str]:
    """The families for a kind. Where it is not known which fit, the plan's checks will say."""
    return {
        family: _PRIORS.get(family) or _own_words(family, prior)
        for family, prior in FAMILIES.items()
        if test not in TAILORED or TAILORED[test][1] in prior.fits
    }


def has_key(test: str, name: str) -> bool:
    """Whether a kind of test takes this key."""
    return name in KINDS[test].model_fields


def gives_direction(family: str) -> bool:
    """Whether a family predicts a direction itself, so that none is asked for."""
    return FAMILIES.get(family, Prior).direction is not Prior.direction


def plain_fields(test: str) -> Iterator[Field]:
    """A field for each of a kind's own keys but its prior and direction, which have theirs."""
    for name, key in KINDS[test].model_fields.items():
        if name not in (*Kind.model_fields, "prior", "alternative"):
            origin = get_origin(key.annotation)
            words = get_args(key.annotation) if origin is Literal else ()
            yield Field(
                ("analysis", name),
                name.replace("_", " ").capitalize(),
                key.description or "",
                one_of(map(str, words)) if words else TEXT,
                Many() if origin is tuple else Shape(),
                required=key.is_required(),
            )
