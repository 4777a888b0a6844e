"""The rows that a question is about, with their values masked for whoever may not see them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from monitor.output.view import Viewer
from monitor.output.view.values import Concern
from monitor.record.desk import Desk
from monitor.score import excerpt as rows_of
from monitor.study.census import label_name
from monitor.study.state import Participant, Rows
from monitor.text import fold

MASK = "•••"
_BUDGET = 200_000  # bytes read for one list of questions; beyond it, rows are a click away
_LEAST_COST = 16_000  # what even a small file counts as
_LARGEST = 20_000_000  # a page does not read a larger file at all
_MOST_FILES = 6


class Cell(NamedTuple):
    """A cell as it is shown. `marked` if it is faulty or has changed."""

    text: str
    marked: bool
    masked: bool


class Row(NamedTuple):
    """A row under a heading such as "Row 4, added". `marked` if the fault is somewhere in it."""

    heading: str
    marked: bool
    cells: list[Cell]


class Shown(NamedTuple):
    """Some rows of a file, and how many `more` there are."""

    file: str
    header: tuple[str, ...]
    rows: list[Row]
    more: int
    seen: float  # when these rows were read
    counts: bool  # whether the participant's scores come from this file


def _cell(cell: rows_of.Cell, hidden: bool) -> Cell:
    changed = cell.earlier is not None
    if hidden and cell.is_value and not cell.faulty:
        return Cell("changed" if changed else MASK, changed, masked=True)
    text = f"{cell.earlier or '(empty)'} → {cell.text or '(empty)'}" if changed else cell.text
    return Cell(cell.text if hidden else text, cell.faulty or changed, masked=False)


def _fault(person: Participant, rows: Rows) -> tuple[tuple[int, ...], str | None]:
    """The numbers of the faulty rows, and the faulty column."""
    if trouble := rows.reading.trouble:
        return trouble.rows, trouble.column
    for word in rows.reading.words:
        if word.matters and label_name(word) in person.labels:
            return (word.row,), word.column
    return (), None


def _excerpts(desk: Desk, person: Participant, blind: bool, most_bytes: int) -> Iterator[Shown]:
    state, stored = desk.state, desk.ledger.versions.get
    hidden = Viewer(desk.file, state, blind=blind).hidden
    counted = {source[0]: source[1] for source in person.sources}
    for serial, rows in list(person.rows.items())[:_MOST_FILES]:
        file, data = state.files[serial], stored(rows.version)
        if not data or len(data) > most_bytes:
            continue
        place, id = (state.plan, file.site, file.path), rows.reading.id
        faulty, column = _fault(person, rows)
        found = rows_of.Excerpt()
        was_changed = person.blocks_looks and counted.get(serial, rows.version) != rows.version
        if was_changed and not faulty and (before := stored(counted[serial])):
            found = rows_of.changes(*place, before, data, id, state.rulings)
        if not found.rows:
            found = rows_of.excerpt(*place, data, id, faulty, column, state.rulings)
        listed = []
        for row in found.rows:
            cells = row.cells
            if row.number in faulty and column is None:  # values may have slipped into any column
                cells = tuple(cell._replace(is_value=cell.text != id) for cell in cells)
            heading = f"Row {row.number}, {row.change}" if row.change else f"Row {row.number}"
            listed.append(Row(heading, row.number in faulty, [_cell(c, hidden) for c in cells]))
        if listed:
            counts = person.counts and serial in counted
            yield Shown(file.name, found.header, listed, found.more, rows.seen, counts)


def excerpts_of(desk: Desk, id: str, blind: bool) -> list[Shown]:
    """One participant's rows in each of their files; after a correction, those that changed."""
    person = desk.state.participants.get(desk.state.by_key.get(fold(id), 0))
    return list(_excerpts(desk, person, blind, _LARGEST)) if person else []


def excerpts_for(desk: Desk, concerns: Iterable[Concern], blind: bool) -> dict[int, list[Shown]]:
    """The rows of the first participants, by serial number: as many as can be read at once."""
    found, left = {}, _BUDGET
    for concern in concerns:
        person = desk.state.participants.get(concern.participant or 0)
        if not person or concern.cause == "sign_off":
            continue
        sizes = (
            len(desk.ledger.versions.get(rows.version) or b"") for rows in person.rows.values()
        )
        left -= max(sum(sizes), _LEAST_COST)
        if left < 0:
            break
        found[person.serial] = list(_excerpts(desk, person, blind, _BUDGET))
    return found
