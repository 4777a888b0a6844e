"""What is usual among a study's participants, against which one of them can stand out."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import accumulate
from typing import Generic, TypeVar

from monitor.score.reading import Absent, Reading, Word
from monitor.score.recipe import recipe_for
from monitor.study.placement import exclusion
from monitor.study.rows import present_readings
from monitor.study.state import Participant, StudyState

FEWEST = 3  # so many participants must have been read before any of them is compared
K = TypeVar("K", bound=Hashable)


class Owners(Generic[K]):
    """Which participants have each of some things, such as labels."""

    def __init__(self) -> None:
        self.of: dict[K, set[int]] = {}
        self._things: dict[int, set[K]] = defaultdict(set)

    def set(self, serial: int, things: Iterable[K]) -> None:
        """From now on this participant has just these."""
        for thing in self._things.pop(serial, ()):
            self.of[thing].discard(serial)
            if not self.of[thing]:
                del self.of[thing]
        for thing in things:
            self._things[serial].add(thing)
            self.of.setdefault(thing, set()).add(serial)

    def count(self, thing: K) -> int:
        """How many have it."""
        return len(self.of.get(thing, ()))


def label_name(word: Word) -> str:
    """A label and its column, in words that are the same however the label is spelt."""
    column, key = word.key
    shown = f"{key:g}" if isinstance(key, float) else key
    return f"label '{shown}' in {column}" if word.word else f"empty label in {column}"


class Census:
    """Counts that are kept up to date at a constant cost for each participant who changes."""

    def __init__(self, state: StudyState) -> None:
        self.state = state
        self.labels = Owners[str]()  # those that the plan does not name
        self.mattering = Owners[str]()  # the same, where a trial depends on one
        self.words: dict[str, Word] = {}  # an example of each of those
        self.listed = Owners[tuple[str, str]]()  # the roster's cells that formulas test by label
        self._files: set[int] = set()  # those with somebody's rows
        self._absent = Owners[Absent]()  # by file
        self.read: set[int] = set()  # who has rows that `keep` and `drop` do not all leave out
        self._split = Owners[str]()  # the columns in which `keep` takes only some of their rows
        self._trials = Owners[int]()
        self._ranks: tuple[list[int], list[int]] = [], []  # numbers of trials; how many reach each

    def update(self, serials: Iterable[int]) -> set[int]:
        """Take in these participants as they are now. Returns who else may stand out."""
        for serial in serials:
            self._enter(self.state.participants[serial])
        numbers = sorted(self._trials.of)
        self._ranks = numbers, list(accumulate(map(self._trials.count, numbers)))
        usual = self._median_without(numbers[0]) if numbers else None
        short = (p for n in numbers if n < (usual or 0) / 2 for p in self._trials.of[n])
        alone = (p for owners in self.mattering.of.values() if len(owners) == 1 for p in owners)
        return {*alone, *(p for p in short if not self.state.participants[p].looked)}

    def update_files(self, serials: Iterable[int]) -> None:
        """Take in these files as they are now."""
        for file in (self.state.files[serial] for serial in serials):
            if file.members and not file.problem and not file.aside:
                self._files.add(file.serial)
                self._absent.set(file.serial, file.absent)
            else:
                self._files.discard(file.serial)
                self._absent.set(file.serial, ())

    def unseen(self) -> list[Absent]:
        """The plan's labels that no file has."""
        return sorted(label for label, files in self._absent.of.items() if files == self._files)

    def _enter(self, person: Participant) -> None:
        serial, plan = person.serial, self.state.plan
        readings = [r for r in present_readings(self.state, person) if not r.uncoded]
        words = [word for reading in readings for word in reading.words]
        self.labels.set(serial, map(label_name, words))
        mattering = {label_name(word): word for word in words if word.matters}
        self.mattering.set(serial, mattering)
        self.words |= mattering
        cells = person.roster.columns.items() if person.roster else ()
        self.listed.set(serial, (x for x in cells if recipe_for(plan, "").labels.sought(x[0])))
        self._split.set(serial, (column for reading in readings for column in reading.split))
        inside = [reading for reading in readings if not (reading.outside or reading.problem)]
        if inside and (mattering or any(x.usable or x.unused for x in inside)):
            self.read.add(serial)
        else:
            self.read.discard(serial)
        whole = len(inside) == plan.data.parts and not exclusion(plan, person)
        self._trials.set(serial, [sum(reading.rows for reading in inside)] if whole else [])

    @property
    def one_trial_each(self) -> bool:
        """Whether nobody has more than one trial, so that each answer is someone's whole result."""
        return max(self._trials.of, default=1) <= 1

    def is_outsider(self, reading: Reading) -> bool:
        """Whether `keep` leaves out all these rows, by a column that tells whole participants
        apart, as that of the experiment does in a sheet of several."""
        return any(not self._split.count(column) for column in reading.outside)

    def usual_trials(self, person: Participant, own: int) -> float | None:
        """The median number of trials of the others, if there are enough of them."""
        return self._median_without(own if person.serial in self._trials.of.get(own, ()) else None)

    def _median_without(self, own: int | None) -> float | None:
        numbers, reached = self._ranks
        everyone = reached[-1] if reached else 0
        others = everyone if own is None else everyone - 1
        if others < FEWEST:
            return None

        def at(place: int) -> int:
            number = numbers[bisect(reached, place)]
            return number if own is None or number < own else numbers[bisect(reached, place + 1)]

        return (at((others - 1) // 2) + at(others // 2)) / 2
