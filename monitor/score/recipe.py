"""A plan made ready for one site's files, once for all of them."""

from collections.abc import Iterable
from functools import lru_cache

from monitor.plan.schema import Plan, SiteData
from monitor.read.columns import Needs
from monitor.read.missing import missing_keys
from monitor.score.sources import Labeller, no_label_keys
from monitor.score.trials import Measure
from monitor.text import fold


class Recipe:
    """The columns to read and the measures to take. Analyses that measure alike share one."""

    def __init__(self, plan: Plan, site: str) -> None:
        self.data = data = plan.data
        local = data.site(site) or SiteData()
        self.renamed = {fold(ours): theirs for ours, theirs in local.columns.items()}
        self.missing = missing_keys(data.missing)
        self.measures: list[Measure] = []
        self.titles: list[str] = []  # the first analysis of each measure
        self.measure_of: list[int] = []
        kinds: list[object] = []
        for index, a in enumerate(plan.analyses):
            kind = (plan.measure(index), a.contrast, a.within, a.between, a.test == "binomial")
            if kind not in kinds:
                kinds.append(kind)
                self.measures.append(Measure(a, plan.measure(index), local.factor))
                self.titles.append(a.name)
            self.measure_of.append(kinds.index(kind))
        self.first = self.measure_of[plan.deciding[0]]
        self.participant = Labeller(data.participant, "participant")
        self.cell = Labeller(data.cell, "cell") if data.cell else None
        self.group = Labeller(data.group, "group") if data.group else None
        self.grouping = self.first  # the measure whose rows settle the group
        for index in (*plan.deciding, *range(len(plan.analyses))):
            measure = self.measures[self.measure_of[index]]
            if measure.gives_group and not self.group:
                self.group, self.grouping = measure.condition, self.measure_of[index]
        self.no_label = no_label_keys(plan, self.missing)

        sources = (data.participant, data.group, data.cell)
        about = [name for name in (*(s.column for s in sources if s), data.order) if name]
        self.taken = frozenset(map(fold, [*about, *self._condition_columns()]))
        self.needs = self._needs(about)

    def _condition_columns(self) -> list[str]:
        return [m.condition.source.column or "" for m in self.measures if m.condition]

    def _needs(self, about: list[str]) -> Needs:
        def local(names: Iterable[str]) -> tuple[str, ...]:
            theirs = (self.renamed.get(fold(name), name) for name in names)
            return tuple({fold(name): name for name in theirs}.values())

        data, measures = self.data, self.measures
        values = [name for m in measures for name in m.measured if name not in m.stars]
        labels = about + [name for m in measures for name in m.labelling]
        as_text = {
            *map(fold, labels),
            *(fold(n) for m in measures if m.data.value for n in m.measured),
        }
        numeric = [name for m in measures for name in m.numeric]
        return Needs(
            columns=local([*labels, *values, *numeric]),
            values=local(values),
            numeric=local(name for name in numeric if fold(name) not in as_text),
            all_columns=data.participant.row or any(m.stars for m in measures),
            encoding=data.encoding,
            decimal=data.decimal,
            sheet=data.sheet,
            id=local([data.participant.column])[0] if data.participant.column else None,
        )


@lru_cache(maxsize=256)
def recipe_for(plan: Plan, site: str) -> Recipe:
    """The recipe of a plan at a site."""
    return Recipe(plan, site)
