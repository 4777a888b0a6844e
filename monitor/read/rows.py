"""The one pass that judges the records below a header, in files of any size.

Blank rows and repeats of the header are passed over, and so is what a program is known to put
among its rows. Everything else stays in the table, as data, as a fault or as a suspect.
"""

import re
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from monitor.read import programs
from monitor.read.columns import Column, Table
from monitor.read.header import is_header_like, keys_of
from monitor.read.joined import join_tables
from monitor.read.json_cells import named_columns
from monitor.read.problems import Problem
from monitor.read.records import Row
from monitor.read.summaries import label_places, suspect_summaries
from monitor.read.verdicts import REPEATED, Body, ragged
from monitor.text import fold

_END_MARK = "end of file"  # Gorilla's last row
_UNIT = re.compile(r"|-|%|ms|msec|s|sec|seconds|px|mm|cm|units?|[(\[][^\d()\[\]]{1,15}[)\]]")
_DITTO = re.compile(
    r"""-?(?:["\u201c\u201d\u201e\u2033\u3003]+|''|,,)-?|ditt?o|dto\.?|idem|same|同上"""
)


def judge(body: Body, open_ended: bool = False) -> Table:
    """The table of these records. `open_ended`: the last has no line end."""
    programs.review(body)
    found = body.columns({*body.places.values(), *label_places(body)})
    read = {at: found[at] for at in body.places.values()}
    if headers := _pass_over(body, read):
        return judge(join_tables(body, headers), open_ended)
    open_row = len(body) - 1 if open_ended else None
    if body.separator:
        for position in _misfits(body, open_row):
            _doubt_ragged(body, position)
    _doubt_units(body)
    if body.id is not None:
        _doubt_dittos(body, found[body.id])
        _doubt_nameless_tables(body, found[body.id])
    suspect_summaries(body, found)
    first = body.header.position + 2
    columns = named_columns(body.places, found, body.needs)
    table = body.table(body.header.cells, columns, np.arange(first, first + len(body)))
    table.unfinished = open_row in body.faults and open_row not in body.passed
    return table


def _pass_over(body: Body, read: dict[int, Column]) -> list[int]:
    """Pass over blank rows and repeated headers. Returns the headers that differ."""
    names = {*body.keys, _END_MARK} - {""}
    widths = body.records.widths
    new_width = (widths[1:] != widths[:-1]).nonzero()[0] + 1
    candidates = {*new_width.tolist(), *_empty_rows(read.values())}
    for column in read.values():
        if named := {word for word in column.lettered() if fold(word) in names}:
            candidates.update(column.rows_where(named.__contains__))
    headers = []
    for position in sorted(candidates - body.passed.keys()):
        row = body.records.row(position)
        text = "".join(row).strip()
        if not text:
            body.passed[position] = ""
        elif text.lower() == _END_MARK:
            body.passed[position] = "an end mark"
        elif _trimmed(keys_of(tuple(row))) == _trimmed(body.keys):
            body.passed[position] = REPEATED
        elif is_header_like(row, body.keys, body.needs):
            headers.append(position)
    return headers


def _empty_rows(columns: Iterable[Column]) -> list[int]:
    """The positions at which all these columns are empty."""
    empty: NDArray[np.bool_] | None = None
    for column in columns:
        if not column.has_empty:
            return []
        empty = column.empty() if empty is None else empty & column.empty()
    return [] if empty is None else np.flatnonzero(empty).tolist()


def _trimmed(keys: Row) -> Row:
    """The names up to the last that is not empty."""
    return keys[: max((at + 1 for at, key in enumerate(keys) if key), default=0)]


def _misfits(body: Body, open_row: int | None) -> list[int]:
    """The records with a cell too few or too many.

    Some programs end every row with a separator and not the header, or the other way round.
    That is believed only if no row is like the header.
    """
    widths, width, named = body.records.widths, len(body.keys), len(_trimmed(body.keys))
    odd = widths != width
    if not np.count_nonzero(odd):
        return []
    judged = np.ones(len(body), np.bool_)
    judged[[*body.passed, *body.fitting]] = False
    finished = widths[:open_row][judged[:open_row]]
    counts = np.bincount(finished if len(finished) else widths[judged], minlength=width + 1)
    usual, ends_empty = int(counts.argmax()), body.records.ends_empty()
    # A row may leave out the header's nameless last cells, unless it ends in a separator too.
    odd &= (widths < named) | (widths > width) | ends_empty
    if not counts[width] and usual >= named:
        if usual > width:
            odd = (widths != usual) | ~ends_empty
        else:
            odd &= widths != usual
        if usual > width + 1:
            for position in np.flatnonzero(widths == usual).tolist():
                odd[position] = any(map(str.strip, body.records.row(position)[width:]))
    return list(np.flatnonzero(odd & judged).tolist())


def _doubt_ragged(body: Body, position: int) -> None:
    row, width = body.records.row(position), len(body.keys)
    if len(row) == 1 and _is_remark(row[0], width):
        text = "looks like a remark, not data. Remove it, or decide whether such rows are data."
        body.suspect(position, Problem("remark", text, ruling="remarks on a line of their own"))
    else:
        body.fault(position, ragged(len(row), width))


def _is_remark(cell: str, width: int) -> bool:
    """Whether a cell that is alone in its row is a sentence, not a row with other separators."""
    spliced = any(cell.count(separator) >= width - 1 for separator in ",;\t|")
    return cell.startswith("#") or (bool(re.search(r"[^\W\d]{2}:? \w", cell)) and not spliced)


def _doubt_units(body: Body) -> None:
    if len(body) and all(_UNIT.fullmatch(fold(cell)) for cell in body.records.row(0)):
        text = "looks like a row of units. Remove it, or decide whether such rows are data."
        body.suspect(0, Problem("units", text, ruling="rows of units"))


def _doubt_dittos(body: Body, ids: Column) -> None:
    text = "has a ditto mark in place of an id. Write the id out."
    for position in ids.rows_where(lambda cell: bool(_DITTO.fullmatch(cell.lower()))):
        body.fault(position, Problem("ditto", text, column=ids.name))


def _doubt_nameless_tables(body: Body, ids: Column) -> None:
    """In joined files, a table with no id at all must not pass for its neighbour's."""
    headers = sorted(at for at, kind in body.passed.items() if kind == REPEATED)
    if headers:
        text = "is in a table of its own that has no id. Fill in the id, or remove the table."
        problem, empty = Problem("no-id", text, column=ids.name), ids.empty()
        for above, below in pairwise([-1, *headers, len(body)]):
            if empty[above + 1 : below].all():
                for position in range(above + 1, below):
                    body.suspect(position, problem)
