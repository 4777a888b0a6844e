"""How a plan behaves in simulated studies, quickly enough for a page."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

from werkzeug.datastructures import MultiDict

from monitor.errors import UsageError
from monitor.plan.schema import Plan
from monitor.planning.overview import DesignAnalysis, analyse_design, scenarios
from monitor.planning.simulate import design_of

_SECONDS, _FEWEST_RUNS, _MOST_RUNS = 1.5, 200, 20_000
_MOST_EFFECTS = 8


@dataclass(frozen=True)
class Assumptions:
    """What the simulated studies assume, as it was typed. What is blank takes a usual value."""

    effects: str = ""
    sd: str = ""
    correlation: str = ""
    means: tuple[tuple[str, str], ...] = ()  # by cell, for an ANOVA

    def as_query(self) -> dict[str, Any]:
        """For a link."""
        cells, means = [cell for cell, _ in self.means], [mean for _, mean in self.means]
        given = vars(self) | {"cells": cells, "means": means}
        return {name: value for name, value in given.items() if value}

    @classmethod
    def from_query(cls, query: "MultiDict[str, str]") -> Self:
        """The inverse of `as_query`."""
        means = tuple(zip(query.getlist("cells"), query.getlist("means"), strict=False))
        return cls(
            query.get("effects", ""), query.get("sd", ""), query.get("correlation", ""), means
        )


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise UsageError(f"{text[:40]!r} is not a number such as 0.5.") from None


@lru_cache(maxsize=16)
def outlook(plan: Plan, assumed: Assumptions) -> DesignAnalysis:
    """With no effect, then with each one assumed. Raises UsageError if it cannot be simulated."""
    design = design_of(plan)
    means = {cell: _number(mean) for cell, mean in assumed.means if cell and mean}
    effects = [_number(word.rstrip(",")) for word in assumed.effects.split()[:_MOST_EFFECTS]]
    if means and not assumed.sd:
        raise UsageError("Give the SD of the scores, to go with these means.")
    effects = [1.0] if means else effects
    truths = scenarios(
        design,
        list(dict.fromkeys([0.0, *effects])) if effects else (),
        [_number(assumed.sd)] if assumed.sd else (),
        correlation=_number(assumed.correlation or "0"),
        means=means,
    )
    runs = design.affordable(_SECONDS / len(truths), _FEWEST_RUNS, _MOST_RUNS)
    return analyse_design(design, truths, runs=runs)
