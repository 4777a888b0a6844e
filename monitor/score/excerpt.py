"""A few of a file's rows, in the columns that the plan reads, for someone who must judge them."""

from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Literal, NamedTuple

import numpy as np

from monitor.globs import glob_matches
from monitor.numerals import label_key
from monitor.read.columns import Unreadable
from monitor.score.formula import parse_formula
from monitor.score.people import People
from monitor.score.recipe import NO_RULINGS, Plan, Recipe, Rulings, recipe_for
from monitor.score.steps.derive import Derive
from monitor.score.steps.keep import KeepAndDrop
from monitor.text import fold

_SHOWN = 12  # rows
_COMPARED = 5000  # rows that are lined up one by one; beyond that, they are compared by position


class Cell(NamedTuple):
    """One cell. Those that are values could give the result away, so a page may mask them."""

    text: str
    is_value: bool
    faulty: bool = False
    earlier: str | None = None  # what it was, if a correction changed it


class Row(NamedTuple):
    """One row, with the number that a spreadsheet shows."""

    number: int
    cells: tuple[Cell, ...]
    change: Literal["", "changed", "added", "removed"] = ""


class Excerpt(NamedTuple):
    """Some rows, and how many `more` there are like them. Empty if the file cannot be read."""

    header: tuple[str, ...] = ()
    rows: tuple[Row, ...] = ()
    more: int = 0


def excerpt(
    plan: Plan,
    site: str,
    path: str,
    data: bytes,
    id: str | None = None,
    rows: Collection[int] = (),
    column: str | None = None,
    rulings: Rulings = NO_RULINGS,
) -> Excerpt:
    """The faulty `rows` and those of the participant that lie nearest; with no fault, their first.

    `id` is as the file has it. The faulty cells are those of these rows in `column`.
    """
    try:
        header, found = _read(recipe_for(plan, site), path, data, id, rows, rulings)
    except Unreadable:
        return Excerpt()
    faults = np.array(sorted(rows)[:_SHOWN] or [0])
    nearest = sorted(found, key=lambda row: int(abs(faults - row.number).min()))[:_SHOWN]
    names = {fold(name) for name in (column, *column.split(", "))} if column else set()
    shown = []
    for row in sorted(nearest):
        faulty = (row.number in rows and fold(name) in names for name in header)
        cells = tuple(x._replace(faulty=bad) for x, bad in zip(row.cells, faulty, strict=True))
        shown.append(Row(row.number, cells))
    return Excerpt(header, tuple(shown), len(found) - len(shown))


def changes(
    plan: Plan, site: str, path: str, old: bytes, new: bytes, id: str, rulings: Rulings = NO_RULINGS
) -> Excerpt:
    """The participant's rows that differ between two versions of a file."""
    recipe = recipe_for(plan, site)
    try:
        earlier_header, before = _read(recipe, path, old, id, (), rulings)
        header, after = _read(recipe, path, new, id, (), rulings)
    except Unreadable:
        return Excerpt()
    places = {fold(name): place for place, name in enumerate(earlier_header)}
    order, blank = [places.get(fold(name)) for name in header], Cell("", is_value=True)
    before = [
        Row(row.number, tuple(blank if at is None else row.cells[at] for at in order))
        for row in before
    ]
    found = list(_differences(before, after))
    return Excerpt(header, tuple(found[:_SHOWN]), max(len(found) - _SHOWN, 0))


def _differences(before: list[Row], after: list[Row]) -> Iterator[Row]:
    old, new = ([tuple(label_key(x.text) for x in row.cells) for row in y] for y in (before, after))
    spans = [(0, len(old), 0, len(new))]
    if max(len(old), len(new)) <= _COMPARED:
        spans = [code[1:] for code in SequenceMatcher(None, old, new).get_opcodes()]
    for start, end, begin, stop in spans:
        for was, now in zip_longest(range(start, end), range(begin, stop)):
            if now is None:
                yield before[was]._replace(change="removed")
            elif was is None:
                yield after[now]._replace(change="added")
            elif old[was] != new[now]:
                cells = zip(before[was].cells, after[now].cells, old[was], new[now], strict=True)
                marked = (b if x == y else b._replace(earlier=a.text) for a, b, x, y in cells)
                yield Row(after[now].number, tuple(marked), "changed")


def _read(
    recipe: Recipe, path: str, data: bytes, id: str | None, rows: Collection[int], rulings: Rulings
) -> tuple[tuple[str, ...], list[Row]]:
    """The columns in use, with the participant's rows and any others numbered in `rows`."""
    table = recipe.read(path, data, rulings)
    chosen = np.isin(table.rows, list(rows))
    if id is not None and len(table):
        people = People(recipe.sheet(table, path), recipe.data.participant)
        theirs = [person for person, own in enumerate(people.ids) if fold(own) == fold(id)]
        chosen |= np.isin(people.owners, theirs)
    needs, labels = recipe.needs, _label_columns(recipe)
    stars = [name for task in recipe.tasks for name in task.columns.in_unit if "*" in name]
    read = set(map(fold, [*needs.columns, *needs.optional]))
    columns = [
        (table[name], name not in labels)
        for name in dict.fromkeys(map(fold, [*table.header, *table.columns]))
        if name in table.columns
        and (name in read or any(glob_matches(name, star, stars_only=True) for star in stars))
    ]
    found = [
        Row(int(table.rows[at]), tuple(Cell(x.text(at), is_value) for x, is_value in columns))
        for at in chosen.nonzero()[0].tolist()
    ]
    return tuple(column.name for column, _ in columns), found


def _label_columns(recipe: Recipe) -> set[str]:
    """The columns that only say whose and what a row is. All the others count as values."""
    labels, values = [*recipe.taken], [*recipe.data.covariates]
    for task in recipe.tasks:
        step, derive = task.step(KeepAndDrop), task.step(Derive)
        rules = [*step.keep.items(), *step.drop.items()]
        labels += [name for name, rule in rules if rule.values]
        labels += task.columns.per_trial
        values += derive.sources([*task.columns.values, *derive.derive])
        values += [name for name, rule in rules if not rule.values]
    for formula in (parse_formula(text) for text, _ in recipe.formulas.values()):
        worded = {name for name, _ in formula.named_labels()}
        values += [name for name in formula.columns if name not in worded]
    return set(map(fold, recipe.local(labels))) - set(map(fold, recipe.local(values)))
