"""The value of a formula in every row. A missing cell makes the result missing."""

from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any

import numpy as np

from monitor.numerals import label_key
from monitor.read.missing import Key
from monitor.score.formula import Formula, Node
from monitor.score.sheet import Cells, Doubt, Floats, Sheet

_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "**": np.power, "%": np.mod,
    "negative": np.negative, "abs": np.abs,
}  # fmt: skip
_TESTS: dict[str, Callable[..., Any]] = {
    "==": np.equal, "!=": np.not_equal, "<": np.less, "<=": np.less_equal, ">": np.greater,
    ">=": np.greater_equal, "not": np.logical_not,
    "and": lambda *sides: reduce(np.logical_and, sides),
    "or": lambda *sides: reduce(np.logical_or, sides),
}  # fmt: skip


def calculate(formula: Formula, sheet: Sheet) -> Cells:
    """The formula's values. 0/0, as for a child who looked at neither side, is missing."""
    if formula.root.kind == "column":
        return sheet.numbers(formula.root.text)
    impossible = ~sheet.everywhere()

    def evaluate(node: Node) -> Floats:
        nonlocal impossible
        if node.kind == "column":
            return sheet.numbers(node.text).values
        if node.kind == "number":
            return np.full(len(sheet.table), float(node.text))
        if node.compares_labels:
            same = _same(sheet, *node.operands)
            return same if node.kind == "==" else 1 - same
        sides = [evaluate(operand) for operand in node.operands]
        unknown = reduce(np.logical_or, map(np.isnan, sides))
        result = (_TESTS.get(node.kind) or _ARITHMETIC[node.kind])(*sides)
        if node.kind in ("and", "or"):  # one side can settle it, whatever the missing one is
            unknown &= ~reduce(
                np.logical_or, (s == 0 if node.kind == "and" else abs(s) > 0 for s in sides)
            )
        failed = np.isinf(result) if node.kind == "/" else ~np.isfinite(result)
        impossible |= failed & ~unknown
        return np.where(unknown | failed, np.nan, result)

    with np.errstate(all="ignore"):
        values = evaluate(formula.root)

    def reason(row: int) -> str:
        return (
            f"{sheet.where(row)}: the formula has no finite value here, as in a division by zero. "
            f"Correct {' or '.join(formula.columns)}, or leave such rows out with data.drop."
        )

    doubts = [d for name in _numeric_columns(formula) for d in sheet.numbers(name).doubts]
    filled = reduce(np.logical_and, (sheet.numbers(name).filled for name in formula.columns))
    return Cells(values, filled | ~np.isnan(values), (*doubts, Doubt(impossible, reason)))


def _numeric_columns(formula: Formula) -> list[str]:
    """The columns that must hold numbers, in order."""

    def walk(node: Node) -> Iterator[str]:
        if node.kind == "column":
            yield node.text
        # `correct == 1` expects numbers, so a word there is a doubt and not just "no".
        if not node.compares_labels or any(side.kind == "number" for side in node.operands):
            for operand in node.operands:
                yield from walk(operand)

    return list(dict.fromkeys(walk(formula.root)))


def _same(sheet: Sheet, left: Node, right: Node) -> Floats:
    """1 where both sides are the same label. Comparing with "" or "NA" asks for missing cells."""
    asked = {label_key(side.text) for side in (left, right) if side.kind != "column"}
    as_label = not asked.isdisjoint(sheet.missing)
    serials: dict[Key, int] = {}

    def serial(text: str) -> float:
        key = label_key(text)
        if key in sheet.missing:
            if not as_label:
                return np.nan
            key = "" if "" in asked else key
        return serials.setdefault(key, len(serials))

    def side(node: Node) -> Floats:
        if node.kind != "column":
            return np.full(len(sheet.table), serial(node.text), np.float64)
        column = sheet.column(node.text)
        return np.array(list(map(serial, column.values)), np.float64)[column.codes]

    return np.asarray(1 - np.sign(abs(side(left) - side(right))))
