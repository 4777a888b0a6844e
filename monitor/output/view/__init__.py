"""The description of a study that every output is rendered from."""

from monitor.output.commands import advice
from monitor.output.view.values import LookView, StopView, StudyView, as_json
from monitor.output.view.viewer import Viewer

__all__ = ["LookView", "StopView", "StudyView", "Viewer", "advice", "as_json"]
