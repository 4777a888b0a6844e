"""For an analysis that counts choices: each participant makes just one."""

from collections.abc import Iterator

from monitor.keys import Problem
from monitor.score.step import Rows, Step, Task, Trials, Unscorable


class Choice(Step):
    """Holds whoever has anything but all 0 or all 1."""

    def applies(self, task: Task) -> bool:
        return task.needs.choice is not None

    def problems(self, task: Task) -> Iterator[Problem]:
        if self.applies(task) and any(step.transforms() for step in task.steps):
            yield ("test",), "counts choices, which cannot be transformed. Remove the transform."

    def on_rows(self, rows: Rows) -> None:
        fix = "is neither 0 nor 1. Correct it, or name the two choices in `contrast`."
        rows.doubt_values(lambda values: (values != 0) & (values != 1), "analysis.contrast", fix)

    def on_trials(self, trials: Trials) -> None:
        if trials.cells[0] not in (0, 1):
            raise Unscorable(
                "a binomial test takes one choice from each participant, and these "
                f"{len(trials.values[0])} rows do not give one. Pick the row with data.keep, or "
                "test the share of choices with `test: one-sample`.",
                "analysis.test",
            )
