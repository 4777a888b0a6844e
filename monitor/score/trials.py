"""From a sheet's rows to the usable trials of one measure."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from monitor.numerals import label_key
from monitor.plan.formula import parse_formula
from monitor.plan.schema import Analysis, Data
from monitor.read.missing import quoted
from monitor.score.gaze.trials import gaze_columns, reduce_samples
from monitor.score.near_misses import misspelt
from monitor.score.rules import Filter, limits, within
from monitor.score.sheet import Doubt, Floats, Index, Mask, Sheet, Slots, scaled
from monitor.score.sources import Labeller
from monitor.score.values import read_values, value_columns


class Found(NamedTuple):
    """What one measure makes of a file."""

    trials: list[tuple[Index, Slots, Floats]]  # batches of: first row, condition, value
    used: Mask  # the rows that give a value, or might
    filled: Mask
    counted: Mask  # towards `trials`: one row for each gaze trial; a wide row once all is there
    trace: list[NDArray[Any]]  # what each row gave
    doubts: list[Doubt]
    tally: dict[str, int]
    ignored: dict[str, int]


class Measure:
    """How the trials of one analysis are found at one site."""

    def __init__(self, analysis: Analysis, data: Data, factor: float) -> None:
        self.data, self.width = data, len(analysis.within) or 1
        grouped = data.group or (data.roster and data.roster.group)
        self.gives_group = bool(analysis.between and not analysis.within and not grouped)
        labels = analysis.between if self.gives_group else analysis.within
        self.labels = labels
        self.slots = {label_key(label): slot % self.width for slot, label in enumerate(labels)}
        self.binomial = analysis.test == "binomial"
        self.choices = analysis.contrast if self.binomial else ()
        value = data.value
        self.measured = value_columns(value) if value else []
        named = {*value.conditions, *value.columns} if value else set()
        by_name = analysis.within and self.slots.keys() <= set(map(label_key, named))
        by_row = labels and not by_name and data.condition
        self.condition = Labeller(by_row, "condition") if by_row else None
        formula = value and value.formula
        unitless = self.binomial or (formula and parse_formula(formula).root.unit_power == 0)
        self.factor = 1.0 if unitless else factor
        in_unit = [data.gaze.time or ""] if data.gaze else [] if formula else self.measured
        self.filter = Filter(data, in_unit, self.factor)
        self.range = limits(data.range) if data.range else None
        self.labelling = [*data.keep, *data.drop]
        if self.condition and self.condition.source.column:
            self.labelling.append(self.condition.source.column)
        self.numeric: list[str] = []
        if data.gaze:
            self.measured, self.numeric, labelling = gaze_columns(data.gaze)
            self.labelling += labelling
        self.stars = [name for name in self.measured if value and value.wide and "*" in name]

    def find(self, sheet: Sheet, owners: Index, taken: frozenset[str]) -> Found:
        """The usable trials, and the doubts about rows that would have been used."""
        tally: dict[str, int] = {}
        kept, doubts = self.filter.apply(sheet, tally)
        slots, ignored = self._conditions(sheet, kept)
        wanted = kept & (slots >= 0) if ignored else kept
        slips = self._slips(sheet, kept, slots, ignored) if ignored else []
        if gaze := self.data.gaze:
            areas = () if self.condition else tuple(self.slots)
            got = reduce_samples(gaze, sheet, owners, kept, slots, areas, self.factor, tally)
            doubts = [doubt.among(wanted) for doubt in doubts] + got.doubts + slips
            for rows, _, values in got.trials:
                doubts += self._implausible(sheet, None, rows, values)
            filled = sheet.everywhere()
            return Found(
                got.trials, got.used, filled, got.whole, [got.trace], doubts, tally, ignored
            )
        found = self._values(sheet, taken, wanted, slots, tally, ignored)
        found.doubts.extend(doubt.among(found.used) for doubt in doubts)
        found.doubts.extend(slip.among(found.filled) for slip in slips)
        return found

    def _conditions(self, sheet: Sheet, kept: Mask) -> tuple[Slots, dict[str, int]]:
        """Each row's place in the contrast or -1, and the kept rows of each other label."""
        if not self.condition:
            return np.zeros(len(kept), np.int8), {}
        codes, written, labels = self.condition.read(sheet)
        slots = [self.slots.get(label_key(label), -1) for label in labels]
        ignored = {}
        if -1 in slots:
            counts = np.bincount(codes[kept], minlength=len(slots)).tolist()
            ignored = {
                text: n for text, slot, n in zip(written, slots, counts, strict=True)
                if n and slot < 0
            }  # fmt: skip
        return np.array(slots, np.int8)[codes], ignored

    def _slips(
        self, sheet: Sheet, kept: Mask, slots: Slots, ignored: dict[str, int]
    ) -> list[Doubt]:
        """Labels that are nearly the contrast's, and too rare to be a condition of their own."""
        source = self.condition.source if self.condition else None
        if not source or not source.column or source.pattern or source.labels:
            return []
        column, usual = source.column, np.bincount(slots[kept & (slots >= 0)]).max(initial=0)

        def doubt(label: str, meant: str) -> Doubt:
            fix = (
                f"{quoted(label)} looks like a slip for {quoted(meant)}. Correct it or, if it is "
                "another condition, add it to data.drop."
            )
            rows = kept & sheet.among(column, frozenset([label_key(label)]))
            return Doubt(rows, lambda row: f"{sheet.where(row, column)}: {fix}")

        rare = (label for label, n in ignored.items() if 2 * n <= usual)
        return [doubt(label, meant) for label in rare if (meant := misspelt(label, self.labels))]

    def _values(
        self,
        sheet: Sheet,
        taken: frozenset[str],
        wanted: Mask,
        slots: Slots,
        tally: dict[str, int],
        ignored: dict[str, int],
    ) -> Found:
        assert self.data.value
        trials, doubts, whole = [], [], np.ones(len(wanted), np.bool_)
        trace: list[NDArray[Any]] = [np.where(wanted, slots, -1)]
        used, filled = np.zeros(len(wanted), np.bool_), np.zeros(len(wanted), np.bool_)
        for column, names, cells in read_values(self.data.value, sheet, self.choices, taken):
            if self.slots and not self.condition:
                slot = next((self.slots[k] for k in map(label_key, names) if k in self.slots), None)
                if slot is None:
                    ignored[column or ""] = int(np.count_nonzero(wanted & cells.filled))
                    continue
                slots = np.full(len(wanted), slot, np.int8)
            values = scaled(cells.values, self.factor)
            usable = wanted & (values == values)
            rows = usable.nonzero()[0]
            chosen = values[rows]
            trials.append((rows, slots[rows], chosen))
            doubts += [doubt.among(wanted) for doubt in cells.doubts]
            doubts += self._implausible(sheet, column, rows, chosen)
            trace.append(np.fmax(values, -np.inf))  # NaN has more than one spelling in bytes
            used |= usable
            filled |= cells.filled
            whole &= cells.filled
        tally["kept"] = int(np.count_nonzero(used))
        tally["without a value"] = int(np.count_nonzero(wanted)) - tally["kept"]
        for doubt in doubts:
            used |= doubt.rows
        return Found(trials, used, filled, whole, trace, doubts, tally, ignored)

    def _implausible(
        self, sheet: Sheet, column: str | None, rows: Index, values: Floats
    ) -> list[Doubt]:
        checks: list[tuple[Mask, str]] = []
        if self.range:
            fix = "is outside data.range. Check the value and its unit."
            checks.append((~within(values, *self.range), fix))
        if self.data.transform != "none":
            fix = "has no logarithm. Correct it, or leave such rows out with data.keep."
            checks.append((values <= 0, fix))
        if self.binomial:
            fix = "is neither 0 nor 1. Correct it, or name the two choices in `contrast`."
            checks.append(((values != 0) & (values != 1), fix))

        def doubt(bad: Mask, fix: str) -> Doubt:
            mask = np.zeros(len(sheet.table), np.bool_)
            mask[rows[bad]] = True
            found = dict(zip(rows[bad].tolist(), values[bad].tolist(), strict=True))
            return Doubt(mask, lambda row: f"{sheet.where(row, column)}: {found[row]:g} {fix}")

        return [doubt(bad, fix) for bad, fix in checks if np.count_nonzero(bad)]
