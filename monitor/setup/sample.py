"""What a sample data file suggests for a new study file. The user has the last word."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from monitor.errors import UsageError
from monitor.keys import nearest
from monitor.numerals import label_key
from monitor.read.missing import missing_keys
from monitor.read.table import Column, Needs, Unreadable, read_table
from monitor.text import fold

_MAX_BYTES = 500_000_000
_BLANK = missing_keys()

# Column names, likeliest first.
_IDS = (
    r"^(sub|subj|subject|participant|child|infant|baby|s|p)[ _.]?(id|nr|no|num|number)?$",
    r"^id$|^participant.*(id|name)$|^responseid$",
)
_TIMES = (r"look|sumon", r"(^|[ _.])rt$|(response|reaction)[ _.]?time$|latency")
_SCORES = (*_TIMES, r"score|value|rating|prop", r"correct|acc", r"duration|time")
_CHOICES = (r"choice|chose", r"correct|success|response")
_CONDITIONS = (r"^cond", r"trial[ _.]?type|congru", r"cond|type")
_GROUPS = (r"group", r"cond")


def _ranked(columns: list[Column], patterns: tuple[str, ...]) -> list[Column]:
    """The columns whose names match, best first."""
    # PsychoPy keeps instructions and practice trials in columns of their own.
    columns = [column for column in columns if "practice" not in fold(column.name)]
    fullest = sorted(columns, key=lambda column: -int(_filled(column).sum()))
    return [c for pattern in patterns for c in fullest if re.search(pattern, fold(c.name))]


def _filled(column: Column) -> NDArray[np.bool_]:
    return np.array([bool(text) for text in column.values])[column.codes]


def _labels(column: Column) -> list[str]:
    """A column's labels, commonest first."""
    spelling: dict[str | float, str] = {}
    counts: Counter[str] = Counter()
    for value, count in zip(column.values, np.bincount(column.codes), strict=False):
        if count and label_key(value) not in _BLANK:
            counts[spelling.setdefault(label_key(value), value)] += int(count)
    return [label for label, _ in counts.most_common()]


class Sample:
    """One of the lab's files, read in full."""

    def __init__(self, path: Path) -> None:
        if not path.is_file() or path.stat().st_size > _MAX_BYTES:
            raise UsageError(f"{path}: the sample must be a data file, of at most 500 MB.")
        try:
            self._table = read_table(path.read_bytes(), path.name, Needs(all_columns=True))
        except Unreadable as error:
            raise UsageError(f"{path}: {error}") from None
        self._columns = [column for column in self._table.columns.values() if column.name]
        self.names = [column.name for column in self._columns]
        if not len(self._table):
            raise UsageError(f"{path} has no rows. Use the file of a finished session.")

    def column(self, name: str) -> str:
        """That column's name as the sample spells it."""
        if name not in self._table:
            meant = nearest(name, self._table.columns)
            hint = f"Did you mean {self._table[meant].name!r}?" if meant else self.listing()
            raise UsageError(f"The sample has no column {name!r}. {hint}")
        return self._table[name].name

    def listing(self) -> str:
        """The columns, in a sentence."""
        more = ", ..." if len(self.names) > 60 else "."
        return f"Its columns are {', '.join(map(repr, self.names[:60]))}{more}"

    def labels(self, name: str) -> list[str]:
        """The labels in a column, commonest first."""
        return _labels(self._table[name])

    def participant(self) -> str | None:
        """The column of ids."""
        return next((c.name for c in _ranked(self._columns, _IDS) if _labels(c)), None)

    def value(self, taken: list[str]) -> str | None:
        """The measure: a column of numbers with a telling name, or the only one that varies."""
        numeric = [
            column
            for column in self._columns
            if column.name not in taken
            and 2 * sum(isinstance(label_key(x), float) for x in _labels(column))
            >= max(1, len(_labels(column)))
        ]
        varying = [column for column in numeric if len(_labels(column)) > 2]
        found = (
            _ranked(varying, _SCORES)
            + _ranked(numeric, _SCORES)
            + varying[:1] * (len(varying) == 1)
        )
        return found[0].name if found else None

    def choice(self, taken: list[str]) -> str | None:
        """The column of a two-way choice."""
        return self._labelled(taken, _CHOICES, 1)

    def condition(self, taken: list[str], *, between: bool) -> str | None:
        """The column of conditions, or of groups, of which one file may show just one."""
        return self._labelled(taken, *((_GROUPS, 1) if between else (_CONDITIONS, 2)))

    def _labelled(self, taken: list[str], patterns: tuple[str, ...], least: int) -> str | None:
        few = [c for c in self._columns if c.name not in taken and least <= len(_labels(c)) <= 6]
        pairs = [column for column in few if len(_labels(column)) == 2]
        found = _ranked(few, patterns) + (pairs if len(pairs) == 1 else [])
        return found[0].name if found else None

    def trials(self, participant: str, value: str) -> int | None:
        """The commonest number of filled-in rows that a participant has."""
        filled = _filled(self._table[value])
        if participant == "row" or not filled.any():
            return None
        if participant not in self._table:
            return int(filled.sum())
        rows = Counter(self._table[participant].codes[filled].tolist())
        return Counter(rows.values()).most_common(1)[0][0]

    def only_words(self, value: str) -> bool:
        """Whether a column has labels and not one number."""
        return bool(self.words(value)) and bool(np.isnan(self._table[value].numbers()).all())

    def words(self, value: str) -> list[str]:
        """What stands in a column of numbers and is not one."""
        column = self._table[value]
        found = (
            column.values[code] for code in np.unique(column.codes[np.isnan(column.numbers())])
        )
        return [word for word in found if label_key(word) not in _BLANK]
