"""From a participant's trial values to their score."""

import math
from collections.abc import Callable, Sequence
from statistics import median

from monitor.plan.schema import Analysis, Data, Plan
from monitor.score.reading import Reading, Score

Trials = Sequence[Sequence[float]]  # the untransformed values in each contrasted condition

_SUMMARIES: dict[str, Callable[[Sequence[float]], float]] = {
    "mean": lambda values: math.fsum(values) / len(values),
    "median": median,
    "sum": math.fsum,
}
_TRANSFORMS: dict[str, Callable[[float], float]] = {
    "none": float,
    "log10": math.log10,
    "ln": math.log,
    "arcsine": lambda p: math.asin(math.sqrt(p)),
}
_LARGEST = 1e100  # so that sums of squares stay finite


class _Unscorable(Exception):
    """The trials are readable one by one, but give no score together."""


def give_scores(plan: Plan, reading: Reading, trials: Sequence[Trials], place: str) -> None:
    """Set the scores, shortfall and any problem of `reading` from each analysis's trials."""
    scores: list[Score | None] = []
    for index, (analysis, values) in enumerate(zip(plan.analyses, trials, strict=True)):
        data, score = plan.measure(index), None
        if min(map(len, values)) >= data.min_trials:
            try:
                score = _score(analysis, data, values)
            except _Unscorable as failure:
                reading.problem = reading.problem or f"{place}: {failure}"
        elif index in plan.deciding and not reading.shortfall:
            reading.shortfall = _shortfall(analysis, data, values)
        scores.append(score)
    reading.scores = tuple(scores)


def _shortfall(analysis: Analysis, data: Data, trials: Trials) -> str:
    if not analysis.within:
        return f"Too few usable trials: {len(trials[0])}, and min_trials is {data.min_trials}."
    counts = " and ".join(f"{len(t)} in {c}" for t, c in zip(trials, analysis.within, strict=True))
    return f"Too few usable trials: {counts}, and min_trials is {data.min_trials} in each."


def _score(analysis: Analysis, data: Data, trials: Trials) -> Score:
    summary = _SUMMARIES[data.summary]
    try:
        cells = raw = tuple(map(summary, trials))
    except OverflowError:
        cells = raw = (math.inf,)
    if max(map(abs, raw)) > _LARGEST:
        raise _Unscorable("the values are too large to compute with. Correct them.")
    if data.transform != "none":
        cells = tuple(summary(list(map(_TRANSFORMS[data.transform], values))) for values in trials)
    if data.summary_transform != "none":
        try:
            cells = tuple(map(_TRANSFORMS[data.summary_transform], cells))
        except ValueError:
            needed = "from 0 to 1" if data.summary_transform == "arcsine" else "above 0"
            raise _Unscorable(
                f"summary_transform: {data.summary_transform} needs a {data.summary} {needed}, "
                "and this participant's is not. Correct the values, or exclude the participant."
            ) from None
    if analysis.test == "binomial" and cells[0] not in (0, 1):
        raise _Unscorable(
            f"a binomial test takes one choice from each participant, and these {len(trials[0])} "
            "rows do not give one. Pick the row with data.keep, or test the share of choices "
            "with `test: one-sample`."
        )
    contrasted = len(cells) == 2 and analysis.test != "correlation"
    return Score(cells[0] - cells[1] if contrasted else cells[0], cells, raw)
