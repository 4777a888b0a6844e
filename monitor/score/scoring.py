"""A file's bytes to each participant's scores, or to the reason why there are none."""

from collections.abc import Sequence
from contextlib import suppress
from functools import reduce
from itertools import pairwise

import numpy as np

from monitor.numerals import label_key
from monitor.read.missing import quoted
from monitor.read.table import Table, Unreadable, read_table
from monitor.score.people import People
from monitor.score.reading import FileReading, Reading, Score, mark_of
from monitor.score.recipe import Plan, Recipe, recipe_for
from monitor.score.sheet import Index, Sheet, run_starts
from monitor.score.sources import Source
from monitor.score.step import Excluded, Rows, Task, Trials, Unscorable
from monitor.text import fold


def read_file(plan: Plan, site: str, path: str, data: bytes) -> FileReading:
    """Score every participant in a file. Bad input is a `problem`, never an exception."""
    recipe = recipe_for(plan, site)
    try:
        table = read_table(data, path, recipe.needs)
        content = _score(recipe, table, path)
    except Unreadable as failure:
        return FileReading(problem=failure.reason, unfinished=failure.unfinished)
    if table.others and plan.data.participant.column:
        _hold_elsewhere(recipe, table, path, content)
    return content


def _hold_elsewhere(recipe: Recipe, table: Table, path: str, content: FileReading) -> None:
    """Hold those whose data are only on a worksheet that is not read, so that nobody is lost."""
    readings = {fold(reading.id): reading for reading in content.readings}
    for title, other in table.others.items():
        reason = (
            f"{path}: their rows are on sheet {title!r}, but only the first sheet with the columns "
            "is read. Move the rows there, or name the sheet that counts in data.sheet."
        )
        with suppress(Unreadable):
            for found in filter(_has_data, _score(recipe, other, path).readings):
                here = readings.get(fold(found.id))
                if here is None or not _has_data(here):
                    nothing = (None,) * len(recipe.tasks)
                    readings[fold(found.id)] = Reading(found.id, 0, nothing, problem=reason)
    content.readings = list(readings.values())


def _has_data(reading: Reading) -> bool:
    return bool(reading.rows or reading.problem or any(reading.scores))


@np.errstate(all="ignore")
def _score(recipe: Recipe, table: Table, path: str) -> FileReading:
    content = FileReading(notes=table.notes)
    if not len(table):
        return content
    sheet, data = Sheet(table, path, recipe.missing, recipe.renamed), recipe.data
    people = People(sheet, data.participant)
    owners, count = people.owners, len(people.ids)
    unfinished = people.hold_faults()
    found = {index: _find_trials(recipe, recipe.tasks[index], people) for index in recipe.passes}
    first, groups, cells = found[recipe.first], {}, {}
    if recipe.group:
        groups = people.labels(recipe.group, "group", found[recipe.grouping].used, recipe.no_label)
    if data.cell:
        cells = people.labels(data.cell, "cell", first.used, recipe.no_label)
    order = people.order(data.order, data.date_order) if data.order else {}
    whole_rows = people.whole_rows() if data.participant.row else None
    counted = np.bincount(owners[first.counted] + 1, minlength=count + 1).tolist()[1:]
    values = {index: _by_person(rows, count) for index, rows in found.items()}
    tallies = {index: rows.tally for index, rows in found.items()}

    for person, fingerprint in enumerate(_fingerprints(list(found.values()), owners, count)):
        reading = Reading(
            people.ids[person],
            counted[person],
            (None,) * len(recipe.tasks),
            group=groups.get(person),
            cell=cells.get(person),
            order=[order[person]] if person in order else None,
            problem=people.problems.get(person),
            unfinished=person in unfinished,
            whole_row=whole_rows[person] if whole_rows else None,
            fingerprint=fingerprint,
        )
        if not reading.problem:
            trials = [values[index][person] for index in recipe.pass_of]
            _give_scores(recipe, reading, trials, path, tallies)
            if data.parts > 1:  # what one part lacks, another may have
                reading.trials, reading.problem = trials, None
        content.readings.append(reading)
    if first.ignored and recipe.condition:
        _name_ignored(content.readings, people, recipe.condition, first.ignored)
    for index, rows in found.items():
        prefix = f"{recipe.names[index]}: " if len(found) > 1 else ""
        content.tally |= {prefix + name: n for name, n in rows.tally.items()}
        content.ignored_labels |= {prefix + name: n for name, n in rows.ignored.items()}
    return content


def _find_trials(recipe: Recipe, task: Task, people: People) -> Rows:
    """Take a file's rows through the steps, and hold whoever has a doubtful one that matters."""
    rows = Rows(task, people.sheet, people.owners, recipe.taken)
    for step in task.steps:
        step.on_rows(rows)
    rows.doubts += [doubt.among(rows.used) for doubt in rows.doubts_if_used]
    rows.doubts += [doubt.among(rows.filled) for doubt in rows.doubts_if_filled]
    for doubt in rows.doubts:
        people.hold(doubt)
    people.hold_neighbours((people.owners < 0) & rows.used)
    return rows


def _give_scores(
    recipe: Recipe,
    reading: Reading,
    values: list[list[list[float]]],
    place: str,
    tallies: dict[int, dict[str, int]],
) -> None:
    """Take a participant's trials in each analysis through the steps, and add to the tallies."""
    scores: list[Score | None] = [None] * len(values)
    for index, task in enumerate(recipe.tasks):
        trials = Trials(task, values[index], values[index], tallies.get(index, {}))
        try:
            for step in task.steps:
                step.on_trials(trials)
            scores[index] = Score(trials.score, trials.cells, trials.raw_cells)
        except Unscorable as failure:
            reading.problem = reading.problem or f"{place}: {failure}"
        except Excluded as reason:
            if index in recipe.deciding:
                reading.shortfall = reading.shortfall or str(reason)
    reading.scores = tuple(scores)


def _name_ignored(
    readings: list[Reading], people: People, condition: Source, ignored: dict[str, int]
) -> None:
    """Too few trials may come of a misspelt label, so the reason names those not in use."""
    if any(reading.shortfall for reading in readings):
        for person, labels in people.having(condition, ignored).items():
            if shortfall := readings[person].shortfall:
                listed = ", ".join(map(quoted, labels[:5]))
                readings[person].shortfall = f"{shortfall} Not in the contrast: {listed}."


def _by_person(rows: Rows, count: int) -> list[list[list[float]]]:
    """Each participant's trial values in each condition."""
    owners, width = rows.owners, rows.task.width
    people: list[list[list[float]]] = [[[] for _ in range(width)] for _ in range(count + 1)]
    for _, at, slots, values in rows.series:
        for owner, slot, x in zip(
            owners[at].tolist(), slots.tolist(), values.tolist(), strict=True
        ):
            people[owner][slot].append(x)  # rows of nobody land in the spare last list
    return people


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


def combine(plan: Plan, readings: Sequence[Reading]) -> Reading:
    """One participant's several files as if they were one, in whatever order they came."""
    orders = [part.order for part in readings if part.order]
    troubled = [part for part in readings if part.problem]
    whole = Reading(
        readings[0].id,
        sum(part.rows for part in readings),
        (None,) * len(plan.analyses),
        order=min(orders, default=None),
        problem=troubled[0].problem if troubled else None,
        unfinished=bool(troubled) and all(part.unfinished for part in troubled),
    )
    if len(readings) == 1:
        whole.mark, whole.size = readings[0].mark, readings[0].size
    else:
        whole.mark = mark_of("".join(sorted(part.mark for part in readings)).encode())
        whole.size = sum(part.size for part in readings)
    for role in ("group", "cell"):
        labels = list({label_key(x): x for part in readings if (x := getattr(part, role))}.values())
        setattr(whole, role, labels[0] if labels else None)
        if len(labels) > 1 and not whole.problem:
            whole.problem = (
                f"This participant's files disagree about the {role}: "
                f"{' and '.join(map(quoted, labels))}. Correct one."
            )
    if not whole.problem:
        recipe = recipe_for(plan, "")
        trials = [
            [
                [x for part in readings if part.trials for x in part.trials[index][slot]]
                for slot in range(task.width)
            ]
            for index, task in enumerate(recipe.tasks)
        ]
        _give_scores(recipe, whole, trials, "This participant's files", {})
    return whole
