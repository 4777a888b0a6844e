"""The summaries and remarks that people write below a table."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from monitor.numerals import number
from monitor.text import fold

Row = Sequence[str]

_WORDS = (
    "means?|averages?|avg|totals?|subtotal|sum|median|count|st\\.? ?dev|std|standard deviation|"
    "summary|overall|end of file|all recordings|mittelwerte?|durchschnitt|summe|gesamt|"
    "gesamtergebnis|standardabweichung|moyennes?|somme|[eé]cart.type|promedio|totale|totaal|"
    "gemiddelde?"
)
SUMMARY = re.compile(rf"(?:.* )?(?:{_WORDS})[:.]?|(?:{_WORDS}):? ?[ (=].*")
# These could be someone's name or initials.
SHORT_SUMMARY = re.compile(
    r"(?:m|mw|n|sd|se|sem|min|max|minimum|maximum|var|variance|m[eé]dia)[:.]?"
)
_MOST_ROWS = 4  # of one statistic, such as a mean for each condition
_SURE, _REPEATED, _SHORT = "a summary", "a summary's word, in several rows", "a short label"


class Footer(NamedTuple):
    """A table's last rows by position, and what is known about the table."""

    tail: Mapping[int, Row]
    skipped: Mapping[int, str]  # position -> what it is; "" if blank
    id: int | None  # the place of the participant column
    needed: Sequence[int]  # the places of the plan's columns
    width: int
    has_remarks: bool  # words alone in the first column cannot be a measurement

    def rows(self) -> Iterator[tuple[int, str | None]]:
        """Each row that is not data, with what it is; None if it could be a participant."""
        block: list[tuple[int, str]] = []
        for position in reversed(list(self.tail)):
            kind = self.skipped[position] if position in self.skipped else self._kind(position)
            if kind is None:
                break
            block.insert(0, (position, kind))
        data = self.tail.get(block[0][0] - 1, ()) if block else ()
        below_gap = below_summary = False
        for index, (position, kind) in enumerate(block):
            if kind in (_REPEATED, _SHORT):
                if not (below_gap or below_summary):
                    continue
                row = self.tail[position]
                beside = takewhile(lambda entry: entry[1], block[index:])
                alone = len({_label(self.tail[p]) for p, _ in beside}) == 1
                if kind == _SHORT and alone and not below_summary and _filled(row) >= _filled(data):
                    if _label(row)[0] == self.id:
                        yield position, None
                    continue
                kind = _SURE
            yield position, kind
            below_gap, below_summary = True, below_summary or kind == _SURE

    def _kind(self, position: int) -> str | None:
        """What a row's own cells suggest; None for data."""
        row = self.tail[position]
        at, label = _label(row)
        if not label:
            return ""
        alone = self.width > 1 and at == 0 and _filled(row) == 1
        if alone and " " in label and self.has_remarks:
            spliced = any(label.count(s) >= self.width - 1 for s in ",;\t")  # another separator
            return None if spliced else "a remark"
        kind = _SURE if SUMMARY.fullmatch(label) else _SHORT
        if kind == _SHORT and not SHORT_SUMMARY.fullmatch(label):
            return None
        others = [fold(r[at]) for p, r in self.tail.items() if p != position and at < len(r)]
        if others.count(label) >= _MOST_ROWS:
            return None
        if at == self.id or alone:
            return kind
        if self.id is not None and "".join(row[self.id :][:1]).strip():
            return None
        if any(number(cell) == number(cell) for cell in others):
            return kind
        # In a column of words that the plan reads, "total" may be a condition.
        if at in self.needed and (
            label in others or (self.id is None and position - 1 not in self.skipped)
        ):
            return None
        return _REPEATED if kind == _SURE and label in others else kind


def _label(row: Row) -> tuple[int, str]:
    """The place and folded text of the first cell that is filled."""
    return next(((at, fold(cell)) for at, cell in enumerate(row) if cell.strip()), (0, ""))


def _filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())
