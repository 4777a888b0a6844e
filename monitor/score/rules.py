"""A test of a column's cells, as `keep`, `drop` and `range` write it."""

import math
import re
from functools import cached_property
from typing import Any, Self

from pydantic import model_validator

from monitor.keys import Bare, Labels, Number, Section, key
from monitor.numerals import label_key
from monitor.read.missing import Key
from monitor.score.formula_text import any_of
from monitor.score.sheet import Floats, Mask

LIMITS = "Write a limit as {above: 0}, {below: 0}, {min: 0} or {max: 0}."
LIST_SIGN = re.compile(r"[,;|\[]")
_SPAN = re.compile(r"([\d.]{1,9}) *(?:[-:\u2013]|to) *([\d.]{1,9})")


class Rule(Section):
    """A test of a column: a value, a list of values, or limits."""

    values: Labels = key("The cell is one of these.", ())
    above: Number | None = key("The cell is a number greater than this.", None)
    below: Number | None = key("The cell is a number less than this.", None)
    min: Number | None = key("The cell is a number, at least this.", None)
    max: Number | None = key("The cell is a number, at most this.", None)

    @model_validator(mode="before")
    @classmethod
    def _short(cls, value: Any) -> Any:
        if isinstance(value, dict | Rule):
            return value
        # Taken as text, these would match no number, and the rule would silently do nothing.
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, str) and re.match(r"([<>≤≥]=?|!?==?) *[-+.]?\d", item):
                raise ValueError(
                    f"{item[:40]!r} would be taken as text. {LIMITS} If the cells hold this very "
                    'text, write {values: "..."}.'
                )
            if isinstance(item, Bare) and (span := _SPAN.fullmatch(item)):
                raise ValueError(
                    f"{item!r} would be taken as text. Write {{min: {span[1]}, max: {span[2]}}} "
                    "or, if the cells hold this very text, put it in quotes."
                )
        if isinstance(value, list) and len(value) == 2:
            low, high = (label_key(str(item)) for item in value)
            if isinstance(low, float) and isinstance(high, float) and high - low > 1:
                first, second = value
                raise ValueError(
                    f"[{first}, {second}] could be two values or a span. For just these two, write "
                    f"{{values: [{first}, {second}]}}, which leaves a locked plan as it is. For "
                    f"all from one to the other, write {{min: {first}, max: {second}}}."
                )
        return {"values": value}

    @model_validator(mode="after")
    def _check(self) -> Self:
        lows = [x for x in (self.above, self.min) if x is not None]
        highs = [x for x in (self.below, self.max) if x is not None]
        if bool(self.values) == bool(lows or highs):
            raise ValueError("needs either values or limits (above, below, min, max).")
        if lows and highs:
            low, high = max(lows), min(highs)
            if low > high or (low == high and low in (self.above, self.below)):
                raise ValueError(f"no number lies between {low:g} and {high:g}. Check the limits.")
        return self

    @cached_property
    def labels(self) -> frozenset[Key]:
        """The `values`, as cells are compared with them."""
        return frozenset(map(label_key, self.values))

    @property
    def worded(self) -> bool:
        """Whether one of the `values` is a word, and not a number or the empty label."""
        return any(isinstance(label, str) and label for label in self.labels)

    @cached_property
    def _span(self) -> tuple[float, float]:
        low = -math.inf if self.above is None else math.nextafter(self.above, math.inf)
        high = math.inf if self.below is None else math.nextafter(self.below, -math.inf)
        return (
            low if self.min is None else max(low, self.min),
            high if self.max is None else min(high, self.max),
        )

    def within(self, numbers: Floats) -> Mask:
        """Which numbers meet the limits. A missing one does not."""
        low, high = self._span
        return (numbers >= low) & (numbers <= high)

    def describe(self, met: bool = True) -> str:
        """The test in words, such as "above 200 and below 1500"; or how it is not met."""
        limits = {
            "above": self.above,
            "at least": self.min,
            "below": self.below,
            "at most": self.max,
        }
        parts = [f"{word} {limit:.10g}" for word, limit in limits.items() if limit is not None]
        if met:
            return any_of(self.values) if self.values else " and ".join(parts)
        if self.values:
            return f"not {any_of(self.values)}"
        if self.min is not None and self.max is not None and len(parts) == 2:
            return f"outside {self.min:.10g} to {self.max:.10g}"
        return " or ".join(f"not {part}" for part in parts)

    @cached_property
    def largest_limit(self) -> float:
        """The limit that is furthest from zero."""
        limits = (self.above, self.below, self.min, self.max)
        return max((limit for limit in limits if limit is not None), key=abs, default=0.0)


def items_of(cell: str) -> set[Key]:
    """The labels in a cell that may be a list, such as `2,4` or `["a", "b"]`; else none."""
    if not LIST_SIGN.search(cell):
        return set()
    items = (item.strip(" \"'") for item in re.split(r"[,;|]", cell.strip("[]")))
    return set(map(label_key, filter(None, items)))
