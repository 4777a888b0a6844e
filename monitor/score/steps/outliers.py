"""`outliers`: participants who lie far from the others in a look."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from monitor.keys import Problem, key
from monitor.score.fences import Fences
from monitor.score.formula import ParticipantFormula
from monitor.score.formula_text import in_words, why_no_value
from monitor.score.step import Columns, Facts, Step, Task, Unscorable
from monitor.score.steps.summary import LARGEST


class Outliers(Fences):
    """Which participants are left out of a look. Give one of `sd`, `mad` and `iqr`."""

    of: ParticipantFormula | None = key("A formula such as `mean(rt)`; by default the score.", None)

    def among(self, values: Sequence[float], groups: Sequence[str | None]) -> list[int]:
        """The positions of the outliers, each judged within their own group, in one pass."""
        by_group: dict[str | None, list[float]] = {}
        for value, group in zip(values, groups, strict=True):
            by_group.setdefault(group, []).append(value)
        limits = {group: self.around(own) for group, own in by_group.items()}
        return [
            position
            for position, (value, group) in enumerate(zip(values, groups, strict=True))
            if not limits[group][0] <= value <= limits[group][1]
        ]


class LookOutliers(Step):
    """Makes sure that each participant can be judged. The judging is done at each look."""

    section: ClassVar[str] = "analysis"
    without: ClassVar[str] = "No outliers are left out"

    outliers: Outliers | None = key("Leaves outlying participants out of each look.", None)

    def problems(self, task: Task) -> Iterator[Problem]:
        scored = task.analysis.has_score and task.needs.choice is None
        if self.outliers and not self.outliers.of and not scored:
            yield ("outliers", "of"), "is missing. This test has no one score to judge by."

    def reads(self, task: Task) -> Columns:
        return Columns(formulas=[self.outliers.of] if self.outliers and self.outliers.of else ())

    def on_facts(self, facts: Facts, task: Task) -> None:
        for formula in self.reads(task).formulas:
            if (value := facts[formula]) is None or abs(value) > LARGEST:
                why = (
                    why_no_value(formula)
                    if value is None
                    else "it is too large. Correct the cells."
                )
                raise Unscorable(f"outliers.of has no usable value: {why}", "analysis.outliers.of")

    def sentence(self, task: Task) -> str:
        assert self.outliers
        what = in_words(self.outliers.of) if self.outliers.of else "the score"
        among = "their group in that look" if task.needs.groups else "that look's participants"
        return (
            f"At each look, participants for whom {what} is {self.outliers.describe()} of {among} "
            "are left out, in one pass, and are not replaced."
        )

    def advice(self, task: Task) -> str:
        return "Simulated rates and forecasts do not include the leaving out of outliers."
