"""A study at one time, as the rules for standings see it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from monitor.score.near_misses import skeleton
from monitor.study.census import Census
from monitor.study.misspelt import Misspelt
from monitor.study.placement import exclusion
from monitor.study.state import Rows, StudyState


@dataclass
class Moment:
    """What one pass of the rules shares. `busy` files are being written, so are out of date."""

    state: StudyState
    census: Census
    now: float
    settle: float
    busy: frozenset[int] = frozenset()
    plan_doubted: bool = False  # most files are held, a key is to blame, and it can still be edited
    misspelt: Sequence[Misspelt] = ()
    _moved: dict[int, bool] = field(default_factory=dict)

    def due(self, live: dict[int, Rows]) -> float:
        """When these rows will have been unchanged for the settling time."""
        return max(rows.since for rows in live.values()) + self.settle

    def settled(self, live: dict[int, Rows]) -> bool:
        """Whether no more rows are to be expected."""
        return (not self.settle or self.now >= self.due(live)) and self.busy.isdisjoint(live)

    @cached_property
    def expected(self) -> dict[tuple[str, ...], str]:
        """The ids on the roster that have no data, by their skeleton."""
        people = self.state.participants.values()
        return {skeleton(p.id): p.id for p in people if p.roster and not (p.rows or p.accepted)}

    @cached_property
    def anyone_listed(self) -> bool:
        """Whether a roster with a line in it has been read."""
        return any(person.roster for person in self.state.participants.values())

    def rows_moved(self, file: int) -> bool:
        """With ids by row: whether someone who counts from this file now has another row."""
        if file not in self._moved:
            people = (self.state.participants[p] for p in self.state.files[file].members.values())
            self._moved[file] = any(
                p.accepted and p.accepted.whole_row != p.rows[file].reading.whole_row
                for p in people
                if not exclusion(self.state.plan, p)
            )
        return self._moved[file]
