"""`condition`: which of the analysis's conditions each row is in."""

import re
from collections.abc import Iterator
from itertools import islice, permutations, product
from typing import Any

import numpy as np

from monitor.keys import Problem, key, nearest
from monitor.numerals import label_key
from monitor.read.missing import quoted
from monitor.score.formula_text import any_of, named
from monitor.score.sheet import Index, Mask
from monitor.score.sources import LabelSource, Source
from monitor.score.step import Columns, LabelTest, Rows, Step, Task
from monitor.score.steps.gaze import GazeTrials
from monitor.score.steps.value import TrialValues
from monitor.text import fold

_LEVEL = re.compile(r"[A-Z]?[a-z]+\d*|[A-Z]+\d*(?![a-z])|[^\W_]+")  # inc_high, IncHigh, a1b2
_MOST_ORDERS = 120  # all those of five columns


class Condition(Step):
    """Labels each row, unless the names of a wide sheet's columns are the conditions."""

    condition: LabelSource | None = key(
        "The condition within a participant, or the group in a plain two-sample test.", None
    )

    def applies(self, task: Task) -> bool:
        by_name = task.needs.cells and task.step(TrialValues).names_all(task.labels)
        return bool(self.condition and task.labels and not by_name)

    def problems(self, task: Task) -> Iterator[Problem]:
        values, gaze = task.step(TrialValues), task.step(GazeTrials).gaze
        value, own = values.value, task.needs.cells != task.analysis.needs.cells
        where = ("score" if own else task.analysis.key_of("cells"),)
        known = list(self.condition.labels) if self.condition else []
        if gaze and not self.condition:
            known = list(gaze.conditions)
        if value and value.wide:
            known = known or list(value.conditions)
            if not self.condition and not any("*" in name for name in value.columns):
                known = known or list(value.columns)
        if task.needs.cells and not (self.condition or gaze or (value and value.wide)):
            yield where, "needs `data.condition`, the column that holds these labels."
        factors = self.condition.factors if self.condition and self.applies(task) else ()
        for label in task.needs.cells:
            if known and label_key(label) not in map(label_key, known):
                meant = nearest(label, known)
                hint = f" Did you mean {meant!r}?" if meant else ""
                yield where, f"{label!r} is not among the conditions: {', '.join(known)}.{hint}"
            elif not known and label.count("_") < len(factors) - 1:
                text = (
                    f"{label!r} is not a cell. Join a label of each of {', '.join(factors)} by _."
                )
                yield where, text
        found = task.gives_group and (self.condition or values.names_all(task.labels))
        if task.needs.groups and not task.grouped and not found:
            fix = "needs `data.group` or `data.roster.group`, to find each one's group."
            yield (task.analysis.key_of("between"),), fix

    def reads(self, task: Task) -> Columns:
        source = self.condition
        assert source
        mapped = [text for label, texts in source.labels.items() for text in (label, *texts)]
        tests = [LabelTest(source, [*task.labels, *mapped])] if source.columns else []
        return Columns(labels=source.columns, tests=tests)

    def on_rows(self, rows: Rows) -> None:
        source, sheet, task = self.condition, rows.sheet, rows.task
        assert source
        codes, written, labels = source.read(sheet, "condition")
        places = {source.key_of(label): i % task.width for i, label in enumerate(task.labels)}
        slots = [places.get(source.key_of(label), -1) for label in labels]
        kind: Any = np.int8 if task.width < 128 else np.int32
        rows.slots, rows.by_row = np.array(slots, kind)[codes], True
        for name in source.columns:
            rows.doubts += [doubt.among(rows.kept) for doubt in sheet.label_doubts(name)]
        if -1 not in slots:
            return
        names = frozenset(map(fold, [", ".join(source.columns), *source.columns]))
        rows.passed.append((rows.slots >= 0, names))
        labelled = [
            slot >= 0 or not sheet.is_missing(text)
            for text, slot in zip(written, slots, strict=True)
        ]
        _count_apart(rows, np.array(labelled)[codes])
        counts = np.bincount(codes[rows.kept], minlength=len(slots)).tolist()
        for text, slot, count, has_label in zip(written, slots, counts, labelled, strict=True):
            if count and slot < 0 and has_label:
                rows.ignored[text] = rows.ignored.get(text, 0) + count
        if source.factors and max(slots) < 0:
            _doubt_order(rows, source)
        if task.needs.cells != task.analysis.needs.cells:
            _doubt_names(rows, labels, codes, slots)

    def sentence(self, task: Task) -> str:
        source = self.condition
        assert source
        sentences = []
        if source.factors:
            sentences.append(f"The conditions are the combinations of {named(*source.factors)}.")
        for label, texts in source.labels.items():
            sentences.append(f"The condition {named(label)} is {any_of(texts)}.")
        return " ".join(sentences)

    def advice(self, task: Task) -> str:
        pools = self.condition.labels.values() if self.condition else ()
        cells = {tuple(map(fold, _LEVEL.findall(text))) for pool in pools for text in pool}
        if {len(cell) for cell in cells} != {2} or min(map(len, pools)) < 2:
            return ""
        first, second = (set(levels) for levels in zip(*cells, strict=True))
        numbered = all(level.isdecimal() for level in second) and len(second) > 2  # mere stimuli
        if min(len(first), len(second)) < 2 or numbered or cells != set(product(first, second)):
            return ""
        return (
            "data.condition.labels pools the trials of cells that differ in a second factor, so a "
            "cell with more usable trials weighs more, and a main effect can pass for an "
            "interaction. To contrast the cells' means, write a formula of them in analysis.score, "
            'such as "(a_x - b_x) - (a_y - b_y)".'
        )


def _count_apart(rows: Rows, labelled: Mask) -> None:
    """A row with no label, such as a fixation, is no trial, so it is no error or outlier either."""
    if unlabelled := len(labelled) - int(np.count_nonzero(labelled)):
        rows.counted = rows.counted & labelled
        rows.tally = {"without a condition label": unlabelled} | rows.tally
        for rule, dropped in rows.dropped.items():
            rows.dropped[rule] = dropped = dropped & labelled
            rows.tally[f"dropped by {rule}"] = int(np.count_nonzero(dropped))


def _doubt_order(rows: Rows, source: Source) -> None:
    """No row is in any of the cells, but all are there if the columns are joined another way."""
    cells = rows.task.needs.cells
    for order in islice(permutations(source.factors), 1, _MOST_ORDERS if cells else 0):
        codes, _, labels = source.model_copy(update={"factors": order}).read(
            rows.sheet, "condition"
        )
        keys = list(map(source.key_of, labels))
        if all(source.key_of(cell) in keys for cell in cells):
            row = int(np.argmax(codes == keys.index(source.key_of(cells[0]))))
            actual = "_".join(rows.sheet.column(name).text(row) for name in source.factors)
            text = (
                f"no row is in {quoted(cells[0])}: cells are named in the order of data.condition, "
                f"so it is called {quoted(actual)}. Write `condition: [{', '.join(order)}]`, "
                "or rename the cells."
            )
            rows.doubts.append(
                rows.sheet.doubt(rows.kept, "cell-order", None, text, "data.condition")
            )
            return


def _doubt_names(rows: Rows, labels: list[str], codes: Index, slots: list[int]) -> None:
    """A cell of `score` that no row has, beside a like one that it lacks, is mistyped there."""
    spare = {fold(x): code for code, x in enumerate(labels) if slots[code] < 0}
    for slot, cell in enumerate(rows.task.labels):
        if slot not in slots and (meant := nearest(cell, spare)):
            text = (
                f"analysis.score names {quoted(cell)}, but no row is in such a condition. Did you "
                f"mean {quoted(labels[spare[meant]])}?"
            )
            having = rows.kept & (codes == spare[meant])
            rows.doubts.append(rows.sheet.doubt(having, "no-cell", None, text, "analysis.score"))
