"""What a scoring step is, and the things that it can work on.

A step first sees a whole file's `Rows`, as arrays. Once every step has, it sees each participant's
`Trials`, which may come from several files, and the values of any formulas that it asked for.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, compress
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from monitor.keys import Problem, Section
from monitor.numerals import label_key
from monitor.score.calculate import FormulaSheet
from monitor.score.formula import parse_formula
from monitor.score.sheet import Doubt, Floats, Index, Mask, Sheet, Slots
from monitor.score.sources import Labelled, Source
from monitor.score.transforms import Transform
from monitor.stats.models.kind import Kind
from monitor.stats.observations import Trial
from monitor.stats.reference import Reference
from monitor.text import fold

S = TypeVar("S", bound="Step")
Facts = Mapping[str, float | None]  # one participant's value of each formula; None if it has none


class Excluded(Exception):
    """The plan leaves this participant without a score. `rule` is a short reason to count by."""

    def __init__(self, sentence: str, rule: str = "") -> None:
        super().__init__(sentence)
        self.rule = rule or sentence


class Unscorable(Exception):
    """The cells are readable one by one, but give no score together, so someone must look."""

    def __init__(self, text: str, key: str | None = None) -> None:
        super().__init__(text)
        self.key = key  # of the study file, if it may be to blame


class LabelTest(NamedTuple):
    """Labels that a step looks for. Any other word in the same place may be a slip for one."""

    source: Source
    labels: Sequence[str]
    numbers: bool = True  # whether a number there may be one
    blanks: bool = True  # and an empty cell

    @classmethod
    def of_formulas(cls, formulas: Iterable[str]) -> list["LabelTest"]:
        """The comparisons of columns with quoted text."""
        pairs = (pair for text in formulas for pair in parse_formula(text).named_labels())
        return [cls(Source(column=column), [label], blanks=False) for column, label in pairs]


class Columns(NamedTuple):
    """The columns that a step reads."""

    labels: Sequence[str] = ()
    values: Sequence[str] = ()  # they hold the measurements
    numeric: Sequence[str] = ()  # their text is never needed
    in_unit: Sequence[str] = ()  # a site's `factor` converts them
    per_trial: Sequence[str] = ()  # their cells go with each trial, in `Trials.columns`
    tests: Sequence[LabelTest] = ()
    formulas: Sequence[str] = ()  # worked out for each participant, with the roster, for `on_facts`
    every: bool = False  # only the file's header can tell which

    @classmethod
    def joined(cls, several: Sequence["Columns"]) -> "Columns":
        """What several steps read between them."""
        lists: dict[str, Any] = {
            name: [item for each in several for item in getattr(each, name)]
            for name in cls._fields
            if name != "every"
        }
        return cls(**lists, every=any(each.every for each in several))


class Step(Section):
    """One step from rows to scores. Its fields are its study-file keys, each with a default."""

    section: ClassVar[str] = "data"  # where its keys are: under `data`, or in an `analysis`
    follows: ClassVar[str] = ""  # its keys lapse in an analysis that replaces this key
    without: ClassVar[str] = ""  # what is said of an analysis that goes without it, if anything

    # How it fits the plan

    def applies(self, task: "Task") -> bool:
        """Whether the step has work to do; by default, if one of its keys is set."""
        return any(value != type(self).model_fields[name].default for name, value in self)

    def problems(self, task: "Task") -> Iterator[Problem]:
        """Why the step does not fit an analysis, located among the analysis's keys."""
        yield from ()

    def reads(self, task: "Task") -> Columns:
        """The columns that it needs."""
        return Columns()

    def conditions(self) -> tuple[str, ...]:
        """The conditions that it needs a summary in, in place of those that the test names."""
        return ()

    def transforms(self) -> tuple[Transform, ...]:
        """How the step changes the scale of the scores."""
        return ()

    # What it does

    def on_rows(self, rows: "Rows") -> None:
        """Act on a file's rows."""

    def on_trials(self, trials: "Trials") -> None:
        """Act on one participant's trials. May raise Excluded or Unscorable."""

    def on_facts(self, facts: Facts, task: "Task") -> None:
        """Judge one participant by its formulas. May raise Excluded or Unscorable."""

    # Its words, in the manner of monitor.score.formula_text

    def quantity(self, so_far: str) -> str:
        """The name of what is measured once the step has acted, such as: the mean of “rt”."""
        return so_far

    def sentence(self, task: "Task") -> str:
        """What the step does, for `check` and the preregistration, unless `quantity` says it."""
        return ""

    def reasons(self) -> dict[str, str]:
        """For each rule by which it drops rows or trials, what is true of those."""
        return {}

    def references(self) -> tuple[Reference, ...]:
        """The works that its sentence cites."""
        return ()

    def advice(self, task: "Task") -> str:
        """A remark for `check`, where the keys are allowed but seldom what is meant."""
        return ""


class Task:
    """The scoring of one analysis at one site: its steps, and what the analysis needs of them."""

    def __init__(self, steps: Sequence[Step], analysis: Kind, grouped: bool, factor: float) -> None:
        self.all_steps, self.analysis, self.grouped = steps, analysis, grouped
        self._by_kind: dict[type[Step], Any] = {type(step): step for step in steps}
        cells = tuple(chain.from_iterable(step.conditions() for step in steps))
        self.needs = needs = replace(analysis.needs, cells=cells or analysis.needs.cells)
        self.factor = factor if needs.choice is None else 1.0
        self.width = len(needs.cells) or 1  # the conditions that a participant has trials in
        self.gives_group = bool(needs.groups and not needs.cells and not grouped)
        self.labels = needs.groups if self.gives_group else needs.cells
        self.slots = {label_key(label): i % self.width for i, label in enumerate(self.labels)}
        self.steps = [step for step in steps if step.applies(self)]
        self.columns = Columns.joined([step.reads(self) for step in self.steps])
        in_unit = () if self.factor == 1 else self.columns.in_unit
        self.factors = dict.fromkeys(map(fold, in_unit), self.factor)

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
    """One file, as the steps of one task work through it. A mask has an entry for each row.

    Masks may be shared, so a step replaces one and never changes it.
    """

    def __init__(
        self,
        task: Task,
        sheet: Sheet,
        owners: Index,
        taken: frozenset[str],
        rulings: Mapping[str, bool],
    ) -> None:
        self.task, self.owners = task, owners
        self.sheet = FormulaSheet(sheet.plain, owners, {}, task.factors)
        self.taken = taken  # the folded names of columns that give ids and labels
        self.rulings = rulings  # for each kind of doubtful row: whether such rows are data
        self.kept = everywhere = sheet.everywhere()
        self.slots: Slots = np.zeros(sheet.size, np.int8)  # each row's condition, or -1
        self.by_row = False  # whether the rows' labels, not columns or areas, give the conditions
        self.groups: Labelled | None = None  # each row's group, where its filled column gives it
        self.series: list[Series] = []
        self.used = sheet.nowhere()  # the rows that give a trial, or might
        self.valued = everywhere  # those that have a value, kept or not
        self.filled = everywhere  # those with anything in a value's place, if only "NA"
        self.counted = everywhere  # towards `data.trials`
        self.fingerprint: list[NDArray[Any]] = []  # what each row gave, to notice corrections
        self.doubts: list[Doubt] = []  # each holds the owners of its rows
        self.doubts_if_used: list[Doubt] = []
        self.passed: list[tuple[Mask, frozenset[str]]] = []  # each test, and see `keep`
        self.chosen: dict[str, Mask] = {}  # by column: the rows whose label `data.keep` asks for
        self.dropped: dict[str, Mask] = {}  # by the first rule that drops them
        self.tally: dict[str, int] = {}
        self.ignored: dict[str, int] = {}  # kept rows of each label that the analysis leaves out

    @property
    def wanted(self) -> Mask:
        """The kept rows in the analysis's conditions."""
        return self.kept & (self.slots >= 0) if self.by_row else self.kept

    def keep(self, passed: Mask, rule: str, label_columns: frozenset[str] = frozenset()) -> None:
        """Drop the rows that have not passed, and count them under the rule's name.

        A mistyped label in one of the `label_columns` (folded names) would fail this test.
        """
        self.dropped[rule] = dropped = self.kept & ~passed
        self.tally[f"dropped by {rule}"] = int(np.count_nonzero(dropped))
        self.passed.append((passed, label_columns))
        self.kept = self.kept & passed

    def doubt_values(self, is_wrong: Callable[[Floats], Mask], key: str, fix: str) -> None:
        """Hold the owners of usable trials whose values this key of the study file rules out."""
        for series in self.series:
            if np.count_nonzero(wrong := is_wrong(series.values)):
                self.doubts.append(self._doubt(series, wrong, key, fix))

    def _doubt(self, series: Series, wrong: Mask, key: str, fix: str) -> Doubt:
        found = dict(zip(series.rows[wrong].tolist(), series.values[wrong].tolist(), strict=True))
        mask, problem = self.sheet.nowhere(), self.sheet.problem
        mask[list(found)] = True
        cause = f"value against {key}"
        return Doubt(
            mask, lambda row: problem(cause, row, series.column, f"{found[row]:g} {fix}", key)
        )


@dataclass(slots=True)
class Trials:
    """One participant's usable trials, as a list for each condition, on their way to a score."""

    task: Task
    raw: list[list[float]]
    values: list[list[float]]  # the same after any transform; replace a list, never change it
    columns: dict[str, list[list[str]]]  # their cells in each of the `per_trial` columns
    dropped: dict[str, int] = field(default_factory=dict)
    cells: tuple[float, ...] = ()  # each condition's summary
    raw_cells: tuple[float, ...] = ()
    score: float = 0.0
    listed: tuple[Trial, ...] = ()  # for a test that takes the trials themselves

    def keep(self, passed: Iterable[Iterable[bool]], rule: str) -> None:
        """Drop the trials that have not passed, and count them under the rule's name."""
        flags = list(map(list, passed))

        def chosen(lists: list[list[Any]]) -> list[list[Any]]:
            return [list(compress(*pair)) for pair in zip(lists, flags, strict=True)]

        self.dropped[rule] = count = sum(len(each) - sum(each) for each in flags)
        if count:
            raw = chosen(self.raw)
            self.raw, self.values = raw, raw if self.values is self.raw else chosen(self.values)
            self.columns = {name: chosen(cells) for name, cells in self.columns.items()}
