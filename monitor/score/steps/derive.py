"""`derive`: new columns, each made by a formula."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Annotated

from pydantic import AfterValidator

from monitor.keys import Problem, Problems, Text, key
from monitor.score.calculate import FormulaSheet
from monitor.score.formula import DEEPEST, KEEPS_UNIT, Formula, Node, RowFormula, parse_formula
from monitor.score.formula_text import in_words, named
from monitor.score.sheet import Index, Sheet
from monitor.score.sources import Distinct
from monitor.score.step import Columns, LabelTest, Rows, Step, Task
from monitor.text import fold


def _in_order(derive: dict[str, str]) -> dict[str, Formula]:
    """The formulas by folded name, each after those that it uses. Raises CycleError."""
    formulas = {fold(name): parse_formula(text) for name, text in sorted(derive.items())}
    uses = {name: map(fold, formula.columns) for name, formula in formulas.items()}
    order = TopologicalSorter(uses).static_order()
    return {name: formulas[name] for name in order if name in formulas}


def _workable(derive: dict[str, str]) -> dict[str, str]:
    spelt, depths = {fold(name): name for name in derive}, dict[str, int]()

    def depth(node: Node) -> int:
        own = depths.get(fold(node.text), 0) if node.kind == "column" else 0
        return 1 + max(map(depth, node.parts), default=own)

    try:
        for name, formula in _in_order(derive).items():
            depths[name] = depth(formula.root)
            if depths[name] > DEEPEST // 2:
                text = f"has more than {DEEPEST // 2} steps inside one another, with those it uses."
                raise Problems([((spelt[name],), text)])
    except CycleError as error:
        circle = [spelt[name] for name in reversed(error.args[1])]
        text = f"is made from itself ({' from '.join(circle)}). Give the new column a new name."
        raise Problems([((circle[0],), text)]) from None
    return derive


class Derive(Step):
    """Adds the columns to the sheet. Each is worked out when another step first asks for it."""

    derive: Annotated[dict[Text, RowFormula], Distinct, AfterValidator(_workable)] = key(
        "New columns, each with its formula, such as `{duration: offset - onset}`.", {}
    )

    @cached_property
    def formulas(self) -> dict[str, Formula]:
        """By folded name."""
        return _in_order(self.derive)

    @cached_property
    def _sources(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name, formula in self.formulas.items():
            each = (source for x in formula.columns for source in found.get(fold(x), [x]))
            found[name] = list(dict.fromkeys(each))
        return found

    def sources(self, names: Iterable[str]) -> list[str]:
        """The columns of the file that these columns are, or are made from."""
        return [source for name in names for source in self._sources.get(fold(name), [name])]

    def behind(self, name: str) -> frozenset[str]:
        """The folded names of a column, and of any that it is made from."""
        return frozenset(map(fold, [name, *self._sources.get(fold(name), ())]))

    def problems(self, task: Task) -> Iterator[Problem]:
        if task.factor != 1 and self._converted(task) is None:
            text = "its derived value depends on the unit in a way that a site's `factor` cannot "
            yield (), text + "convert. Use only sums, differences, min, max and coalesce."

    def reads(self, task: Task) -> Columns:
        tests = LabelTest.of_formulas(self.derive.values())
        return Columns(labels=self.sources(self.derive), tests=tests)

    def over(self, sheet: Sheet, owners: Index, task: Task) -> FormulaSheet:
        """The sheet with the new columns."""
        factors = (self._converted(task) or {}) if task.factors else {}
        return FormulaSheet(sheet, owners, self.formulas, factors)

    def on_rows(self, rows: Rows) -> None:
        rows.sheet = self.over(rows.sheet.plain, rows.owners, rows.task)

    def _converted(self, task: Task) -> dict[str, float] | None:
        """A site's factor goes on the columns that a derived value is made from, so that the 60 in
        `min(look, 60)` is in the plan's unit. None if it is not clear which those are."""
        carriers: dict[str, set[str] | None] = {}

        def in_unit(node: Node) -> set[str] | None:
            if node.kind == "column":
                return carriers.get(fold(node.text), {fold(node.text)})
            if not node.operands or node.compares_labels:
                return set()
            by_constant = node.operands[-1].kind == "number" or node.operands[0].kind == "number"
            scaling = (node.kind == "*" and by_constant) or (
                node.kind == "/" and node.unit_power is not None
            )
            sides = list(map(in_unit, node.operands))
            if None in sides or not (scaling or node.kind in KEEPS_UNIT):
                return None
            return {name for side in sides for name in side or ()}

        for name, formula in self.formulas.items():
            carriers[name] = in_unit(formula.root)
        factors = dict(task.factors)
        for name in carriers.keys() & map(fold, task.columns.values):
            if factors.pop(name, None) is None or (columns := carriers[name]) is None:
                return None
            factors |= dict.fromkeys(columns, task.factor)
        return factors

    def sentence(self, task: Task) -> str:
        spelt = {fold(name): name for name in self.derive}
        sentences = []
        for name, formula in self.formulas.items():
            words = in_words(self.derive[spelt[name]])
            verb = "is true where" if formula.root.is_test else "is"
            sentences.append(f"The variable {named(spelt[name])} {verb} {words}.")
        return " ".join(sentences)
