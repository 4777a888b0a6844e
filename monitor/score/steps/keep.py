"""`keep` and `drop`: which rows are trials."""

from functools import cached_property
from typing import Annotated

import numpy as np

from monitor.keys import Text, key
from monitor.numerals import label_key
from monitor.read.missing import quoted
from monitor.read.problems import Problem
from monitor.score.formula_text import named
from monitor.score.rules import LIST_SIGN, Rule, items_of
from monitor.score.sheet import Doubt, Mask
from monitor.score.sources import Distinct, Source
from monitor.score.step import Columns, LabelTest, Rows, Step, Task
from monitor.score.steps.derive import Derive
from monitor.text import fold

Rules = Annotated[dict[Text, Rule], Distinct]


class KeepAndDrop(Step):
    """Leaves the rows that no rule certainly drops. Each is counted under the first that does."""

    keep: Rules = key("A row is kept if it meets every one of these, by column.", {})
    drop: Rules = key("A row is dropped if it meets any of these, by column.", {})

    @cached_property
    def _rules(self) -> list[tuple[str, str, Rule]]:
        """Words, then numbers, then limits, so that a practice trial is not counted as an error.

        A locked plan does not keep the order of its keys, so that cannot decide.
        """
        return [
            (kind, name, rules[name])
            for kind, rules in (("keep", self.keep), ("drop", self.drop))
            for name in sorted(rules, key=lambda x: (not rules[x].worded, not rules[x].values, x))
        ]

    def reads(self, task: Task) -> Columns:
        tests = []
        for kind, name, rule in self._rules:
            if rule.values:
                # Beside `drop: {trial: 1}`, neither trial 14 nor an empty cell is a slip for 1.
                strict = kind == "keep"
                tests.append(
                    LabelTest(Source(column=name), rule.values, strict or rule.worded, strict)
                )
        return Columns(labels=[*self.keep, *self.drop], tests=tests)

    def on_rows(self, rows: Rows) -> None:
        sheet, derive = rows.sheet, rows.task.step(Derive)
        for kind, name, rule in self._rules:
            if rule.values:
                met, doubts = sheet.among(name, rule.labels), sheet.label_doubts(name)
            else:
                numbers, _, doubts = sheet.in_units(name)
                met = rule.within(numbers)
                doubts += sheet.percent_doubts(name, rule.largest_limit, f"data.{kind}")
            passed = met if kind == "keep" else ~met
            if rule.values and LIST_SIGN.search("".join(sheet.column(name).values)):
                passed = _judge_lists(rows, kind, name, rule, passed)
            for doubt in doubts:
                passed = passed | doubt.rows
                rows.doubts_if_used.append(doubt)
            label_columns: frozenset[str] = frozenset()
            if kind == "keep" and rule.values:
                rows.chosen[name] = passed
                label_columns = derive.behind(name)
            rows.keep(passed, f"{kind}.{name}", label_columns)

    def sentence(self, task: Task) -> str:
        sentences = []
        for which, verb, joint in (("keep", "kept", " and "), ("drop", "dropped", ", or ")):
            rules = [(name, rule) for kind, name, rule in self._rules if kind == which]
            if tests := [f"{named(name)} is {rule.describe()}" for name, rule in rules]:
                sentences.append(f"Rows are {verb} if {joint.join(tests)}.")
        return " ".join(sentences)

    def reasons(self) -> dict[str, str]:
        return {
            f"{kind}.{name}": f"{named(name)} is {rule.describe(met=kind == 'drop')}"
            for kind, name, rule in self._rules
        }


def _judge_lists(rows: Rows, kind: str, name: str, rule: Rule, passed: Mask) -> Mask:
    """Cells that list several labels, among them one of the rule's.

    A list in brackets is dropped for any such label, and kept if it has no other. Anything else,
    such as `2,4`, which may as well be a number, is in doubt until someone rules on its kind.
    """
    sheet, column = rows.sheet, rows.sheet.column(name)
    numeric = sheet.conventions.decimal == "," or fold(name) in map(fold, rows.task.columns.values)
    certain, doubtful = [], []
    for code, text in enumerate(column.values):
        items, whole = items_of(text), label_key(text)
        if items.isdisjoint(rule.labels) or whole in rule.labels:
            continue
        if text.startswith("[") and (kind == "drop" or items <= rule.labels):
            certain.append(code)
        elif not (numeric and isinstance(whole, float)):
            doubtful.append(code)
    passed = np.where(np.isin(column.codes, certain), kind == "keep", passed)
    ruling = f"lists in {fold(name)} with a label that data.{kind} names"
    lists = np.isin(column.codes, doubtful)

    def problem(row: int) -> Problem:
        text = (
            f"{quoted(column.text(row))} may be a list with a label that data.{kind} names. Say "
            "whether such rows are data, or correct the cell."
        )
        return sheet.problem("list", row, name, text, f"data.{kind}", ruling)

    if ruling not in rows.rulings:
        rows.doubts_if_used.append(Doubt(lists, problem))
    return np.where(lists, rows.rulings.get(ruling, True), passed)
