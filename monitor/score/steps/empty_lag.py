"""A `lag` in `derive` that never reaches a trial, as when a fixation row comes before each."""

from functools import partial

import numpy as np

from monitor.read.problems import Problem
from monitor.score.calculate import FormulaSheet
from monitor.score.formula import Node
from monitor.score.formula_text import wheres_in_words
from monitor.score.sheet import Doubt, Index, Mask
from monitor.score.step import Rows, Step, Task
from monitor.score.steps.derive import Derive

_FEWEST_TRIALS = 8  # among fewer, every earlier cell may be missing by chance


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
            rows.doubts.append(Doubt(having & usual & never, partial(_problem, sheet, lag)))


def _problem(sheet: FormulaSheet, lag: Node, row: int) -> Problem:
    where = wheres_in_words(lag._replace(operands=()))
    if lag.where is None:
        text = (
            "lag() finds only empty cells before their trials, as other rows, such as fixations, "
            "lie between them. Say which rows are trials, as in "
            "lag(correct, where=task == 'response')."
        )
    elif sheet.meets(lag.where)[0][sheet.owners == sheet.owners[row]].any():
        text = (
            f"lag() finds only empty cells in the earlier rows that meet its `where=` ({where}). "
            "Change it so that only trials meet it."
        )
    else:
        text = f"no row of theirs meets the `where=` of lag() ({where}). Correct it."
    return sheet.problem("empty-lag", row, None, text, "data.derive")


def _lags(task: Task) -> list[Node]:
    formulas = task.step(Derive).formulas.values()
    return [node for formula in formulas for node in formula.root.walk() if node.kind == "lag"]


def _per_owner(chosen: Mask, owners: Index) -> Index:
    """For each row, how many of its participant's rows are chosen."""
    places = owners + 1  # a row without an owner has -1
    return np.bincount(places[chosen], minlength=int(places.max()) + 1)[places]
