"""For a test that takes the trials themselves, such as a lab's own script."""

from monitor.score.step import Columns, Step, Task, Trials
from monitor.stats.observations import Trial


class TrialList(Step):
    """Keeps each usable trial's value, with its cells in the columns that the test asks for."""

    def applies(self, task: Task) -> bool:
        return task.needs.trial_columns is not None

    def reads(self, task: Task) -> Columns:
        return Columns(per_trial=task.needs.trial_columns or ())

    def on_trials(self, trials: Trials) -> None:
        columns = [trials.columns[name] for name in trials.task.needs.trial_columns or ()]
        trials.listed = tuple(
            Trial(value, tuple(cells))
            for slot, values in enumerate(trials.values)
            for value, *cells in zip(values, *(column[slot] for column in columns), strict=True)
        )
