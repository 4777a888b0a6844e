"""What a look takes from its participants' readings, and who is left out of it."""

import math
from collections.abc import Sequence

from monitor.numerals import label_key
from monitor.score.reading import Reading
from monitor.score.recipe import Plan, Recipe, recipe_for
from monitor.score.sheet import spelling
from monitor.score.steps.covariates import formula_of
from monitor.score.steps.outliers import LookOutliers
from monitor.score.steps.score import ScoreOfCells
from monitor.stats.observations import Factor, Observation
from monitor.text import fold

Member = tuple[Reading, str | None]  # a judged reading, and the participant's group


def observation(
    plan: Plan, index: int, reading: Reading, group: str | None, id: str = ""
) -> Observation | None:
    """A participant's data in one analysis, or None if they have no score or no place in it."""
    return _observation(recipe_for(plan, ""), index, reading, group, id)


def _observation(
    recipe: Recipe, index: int, reading: Reading, group: str | None, id: str = ""
) -> Observation | None:
    task, score = recipe.tasks[index], reading.scores[index] if reading.scores else None
    if score is None:
        return None
    levels = [_level(x, reading.levels.get(fold(x.name), group)) for x in task.needs.between]
    covariates = [
        reading.facts.get(recipe.fact(index, formula_of(name))) for name in task.needs.covariates
    ]
    if None in levels or None in covariates:
        return None
    value, cells, raw, trials = score
    if (step := task.step(ScoreOfCells)).score:  # the test sees one value, and not its conditions
        untransformed = step.of(raw, task)
        cells, raw = (value,), (untransformed if math.isfinite(untransformed) else value,)
    numbers = tuple(x for x in covariates if x is not None)
    return Observation(value, cells, raw, tuple(filter(None, levels)), numbers, trials, id)


def _level(factor: Factor, label: str | None) -> str | None:
    """A listed level as the plan spells it; any other in one spelling for everyone."""
    if not label or not factor.levels:
        return spelling(label_key(label)) if label else None
    return next((level for level in factor.levels if label_key(level) == label_key(label)), None)


def outliers(plan: Plan, index: int, members: Sequence[Member]) -> list[int]:
    """The positions of the members whom one analysis leaves out of a look."""
    recipe = recipe_for(plan, "")
    task = recipe.tasks[index]
    rule = task.step(LookOutliers).outliers
    if rule is None:
        return []
    positions, values, groups = [], [], []
    for position, (reading, group) in enumerate(members):
        if found := _observation(recipe, index, reading, group):
            value = reading.facts.get(recipe.fact(index, rule.of)) if rule.of else found.value
            if value is not None:
                listed = zip(task.needs.between, found.levels, strict=True)
                positions.append(position)
                values.append(value)
                groups.append("_".join(level for factor, level in listed if factor.levels))
    return [positions[at] for at in rule.among(values, groups)]
