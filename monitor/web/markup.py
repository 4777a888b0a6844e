"""The lab page's templates, and the small chart that they draw."""

from dataclasses import dataclass
from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader

from monitor.output import markup, phrases
from monitor.output.chart import chart_of
from monitor.output.view import View, attention


@dataclass(frozen=True)
class Sketch:
    """A trajectory in a drawing of 600 by 220. Each line has a name, a value and a height."""

    points: list[tuple[float, float]]
    lines: list[tuple[str, str, float]]
    first: int
    last: int


def sketch(view: View) -> Sketch | None:
    """The drawing of a study's looks. None while there is no evidence to show."""
    chart = chart_of(view)
    if chart is None:
        return None

    def y(value: float) -> float:
        return round(14 + 170 * chart.down(value), 1)

    points = [(round(66 + 490 * chart.across(n), 1), y(value)) for n, value in chart.points]
    bounds = [(name, phrases.mark(bound), y(bound)) for name, bound in chart.bounds.items()]
    return Sketch(points, [("", "1", y(0.0)), *bounds], chart.first, chart.last)


@cache
def _environment() -> Environment:
    loader = ChoiceLoader([PackageLoader("monitor.web"), PackageLoader("monitor.output")])
    return markup._environment().overlay(loader=loader)


def render(template: str, studies: list[View]) -> str:
    """One of the page's templates, with every value escaped."""
    page = _environment().get_template(template)
    return page.render(studies=studies, attention=attention, sketch=sketch)
