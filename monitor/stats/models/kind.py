"""What every kind of test provides. The rest of seqmon asks this, and never which kind it is."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import ClassVar, NamedTuple, Self

from pydantic import model_validator

from monitor.keys import Problem, Section, Text, key, refuse
from monitor.stats.drawings import Column, Drawing, Effect
from monitor.stats.draws.simulation import Simulation
from monitor.stats.observations import (
    NO_BOUNDS,
    Evidence,
    Factor,
    Layout,
    LnBounds,
    Needs,
    Observation,
    People,
    by_group,
)
from monitor.stats.reference import Reference
from monitor.stats.robustness import Robustness
from monitor.stats.script_run import ScriptJob, ScriptRun

__all__ = [
    "NO_BOUNDS",
    "Evidence",
    "Factor",
    "Kind",
    "Needs",
    "Observation",
    "People",
    "Sample",
    "ScoreScale",
]


class Kind(Section):
    """A kind of test. Its fields are its keys in a study file's `analysis`.

    A kind must give `needs`, `evidence` and `describe`. The rest have defaults that say "none".
    """

    slow: ClassVar[bool] = False  # whether a look may take longer than a scan can wait
    tolerance: ClassVar[float] = 1e-6  # by which ln BF10 may differ when it is computed again
    has_t: ClassVar[bool] = False  # whether its evidence comes with a t statistic
    has_score: ClassVar[bool] = True  # whether `score_of` is worth showing

    name: Text = key("Needed when there are several analyses.", "main")

    @model_validator(mode="after")
    def _check(self) -> Self:
        refuse(self.problems())
        return self

    # Its keys

    def problems(self) -> Iterator[Problem]:
        """Faults between this kind's keys."""
        yield from ()

    def scale_problems(self, scale: "ScoreScale") -> Iterator[Problem]:
        """Faults that come of how the plan transforms the scores."""
        yield from ()

    def on_score_scale(self, scale: "ScoreScale") -> Self:
        """This test, with any value that was typed on the raw scale put on that of the scores."""
        return self

    def laid_out(self, layout: Layout) -> Self:
        """This test, knowing which of the names in its keys are within, between or covariates."""
        return self

    def layout_problems(self) -> Iterator[Problem]:
        """Faults between its keys and the layout. While there are any, `needs` is not asked."""
        yield from ()

    def key_of(self, need: str) -> str:
        """The key to blame if the data cannot meet this field of `Needs`."""
        return "test"

    # Its data and its Bayes factor

    @property
    def needs(self) -> Needs:
        """The data that it needs from each participant."""
        raise NotImplementedError

    @property
    def within(self) -> tuple[str, ...]:
        """The conditions that each participant needs, if any."""
        return self.needs.cells

    @property
    def between(self) -> tuple[str, ...]:
        """The groups that are compared, if any."""
        return self.needs.groups

    @property
    def least_n(self) -> int:
        """The fewest participants, in all, that a first look may have."""
        return 2

    def score_of(self, cells: Sequence[float]) -> float:
        """The one number that stands for a participant in lists and messages."""
        return math.fsum(cells) / len(cells)

    def evidence(self, people: People, ln_bounds: LnBounds = NO_BOUNDS) -> Evidence:
        """The Bayes factor of these participants. Raises EvidenceError if there is none.

        A kind that approximates must take more care when it is near one of `ln_bounds`.
        """
        raise NotImplementedError

    def job(self, people: People) -> ScriptJob | None:
        """What must be run elsewhere in place of `evidence`, if anything."""
        return None

    def evidence_from(self, run: ScriptRun) -> Evidence:
        """What a run of `job` found. Raises ScriptFailed, or EvidenceError as `evidence` does."""
        raise NotImplementedError

    def sample(self) -> "Sample":
        """An empty sample. A kind that can keep running sums returns one that does."""
        return Sample(self)

    @property
    def simulation(self) -> Simulation | None:
        """How studies are simulated, for a design analysis and a forecast; None if they are not."""
        return None

    # Its words and results. `measure` names the scores, as in "log10(time)".

    def describe(self) -> str:
        """The test and its prior, in sentences."""
        raise NotImplementedError

    @property
    def direction(self) -> str:
        """What H1 predicts: greater, less or two-sided."""
        return "two-sided"

    @property
    def reference(self) -> Reference | None:
        """The work that defines this Bayes factor."""
        return None

    def sizes(self, people: People) -> str:
        """The sample size for a table: n, or each group's."""
        return " + ".join(str(len(own)) for own in by_group(self.needs.between, people).values())

    def descriptives(self, people: People) -> list[Column]:
        """The values whose means and SDs are reported."""
        return []

    def statistics(self, people: People) -> str:
        """The classical statistics as APA has them, such as "t(20) = 3.10, dz = 0.68"."""
        return ""

    def observed(self, people: People) -> str:
        """A sentence on which way the sample went."""
        return ""

    def opposite(self, people: People) -> str:
        """For a one-sided test, a sentence with the Bayes factor of the other direction."""
        return ""

    def drawing(self, people: People, measure: str) -> Drawing | None:
        """The figure of the participants' data."""
        return None

    def effects(self, people: People, measure: str) -> list[Effect]:
        """The prior and the posterior of each effect that is tested."""
        return []

    def robustness(self, people: People, ln_bounds: LnBounds) -> Robustness | None:
        """The Bayes factor under other priors. Raises EvidenceError where `evidence` would."""
        return None


class ScoreScale(NamedTuple):
    """How a plan transforms its scores."""

    transforms: tuple[str, ...]  # their names, in order
    summed: bool  # whether transformed trials are added up
    apply: Callable[[float], float]  # all of them; raises ValueError where one is undefined


class Sample:
    """The participants of one analysis, as they are added from look to look."""

    def __init__(self, kind: Kind) -> None:
        self.kind = kind
        self.people: list[Observation] = []

    def add(self, person: Observation) -> None:
        """Count one more participant."""
        self.people.append(person)

    def evidence(self, ln_bounds: LnBounds = NO_BOUNDS) -> Evidence:
        """`Kind.evidence` of everyone so far."""
        return self.kind.evidence(self.people, ln_bounds)
