"""The participant's score, from their summaries by condition."""

from monitor.score.step import Step, Task, Trials


class ScoreOfCells(Step):
    """Asks the kind of test: the first condition minus the second, say."""

    def applies(self, task: Task) -> bool:
        return True

    def on_trials(self, trials: Trials) -> None:
        trials.score = trials.task.analysis.score_of(trials.cells)
