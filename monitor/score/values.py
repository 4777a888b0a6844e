"""The cells that hold the measurements: a column, a formula, choices, or a wide sheet."""

import re
from collections.abc import Iterator

import numpy as np

from monitor.numerals import label_key
from monitor.plan.data import Value
from monitor.plan.formula import parse_formula
from monitor.read.columns import Unreadable
from monitor.read.missing import quoted
from monitor.score.calculate import calculate
from monitor.score.sheet import Cells, Doubt, Sheet
from monitor.text import fold

Series = tuple[str | None, tuple[str, ...], Cells]  # column, the conditions it could mean, cells


def value_columns(value: Value) -> list[str]:
    """The names that a `value` reads; in a wide sheet they may hold stars."""
    if value.formula:
        return list(parse_formula(value.formula).columns)
    return [value.column] if value.column else [name for _, name in _wide_names(value)]


def read_values(
    value: Value, sheet: Sheet, choices: tuple[str, ...], taken: frozenset[str]
) -> Iterator[Series]:
    """Each series of values. A star never matches the `taken` columns, which have another job."""
    if value.formula:
        yield None, (), calculate(parse_formula(value.formula), sheet)
        return
    for name, labels in (
        {value.column: ()} if value.column else _wide(value, sheet, taken)
    ).items():
        cells = _choices(sheet, name, choices) if choices else sheet.numbers(name)
        yield sheet.column(name).name, labels, cells


def _wide_names(value: Value) -> list[tuple[str, str]]:
    listed = [(label, name) for label, names in value.conditions.items() for name in names]
    return listed or [(name, name) for name in value.columns]


def _wide(value: Value, sheet: Sheet, taken: frozenset[str]) -> dict[str, tuple[str, ...]]:
    found: dict[str, tuple[str, ...]] = {}
    plan_names = {fold(theirs): ours for ours, theirs in sheet.renamed.items()}
    for label, name in _wide_names(value):
        names = [fold(name)]
        if "*" in name:
            glob = re.compile(".*".join(map(re.escape, names[0].split("*"))), re.DOTALL)
            header = [plan_names.get(key, key) for key in map(fold, sheet.table.header) if key]
            names = [key for key in header if glob.fullmatch(key) and key not in taken]
            if not names:
                raise Unreadable(f"No column fits {name!r}. Correct the header or data.value.")
        for key in names:
            if key in found:
                raise Unreadable(
                    f"The column {quoted(key)} is in the header twice, or fits two names in "
                    "data.value. Rename one."
                )
            found[key] = (label,) if value.conditions else (label, key)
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
