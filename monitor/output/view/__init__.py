"""The description of a study that every output is rendered from."""

from typing import Any

from monitor.output.view.values import LookView, StopView, StudyView, as_json
from monitor.output.view.viewer import Viewer, advice
from monitor.plan.load import StudyFile
from monitor.study.state import StudyState

__all__ = ["LookView", "StopView", "StudyView", "Viewer", "advice", "as_json"]

View = dict[str, Any]


def build_view(
    file: StudyFile,
    state: StudyState,
    undelivered: int = 0,
    now: float | None = None,
    *,
    blind: bool = False,
) -> View:
    """The `status --json` object."""
    view: View = as_json(Viewer(file, state, blind=blind).study(undelivered, now))
    return view


def attention(view: View) -> Any:
    """Whatever is held, missing or waiting."""
    return view["attention"]
