"""Why a column that the plan names may not be there, as far as the plan itself can tell."""

from collections.abc import Iterator, Sequence

from monitor.keys import listed, nearest
from monitor.read.header import NoColumn
from monitor.read.missing import quoted
from monitor.read.problems import Problem
from monitor.score.formula import Formula, parse_formula
from monitor.score.gaze.samples import loss_formula
from monitor.score.recipe import Recipe
from monitor.score.steps.derive import Derive
from monitor.score.steps.gaze import GazeTrials
from monitor.score.steps.value import TrialValues
from monitor.text import fold

ROSTER_COLUMNS = ""  # the key in `RosterRow.hints` of a sentence that lists them; no column's name
_SEE_THE_ROSTER = "`require`, `finished`, `outliers.of`, `covariates` and a `group` list"


def not_in_file(recipe: Recipe, failure: NoColumn) -> Problem:
    """The problem of a file that lacks columns."""
    absent, derived = failure.absent, _derived(recipe, failure.absent)
    column, key = absent[0], recipe.key_of(absent[0])
    if elsewhere := _derived_elsewhere(recipe, absent):
        return elsewhere
    causes = list(_unquoted(recipe, absent))
    misspelt = nearest(column, [*failure.names, *derived])
    if recipe.data.roster and failure.is_header and not misspelt and key != "data.participant":
        causes.append(_in_the_roster(key))
    return Problem("no-column", failure.sentence(derived, causes), column=column, key=key)


def nowhere(recipe: Recipe, column: str, *hints: dict[str, str]) -> Problem:
    """The problem of a column that is in neither file nor roster, each of which gives `hints`."""
    if elsewhere := _derived_elsewhere(recipe, [column]):
        return elsewhere
    near = [each[fold(column)] for each in hints if fold(column) in each]
    meant = nearest(column, [*near, *_derived(recipe, [column])])
    sentences = [
        f"The column {quoted(column)} is neither in their file nor in the roster.",
        *(each[ROSTER_COLUMNS] for each in hints if ROSTER_COLUMNS in each),
        *_unquoted(recipe, [column]),
        f"Did you mean {quoted(meant)}?" if meant else "Add it, or correct the study file.",
    ]
    return Problem("no-column", " ".join(sentences), column=column, key=recipe.key_of(column))


def _derived(recipe: Recipe, without: Sequence[str] = ()) -> list[str]:
    """The names of the derived columns, except those that are made from any of `without`."""
    steps = [task.step(Derive) for task in (recipe.shared, *recipe.tasks)]
    lacking = set(map(fold, without))
    return [name for x in steps for name in x.derive if lacking.isdisjoint(x.behind(name))]


def _derived_elsewhere(recipe: Recipe, absent: Sequence[str]) -> Problem | None:
    """A derived column is only sought in a file for an analysis whose `derive` lacks it."""
    derived = set(map(fold, _derived(recipe)))
    for column in (name for name in absent if fold(name) in derived):
        having = {
            f"{name!r}": fold(column) in task.step(Derive).formulas
            for name, task in zip(recipe.names, recipe.tasks, strict=True)
        }
        if fold(column) in recipe.shared.step(Derive).formulas:
            which = listed((name for name, has in having.items() if not has), "or")
            why = f"the `derive` of analysis {which} replaces all of data.derive. Repeat it there."
        else:
            which = listed(name for name, has in having.items() if has)
            why = f"it is derived only for analysis {which}. Derive it wherever it is used."
        text = f"there is no column {quoted(column)}, as {why}"
        return Problem("no-column", text, column=column, key="analysis.data.derive")
    return None


def _formulas(recipe: Recipe) -> Iterator[Formula]:
    yield from (parse_formula(text) for text, _ in recipe.formulas.values())
    for task in (recipe.shared, *recipe.tasks):
        yield from task.step(Derive).formulas.values()
        if (value := task.step(TrialValues).value) and value.formula:
            yield parse_formula(value.formula)
        if (gaze := task.step(GazeTrials).gaze) and gaze.track_loss:
            yield loss_formula(gaze.track_loss)


def _unquoted(recipe: Recipe, absent: Sequence[str]) -> Iterator[str]:
    """In `phase == test`, the word that is no column may be a label."""
    compared = {
        side.text
        for formula in _formulas(recipe)
        for node in formula.root.walk()
        if node.compares_labels
        for side, other in (node.operands, node.operands[::-1])
        if side.kind == "column" and other.kind not in ("text", "number")
    }
    for name in [name for name in absent if name in compared][-1:]:
        yield f"If {name} is a label and not a column, put it in quotes: {quoted(name)}."


def _in_the_roster(key: str | None) -> str:
    if key in ("data.cell", "data.group", "data.order"):
        return f"For the roster's columns, write data.roster.{key[5:]} in place of {key}."
    return f"Only {_SEE_THE_ROSTER} see the roster's columns."
