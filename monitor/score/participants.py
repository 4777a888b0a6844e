"""One participant's way from trials to a result: over several files, and with the roster."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from monitor.numerals import Marks, label_key
from monitor.read.columns import Column, Table
from monitor.read.missing import quoted
from monitor.read.problems import Problem
from monitor.score.absent_columns import nowhere
from monitor.score.calculate import FormulaSheet
from monitor.score.facts import Participants, kept_cells
from monitor.score.formula import parse_formula
from monitor.score.people import People
from monitor.score.reading import Reading, RosterRow, Score, Word, mark_of
from monitor.score.recipe import Plan, Recipe, recipe_for
from monitor.score.sheet import Sheet, by_owner
from monitor.score.sources import spelt_as
from monitor.score.step import Excluded, Trials, Unscorable
from monitor.text import fold

_NO_SCORE = "no score"  # begins the cause of a problem that lies in no one cell
_FILES = "This participant's files"


def give_scores(recipe: Recipe, reading: Reading, trials: Sequence[Trials], place: str) -> None:
    """Take a participant's trials in each analysis through the steps."""
    scores: list[Score | None] = [None] * len(trials)
    for index, own in enumerate(trials):
        try:
            for step in own.task.steps:
                step.on_trials(own)
            scores[index] = Score(own.score, own.cells, own.raw_cells, own.listed)
        except Unscorable as failure:
            reading.hold(_problem(failure, place))
        except Excluded as reason:
            if index not in recipe.deciding:
                reading.leave_out(index, reason.rule)
            elif not reading.shortfall:
                reading.shortfall, reading.rule = str(reason), reason.rule
    first = trials[recipe.deciding[0]]
    reading.scores, reading.usable = tuple(scores), sum(map(len, first.values))


def _problem(failure: Unscorable, place: str) -> Problem:
    return Problem(
        f"{_NO_SCORE} by {failure.key or 'value'}", f"{place}: {failure}", key=failure.key
    )


def note_facts(
    recipe: Recipe, sheets: Mapping[int, FormulaSheet], people: People, readings: list[Reading]
) -> None:
    """Work out the formulas that this file settles, and keep the cells that the others need."""
    if not recipe.joined and not recipe.formulas:
        return
    count = len(readings)
    waiting: dict[str, tuple[FormulaSheet, str]] = {}
    absent = [name for name in recipe.joined if not people.sheet.has(name)]
    for fact, (text, index) in recipe.formulas.items():
        sheet, columns = sheets[index], parse_formula(text).columns
        if recipe.data.parts > 1 or (absent and not all(map(sheet.has, columns))):
            waiting |= {recipe.kept_as(index, x): (sheet, x) for x in columns if sheet.has(x)}
            continue
        values = _work_out(text, sheet, people)
        for reading, value in zip(readings, values, strict=True):
            reading.facts[fact] = value
    if recipe.data.parts == 1 and not absent:
        return
    hints = people.sheet.hints(absent)
    for reading, rows in zip(readings, people.count(people.sheet.everywhere()), strict=True):
        reading.pending, reading.hints = rows, hints
    for key, (sheet, name) in waiting.items():
        for doubt in sheet.label_doubts(name):
            people.hold(doubt)
        each = by_owner(people.owners, kept_cells(sheet, name), count)
        for reading, cells in zip(readings, each, strict=True):
            reading.cells[key] = _shortest(cells)


def _shortest(cells: list[str]) -> list[str]:
    return cells[:1] if len(set(cells)) == 1 else cells


def _work_out(formula: str, sheet: FormulaSheet, people: People) -> list[float | None]:
    """A formula's value for each participant. Holds those with a cell in doubt."""
    each = Participants(sheet, len(people.ids))
    values, doubts = each.evaluate(parse_formula(formula).root)
    for doubt in each.row_doubts:
        people.hold(doubt)
    for doubt in doubts:
        for person in doubt.rows.nonzero()[0].tolist():
            people.problems.setdefault(person, doubt.problem(person))
    return [value if math.isfinite(value) else None for value in values.tolist()]


def conclude(recipe: Recipe, reading: Reading, place: str) -> None:
    """Judge a participant whose formulas all have their values."""
    if recipe.factors:
        _join_levels(recipe, reading, place)
    if not recipe.formulas:
        return
    facts, scores, undecided = reading.facts, list(reading.scores), None
    if formula := recipe.data.finished:
        reading.finished = bool(facts[recipe.fact(recipe.first, formula)])
    for index in reversed(range(len(scores))):  # so that the first analysis has the last word
        task = recipe.tasks[index]
        own = {text: facts[recipe.fact(index, text)] for text in task.columns.formulas}
        try:
            for step in task.steps:
                step.on_facts(own, task)
        except Excluded as reason:
            scores[index] = None
            if index in recipe.deciding:
                reading.shortfall, reading.rule = str(reason), reason.rule
            else:
                reading.leave_out(index, reason.rule)
        except Unscorable as failure:
            if index in recipe.deciding:
                undecided = failure
            elif scores[index]:
                reading.leave_out(index, "lacking an entry that the analysis needs")
            scores[index] = None
    reading.scores = tuple(scores)
    reading.facts = {fact: facts[fact] for fact in sorted(recipe.kept_facts)}
    if reading.shortfall and reading.trouble and reading.trouble.cause.startswith(_NO_SCORE):
        reading.problem = reading.trouble = None  # they are out, whatever their score
    if undecided and not (reading.shortfall or reading.uncoded or reading.problem):
        reading.hold(_problem(undecided, place))
        reading.unfinished = not _is_finished(recipe, reading)


def _join_levels(recipe: Recipe, reading: Reading, place: str) -> None:
    """The group of someone with a level in each of several columns."""
    needs = recipe.tasks[recipe.grouping].needs
    names = [fold(factor.name) for factor in needs.between if factor.levels]
    if not set(names) <= set(map(fold, recipe.factors)):  # the groups are named as `young_boy`
        names = list(map(fold, recipe.factors))
    lacking = [name for name in recipe.factors if fold(name) not in reading.levels]
    if not lacking:
        joined = "_".join(reading.levels[name] for name in names)
        reading.group = spelt_as(joined, needs.groups, recipe.group) or None
    elif not (reading.shortfall or reading.uncoded):
        text = f"{place}: there is no entry in {quoted(lacking[0])}. Fill it in."
        reading.hold(Problem("no-level", text, column=lacking[0], key="data.group"))


def is_finished(plan: Plan, reading: Reading) -> bool | None:
    """Whether they have all their trials; None if the plan has neither `trials` nor `finished`."""
    return _is_finished(recipe_for(plan, ""), reading)


def _is_finished(recipe: Recipe, reading: Reading) -> bool | None:
    if recipe.data.trials:
        return bool(reading.rows >= recipe.data.trials)
    return reading.finished if recipe.data.finished else None


@np.errstate(all="ignore")
def judged(plan: Plan, reading: Reading, line: RosterRow | None) -> Reading:
    """The reading once the rules and groups that need their line on the roster are applied."""
    roster = plan.data.roster
    if not reading.pending or reading.problem or (roster and (line is None or line.problem)):
        return reading
    recipe = recipe_for(plan, "")
    listed, hints = (line.columns, line.hints) if line else ({}, {})
    place = f"Their line in {roster.file} and their data" if roster else _FILES
    found = replace(reading, pending=0, cells={}, hints={}, facts=dict(reading.facts))
    found.levels = {
        name: level
        for name in map(fold, recipe.factors)
        if label_key(level := reading.levels.get(name, listed.get(name, ""))) not in recipe.no_label
    }
    cells = {name: [text] for name, text in listed.items()} | reading.cells
    doubts: list[Problem] = []
    for fact, (text, index) in sorted(recipe.formulas.items()):
        if fact in found.facts:
            continue
        own = {name: cells.get(recipe.kept_as(index, name)) for name in parse_formula(text).columns}
        if absent := next((name for name, kept in own.items() if kept is None), None):
            found.hold(nowhere(recipe, absent, reading.hints, hints))
            return found
        sheet = _sheet(
            recipe, {fold(x): kept or [] for x, kept in own.items()}, reading.pending, place
        )
        people = People(sheet, None)
        (found.facts[fact],) = _work_out(text, sheet, people)
        doubts += people.problems.values()
    if doubts:
        found.hold(doubts[0])
    else:
        conclude(recipe, found, place)
    if line and not line.ready and found.problem:  # their line is still being filled in
        found.unfinished = True
    return found


def _sheet(recipe: Recipe, cells: Mapping[str, list[str]], rows: int, place: str) -> FormulaSheet:
    """Cells that were kept apart from their files, as one participant's sheet again."""
    marks = Marks(recipe.data.decimal)
    columns = {name: Column.of(name, _all_of(own, rows), marks) for name, own in cells.items()}
    zeros = np.zeros(rows, np.intp)
    conventions = replace(recipe.conventions, renamed={})
    return FormulaSheet(
        Sheet(Table(list(cells), columns, zeros), place, conventions), zeros, {}, {}
    )


def _all_of(cells: list[str], rows: int) -> list[str]:
    return cells * rows if len(cells) == 1 else cells


def combine(plan: Plan, readings: Sequence[Reading]) -> Reading:
    """One participant's several files as if they were one, in whatever order they came."""
    recipe, parts = recipe_for(plan, ""), sorted(readings, key=lambda part: part.mark)
    troubled = [part for part in readings if part.trouble]
    words: dict[object, Word] = {}
    for word in sorted(
        (word for part in parts for word in part.words), key=lambda x: not x.matters
    ):
        words.setdefault(word.key, word)
    outside = [name for name in parts[0].outside if all(name in part.outside for part in parts)]
    whole = Reading(
        readings[0].id,
        sum(part.rows for part in parts),
        (None,) * len(recipe.tasks),
        order=min((part.order for part in parts if part.order), default=None),
        uncoded=all(part.uncoded for part in parts),
        trouble=troubled[0].trouble if troubled else None,
        unfinished=bool(troubled) and all(part.unfinished for part in troubled),
        words=tuple(words.values()),
        unused=sum(part.unused for part in parts),
        uncompared=sum(part.uncompared for part in parts),
        dropped=dict(sum((Counter(part.dropped) for part in parts), Counter[str]())),
        outside=outside,
        split=sorted({x for part in parts for x in (*part.split, *part.outside)} - set(outside)),
        mark=mark_of("".join(part.mark for part in parts).encode()) if parts[1:] else parts[0].mark,
        size=sum(part.size for part in parts),
    )
    whole.group = _agreed(whole, "group", [part.group for part in readings])
    whole.cell = _agreed(whole, "cell", [part.cell for part in readings])
    for name in sorted({name for part in parts for name in part.levels}):
        whole.levels[name] = _agreed(whole, name, [part.levels.get(name) for part in parts]) or ""
    if whole.problem:
        return whole
    scored = [part for part in parts if part.trials]
    trials = [_pooled(recipe, index, scored) for index in range(len(recipe.tasks))]
    give_scores(recipe, whole, trials, _FILES)
    whole.dropped |= {rule: n for rule, n in trials[recipe.first].dropped.items() if n}
    whole.pending = sum(part.pending for part in parts)
    for name in sorted({name for part in parts for name in part.cells}):
        each = (_all_of(part.cells.get(name, [""]), part.pending) for part in parts)
        whole.cells[name] = _shortest([cell for cells in each for cell in cells])
    whole.hints = {name: near for part in parts for name, near in part.hints.items()}
    return whole if plan.data.roster else judged(plan, whole, None)


def _agreed(whole: Reading, role: str, labels: list[str | None]) -> str | None:
    distinct = list({label_key(label): label for label in labels if label}.values())
    if len(distinct) > 1:
        text = f"{_FILES} disagree about the {role}: {' and '.join(map(quoted, distinct))}."
        whole.hold(Problem("two-labels", f"{text} Correct one."))
    return distinct[0] if distinct else None


def _pooled(recipe: Recipe, index: int, parts: list[Reading]) -> Trials:
    task = recipe.tasks[index]
    slots = range(task.width)
    values = [[x for part in parts for x in part.trials[index][slot]] for slot in slots]
    columns = {
        name: [
            [x for part in parts for x in part.trial_columns[index][name][slot]] for slot in slots
        ]
        for name in task.columns.per_trial
    }
    return Trials(task, values, values, columns)
