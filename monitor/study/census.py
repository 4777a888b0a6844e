"""What is usual among a study's participants, against which one of them can stand out."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate

from monitor.study.placement import exclusion
from monitor.study.rows import distinct, live_rows
from monitor.study.state import Participant, StudyState

FEWEST = 3  # so many participants must have been read before any of them is compared


class Census:
    """Counts that are kept up to date at a constant cost for each participant who changes."""

    def __init__(self, state: StudyState) -> None:
        self.state = state
        self._trials: dict[int, int] = {}  # by participant
        self._with_trials: dict[int, set[int]] = defaultdict(set)
        self._medians: dict[int, float | None] = {}  # by the number of trials that is left out

    def update(self, serials: Iterable[int]) -> set[int]:
        """Take in these participants as they are now. Returns who else may be judged otherwise."""
        for serial in serials:
            self._count_trials(self.state.participants[serial])
        self._medians.clear()
        short = (n for n in self._with_trials if n < (self._median_without(n) or 0) / 2)
        return {serial for n in short for serial in self._with_trials[n]}

    def _count_trials(self, person: Participant) -> None:
        if before := self._trials.pop(person.serial, None):
            self._with_trials[before].discard(person.serial)
            if not self._with_trials[before]:
                del self._with_trials[before]
        state = self.state
        live = distinct(state, live_rows(state, person))
        if person.accepted:
            trials = person.accepted.rows
        else:
            whole = len(live) == state.plan.data.parts
            trials = sum(rows.reading.rows for rows in live.values()) if whole else 0
        if trials and not exclusion(state.plan, person):
            self._trials[person.serial] = trials
            self._with_trials[trials].add(person.serial)

    def usual_trials(self, person: Participant) -> float | None:
        """The median number of trials of the others, if there are enough of them."""
        return self._median_without(self._trials.get(person.serial, 0))

    def _median_without(self, own: int) -> float | None:
        if own not in self._medians:
            counts = {n: len(people) - (n == own) for n, people in self._with_trials.items()}
            self._medians[own] = _median(counts) if sum(counts.values()) >= FEWEST else None
        return self._medians[own]


def _median(counts: dict[int, int]) -> float:
    """The median of numbers that each occur so many times."""
    numbers = sorted(counts)
    reached = list(accumulate(counts[number] for number in numbers))
    middle = (reached[-1] - 1) // 2, reached[-1] // 2
    return sum(numbers[bisect(reached, place)] for place in middle) / 2
