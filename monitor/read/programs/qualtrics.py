"""Qualtrics: two more header rows, and previews, tests and spam among the responses."""

from monitor.read.missing import quoted
from monitor.read.problems import Problem
from monitor.read.records import Row
from monitor.read.verdicts import Body
from monitor.text import fold

_LABELS = {"responseid": "response id", "startdate": "start date", "enddate": "end date"}
# An export of numeric values has the code in place of the words.
_STATUS_CODES = {
    "1": "survey preview",
    "2": "survey test",
    "8": "spam",
    "9": "survey preview spam",
    "12": "imported spam",
    "17": "offline survey preview",
    "40": "ex spam",
}
_TRYOUTS = {"status": set(_STATUS_CODES.values()), "distributionchannel": {"preview", "test"}}


def wrote(body: Body) -> bool:
    """Whether the header is followed by one of Qualtrics' own."""
    if len(body) > 1 and _is_import_ids(body.records.row(1)):
        return True
    return len(body) > 0 and _is_header(body.records.row(0), body)


def review(body: Body) -> None:
    """Pass over the extra headers, also where downloads were joined, and read status codes."""
    for position in range(len(body)):
        row = body.records.row(position)
        if _is_header(row, body) or (position == 0 and _is_wording(row, body)):
            body.passed[position] = "a Qualtrics header"
        under_header = position == 1 or (position > 1 and _names(body, position - 2) == body.keys)
        if under_header and _is_import_ids(row):  # the wording above it, in whatever language
            body.passed[position - 1] = "a Qualtrics header"
    if "status" in body.keys:
        _suspect(body, "status", _STATUS_CODES)


def suspect_tryouts(body: Body) -> None:
    """Suspect the rows that say in words that they are not responses."""
    for key, words in _TRYOUTS.items():
        if key in body.keys:
            _suspect(body, key, {word: word for word in words})


def _suspect(body: Body, key: str, meanings: dict[str, str]) -> None:
    column = body.column(key)
    for position in column.rows_where(lambda cell: fold(cell) in meanings):
        meaning = quoted(meanings[fold(column.text(position))])
        text = (
            f"may not be a response: its {column.name} is {meaning}. Remove it, or decide "
            "whether such rows are data."
        )
        problem = Problem("preview", text, column=column.name, ruling=f"responses marked {meaning}")
        body.suspect(position, problem)


def _names(body: Body, position: int) -> tuple[str, ...]:
    return tuple(map(fold, body.records.row(position)))


def _is_import_ids(row: Row) -> bool:
    return bool(row) and row[0].lower().startswith(('{"importid"', "{'importid'"))


def _is_header(row: Row, body: Body) -> bool:
    cells = zip(body.keys, row, strict=False)
    return _is_import_ids(row) or any(fold(cell) == _LABELS[k] for k, cell in cells if k in _LABELS)


def _is_wording(row: Row, body: Body) -> bool:
    """Whether a first row lacks the id that every response has."""
    cell = dict(zip(body.keys, row, strict=False)).get("responseid", "R_")
    return not cell.startswith("R_")
