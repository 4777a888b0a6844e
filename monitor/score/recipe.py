"""A plan made ready for one site's files, once for all of them."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Protocol

from monitor.numerals import label_key
from monitor.read.columns import Needs
from monitor.read.missing import missing_keys
from monitor.score.schema import Data, SiteData
from monitor.score.steps.condition import Condition
from monitor.stats.models.kind import Kind
from monitor.text import fold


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
        self.renamed = {fold(ours): theirs for ours, theirs in local.columns.items()}
        self.missing = missing_keys(data.missing)
        analyses = list(enumerate(plan.analyses))
        self.tasks = [plan.measure(i).task(a, local.factor) for i, a in analyses]
        # Analyses that find the same trials share one pass over the rows: that of the first.
        alike = [(plan.measure(i), a.needs) for i, a in analyses]
        self.pass_of = [alike.index(each) for each in alike]
        self.passes = list(dict.fromkeys(self.pass_of))
        self.first = self.pass_of[plan.deciding[0]]
        conditions = {
            index: step.condition
            for index, task in enumerate(self.tasks)
            if (step := task.step(Condition)).applies(task) and step.condition
        }
        self.condition = conditions.get(self.first)
        self.group, self.grouping = data.group, self.first  # the pass whose rows settle the group
        for index in (*plan.deciding, *self.passes):
            if self.tasks[index].gives_group and not self.group:
                self.group, self.grouping = conditions.get(index), self.pass_of[index]
        real = (*plan.stopping.cells, *(group for _, a in analyses for group in a.between))
        self.no_label = self.missing - set(map(label_key, real))  # "NA" can be a real group

        sources = (data.participant, data.group, data.cell)
        about = [name for name in (*(s.column for s in sources if s), data.order) if name]
        labelling = [name for source in conditions.values() for name in source.columns]
        self.taken = frozenset(map(fold, [*about, *labelling]))
        self.needs = self._needs(about)

    def _needs(self, about: list[str]) -> Needs:
        def local(names: Iterable[str]) -> tuple[str, ...]:
            theirs = (self.renamed.get(fold(name), name) for name in names)
            return tuple({fold(name): name for name in theirs}.values())

        data, read = self.data, [task.columns for task in self.tasks]
        labels = about + [name for each in read for name in each.labels]
        values = [name for each in read for name in each.values]
        numeric = [name for each in read for name in each.numeric]
        as_text = [name for each in read for name in each.values if name not in each.numeric]
        worded = set(map(fold, labels + as_text))
        return Needs(
            columns=local([*labels, *values, *numeric]),
            values=local(values),
            numeric=local(name for name in numeric if fold(name) not in worded),
            all_columns=data.participant.row or any(each.every for each in read),
            encoding=data.encoding,
            decimal=data.decimal,
            sheet=data.sheet,
            id=local([data.participant.column])[0] if data.participant.column else None,
        )


@lru_cache(maxsize=256)
def recipe_for(plan: Plan, site: str) -> Recipe:
    """The recipe of a plan at a site."""
    return Recipe(plan, site)
