"""The gaze keys are defined in monitor.score."""

from monitor.score.gaze.keys import Area, Gaze

__all__ = ["Area", "Gaze"]
