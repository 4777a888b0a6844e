"""What a file says about its participants. These values are stored in the record as JSON."""

from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any, NamedTuple


class Score(NamedTuple):
    """One participant in one analysis. A correlation's two values are its `cells`."""

    value: float
    cells: tuple[float, ...] = ()  # the summary of each contrasted condition
    raw: tuple[float, ...] = ()  # the same summaries without any transform, for figures


def mark_of(fingerprint: bytes) -> str:
    """A short digest of a participant's rows."""
    return blake2b(fingerprint, digest_size=12).hexdigest()


def scores_from_json(stored: list[Any]) -> tuple[Score | None, ...]:
    """Scores as they come back from JSON."""
    return tuple(s and Score(s[0], tuple(s[1]), tuple(s[2])) for s in stored)


@dataclass(slots=True)
class Reading:
    """One participant's rows in one file.

    `fingerprint` holds, for each filled-in row in turn, as many floats, which say what the row
    gave (value, condition, kept or not). It is not stored; its digest and length are, which is
    enough to tell added rows from changed ones.
    """

    id: str  # as written, without the site; with {row: true} the row's ordinal, from 1
    rows: int = 0  # filled-in rows, before keep and drop
    scores: tuple[Score | None, ...] = ()  # one for each analysis
    group: str | None = None
    cell: str | None = None
    order: list[float] | None = None  # sort key from data.order
    shortfall: str | None = None  # why a deciding analysis has too few usable trials
    problem: str | None = None  # why the rows cannot be read with certainty
    unfinished: bool = False  # the problem may only be a row that is still being written
    trials: Any = None  # trial values as JSON, only when the plan has several parts
    whole_row: str | None = None  # with {row: true}: a digest of all the row's cells
    mark: str = ""
    size: int = 0
    fingerprint: bytes = field(default=b"", compare=False, repr=False)

    def __post_init__(self) -> None:
        if not self.mark:
            self.mark, self.size = mark_of(self.fingerprint), len(self.fingerprint)

    def extends(self, earlier: "Reading") -> bool:
        """Whether these rows are the earlier ones with more added."""
        return (
            self.size > earlier.size and mark_of(self.fingerprint[: earlier.size]) == earlier.mark
        )

    def to_json(self) -> dict[str, Any]:
        """Everything but the id and the fingerprint."""
        return {name: value for name in _STORED if (value := getattr(self, name))}

    @classmethod
    def from_json(cls, id: str, stored: dict[str, Any]) -> "Reading":
        """The inverse of `to_json`."""
        reading = cls(id, **stored)
        reading.scores = scores_from_json(stored.get("scores", []))
        return reading


_STORED = [name for name in Reading.__slots__ if name not in ("id", "fingerprint")]


@dataclass(slots=True)
class FileReading:
    """A whole file: its participants in order of first row, or why it cannot be read."""

    readings: list[Reading] = field(default_factory=list)
    problem: str | None = None
    unfinished: bool = False
    notes: list[str] = field(default_factory=list)  # rows passed over, in words
    tally: dict[str, int] = field(default_factory=dict)  # rows kept, and dropped by each rule
    ignored_labels: dict[str, int] = field(default_factory=dict)


class RosterRow(NamedTuple):
    """One participant's line on the roster."""

    id: str
    exclude: str | None = None  # the reason; None for an empty cell, "no", "0" and the like
    group: str | None = None
    cell: str | None = None
    order: list[float] | None = None
    problem: str | None = None  # listed twice, or a needed cell is empty or unreadable
