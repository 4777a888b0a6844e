"""A plan's stopping rule, applied to many simulated studies at once."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from monitor.errors import UsageError
from monitor.plan.schema import Plan
from monitor.plan.stopping import at_maximum, ln_bounds, next_look
from monitor.planning.boundaries import Verdicts, judge_for
from monitor.stats.draws.simulation import Integers, Sample, Simulation

OUTCOMES = ("h1", "h0", "max_n")
RUNS = 100_000
LARGEST_N = 1_000_000
MOST_LOOKS = 20_000

# (group, count, serials of the unfinished studies): add that many participants to the samples.
Recruit = Callable[[int, int, Integers], None]
Progress = Callable[[int], None]  # told how many more studies are done


class CannotSimulate(UsageError):
    """A deciding analysis is of a kind that offers no simulation."""


def simulations(plan: Plan) -> list[Simulation]:
    """How each deciding analysis is simulated. Raises CannotSimulate if one cannot be."""
    found = []
    for analysis in (plan.analyses[index] for index in plan.deciding):
        if (simulation := analysis.simulation) is None:
            raise CannotSimulate(
                f"seqmon cannot simulate a study that decides by `test: {analysis.test}`, so its "
                "false-positive rate, power and expected n are not known."
            )
        found.append(simulation)
    return found


def filled(plan: Plan, have: Sequence[int], n: int) -> list[int]:
    """The groups' sizes at the look at `n`, if they start with `have` and fill in turn."""
    if plan.stopping.unit == "per-group":
        return [max(n, size) for size in have]
    total, groups = sum(have), len(have)
    return [
        size + len(range(total + (group - total) % groups, n, groups))
        for group, size in enumerate(have)
    ]


def schedule(plan: Plan, cap: int | None, after: int = 0, most: int | None = None) -> list[int]:
    """The n of the looks above `after`: up to `cap` if there is one, and the first `most`."""
    looks: list[int] = []
    while len(looks) != most and (n := next_look(plan.stopping, looks[-1] if looks else after)):
        if cap is not None and n > cap:
            break
        if n > LARGEST_N or len(looks) == MOST_LOOKS:
            raise UsageError(
                f"A design with n above {LARGEST_N:,} or more than {MOST_LOOKS:,} looks is too "
                "large to simulate. Set a lower --cap, or raise stopping.step."
            )
        looks.append(n)
    return looks


class Design:
    """The deciding analyses of a plan, with their critical values at each of `looks`.

    Groups start with `have` participants and fill in turn. Every participant has a score
    in every analysis. `rough` trades the boundaries' last few per cent for speed.
    """

    def __init__(
        self, plan: Plan, looks: Sequence[int], have: Sequence[int] = (), rough: bool = False
    ) -> None:
        self.plan, self.looks = plan, list(looks)
        self.analyses = [plan.analyses[index] for index in plan.deciding]
        self.simulations = simulations(plan)
        self.groups = max(simulation.groups for simulation in self.simulations)
        self.per_group = plan.stopping.unit == "per-group"
        self.per_n = self.groups if self.per_group else 1  # participants in a unit of n
        decide = plan.stopping.decide
        self._any = bool(decide and decide.any)
        bounds = ln_bounds(plan.stopping)
        self.sizes = [list(have) or [0] * self.groups]  # at the start, then at each look
        for n in self.looks:
            self.sizes.append(filled(plan, self.sizes[-1], n))
        sizes = np.array(self.sizes[1:])
        self.judges = [
            judge_for(each, each.grouped(sizes), bounds, rough) for each in self.simulations
        ]

    @property
    def capped(self) -> bool:
        """Whether studies are followed only part of the way to the plan's maximum."""
        return not at_maximum(self.plan.stopping, self.looks[-1])

    def affordable(self, seconds: float, fewest: int, most: int) -> int:
        """How many studies to simulate in about this time, were each to reach the last look.

        It rests on the kinds' stated speeds and not on a clock, so that a seed fixes the figures.
        """
        each = len(self.looks) * sum(1 / simulation.speed for simulation in self.simulations)
        return most if each * most <= seconds else max(fewest, int(float(f"{seconds / each:.1g}")))

    @property
    def usual_runs(self) -> int:
        """The number of simulated studies, unless the user gives one."""
        return self.affordable(10, 500, RUNS)

    def recruiter(
        self, samples: Sequence[Sample], rng: np.random.Generator, correlation: float = 0.0
    ) -> Recruit:
        """Simulated participants, whose scores in different analyses have this correlation."""
        k = len(samples)
        if not -1 / max(k - 1, 1) < correlation < 1:
            raise UsageError(
                f"--correlation is {correlation:g}. With {k} deciding "
                f"{'analysis' if k == 1 else 'analyses'} it must be above "
                f"{-1 / max(k - 1, 1):.2g} and below 1."
            )
        mixing = np.linalg.cholesky(np.eye(k) * (1 - correlation) + correlation)

        def recruit(group: int, count: int, studies: Integers) -> None:
            if k == 1 or not correlation:
                for sample in samples:
                    sample.draw(rng, studies.size, count, group % len(sample.sizes))
                return
            for _ in range(count):
                noise = np.einsum("ij,jk", mixing, rng.standard_normal((k, studies.size)))
                for sample, row in zip(samples, noise, strict=True):
                    own = group % len(sample.sizes)
                    sample.add(sample.observe(row, rng, own), own)

        return recruit

    def run(
        self,
        samples: Sequence[Sample],
        studies: int,
        recruit: Recruit,
        watch: Callable[[int, Integers], None] | None = None,
        ties: bool = False,
        progress: Progress | None = None,
    ) -> tuple[Integers, Integers]:
        """Each study's index into OUTCOMES and into `looks`. `watch` is called at each look.

        With `ties`, scores may be all equal, and then as in a real study decide nothing.
        """
        outcome, look = np.full(studies, 2), np.full(studies, len(self.looks) - 1)
        active = np.arange(studies)
        for index, (before, after) in enumerate(pairwise(self.sizes)):
            for group, (had, has) in enumerate(zip(before, after, strict=True)):
                if has > had:
                    recruit(group, has - had, active)
            if watch:
                watch(index, active)
            verdict = self._verdicts(index, samples, ties)
            ended = np.flatnonzero(verdict)
            if not ended.size:
                continue
            outcome[active[ended]], look[active[ended]] = verdict[ended] < 0, index
            if ended.size == active.size:
                break
            if progress:
                progress(ended.size)
            going = np.flatnonzero(verdict == 0)
            active = active[going]
            for sample in samples:
                sample.keep(going)
        if progress:
            progress(active.size)
        return outcome, look

    def _verdicts(self, look: int, samples: Sequence[Sample], ties: bool) -> Verdicts:
        """`monitor.plan.stopping.outcome` for arrays: 1 for H1, -1 for H0, 0 to go on."""
        verdicts: list[Verdicts] = []
        for simulation, judge, sample in zip(self.simulations, self.judges, samples, strict=True):
            summary = sample.summary()
            tied = ties and simulation.set_aside_ties(summary)
            verdicts.append(judge(look, summary))
            verdicts[-1][tied] = 0
        verdict, *others = verdicts
        for other in others:
            verdict = np.where(verdict, verdict, other) if self._any else verdict * abs(other)
        return verdict
