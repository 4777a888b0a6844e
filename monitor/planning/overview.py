"""A whole design analysis from one call: `analyse_design`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from monitor.errors import UsageError
from monitor.planning.design import Design, Progress
from monitor.planning.fixed import fixed_n, to_recruit
from monitor.planning.simulate import Result, simulate
from monitor.planning.truth import Effect, Truth, usual_effects

_NULL_RUNS = 20_000


@dataclass(frozen=True)
class FixedDesign:
    """The n at which a classical test at this alpha has this power, and the share of it saved."""

    n: int
    power: float
    alpha: float
    saving: float


@dataclass(frozen=True)
class Scenario:
    """How studies end under one truth. Every n but `recruit` is in the plan's unit."""

    result: Result  # `share("h1")` is the power, and `mean_n` the expected n
    false_positives: float  # the share that stops for H1 at the same SD, with no effect
    fixed: FixedDesign | None
    recruit: tuple[int, ...]  # people to test: on average, and in 80% and 95% of studies


@dataclass(frozen=True)
class DesignAnalysis:
    """A design's behaviour under each truth, with the settings that gave it."""

    design: Design
    scenarios: tuple[Scenario, ...]
    alpha: float
    dropout: float
    seed: int

    @property
    def results(self) -> list[Result]:
        """The simulated studies of each scenario."""
        return [scenario.result for scenario in self.scenarios]


def scenarios(
    design: Design,
    effects: Sequence[Effect] = (),
    sds: Sequence[float] = (),
    *,
    effect_sd: float = 0.0,
    correlation: float = 0.0,
    means: Mapping[str, float] | None = None,
) -> list[Truth]:
    """Each effect at each SD, with usual values for what is not given.

    `effect_sd` spreads the non-zero effects, so that 0 beside them stays the null; an effect
    of 0 alone is spread too. With an ANOVA's `means`, the usual effect is 1: the means as given.
    """
    effects = effects or ([1.0] if means else usual_effects(design.simulations))
    usual = (each.usual_sds for each in design.simulations if each.needs_sd)
    truths = [
        Truth(
            effect,
            0 if len(effects) > 1 and Truth(effect).null else effect_sd,
            sd,
            correlation,
            means or (),
        )
        for sd in sds or next(usual, ()) or (None,)
        for effect in effects
    ]
    for truth in truths:
        truth.check(design.simulations)
    return truths


def analyse_design(
    design: Design,
    truths: Sequence[Truth] = (),
    *,
    runs: int | None = None,
    seed: int = 1,
    alpha: float = 0.05,
    dropout: float = 0.0,
    progress: Progress | None = None,
) -> DesignAnalysis:
    """The false-positive rate, power and expected n under each truth; by default the usual ones.

    The fixed design may err as often as this one does: else false positives would pass for savings.
    """
    check_rates(alpha, dropout)
    truths = truths or scenarios(design)
    known = {t: simulate(design, t, runs=runs, seed=seed, progress=progress) for t in truths}
    found = []
    for truth in truths:
        result, null = known[truth], replace(truth, effect=0.0, effect_sd=0.0)
        if null not in known:
            known[null] = simulate(design, null, runs=min(result.runs, _NULL_RUNS), seed=seed)
        false_positives = known[null].share("h1")
        fixed = _fixed_design(design, result, max(alpha, round(false_positives, 3)))
        sizes = result.mean_n, result.n_quantile(0.8), result.n_quantile(0.95)
        recruit = tuple(to_recruit(n * design.per_n, dropout) for n in sizes)
        found.append(Scenario(result, false_positives, fixed, recruit))
    return DesignAnalysis(design, tuple(found), alpha, dropout, seed)


def check_rates(alpha: float, dropout: float) -> None:
    """Raise UsageError unless these can be a false-positive rate and a share who drop out."""
    if not 0 <= dropout < 1:
        raise UsageError(f"--dropout is {dropout:g}. Give a share below 1, such as 0.25.")
    if not 1e-9 <= alpha < 0.5:
        raise UsageError(f"--alpha is {alpha:g}. Give a share between 0 and 0.5, such as 0.05.")


def _fixed_design(design: Design, result: Result, alpha: float) -> FixedDesign | None:
    # A power nearer to 1 than ten runs can show is too uncertain to be matched.
    power = min(result.share("h1"), 0.999, 1 - 10 / result.runs)
    n = fixed_n(design, result.truth, power, alpha=alpha) if alpha < 0.5 else None
    if not n or (power < result.share("h1") and n < result.mean_n):
        return None  # no such n, or a lower bound that says nothing
    return FixedDesign(n, power, alpha, 1 - result.mean_n / n)
