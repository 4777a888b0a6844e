"""What a reader may know of a study, as frozen values. Evidence that is withheld is None.

The fields are also the keys of `status --json`, so renaming one breaks a promise to users.
"""

from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any

from monitor.study.commands.base import Command


@dataclass(frozen=True, slots=True)
class AnalysisEvidence:
    """What one analysis finds. Many kinds of test have no `t`."""

    name: str
    ln_bf10: float | None
    t: float | None
    outliers: tuple[str, ...]  # whom it left out


@dataclass(frozen=True, slots=True)
class Evidence:
    """The evidence from `n` participants. `ln_bf10` and `t` are the first deciding analysis's."""

    n: int
    t: float | None
    ln_bf10: float | None
    error: str | None
    analyses: tuple[AnalysisEvidence, ...]

    def ln_bf10_of(self, analysis: str | None) -> float | None:
        """ln BF10 of the named analysis, or else of the first deciding one."""
        if analysis is None:
            return self.ln_bf10
        return next((each.ln_bf10 for each in self.analyses if each.name == analysis), None)


@dataclass(frozen=True, slots=True)
class LookView(Evidence):
    """A look as it was taken, under version `plan` of the plan and after `extension` stops."""

    at: float
    plan: int
    extension: int
    outliers: tuple[str, ...]  # the members whom a deciding analysis left out


@dataclass(frozen=True, slots=True)
class StopView:
    """A declared stop, with the evidence of the analysis that brought it about.

    `outcome` is None for a blind reader. `analysis` is named only if the plan has several.
    """

    n: int
    at: float
    extension: int
    backlog: bool
    outcome: str | None = None
    reason: str | None = None
    ln_bf10: float | None = None
    ln_prior_odds: float = 0.0
    analysis: str | None = None
    direction: str | None = None
    at_deadline: bool = False


@dataclass(frozen=True, slots=True)
class Recheck:
    """What the latest stop's `n` remaining members give after a correction, if not its outcome."""

    n: int
    ln_bf10: float | None
    analysis: str | None
    outcome: str | None  # h1 or h0, if it is beyond a boundary


@dataclass(frozen=True, slots=True)
class Shortage:
    """How many participants the next look lacks in one group and counterbalancing cell."""

    group: str | None
    cell: str | None
    missing: int
    booked: int  # how many for it are booked, or were tested and wait to count

    @property
    def unbooked(self) -> int:
        """How many are still to be booked."""
        return max(0, self.missing - self.booked)


@dataclass(frozen=True, slots=True)
class Stratum:
    """How many participants count in one group and counterbalancing cell."""

    group: str | None
    cell: str | None
    n: int


@dataclass(frozen=True, slots=True)
class PlanView:
    """The plan in force. The boundaries are on ln BF10, with prior odds applied."""

    sha256: str
    version: int
    min_n: int
    step: int
    max_n: int | None
    ln_h0: float | None
    ln_h1: float | None
    ln_prior_odds: float
    locked: float | None
    edited: bool
    deadline: str | None  # the last day of testing, as in 2027-06-30
    deciding: tuple[str, ...]  # the names of the analyses that can stop the study


@dataclass(frozen=True, slots=True)
class ParticipantView:
    """A participant's standing. One who is held may go on counting with earlier scores."""

    id: str
    status: str
    score: float | None
    reason: str | None
    counts: bool
    group: str | None
    cell: str | None
    cause: str | None  # of the standing; see monitor.study.causes
    outlier: bool  # in the first deciding analysis of the sample as it is now

    @property
    def standing(self) -> str:
        """Their status, or "booked" for one who waits only because they are yet to be tested."""
        return "booked" if self.cause == "booked" else self.status

    @property
    def excluded_by_rule(self) -> bool:
        """Whether the plan's rules excluded them for their data, with no word from a person."""
        return self.status == "excluded" and self.cause in ("requirement", "too_few_trials")


@dataclass(frozen=True, slots=True)
class FileView:
    """A file's standing. `own_reason` is false if the reason only repeats a participant's."""

    path: str
    status: str
    reason: str | None
    own_reason: bool


@dataclass(frozen=True, slots=True)
class FaultView:
    """Something that keeps the study from being monitored properly."""

    name: str
    reason: str


@dataclass(frozen=True, slots=True)
class WayView:
    """One way to settle a concern: in words, as a line to type, and as the command itself."""

    label: str
    line: str
    asks: tuple[str, ...]  # the command's fields that a person must fill in, besides the reason
    command: Command = field(metadata={"json": False})


@dataclass(frozen=True, slots=True)
class Concern:
    """A participant, a file or the study itself, held or waiting for something."""

    name: str
    status: str  # held, missing or waiting
    reason: str
    cause: str | None
    ways: tuple[WayView, ...]
    blocks_looks: bool
    in_common: bool  # the concern whose cause is "common_cause" speaks for it
    # A participant's own, where `status` is the question's: one whose id was reused is included.
    standing: str = field(metadata={"json": False})
    participant: int | None = field(metadata={"json": False})  # serial numbers in the state
    file: int | None = field(metadata={"json": False})


@dataclass(frozen=True, slots=True)
class WaitView:
    """Why the look at `n`, which is due, has not been taken, and what has to be settled."""

    n: int
    cause: str
    text: str
    concerns: tuple[Concern, ...]


@dataclass(frozen=True, slots=True)
class Computing:
    """The look at `n` is due from a script. `failure` is why the last attempt gave nothing."""

    n: int
    failure: str | None


@dataclass(frozen=True, slots=True)
class StudyView:
    """A whole study at the time `at`. `labels` names the words for the strength of evidence."""

    study: str
    title: str
    state: str  # collecting or stopped
    blind: bool
    labels: str
    stop: StopView | None
    in_force: StopView | None
    stops: tuple[StopView, ...]
    looks: tuple[LookView, ...]
    current: Evidence
    unit: str  # what n counts: per-group or total
    reached: int
    next_look: int | None
    to_book: tuple[Shortage, ...]
    plan: PlanView
    counts: dict[str, int]  # participants by status
    participants: tuple[ParticipantView, ...]
    files: tuple[FileView, ...]
    faults: tuple[FaultView, ...]
    attention: tuple[Concern, ...]  # what needs a person, the most pressing first
    routine: tuple[Concern, ...]  # what ends in the ordinary course of testing
    notices: tuple[str, ...]  # worth knowing, though they hold nobody
    wait: WaitView | None
    computing: Computing | None
    testing_over: str | None  # "deadline" or "max_n", while only the last look is outstanding
    strata: tuple[Stratum, ...]  # empty if the plan has neither groups nor cells
    folder_doubted: bool
    undercut: bool
    recheck: Recheck | None
    undelivered: int
    arguments: str  # how a command names this study
    seq: int
    head: str
    at: float


@dataclass(frozen=True, slots=True)
class OriginalView:
    """What the plan as first locked makes of the current data: a stop, else its last look."""

    unit: str
    stop: StopView | None
    look: LookView | None
    recomputed: bool = True  # not if that would take a script


def as_json(value: object) -> Any:
    """A view as the dicts and lists that JSON has."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, tuple | list):
        return [as_json(item) for item in value]
    if is_dataclass(value):
        names = (each.name for each in fields(value) if each.metadata.get("json", True))
        return {name: as_json(getattr(value, name)) for name in names}
    return value
