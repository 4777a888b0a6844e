"""Rows that may be a mean or a total and not data. They are only ever suspected."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from monitor.read.columns import Column
from monitor.read.header import keys_of
from monitor.read.missing import quoted
from monitor.read.problems import Problem
from monitor.read.verdicts import Body
from monitor.text import fold

_WORDS = re.compile(
    r"\b(?:means?|averages?|avg|totals?|subtotal|sum|median|count|st ?dev|std|deviation|summary|"
    r"overall|all recordings|mittelwerte?|durchschnitt|summe|gesamt|gesamtergebnis|"
    r"standardabweichung|moyennes?|somme|[eé]cart type|promedio|totale|totaal|gemiddelde?|"
    r"medelvärde|gjennomsnitt|gennemsnit|keskiarvo|średnia|průměr|átlag|ortalama|среднее|итого|"
    r"сумма|平均[値值]?|合[計计]|[總总][計计]|標準偏差|标准差|평균|합계)\b"
)
# These are also initials, names and stimuli.
_SHORT_WORDS = re.compile(r"m|mw|mdn?|n|s ?[de]|sem|min|max|minimum|maximum|var|variance|m[eé]dia")
_COUNTER = re.compile(
    r"(?:trial|item|durchgang|versuch|essai|ensayo)[ _.]?(?:#|n[or]?|num|number|index)?|#|n[or]\.?"
)
_DIGITS = re.compile(r"\d+")
_MOST_WORDS = 4  # more make a sentence
_MOST_ROWS = 12  # of summaries below one run of rows
_MOST_UNLABELLED = 2
Positions = NDArray[np.intp]


def label_places(body: Body) -> set[int]:
    """Where a summary's label would stand: among the ids, the trial numbers, or at the left."""
    places = set(_counters(body.keys))
    if not body.needs.numeric:  # the first columns of gaze samples are millions of time stamps
        needed = keys_of(body.needs.columns)
        places.update(at for at, key in enumerate(body.keys[:2]) if key not in needed)
    return places if body.id is None else places | {body.id}


@lru_cache(maxsize=64)
def _counters(keys: tuple[str, ...]) -> list[int]:
    return [at for at, key in enumerate(keys) if _COUNTER.fullmatch(key)][:1]


def suspect_summaries(body: Body, found: dict[int, Column]) -> None:
    """Suspect the rows with a word such as Mean, and those that add up the rows above them."""
    if not body.needs.numeric:
        _suspect_indented(body, [found[at] for at in (0, 1) if at in found])
    for at in sorted(label_places(body)):
        column = found[at]
        words = column.lettered()
        if not words and not column.has_empty:
            continue
        is_id = at == body.id or (body.id is None and _stands_for_ids(body, at, column))
        numbered = all(_DIGITS.search(word) or _summary_word(word, True) for word in words)
        short = is_id or (numbered and any(map(_DIGITS.search, column.values)))
        labels = {word for word in words if _summary_word(word, short)}
        for position in column.rows_where(labels.__contains__) if labels else ():
            _suspect(body, position, column.name, column.text(position), "may be a summary")
        for position in _sums(body, column, is_id, found):
            why = "may be a summary of the rows above it"
            _suspect(body, position, column.name, column.text(position), why)


def _suspect_indented(body: Body, leading: list[Column]) -> None:
    """A summary's label may stand further right, after cells that are left empty."""
    gappy = (column for column in leading if column.has_empty)
    for position in {at for column in gappy for at in column.empty().nonzero()[0].tolist()}:
        row = body.records.row(position)[: len(body.keys)]
        at = next((at for at, cell in enumerate(row) if at != body.id and cell.strip()), 0)
        if at > 1 and body.keys[at] not in keys_of(body.needs.columns):
            label = row[at].strip()
            if _summary_word(label, False):
                _suspect(body, position, body.header.cells[at].strip(), label, "may be a summary")


def _stands_for_ids(body: Body, at: int, column: Column) -> bool:
    """Whether this is the first column of a sheet with a row, but no id, for each participant."""
    filled = int(np.count_nonzero(~column.empty()))
    return at == 0 and body.needs.all_columns and len(column.values) >= filled


@lru_cache(maxsize=4096)
def _summary_word(cell: str, short: bool) -> bool:
    spaced = fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell[:100]))  # GroupMean
    words = re.findall(r"[^\W\d_]+|\d+", spaced)
    if len(words) > _MOST_WORDS:
        return False
    initials = " ".join(re.findall(r"[^\W_]+", spaced.partition("=")[0]))  # N = 24, but not M24
    return bool(_WORDS.search(" ".join(words)) or (short and _SHORT_WORDS.fullmatch(initials)))


def _suspect(body: Body, position: int, column: str, label: str, why: str) -> None:
    name = quoted(column)
    # "P1 Mean" and "P2 Mean" are one kind of row; "Sum" and "Ka Sum" are two.
    kind = quoted(_DIGITS.sub("#", fold(label))) if label else "nothing"
    text = (
        f"{why}, with {quoted(label) if label else 'nothing'} in column {name}. "
        "Remove it, or decide whether such rows are data."
    )
    ruling = f"rows with {kind} in column {fold(name)}"
    body.suspect(position, Problem("summary-row", text, column=column, ruling=ruling))


def _sums(body: Body, labels: Column, is_id: bool, found: dict[int, Column]) -> Iterator[int]:
    """The rows with no number in `labels` of which one sums up the numbered rows above."""
    has_number = [bool(_DIGITS.search(text)) for text in labels.values]
    if all(has_number) or not any(has_number):
        return
    measured = {body.places[key] for key in keys_of(body.needs.values)}
    needed = {body.places[key] for key in keys_of(body.needs.columns)}
    if not measured:  # the value columns are known by a pattern only
        measured = {at for at in body.places.values() if _is_measure(found[at], labels)} - needed
    if not measured:
        return
    values = np.column_stack([found[at].numbers() for at in measured])
    sorting = [found[at] for at in needed - measured if found[at] is not labels]
    rows = np.delete(np.arange(len(body)), list(body.passed))
    rows = rows[~np.isnan(values[rows]).all(axis=1)]
    runs = np.split(rows, np.flatnonzero(np.diff(np.array(has_number)[labels.codes[rows]])) + 1)
    name = fold(labels.name)
    is_numbering = is_id or (_COUNTER.fullmatch(name) and not name.startswith("item"))
    for above, below in pairwise(runs):
        # Many rows with no number are trials of another kind, and some would match by chance.
        few = len(below) <= (_MOST_ROWS if labels.text(below[0]) else _MOST_UNLABELLED)
        numbered = few and len(above) >= 3 and has_number[labels.codes[above[0]]]
        if numbered and (is_numbering or _counts_up(labels, above)):
            groups = ((at, group) for at in below for group in _groups(above, at, sorting))
            # Beside a mean stand an SD and the like, in whatever language.
            if any(_sums_up(values[at], values[group]) for at, group in groups):
                yield from below.tolist()


def _counts_up(labels: Column, rows: Positions) -> bool:
    """Whether the labels of these rows end in a count such as 6, 7, 8, as stimuli seldom do."""
    last = [int(_DIGITS.findall(labels.text(row))[-1][:9]) for row in rows[-_MOST_ROWS:]]
    return all(0 <= after - before <= 1 for before, after in pairwise(last)) and last[0] < last[-1]


def _is_measure(column: Column, labels: Column) -> bool:
    """Whether the column's last cell is a number, as a summary's would be."""
    return column is not labels and not np.isnan(column.numbers()[~labels.empty()][-1])


def _groups(above: Positions, position: int, sorting: list[Column]) -> Iterator[Positions]:
    """The rows that a summary may be of: all, or those of its own participant and condition."""
    yield above
    for column in sorting:
        if column.text(position):
            above = above[column.codes[above] == column.codes[position]]
    yield above


def _sums_up(row: NDArray[np.float64], above: NDArray[np.float64]) -> bool:
    """Whether each value is the sum or the mean of its column, to three digits."""
    for value, column in zip(row, above.T, strict=True):
        column = column[~np.isnan(column)]
        if len(column) < 3 or not np.isclose([column.sum(), column.mean()], value, 5e-3, 0).any():
            return False
    return bool((np.nanmax(above, axis=0) > np.nanmin(above, axis=0)).any())
