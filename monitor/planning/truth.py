"""What a simulation assumes to be true."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from monitor.errors import UsageError
from monitor.planning.samples import Floats
from monitor.stats.model import Model
from monitor.stats.priors import (
    Cauchy,
    CsibraFixed,
    CsibraVariable,
    Normal,
    StudentT,
    Uniform,
)


@dataclass(frozen=True)
class Truth:
    """A population from which studies are drawn.

    `effect` is Cohen's d, a correlation, or a proportion's distance from its null value; a
    tuple gives one for each deciding analysis. With `effect_sd`, each study draws its own.
    `sd`, of the scores, is needed by priors in raw or log units: the true mean is effect × sd.
    `correlation` is between the scores of different deciding analyses.
    """

    effect: float | tuple[float, ...]
    effect_sd: float = 0.0
    sd: float | None = None
    correlation: float = 0.0

    def __post_init__(self) -> None:
        effect: Any = self.effect
        try:
            effect = tuple(map(float, effect)) if np.ndim(effect) else float(effect)
            sd = None if self.sd is None else float(self.sd)
            spread, correlation = float(self.effect_sd), float(self.correlation)
        except (TypeError, ValueError):
            raise UsageError(f"A Truth takes numbers, not {self!r}.") from None
        vars(self).update(effect=effect, effect_sd=spread, sd=sd, correlation=correlation)

    def effects(self, analyses: int) -> tuple[float, ...]:
        """One effect for each deciding analysis."""
        return self.effect if isinstance(self.effect, tuple) else (self.effect,) * analyses

    @property
    def null(self) -> bool:
        """Whether H0 holds in every study."""
        return not self.effect_sd and not any(self.effects(1))

    def predicted(self, models: Sequence[Model]) -> bool:
        """Whether there is an effect to detect: one against a one-sided H1 does not count."""
        pairs = zip(models, self.effects(len(models)), strict=True)
        return any(
            model.side * effect >= 0 and bool(effect or self.effect_sd) for model, effect in pairs
        )

    @property
    def label(self) -> str:
        """The effect in brief."""
        spread = f" ± {self.effect_sd:g}" if self.effect_sd else ""
        return ",".join(f"{effect:g}" for effect in self.effects(1)) + spread

    def describe(self) -> str:
        """Such as "effect 0.5 ± 0.1, SD 0.3"."""
        return f"effect {self.label}" + (f", SD {self.sd:g}" if self.sd else "")

    def check(self, models: Sequence[Model]) -> None:
        """Raise UsageError unless these deciding analyses can be simulated under this truth."""
        effects = self.effects(len(models))
        if len(effects) != len(models):
            raise UsageError(
                f"--effect {self.label} has {len(effects)} parts, for {len(models)} deciding "
                f"{'analysis' if len(models) == 1 else 'analyses'}. Write decimals with a point, "
                "and put spaces between effects to compare."
            )
        if not 0 <= self.effect_sd <= 10:
            raise UsageError(f"--effect-sd is {self.effect_sd:g}. Give a number from 0 to 10.")
        if self.sd is not None and not 1e-9 <= self.sd <= 1e12:
            raise UsageError(f"--sd is {self.sd:g}. Give the SD of the scores, above 0.")
        for model, effect in zip(models, effects, strict=True):
            limits = {"correlation": (-1, 1), "binomial": (-model.null, 1 - model.null)}
            low, high = limits.get(model.test, (-20, 20))
            if not low < effect < high:
                raise UsageError(
                    f"--effect is {effect:g}. Here it is {effect_meaning(model)}: give a number "
                    f"between {low:g} and {high:g}."
                )
            if self.sd is None and usual_sds(model):
                raise UsageError("This prior is in the scores' own units. Give their SD (--sd).")

    def draw(self, models: Sequence[Model], studies: int, rng: np.random.Generator) -> list[Floats]:
        """Each study's true effect in each analysis."""
        return [
            rng.normal(effect, self.effect_sd, studies)
            if self.effect_sd
            else np.full(studies, effect)
            for effect in self.effects(len(models))
        ]


def effect_meaning(model: Model) -> str:
    """What `Truth.effect` is for this test."""
    if model.test == "binomial":
        return f"the proportion minus {model.null:.4g}"
    if model.test == "correlation":
        return "the correlation"
    if model.test == "one-sample" and model.null:
        return f"Cohen's d, the mean's distance from {model.null:.4g} in SDs"
    return {
        "paired": "Cohen's d, the mean difference over the SD of the differences",
        "two-sample": "Cohen's d, the difference of means over the SD within groups",
    }.get(model.test, "Cohen's d, the mean over the SD")


def usual_sds(model: Model) -> list[float]:
    """SDs of the scores worth trying, the likeliest first; none if the SD does not matter."""
    prior = model.prior
    if isinstance(prior, CsibraVariable):
        sds = [prior.sd_h0, prior.sd_h1, prior.sd_h1 * 4 / 3]
        return list(dict.fromkeys(float(f"{sd:.4g}") for sd in sds))
    if isinstance(prior, CsibraFixed):
        return [prior.sd, *(float(f"{prior.sd * k / 3:.3g}") for k in (2, 4))]
    if model.standardised:
        return []
    if prior.point is not None:
        size = abs(prior.point)
    elif isinstance(prior, Uniform):
        size = max(abs(prior.lower), abs(prior.upper)) / 2
    elif isinstance(prior, Cauchy | Normal | StudentT):
        size = max(abs(prior.location), prior.scale)
    else:
        return []
    return [float(f"{size * k:.3g}") for k in (2, 1, 4)]  # the prior's effect is d = 0.5, 1, 0.25


def usual_effects(models: Sequence[Model]) -> list[float | tuple[float, ...]]:
    """No effect, then a small, a medium and a large one in the direction that H1 predicts."""

    def sizes(model: Model) -> list[float]:
        sign = model.side or (-1 if getattr(model.prior, "location", 0) < 0 else 1)
        if model.test == "binomial":
            room = 1 - model.null if sign > 0 else model.null
            return [sign * float(f"{room * share:.2g}") for share in (0.2, 0.4, 0.6)]
        usual = (0.1, 0.3, 0.5) if model.test == "correlation" else (0.2, 0.5, 0.8)
        return [sign * size for size in usual]

    rows = zip(*map(sizes, models), strict=True)
    return [0.0, *(row if len(set(row)) > 1 else row[0] for row in rows)]
