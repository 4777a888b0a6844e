"""The statistics of a write-up. Each kind of test supplies its own."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from monitor.output.naming import renamed
from monitor.output.view.history import StopSample
from monitor.output.view.viewer import Viewer
from monitor.plan.schema import Analysis, Plan
from monitor.plan.settings import Names
from monitor.plan.stopping import TOLERANCE, ln_bounds
from monitor.stats.drawings import Column, Drawing, Effect
from monitor.stats.labels import format_number
from monitor.stats.observations import NO_BOUNDS, LnBounds, People
from monitor.stats.posterior import Posterior
from monitor.stats.priors import EvidenceError
from monitor.stats.robustness import Robustness
from monitor.study.looks import counted, observations, outliers_among, sample_of
from monitor.study.placement import match
from monitor.study.state import Participant, StudyState

_OVERRUN_POINTS = 20
_NO_ANSWER = "The script gave no Bayes factor for these data."


class Estimate(NamedTuple):
    """One analysis of `n` participants. `sizes` is n, or each group's."""

    n: int
    sizes: str
    ln_bf10: float | None = None
    t: float | None = None
    error: str | None = None


class Measure(NamedTuple):
    """What one analysis measures, and what the study calls it and its conditions."""

    name: str  # before any transform
    unit: str | None
    transforms: tuple[str, ...]
    logged: bool
    names: Names

    @property
    def scale(self) -> str:
        """What the scores are, such as "log10-transformed looking time (s)"."""
        name = f"{self.name} ({self.unit})" if self.unit else self.name
        if not self.transforms:
            return name
        return f"{'- and '.join(self.transforms)}-transformed {name}"

    @property
    def in_prose(self) -> str:
        """The same in a sentence, where a column's name needs quotes."""
        if self.name in (self.names.measure, "looking"):
            return self.scale
        return self._replace(name="scores" if self.name == "score" else f"“{self.name}”").scale

    def rename(self, label: str) -> str:
        """A label such as "young, new − old", with the study's own name for each part."""
        return renamed(label, self.names)


@dataclass(frozen=True)
class Result:
    """One analysis of the `people` analysed, who do not include its outliers."""

    analysis: Analysis
    measure: Measure
    deciding: bool
    ln_bounds: LnBounds  # infinite where there is none, or if it is not deciding
    people: People
    excluded: int  # how many of the sample have no data in this analysis
    outliers: list[str]  # their ids
    analysed: Estimate
    columns: list[Column]
    drawing: Drawing | None
    effects: list[Effect]
    robustness: Robustness | None
    corrected: bool = False  # these are no longer the very data that gave the stop
    everyone: Estimate | None = None  # with the overrun, if there is any
    overrun: list[tuple[int, float]] = field(default_factory=list)  # so many added, and ln BF10
    looks: list[tuple[int, float | None, float | None]] = field(default_factory=list)  # n, ln, t


def current_results(viewer: Viewer, stop: StopSample | None) -> list[Result]:
    """Each analysis of the plan in force on today's scores, the deciding ones first.

    `stop` is the stop in force, as it was. There are no results while blind.
    """
    if viewer.hidden:
        return []
    state, plan = viewer.state, viewer.state.plan
    people = viewer.sample()
    late = [person for person in counted(state) if person.overrun]
    results = []
    for index in _in_order(plan):
        result = _result(viewer, plan, index, people, stop)
        if late and not result.analysis.slow:
            everyone = sample_of(plan, index, [*people, *late])
            result = replace(
                result,
                everyone=_estimate(result.analysis, everyone, result.ln_bounds),
                overrun=_overrun(plan, index, people, late),
            )
        results.append(replace(result, looks=_monitored(state, index)))
    return results


def stop_results(viewer: Viewer, stop: StopSample) -> list[Result]:
    """Each analysis as it was at a stop, under the plan of that time."""
    plan = viewer.state.plans[stop.plan].plan
    as_it_was = stop._replace(rechecked=None)
    return [_result(viewer, plan, index, stop.people, as_it_was) for index in _in_order(plan)]


def skew(values: Sequence[float]) -> float | None:
    """The adjusted Fisher-Pearson coefficient G1; None where there is none."""
    n = len(values)
    if n < 3 or (sd := float(np.std(values, ddof=1))) <= 1e-12 * abs(np.mean(values)):
        return None
    return float(n / ((n - 1) * (n - 2)) * np.sum((np.subtract(values, np.mean(values)) / sd) ** 3))


def estimate_of(posterior: Posterior) -> tuple[str, str]:
    """A posterior's mean and its HDI in brackets, to the decimals that its width calls for."""
    low, high = posterior.hdi
    mean, *ends = (format_number(x, (high - low) / 2) for x in (posterior.mean, low, high))
    return mean, f"[{', '.join(ends)}]"


def measure_of(plan: Plan, index: int, names: Names) -> Measure:
    """The study's name for its measure goes to the analyses that share the first one's."""
    data, first = plan.measure(index), plan.measure(0)
    column = data.value.column if data.value else None
    name, unit = column or ("looking" if data.gaze else "score"), None
    if (data.value, data.gaze) == (first.value, first.gaze):
        name, unit = names.measure or name, names.unit
    transforms = tuple(transform.name for transform in data.transforms)
    return Measure(name, unit, transforms, any(x.logarithm for x in data.transforms), names)


def _in_order(plan: Plan) -> list[int]:
    return list(dict.fromkeys([*plan.deciding, *range(len(plan.analyses))]))


def _result(
    viewer: Viewer, plan: Plan, index: int, members: list[Participant], stop: StopSample | None
) -> Result:
    analysis, measure = plan.analyses[index], measure_of(plan, index, viewer.file.names)
    bounds = ln_bounds(plan.stopping) if index in plan.deciding else NO_BOUNDS
    people, outliers = sample_of(plan, index, members), outliers_among(plan, index, members)
    corrected = stop is not None and _differs(plan, index, members, stop.people)
    found = _estimate(analysis, people, bounds)
    if analysis.slow and stop and (recorded := stop.rechecked if corrected else stop.ln_bf10):
        found = found._replace(ln_bf10=recorded[index], error=_NO_ANSWER)
    robustness, tested = None, "score" if analysis.score else measure.scale
    if found.ln_bf10 is not None:
        with suppress(EvidenceError):
            robustness = analysis.robustness(people, (bounds[0] - TOLERANCE, bounds[1] + TOLERANCE))
    return Result(
        analysis=analysis,
        measure=measure,
        deciding=index in plan.deciding,
        ln_bounds=bounds,
        people=people,
        excluded=sum(bool(person.accepted) for person in members) - len(people) - len(outliers),
        outliers=[person.id for person in outliers],
        analysed=found,
        columns=_columns(plan, index, members, people),
        drawing=analysis.drawing(people, tested) if people else None,
        effects=analysis.effects(people, tested),
        robustness=robustness,
        corrected=corrected,
    )


def _columns(plan: Plan, index: int, members: list[Participant], people: People) -> list[Column]:
    """What is described. Under a `score` formula the test sees only its result, so the conditions
    that went into it are added here."""
    analysis = plan.analyses[index]
    tested = analysis.descriptives(people) if people else []
    if not (analysis.score and tested):
        return tested
    left_out = {person.serial for person in outliers_among(plan, index, members)}
    kept = [person for person in members if person.serial not in left_out and person.accepted]
    columns = []
    for group in analysis.between or (None,):
        readings = (p.accepted for p in kept if group in (None, match(p.group, analysis.between)))
        scores = [score for reading in readings if reading and (score := reading.scores[index])]
        for place, cell in enumerate(plan.measure(index).task(analysis).needs.cells):
            values, raw = [x.cells[place] for x in scores], [x.raw[place] for x in scores if x.raw]
            columns.append(Column(f"{group}, {cell}" if group else cell, values, raw))
    names = [f"{group}, score" for group in analysis.between] or ["score"]
    return columns + [Column(name, x.values, []) for name, x in zip(names, tested, strict=False)]


def _differs(plan: Plan, index: int, now: list[Participant], then: list[Participant]) -> bool:
    """An erased participant has no scores even in the stop's own sample."""
    samples = [
        sorted(each._replace(id="", raw=()) for each in sample)
        for sample in (observations(plan, index, now), observations(plan, index, then))
    ]
    return samples[0] != samples[1] or any(person.accepted is None for person in then)


def _estimate(analysis: Analysis, people: People, bounds: LnBounds) -> Estimate:
    n, sizes = len(people), analysis.sizes(people)
    try:
        found = analysis.evidence(people, bounds)
    except EvidenceError as error:
        return Estimate(n, sizes, error=str(error))
    return Estimate(n, sizes, found.ln_bf10, found.t)


def _monitored(state: StudyState, index: int) -> list[tuple[int, float | None, float | None]]:
    """An analysis is followed through amendments by its name, or by being the only one."""
    name, only = state.plan.analyses[index].name, len(state.plan.analyses) == 1
    places: dict[int, int] = {}
    for number, version in enumerate(state.plans):
        names = [analysis.name for analysis in version.plan.analyses]
        if name in names:
            places[number] = names.index(name)
        elif only and len(names) == 1:
            places[number] = 0
    return [
        (look.n, look.ln_bf10[places[look.plan]], look.t[places[look.plan]])
        for look in state.looks
        if look.plan in places
    ]


def _overrun(
    plan: Plan, index: int, people: list[Participant], late: list[Participant]
) -> list[tuple[int, float]]:
    """ln BF10 as the overrun is added, at evenly spaced sample sizes."""
    path = []
    for extra in np.linspace(len(late), 1, min(len(late), _OVERRUN_POINTS)).round().astype(int):
        with suppress(EvidenceError):
            sample = sample_of(plan, index, [*people, *late[:extra]])
            path.append((int(extra), plan.analyses[index].evidence(sample).ln_bf10))
    return sorted(path)
