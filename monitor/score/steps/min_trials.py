"""`min_trials`: who has too few usable trials."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from monitor.keys import Problem, key, listed
from monitor.score.step import Excluded, Step, Task, Trials
from monitor.score.steps.summary import Summary

TOO_FEW = "too few usable trials"


class MinTrials(Step):
    """Excludes whoever falls short in any condition."""

    min_trials: Annotated[int, Field(ge=0, le=10**9)] = key(
        "Usable trials needed in each condition. With `summary: sum`, 0 makes no event a 0.", 1
    )

    def applies(self, task: Task) -> bool:
        return True

    def problems(self, task: Task) -> Iterator[Problem]:
        if self.min_trials == 0 and task.step(Summary).summary != "sum":
            yield (), "has `min_trials: 0`, which needs `summary: sum`: no trials have no average."

    def on_trials(self, trials: Trials) -> None:
        counts, least = list(map(len, trials.values)), self.min_trials
        if min(counts) >= least:
            return
        found = f"{counts[0]}, and min_trials is {least}"
        if conditions := trials.task.needs.cells:
            each = listed(f"{n} in {name}" for n, name in zip(counts, conditions, strict=True))
            found = f"{each}, and min_trials is {least} in each"
        raise Excluded(f"Too few usable trials: {found}.", TOO_FEW)

    def sentence(self, task: Task) -> str:
        if self.min_trials == 0:
            return "With no event in a condition, the total is 0."
        if self.min_trials == 1:
            return ""
        return f"At least {self.min_trials} usable trials are required in each condition."
