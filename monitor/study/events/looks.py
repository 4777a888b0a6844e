"""Looks, stops and what follows a stop."""

from collections.abc import Sequence

from monitor.study.events.base import Decision, Event, erasable, recorded
from monitor.study.looks_state import Ending, Look, Stop, WaitCause
from monitor.study.state import StudyState


@recorded
class LookTaken(Event):
    """A look. `joined` and `left` are against the look before; the results are by analysis."""

    kind = "look"
    n: int
    joined: list[int]
    left: list[int]
    ln_bf10: list[float | None]
    t: list[float | None]
    error: str | None
    backlog: bool
    outliers: Sequence[Sequence[int]] = ()  # members who were left out, if any analysis has some
    at_deadline: bool = False  # the last look, which is not on the schedule
    interpreters: Sequence[str] = ()  # for each script that was run
    answers: Sequence[str] = erasable(())  # what each of them wrote

    def fold(self, state: StudyState) -> None:
        state.members.difference_update(self.left)
        state.members.update(self.joined)
        for serial in self.joined:
            state.participants[serial].looked = True
        look = Look(
            seq=self.seq,
            at=self.at,
            n=self.n,
            plan=len(state.plans) - 1,
            ln_bf10=self.ln_bf10,
            t=self.t,
            error=self.error,
            extension=len(state.stops),
            outliers=self.outliers,
            interpreters=self.interpreters,
        )
        state.looks.append(look)
        state.wait = state.failed_look = None
        state.repeat_maximum = False


@recorded
class LookWaits(Event):
    """A look is due and cannot be taken until these participants and files are settled."""

    kind = "look_waits"
    n: int
    cause: WaitCause
    participants: list[int]
    files: list[int]
    backlog: bool  # it fell due in a backlog ordered by path

    def fold(self, state: StudyState) -> None:
        state.wait = self


@recorded
class WaitEnded(Event):
    """The look that waited is free to be computed, or is no longer due."""

    kind = "wait_ended"

    def fold(self, state: StudyState) -> None:
        state.wait = None


@recorded
class LookFailed(Event):
    """A script gave no usable answer. The look stays due."""

    kind = "look_failed"
    n: int
    reason: str = erasable("")

    def fold(self, state: StudyState) -> None:
        state.failed_look = self


@recorded
class MaximumReached(Event):
    """Enough participants count for the last look, which cannot be taken yet."""

    kind = "maximum_reached"
    n: int

    def fold(self, state: StudyState) -> None:
        state.testing_is_over = True


@recorded
class TestingReopened(Event):
    """People were told that testing is over, and an exclusion or an amendment has undone that."""

    kind = "testing_reopened"

    def fold(self, state: StudyState) -> None:
        state.testing_is_over = False


@recorded
class DeadlineNear(Event):
    """The reminder that `day`, written as 2027-06-30, is the last day of testing."""

    kind = "deadline_near"
    day: str

    def fold(self, state: StudyState) -> None:
        state.reminded_of = self.day


@recorded
class DeadlinePassed(Event):
    """Testing is over."""

    kind = "deadline_passed"
    day: str
    midnight: float
    watched: bool  # the folder was being scanned at midnight, so it is known who came in time

    def fold(self, state: StudyState) -> None:
        state.deadline_passed, state.testing_is_over = self, True
        state.to_review.update(state.participants)


@recorded
class Stopped(Decision):
    """The last look or the deadline ended the study, or a person closed it."""

    kind = "stopped"
    outcome: Ending
    n: int
    backlog: bool
    at_deadline: bool = False
    by_look: bool = True  # unless closed, or too few came by the deadline

    def fold(self, state: StudyState) -> None:
        look = state.looks[-1] if self.by_look and self.outcome != "closed" else None
        stop = Stop(
            self.seq,
            self.at,
            self.outcome,
            self.n,
            look,
            self.backlog,
            self.reason,
            self.at_deadline,
        )
        state.stops.append(stop)
        state.stopped, state.undercut, state.wait, state.failed_look = True, None, None, None


@recorded
class Overrun(Event):
    """A participant counts, but is not part of the stop. If `late`, they missed the deadline."""

    kind = "overrun"
    participant: int
    late: bool = False

    def fold(self, state: StudyState) -> None:
        state.participants[self.participant].overrun = True
        if self.late:
            state.late.add(self.participant)
            state.corrections += 1


@recorded
class StopUndercut(Event):
    """The stop's members, as corrected, no longer give its outcome, but this one or none."""

    kind = "stop_undercut"
    n: int
    ln_bf10: list[float | None]
    outcome: Ending | None = None

    def fold(self, state: StudyState) -> None:
        state.undercut, state.stop_corrected, state.failed_look = self, False, None


@recorded
class StopUpheld(Event):
    """The stop's members, as corrected, give its outcome: `again`, if it had been undercut."""

    kind = "stop_upheld"
    n: int
    ln_bf10: list[float | None]
    again: bool = True

    def fold(self, state: StudyState) -> None:
        state.undercut, state.stop_corrected, state.failed_look = None, False, None
