"""`score`: the participant's one number, from their summaries by condition."""

import math
from collections.abc import Iterator
from typing import Annotated, ClassVar

import numpy as np
from pydantic import AfterValidator

from monitor.keys import Problem, Text, key
from monitor.numerals import label_key
from monitor.score.calculate import OPERATIONS
from monitor.score.formula import Node, parse_formula
from monitor.score.formula_text import in_words
from monitor.score.step import Step, Task, Trials, Unscorable
from monitor.score.steps.summary import LARGEST


def _of_cells(text: str) -> str:
    for node in parse_formula(text).root.walk():
        if node.kind not in (*OPERATIONS, "column", "number"):
            raise ValueError(
                "The formula is over each condition's summary, so it takes only their names (in "
                "`backticks` if odd), numbers, arithmetic, abs, min, max, log, log10 and sqrt."
            )
    return text


class ScoreOfCells(Step):
    """By the formula; without one, as the test has it: one condition minus another, say."""

    section: ClassVar[str] = "analysis"

    score: Annotated[Text, AfterValidator(_of_cells)] | None = key(
        "In place of `contrast`: a formula of the conditions, such as `new / (new + old)`.", None
    )

    def applies(self, task: Task) -> bool:
        return True

    def conditions(self) -> tuple[str, ...]:
        names = parse_formula(self.score).columns if self.score else ()
        return tuple({label_key(name): name for name in names}.values())

    def problems(self, task: Task) -> Iterator[Problem]:
        needs = task.analysis.needs
        if self.score and (
            needs.cells or needs.choice is not None or needs.trial_columns is not None
        ):
            text = "takes the place of `contrast`. Use `one-sample`, or `two-sample` with `groups`."
            yield ("score",), text

    def on_trials(self, trials: Trials) -> None:
        if not self.score:
            trials.score = trials.task.analysis.score_of(trials.cells)
            return
        trials.score = self.of(trials.cells, trials.task)
        if not abs(trials.score) <= LARGEST:
            raise Unscorable(
                "analysis.score has no finite value for this participant, as in a division by "
                "zero. Correct the values, or exclude the participant.",
                "analysis.score",
            )

    def of(self, cells: tuple[float, ...], task: Task) -> float:
        """The formula's value for these summaries, or NaN if any part of it has none."""

        def value(node: Node) -> float:
            if not node.operands:
                number = node.kind == "number"
                return float(node.text) if number else cells[task.slots[label_key(node.text)]]
            sides = list(map(value, node.operands))
            result = float(OPERATIONS[node.kind](sides))
            return result if all(map(math.isfinite, [*sides, result])) else math.nan

        with np.errstate(all="ignore"):
            return value(parse_formula(self.score or "").root)

    def sentence(self, task: Task) -> str:
        return f"Each participant's score is {in_words(self.score)}." if self.score else ""
