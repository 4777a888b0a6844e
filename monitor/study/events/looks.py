"""Looks, stops and what follows a stop."""

from monitor.study.events.base import Decision, Event, recorded
from monitor.study.looks_state import Ending, Look, Stop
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

    def fold(self, state: StudyState) -> None:
        state.members.difference_update(self.left)
        state.members.update(self.joined)
        for serial in self.joined:
            state.participants[serial].looked = True
        plan, extension = len(state.plans) - 1, len(state.stops)
        state.looks.append(
            Look(self.seq, self.at, self.n, plan, self.ln_bf10, self.t, self.error, extension)
        )


@recorded
class Stopped(Decision):
    """The last look ended the study, or a person closed it."""

    kind = "stopped"
    outcome: Ending
    n: int
    backlog: bool

    def fold(self, state: StudyState) -> None:
        look = None if self.outcome == "closed" else state.looks[-1]
        stop = Stop(self.seq, self.at, self.outcome, self.n, look, self.backlog, self.reason)
        state.stops.append(stop)
        state.stopped, state.undercut = True, None


@recorded
class Overrun(Event):
    """A participant counts, but is not part of the stop."""

    kind = "overrun"
    participant: int

    def fold(self, state: StudyState) -> None:
        state.participants[self.participant].overrun = True


@recorded
class StopUndercut(Event):
    """The stop's members, as corrected, no longer give its outcome."""

    kind = "stop_undercut"
    n: int
    ln_bf10: list[float | None]

    def fold(self, state: StudyState) -> None:
        state.undercut, state.stop_corrected = self, False


@recorded
class StopUpheld(Event):
    """After a further correction, a stop that was undercut holds again."""

    kind = "stop_upheld"
    n: int
    ln_bf10: list[float | None]

    def fold(self, state: StudyState) -> None:
        state.undercut, state.stop_corrected = None, False
