"""`keep` and `drop`: which rows are trials."""

from typing import Annotated

from monitor.keys import Text, key
from monitor.score.rules import Rule
from monitor.score.sheet import scaled
from monitor.score.sources import Distinct
from monitor.score.step import Columns, Rows, Step, Task
from monitor.text import fold

Rules = Annotated[dict[Text, Rule], Distinct]


class KeepAndDrop(Step):
    """Leaves the rows that no rule certainly drops. Each is counted under the first that does."""

    keep: Rules = key("A row is kept if it meets every one of these, by column.", {})
    drop: Rules = key("A row is dropped if it meets any of these, by column.", {})

    def reads(self, task: Task) -> Columns:
        return Columns(labels=[*self.keep, *self.drop])

    def on_rows(self, rows: Rows) -> None:
        factor = rows.task.factor
        in_unit = () if factor == 1 else set(map(fold, rows.task.columns.in_unit))
        for kind, rules in (("keep", self.keep), ("drop", self.drop)):
            for name, rule in rules.items():
                if rule.values:
                    met, doubts = rows.sheet.among(name, rule.labels), None
                else:
                    numbers, _, doubts = rows.sheet.numbers(name)
                    met = rule.within(scaled(numbers, factor if fold(name) in in_unit else 1))
                passed = met if kind == "keep" else ~met
                for doubt in doubts or ():
                    passed |= doubt.rows
                    rows.doubts_if_used.append(doubt)
                rows.keep(passed, f"{kind}.{name}")

    def sentence(self, task: Task) -> str:
        sentences = []
        for verb, rules, joint in (("kept", self.keep, " and "), ("dropped", self.drop, ", or ")):
            if tests := [f"{name} is {rule.describe()}" for name, rule in rules.items()]:
                sentences.append(f"Rows are {verb} if {joint.join(tests)}.")
        return " ".join(sentences)
