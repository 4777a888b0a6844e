"""A plan's stopping rule, applied to many simulated studies at once."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from monitor.errors import UsageError
from monitor.plan.schema import Plan
from monitor.plan.stopping import ln_bounds, next_look
from monitor.planning.boundaries import judge_for
from monitor.planning.samples import Floats, Means, Pairs, Sample, Successes, Verdicts

OUTCOMES = ("h1", "h0", "max_n")
LARGEST_N = 1_000_000
MOST_LOOKS = 20_000

# (group, count, serials of the unfinished studies): add that many participants to the samples.
Recruit = Callable[[int, int, NDArray[np.intp]], None]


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

    Groups start with `have` participants and fill alternately. Every participant has a score
    in every analysis. `rough` trades the boundaries' last per cent or two for speed.
    """

    def __init__(
        self, plan: Plan, looks: Sequence[int], have: Sequence[int] = (0, 0), rough: bool = False
    ) -> None:
        self.plan, self.looks = plan, list(looks)
        self.analyses = [plan.analyses[index] for index in plan.deciding]
        self.models = [analysis.model for analysis in self.analyses]
        self.per_n = 2 if plan.stopping.unit == "per-group" else 1  # participants in a unit of n
        self.grouped = any(model.test == "two-sample" for model in self.models)
        decide = plan.stopping.decide
        self._any = bool(decide and decide.any)
        bounds = ln_bounds(plan.stopping)
        self.sizes = [list(have) if self.grouped else [sum(have)]]  # at the start, then each look
        for n in self.looks:
            self.sizes.append(self._filled(n, self.sizes[-1]))
        sizes = np.array(self.sizes[1:])
        judges = {model: judge_for(model, sizes, bounds, rough) for model in set(self.models)}
        self.judges = [judges[model] for model in self.models]

    def sample(self, index: int, effect: Floats, sd: Floats | float = 1.0) -> Sample:
        """An empty sample of analysis `index`, with one study for each true effect."""
        model = self.models[index]
        if model.test == "binomial":
            return Successes(model.null + effect)
        if model.test == "correlation":
            return Pairs(effect)
        return Means(effect, sd, 2 if model.test == "two-sample" else 1, model.null)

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

        def recruit(group: int, count: int, studies: NDArray[np.intp]) -> None:
            if k == 1 or not correlation:
                for sample in samples:
                    sample.draw(rng, studies.size, count, group % len(sample.sizes))
                return
            for _ in range(count):
                noise = np.einsum("ij,jk", mixing, rng.standard_normal((k, studies.size)))
                for sample, row in zip(samples, noise, strict=True):
                    sample.add(sample.observe(row, rng), group % len(sample.sizes))

        return recruit

    def run(
        self,
        samples: Sequence[Sample],
        studies: int,
        recruit: Recruit,
        watch: Callable[[int, NDArray[np.intp]], None] | None = None,
        ties: bool = False,
    ) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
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
            going = np.flatnonzero(verdict == 0)
            active = active[going]
            for sample in samples:
                sample.keep(going)
        return outcome, look

    def _filled(self, n: int, have: list[int]) -> list[int]:
        if self.per_n == 2 or not self.grouped:
            return [max(n, size) for size in have]
        count, turn = max(n - sum(have), 0), sum(have) % 2
        return [have[0] + (count + 1 - turn) // 2, have[1] + (count + turn) // 2]

    def _verdicts(self, look: int, samples: Sequence[Sample], ties: bool) -> Verdicts:
        """`monitor.plan.stopping.outcome` for arrays: 1 for H1, -1 for H0, 0 to go on."""
        verdicts: list[Verdicts] = []
        for model, judge, sample in zip(self.models, self.judges, samples, strict=True):
            summary = sample.summary()
            if ties and model.needs_sd:
                flat = summary.sd <= 1e-7 * abs(summary.mean - model.null) + 1e-10
                summary.sd[flat] = 1.0
                verdicts.append(judge(look, summary) * ~flat)
            else:
                verdicts.append(judge(look, summary))
        verdict, *others = verdicts
        for other in others:
            verdict = np.where(verdict, verdict, other) if self._any else verdict * abs(other)
        return verdict
