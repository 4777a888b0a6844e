"""How a study is likely to end, for those who may see its evidence."""

from typing import Any

from monitor.output.view.viewer import Viewer
from monitor.planning.forecast import forecast
from monitor.study.looks import counted, tallies


def forecast_view(viewer: Viewer) -> dict[str, Any] | None:
    """None after the stop, and while blind: a forecast gives the evidence away."""
    state, plan = viewer.state, viewer.state.plan
    if viewer.hidden or state.stopped or not state.order:
        return None
    pairs = zip(plan.analyses, tallies(plan, counted(state)), strict=True)
    return forecast(plan, [tally.summary(a.test) for a, tally in pairs], state.examined)
