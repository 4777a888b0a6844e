"""The lab page's templates, and the small chart that they draw."""

from dataclasses import dataclass

from monitor.output import phrases
from monitor.output.chart import chart_of
from monitor.output.markup import html_environment
from monitor.output.view import StudyView
from monitor.web.board import Card


@dataclass(frozen=True)
class Sketch:
    """A trajectory in a drawing of 600 by 220. Each line has a name, a value and a height."""

    points: list[tuple[float, float]]
    lines: list[tuple[str, str, float]]
    first: int
    last: int


def sketch(view: StudyView) -> Sketch | None:
    """The drawing of a study's looks. None while there is no evidence to show."""
    chart = chart_of(view)
    if chart is None:
        return None

    def y(value: float) -> float:
        return round(14 + 170 * chart.down(value), 1)

    points = [(round(66 + 490 * chart.across(n), 1), y(value)) for n, value in chart.points]
    bounds = [(name, phrases.mark(bound), y(bound)) for name, bound in chart.bounds.items()]
    return Sketch(points, [("", "1", y(0.0)), *bounds], chart.first, chart.last)


def render(template: str, cards: list[Card]) -> str:
    """One of the page's templates, with every value escaped."""
    return html_environment("monitor.web").get_template(template).render(cards=cards, sketch=sketch)
