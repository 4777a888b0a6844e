"""The families of priors. To add one, subclass `Prior` in a new file and list it in FAMILIES."""

from dataclasses import MISSING, fields
from typing import Any

from monitor.stats.priors.bells import Cauchy, Normal, StudentT
from monitor.stats.priors.betas import Beta, StretchedBeta
from monitor.stats.priors.csibra import CsibraFixed, CsibraVariable
from monitor.stats.priors.effect import EffectPrior, Point, Uniform
from monitor.stats.priors.jzs import Jzs
from monitor.stats.priors.prior import Direction, Prior
from monitor.stats.summary import EvidenceError

__all__ = [
    "FAMILIES", "Beta", "Cauchy", "CsibraFixed", "CsibraVariable", "Direction", "EffectPrior",
    "EvidenceError", "Jzs", "Normal", "Point", "Prior", "StretchedBeta", "StudentT", "Uniform",
    "make_prior", "parse_prior",
]  # fmt: skip

FAMILIES: dict[str, type[Prior]] = {
    "cauchy": Cauchy,
    "normal": Normal,
    "t": StudentT,
    "uniform": Uniform,
    "point": Point,
    "csibra-fixed": CsibraFixed,
    "csibra-variable": CsibraVariable,
    "beta": Beta,
    "stretched-beta": StretchedBeta,
    "jzs": Jzs,
}


def parameters(family: str) -> dict[str, bool]:
    """A family's parameters in positional order, each with whether it is required."""
    if family not in FAMILIES:
        raise EvidenceError(f"There is no prior family {family!r}. Use {', '.join(FAMILIES)}.")
    return {field.name: field.default is MISSING for field in FAMILIES[family].parameters()}


def make_prior(family: str, **params: Any) -> Prior:
    """The prior of that family. Numbers may be text, and a scale may be a name."""
    known = parameters(family)
    params = {name: value for name, value in params.items() if value is not None}
    if unknown := [name for name in params if name not in known]:
        raise EvidenceError(
            f"A {family} prior has no {', '.join(unknown)}. It takes {', '.join(known)}."
        )
    if absent := [name for name, needed in known.items() if needed and name not in params]:
        raise EvidenceError(f"A {family} prior needs {' and '.join(absent)}.")
    for each in fields(FAMILIES[family]):
        if (word := str(params.get(each.name)).lower()) in each.metadata.get("names", ()):
            params[each.name] = each.metadata["names"][word]
    return FAMILIES[family](**params)


def parse_prior(text: str) -> Prior:
    """A prior from text such as `cauchy:0.707`, `uniform:0,1` or `normal:500,units=raw`."""
    family, _, rest = text.lower().replace("(", ":", 1).rstrip(") ").partition(":")
    names = list(parameters(family := family.strip()))
    params: dict[str, Any] = {}
    for place, part in enumerate(rest.split(",") if rest.strip() else []):
        name, named, value = (piece.strip() for piece in part.rpartition("="))
        if not named:
            name = names[place] if place < len(names) else ""
            if name == "location" and place:  # most people would write the location first
                raise EvidenceError(
                    f"In the prior {text!r}, name the location, as in normal:0.1,location=0.35: "
                    "the first number is the scale."
                )
        if name not in names or name in params:
            raise EvidenceError(f"Cannot read the prior {text!r}. It takes {', '.join(names)}.")
        params[name] = {"true": True, "false": False}.get(value, value)
    return make_prior(family, **params)
