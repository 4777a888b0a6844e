"""A file's bytes to each participant's scores, or to the reason why there are none."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from itertools import pairwise

import numpy as np

from monitor.read.header import NoColumn
from monitor.read.missing import quoted
from monitor.read.problems import Problem
from monitor.read.table import Table, Unreadable
from monitor.score.absent_columns import not_in_file
from monitor.score.participants import combine, conclude, give_scores, note_facts
from monitor.score.people import People
from monitor.score.reading import FileReading, Reading, Word
from monitor.score.recipe import NO_RULINGS, Plan, Recipe, Rulings, recipe_for
from monitor.score.sheet import Index, Mask, by_owner, run_starts
from monitor.score.sources import Source, spelt_as
from monitor.score.step import Rows, Series, Task, Trials
from monitor.score.steps.min_trials import TOO_FEW
from monitor.text import fold

__all__ = ["combine", "read_file"]

Passes = Mapping[int, Rows]  # by the first analysis that each pass over the rows serves


def read_file(
    plan: Plan, site: str, path: str, data: bytes, rulings: Rulings = NO_RULINGS
) -> FileReading:
    """Score every participant in a file. Bad input is a `problem`, never an exception."""
    recipe = recipe_for(plan, site)
    try:
        table = recipe.read(path, data, rulings)
        content = _score(recipe, table, path, rulings)
    except NoColumn as failure:
        return FileReading(trouble=not_in_file(recipe, failure))
    except Unreadable as failure:
        problem = failure.problem
        if problem.column and not problem.key:
            problem = replace(problem, key=recipe.key_of(problem.column))
        return FileReading(trouble=problem, unfinished=failure.unfinished)
    if table.others and plan.data.participant.column:
        _hold_elsewhere(recipe, table, path, rulings, content)
    return content


def _hold_elsewhere(
    recipe: Recipe, table: Table, path: str, rulings: Rulings, content: FileReading
) -> None:
    """Hold those whose data are only on a worksheet that is not read, so that nobody is lost."""
    readings = {fold(reading.id): reading for reading in content.readings}
    for title, other in table.others.items():
        text = (
            f"{path}: their rows are on sheet {title!r}, but only the first sheet with the columns "
            "is read. Move the rows there, or name the sheet that counts in data.sheet."
        )
        with suppress(Unreadable):
            for found in filter(_has_data, _score(recipe, other, path, rulings).readings):
                here = readings.get(fold(found.id))
                if here is None or not _has_data(here):
                    problem = Problem("other-sheet", text, key="data.sheet")
                    nothing = (None,) * len(recipe.tasks)
                    readings[fold(found.id)] = Reading(found.id, 0, nothing, trouble=problem)
    content.readings = list(readings.values())


def _has_data(reading: Reading) -> bool:
    return bool(reading.rows or reading.problem or any(reading.scores))


@np.errstate(all="ignore")
def _score(recipe: Recipe, table: Table, path: str, rulings: Rulings) -> FileReading:
    content = FileReading(notes=table.notes)
    if not len(table):
        return content
    people = People(recipe.sheet(table, path), recipe.data.participant)
    unfinished = people.hold_faults()
    passes = {}
    for index in recipe.passes:
        task = recipe.tasks[index]
        passes[index] = rows = Rows(task, people.sheet, people.owners, recipe.taken, rulings)
        for step in task.steps:
            step.on_rows(rows)
    words, content.absent = recipe.labels.compare(passes, people)
    content.readings = readings = _readings(recipe, passes, people, words)
    _hold_doubts(recipe, passes, people, readings)
    _place(recipe, passes, people, readings)
    note_facts(recipe, {index: rows.sheet for index, rows in passes.items()}, people, readings)

    trials = [
        _trials(passes[index], task, people)
        for index, task in zip(recipe.pass_of, recipe.tasks, strict=True)
    ]
    scored = []
    for person, reading in enumerate(readings):
        reading.unfinished = person in unfinished
        if person in people.problems:
            reading.hold(people.problems[person])
        else:
            scored.append([each(person) for each in trials])
            _score_person(recipe, reading, scored[-1], path, content.conditions)
    _name_ignored(recipe, passes[recipe.first], people, readings)
    content.unowned = [problem for _, problem in sorted(people.unowned.items())]
    for index, rows in passes.items():
        prefix = f"{recipe.names[index]}: " if len(passes) > 1 else ""
        tally = _tally(rows, [own[index] for own in scored] if recipe.data.parts == 1 else [])
        content.tally |= {prefix + name: n for name, n in tally.items()}
        content.ignored_labels |= {prefix + name: n for name, n in rows.ignored.items()}
    return content


def _score_person(
    recipe: Recipe, reading: Reading, trials: list[Trials], path: str, conditions: dict[str, int]
) -> None:
    """Give them their scores, and add their trials to the file's count in each condition."""
    first = trials[recipe.first]
    for label, values in zip(first.task.needs.cells, first.raw, strict=False):
        conditions[label] = conditions.get(label, 0) + len(values)
    if recipe.data.parts > 1:
        reading.trials = [each.raw for each in trials]
        if any(each.columns for each in trials):
            reading.trial_columns = [each.columns for each in trials]
    give_scores(recipe, reading, trials, path)
    if recipe.data.parts > 1:  # what one part lacks, another may have
        reading.problem = reading.trouble = None
        return
    reading.dropped |= {rule: count for rule, count in first.dropped.items() if count}
    if not reading.pending:
        conclude(recipe, reading, path)


def _tally(rows: Rows, people: list[Trials]) -> dict[str, int]:
    """What the steps dropped from a file's rows and then from its participants' trials."""
    tally = rows.tally
    for trials in people:
        for rule, count in trials.dropped.items():
            tally[f"dropped by {rule}"] = tally.get(f"dropped by {rule}", 0) + count
    if any(trials.dropped for trials in people):
        tally["trials left"] = sum(len(values) for trials in people for values in trials.values)
    return tally


def _readings(
    recipe: Recipe, passes: Passes, people: People, words: Mapping[int, tuple[Word, ...]]
) -> list[Reading]:
    """Each participant, with what the steps did to their rows."""
    first, count = passes[recipe.first], people.count
    wanted_rows = first.wanted
    counted, filled, wanted = count(first.counted), count(first.filled), count(wanted_rows)
    coded = count(wanted_rows & first.filled)
    unused, uncompared = (
        count(wanted_rows & ~first.used),
        count(first.kept & ~wanted_rows & first.counted),
    )
    dropped = {rule: count(rows) for rule, rows in first.dropped.items()}
    chosen = {name: count(rows) for name, rows in first.chosen.items()}
    sizes = count(people.sheet.everywhere())
    whole_rows = people.whole_rows() if recipe.data.participant.row else None
    fingerprints = _fingerprints(list(passes.values()), people.owners, len(people.ids))
    return [
        Reading(
            id,
            counted[person],
            (None,) * len(recipe.tasks),
            whole_row=whole_rows[person] if whole_rows else None,
            uncoded=not coded[person] and bool(wanted[person] or not filled[person]),
            words=words.get(person, ()),
            unused=unused[person],
            uncompared=uncompared[person],
            dropped={rule: n[person] for rule, n in dropped.items() if n[person]},
            outside=[name for name, met in chosen.items() if not met[person]],
            split=[name for name, met in chosen.items() if 0 < met[person] < sizes[person]],
            fingerprint=fingerprints[person],
        )
        for person, id in enumerate(people.ids)
    ]


def _hold_doubts(recipe: Recipe, passes: Passes, people: People, readings: list[Reading]) -> None:
    """Hold whoever has a doubtful row that matters."""
    used = reduce(np.logical_or, (rows.used for rows in passes.values()))
    if recipe.formulas:  # mean(correct), say, takes in the rows that `keep` leaves out
        used = used | passes[recipe.first].valued
    if people.sheet.table.suspects:
        kept = reduce(np.logical_or, (rows.kept for rows in passes.values()))
        people.hold_suspects(kept, used)
    for rows in passes.values():
        for doubt in (*rows.doubts, *(doubt.among(rows.used) for doubt in rows.doubts_if_used)):
            people.hold(doubt)
    if people.alone:
        return
    needed = recipe.data.trials or _rows_each(passes[recipe.first], people, used)
    complete = {person for person, found in enumerate(readings) if needed and found.rows >= needed}
    people.hold_strays(used, complete)


def _rows_each(first: Rows, people: People, used: Mask) -> int | None:
    """1 if the sheet plainly has a row for each participant, as a survey has."""
    count = len(people.ids)
    if count < 3 or (first.task.needs.cells and first.by_row):
        return None
    strays = np.count_nonzero(used & (people.owners < 0))
    one_each = np.count_nonzero(people.owners >= 0) == count
    return 1 if one_each and 2 * strays < count else None


def _place(recipe: Recipe, passes: Passes, people: People, readings: list[Reading]) -> None:
    """Give each participant their group, counterbalancing cell and place in the order."""
    data, grouping = recipe.data, passes[recipe.pass_of[recipe.grouping]]

    def labels(source: Source, role: str, rows: Rows) -> dict[int, str]:
        sheet = people.sheet if all(map(people.sheet.has, source.columns)) else rows.sheet
        return people.labels(source.read(sheet, role), source.column, rows.used, recipe.no_label)

    groups: dict[int, str] = {}
    if recipe.factors:
        for source in recipe.factor_sources:
            if people.sheet.has(name := source.columns[0]):
                for person, level in labels(source, "group", grouping).items():
                    readings[person].levels[fold(name)] = level
    elif recipe.group:
        groups = labels(recipe.group, "group", grouping)
    elif grouping.groups:
        groups = people.labels(grouping.groups, None, grouping.used, recipe.no_label)
    for person, group in groups.items():
        readings[person].group = spelt_as(group, grouping.task.needs.groups, recipe.group)
    if data.cell:
        for person, cell in labels(data.cell, "cell", passes[recipe.first]).items():
            readings[person].cell = spelt_as(cell, recipe.cells, data.cell)
    if data.order:
        for person, key in people.order(data.order, data.date_order).items():
            readings[person].order = [key]


def _trials(rows: Rows, task: Task, people: People) -> Callable[[int], Trials]:
    """What gives each participant's usable trials in one analysis."""
    width, count = task.width, len(people.ids)
    _, at, slots, values = _joined(rows.series)
    places: Index = slots.astype(np.intp)
    if not people.alone:
        owners = rows.owners[at]
        places = np.where(owners >= 0, owners * width + slots, -1)
    by_place = by_owner(places, values.tolist(), count * width)
    columns = {}
    for name in task.columns.per_trial:
        column = rows.sheet.column(name)
        cells = [column.values[code] for code in column.codes[at].tolist()]
        columns[name] = by_owner(places, cells, count * width)

    def of(person: int) -> Trials:
        own = slice(person * width, (person + 1) * width)
        raw = by_place[own]
        return Trials(task, raw, raw, {name: cells[own] for name, cells in columns.items()})

    return of


def _joined(series: list[Series]) -> Series:
    if len(series) == 1:
        return series[0]
    nothing = Series(None, np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0))
    _, *parts = zip(nothing, *series, strict=True)
    return Series(None, *map(np.concatenate, parts))


def _name_ignored(recipe: Recipe, first: Rows, people: People, readings: list[Reading]) -> None:
    """Too few trials may come of a misspelt label, so the reason names those not in use."""
    if first.ignored and recipe.condition and any(each.rule == TOO_FEW for each in readings):
        labelled = recipe.condition.read(first.sheet, "condition")
        for person, labels in people.having(labelled, first.ignored).items():
            if (reading := readings[person]).rule == TOO_FEW:
                listed = ", ".join(map(quoted, labels[:5]))
                reading.shortfall = f"{reading.shortfall} Not in the contrast: {listed}."


def _fingerprints(found: list[Rows], owners: Index, count: int) -> list[bytes]:
    """For each participant, what their filled-in rows gave, row by row."""
    chosen = reduce(np.logical_or, [each.filled for each in found]) & (owners >= 0)
    series = [column[chosen] for each in found for column in each.fingerprint]
    table = np.empty((len(series[0]), len(series)), np.result_type(*series).newbyteorder("<"))
    for index, column in enumerate(series):
        table[:, index] = column
    if count == 1:
        return [table.tobytes()]
    owners = owners[chosen]
    starts, pieces = run_starts(owners), list[list[bytes]]([] for _ in range(count))
    spans = pairwise([*starts.tolist(), len(owners)])
    for owner, (start, end) in zip(owners[starts].tolist(), spans, strict=True):
        pieces[owner].append(table[start:end].tobytes())
    return list(map(b"".join, pieces))
