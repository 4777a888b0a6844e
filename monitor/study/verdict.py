"""What the rules say of one participant."""

from dataclasses import dataclass, field

from monitor.score.reading import Reading
from monitor.study.causes import Cause
from monitor.study.state import Rows, Status


@dataclass(slots=True)
class Verdict:
    """With `take`, the rows of those files are to become the participant's accepted scores.

    `reason` says what was found and what to mend. The decisions that would settle it follow from
    the `cause`, in `questions`.
    """

    status: Status
    reason: str | None = None
    cause: Cause | None = None
    counts: bool = False
    alert: bool = False
    conflict: bool = False  # other data have turned up under this id
    clashes: list[int] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)  # the unnamed labels for which they are held
    rule: str | None = None  # the plan's rule that excludes them, in a few words
    void: bool = False  # their accepted scores are dropped
    take: dict[int, Rows] | None = None
    reading: Reading | None = None
    due: float | None = None  # when time alone changes the verdict
    group: str | None = None
    cell: str | None = None


def held(cause: Cause, reason: str) -> Verdict:
    """Someone must mend or decide something, and is told so."""
    return Verdict("held", reason, cause, alert=True)


def waiting(cause: Cause, reason: str, due: float | None = None) -> Verdict:
    """Nothing is wrong, but they do not count yet."""
    return Verdict("waiting", reason, cause, due=due)
