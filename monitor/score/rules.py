"""Which rows `keep` and `drop` leave."""

import math

import numpy as np

from monitor.numerals import label_key
from monitor.plan.data import Data, Rule
from monitor.score.sheet import Doubt, Floats, Mask, Sheet, scaled
from monitor.text import fold


def limits(rule: Rule) -> tuple[float, float]:
    """The least and the greatest number that meet a rule."""
    low = -math.inf if rule.above is None else math.nextafter(rule.above, math.inf)
    high = math.inf if rule.below is None else math.nextafter(rule.below, -math.inf)
    return (
        low if rule.min is None else max(low, rule.min),
        high if rule.max is None else min(high, rule.max),
    )


def within(values: Floats, low: float, high: float) -> Mask:
    """False where a value is missing."""
    return (values >= low) & (values <= high)


class Filter:
    """A measure's rules. Limits on the columns in `measured` are in the plan's unit."""

    def __init__(self, data: Data, measured: list[str], factor: float) -> None:
        scale = dict.fromkeys(map(fold, measured), factor)
        self._rules = [
            (
                f"dropped by {kind}.{name}",
                kind == "keep",
                name,
                frozenset(map(label_key, rule.values)),
                limits(rule),
                scale.get(fold(name), 1.0),
            )
            for kind, rules in (("keep", data.keep), ("drop", data.drop))
            for name, rule in rules.items()
        ]

    def apply(self, sheet: Sheet, tally: dict[str, int]) -> tuple[Mask, list[Doubt]]:
        """The rows that no rule certainly drops. Each is tallied under the first that does."""
        kept, left = sheet.everywhere(), len(sheet.table)
        doubts: list[Doubt] = []
        for title, keep, name, keys, (low, high), factor in self._rules:
            if keys:
                met, unsure = sheet.among(name, keys), None
            else:
                values, _, unsure = sheet.numbers(name)
                met = within(scaled(values, factor), low, high)
            passed = met if keep else ~met
            for doubt in unsure or ():
                passed |= doubt.rows
                doubts.append(doubt)
            kept &= passed
            before, left = left, int(np.count_nonzero(kept))
            tally[title] = before - left
        return kept, doubts
