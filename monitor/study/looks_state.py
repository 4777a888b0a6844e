"""The part of a study's state that its looks and stops make up."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from monitor.study.events.looks import StopUndercut

Ending = Literal["h1", "h0", "max_n", "closed"]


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


class Stop(NamedTuple):
    """A declared stop. `look` is None when a person closed the study."""

    seq: int
    at: float
    outcome: Ending
    n: int
    look: Look | None
    backlog: bool  # it fell inside a backlog ordered by path
    reason: str | None


@dataclass
class LooksState:
    """The looks and stops so far."""

    looks: list[Look] = field(default_factory=list)
    members: set[int] = field(default_factory=set)  # of the latest look
    stops: list[Stop] = field(default_factory=list)
    stopped: bool = False
    undercut: "StopUndercut | None" = None  # while corrected data do not give the stop's outcome
    stop_corrected: bool = False  # one of the stop's members changed, so it is checked again
