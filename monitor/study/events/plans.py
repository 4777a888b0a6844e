"""Events in the life of the plan."""

from collections.abc import Sequence

from monitor.plan.schema import Plan
from monitor.study.events.base import Decision, Event, erasable, event_class, recorded
from monitor.study.plans_state import PlanVersion
from monitor.study.state import StudyState


@event_class
class PlanAdopted(Decision):
    """A plan comes into force: `text` as it was written, `canonical` as it is hashed."""

    text: str
    canonical: str
    sha256: str

    def fold(self, state: StudyState) -> None:
        plan = Plan.from_canonical(self.canonical)
        state.plans.append(PlanVersion(self.seq, self.at, self.kind, plan, self.text, self.sha256))
        state.pending_edit = state.failed_look = None
        if state.deadline_passed and state.deadline_passed.day != str(plan.stopping.deadline):
            for serial in state.late:
                state.participants[serial].overrun = False
            state.deadline_passed, state.late = None, set()
        state.corrections += 1
        state.to_review.update(state.participants)


@recorded
class PlanDrafted(PlanAdopted):
    """The study file was read while the plan was not locked yet."""

    kind = "plan_drafted"

    def fold(self, state: StudyState) -> None:
        state.plans.clear()
        super().fold(state)


@recorded
class PlanAmended(PlanAdopted):
    """A person put an edited plan in force."""

    kind = "plan_amended"
    floor: int  # the lowest n of the next look

    def fold(self, state: StudyState) -> None:
        super().fold(state)
        state.floor = self.floor


@recorded
class StudyResumed(PlanAdopted):
    """A person reopened a stopped study."""

    kind = "study_resumed"
    floor: int  # the lowest n of the next look
    repeat_maximum: bool = False  # the look at max_n, which a correction undercut, is taken anew

    def fold(self, state: StudyState) -> None:
        super().fold(state)
        state.floor = self.floor
        state.stopped = state.stop_corrected = False
        state.repeat_maximum, state.testing_is_over = self.repeat_maximum, False
        for person in state.order:
            person.overrun = False


@recorded
class PlanLocked(Decision):
    """The plan was registered, or its first participant counted."""

    kind = "plan_locked"
    sha256: str

    def fold(self, state: StudyState) -> None:
        state.locked = self.at


@recorded
class PlanEditSeen(Event):
    """The study file differs from the locked plan or, with no `sha256`, agrees with it again."""

    kind = "plan_edit_seen"
    sha256: str | None

    def fold(self, state: StudyState) -> None:
        state.pending_edit = self.sha256


@recorded
class Unblinded(Decision):
    """A person chose to see the evidence before the stop."""

    kind = "unblinded"

    def fold(self, state: StudyState) -> None:
        state.unblinded = True


@recorded
class RecordRecovered(Decision):
    """A person chose to go on with a record that had lost decisions, or `afresh` with none.

    With no `by`, seqmon found that a restored record lacks only looks, and went on.
    """

    kind = "record_recovered"
    afresh: bool
    count: int  # of the decisions and stops that were lost, or 0 if looks need not wait
    lost: Sequence[str] = erasable(())  # a sentence for each
    left_out: Sequence[Sequence[str]] = erasable(
        ()
    )  # a salt, and an excluded or erased id's digest

    def fold(self, state: StudyState) -> None:
        state.recovering = state.recovering or self.count > 0


@recorded
class RecoveryEnded(Decision):
    """A person said that the lost decisions have been made again, so that looks can go on."""

    kind = "recovery_ended"

    def fold(self, state: StudyState) -> None:
        state.recovering = False
