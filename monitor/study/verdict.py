"""What the rules are asked, and what they answer."""

from dataclasses import dataclass, field
from functools import cached_property

from monitor.score.near_misses import skeleton
from monitor.score.reading import Reading
from monitor.study.state import Rows, Status, StudyState


@dataclass(slots=True)
class Verdict:
    """With `take`, the rows of those files are to become the participant's accepted scores."""

    status: Status
    reason: str | None = None
    counts: bool = False
    alert: bool = False
    conflict: bool = False  # other data have turned up under this id
    clashes: list[int] = field(default_factory=list)
    take: dict[int, Rows] | None = None
    reading: Reading | None = None
    due: float | None = None  # when time alone changes the verdict
    group: str | None = None
    cell: str | None = None


@dataclass
class Moment:
    """A study at one time. `busy` files are being written, so their rows are out of date."""

    state: StudyState
    now: float
    settle: float
    busy: frozenset[int] = frozenset()
    shifted: dict[int, bool] = field(default_factory=dict)  # by file: whether its rows have moved

    @cached_property
    def expected(self) -> dict[tuple[str, ...], str]:
        """The ids on the roster that have no data."""
        people = self.state.participants.values()
        return {skeleton(p.id): p.id for p in people if p.roster and not (p.rows or p.accepted)}
