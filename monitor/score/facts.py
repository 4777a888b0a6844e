"""Formulas with one value for each participant, such as their accuracy or their age."""

import math
from collections.abc import Callable
from functools import cached_property
from statistics import median

import numpy as np

from monitor.numerals import Marks, label_key, unambiguous
from monitor.read.columns import Column
from monitor.read.missing import quoted
from monitor.read.problems import Problem
from monitor.score.calculate import FormulaSheet, Numbers
from monitor.score.formula import AGGREGATES, Node
from monitor.score.sheet import Cells, Doubt, Index, by_owner


def sample_sd(values: list[float]) -> float:
    """The standard deviation with n - 1, or NaN for fewer than two values."""
    if len(values) < 2:
        return math.nan
    mean = math.fsum(values) / len(values)
    return math.dist(values, [mean] * len(values)) / math.sqrt(len(values) - 1)


SUMMARIES: dict[str, Callable[[list[float]], float]] = {
    "mean": lambda values: math.fsum(values) / len(values),
    "median": median,
    "sd": sample_sd,
    "sum": math.fsum,
    "count": len,
    "lowest": min,
    "highest": max,
}


class Participants(FormulaSheet):
    """A sheet with a row for each participant of the sheet `rows`.

    A summary such as mean() is taken over their rows. A column outside one must have a single
    entry for each participant, in however many of their rows it is written.
    """

    def __init__(self, rows: FormulaSheet, count: int) -> None:
        super().__init__(rows, np.arange(count), {}, {})
        self.rows, self.size = rows, count
        self.row_doubts: list[Doubt] = []  # about the rows of `rows`
        self._origins: dict[str | None, Index] = {}

    @cached_property
    def _owned(self) -> Index:
        return (self.rows.owners >= 0).nonzero()[0]

    def _origin(self, name: str | None) -> Index:
        """Each participant's first row with an entry in this column, or else their first row."""
        if name not in self._origins:
            owners, rows = self.rows.owners, self._owned
            origins = np.zeros(self.size, np.intp)
            origins[owners[rows[::-1]]] = rows[::-1]
            if name is not None:
                column = self.rows.column(name)
                keys = {key: i for i, key in enumerate(map(label_key, column.values))}
                serials = np.array([keys[label_key(x)] for x in column.values])[column.codes]
                rows = rows[~self.rows.among(name, self.missing)[rows]]
                origins[owners[rows[::-1]]] = rows[::-1]
                differs = np.zeros(self.rows.size, np.bool_)
                differs[rows] = serials[rows] != serials[origins[owners[rows]]]
                self.row_doubts.append(Doubt(differs, lambda row: self._two_entries(name, row)))
            self._origins[name] = origins
        return self._origins[name]

    def _two_entries(self, name: str, row: int) -> Problem:
        column = self.rows.column(name)
        first = column.text(self._origin(name)[self.rows.owners[row]])
        text = (
            f"{quoted(column.text(row))}, but an earlier row of this participant has "
            f"{quoted(first)}, and the plan needs one entry for each participant. Correct it or, "
            f"if it is meant to vary, use a summary such as mean({name}) in the formula."
        )
        return self.rows.problem("two-entries", row, name, text)

    def problem(
        self,
        cause: str,
        row: int,
        column: str | None,
        text: str,
        key: str | None = None,
        ruling: str | None = None,
    ) -> Problem:
        return self.rows.problem(cause, self._origin(column)[row], column, text, key, ruling)

    def column(self, name: str) -> Column:
        column = self.rows.column(name)
        return Column(column.name, column.codes[self._origin(name)], column.values, Marks())

    def label_doubts(self, name: str) -> tuple[Doubt, ...]:
        self.row_doubts += self.rows.label_doubts(name)
        return ()

    def percent_doubts(self, name: str, limit: float, key: str | None) -> tuple[Doubt, ...]:
        self.row_doubts += self.rows.percent_doubts(name, limit, key)
        return ()

    def _parse(self, name: str) -> Cells:
        values, filled, doubts = self.rows.in_units(name)
        self.row_doubts += doubts
        return Cells(values[self._origin(name)], filled[self._origin(name)])

    def evaluate(self, node: Node) -> Numbers:
        if node.kind not in AGGREGATES:
            return super().evaluate(node)
        meets, doubts = self.rows.meets(node.where)
        self.row_doubts += doubts
        operand = node.operands[0] if node.operands else Node("number", text="1")
        if node.kind == "count" and operand.kind == "column":  # words are entries too
            values = np.where(self.rows.among(operand.text, self.missing), np.nan, 1.0)
            doubts = self.rows.label_doubts(operand.text)
        else:
            values, doubts = self.rows.evaluate(operand)
        self.row_doubts += [doubt.among(meets) for doubt in doubts]
        chosen = (meets & ~np.isnan(values)).nonzero()[0]
        each = by_owner(self.rows.owners[chosen], values[chosen].tolist(), self.size)
        return Numbers(np.array([_summary(node.kind, own) for own in each], np.float64))


def _summary(kind: str, values: list[float]) -> float:
    if not values and kind not in ("sum", "count"):
        return math.nan
    try:
        return SUMMARIES[kind](values)
    except OverflowError:
        return math.nan


def kept_cells(sheet: FormulaSheet, name: str) -> list[str]:
    """A column's cells, spelt so that they mean the same away from their file and site."""
    column = sheet.column(name)
    numbers = np.full(len(column.values), np.nan)
    numbers[column.codes] = sheet.in_units(name).values
    texts = [
        text if math.isnan(number) or text.endswith("%") else unambiguous(repr(number))
        for text, number in zip(column.values, numbers.tolist(), strict=True)
    ]
    return [texts[code] for code in column.codes.tolist()]
