"""Who counts, and which of them make up the look at each n."""

from monitor.study.looks.evidence import Findings, Samples
from monitor.study.state import Participant, StudyState

Stratum = tuple[str | None, str | None]  # group, counterbalancing cell


def counted(state: StudyState) -> list[Participant]:
    """Everyone whose scores count now, overrun included, in order."""
    return [person for person in state.order if person.counts]


class Cohort:
    """The counted participants by stratum, kept up to date at a constant cost for each arrival."""

    def __init__(self, state: StudyState) -> None:
        self.state = state
        self._corrections = -1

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
            self.strata.get((group, cell), []).append(person)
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
        self.size = self._seen = 0
        self._samples, self._sampled = Samples(plan), 0  # the first so many of each stratum

    @property
    def reached(self) -> int:
        """The largest n, in the plan's unit, for which every stratum is full."""
        return min(map(len, self.strata.values())) * len(self._cells)

    def shortage(self, n: int) -> list[tuple[str | None, str | None, int]]:
        """How many each stratum lacks for the look at `n`."""
        quota = n // len(self._cells)
        return [(*key, quota - len(s)) for key, s in self.strata.items() if len(s) < quota]

    def look(self, n: int) -> tuple[list[int], list[int], Findings]:
        """Who joins and who leaves, against the last look, and the evidence at `n`."""
        state, quota = self.state, n // len(self._cells)
        new = [person for each in self.strata.values() for person in each[self._sampled : quota]]
        new.sort(key=lambda person: person.rank or 0)
        serials = [person.serial for person in new]
        left = [] if self._sampled else sorted(state.members.difference(serials))
        self._sampled = quota
        self._samples.add(new)
        joined = [serial for serial in serials if serial not in state.members]
        return joined, left, self._samples.findings()


def reached(state: StudyState) -> int:
    """The n that the counted participants make up, in the plan's unit."""
    cohort = Cohort(state)
    cohort.update()
    return cohort.reached
