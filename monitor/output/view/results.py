"""The statistics of a write-up, computed from the current scores. Nothing while blind."""

import math
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from monitor.output.phrases import number
from monitor.output.view.viewer import Viewer
from monitor.plan.schema import Analysis, Data
from monitor.plan.stopping import TOLERANCE, ln_bounds
from monitor.stats.model import EvidenceError, Model, Summary
from monitor.stats.posterior import Posterior, posterior
from monitor.stats.priors import CsibraFixed, EffectPrior, Uniform
from monitor.stats.robustness import Robustness, robustness
from monitor.study.looks import add_scores, counted, tallies
from monitor.study.standing import match
from monitor.study.state import Participant, StudyState


class Column(NamedTuple):
    """One value for each participant, with the same before any transform where that is known."""

    name: str
    values: list[float]
    raw: list[float]

    @property
    def mean(self) -> float | None:
        """None without values."""
        return float(np.mean(self.values)) if self.values else None

    @property
    def raw_mean(self) -> float | None:
        """The mean before any transform."""
        return float(np.mean(self.raw)) if self.raw else None

    @property
    def sd(self) -> float | None:
        """None below two values."""
        return float(np.std(self.values, ddof=1)) if len(self.values) > 1 else None

    @property
    def median(self) -> float | None:
        """None without values."""
        return float(np.median(self.values)) if self.values else None


class Estimate(NamedTuple):
    """One analysis of some participants."""

    summary: Summary
    t: float | None
    ln_bf10: float | None
    error: str | None

    @property
    def n(self) -> int:
        """Participants in total."""
        return int(self.summary.n + (self.summary.n2 or 0))

    @property
    def sizes(self) -> str:
        """n, or each group's."""
        return str(self.n) if self.summary.n2 is None else f"{self.summary.n} + {self.summary.n2}"


@dataclass
class Result:
    """One analysis of the plan in force. `scores` are what is tested; `conditions` make them up."""

    analysis: Analysis
    measure: Data
    deciding: bool
    ln_bounds: tuple[float, float]  # infinite where there is none, or if it is not deciding
    analysed: Estimate
    everyone: Estimate
    conditions: list[Column]
    scores: list[Column]
    looks: list[tuple[int, float | None, float | None]]  # n, ln BF10 and t, as monitored
    corrected: bool = False  # the data of the stop in force have changed since
    overrun: list[tuple[int, float]] = field(default_factory=list)
    posterior: Posterior | None = None
    robustness: Robustness | None = None
    opposite: float | None = None  # ln BF10 of the other one-sided hypothesis

    @property
    def logged(self) -> bool:
        """Whether the scores are on a log scale."""
        return bool({self.measure.transform, self.measure.summary_transform} & {"log10", "ln"})

    @property
    def measure_name(self) -> str:
        """What the scores are, with their transforms, such as "log10(time)"."""
        data = self.measure
        name = data.value and (data.value.column or data.value.formula)
        name = name or ("looking" if data.gaze else "score")
        for step in (data.transform, data.summary_transform):
            name = name if step == "none" else f"{step}({name})"
        return name

    def estimated(self, value: float) -> str:
        """A point of the posterior, to the decimals that its width calls for."""
        assert self.posterior
        return number(value, (self.posterior.hdi[1] - self.posterior.hdi[0]) / 2)


def analysed(state: StudyState) -> list[Participant]:
    """The sample that a write-up describes: everyone who counts, less the overrun."""
    return [person for person in counted(state) if not person.overrun]


def results(viewer: Viewer) -> list[Result]:
    """A result for each analysis, the deciding ones first."""
    state = viewer.state
    if viewer.hidden:
        return []
    order = dict.fromkeys([*state.plan.deciding, *range(len(state.plan.analyses))])
    return [_result(state, index) for index in order]


def skew(values: list[float]) -> float | None:
    """The adjusted Fisher-Pearson coefficient G1; None where there is none."""
    n = len(values)
    if n < 3 or (sd := float(np.std(values, ddof=1))) <= 1e-12 * abs(np.mean(values)):
        return None
    return float(n / ((n - 1) * (n - 2)) * np.sum((np.subtract(values, np.mean(values)) / sd) ** 3))


def _estimate(state: StudyState, index: int, people: list[Participant]) -> Estimate:
    analysis = state.plan.analyses[index]
    summary = tallies(state.plan, people)[index].summary(analysis.test)
    try:
        ln_bf10 = analysis.model.ln_bf10(summary)
    except EvidenceError as error:
        return Estimate(summary, None, None, str(error))
    return Estimate(summary, analysis.model.t(summary), ln_bf10, None)


def _result(state: StudyState, index: int) -> Result:
    plan, people = state.plan, analysed(state)
    analysis, deciding = plan.analyses[index], index in plan.deciding
    result = Result(
        analysis,
        plan.measure(index),
        deciding,
        ln_bounds(plan.stopping) if deciding else (-math.inf, math.inf),
        _estimate(state, index, people),
        _estimate(state, index, counted(state)),
        *_columns(analysis, index, people),
        looks=_monitored(state, index),
        overrun=_overrun(state, index, people),
    )
    if result.analysed.ln_bf10 is not None:
        if state.stopped and (look := state.stops[-1].look):
            then = look.ln_bf10[index]
            result.corrected = then is None or abs(then - result.analysed.ln_bf10) > 1e-6
        model, summary = analysis.model, result.analysed.summary
        low, high = result.ln_bounds
        with suppress(EvidenceError):
            result.posterior = posterior(model, summary)
        with suppress(EvidenceError):
            result.robustness = robustness(model, summary, (low - TOLERANCE, high + TOLERANCE))
        with suppress(EvidenceError):
            result.opposite = _mirrored(model).ln_bf10(summary) if model.side else None
    return result


def _mirrored(model: Model) -> Model:
    """The same prediction in the other direction."""
    prior = model.prior
    if isinstance(prior, Uniform):
        prior = replace(prior, lower=-prior.upper, upper=-prior.lower)
    elif isinstance(prior, CsibraFixed):
        prior = replace(prior, mean=-prior.mean)
    elif isinstance(prior, EffectPrior):
        prior = replace(prior, location=-prior.location)  # type: ignore[attr-defined,call-arg]
    return replace(model, prior=prior, alternative="less" if model.side > 0 else "greater")


def _columns(
    analysis: Analysis, index: int, people: list[Participant]
) -> tuple[list[Column], list[Column]]:
    conditions, scores = [], []
    for group in analysis.between or (None,):
        own = [
            score
            for person in people
            if person.accepted
            and (group is None or match(person.group, analysis.between) == group)
            and (score := dict(enumerate(person.accepted.scores)).get(index))
        ]
        for i, label in enumerate(analysis.within):
            name = f"{group}, {label}" if group else label
            raw = [score.raw[i] for score in own if score.raw]
            conditions.append(Column(name, [score.cells[i] for score in own], raw))
        if analysis.test != "correlation":
            name = ", ".join(filter(None, (group, " − ".join(analysis.within)))) or "Score"
            raw = [] if analysis.within else [score.raw[0] for score in own if score.raw]
            scores.append(Column(name, [score.value for score in own], raw))
    return conditions, scores


def _monitored(state: StudyState, index: int) -> list[tuple[int, float | None, float | None]]:
    """An analysis is followed through amendments by its name, or by being the only one."""
    name, only = state.plan.analyses[index].name, len(state.plan.analyses) == 1
    places = []
    for version in state.plans:
        names = [analysis.name for analysis in version.plan.analyses]
        places.append(
            names.index(name) if name in names else 0 if only and len(names) == 1 else None
        )
    return [
        (look.n, look.ln_bf10[place], look.t[place])
        for look in state.looks
        if (place := places[look.plan]) is not None
    ]


def _overrun(state: StudyState, index: int, people: list[Participant]) -> list[tuple[int, float]]:
    """ln BF10 as the overrun is added, at up to 40 sample sizes in total."""
    late = [person for person in counted(state) if person.overrun]
    ends = np.unique(np.linspace(1, len(late), min(len(late), 40)).round().astype(int)).tolist()
    sums, analysis, path, done = tallies(state.plan, people), state.plan.analyses[index], [], 0
    for end in ends:
        add_scores(state.plan, sums, late[done:end])
        done = end
        with suppress(EvidenceError):
            summary = sums[index].summary(analysis.test)
            path.append((len(people) + end, analysis.model.ln_bf10(summary)))
    return path
