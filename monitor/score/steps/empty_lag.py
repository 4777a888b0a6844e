"""A `lag` in `derive` that never reaches a trial, as when a fixation row comes before each."""

import numpy as np

from monitor.score.formula import Node
from monitor.score.sheet import Index, Mask
from monitor.score.step import Rows, Step, Task
from monitor.score.steps.derive import Derive

_FEWEST_TRIALS = 8  # among fewer, every earlier cell may be missing by chance
_PROBLEM = (
    "lag() finds only empty cells before their trials, as other rows, such as fixations, lie "
    "between them. Say which rows are trials, as in lag(correct, where=task == 'response')."
)


class EmptyLag(Step):
    """Holds those for whom a rule such as "not after an error" would silently do nothing."""

    def applies(self, task: Task) -> bool:
        return bool(_lags(task))

    def on_rows(self, rows: Rows) -> None:
        sheet, owners = rows.sheet, rows.owners
        trials = rows.valued & (rows.slots >= 0) if rows.by_row else rows.valued
        for lag in _lags(rows.task):
            # A column that most trials leave empty, such as a flag or a cue, may well have gaps.
            having = trials & sheet.has_entry(lag.operands[0])
            count = _per_owner(having, owners)
            usual = (count >= _FEWEST_TRIALS) & (2 * count > _per_owner(trials, owners))
            never = _per_owner(having & sheet.has_entry(lag), owners) == 0
            doubt = sheet.doubt(having & usual & never, "empty-lag", None, _PROBLEM, "data.derive")
            rows.doubts.append(doubt)


def _lags(task: Task) -> list[Node]:
    formulas = task.step(Derive).formulas.values()
    return [node for formula in formulas for node in formula.root.walk() if node.kind == "lag"]


def _per_owner(chosen: Mask, owners: Index) -> Index:
    """For each row, how many of its participant's rows are chosen."""
    places = owners + 1  # a row without an owner has -1
    return np.bincount(places[chosen], minlength=int(places.max()) + 1)[places]
