"""What a scoring step is, and the two things that it can work on.

A step first sees a whole file's `Rows`, as arrays. Once every step has, it sees each participant's
`Trials`, which may come from several files.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, compress
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from monitor.keys import Problem, Section
from monitor.numerals import label_key
from monitor.score.sheet import Doubt, Floats, Index, Mask, Sheet, Slots
from monitor.score.transforms import Transform
from monitor.stats.models.kind import Kind

S = TypeVar("S", bound="Step")


class Excluded(Exception):
    """The plan's rules leave this participant without a score. The text says why."""


class Unscorable(Exception):
    """The trials are readable one by one, but give no score together, so someone must look."""


class Columns(NamedTuple):
    """The columns that a step reads."""

    labels: Sequence[str] = ()
    values: Sequence[str] = ()  # they hold the measurements
    numeric: Sequence[str] = ()  # their text is never needed
    in_unit: Sequence[str] = ()  # a site's `factor` converts them
    every: bool = False  # only the file's header can tell which


class Step(Section):
    """One step from rows to scores. Its fields are its keys under `data`, each with a default."""

    follows: ClassVar[str] = ""  # its keys lapse in an analysis that replaces this key

    def applies(self, task: "Task") -> bool:
        """Whether the step has work to do; by default, if one of its keys is set."""
        return any(value != type(self).model_fields[name].default for name, value in self)

    def problems(self, task: "Task") -> Iterator[Problem]:
        """Why the step does not fit an analysis, located among the analysis's keys."""
        yield from ()

    def reads(self, task: "Task") -> Columns:
        """The columns that must be in each file."""
        return Columns()

    def on_rows(self, rows: "Rows") -> None:
        """Act on a file's rows."""

    def on_trials(self, trials: "Trials") -> None:
        """Act on one participant's trials. May raise Excluded or Unscorable."""

    def transforms(self) -> tuple[Transform, ...]:
        """How the step changes the scale of the scores."""
        return ()

    def quantity(self, so_far: str) -> str:
        """The name of what is measured once the step has acted, such as "the mean of rt"."""
        return so_far

    def sentence(self, task: "Task") -> str:
        """What the step does, for `check` and the preregistration, unless `quantity` says it."""
        return ""


class Task:
    """The scoring of one analysis at one site: its steps, and what the analysis needs of them."""

    def __init__(self, steps: Sequence[Step], analysis: Kind, grouped: bool, factor: float) -> None:
        self.all_steps, self.analysis, self.grouped = steps, analysis, grouped
        self.needs = needs = analysis.needs
        self._by_kind: dict[type[Step], Any] = {type(step): step for step in steps}
        self.factor = factor if needs.choice is None else 1.0
        self.width = len(needs.cells) or 1  # the conditions that a participant has trials in
        self.gives_group = bool(needs.groups and not needs.cells and not grouped)
        self.labels = needs.groups if self.gives_group else needs.cells
        self.slots = {label_key(label): i % self.width for i, label in enumerate(self.labels)}
        self.steps = [step for step in steps if step.applies(self)]
        *names, every = zip(*(step.reads(self) for step in self.steps), strict=True)
        labels, values, numeric, in_unit = (list(chain(*each)) for each in names)
        self.columns = Columns(labels, values, numeric, in_unit, any(every))

    def step(self, kind: type[S]) -> S:
        """Another step, for its keys."""
        step: S = self._by_kind[kind]
        return step


class Series(NamedTuple):
    """Usable trials that come from one column, or from a formula or gaze samples."""

    column: str | None
    rows: Index  # each trial's (first) row
    slots: Slots
    values: Floats


class Rows:
    """One file, as the steps of one task work through it. A mask has an entry for each row."""

    def __init__(self, task: Task, sheet: Sheet, owners: Index, taken: frozenset[str]) -> None:
        self.task, self.sheet, self.owners = task, sheet, owners
        self.taken = taken  # the folded names of columns that give ids and labels
        self.kept = sheet.everywhere()
        self.slots: Slots = np.zeros(len(owners), np.int8)  # each row's condition, or -1
        self.by_row = False  # whether the rows' labels, not columns or areas, give the conditions
        self.series: list[Series] = []
        self.used = ~self.kept  # the rows that give a value, or might
        self.filled = self.counted = sheet.everywhere()  # `counted` is towards `data.trials`
        self.fingerprint: list[NDArray[Any]] = []  # what each row gave, to notice corrections
        self.doubts: list[Doubt] = []  # each holds the owners of its rows
        self.doubts_if_used: list[Doubt] = []
        self.doubts_if_filled: list[Doubt] = []
        self.tally: dict[str, int] = {}
        self.ignored: dict[str, int] = {}  # kept rows of each label that the analysis leaves out

    @property
    def wanted(self) -> Mask:
        """The kept rows in the analysis's conditions."""
        return self.kept & (self.slots >= 0) if self.ignored else self.kept

    def keep(self, passed: Mask, rule: str) -> None:
        """Drop the rows that have not passed, and count them under the rule's name."""
        self.tally[f"dropped by {rule}"] = int(np.count_nonzero(self.kept & ~passed))
        self.kept = self.kept & passed

    def doubt_values(self, is_wrong: Callable[[Floats], Mask], fix: str) -> None:
        """Hold the owners of usable trials whose values are wrong."""
        for series in self.series:
            if np.count_nonzero(wrong := is_wrong(series.values)):
                self.doubts.append(self._doubt(series, wrong, fix))

    def _doubt(self, series: Series, wrong: Mask, fix: str) -> Doubt:
        found = dict(zip(series.rows[wrong].tolist(), series.values[wrong].tolist(), strict=True))
        mask, where = ~self.sheet.everywhere(), self.sheet.where
        mask[list(found)] = True
        return Doubt(mask, lambda row: f"{where(row, series.column)}: {found[row]:g} {fix}")


@dataclass(slots=True)
class Trials:
    """One participant's usable trials, as a list for each condition, on their way to a score."""

    task: Task
    raw: list[list[float]]
    values: list[list[float]]  # the same after any transform; replace a list, never change it
    tally: dict[str, int]  # shared by the file's participants
    cells: tuple[float, ...] = ()  # each condition's summary
    raw_cells: tuple[float, ...] = ()
    score: float = 0.0

    def keep(self, passed: Iterable[Iterable[bool]], rule: str) -> None:
        """Drop the trials that have not passed, and count them under the rule's name."""
        flags, before = list(map(list, passed)), sum(map(len, self.raw))
        self.raw, self.values = (
            [list(compress(*pair)) for pair in zip(lists, flags, strict=True)]
            for lists in (self.raw, self.values)
        )
        name = f"dropped by {rule}"
        self.tally[name] = self.tally.get(name, 0) + before - sum(map(len, self.raw))
