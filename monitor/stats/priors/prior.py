"""What every family of priors provides. A family's fields are its keys in a study file."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import MISSING, Field, dataclass, field, fields
from typing import Any, ClassVar, Literal, NamedTuple, Self

from monitor.stats.densities import Density
from monitor.stats.quadrature import Floats
from monitor.stats.reference import Reference
from monitor.stats.summary import EvidenceError, Summary

Direction = Literal["two-sided", "greater", "less"]

_SMALLEST, _LARGEST = 1e-15, 1e15


class Route(NamedTuple):
    """A way to compute ln BF10 from a Summary of arrays, and how many cases to give it at once."""

    compute: Callable[[Summary], Floats]
    batch: int


def parameter(
    text: str, default: Any = MISSING, *, positive: bool = False, names: Mapping[str, Any] = {}
) -> Any:
    """A field of a family. `text` is for the reference; `names` are words that stand for values."""
    return field(default=default, metadata={"text": text, "positive": positive, "names": names})


def number(name: str, value: Any) -> float:
    """`value` as a finite float. Raises EvidenceError, naming it, if it is anything else."""
    with suppress(TypeError, ValueError, OverflowError):
        if not isinstance(value, bool) and math.isfinite(found := float(value)):
            return found
    raise EvidenceError(f"{name} must be a number, not {value!r}.")


def direction_of(effect: float) -> Direction:
    """The direction in which an effect lies."""
    return "greater" if effect > 0 else "less"


@dataclass(frozen=True)
class Prior:
    """What H1 predicts. A family must give `describe`, `density`, `width` and `stretched`."""

    family: ClassVar[str]
    fits: ClassVar[tuple[str, ...]] = ()  # the names of the statistics that it can be about
    closed_form: ClassVar[bool] = False  # its Bayes factor is quicker than any table of them
    log10_times: ClassVar[bool] = False  # it is a model of base-10 log times
    no_follow_up: ClassVar[str | None] = "This prior cannot hold a posterior."  # or None if it can

    def __post_init__(self) -> None:
        for each in fields(self):
            if each.type is not float:
                continue
            name = f"The prior's {each.name}"
            value = number(name, getattr(self, each.name))
            if each.metadata.get("positive") and value <= 0:
                raise EvidenceError(f"{name} must be above 0, not {value:g}.")
            if value and not _SMALLEST <= abs(value) <= _LARGEST:
                raise EvidenceError(f"{name} ({value:g}) is too extreme to compute with.")
            object.__setattr__(self, each.name, value)

    @classmethod
    def parameters(cls) -> list[Field[Any]]:
        """The family's fields, in the order of its arguments."""
        return sorted(fields(cls), key=lambda each: each.kw_only is True)

    # Its words

    def describe(self) -> str:
        """The prior in brief, such as "Cauchy (scale 0.707)"."""
        raise NotImplementedError

    def prose(self) -> str:
        """The prior for a paper, to follow "The prior under H1 is"."""
        return self.describe()

    @property
    def reference(self) -> Reference | None:
        """The work that defines the Bayes factor with this prior."""
        return None

    # Its shape

    @property
    def direction(self) -> Direction | None:
        """The direction that the prior itself predicts; None if `alternative` must say."""
        return None if self.point is None else direction_of(self.point)

    @property
    def point(self) -> float | None:
        """The one effect that H1 allows, if there is only one."""
        return None

    @property
    def centre(self) -> float:
        """The effect on which it is centred."""
        return 0.0

    def symmetric(self, null: float) -> bool:
        """Whether equal distances above and below `null` are equally likely."""
        return False

    def density(self, null: float, side: int) -> Density:
        """The prior, cut to the tested side (1, -1, or 0 for both). Not for a point prior."""
        raise NotImplementedError

    @property
    def width(self) -> tuple[str, float]:
        """The name and value of what makes its predictions wider."""
        raise NotImplementedError

    def stretched(self, factor: float) -> Self:
        """This prior with its `width` multiplied."""
        raise NotImplementedError

    def mirrored(self) -> Self:
        """The same prediction in the other direction."""
        return self

    def check_side(self, alternative: Direction) -> None:
        """Raise EvidenceError unless a one-sided test in this direction is possible."""
        if not self.reaches(alternative):
            raise EvidenceError(
                f"The prior, {self.describe()}, has no mass on the tested side "
                f"({alternative}). Change the prior or the alternative."
            )

    def reaches(self, alternative: Direction) -> bool:
        """Whether it has mass on this side."""
        return self.direction in (None, "two-sided", alternative)

    # How it meets the data

    @property
    def standardised(self) -> bool:
        """Whether it is about an effect in SDs, so that t and n are enough."""
        return False

    @property
    def needs_sd(self) -> bool:
        """Whether the sample's SD enters the Bayes factor."""
        return False

    def spread(self, data: Summary) -> tuple[Any, Any]:
        """For a mean in raw units: the scores' SD, and its df or None if it is taken as known."""
        return data.sd, data.df

    def route(self, null: float, side: int) -> Route | None:
        """A faster way to its Bayes factor than integrating `density`, if there is one."""
        return None

    def one_ln_bf10(self, data: Summary, null: float, side: int) -> float | None:
        """ln BF10 for a single case, if that can be done without the overhead of arrays."""
        return None

    def updated(self, n: int, mean: float) -> "Prior | None":
        """The posterior, if it is exactly a prior of the same family."""
        return None

    # For simulations

    def usual_sds(self) -> tuple[float, ...]:
        """SDs of the scores worth trying, the likeliest first; none if the SD does not matter."""
        return ()

    def assumed_sds(self) -> tuple[float, ...]:
        """The SD of the scores under H0 and, if the prior has another there, under H1."""
        return self.usual_sds()[:1]
