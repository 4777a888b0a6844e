"""What a file says about its participants. These values are stored in the record as JSON."""

from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any, NamedTuple

from monitor.numerals import label_key
from monitor.read.missing import Key
from monitor.read.problems import Problem
from monitor.stats.observations import Trial
from monitor.text import fold


class Score(NamedTuple):
    """One participant in one analysis. A correlation's two values are its `cells`."""

    value: float
    cells: tuple[float, ...] = ()  # the summary of each condition that the analysis needs
    raw: tuple[float, ...] = ()  # the same summaries without any transform, for figures
    trials: tuple[Trial, ...] = ()  # only for a test that needs them


@dataclass(frozen=True, slots=True)
class Word:
    """A label that the plan does not name, in a column that it tests by label."""

    column: str
    word: str  # as written; empty for any mark of a missing value
    matters: bool  # whether one of its rows gives a trial, or would under a named label
    row: int = field(compare=False)  # the first such row, or else the first with the word

    @property
    def key(self) -> tuple[str, Key]:
        """What is the same when another participant has this word."""
        return fold(self.column), label_key(self.word)


class Absent(NamedTuple):
    """A label that the plan looks for in a column, and that no row of a file has."""

    column: str
    label: str


def mark_of(fingerprint: bytes) -> str:
    """A short digest of a participant's rows."""
    return blake2b(fingerprint, digest_size=12).hexdigest()


def scores_from_json(stored: list[Any]) -> tuple[Score | None, ...]:
    """Scores as they come back from JSON."""
    return tuple(_score_from_json(*score) if score else None for score in stored)


def _score_from_json(value: float, cells: Any, raw: Any, trials: Any = ()) -> Score:
    return Score(value, tuple(cells), tuple(raw), tuple(Trial(x, tuple(at)) for x, at in trials))


def _in_both_forms(holder: "Reading | FileReading") -> None:
    """A problem may be given as its sentence or as a typed value; the other follows."""
    if holder.trouble:
        holder.problem = holder.trouble.text
    elif holder.problem:
        holder.trouble = Problem("other", holder.problem)


@dataclass(slots=True)
class Reading:
    """One participant's rows in one file.

    `fingerprint` holds a few numbers for each filled-in row, which say what the row gave (value,
    condition, kept or not). It is not stored; its digest and length are, which is enough to tell
    added rows from changed ones.
    """

    id: str  # as written, without the site; with {row: true} the row's ordinal, from 1
    rows: int = 0  # what counts towards `data.trials`
    scores: tuple[Score | None, ...] = ()  # one for each analysis
    group: str | None = None
    cell: str | None = None
    order: list[float] | None = None  # sort key from data.order
    whole_row: str | None = None  # with {row: true}: a digest of all the row's cells
    levels: dict[str, str] = field(default_factory=dict)  # by folded column, if `group` has several
    facts: dict[str, float | None] = field(default_factory=dict)  # values of formulas, by formula

    # Why they may not count
    uncoded: bool = False  # their value cells are still blank
    finished: bool = False  # `data.finished` is true of them
    shortfall: str | None = None  # why the plan's rules leave a deciding analysis without a score
    rule: str | None = None  # the same in a few words, to count exclusions by
    left_out: dict[str, str] = field(default_factory=dict)  # the same for the others, by index
    problem: str | None = None  # why the rows cannot be read with certainty
    trouble: Problem | None = field(default=None, compare=False)  # the same, with its cause
    unfinished: bool = False  # the problem may only be that rows are still being written
    words: tuple[Word, ...] = ()

    # What the steps did in the first deciding analysis
    usable: int = 0
    unused: int = 0  # rows that no rule drops, but that have no value
    uncompared: int = 0  # those in a condition that the analysis does not use
    dropped: dict[str, int] = field(default_factory=dict)  # rows or trials, by rule
    outside: list[str] = field(default_factory=list)  # columns in which `keep` leaves them no row
    split: list[str] = field(default_factory=list)  # those in which it leaves them some, not all

    # What is kept for later, when the plan has several parts or a formula needs the roster
    trials: Any = None  # values by analysis and condition
    trial_columns: Any = None  # their cells in other columns: by analysis, column and condition
    pending: int = 0  # if a formula or a group waits: how many rows `cells` stands for
    cells: dict[str, list[str]] = field(default_factory=dict)  # just one if they are all the same
    hints: dict[str, str] = field(default_factory=dict)  # a column the file lacks: the nearest

    mark: str = ""
    size: int = 0
    fingerprint: bytes = field(default=b"", compare=False, repr=False)

    def __post_init__(self) -> None:
        _in_both_forms(self)
        if not self.mark:
            self.mark, self.size = mark_of(self.fingerprint), len(self.fingerprint)

    def hold(self, problem: Problem) -> None:
        """Note why they cannot be scored with certainty, unless a reason is known already."""
        if not self.problem:
            self.problem, self.trouble = problem.text, problem

    def leave_out(self, index: int, rule: str) -> None:
        """Note why a reported-only analysis has no score. Copies may share the old dict."""
        self.left_out = self.left_out | {str(index): rule}

    def left_out_for(self, index: int) -> str | None:
        """Why a reported-only analysis has no score, if the release that read them noted it."""
        return self.left_out.get(str(index))

    def extends(self, earlier: "Reading") -> bool:
        """Whether these rows are the earlier ones with more added."""
        start = self.fingerprint[: earlier.size]
        return self.size > earlier.size and mark_of(start) == earlier.mark

    def same_result(self, other: "Reading") -> bool:
        """Whether the two would count alike."""
        return all(getattr(self, name) == getattr(other, name) for name in _RESULT)

    def to_json(self) -> dict[str, Any]:
        """Everything but the id and the fingerprint."""
        stored = {name: value for name in _STORED if (value := getattr(self, name))}
        if self.scores:
            stored["scores"] = [s if s is None or s.trials else s[:3] for s in self.scores]
        if self.words:
            stored["words"] = [[w.column, w.word, w.matters, w.row] for w in self.words]
        if found := self.trouble:
            stored["trouble"] = [found.cause, found.rows, found.column, found.key, found.ruling]
        return stored

    @classmethod
    def from_json(cls, id: str, stored: dict[str, Any]) -> "Reading":
        """The inverse of `to_json`."""
        typed: dict[str, Any] = {"scores": scores_from_json(stored.get("scores", []))}
        if "words" in stored:
            typed["words"] = tuple(Word(*word) for word in stored["words"])
        if "trouble" in stored:
            cause, rows, *rest = stored["trouble"]
            typed["trouble"] = Problem(cause, stored["problem"], tuple(rows), *rest)
        return cls(id, **stored | typed)


_STORED = [name for name in Reading.__slots__ if name not in ("id", "fingerprint")]
_RESULT = ("scores", "group", "cell", "whole_row", "levels", "facts", "cells")


@dataclass(slots=True)
class FileReading:
    """A whole file: its participants in order of first row, or why it cannot be read."""

    readings: list[Reading] = field(default_factory=list)
    problem: str | None = None
    trouble: Problem | None = None  # the same, with its cause
    unfinished: bool = False
    unowned: list[Problem] = field(default_factory=list)  # rows of data that are nobody's
    notes: list[str] = field(default_factory=list)  # rows passed over, in words
    absent: list[Absent] = field(default_factory=list)
    tally: dict[str, int] = field(default_factory=dict)  # rows kept, and dropped by each rule
    ignored_labels: dict[str, int] = field(default_factory=dict)
    conditions: dict[str, int] = field(default_factory=dict)  # trials found, in the first analysis

    def __post_init__(self) -> None:
        _in_both_forms(self)


class RosterRow(NamedTuple):
    """One participant's line on the roster."""

    id: str
    exclude: str | None = None  # the reason; None for an empty cell, "no", "0" and the like
    group: str | None = None
    cell: str | None = None
    order: list[float] | None = None
    problem: str | None = None  # listed twice, or a needed cell is empty or unreadable
    cause: str | None = None  # of the problem
    key: str | None = None  # the study file's key that may be to blame for it
    ready: bool = True
    mark: str = ""  # a digest of all the line's cells, which changes with whatever is typed there
    columns: dict[str, str] = {}  # the cells that formulas and groups need, by folded name
    hints: dict[str, str] = {}  # for such a column that it lacks, its nearest; for "", all it has

    def to_json(self) -> list[Any]:
        """The fields in order."""
        return list(self)

    @classmethod
    def from_json(cls, stored: list[Any]) -> "RosterRow":
        """The inverse of `to_json`."""
        return cls(*stored)
