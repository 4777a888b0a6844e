"""A file without one participant, to stand in the record for the original after an erasure."""

import csv
import io
from contextlib import suppress

import numpy as np

from monitor.numerals import AMBIGUOUS, Marks, unambiguous
from monitor.read.columns import Column
from monitor.read.table import Table, Unreadable
from monitor.score.people import People
from monitor.score.reading import FileReading
from monitor.score.recipe import NO_RULINGS, Plan, Rulings, recipe_for
from monitor.score.scoring import read_file
from monitor.score.sheet import Index, Mask
from monitor.text import fold


def redact(
    plan: Plan,
    site: str,
    path: str,
    data: bytes,
    id: str,
    first: Plan | None = None,
    rulings: Rulings = NO_RULINGS,
) -> bytes:
    """CSV of the columns that the plan reads, which gives everyone else the same scores.

    Those of the `first` plan are kept too, since reports give its result. Where ids are row
    numbers, a row of NA keeps the place. Raises Unreadable if the file is.
    """
    recipe = recipe_for(plan, site)
    table = recipe.read(path, data, rulings)
    if first and first is not plan and first.data.sheet == plan.data.sheet:
        with suppress(Unreadable):
            earlier = recipe_for(first, site).read(path, data, rulings)
            if np.array_equal(earlier.rows, table.rows):
                table.columns = earlier.columns | table.columns
    theirs = np.zeros(len(table), np.bool_)
    if len(table):
        sheet = recipe.sheet(table, path)
        theirs = _rows_of(People(sheet, plan.data.participant), table, fold(id))
    kept = np.flatnonzero(~theirs)
    cells = [_cells(column, kept, plan.data.decimal) for column in table.columns.values()]
    rows = dict(zip(kept.tolist(), zip(*cells, strict=True), strict=True))

    doubtful = table.faults.keys() | _holding(table, read_file(plan, site, path, data, rulings))
    text = io.StringIO()
    text.write("sep=,\r\n")  # with the byte-order mark, outranks the file's name and the plan
    writer = csv.writer(text)
    writer.writerow([*(column.name for column in table.columns.values()), ""])
    for position in range(len(table)) if plan.data.participant.row else rows:
        # The nameless last cell keeps a row of empty cells from being passed over as blank.
        misfit = ["did not fit"] if position in doubtful and position in rows else []
        writer.writerow([*rows.get(position, ["NA"] * len(cells)), "row", *misfit])
    return text.getvalue().encode("utf-8-sig")


def _holding(table: Table, content: FileReading) -> set[int]:
    """The suspect rows that hold someone. What gave them away may be in a column that goes."""
    problems = [*content.unowned, *(each.trouble for each in content.readings if each.trouble)]
    kinds = {problem.ruling for problem in problems}
    return {row for row, suspect in table.suspects.items() if suspect.ruling in kinds - {None}}


def _rows_of(people: People, table: Table, key: str) -> Mask:
    """Their rows, and those that might be: beside theirs with no id, or slipped and naming them."""
    person = next((i for i, id in enumerate(people.ids) if fold(id) == key), -2)
    theirs: Mask = people.owners == person
    owned, strays = np.flatnonzero(people.owners >= 0), np.flatnonzero(people.owners < 0)
    if theirs.any():
        below = np.searchsorted(owned, strays)
        for beside in (below - 1, below):
            theirs[strays] |= theirs[owned[beside.clip(0, len(owned) - 1)]]
    if not people.source.row:
        counts = np.bincount(people.owners + 1)
        for row in table.faults:
            named = any(fold(column.text(row)) == key for column in table.columns.values())
            odd_id = counts[people.owners[row] + 1] == 1
            theirs[row] |= odd_id and (named or theirs[max(row - 1, 0) : row + 2].any())
    return theirs


def _cells(column: Column, kept: Index, decimal: str | None) -> list[str]:
    """The kept cells. If the rows that are gone showed what `1,234` means, it is spelt out."""
    cells = [column.values[code] for code in column.codes[kept].tolist()]
    if not any(map(AMBIGUOUS.fullmatch, column.values)):
        return cells
    before, after = column.numbers()[kept], Column.of("", cells, Marks(decimal)).numbers()
    for i in np.flatnonzero(np.isfinite(before) & (before != after)).tolist():
        cells[i] = unambiguous(repr(float(before[i])))
    return cells
