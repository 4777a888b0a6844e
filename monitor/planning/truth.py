"""What a simulation assumes to be true."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from monitor.errors import UsageError
from monitor.stats.draws.simulation import Population, Simulation

Effect = float | tuple[float, ...]


@dataclass(frozen=True)
class Truth:
    """A population from which studies are drawn.

    `effect` is Cohen's d, a correlation, or a proportion's distance from its null value; a
    tuple gives one for each deciding analysis. With `effect_sd`, each study draws its own.
    `sd`, of the scores, is needed by priors in raw or log units: the true mean is effect × sd.
    `correlation` is between the scores of different deciding analyses, and between a
    participant's cells in an ANOVA. `means` are an ANOVA's true cell means, with 0 for those not
    named; `effect` then multiplies the part of them that is tested, so that 1 leaves them as given.
    """

    effect: Effect
    effect_sd: float = 0.0
    sd: float | None = None
    correlation: float = 0.0
    means: Mapping[str, float] | tuple[tuple[str, float], ...] = ()

    def __post_init__(self) -> None:
        effect: Any = self.effect
        try:
            effect = tuple(map(float, effect)) if np.ndim(effect) else float(effect)
            sd = None if self.sd is None else float(self.sd)
            spread, correlation = float(self.effect_sd), float(self.correlation)
            means = tuple((str(name), float(mean)) for name, mean in dict(self.means).items())
        except (TypeError, ValueError):
            raise UsageError(f"A Truth takes numbers, not {self!r}.") from None
        vars(self).update(
            effect=effect, effect_sd=spread, sd=sd, correlation=correlation, means=means
        )

    @property
    def _means(self) -> tuple[tuple[str, float], ...]:
        return tuple(dict(self.means).items())

    def effects(self, analyses: int) -> tuple[float, ...]:
        """One effect for each deciding analysis."""
        return self.effect if isinstance(self.effect, tuple) else (self.effect,) * analyses

    @property
    def null(self) -> bool:
        """Whether H0 holds in every study."""
        return not self.effect_sd and not any(self.effects(1))

    def predicted(self, simulations: Sequence[Simulation]) -> bool:
        """Whether there is an effect to detect: one against a one-sided H1 does not count."""
        if self.means and not any(each.has_effect(self._means) for each in simulations):
            return False
        pairs = zip(simulations, self.effects(len(simulations)), strict=True)
        return any(
            each.side * effect >= 0 and bool(effect or self.effect_sd) for each, effect in pairs
        )

    @property
    def label(self) -> str:
        """The effect in brief."""
        spread = f" ± {self.effect_sd:g}" if self.effect_sd else ""
        return ",".join(f"{effect:g}" for effect in self.effects(1)) + spread

    def describe(self) -> str:
        """Such as "effect 0.5 ± 0.1, SD 0.3"."""
        what = f"effect {self.label}"
        if self.means:
            what = "the means given" if self.label == "1" else f"{self.label} × the effect given"
        return what + (f", SD {self.sd:g}" if self.sd else "")

    def check(self, simulations: Sequence[Simulation]) -> None:
        """Raise UsageError unless these deciding analyses can be simulated under this truth."""
        effects = self.effects(len(simulations))
        if len(effects) != len(simulations):
            raise UsageError(
                f"--effect {self.label} has {len(effects)} parts, for {len(simulations)} deciding "
                f"{'analysis' if len(simulations) == 1 else 'analyses'}. Write decimals with a "
                "point, and put spaces between effects to compare."
            )
        if not 0 <= self.effect_sd <= 10:
            raise UsageError(f"--effect-sd is {self.effect_sd:g}. Give a number from 0 to 10.")
        if self.sd is not None and not 1e-9 <= self.sd <= 1e12:
            raise UsageError(f"--sd is {self.sd:g}. Give the SD of the scores, above 0.")
        if self.means and self.sd is None:
            raise UsageError("--means needs --sd, the SD of the scores within a cell.")
        if not all(abs(mean) <= 1e4 * (self.sd or 1) for _, mean in self._means):
            raise UsageError("--means must be numbers, each within 10,000 SDs of 0.")
        for simulation in [each for each in simulations if each.mean_names] or simulations:
            simulation.check(self._means, self.correlation)
        for simulation, effect in zip(simulations, effects, strict=True):
            low, high = simulation.effect_limits
            if not low < effect < high:
                raise UsageError(
                    f"--effect is {effect:g}. Here it is {simulation.meaning}: give a number "
                    f"between {low:g} and {high:g}."
                )
            if self.sd is None and simulation.needs_sd:
                raise UsageError("This prior is in the scores' own units. Give their SD (--sd).")

    def draw(self, analyses: int, studies: int, rng: np.random.Generator) -> list[Population]:
        """The population of each study, for each deciding analysis."""
        spread = self.effect_sd
        drawn = [
            rng.normal(effect, spread, studies) if spread else np.full(studies, effect)
            for effect in self.effects(analyses)
        ]
        return [
            Population(effects, self.sd or 1.0, self._means, self.correlation) for effects in drawn
        ]


def usual_effects(simulations: Sequence[Simulation]) -> list[Effect]:
    """No effect, then a small, a medium and a large one in the direction that H1 predicts."""
    sizes = [simulation.usual_effects() for simulation in simulations]
    return [0.0, *(row if len(set(row)) > 1 else row[0] for row in zip(*sizes, strict=True))]
