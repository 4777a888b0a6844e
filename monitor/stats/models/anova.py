"""ANOVA, ANCOVA and regression on each participant's cell summaries."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Self

from pydantic import PrivateAttr

from monitor.keys import Problem, Text, Texts, key, nearest, repeated
from monitor.stats.drawings import Column, Drawing, Effect
from monitor.stats.draws.cells import CellSimulation
from monitor.stats.linear import results
from monitor.stats.linear.comparison import Comparison
from monitor.stats.linear.estimates import estimates
from monitor.stats.linear.strata import MOST_COLUMNS
from monitor.stats.linear.terms import PARTICIPANT, Design, Terms
from monitor.stats.models.kind import Kind, Sample
from monitor.stats.observations import NO_BOUNDS, Evidence, Factor, Layout, LnBounds, Needs, People
from monitor.stats.priors import Jzs
from monitor.stats.priors.keys import PriorKey
from monitor.stats.reference import Reference
from monitor.stats.robustness import Robustness, vary_width
from monitor.stats.summary import EvidenceError
from monitor.text import fold

_MOST_CELLS, _MOST_WITHIN, _MOST_BETWEEN, _MOST_COVARIATES = 100, 5, 4, 20
_MOST_ESTIMATES = 12


class Anova(Kind):
    """The default Bayes factor of Rouder et al. (2012), as R's `lmBF` and JASP compute it."""

    tolerance = 0.005

    levels: dict[Text, Texts] = key("Each fixed factor with its levels.", {})
    random: Texts = key("Random factors besides the participant, such as `lab`.", ())
    effect: Text | None = key('The term that is tested, such as `"match:load"`.', None)
    slopes: bool | None = key(
        "With `effect`, whether within effects vary by participant: true as in JASP.", None
    )
    h1: Text | None = key('In place of `effect`, a model: `"match * load + participant"`.', None)
    h0: Text | None = key('The model against which `h1` is tested; `"1"` is the intercept.', None)
    prior: PriorKey = key("`{family: jzs}`, with any scales that are not the defaults.")

    _layout: Layout = PrivateAttr(Layout())

    def problems(self) -> Iterator[Problem]:
        if not isinstance(self.prior, Jzs):
            yield ("prior",), f"a {self.prior.family} prior does not fit. Use {{family: jzs}}."
        for name, levels in self.levels.items():
            if len(levels) < 2 or repeated(levels):
                yield ("levels", name), "needs two or more different levels, as in [low, high]."
        if twice := repeated([*self.levels, *self._random]):
            yield ("levels",), f"{twice!r} is given twice. A factor is either listed or random."
        if self.effect and (self.h1 or self.h0):
            yield ("effect",), "cannot go with `h1` and `h0`. Give the term or the two models."
        elif not self.effect and not (self.h1 or self.h0):
            yield ("effect",), "is missing. Name the term to test, or give `h1` and `h0`."
        elif not self.effect and not (self.h1 and self.h0):
            yield ("h0" if self.h1 else "h1",), 'is missing. "1" is the intercept alone.'
        elif not self.effect and self.slopes is not None:
            yield ("slopes",), "is for `effect`. In `h1` and `h0`, write a slope as a:participant."

    @property
    def _random(self) -> list[str]:
        return [name for name in self.random if fold(name) != PARTICIPANT]

    def laid_out(self, layout: Layout) -> Self:
        copy = self.model_copy()
        copy._layout = layout
        return copy

    def layout_problems(self) -> Iterator[Problem]:
        if found := list(self._factor_problems()) or list(self._size_problems()):
            yield from found
            return
        for name in ("effect", "h1", "h0"):
            try:
                self._design.parse(getattr(self, name) or "1")
            except ValueError as error:
                found.append(((name,), str(error)))
        yield from found or self._model_problems()

    def _factor_problems(self) -> Iterator[Problem]:
        within, between, covariates = self._layout
        if twice := repeated([PARTICIPANT, *within, *between, *covariates]):
            yield (), f"two things in the model are called {twice!r}. Rename one, by `derive`."
        for where, names, offered, home in (
            ("levels", self.levels, within + between, "`data.condition` or `data.group`"),
            ("random", self._random, between, "`data.group`"),
        ):
            for name in names:
                if fold(name) not in map(fold, offered):
                    meant = nearest(name, map(fold, offered))
                    fix = f"Did you mean {meant}?" if meant else "Add it there."
                    yield (where,), f"{name!r} is not a column of {home}. {fix}"
        for name in within + between:
            if fold(name) not in map(fold, [*self.levels, *self._random]):
                fix = ", or name it under `random`" if name in between else ""
                yield ("levels",), f"needs the levels of {name}, as in {{{name}: [a, b]}}{fix}."

    def _size_problems(self) -> Iterator[Problem]:
        design = self._design
        cells, groups = (
            math.prod(len(factor.levels) or 1 for factor in factors)
            for factors in (design.within, design.between)
        )
        for count, most, what in (
            (len(design.within), _MOST_WITHIN, "factors within participants"),
            (len(design.between), _MOST_BETWEEN, "factors between participants"),
            (len(design.covariates), _MOST_COVARIATES, "covariates"),
            (cells, _MOST_CELLS, "cells within participants"),
            (groups, MOST_COLUMNS, "groups"),
        ):
            if count > most:
                yield ("levels",), f"the design has {count} {what}. The limit is {most}."
                return
        if twice := repeated(self.needs.cells) or repeated(self.needs.groups):
            yield ("levels",), f"two combinations are both called {twice!r}. Rename a level."

    def _model_problems(self) -> Iterator[Problem]:
        design = self._design
        if self.effect:
            effect = design.parse(self.effect)
            if len(effect) != 1 or PARTICIPANT in effect[0]:
                yield ("effect",), 'must be one term of factors, such as "a" or "a:b".'
            elif design.within and self.slopes is None:
                yield (
                    ("slopes",),
                    "is missing. Write true if the effects within participants may differ from "
                    "one to another (as in JASP), or false (as in R's anovaBF).",
                )
            return
        h1, h0 = self.comparison.h1, self.comparison.h0
        if h1 == h0:
            yield ("h0",), "is the same model as `h1`. Leave out the term that is tested."
        elif not self.comparison.tested:
            yield ("h1",), "has no term that `h0` lacks. Make `h1` the larger model."
        elif design.within and (PARTICIPANT,) not in h1:
            yield ("h1",), "needs `+ participant`, as each one is in several cells. So does `h0`."
        elif design.within and (PARTICIPANT,) not in h0 and len(self.comparison.tested) > 1:
            yield ("h0",), "needs `+ participant` too, or differences between them favour H1."

    def key_of(self, need: str) -> str:
        return "levels"

    @cached_property
    def _design(self) -> Design:
        levels = {fold(name): own for name, own in self.levels.items()}
        within, between = (
            tuple(Factor(name, levels.get(fold(name), ())) for name in names)
            for names in (self._layout.within, self._layout.between)
        )
        return Design(within, between, self._layout.covariates)

    @cached_property
    def comparison(self) -> Comparison:
        """The two models."""
        design = self._design
        assert isinstance(self.prior, Jzs)
        h0: Terms = design.parse(self.h0 or "1")
        h1: Terms = design.parse(self.h1 or self.effect or "1")
        if self.effect:
            h0 = design.without(h1[0], bool(self.slopes))
            h1 = design.ordered(h0 + h1)
        return Comparison(design, h1, h0, self.prior)

    @cached_property
    def needs(self) -> Needs:
        design = self._design
        cells = tuple(map("_".join, design.cells)) if design.within else ()
        return Needs(cells, design.between, design.covariates, crossed=design.within)

    @property
    def least_n(self) -> int:
        return (len(self.between) or 1) + len(self._design.covariates) + 1

    def sample(self) -> Sample:
        return _RunningSums(self)

    def evidence(self, people: People, ln_bounds: LnBounds = NO_BOUNDS) -> Evidence:
        return self.comparison.evidence(self.comparison.sums(people), ln_bounds)

    @property
    def simulation(self) -> CellSimulation | None:
        return CellSimulation.offered(self.comparison)

    def describe(self) -> str:
        return results.describe(self.comparison)

    @property
    def reference(self) -> Reference | None:
        return self.prior.reference

    def descriptives(self, people: People) -> list[Column]:
        return list(results.cell_columns(self._design, people).values())

    def drawing(self, people: People, measure: str) -> Drawing | None:
        return results.drawing(self.comparison, people, measure)

    def effects(self, people: People, measure: str) -> list[Effect]:
        with suppress(EvidenceError):
            found = estimates(self.comparison, self.comparison.sums(people))
            return [
                results.effect(self._design, each, measure)
                for each in islice(found, _MOST_ESTIMATES)
            ]
        return []

    def robustness(self, people: People, ln_bounds: LnBounds) -> Robustness:
        comparison = self.comparison
        sums, prior = comparison.sums(people), comparison.prior
        role = min(map(self._design.role, comparison.tested), key=results.ROLES.index)

        def stretched(factor: float) -> float:
            if factor == 1:
                return comparison.evidence(sums, ln_bounds).ln_bf10
            wider = replace(prior, **{role: prior.scale_of(role) * factor})
            return replace(comparison, prior=wider).evidence(sums, error=0.02).ln_bf10

        return vary_width("scale", prior.scale_of(role), stretched, ln_bounds)


class _RunningSums(Sample):
    """A sample in which a look costs the same however many participants came before."""

    def __init__(self, kind: Anova) -> None:
        super().__init__(kind)
        self._comparison = kind.comparison
        self._sums = kind.comparison.sums()

    def evidence(self, ln_bounds: LnBounds = NO_BOUNDS) -> Evidence:
        self._sums.update(self.people)
        return self._comparison.evidence(self._sums, ln_bounds)
