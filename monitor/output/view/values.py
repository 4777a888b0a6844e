"""What a reader may know of a study, as frozen values. Evidence that is withheld is None.

The fields are also the keys of `status --json`, so renaming one breaks a promise to users.
"""

from dataclasses import dataclass, fields, is_dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class AnalysisEvidence:
    """What one analysis finds. Many kinds of test have no `t`."""

    name: str
    ln_bf10: float | None
    t: float | None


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


@dataclass(frozen=True, slots=True)
class Shortage:
    """How many participants the next look lacks in one group and counterbalancing cell."""

    group: str | None
    cell: str | None
    missing: int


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
class Concern:
    """A file or a participant that someone should look at."""

    name: str
    status: str  # held, check, missing or waiting
    reason: str | None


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
    attention: tuple[Concern, ...]  # the most pressing first
    folder_doubted: bool
    undercut: bool
    undelivered: int
    head: str
    at: float


@dataclass(frozen=True, slots=True)
class OriginalView:
    """What the plan as first locked makes of the current data: a stop, else its last look."""

    unit: str
    stop: StopView | None
    look: LookView | None


def as_json(value: object) -> Any:
    """A view as the dicts and lists that JSON has."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, tuple | list):
        return [as_json(item) for item in value]
    if is_dataclass(value):
        return {field.name: as_json(getattr(value, field.name)) for field in fields(value)}
    return value
