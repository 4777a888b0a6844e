"""The value of a formula in every row. A missing cell makes the result missing."""

import math
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from monitor.numerals import Marks, label_key
from monitor.read.columns import Column
from monitor.read.missing import Key, quoted
from monitor.score.formula import AGGREGATES, KEEPS_UNIT, Formula, Node
from monitor.score.order import order_key
from monitor.score.sheet import Cells, Doubt, Floats, Index, Mask, Sheet, scaled, spelling
from monitor.text import fold


def _along(operation: Callable[..., Any]) -> Callable[[list[Any]], Any]:
    return lambda sides: operation(*sides) if len(sides) == 1 else reduce(operation, sides)


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "**": np.power, "%": np.mod,
    "==": np.equal, "!=": np.not_equal, "<": np.less, "<=": np.less_equal, ">": np.greater,
    ">=": np.greater_equal, "and": np.logical_and, "or": np.logical_or, "not": np.logical_not,
    "negative": np.negative, "abs": np.abs, "min": np.minimum, "max": np.maximum, "log": np.log,
    "log10": np.log10, "sqrt": np.sqrt,
}  # fmt: skip
OPERATIONS = {kind: _along(function) for kind, function in _FUNCTIONS.items()}  # of a list of sides
_TYPED_MARKS = frozenset([".", "-", "none"])  # missing marks that can also be a key or an answer
_DAYS = range(2500, 100_000)  # as spreadsheets number them; 2024 or 20240131 is no such day


class Numbers(NamedTuple):
    """A formula's value in each row, NaN if missing or in doubt."""

    values: Floats
    doubts: tuple[Doubt, ...] = ()


class Labels(NamedTuple):
    """Row i has the label `texts[codes[i]]`."""

    codes: Index
    texts: list[str]
    doubts: tuple[Doubt, ...] = ()


class FormulaSheet(Sheet):
    """A sheet that can work formulas out. Those in `derived` act as columns.

    They are by folded name, and each comes after those that it uses.
    """

    def __init__(
        self,
        base: Sheet,
        owners: Index,
        derived: Mapping[str, Formula],
        factors: Mapping[str, float],
    ) -> None:
        super().__init__(base.table, base.path, base.conventions)
        self.base, self.owners, self.derived = base, owners, derived
        self._factors = factors  # by folded name: what converts a column to the plan's unit
        self._made: dict[str, tuple[Column, tuple[Doubt, ...]]] = {}

    @property
    def plain(self) -> Sheet:
        return self.base.plain

    def is_derived(self, name: str) -> bool:
        """Whether a formula makes this column."""
        return bool(self.derived) and fold(name) in self.derived

    def has(self, name: str) -> bool:
        return self.is_derived(name) or self.base.has(name)

    def column(self, name: str) -> Column:
        return self._make(name)[0] if self.is_derived(name) else self.base.column(name)

    def label_doubts(self, name: str) -> tuple[Doubt, ...]:
        return self._make(name)[1] if self.is_derived(name) else ()

    def percent_doubts(self, name: str, limit: float, key: str | None) -> tuple[Doubt, ...]:
        if not self.derived:
            return self.plain.percent_doubts(name, limit, key)
        names = {fold(name): name}
        for derived, formula in reversed(list(self.derived.items())):  # each before those it uses
            if names.pop(derived, None):
                names |= {fold(source): source for source in _on_same_scale(formula.root)}
        return tuple(
            x for name in names.values() for x in self.plain.percent_doubts(name, limit, key)
        )

    def _make(self, name: str) -> tuple[Column, tuple[Doubt, ...]]:
        if name not in self._made:
            codes, texts, doubts = self._labels(self.derived[fold(name)].root)
            self._made[name] = Column(name, codes, texts, Marks(".")), doubts
        return self._made[name]

    def _parse(self, name: str) -> Cells:
        if self.is_derived(name):
            return self.calculate(self.derived[fold(name)])
        return self.base.numbers(name)

    def in_units(self, name: str) -> Cells:
        cells = self.numbers(name)
        if factor := self._factors and self._factors.get(fold(name)):
            return cells._replace(values=scaled(cells.values, factor))
        return cells

    def calculate(self, formula: Formula) -> Cells:
        """The formula's values. 0/0, as for a child who looked at neither side, is missing."""
        values, doubts = self.evaluate(formula.root)
        filled = ~np.isnan(values)
        if np.count_nonzero(filled) < self.size:
            filled |= self._filled(formula.root)
        return Cells(values, filled, doubts)

    def _filled(self, node: Node) -> Mask:
        if node.kind == "column":
            return self.numbers(node.text).filled
        if not node.operands:
            return self.everywhere()
        either = np.logical_or if node.kind == "coalesce" else np.logical_and
        return reduce(either, map(self._filled, node.operands))

    def evaluate(self, node: Node) -> Numbers:
        """A part of a formula as numbers."""
        match node.kind:
            case "column":
                cells = self.in_units(node.text)
                return Numbers(cells.values, cells.doubts)
            case "number":
                return Numbers(np.full(self.size, float(node.text)))
            case "text":
                text = f"the formula gives {quoted(node.text)}, which is not a number."
                doubt = self.doubt(self.everywhere(), "not-a-number", None, text, "data.derive")
                return Numbers(np.full(self.size, np.nan), (doubt,))
            case "lag":
                origins, doubts = self._earlier(node)
                values, inner = self.evaluate(node.operands[0])
                moved = (doubt.moved(origins) for doubt in inner)
                return Numbers(np.where(origins >= 0, values[origins], np.nan), (*moved, *doubts))
            case "coalesce":
                values, doubts = np.full(self.size, np.nan), ()
                for found, inner in map(self.evaluate, node.operands):
                    empty = np.isnan(values)
                    doubts += tuple(doubt.among(empty) for doubt in inner)
                    values = np.where(empty, found, values)
                return Numbers(values, _merged(doubts))
            case "days":
                start, end = map(self._dates, node.operands)
                return Numbers(end.values - start.values, _merged(start.doubts + end.doubts))
        return self._same(node) if node.compares_labels else self._operate(node)

    def _operate(self, node: Node) -> Numbers:
        operands = list(map(self.evaluate, node.operands))
        sides = [operand.values for operand in operands]
        doubts = [doubt for operand in operands for doubt in operand.doubts]
        unknown = reduce(np.logical_or, map(np.isnan, sides))
        kind = node.kind
        result = OPERATIONS[kind](sides)
        if kind in ("and", "or"):  # one side can settle it, whatever the missing one is
            settling = (side == 0 if kind == "and" else abs(side) > 0 for side in sides)
            unknown &= ~reduce(np.logical_or, settling)
        elif node.is_test and kind != "not":
            for side, limit in (node.operands, node.operands[::-1]):
                if limit.kind == "number" and abs(float(limit.text)) > 1:
                    for name in _on_same_scale(side):
                        doubts += self.percent_doubts(name, float(limit.text), None)
        else:
            failed = (np.isinf(result) if kind == "/" else ~np.isfinite(result)) & ~unknown
            if np.count_nonzero(failed):
                doubts.append(self._impossible(node, failed))
                unknown |= failed
        return Numbers(np.where(unknown, np.nan, result), _merged(tuple(doubts)))

    def _impossible(self, node: Node, rows: Mask) -> Doubt:
        names = dict.fromkeys(leaf.text for leaf in node.walk() if leaf.kind == "column")
        text = (
            "the formula has no finite value here, as in a division by zero. Correct "
            f"{' or '.join(names) or 'it'}, or leave such rows out with data.drop."
        )
        return self.doubt(rows, "no-finite-value", None, text)

    def meets(self, where: Node | None) -> tuple[Mask, tuple[Doubt, ...]]:
        """The rows of which a `where` is certainly true, and the doubts about any."""
        if where is None:
            return self.everywhere(), ()
        values, doubts = self.evaluate(where)
        return abs(values) > 0, doubts

    def has_entry(self, node: Node) -> Mask:
        """The rows in which a part of a formula is not missing."""
        codes, texts, _ = self._labels(node)
        return np.array([not self.is_missing(text) for text in texts], np.bool_)[codes]

    def _earlier(self, lag: Node) -> tuple[Index, tuple[Doubt, ...]]:
        """For each row, the participant's row that a `lag` takes its cell from, or -1."""
        meets, doubts = self.meets(lag.where)
        order = self.owners.argsort(kind="stable")
        meets = meets[order]
        candidates = np.append(order[meets], -1)
        places = meets.cumsum() - meets - int(lag.text)
        origins = np.empty(self.size, np.intp)
        origins[order] = candidates[np.maximum(places, -1)]
        origins[self.owners[origins] != self.owners] = -1
        # A row that may or may not meet `where` matters to later ones, whether it is kept or not.
        return origins, tuple(self._of_owners(doubt) for doubt in doubts)

    def _of_owners(self, doubt: Doubt) -> Doubt:
        rows = doubt.rows.nonzero()[0]
        first = np.full(int(self.owners.max()) + 2, -1)
        first[self.owners[rows[::-1]]] = rows[::-1]
        return doubt.moved(first[self.owners])

    def _labels(self, node: Node) -> Labels:
        """A part of a formula as labels."""
        if node.kind == "column":
            column = self.column(node.text)
            return Labels(column.codes, column.values, self.label_doubts(node.text))
        if not node.is_label:
            values, doubts = self.evaluate(node)
            distinct = np.unique(values)
            texts = ["" if math.isnan(x) else spelling(x) for x in distinct.tolist()]
            return Labels(distinct.searchsorted(values), texts, doubts)
        if node.kind == "lag":
            origins, doubts = self._earlier(node)
            codes, texts, inner = self._labels(node.operands[0])
            moved = (doubt.moved(origins) for doubt in inner)
            codes = np.where(origins >= 0, codes[origins], len(texts))
            return _distinct(codes, [*texts, ""], (*moved, *doubts))
        if node.kind == "coalesce":
            codes, texts, doubts = self._labels(node.operands[0])
            for other in map(self._labels, node.operands[1:]):
                empty = np.array(list(map(self.is_missing, texts)))[codes]
                doubts += tuple(doubt.among(empty) for doubt in other.doubts)
                codes, texts = np.where(empty, other.codes + len(texts), codes), texts + other.texts
            return _distinct(codes, texts, doubts)
        return Labels(np.zeros(self.size, np.intp), [node.text])

    def _same(self, node: Node) -> Numbers:
        """== or != of two labels. Comparing with "" or "NA" asks for missing cells."""
        asked = {label_key(side.text) for side in node.operands if side.kind in ("text", "number")}
        as_label = not asked.isdisjoint(self.missing)
        serials: dict[Key, int] = {}

        def serial(text: str) -> float:
            key = label_key(text)
            if key in self.missing:
                if not as_label:
                    return math.nan
                key = "" if "" in asked else key
            return serials.setdefault(key, len(serials))

        left, right = sides = list(map(self._labels, node.operands))
        first, second = (np.array(list(map(serial, x.texts)), np.float64)[x.codes] for x in sides)
        differ = np.sign(abs(first - second))
        doubts = left.doubts + right.doubts
        if any(side.kind == "number" for side in node.operands):
            # `correct == 1` expects numbers, so a word there is a doubt and not just "no".
            for side, found in zip(node.operands, sides, strict=True):
                if side.kind != "number" and not all(map(self._is_number, found.texts)):
                    doubts += self.evaluate(side).doubts
        elif not asked:
            doubts += self._marks_as_answers(node, left, right)
        return Numbers(1 - differ if node.kind == "==" else differ, _merged(doubts))

    def _is_number(self, text: str) -> bool:
        return text.isdecimal() or self.is_missing(text)

    def _marks_as_answers(self, node: Node, left: Labels, right: Labels) -> tuple[Doubt, ...]:
        """If `.` is among both the responses and the right answers, it may well be a key."""
        keys = [list(map(label_key, side.texts)) for side in (left, right)]
        columns = {fold(leaf.text) for leaf in node.sources()}
        marks = (_TYPED_MARKS & self.missing).intersection(*keys) - self.conventions.declared
        if not marks or len(columns) < 2:
            return ()
        mark = min(marks)
        rows = [np.array([key == mark for key in side]) for side in keys]
        written = quoted(left.texts[keys[0].index(mark)])
        text = (
            f"{written} is in both of the columns that a formula compares, so it may be an answer. "
            "If it is, list it in data.not_missing; if it means no answer, in data.missing."
        )
        either = rows[0][left.codes] | rows[1][right.codes]
        return (self.doubt(either, "mark-as-answer", None, text, "data.not_missing"),)

    def _dates(self, node: Node) -> Numbers:
        """Dates as whole days, whatever the time of day."""
        codes, texts, doubts = self._labels(node)
        column = node.text if node.kind == "column" else None
        days = [math.nan] * len(texts)
        faults: dict[int, str] = {}
        for code, text in enumerate(texts):
            if self.is_missing(text):
                continue
            try:
                day = math.floor(order_key(text, self.conventions.date_order))
            except ValueError as failure:
                faults[code] = str(failure)
                continue
            if day in _DAYS:
                days[code] = day
            else:
                faults[code] = f"{quoted(text)} is not a date. Write it like 2024-01-31."
        if faults:
            doubt = Doubt(
                np.isin(codes, list(faults)),
                lambda row: self.problem(
                    "date", row, column, faults[codes[row]], "data.date_order"
                ),
            )
            doubts += (doubt,)
        return Numbers(np.array(days, np.float64)[codes], doubts)


def _on_same_scale(node: Node) -> list[str]:
    """The columns whose unit this part of a formula has, as a mean or a difference does."""
    if node.kind == "column":
        return [node.text]
    if node.kind not in KEEPS_UNIT | (AGGREGATES - {"sum", "count"}):
        return []
    return [name for operand in node.operands for name in _on_same_scale(operand)]


def _distinct(codes: Index, texts: list[str], doubts: tuple[Doubt, ...]) -> Labels:
    """The same labels, each listed once and only if a row has it."""
    places: dict[str, int] = {}
    present = np.bincount(codes, minlength=len(texts)).tolist()
    new = [
        places.setdefault(text, len(places)) if count else 0
        for text, count in zip(texts, present, strict=True)
    ]
    return Labels(np.array(new, np.intp)[codes], list(places), _merged(doubts))


def _merged(doubts: tuple[Doubt, ...]) -> tuple[Doubt, ...]:
    """One doubt for all, so that formulas built on one another do not multiply them."""
    if len(doubts) < 2:
        return doubts
    rows = reduce(np.logical_or, (doubt.rows for doubt in doubts))
    return (Doubt(rows, lambda row: next(d for d in doubts if d.rows[row]).problem(row)),)
