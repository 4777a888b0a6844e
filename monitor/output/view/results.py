"""The statistics of a write-up, from the current scores. Each kind of test supplies its own."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from monitor.output.view.viewer import Viewer
from monitor.plan.schema import Analysis, Data
from monitor.plan.stopping import TOLERANCE, ln_bounds
from monitor.stats.drawings import Column, Drawing, Effect
from monitor.stats.observations import NO_BOUNDS, LnBounds, People
from monitor.stats.priors import EvidenceError
from monitor.stats.robustness import Robustness
from monitor.study.looks import counted, observations
from monitor.study.state import Participant, StudyState

_OVERRUN_POINTS = 40


class Estimate(NamedTuple):
    """One analysis of `n` participants. `sizes` is n, or each group's."""

    n: int
    sizes: str
    ln_bf10: float | None = None
    t: float | None = None
    error: str | None = None


@dataclass(frozen=True)
class Result:
    """One analysis of the plan in force, on the `people` analysed."""

    analysis: Analysis
    measure: Data
    deciding: bool
    ln_bounds: LnBounds  # infinite where there is none, or if it is not deciding
    people: People
    analysed: Estimate
    everyone: Estimate  # with the overrun
    corrected: bool  # the data of the stop in force have changed since
    looks: list[tuple[int, float | None, float | None]]  # n, ln BF10 and t, as monitored
    overrun: list[tuple[int, float]]  # n in total, and ln BF10
    columns: list[Column]
    drawing: Drawing | None
    effects: list[Effect]
    robustness: Robustness | None

    @property
    def logged(self) -> bool:
        """Whether the scores are on a log scale."""
        return any(transform.logarithm for transform in self.measure.transforms)

    @property
    def measure_name(self) -> str:
        """What the scores are."""
        return measure_name(self.measure)


def measure_name(data: Data) -> str:
    """What the scores are, with their transforms, such as "log10(time)"."""
    typed = data.value and (data.value.column or data.value.formula)
    name: str = typed or ("looking" if data.gaze else "score")
    for transform in data.transforms:
        name = f"{transform.name}({name})"
    return name


def analysed(state: StudyState) -> list[Participant]:
    """The sample that a write-up describes: everyone who counts, less the overrun."""
    return [person for person in counted(state) if not person.overrun]


def results(viewer: Viewer) -> list[Result]:
    """A result for each analysis, the deciding ones first. There are none while blind."""
    if viewer.hidden:
        return []
    plan = viewer.state.plan
    order = dict.fromkeys([*plan.deciding, *range(len(plan.analyses))])
    return [_result(viewer.state, index) for index in order]


def skew(values: Sequence[float]) -> float | None:
    """The adjusted Fisher-Pearson coefficient G1; None where there is none."""
    n = len(values)
    if n < 3 or (sd := float(np.std(values, ddof=1))) <= 1e-12 * abs(np.mean(values)):
        return None
    return float(n / ((n - 1) * (n - 2)) * np.sum((np.subtract(values, np.mean(values)) / sd) ** 3))


def _result(state: StudyState, index: int) -> Result:
    plan, analysis = state.plan, state.plan.analyses[index]
    bounds = ln_bounds(plan.stopping) if index in plan.deciding else NO_BOUNDS
    people = observations(plan, index, analysed(state))
    late = observations(plan, index, [person for person in counted(state) if person.overrun])
    found, name = _estimate(analysis, people, bounds), measure_name(plan.measure(index))
    robustness, corrected = None, False
    if found.ln_bf10 is not None:
        with suppress(EvidenceError):
            robustness = analysis.robustness(people, (bounds[0] - TOLERANCE, bounds[1] + TOLERANCE))
        if state.stopped and (look := state.stops[-1].look):
            then = look.ln_bf10[index]
            corrected = then is None or not math.isclose(then, found.ln_bf10, abs_tol=1e-6)
    return Result(
        analysis=analysis,
        measure=plan.measure(index),
        deciding=index in plan.deciding,
        ln_bounds=bounds,
        people=people,
        analysed=found,
        everyone=_estimate(analysis, [*people, *late], bounds) if late else found,
        corrected=corrected,
        looks=_monitored(state, index),
        overrun=[] if analysis.slow else _overrun(analysis, people, late),
        columns=analysis.descriptives(people) if people else [],
        drawing=analysis.drawing(people, name) if people else None,
        effects=analysis.effects(people, name),
        robustness=robustness,
    )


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


def _overrun(analysis: Analysis, people: People, late: People) -> list[tuple[int, float]]:
    """ln BF10 as the overrun is added, at evenly spaced sample sizes."""
    spaced = np.linspace(1, len(late), min(len(late), _OVERRUN_POINTS))
    sizes = {len(people) + round(extra) for extra in spaced.tolist()}
    sample, path = analysis.sample(), []
    for n, person in enumerate([*people, *late], 1):
        sample.add(person)
        if n in sizes:
            with suppress(EvidenceError):
                path.append((n, sample.evidence().ln_bf10))
    return path
