"""`ceiling`: drop the trials above a value."""

from monitor.keys import Number, key
from monitor.score.step import Step


class Ceiling(Step):
    """Drops the trials whose value is above the ceiling."""

    ceiling: Number | None = key("Trials above this are dropped.", None)

    def on_trials(self, trials):
        passed = [[value <= self.ceiling for value in cell] for cell in trials.values]
        trials.keep(passed, "ceiling")

    def sentence(self, task):
        return f"Trials above the ceiling of {self.ceiling:g} are dropped."
