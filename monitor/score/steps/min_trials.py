"""`min_trials`: who has too few usable trials."""

from monitor.keys import Count, key
from monitor.score.step import Excluded, Step, Task, Trials


class MinTrials(Step):
    """Excludes whoever falls short in any condition."""

    min_trials: Count = key("Usable trials needed in each condition.", 1)

    def applies(self, task: Task) -> bool:
        return True

    def on_trials(self, trials: Trials) -> None:
        counts, least = list(map(len, trials.values)), self.min_trials
        if min(counts) >= least:
            return
        if not (conditions := trials.task.needs.cells):
            raise Excluded(f"Too few usable trials: {counts[0]}, and min_trials is {least}.")
        each = " and ".join(f"{n} in {name}" for n, name in zip(counts, conditions, strict=True))
        raise Excluded(f"Too few usable trials: {each}, and min_trials is {least} in each.")

    def sentence(self, task: Task) -> str:
        if self.min_trials == 1:
            return ""
        return f"A participant needs {self.min_trials} usable trials in each condition."
