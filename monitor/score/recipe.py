"""A plan made ready for one site's files, once for all of them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import product
from types import MappingProxyType
from typing import Protocol

import numpy as np

from monitor.numerals import label_key
from monitor.read.columns import Needs, Table
from monitor.read.missing import missing_keys
from monitor.read.table import read_table
from monitor.score.formula import parse_formula
from monitor.score.schema import Data, SiteData
from monitor.score.sheet import Conventions, Sheet
from monitor.score.sources import Source
from monitor.score.steps import STEPS
from monitor.score.steps.condition import Condition
from monitor.score.steps.covariates import Covariates
from monitor.score.steps.derive import Derive
from monitor.score.steps.keep import KeepAndDrop
from monitor.score.steps.outliers import LookOutliers
from monitor.score.unnamed_labels import LabelIndex
from monitor.stats.models.kind import Kind
from monitor.text import fold

Rulings = Mapping[str, bool]  # for each kind of doubtful row: whether such rows are data
NO_RULINGS: Rulings = MappingProxyType({})


class _Stopping(Protocol):
    @property
    def cells(self) -> Sequence[str]: ...


class Plan(Protocol):
    """What scoring asks of a plan. The plan's schema rests on the steps, and not the reverse."""

    @property
    def data(self) -> Data: ...
    @property
    def analyses(self) -> Sequence[Kind]: ...
    @property
    def deciding(self) -> Sequence[int]: ...
    @property
    def stopping(self) -> _Stopping: ...
    def measure(self, index: int) -> Data: ...
    def __hash__(self) -> int: ...


class Recipe:
    """Each analysis's task, and the columns to read for them."""

    def __init__(self, plan: Plan, site: str) -> None:
        self.data = data = plan.data
        self.deciding, self.names = plan.deciding, [a.name for a in plan.analyses]
        local = data.site(site) or SiteData()
        self.conventions = Conventions(
            missing_keys(data.missing) - set(map(label_key, data.not_missing)),
            frozenset(map(label_key, data.missing)),
            {fold(ours): theirs for ours, theirs in local.columns.items()},
            data.date_order,
            data.decimal,
        )
        self.shared = data.task(factor=local.factor)  # its derived columns may give ids and groups
        analyses = list(enumerate(plan.analyses))
        self.tasks = [plan.measure(i).task(a, local.factor) for i, a in analyses]
        # Analyses that find the same trials share one pass over the rows: that of the first.
        alike = [(plan.measure(i), task.needs) for i, task in enumerate(self.tasks)]
        self.pass_of = [alike.index(each) for each in alike]
        self.passes = list(dict.fromkeys(self.pass_of))
        self.first = self.pass_of[plan.deciding[0]]  # its rows are those that readings count
        conditions = {
            index: step.condition
            for index, task in enumerate(self.tasks)
            if (step := task.step(Condition)).applies(task) and step.condition
        }
        self.condition = conditions.get(self.first)  # if its rows' labels give its conditions

        # The analysis whose rows settle the group, and whose groups the looks balance.
        in_turn = (*plan.deciding, *self.passes)
        self.grouping = next((i for i in in_turn if self.tasks[i].needs.between), self.first)
        self.group, self.factors = data.group, data.group.factors if data.group else ()
        if self.tasks[self.grouping].gives_group:
            self.group = conditions.get(self.grouping)
        self.factor_sources = [Source(column=name) for name in self.factors]
        self.cells = tuple(plan.stopping.cells)
        levels = [x for _, a in analyses for factor in a.needs.between for x in factor.levels]
        real = set(map(label_key, [*self.cells, *levels]))  # "NA" can be a real group
        self.no_label = self.conventions.missing - real

        # In an analysis that derives its own columns, the same formula may mean another thing.
        derived = [task.step(Derive).derive for task in self.tasks]
        self._deriver = [derived.index(each) for each in derived]  # the first that derives alike
        asked = [(text, i) for i, task in enumerate(self.tasks) for text in task.columns.formulas]
        asked += [(data.finished, self.first)] if data.finished else []
        # By its key in `Reading.facts`: each formula, and the pass in whose sheet it is worked out.
        self.formulas = {self.fact(i, text): (text, self.pass_of[i]) for text, i in asked[::-1]}
        self.kept_facts = {  # those that a look needs
            self.fact(i, text)
            for i, task in enumerate(self.tasks)
            for step in (task.step(Covariates), task.step(LookOutliers))
            for text in step.reads(task).formulas
        }
        sources = (data.participant, data.cell, None if self.factors else data.group)
        about = [name for source in sources if source for name in source.columns]
        about += filter(None, [data.order])
        labelling = [name for source in conditions.values() for name in source.columns]
        # The columns that a star in `value` never matches, since they have another job.
        self.taken = frozenset(map(fold, [*about, *labelling, *self.factors, *data.covariates]))
        self.joined = self._joined()  # may be in the roster instead of the files
        self.labels = LabelIndex(
            {index: self.tasks[index].columns.tests for index in self.passes},
            sorted(self.formulas.values()),
            exempt=[*data.participant.columns, *self._random_factors()],
            measured=[name for task in self.tasks for name in task.columns.values],
            elsewhere=self._choices_and_groups([*self.cells, *levels]),
        )
        self.needs = self._needs(about)
        # The columns that the measurements are, or are made from.
        self.measured = frozenset(
            source
            for task in self.tasks
            for name in task.columns.values
            for source in task.step(Derive).behind(name)
        )

    def fact(self, index: int, formula: str) -> str:
        """The key in `Reading.facts` of one analysis's formula."""
        return f"{self._deriver[index]}: {formula}" if self._deriver[index] else formula

    def kept_as(self, index: int, column: str) -> str:
        """The key in `Reading.cells` of one analysis's column."""
        derived = fold(column) in self.tasks[index].step(Derive).formulas
        return f"{self._deriver[index]}: {fold(column)}" if derived else fold(column)

    def _choices_and_groups(self, placings: list[str]) -> Iterator[tuple[str, str]]:
        """The labels of choices, groups and counterbalancing cells, each with its column."""
        for task in self.tasks:
            yield from product(task.columns.values, task.needs.choice or ())
        for source in filter(None, (self.data.group, self.data.cell)):
            mapped = [text for texts in source.labels.values() for text in texts]
            yield from product(source.columns, [*placings, *mapped])

    def _random_factors(self) -> list[str]:
        return [f.name for task in self.tasks for f in task.needs.between if not f.levels]

    def _joined(self) -> list[str]:
        """The columns that may be in the roster instead of the files."""
        names = [
            name
            for text, index in self.formulas.values()
            for name in parse_formula(text).columns
            if self.kept_as(index, name) == fold(name)
        ]
        shared = self.shared.step(Derive).formulas
        names += [name for name in self.factors if fold(name) not in shared]
        return sorted({fold(name): name for name in names}.values())

    def local(self, names: Iterable[str]) -> tuple[str, ...]:
        """This site's names for these columns, each once."""
        theirs = (self.conventions.renamed.get(fold(name), name) for name in names)
        return tuple({fold(name): name for name in theirs}.values())

    def _needs(self, about: list[str]) -> Needs:
        data, shared = self.data, self.shared.step(Derive)
        labels, values, numeric = shared.sources([*about, *shared.derive]), list[str](), list[str]()
        for task in self.tasks:
            sources, read = task.step(Derive).sources, task.columns
            labels += sources([*read.labels, *read.per_trial])
            values += sources(read.values)
            numeric += sources(read.numeric)
        labels += [] if data.roster else self.joined
        worded = {
            *map(fold, [*labels, *self.joined]),
            *(fold(x) for x in values if x not in numeric),
        }
        columns = self.local([*labels, *values, *numeric])
        ids = self.local(shared.sources(data.participant.columns))
        return Needs(
            columns=columns,
            optional=self.local([*columns, *self.joined])[len(columns) :],
            values=self.local(values),
            numeric=self.local(name for name in numeric if fold(name) not in worded),
            all_columns=data.participant.row or any(task.columns.every for task in self.tasks),
            encoding=data.encoding,
            decimal=data.decimal,
            sheet=data.sheet,
            id=ids[0] if len(ids) == 1 else None,
            names=data.columns,
            format=data.format,
            words=self.labels.written,
        )

    def key_of(self, column: str) -> str | None:
        """The key of the study file that asks for one of this site's columns."""
        data, asked = self.data, dict[str, Sequence[str]]()
        asked["data.drop"] = [name for task in self.tasks for name in task.step(KeepAndDrop).drop]
        for task in self.tasks:
            for name, step in zip(STEPS, task.all_steps, strict=True):
                if step in task.steps and step.model_fields_set:
                    read = step.reads(task)
                    used = (x for text in read.formulas for x in parse_formula(text).columns)
                    names = [*read.labels, *read.values, *read.numeric, *read.per_trial, *used]
                    asked.setdefault(f"{step.section}.{name}", names)
        for role in ("participant", "group", "cell"):
            asked[f"data.{role}"] = source.columns if (source := getattr(data, role)) else ()
        asked |= {"data.order": [data.order or ""], "data.covariates": data.covariates}
        wanted = fold(column)
        return next((key for key, x in asked.items() if wanted in map(fold, self.local(x))), None)

    def read(self, path: str, data: bytes, rulings: Rulings) -> Table:
        """The table in a file. Raises Unreadable."""
        needs = replace(self.needs, rulings=tuple(rulings.items())) if rulings else self.needs
        return read_table(data, path, needs)

    def sheet(self, table: Table, path: str) -> Sheet:
        """A table with the columns that all analyses share, derived ones included."""
        sheet, derive = Sheet(table, path, self.conventions), self.shared.step(Derive)
        if not derive.derive:
            return sheet
        return derive.over(sheet, np.zeros(len(table), np.intp), self.shared)


@lru_cache(maxsize=256)
def recipe_for(plan: Plan, site: str) -> Recipe:
    """The recipe of a plan at a site."""
    return Recipe(plan, site)
