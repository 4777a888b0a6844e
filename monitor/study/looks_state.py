"""The part of a study's state that its looks and stops make up."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from monitor.study.events.looks import DeadlinePassed, LookFailed, LookWaits, StopUndercut

Ending = Literal["h1", "h0", "max_n", "deadline", "closed"]
WaitCause = Literal["questions", "deadline", "recovery"]  # why a look waits


class Look(NamedTuple):
    """`ln_bf10` and `t` have one entry for each analysis of plan number `plan`."""

    seq: int
    at: float
    n: int
    plan: int  # index into StudyState.plans
    ln_bf10: list[float | None]
    t: list[float | None]
    error: str | None
    extension: int  # stops before it
    outliers: Sequence[Sequence[int]] = ()  # by analysis, if any has some: members left out
    interpreters: Sequence[str] = ()  # of the scripts that were run


class Stop(NamedTuple):
    """A declared stop. `look` is None if a person closed the study, or too few met the deadline."""

    seq: int
    at: float
    outcome: Ending
    n: int
    look: Look | None
    backlog: bool  # it fell inside a backlog ordered by path
    reason: str | None
    at_deadline: bool = False


@dataclass
class LooksState:
    """The looks and stops so far."""

    looks: list[Look] = field(default_factory=list)
    members: set[int] = field(default_factory=set)  # of the latest look
    stops: list[Stop] = field(default_factory=list)
    stopped: bool = False
    undercut: "StopUndercut | None" = None  # while corrected data do not give the stop's outcome
    stop_corrected: bool = False  # one of the stop's members changed, so it is checked again
    floor: int = 0  # the lowest n of the next look
    repeat_maximum: bool = False  # a stop at max_n was undercut, and that look is to be taken anew
    wait: "LookWaits | None" = None
    failed_look: "LookFailed | None" = None  # the latest failure of a look that is still due
    testing_is_over: bool = False  # people were told so, by the maximum or the deadline
    reminded_of: str | None = None  # the deadline of which people were reminded
    deadline_passed: "DeadlinePassed | None" = None
    late: set[int] = field(default_factory=set)  # who count, but missed the deadline
    recovering: bool = False  # lost decisions are being made again, so looks wait

    @property
    def last_n(self) -> int:
        """The n up to which looks have been taken."""
        n = self.looks[-1].n if self.looks else 0
        return n - 1 if self.repeat_maximum else n

    @property
    def examined(self) -> int:
        """The next look is at a scheduled n above this."""
        return max(self.last_n, self.floor - 1)
