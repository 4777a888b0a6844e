"""A file's bytes to each participant's scores, or to the reason why there are none."""

from collections.abc import Sequence
from contextlib import suppress
from functools import reduce
from itertools import pairwise

import numpy as np

from monitor.numerals import label_key
from monitor.plan.schema import Plan
from monitor.read.missing import quoted
from monitor.read.table import Table, Unreadable, read_table
from monitor.score.people import People
from monitor.score.reading import FileReading, Reading, mark_of
from monitor.score.recipe import Recipe, recipe_for
from monitor.score.sheet import Index, Sheet, run_starts
from monitor.score.sources import Labeller
from monitor.score.summaries import give_scores
from monitor.score.trials import Found
from monitor.text import fold


def read_file(plan: Plan, site: str, path: str, data: bytes) -> FileReading:
    """Score every participant in a file. Bad input is a `problem`, never an exception."""
    recipe = recipe_for(plan, site)
    try:
        table = read_table(data, path, recipe.needs)
        content = _score(plan, recipe, table, path)
    except Unreadable as failure:
        return FileReading(problem=failure.reason, unfinished=failure.unfinished)
    if table.others and plan.data.participant.column:
        _hold_elsewhere(plan, recipe, table, path, content)
    return content


def _hold_elsewhere(
    plan: Plan, recipe: Recipe, table: Table, path: str, content: FileReading
) -> None:
    """Hold those whose data are only on a worksheet that is not read, so that nobody is lost."""
    readings = {fold(reading.id): reading for reading in content.readings}
    for title, other in table.others.items():
        reason = (
            f"{path}: their rows are on sheet {title!r}, but only the first sheet with the columns "
            "is read. Move the rows there, or name the sheet that counts in data.sheet."
        )
        with suppress(Unreadable):
            for found in filter(_has_data, _score(plan, recipe, other, path).readings):
                here = readings.get(fold(found.id))
                if here is None or not _has_data(here):
                    nothing = (None,) * len(plan.analyses)
                    readings[fold(found.id)] = Reading(found.id, 0, nothing, problem=reason)
    content.readings = list(readings.values())


def _has_data(reading: Reading) -> bool:
    return bool(reading.rows or reading.problem or any(reading.scores))


@np.errstate(all="ignore")
def _score(plan: Plan, recipe: Recipe, table: Table, path: str) -> FileReading:
    if not len(table):
        return FileReading(notes=table.notes)
    sheet = Sheet(table, path, recipe.missing, recipe.renamed)
    people, data = People(sheet, recipe.participant), recipe.data
    owners, count = people.owners, len(people.ids)
    unfinished = people.hold_faults()
    found = [measure.find(sheet, owners, recipe.taken) for measure in recipe.measures]
    strays = owners < 0
    for each in found:
        for doubt in each.doubts:
            people.hold(doubt)
        people.hold_neighbours(strays & each.used)
    first, groups, cells = found[recipe.first], {}, {}
    if recipe.group:
        groups = people.labels(recipe.group, found[recipe.grouping].used, recipe.no_label)
    if recipe.cell:
        cells = people.labels(recipe.cell, first.used, recipe.no_label)
    order = people.order(data.order, data.date_order) if data.order else {}
    whole_rows = people.whole_rows() if data.participant.row else None
    rows = np.bincount(owners[first.counted] + 1, minlength=count + 1).tolist()[1:]
    values = [
        _by_person(each, owners, count, measure.width)
        for each, measure in zip(found, recipe.measures, strict=True)
    ]

    content = FileReading(notes=table.notes)
    for person, trace in enumerate(_traces(found, owners, count)):
        reading = Reading(
            people.ids[person],
            rows[person],
            group=groups.get(person),
            cell=cells.get(person),
            order=[order[person]] if person in order else None,
            problem=people.problems.get(person),
            unfinished=person in unfinished,
            whole_row=whole_rows[person] if whole_rows else None,
            trace=trace,
        )
        if reading.problem:
            reading.scores = (None,) * len(plan.analyses)
        else:
            trials = [values[measure][person] for measure in recipe.measure_of]
            give_scores(plan, reading, trials, sheet.path)
            if data.parts > 1:  # what one part lacks, another may have
                reading.trials, reading.problem = trials, None
        content.readings.append(reading)
    if first.ignored and (condition := recipe.measures[recipe.first].condition):
        _name_ignored(content.readings, people, condition, first.ignored)
    for title, each in zip(recipe.titles, found, strict=True):
        prefix = f"{title}: " if len(found) > 1 else ""
        for total, counts in ((content.tally, each.tally), (content.ignored_labels, each.ignored)):
            for name, n in counts.items():
                total[prefix + name] = n
    return content


def _name_ignored(
    readings: list[Reading], people: People, condition: Labeller, ignored: dict[str, int]
) -> None:
    """Too few trials may come of a misspelt label, so the reason names those not in use."""
    if any(reading.shortfall for reading in readings):
        for person, labels in people.having(condition, ignored).items():
            if shortfall := readings[person].shortfall:
                listed = ", ".join(map(quoted, labels[:5]))
                readings[person].shortfall = f"{shortfall} Not in the contrast: {listed}."


def _by_person(found: Found, owners: Index, count: int, width: int) -> list[list[list[float]]]:
    """Each participant's trial values in each condition."""
    people: list[list[list[float]]] = [[[] for _ in range(width)] for _ in range(count + 1)]
    for rows, slots, values in found.trials:
        for owner, slot, x in zip(
            owners[rows].tolist(), slots.tolist(), values.tolist(), strict=True
        ):
            people[owner][slot].append(x)  # rows of nobody land in the spare last list
    return people


def _traces(found: list[Found], owners: Index, count: int) -> list[bytes]:
    """For each participant, what their filled-in rows gave, row by row."""
    chosen = reduce(np.logical_or, [each.filled for each in found]) & (owners >= 0)
    series = [column[chosen] for each in found for column in each.trace]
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
        trials = [
            [
                [x for part in readings if part.trials for x in part.trials[index][slot]]
                for slot in range(len(analysis.within) or 1)
            ]
            for index, analysis in enumerate(plan.analyses)
        ]
        give_scores(plan, whole, trials, "This participant's files")
    return whole
