"""`require`: rules that a participant must meet, such as an accuracy or an age."""

from typing import Annotated

from pydantic import AfterValidator

from monitor.keys import Text, key
from monitor.score.formula import ParticipantFormula, parse_formula
from monitor.score.formula_text import in_words, named, why_no_value
from monitor.score.sources import Distinct
from monitor.score.step import Columns, Excluded, Facts, Step, Task, Unscorable


def _a_test(text: str) -> str:
    root = parse_formula(text).root
    if not root.is_test and root.kind != "column":
        raise ValueError("The formula gives a number, and not true or false. Compare it: `> 0.8`.")
    return text


Test = Annotated[ParticipantFormula, AfterValidator(_a_test)]


class Require(Step):
    """Excludes whoever fails a rule. Whoever fails none but cannot be judged by one is held."""

    require: Annotated[dict[Text, Test], Distinct] = key(
        "Rules by name, such as `{accurate: mean(correct) > 0.8}`. Who fails one is excluded.", {}
    )

    def reads(self, task: Task) -> Columns:
        return Columns(formulas=list(self.require.values()))

    def on_facts(self, facts: Facts, task: Task) -> None:
        rules = sorted(self.require.items())  # a locked plan does not keep the order of its keys
        if failed := [name for name, formula in rules if facts[formula] == 0]:
            raise Excluded(
                f"Does not meet: {'; '.join(failed)}.", f"not meeting {named(failed[0])}"
            )
        for name, formula in rules:
            if facts[formula] is None:
                text = f"the rule {name!r} cannot be judged: {why_no_value(formula)}"
                raise Unscorable(text, "data.require")

    def sentence(self, task: Task) -> str:
        rules = [f"{in_words(text)} ({named(name)})" for name, text in sorted(self.require.items())]
        return f"Participants are excluded unless {', and '.join(rules)}."
