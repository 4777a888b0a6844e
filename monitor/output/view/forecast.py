"""How a study is likely to end, for those who may see its evidence."""

from monitor.output.view.viewer import Viewer
from monitor.planning.forecast import Forecast, forecast
from monitor.study.looks import counted, observations


def forecast_view(viewer: Viewer) -> Forecast | None:
    """None once testing is over or a look waits, and while blind: it gives the evidence away."""
    state, plan = viewer.state, viewer.state.plan
    if viewer.hidden or state.stopped or state.wait or state.testing_is_over or not state.order:
        return None
    people = [observations(plan, index, counted(state)) for index in range(len(plan.analyses))]
    return forecast(plan, people, state.examined)
