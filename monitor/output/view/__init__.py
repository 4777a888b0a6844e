"""The description of a study that every output is rendered from."""

from monitor.output.view.values import LookView, StopView, StudyView, as_json
from monitor.output.view.viewer import Viewer, advice

__all__ = ["LookView", "StopView", "StudyView", "Viewer", "advice", "as_json"]
