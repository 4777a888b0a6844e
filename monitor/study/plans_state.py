"""The part of a study's state that its plans make up."""

from dataclasses import dataclass, field
from typing import NamedTuple

from monitor.plan.schema import Plan


class PlanVersion(NamedTuple):
    """A plan as locked, amended or resumed."""

    seq: int
    at: float
    kind: str
    plan: Plan
    text: str
    sha256: str


@dataclass
class PlansState:
    """The plan in force and those before it."""

    plans: list[PlanVersion] = field(default_factory=list)
    locked: float | None = None
    pending_edit: str | None = None  # the hash of an edit that is not in force
    unblinded: bool = False

    @property
    def plan(self) -> Plan:
        """The plan in force."""
        return self.plans[-1].plan
