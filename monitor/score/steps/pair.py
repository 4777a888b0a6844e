"""`pair`: trials that count only together with their partners in the other conditions."""

from collections.abc import Iterator
from typing import ClassVar

from monitor.keys import Problem, Texts, key
from monitor.numerals import label_key
from monitor.score.formula_text import named
from monitor.score.step import Columns, Rows, Step, Task, Trials, Unscorable
from monitor.score.steps.condition import Condition
from monitor.text import fold


class Pair(Step):
    """Drops each pair that lacks a usable trial in some condition."""

    without: ClassVar[str] = "Trials are not paired"

    pair: Texts = key("The column of pairs; a pair needs a usable trial in each condition.", ())

    def problems(self, task: Task) -> Iterator[Problem]:
        if self.pair and task.width < 2:
            text = "has no two conditions for `data.pair` to pair. Give it `data: {pair: []}`."
            yield (), text

    def reads(self, task: Task) -> Columns:
        return Columns(per_trial=self.pair)

    def on_rows(self, rows: Rows) -> None:
        trials = rows.sheet.nowhere()
        for series in rows.series:
            trials[series.rows] = True
        for name in self.pair:
            unpaired = trials & rows.sheet.among(name, rows.sheet.missing)
            text = "this trial is in no pair. Fill it in."
            rows.doubts.append(rows.sheet.doubt(unpaired, "no-pair", name, text, "data.pair"))

    def on_trials(self, trials: Trials) -> None:
        pairs = [
            list(zip(*(map(label_key, trials.columns[x][slot]) for x in self.pair), strict=True))
            for slot in range(trials.task.width)
        ]
        whole = set(pairs[0]).intersection(*pairs[1:])
        if not whole and any(pairs) and self._gives_the_condition(trials.task):
            raise Unscorable(
                "data.pair names the column of conditions, so no pair can have a trial in each. "
                "Name the column that the trials of one pair have in common.",
                "data.pair",
            )
        trials.keep(([pair in whole for pair in cell] for cell in pairs), "pair")

    def _gives_the_condition(self, task: Task) -> bool:
        step = task.step(Condition)
        columns = step.condition.columns if step.condition and step.applies(task) else ()
        return bool(columns) and set(map(fold, columns)) <= set(map(fold, self.pair))

    def sentence(self, task: Task) -> str:
        return (
            f"Trials are paired by {named(*self.pair)}, and a pair is counted only if it has a "
            "usable trial in each condition."
        )

    def reasons(self) -> dict[str, str]:
        return {"pair": "the pair is incomplete"}
