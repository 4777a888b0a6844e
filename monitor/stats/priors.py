"""What H1 predicts: the prior families, as frozen values that check their own parameters."""

import math
from contextlib import suppress
from dataclasses import MISSING, dataclass, fields
from typing import Any, ClassVar, Literal

from monitor.errors import SeqmonError

Direction = Literal["greater", "less", "two-sided"]

NAMED_SCALES = {"medium": math.sqrt(2) / 2, "wide": 1.0, "ultrawide": math.sqrt(2)}
_SMALLEST, _LARGEST = 1e-15, 1e15


class EvidenceError(SeqmonError, ValueError):
    """There is no Bayes factor for this prior or these data. The text says why."""


def _sign(value: float) -> Direction:
    return "greater" if value > 0 else "less"


@dataclass(frozen=True)
class Prior:
    """Base of every family."""

    family: ClassVar[str]
    _positive: ClassVar[tuple[str, ...]] = ()

    def __post_init__(self) -> None:
        for field in fields(self):
            if field.type is not float:
                continue
            name = f"The prior's {field.name}"
            value = number(name, getattr(self, field.name))
            if field.name in self._positive and value <= 0:
                raise EvidenceError(f"{name} must be above 0, not {value:g}.")
            if value and not _SMALLEST <= abs(value) <= _LARGEST:
                raise EvidenceError(f"{name} ({value:g}) is too extreme to compute with.")
            object.__setattr__(self, field.name, value)

    @property
    def direction(self) -> Direction | None:
        """The direction that the prior itself predicts; None if `alternative` must say."""
        return None

    @property
    def point(self) -> float | None:
        """The one effect that H1 allows, if there is only one."""
        return None

    def describe(self) -> str:
        """The prior in words, such as "Cauchy (scale 0.707)"."""
        raise NotImplementedError


def number(name: str, value: Any) -> float:
    """`value` as a finite float. Raises EvidenceError, naming it, if it is anything else."""
    with suppress(TypeError, ValueError, OverflowError):
        if not isinstance(value, bool) and math.isfinite(found := float(value)):
            return found
    raise EvidenceError(f"{name} must be a number, not {value!r}.")


@dataclass(frozen=True, kw_only=True)
class EffectPrior(Prior):
    """A prior on a difference in means: in SDs, or with `units="raw"` in the score's own units.

    A raw prior meets a t likelihood for the mean and its standard error, or a normal one.
    """

    units: Literal["standardised", "raw"] = "standardised"
    likelihood: Literal["t", "normal"] = "t"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.units not in ("standardised", "raw"):
            raise EvidenceError(f"A prior's units are standardised or raw, not {self.units!r}.")
        if self.likelihood not in ("t", "normal"):
            raise EvidenceError(f"A prior's likelihood is t or normal, not {self.likelihood!r}.")
        if self.likelihood == "normal" and self.units != "raw":
            raise EvidenceError("The normal likelihood is for raw priors: add `units: raw`.")
        # Floating point cannot place nodes across so narrow a peak.
        if getattr(self, "scale", math.inf) < 1e-9 * abs(getattr(self, "location", 0)):
            raise EvidenceError("The prior's scale is tiny beside its location. Use a point prior.")

    def _words(self, name: str, details: str) -> str:
        raw = f" in raw units, {self.likelihood} likelihood" if self.units == "raw" else ""
        return f"{name} ({details}){raw}"


def _centred(location: float, scale: float) -> str:
    return (f"location {location:g}, " if location else "") + f"scale {scale:.4g}"


@dataclass(frozen=True)
class Cauchy(EffectPrior):
    """Cauchy; centred on 0 it gives the default (JZS) Bayes factor."""

    scale: float
    location: float = 0.0
    family = "cauchy"
    _positive = ("scale",)

    @property
    def df(self) -> float:
        """A Cauchy distribution is a t distribution with one degree of freedom."""
        return 1.0

    def describe(self) -> str:
        return self._words("Cauchy", _centred(self.location, self.scale))


@dataclass(frozen=True)
class Normal(EffectPrior):
    """Normal with SD `scale`; a half-normal when the test is one-sided."""

    scale: float
    location: float = 0.0
    family = "normal"
    _positive = ("scale",)

    def describe(self) -> str:
        return self._words("normal", _centred(self.location, self.scale))


@dataclass(frozen=True)
class StudentT(EffectPrior):
    """Scaled and shifted Student t."""

    scale: float
    df: float
    location: float = 0.0
    family = "t"
    _positive = ("scale", "df")

    def describe(self) -> str:
        return self._words("t", f"{_centred(self.location, self.scale)}, df {self.df:g}")


@dataclass(frozen=True)
class Uniform(EffectPrior):
    """Every effect from `lower` to `upper` is equally likely."""

    lower: float
    upper: float
    family = "uniform"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.lower >= self.upper:
            raise EvidenceError(
                f"The prior's lower ({self.lower:g}) must be below its upper ({self.upper:g})."
            )

    @property
    def direction(self) -> Direction:
        return "two-sided" if self.lower < 0 < self.upper else _sign(self.upper)

    def describe(self) -> str:
        return self._words("uniform", f"{self.lower:g} to {self.upper:g}")


@dataclass(frozen=True)
class Point(EffectPrior):
    """The effect is exactly `location`."""

    location: float
    family = "point"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.location == 0:
            raise EvidenceError("A point prior at 0 is H0 itself. Give the effect H1 predicts.")

    @property
    def direction(self) -> Direction:
        return _sign(self.location)

    @property
    def point(self) -> float:
        return self.location

    def describe(self) -> str:
        return self._words("point", f"at {self.location:g}")


@dataclass(frozen=True)
class CsibraFixed(Prior):
    """Csibra et al. (2016), Eq. 1: log10 differences have a known `sd`, and `mean` under H1."""

    mean: float
    sd: float
    family = "csibra-fixed"
    _positive = ("sd",)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.mean == 0:
            raise EvidenceError("A fixed effect of 0 is H0 itself. Give the mean H1 predicts.")

    @property
    def direction(self) -> Direction:
        return _sign(self.mean)

    @property
    def point(self) -> float:
        return self.mean

    def describe(self) -> str:
        return f"Csibra et al.'s fixed effect (mean {self.mean:g}, SD {self.sd:g})"


@dataclass(frozen=True)
class CsibraVariable(Prior):
    """Csibra et al. (2016), Eq. 2; `full` also weighs the sample variance (their Appendix D)."""

    effect_sd: float
    sd_h1: float
    sd_h0: float
    full: bool = False
    family = "csibra-variable"
    _positive = ("effect_sd", "sd_h1", "sd_h0")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.full, bool):
            raise EvidenceError(f"The prior's `full` is true or false, not {self.full!r}.")

    @property
    def direction(self) -> Direction:
        return "two-sided"

    def describe(self) -> str:
        return (
            f"Csibra et al.'s variable effect (effect SD {self.effect_sd:g}, SD {self.sd_h1:g} "
            f"under H1 and {self.sd_h0:g} under H0{', full form' if self.full else ''})"
        )


@dataclass(frozen=True)
class Beta(Prior):
    """Beta(a, b) on the proportion of successes."""

    a: float
    b: float
    family = "beta"
    _positive = ("a", "b")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.a + self.b > 1e8:  # beyond it, rounding in ln Γ shows in the Bayes factor
            raise EvidenceError("The prior's a and b are too large to compute with.")

    def describe(self) -> str:
        return f"beta (a {self.a:g}, b {self.b:g})"


@dataclass(frozen=True)
class StretchedBeta(Prior):
    """Beta(1/kappa, 1/kappa) stretched over correlations from -1 to 1; kappa 1 is uniform."""

    kappa: float
    family = "stretched-beta"
    _positive = ("kappa",)

    def describe(self) -> str:
        return f"stretched beta (kappa {self.kappa:.4g})"


FAMILIES: dict[str, type[Prior]] = {
    kind.family: kind
    for kind in (
        *(Cauchy, Normal, StudentT, Uniform, Point),
        *(CsibraFixed, CsibraVariable, Beta, StretchedBeta),
    )
}


def parameters(family: str) -> dict[str, bool]:
    """A family's parameters in positional order, each with whether it is required."""
    if family not in FAMILIES:
        raise EvidenceError(f"There is no prior family {family!r}. Use {', '.join(FAMILIES)}.")
    ordered = sorted(fields(FAMILIES[family]), key=lambda field: field.kw_only is True)
    return {field.name: field.default is MISSING for field in ordered}


def make_prior(family: str, **params: Any) -> Prior:
    """The prior of that family. Numbers may be text, and a Cauchy's scale may be a name."""
    known = parameters(family)
    params = {name: value for name, value in params.items() if value is not None}
    if unknown := [name for name in params if name not in known]:
        raise EvidenceError(
            f"A {family} prior has no {', '.join(unknown)}. It takes {', '.join(known)}."
        )
    if absent := [name for name, needed in known.items() if needed and name not in params]:
        raise EvidenceError(f"A {family} prior needs {' and '.join(absent)}.")
    if family == "cauchy":
        params["scale"] = NAMED_SCALES.get(str(params["scale"]).lower(), params["scale"])
    if params.get("units") == "standardized":
        params["units"] = "standardised"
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
