"""`summary`: one number for each of a participant's conditions."""

import math
from typing import Annotated, Literal

from monitor.keys import Word, key
from monitor.score.facts import SUMMARIES
from monitor.score.step import Step, Task, Trials, Unscorable

TOO_LARGE = "the values are too large to compute with. Correct them."
LARGEST = 1e100  # so that sums of squares stay finite


class Summary(Step):
    """Summarises the trials, and the same trials before any transform."""

    summary: Annotated[Literal["mean", "median", "sum"], Word] = key(
        "Taken over each participant's trials in a condition.", "mean"
    )

    def applies(self, task: Task) -> bool:
        return True

    def on_trials(self, trials: Trials) -> None:
        summarise = SUMMARIES[self.summary]
        try:
            trials.raw_cells = tuple(map(summarise, trials.raw))
        except OverflowError:
            trials.raw_cells = (math.inf,)
        if max(map(abs, trials.raw_cells)) > LARGEST:
            raise Unscorable(TOO_LARGE)
        same = trials.values is trials.raw
        trials.cells = trials.raw_cells if same else tuple(map(summarise, trials.values))

    def quantity(self, so_far: str) -> str:
        return f"the {self.summary} of {so_far}"
