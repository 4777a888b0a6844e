"""What a sample data file suggests for a new study file. The user has the last word."""

import os
import re
from collections import Counter
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from monitor.errors import UsageError
from monitor.globs import glob_matches
from monitor.keys import nearest
from monitor.numerals import label_key
from monitor.plan.schema import Plan
from monitor.read.missing import missing_keys
from monitor.read.names import natural_key, wanted
from monitor.read.table import Column, Needs, Unreadable, read_table
from monitor.score.near_misses import PRACTICE
from monitor.score.scoring import read_file
from monitor.text import first_few, fold

_MAX_BYTES = 500_000_000
_MOST_FILES = 5000
_BLANK = missing_keys()
_SUFFIXES = ("csv", "tsv", "txt", "dat", "xlsx", "xlsm", "xls", "ods", "json", "jsonl", "ndjson")
_DATA_FILES = SimpleNamespace(files=tuple(f"*.{suffix}" for suffix in _SUFFIXES), ignore=())

# Column names, likeliest first.
_IDS = (
    r"^(sub|subj|subject|participant|child|infant|baby|listener|s|p)[ _.]?(id|nr|no|num|number)?$",
    r"^id$|^participant.*(id|name)$|prolific|^responseid$|^md5 hash",
)
_TIMES = (r"(^|[ _.])rt$|(response|reaction)[ _.]?time$|latency",)
_ACCURACY = (r"(^|[ _.])(correct|corr|acc|accuracy)$",)
_SCORES = (r"look|sumon", *_TIMES, r"score|value|rating|prop", *_ACCURACY, r"duration|time")
_CHOICES = (r"choice|chose|said|answer", r"correct|success|resp")
_CONDITIONS = (r"^cond", r"trial[ _.]?type|congru", r"cond|type|item|stimul")
_GROUPS = (r"group", r"cond")
_RESPONSE = re.compile(r"(^|[ _.])(keys?|correct|corr|acc)$|resp(onse)?$")
_JSPSYCH = ("trial_type", "stimulus", "plugin_version")  # which say how a screen was shown
_MOST_LEVELS = 6
# Numbers about a session or a person, which are seldom what a study measures.
_BOOKKEEPING = re.compile(
    r"^(progress|status|finished|duration \(in seconds\)|location(lat|long)itude|age|session|date)$"
    r"|^(trial|block|order|list)[ _.]?(n[or]?|num|number|index)?$|^time_|timestamp|^age[ _.]"
)


def data_files(folder: Path) -> list[Path]:
    """The files directly in a folder that may hold data, in natural order; at most 5,000."""
    with os.scandir(folder) as entries:
        found = (e.name for e in entries if wanted(e.name, _DATA_FILES) and e.is_file())
        return [folder / name for name in sorted(islice(found, _MOST_FILES), key=natural_key)]


def is_time(name: str) -> bool:
    """Whether a column is named like a reaction time."""
    return any(re.search(pattern, fold(name)) for pattern in _TIMES)


def _ranked(columns: list[Column], patterns: tuple[str, ...]) -> list[Column]:
    """The columns whose names match, best first."""
    # PsychoPy keeps instructions and practice trials in columns of their own.
    columns = [column for column in columns if "practice" not in fold(column.name)]
    fullest = sorted(columns, key=lambda column: int(column.empty().sum()))
    return [c for pattern in patterns for c in fullest if re.search(pattern, fold(c.name))]


def _first_name(columns: list[Column]) -> str | None:
    return columns[0].name if columns else None


class Sample:
    """One of the lab's files, read in full."""

    def __init__(self, path: Path, sheet: str | None = None, names: tuple[str, ...] = ()) -> None:
        """`names` are those of the columns, for a file with no header."""
        if not path.is_file() or path.stat().st_size > _MAX_BYTES:
            raise UsageError(f"{path}: the sample must be a data file, of at most 500 MB.")
        self.path, self._data = path, path.read_bytes()
        try:
            needs = Needs(all_columns=True, sheet=sheet, names=names)
            table = read_table(self._data, path.name, needs)
        except Unreadable as error:
            raise UsageError(f"{path}: {error}") from None
        if not len(table):
            raise UsageError(f"{path} has no rows. Use the file of a finished session.")
        doubtful = sorted({*table.faults, *table.suspects})
        self._named = table.columns
        if 0 < len(doubtful) < len(table):
            self._named = {key: column.without(doubtful) for key, column in table.columns.items()}
        self._columns = list(self._named.values())
        self._labels: dict[str, list[str]] = {}
        self.names = [column.name for column in self._columns]
        self.sheets = table.sheets
        self.files = f"*{path.suffix}"  # the pattern for files like this one

    def head(self, count: int) -> list[list[str]]:
        """The first rows, with a cell for each of `names`."""
        rows = range(min(count, len(self._columns[0].codes)))
        return [[column.text(row) for column in self._columns] for row in rows]

    def column(self, name: str) -> str:
        """That column's name as the sample spells it."""
        if fold(name) not in self._named:
            meant = nearest(name, self._named)
            hint = f"Did you mean {self._named[meant].name!r}?" if meant else self.listing()
            raise UsageError(f"The sample has no column {name!r}. {hint}")
        return self._named[fold(name)].name

    def matching(self, pattern: str) -> list[str]:
        """The columns that a name, or a pattern with stars, stands for."""
        found = [name for name in self.names if glob_matches(name, pattern, stars_only=True)]
        return found or [self.column(pattern)]

    def listing(self) -> str:
        """The columns, in a sentence."""
        return f"Its columns are {first_few(list(map(repr, self.names)), 60)}."

    def labels(self, name: str) -> list[str]:
        """The labels in a column, commonest first."""
        if name not in self._labels:
            column, counts = self._named[fold(name)], Counter[str]()
            spelling: dict[str | float, str] = {}
            for value, count in zip(column.values, np.bincount(column.codes), strict=False):
                if count and label_key(value) not in _BLANK:
                    counts[spelling.setdefault(label_key(value), value)] += int(count)
            self._labels[name] = [label for label, _ in counts.most_common()]
        return self._labels[name]

    def cells(self, names: list[str]) -> list[str]:
        """The combinations of these columns' labels that occur, joined as in `con_low`."""
        columns = [self._named[fold(name)] for name in names]
        found = np.unique(np.column_stack([column.codes for column in columns]), axis=0).tolist()
        rows = ([c.values[code] for c, code in zip(columns, row, strict=True)] for row in found)
        whole = ("_".join(row) for row in rows if _BLANK.isdisjoint(map(label_key, row)))
        return sorted({fold(cell): cell for cell in whole}.values())

    def filled_together(self, names: list[str]) -> bool:
        """Whether most rows with a number in one of these columns have one in several."""
        filled = np.sum([~np.isnan(self._named[fold(name)].numbers()) for name in names], axis=0)
        return bool(2 * np.count_nonzero(filled > 1) > np.count_nonzero(filled))

    def words(self, name: str) -> list[str]:
        """What stands in a column and is neither a number nor a mark of a missing value."""
        found = self._named[fold(name)].words().values()
        return [word for word in found if label_key(word) not in _BLANK]

    def numeric(self, name: str) -> bool:
        """Whether at least half of a column's different entries are numbers."""
        return 0 < len(self.labels(name)) >= 2 * len(self.words(name))

    def median(self, name: str) -> float:
        """The median of a numeric column."""
        return float(np.nanmedian(self._named[fold(name)].numbers()))

    def is_binary(self, name: str) -> bool:
        """Whether a column holds only 0 and 1, or true and false."""
        found = set(map(label_key, self.labels(name)))
        return bool(found) and found <= {0.0, 1.0}

    def has_gaps(self, name: str) -> bool:
        """Whether some of a column's cells are missing."""
        column = self._named[fold(name)]
        return any(label_key(column.values[code]) in _BLANK for code in np.unique(column.codes))

    def participant(self) -> str | None:
        """The column of ids."""
        return _first_name([c for c in _ranked(self._columns, _IDS) if self.labels(c.name)])

    def is_wide(self, participant: str) -> bool:
        """Whether each of several participants has one row."""
        if fold(participant) not in self._named:
            return participant == "row"
        filled = np.count_nonzero(~self._named[fold(participant)].empty())
        return len(self.labels(participant)) > max(1, 0.9 * filled)

    def varies_within(self, name: str, participant: str) -> bool:
        """Whether some participant has more than one label in this column."""
        column, ids = self._named[fold(name)], self._named.get(fold(participant))
        filled = ~column.empty()
        owners = ids.codes[filled] if ids else np.zeros(np.count_nonzero(filled), np.intp)
        pairs = np.unique(np.column_stack([owners, column.codes[filled]]), axis=0)
        return participant != "row" and len(pairs) > len(np.unique(owners))

    def measures(self, taken: list[str]) -> list[str]:
        """The columns of numbers that vary, but for those that only describe the session."""
        names = (name for name in self.names if name not in taken and self.numeric(name))
        return [n for n in names if len(self.labels(n)) > 1 and not _BOOKKEEPING.search(fold(n))]

    def value(self, taken: list[str], *, times: bool = False) -> str | None:
        """The measure: a column of numbers with a telling name, or the only one that varies."""
        numeric = [c for c in self._columns if c.name not in taken and self.numeric(c.name)]
        measures = self.measures(taken)
        varying = [c for c in numeric if c.name in measures and len(self.labels(c.name)) > 2]
        patterns = (*_TIMES, *_SCORES) if times else _SCORES
        alone = varying if len(varying) == 1 else []
        numeric = [column for column in numeric if not _BOOKKEEPING.search(fold(column.name))]
        return _first_name(_ranked(varying, patterns) + alone + _ranked(numeric, patterns))

    def wide_values(self, taken: list[str]) -> list[str]:
        """The measures of a wide sheet; numbered columns such as `old_1` become `old_*`."""
        names = self.measures(taken)
        stems = Counter(re.sub(r"\d+$", "*", name) for name in names)
        numbered = [stem for stem, count in stems.items() if count > 1]
        if len(numbered) > 1:
            return numbered
        # The conditions of one measure mostly share a word: `look_old` and `look_new`.
        words = {name: set(re.findall(r"[^\W_]+", fold(name))) for name in names}
        alike = [a for a in names if any(words[a] & words[b] for b in names if b != a)]
        return alike or names

    def accuracy(self, taken: list[str]) -> str | None:
        """The column that says whether a response was correct."""
        binary = [c for c in self._columns if c.name not in taken and self.is_binary(c.name)]
        return _first_name(_ranked(binary, _ACCURACY))

    def choice(self, taken: list[str]) -> str | None:
        """The column of a two-way choice."""
        return self._labelled([name for name in self.names if name not in taken], _CHOICES, 1)

    def condition(self, taken: list[str], *, between: bool) -> str | None:
        """The column of conditions, or of groups, of which one file may show just one."""
        if between:
            named = self._labelled([x for x in self.names if x not in taken], _GROUPS, 1)
        else:
            named = self._labelled(self._manipulated(taken), _CONDITIONS, 2)
        ids = taken[0] if taken else "filename"
        fitting = (x for x in self.factors(taken) if self.varies_within(x, ids) != between)
        return named or next((name for name in fitting if len(self.labels(name)) == 2), None)

    def factors(self, taken: list[str]) -> list[str]:
        """The columns of a few words each that may be part of the design."""
        return [name for name in self._manipulated(taken) if not self.numeric(name)]

    def practice(self) -> tuple[str, str] | None:
        """A column and its label for practice trials."""
        few = (name for name in self.names if 2 <= len(self.labels(name)) <= _MOST_LEVELS)
        found = ((name, x) for name in few for x in self.labels(name) if fold(x) in PRACTICE)
        return next(found, None)

    def _manipulated(self, taken: list[str]) -> list[str]:
        """The columns with a few labels, of which two are common in the rows that have a value."""
        measured = [self._named[fold(x)] for x in taken[1:] if x in self.names and self.numeric(x)]
        rows = ~np.isnan(measured[0].numbers()) if measured else slice(None)
        own = _JSPSYCH if "trial_index" in self._named else ()
        found = []
        for key, column in self._named.items():
            few = 2 <= len(self.labels(column.name)) <= _MOST_LEVELS
            if few and column.name not in taken and key not in own and not _RESPONSE.search(key):
                counts = Counter(label_key(column.values[code]) for code in column.codes[rows])
                common = [count for label, count in counts.most_common() if label not in _BLANK]
                if len(common) > 1 and 4 * common[1] >= common[0]:
                    found.append(column.name)
        return found

    def _labelled(self, names: list[str], patterns: tuple[str, ...], least: int) -> str | None:
        few = [self._named[fold(x)] for x in names if least <= len(self.labels(x)) <= _MOST_LEVELS]
        pairs = [column for column in few if len(self.labels(column.name)) == 2]
        return _first_name(_ranked(few, patterns) + (pairs if len(pairs) == 1 else []))

    def trials(self, plan: Plan) -> int | None:
        """The number of trials that most of the sample's participants have under this plan."""
        readings = read_file(plan, "", self.path.name, self._data).readings
        counts = Counter(reading.rows for reading in readings if reading.rows)
        return max(counts, key=lambda rows: (counts[rows], rows), default=None)
