"""`value`: the cells with the measurements, in a column, a formula, choices or a wide sheet."""

from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from monitor.globs import glob_matches
from monitor.keys import Problem, Section, Text, Texts, key, listed, repeated
from monitor.numerals import label_key
from monitor.read import problems
from monitor.read.columns import Unreadable
from monitor.read.missing import quoted
from monitor.score.formula import RowFormula, parse_formula
from monitor.score.formula_text import in_words, named
from monitor.score.sheet import Cells, Doubt, Index, Mask, Sheet, scaled
from monitor.score.sources import Labelled
from monitor.score.step import Columns, LabelTest, Rows, Series, Step, Task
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
    formula: RowFormula | None = key(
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

    def names_all(self, labels: Iterable[str]) -> bool:
        """Whether a wide sheet's columns are named after all these conditions or groups."""
        names = {*self.value.conditions, *self.value.columns} if self.value else set()
        return set(map(label_key, labels)) <= set(map(label_key, names))

    def problems(self, task: Task) -> Iterator[Problem]:
        if (self.value is None) == (task.step(GazeTrials).gaze is None):
            yield (), "needs exactly one of `data.value` and `data.gaze`: what is measured."
        formula = self.value and self.value.formula
        if formula and task.factor != 1 and parse_formula(formula).root.unit_power is None:
            yield (), "its formula depends on the unit, so a site's `factor` cannot convert it."

    def reads(self, task: Task) -> Columns:
        assert self.value
        names, formula = self.value.names, self.value.formula
        if formula:
            return Columns(values=names, tests=LabelTest.of_formulas([formula]))
        plain = [name for name in names if not (self.value.wide and "*" in name)]
        return Columns(values=plain, in_unit=names, every=plain != names)

    def on_rows(self, rows: Rows) -> None:
        assert self.value
        task, wanted, slots = rows.task, rows.wanted, rows.slots
        rows.fingerprint.append(np.where(wanted, slots, -1))
        rows.valued = rows.filled = rows.sheet.nowhere()
        whole = rows.sheet.everywhere()
        by_group: dict[str, Mask] = {}
        for column, names, (values, filled, doubts) in _read(self.value, rows):
            valued = ~np.isnan(values)
            usable = wanted & valued
            if task.slots and not rows.by_row:
                label = next((name for name in names if label_key(name) in task.slots), None)
                if label is None:
                    rows.ignored[rows.sheet.column(column or "").name] = int(
                        np.count_nonzero(wanted & filled)
                    )
                    continue
                slots = np.full(len(wanted), task.slots[label_key(label)], np.int32)
                by_group[label] = by_group.get(label, usable) | usable
            at = usable.nonzero()[0]
            rows.series.append(Series(column, at, slots[at], values[at]))
            rows.fingerprint.append(np.fmax(values, -np.inf))  # NaN has several spellings in bytes
            rows.used, rows.valued = rows.used | usable, rows.valued | valued
            rows.filled, whole = rows.filled | filled, whole & filled
            for doubt in doubts:
                rows.doubts.append(doubt.among(wanted))
                rows.valued = rows.valued | doubt.rows
        rows.tally["kept"] = int(np.count_nonzero(rows.used))
        rows.tally["without a value"] = int(np.count_nonzero(wanted)) - rows.tally["kept"]
        rows.used = wanted & rows.valued
        if task.gives_group and by_group:
            _group_by_column(rows, by_group)
            whole = rows.filled
        rows.counted = rows.counted & _up_to_last(whole, rows.owners)

    def quantity(self, so_far: str) -> str:
        assert self.value
        value = self.value
        if value.formula:
            return f"({in_words(value.formula)})"
        return named(value.column) if value.column else "the values"

    def sentence(self, task: Task) -> str:
        assert self.value
        if self.value.columns and task.labels and self.names_all(task.labels):
            where = "one" if task.gives_group else "each"
            return f"Each participant has a value in {where} of {named(*task.labels)}."
        if self.value.columns:
            return f"The values are in the columns {named(*self.value.columns)}."
        return " ".join(
            f"The values of {named(label)} are in {named(*names)}."
            for label, names in self.value.conditions.items()
        )


def _up_to_last(whole: Mask, owners: Index) -> Mask:
    """Each participant's rows up to the last one with all its value cells filled in."""
    if np.count_nonzero(whole) == len(whole):
        return whole
    last, at = np.full(int(owners.max()) + 2, -1), whole.nonzero()[0]
    last[owners[at]] = at
    return np.arange(len(owners)) <= last[owners]


def _group_by_column(rows: Rows, by_group: dict[str, Mask]) -> None:
    """With a column for each group, whichever is filled gives the group."""
    masks = np.array(list(by_group.values()))
    labels = [*by_group, ""]
    codes = np.where(masks.any(axis=0), masks.argmax(axis=0), len(by_group))
    rows.groups = Labelled(codes, labels, labels)
    text = (
        f"there are values for {listed(by_group)}, but each is a group, and a participant is in "
        "one. Clear the wrong cell or, if everyone has both, use a paired test."
    )
    both = masks.sum(axis=0) > 1
    rows.doubts.append(rows.sheet.doubt(both, "two-groups", None, text, "analysis.test"))


def _read(value: Value, rows: Rows) -> Iterator[tuple[str | None, tuple[str, ...], Cells]]:
    """Each series of values in the plan's unit, its column, and the conditions it could mean."""
    sheet, task = rows.sheet, rows.task
    if value.formula:
        formula = parse_formula(value.formula)
        cells = sheet.calculate(formula)
        factor = 1.0 if formula.root.unit_power == 0 else task.factor
        yield None, (), cells._replace(values=scaled(cells.values, factor))
        return
    columns = {value.column: ()} if value.column else _wide(value, sheet, rows.taken)
    for name, labels in columns.items():
        choices = task.needs.choice
        cells = _choices(sheet, name, choices) if choices else sheet.numbers(name)
        if task.factor != 1 and not sheet.is_derived(name):  # a derived one comes converted
            cells = cells._replace(values=scaled(cells.values, task.factor))
        yield name, labels, cells


def _wide_names(value: Value) -> list[tuple[str, str]]:
    listed = [(label, name) for label, names in value.conditions.items() for name in names]
    return listed or [(name, name) for name in value.columns]


def _wide(value: Value, sheet: Sheet, taken: frozenset[str]) -> dict[str, tuple[str, ...]]:
    """A star never matches the `taken` columns, which have another job."""
    found: dict[str, tuple[str, ...]] = {}
    plan_names = {fold(theirs): ours for ours, theirs in sheet.conventions.renamed.items()}
    for label, name in _wide_names(value):
        names = [fold(name)]
        if "*" in name:
            header = [
                plan_names.get(folded, folded) for folded in map(fold, sheet.table.header) if folded
            ]
            fitting = (x for x in header if glob_matches(x, name, stars_only=True))
            names = [x for x in fitting if x not in taken]
            if not names:
                text = f"No column fits {name!r}. Correct the header or data.value."
                raise Unreadable(text, cause="no-column", key="data.value")
        for folded in names:
            if folded in found:
                raise Unreadable(
                    f"The column {quoted(folded)} is in the header twice, or fits two names in "
                    "data.value. Rename one.",
                    cause="column-twice",
                    key="data.value",
                )
            found[folded] = (label,) if value.conditions else (label, folded)
    return found


def _choices(sheet: Sheet, name: str, choices: tuple[str, ...]) -> Cells:
    """1 for the first of two labels and 0 for the second."""
    column = sheet.column(name)
    worth = {label_key(choices[0]): 1.0, label_key(choices[1]): 0.0}
    values = np.array([worth.get(label_key(x), np.nan) for x in column.values])[column.codes]
    filled = np.array([bool(text) for text in column.values], np.bool_)[column.codes]

    def problem(row: int) -> problems.Problem:
        text = (
            f"{quoted(column.text(row))} is neither {choices[0]} nor {choices[1]}. Correct it or, "
            "if it means no choice, add it to data.missing."
        )
        return sheet.problem("not-a-choice", row, name, text, "analysis.contrast")

    other = np.isnan(values) & ~sheet.among(name, sheet.missing)
    return Cells(values, filled, (*sheet.label_doubts(name), Doubt(other, problem)))
