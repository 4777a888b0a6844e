"""Design analysis: how studies that follow a plan end, under an assumed truth."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from monitor.errors import UsageError
from monitor.plan.schema import Plan
from monitor.planning.design import OUTCOMES, Design, Progress, schedule
from monitor.planning.truth import Truth
from monitor.stats.draws.simulation import Integers, Population, Sample
from monitor.stats.quadrature import Floats

MOST_RUNS = 1_000_000_000
CAP = 1000
_CHUNK = 32_768  # studies at a time: the arrays stay in cache, and memory does not grow with runs


@dataclass(frozen=True, eq=False)
class Result:
    """`counts[outcome, look]` studies ended so. Every n is in the plan's unit.

    The last look of a capped design stands in for its maximum.
    """

    truth: Truth
    looks: list[int]
    counts: NDArray[np.int64]
    wrong: str  # the outcome that would mislead under this truth

    @property
    def runs(self) -> int:
        """The number of simulated studies."""
        return int(self.counts.sum())

    def share(self, outcome: str) -> float:
        """The share of studies that ended for "h1", for "h0" or undecided at "max_n"."""
        if outcome not in OUTCOMES:
            raise UsageError(f"The outcomes are {', '.join(OUTCOMES)}, not {outcome!r}.")
        return int(self.counts[OUTCOMES.index(outcome)].sum()) / self.runs

    def error(self, outcome: str) -> float:
        """The Monte Carlo standard error of a share."""
        return math.sqrt(self.share(outcome) * (1 - self.share(outcome)) / self.runs)

    @property
    def misleading(self) -> float:
        """The share that stopped for the wrong hypothesis."""
        return self.share(self.wrong)

    @property
    def mean_n(self) -> float:
        """The mean n at the stop."""
        return float(np.average(self.looks, weights=self.counts.sum(axis=0)))

    @property
    def mean_n_error(self) -> float:
        """The Monte Carlo standard error of `mean_n`."""
        squares = (np.array(self.looks) - self.mean_n) ** 2
        return math.sqrt(np.average(squares, weights=self.counts.sum(axis=0)) / self.runs)

    def n_quantile(self, share: float) -> int:
        """The n by which this share of studies has ended."""
        if not 0 <= share <= 1:
            raise UsageError(f"Give a share between 0 and 1, not {share:g}.")
        return self.looks[np.searchsorted(self.counts.sum(axis=0).cumsum(), share * self.runs)]


def percent(share: float) -> str:
    """A share to a tenth of a point, but never rounded to none or to all."""
    if 0 < share < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"


def design_of(plan: Plan, *, cap: int | None = None) -> Design:
    """The plan's looks up to `cap`. With no maximum, that is 1,000 or ten times min_n."""
    if not isinstance(plan, Plan):
        raise UsageError("Give a study's plan, as in load_study(path).plan.")
    first = plan.stopping.min_n
    if cap is None and plan.stopping.max_n is None:
        cap = max(CAP, 10 * first)
    if not (looks := schedule(plan, cap)):
        raise UsageError(f"--cap is {cap}, before the first look (n = {first}). Raise it.")
    return Design(plan, looks)


def _samples(design: Design, truth: Truth, studies: int, rng: np.random.Generator) -> list[Sample]:
    populations = truth.draw(len(design.simulations), studies, rng)
    return [each.sample(drawn) for each, drawn in zip(design.simulations, populations, strict=True)]


def simulate(
    design: Design | Plan,
    truth: Truth,
    *,
    runs: int | None = None,
    seed: int = 1,
    progress: Progress | None = None,
) -> Result:
    """Run studies by the plan's rule. Pass a `design_of(plan)` to reuse its critical values."""
    if runs is not None and (not 1 <= runs <= MOST_RUNS or runs % 1):
        raise UsageError(f"--runs is {runs}. Give a whole number from 1 to {MOST_RUNS:,}.")
    if seed < 0:
        raise UsageError(f"--seed is {seed}. Give a whole number of 0 or more.")
    if not isinstance(truth, Truth):
        raise UsageError(f"Give the true effect as Truth({truth!r}).")
    design = design if isinstance(design, Design) else design_of(design)
    runs, chunk = int(runs or design.usual_runs), design.affordable(10, 500, _CHUNK)
    truth.check(design.simulations)
    rng = np.random.Generator(np.random.SFC64(seed))
    counts = np.zeros((len(OUTCOMES), len(design.looks)), np.int64)
    for done in range(0, runs, chunk):
        studies = min(chunk, runs - done)
        samples = _samples(design, truth, studies, rng)
        recruit = design.recruiter(samples, rng, truth.correlation)
        outcome, look = design.run(samples, studies, recruit, progress=progress)
        cells = np.bincount(outcome * len(design.looks) + look, minlength=counts.size)
        counts += cells.reshape(counts.shape)
    return Result(
        truth, design.looks, counts, "h0" if truth.predicted(design.simulations) else "h1"
    )


def trajectories(
    design: Design, truth: Truth, *, studies: int = 60, seed: int = 1
) -> tuple[Floats, list[str]]:
    """ln BF10 of the first deciding analysis by study and look (NaN once over), and outcomes."""
    rng = np.random.default_rng(seed)
    samples = _samples(design, truth, studies, rng)
    paths = np.full((studies, len(design.looks)), np.nan)

    def watch(look: int, active: Integers) -> None:
        paths[active, look] = design.simulations[0].ln_bf10(samples[0].summary())

    outcome, _ = design.run(
        samples, studies, design.recruiter(samples, rng, truth.correlation), watch
    )
    return paths, [OUTCOMES[code] for code in outcome]


def replay(design: Design, scores: Sequence[ArrayLike]) -> list[tuple[str, int]]:
    """The outcome and n of studies on your own scores, such as skewed or resampled ones.

    `scores` has one array [participant, study] for each deciding analysis, or
    [participant, 2, study] for a correlation. Groups take participants in turn.
    """
    data = [np.asarray(array, dtype=float) for array in scores]
    needed, studies = design.looks[-1] * design.per_n, data[0].shape[-1] if data else 0
    shapes = [(*simulation.shape, studies) for simulation in design.simulations]
    if [array.shape[1:] for array in data] != shapes or not all(
        len(array) >= needed and np.isfinite(array).all() for array in data
    ):
        raise UsageError(
            f"Give finite scores of {needed} participants for each deciding analysis, as arrays "
            "[participant, study], or [participant, 2, study] for a correlation."
        )
    samples = [each.sample(Population(np.zeros(studies))) for each in design.simulations]
    data = [each.recorded(array) for each, array in zip(design.simulations, data, strict=True)]
    queues = [iter(range(group, needed, design.groups)) for group in range(design.groups)]

    def recruit(group: int, count: int, active: Integers) -> None:
        for _, participant in zip(range(count), queues[group], strict=False):
            for sample, array in zip(samples, data, strict=True):
                sample.add(array[participant][..., active], group % len(sample.sizes))

    outcome, look = design.run(samples, studies, recruit, ties=True)
    return [(OUTCOMES[o], design.looks[i]) for o, i in zip(outcome, look, strict=True)]
