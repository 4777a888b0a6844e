"""`value`: the cells with the measurements, in a column, a formula, choices or a wide sheet."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from monitor.globs import glob_matches
from monitor.keys import Problem, Section, Text, Texts, key, repeated
from monitor.numerals import label_key
from monitor.read.columns import Unreadable
from monitor.read.missing import quoted
from monitor.score.calculate import calculate
from monitor.score.formula import parse_formula
from monitor.score.sheet import Cells, Doubt, Sheet, scaled
from monitor.score.step import Columns, Rows, Series, Step, Task
from monitor.score.steps.gaze import GazeTrials
from monitor.text import fold


class Value(Section):
    """What is measured: a column, a list of columns, or a formula."""

    column: Text | None = key("The column of a sheet with a row for each trial.", None)
    columns: Texts = key(
        "The columns of a wide sheet (`*` allowed). Their names are the conditions.",
        (),
    )
    conditions: dict[Text, Texts] = key(
        "A wide sheet with a column for each trial: each condition with its columns (`*` allowed).",
        {},
    )
    formula: Text | None = key(
        "Arithmetic and comparisons on columns, such as `offset - onset`; backticks around odd "
        "names.",
        None,
    )

    @model_validator(mode="before")
    @classmethod
    def _short(cls, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return {"columns": value}
        return {"column": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _check(self) -> Self:
        if sum(map(bool, (self.column, self.columns, self.conditions, self.formula))) != 1:
            raise ValueError("needs exactly one of column, columns, conditions and formula.")
        if twice := repeated(self.columns):
            raise ValueError(f"{twice!r} is listed twice.")
        if self.formula:
            parse_formula(self.formula)
        return self

    @property
    def wide(self) -> bool:
        """Whether the columns, and not a column's cells, give the conditions."""
        return bool(self.columns or self.conditions)

    @property
    def names(self) -> list[str]:
        """The columns that are read; in a wide sheet their names may hold stars."""
        if self.formula:
            return list(parse_formula(self.formula).columns)
        return [self.column] if self.column else [name for _, name in _wide_names(self)]


class TrialValues(Step):
    """Reads a value from each wanted row, or in a wide sheet from each of its columns."""

    value: Value | None = key("What is measured. Needed unless `gaze` is given.", None)

    def problems(self, task: Task) -> Iterator[Problem]:
        if (self.value is None) == (task.step(GazeTrials).gaze is None):
            yield (), "needs exactly one of `data.value` and `data.gaze`: what is measured."
        formula = self.value and self.value.formula
        if formula and task.factor != 1 and parse_formula(formula).root.unit_power is None:
            yield (), "its formula depends on the unit, so a site's `factor` cannot convert it."

    def reads(self, task: Task) -> Columns:
        assert self.value
        names = self.value.names
        plain = [name for name in names if not (self.value.wide and "*" in name)]
        return Columns(
            values=plain, in_unit=() if self.value.formula else names, every=plain != names
        )

    def on_rows(self, rows: Rows) -> None:
        assert self.value
        task, wanted, slots, formula = rows.task, rows.wanted, rows.slots, self.value.formula
        factor = 1.0 if formula and parse_formula(formula).root.unit_power == 0 else task.factor
        rows.fingerprint.append(np.where(wanted, slots, -1))
        rows.filled = ~rows.filled
        for column, names, cells in _read(self.value, rows):
            if task.slots and not rows.by_row:
                slot = next((task.slots[k] for k in map(label_key, names) if k in task.slots), None)
                if slot is None:
                    rows.ignored[column or ""] = int(np.count_nonzero(wanted & cells.filled))
                    continue
                slots = np.full(len(wanted), slot, np.int8)
            values = scaled(cells.values, factor)
            usable = wanted & ~np.isnan(values)
            at = usable.nonzero()[0]
            rows.series.append(Series(column, at, slots[at], values[at]))
            rows.doubts += [doubt.among(wanted) for doubt in cells.doubts]
            rows.fingerprint.append(np.fmax(values, -np.inf))  # NaN has several spellings in bytes
            rows.used |= usable
            rows.filled |= cells.filled
            rows.counted &= cells.filled  # a wide row counts once all of it is there
        rows.tally["kept"] = int(np.count_nonzero(rows.used))
        rows.tally["without a value"] = int(np.count_nonzero(wanted)) - rows.tally["kept"]
        for doubt in rows.doubts:
            rows.used |= doubt.rows

    def quantity(self, so_far: str) -> str:
        assert self.value
        value = self.value
        return value.column or value.formula or f"the columns {', '.join(value.names)}"


def _read(value: Value, rows: Rows) -> Iterator[tuple[str | None, tuple[str, ...], Cells]]:
    """Each series of values, with its column and the conditions that its name could mean."""
    sheet, choices = rows.sheet, rows.task.needs.choice
    if value.formula:
        yield None, (), calculate(parse_formula(value.formula), sheet)
        return
    columns = {value.column: ()} if value.column else _wide(value, sheet, rows.taken)
    for name, labels in columns.items():
        cells = _choices(sheet, name, choices) if choices else sheet.numbers(name)
        yield sheet.column(name).name, labels, cells


def _wide_names(value: Value) -> list[tuple[str, str]]:
    listed = [(label, name) for label, names in value.conditions.items() for name in names]
    return listed or [(name, name) for name in value.columns]


def _wide(value: Value, sheet: Sheet, taken: frozenset[str]) -> dict[str, tuple[str, ...]]:
    """A star never matches the `taken` columns, which have another job."""
    found: dict[str, tuple[str, ...]] = {}
    plan_names = {fold(theirs): ours for ours, theirs in sheet.renamed.items()}
    for label, name in _wide_names(value):
        names = [fold(name)]
        if "*" in name:
            header = [
                plan_names.get(folded, folded) for folded in map(fold, sheet.table.header) if folded
            ]
            fitting = (x for x in header if glob_matches(x, name, stars_only=True))
            names = [x for x in fitting if x not in taken]
            if not names:
                raise Unreadable(f"No column fits {name!r}. Correct the header or data.value.")
        for folded in names:
            if folded in found:
                raise Unreadable(
                    f"The column {quoted(folded)} is in the header twice, or fits two names in "
                    "data.value. Rename one."
                )
            found[folded] = (label,) if value.conditions else (label, folded)
    return found


def _choices(sheet: Sheet, name: str, choices: tuple[str, ...]) -> Cells:
    """1 for the first of two labels and 0 for the second."""
    column = sheet.column(name)
    worth = {label_key(choices[0]): 1.0, label_key(choices[1]): 0.0}
    values = np.array([worth.get(label_key(x), np.nan) for x in column.values])[column.codes]
    filled = np.array([bool(text) for text in column.values], np.bool_)[column.codes]

    def reason(row: int) -> str:
        return (
            f"{sheet.where(row, column.name)}: {quoted(column.text(row))} is neither "
            f"{choices[0]} nor {choices[1]}. Correct it or, if it means no choice, add it to "
            "data.missing."
        )

    other = np.isnan(values) & ~sheet.among(name, sheet.missing)
    return Cells(values, filled, (Doubt(other, reason),))
