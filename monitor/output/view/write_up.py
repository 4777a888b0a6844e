"""Everything that a report or a paper says of a study, gathered once."""

from dataclasses import dataclass
from typing import Protocol

from monitor.output.view.flow import (
    Flow,
    OwnFlow,
    Step,
    Trials,
    checks,
    file_steps,
    flow,
    own_flows,
    trials_of,
)
from monitor.output.view.history import Entry, History
from monitor.output.view.results import Result, current_results, stop_results
from monitor.output.view.values import OriginalView, StopView, StudyView
from monitor.output.view.viewer import Viewer
from monitor.plan.load import StudyFile
from monitor.stats.script_run import Runner
from monitor.study.events import Event
from monitor.study.plans_state import PlanVersion
from monitor.study.state import StudyState


class Record(Protocol):
    """An open record, such as a desk."""

    file: StudyFile

    @property
    def state(self) -> StudyState:
        """Where the study stands."""

    def events(self) -> list[Event]:
        """The events that add up to `state`."""

    def original(self, runner: Runner | None = None) -> StudyState:
        """The looks and the stop that the plan as first locked gives on the current data."""


@dataclass(frozen=True)
class WriteUp:
    """A study as its write-up may show it. While blind, there are no results."""

    file: StudyFile
    view: StudyView
    plans: list[PlanVersion]
    history: list[Entry]
    flow: Flow
    own_flows: list[OwnFlow]
    file_steps: list[Step]
    trials: Trials
    checks: list[str]
    results: list[Result]
    earlier: list[tuple[StopView, list[Result]]]  # the stops that an extension followed
    original: OriginalView | None


def write_up(record: Record, runner: Runner | None = None) -> WriteUp:
    """Read a record for its write-up. Only with a `runner` is an original plan's script rerun."""
    state, history = record.state, History(record.events())
    viewer = Viewer(record.file, state)
    view, people = viewer.study(), flow(viewer)
    samples = history.stop_samples
    superseded = [] if viewer.hidden else samples[: len(samples) - state.stopped]
    return WriteUp(
        file=record.file,
        view=view,
        plans=state.plans,
        history=viewer.history(history.entries),
        flow=people,
        own_flows=own_flows(viewer),
        file_steps=file_steps(state),
        trials=trials_of(state, people.analysed),
        checks=checks(state, people.analysed),
        results=current_results(viewer, samples[-1] if state.stopped else None),
        earlier=[
            (stop, stop_results(viewer, sample))
            for stop, sample in zip(view.stops, superseded, strict=False)
        ],
        original=viewer.original(lambda: record.original(runner), scripts=runner is not None),
    )
