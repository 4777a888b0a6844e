"""`condition`: which of the analysis's conditions each row is in."""

from collections.abc import Iterator

import numpy as np

from monitor.keys import Problem, key
from monitor.numerals import label_key
from monitor.read.missing import quoted
from monitor.score.near_misses import misspelt
from monitor.score.sheet import Doubt
from monitor.score.sources import LabelSource
from monitor.score.step import Columns, Rows, Step, Task
from monitor.score.steps.gaze import GazeTrials
from monitor.score.steps.value import TrialValues


class Condition(Step):
    """Labels each row, unless the names of a wide sheet's columns are the conditions."""

    condition: LabelSource | None = key(
        "The condition within a participant, or the group in a plain two-sample test.", None
    )

    def applies(self, task: Task) -> bool:
        value = task.step(TrialValues).value
        named = {*value.conditions, *value.columns} if value else set()
        by_name = task.needs.cells and task.slots.keys() <= set(map(label_key, named))
        return bool(self.condition and task.labels and not by_name)

    def problems(self, task: Task) -> Iterator[Problem]:
        value, gaze = task.step(TrialValues).value, task.step(GazeTrials).gaze
        cells = (task.analysis.key_of("cells"),)
        known = list(self.condition.labels) if self.condition else []
        if gaze and not self.condition:
            known = list(gaze.conditions)
        if value and value.wide:
            known = known or list(value.conditions)
            if not self.condition and not any("*" in name for name in value.columns):
                known = known or list(value.columns)
        if task.needs.cells and not (self.condition or gaze or (value and value.wide)):
            yield cells, "needs `data.condition`, the column that holds these labels."
        for label in task.needs.cells:
            if known and label_key(label) not in map(label_key, known):
                yield cells, f"{label!r} is not among the conditions: {', '.join(known)}."
        if task.needs.groups and not task.grouped and not (task.gives_group and self.condition):
            fix = "needs `data.group` or `data.roster.group`, to find each one's group."
            yield (task.analysis.key_of("between"),), fix

    def reads(self, task: Task) -> Columns:
        return Columns(labels=self.condition.columns if self.condition else ())

    def on_rows(self, rows: Rows) -> None:
        assert self.condition
        codes, written, labels = self.condition.read(rows.sheet, "condition")
        slots = [rows.task.slots.get(label_key(label), -1) for label in labels]
        rows.slots, rows.by_row = np.array(slots, np.int8)[codes], True
        if -1 in slots:
            counts = np.bincount(codes[rows.kept], minlength=len(slots)).tolist()
            for text, slot, count in zip(written, slots, counts, strict=True):
                if count and slot < 0:
                    rows.ignored[text] = count
        plain = not (self.condition.pattern or self.condition.labels)
        if rows.ignored and plain and self.condition.column:
            usual = np.bincount(rows.slots[rows.wanted]).max(initial=0)
            for label, count in rows.ignored.items():
                if 2 * count <= usual and (meant := misspelt(label, rows.task.labels)):
                    rows.doubts_if_filled.append(_slip(rows, self.condition.column, label, meant))


def _slip(rows: Rows, column: str, label: str, meant: str) -> Doubt:
    """A label that is nearly the contrast's, and too rare to be a condition of its own."""
    fix = (
        f"{quoted(label)} looks like a slip for {quoted(meant)}. Correct it or, if it is "
        "another condition, add it to data.drop."
    )
    having = rows.kept & rows.sheet.among(column, frozenset([label_key(label)]))
    return Doubt(having, lambda row: f"{rows.sheet.where(row, column)}: {fix}")
