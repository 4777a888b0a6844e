"""Files that were joined end to end, and whose headers differ."""

from itertools import pairwise

from monitor.read.columns import MAX_CELLS, Unreadable
from monitor.read.header import keys_of, locate
from monitor.read.problems import Problem
from monitor.read.records import RecordList, Row
from monitor.read.verdicts import REPEATED, Body, ragged


def join_tables(body: Body, headers: list[int]) -> Body:
    """The same records, each with its cells moved to the columns that its own header names."""
    rows = [body.records.row(position) for position in range(len(body))]
    headers = sorted({*headers, *(at for at, kind in body.passed.items() if kind == REPEATED)})
    names = dict(zip(body.keys, body.header.cells, strict=True))
    added = {
        key: cell
        for at in headers
        for key, cell in zip(keys_of(tuple(rows[at])), rows[at], strict=True)
        if key and key not in names
    }
    header = body.header._replace(cells=(*body.header.cells, *added.values()))
    if len(rows) * len(header.cells) > MAX_CELLS:
        raise Unreadable("the joined tables have too many cells. Save them as separate files.")
    moved: list[Row] = [[]] * len(rows)
    joined = Body(header, RecordList(moved), body.needs, body.separator, body.head)
    joined.passed |= body.passed | dict.fromkeys(headers, REPEATED)
    joined.faults, joined.suspects = body.faults, body.suspects
    for start, end in pairwise([-1, *headers, len(rows)]):
        own = tuple(rows[start]) if start >= 0 else body.header.cells
        places, problem = _places(own, joined)
        for position in range(start + 1, end):
            row = rows[position]
            cells = [*row[: len(own)], *[""] * (len(own) + 1)]
            moved[position] = [cells[at] for at in places]
            if problem:
                joined.fault(position, problem)
            elif body.separator and len(row) != len(own) and position not in body.fitting:
                joined.fault(position, ragged(len(row), len(own)))
    joined.records, joined.fitting = RecordList(moved), set(range(len(rows)))
    return joined


def _places(own: tuple[str, ...], joined: Body) -> tuple[list[int], Problem | None]:
    """Where each of the joined columns stands under this header, and what the header lacks."""
    first = {key: at for at, key in reversed(list(enumerate(keys_of(own)))) if key}
    places = [first.get(key, len(own)) for key in joined.keys]
    try:
        found = locate(own, joined.needs)
    except Unreadable as failure:
        text = f"is under a second header, in which {failure.reason}"
        return places, Problem(failure.problem.cause, text, column=failure.problem.column)
    for key in found.keys() & joined.places.keys():
        places[joined.places[key]] = found[key]
    return places, None
