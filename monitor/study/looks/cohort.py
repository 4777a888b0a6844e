"""Who counts, which look is due, and who makes it up."""

from collections.abc import Sequence
from typing import NamedTuple

from monitor.plan.stopping import next_look
from monitor.stats.script_run import ScriptJob, ScriptRun
from monitor.study.looks.evidence import Samples
from monitor.study.state import Participant, StudyState

Stratum = tuple[str | None, str | None]  # group, counterbalancing cell


class Due(NamedTuple):
    """The next look, for which enough participants count."""

    n: int
    at_deadline: bool = False


class LookJob(NamedTuple):
    """The scripts to run for a look. Two jobs are equal only if the same data go to each."""

    n: int
    members: tuple[int, ...]
    scripts: tuple[ScriptJob, ...]


def counted(state: StudyState) -> list[Participant]:
    """Everyone whose scores count now, overrun included, in order."""
    return [person for person in state.order if person.counts]


class Cohort:
    """The counted participants by stratum, kept up to date at a constant cost for each arrival.

    Unless it `waits`, looks are taken whatever is unsettled: that is for asking "what if".
    """

    def __init__(self, state: StudyState, *, waits: bool = True) -> None:
        self.state, self.waits = state, waits
        self._corrections, self._seen, self.size = -1, 0, 0
        # What only this process knows about the look that is due:
        self.backlog = False  # it fell due in a backlog ordered by path
        self.finished: tuple[LookJob, Sequence[ScriptRun]] | None = None  # its scripts' answers
        self.rewritten: frozenset[int] = frozenset()  # files that have changed and are not read yet
        self.scan_is_complete = True  # no file at all is waiting to be read
        self.put_off = False  # it waits for one of these two, so another pass is needed

    @classmethod
    def of(cls, state: StudyState) -> "Cohort":
        """The cohort as it is now."""
        cohort = cls(state)
        cohort.update()
        return cohort

    def update(self) -> list[Participant]:
        """Catch up with the state. Returns who is new here: everyone, after a correction."""
        state = self.state
        if self._corrections != state.corrections:
            self._start_afresh()
        new = [person for person in state.order[self._seen :] if person.counts]
        self._seen, self.size = len(state.order), self.size + len(new)
        for person in new:
            group = person.group if self._per_group else None
            cell = person.cell if state.plan.stopping.cells else None
            stratum = self.strata.get((group, cell))
            if stratum is not None and person.serial not in state.late:
                self._places[person.serial] = len(stratum)
                stratum.append(person)
        return new

    def _start_afresh(self) -> None:
        plan = self.state.plan
        self._corrections = self.state.corrections
        self._per_group = plan.stopping.unit == "per-group"
        self._cells = plan.stopping.cells or (None,)
        groups = plan.groups if self._per_group else (None,)
        self.strata: dict[Stratum, list[Participant]] = {
            (group, cell): [] for group in groups for cell in self._cells
        }
        self._places: dict[int, int] = {}  # of each participant in their stratum
        self.size = self._seen = 0
        self._samples, self._sampled = Samples(plan), 0  # the first so many of each stratum

    @property
    def reached(self) -> int:
        """The largest n, in the plan's unit, for which every stratum is full."""
        return min(map(len, self.strata.values())) * len(self._cells)

    def due(self) -> Due | None:
        """The next look on the schedule or, once those are taken, the one at the deadline."""
        state = self.state
        if state.stopped:
            return None
        n = next_look(state.plan.stopping, state.examined)
        if n is not None and n <= self.reached:
            return Due(n)
        return Due(self.reached, at_deadline=True) if state.deadline_passed else None

    def shortage(self, n: int) -> list[tuple[str | None, str | None, int]]:
        """How many each stratum lacks for the look at `n`."""
        quota = n // len(self._cells)
        return [(*key, quota - len(s)) for key, s in self.strata.items() if len(s) < quota]

    def is_member(self, person: Participant, n: int) -> bool:
        """Whether the look at `n` has this participant."""
        return self._places.get(person.serial, n) < n // len(self._cells)

    def members(self, n: int, after: int = 0) -> list[Participant]:
        """Who makes up the look at `n`, in order, leaving out the first `after` of each stratum."""
        quota = n // len(self._cells)
        people = [person for stratum in self.strata.values() for person in stratum[after:quota]]
        return sorted(people, key=lambda person: person.rank or 0)

    def advance(self, n: int) -> tuple[list[int], list[int], Samples]:
        """Move on to the look at `n`: who joins and who leaves, and the members' data."""
        members, new = self.state.members, self.members(n, after=self._sampled)
        serials = [person.serial for person in new]
        left = [] if self._sampled else sorted(members.difference(serials))
        self._sampled = n // len(self._cells)
        self._samples.add(new)
        return [serial for serial in serials if serial not in members], left, self._samples


def reached(state: StudyState) -> int:
    """The n that the counted participants make up, in the plan's unit."""
    return Cohort.of(state).reached
