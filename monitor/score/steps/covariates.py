"""For a test with covariates: each participant has one number for each."""

from monitor.score.step import Columns, Facts, Step, Task, Unscorable
from monitor.score.steps.summary import LARGEST


def formula_of(covariate: str) -> str:
    """The formula that gives a covariate, from the participant's file or the roster."""
    return f"`{covariate}`"


class Covariates(Step):
    """Holds whoever lacks one."""

    def applies(self, task: Task) -> bool:
        return bool(task.needs.covariates)

    def reads(self, task: Task) -> Columns:
        return Columns(formulas=list(map(formula_of, task.needs.covariates)))

    def on_facts(self, facts: Facts, task: Task) -> None:
        for name in task.needs.covariates:
            if (value := facts[formula_of(name)]) is None or abs(value) > LARGEST:
                raise Unscorable(
                    f"there is no usable number for the covariate {name}. Fill it in, or exclude "
                    "the participant.",
                    "data.covariates",
                )
