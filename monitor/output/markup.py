"""HTML templates, in which every value is escaped, and the lab page's small chart."""

from functools import cache
from itertools import cycle
from types import SimpleNamespace
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from monitor.output import phrases as words
from monitor.output.chart import chart_of
from monitor.output.view import StudyView
from monitor.stats.labels import format_bf


def _as_text(value: Any) -> Any:
    if isinstance(value, str) and not isinstance(value, Markup):
        return words.printable(value)
    return "" if value is None else value


def _with_code(text: str | None) -> Markup:
    """A reason, with the commands that it suggests set as code."""
    pieces = words.split_commands(words.printable(text or ""))
    forms = cycle([Markup("{}"), Markup("<code>{}</code>")])
    return Markup().join(form.format(piece) for piece, form in zip(pieces, forms, strict=False))


@cache
def html_environment(package: str) -> Environment:
    """The templates in a package's `templates` folder, with `words` and `format_bf` to hand."""
    environment = Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_as_text,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(words=words, format_bf=format_bf)
    environment.filters.update(subscripts=words.subscripts, with_code=_with_code)
    return environment


def render(template: str, **values: Any) -> str:
    """One of the package's templates, filled in."""
    studies = [_attributes(view) for view in values["studies"]]
    page = html_environment("monitor.output").get_template(template)
    return page.render(studies=studies, sketch=_sketch, attention=lambda view: view.attention)


def _attributes(value: Any) -> Any:
    if isinstance(value, list):
        return [_attributes(item) for item in value]
    if not isinstance(value, dict) or "included" in value:
        return value
    found = SimpleNamespace(**{key: _attributes(item) for key, item in value.items()})
    found.ln_bf10_of = lambda _: found.ln_bf10
    return found


def _sketch(view: StudyView) -> dict[str, Any] | None:
    """The trajectory in the coordinates of a 600 by 220 drawing."""
    chart = chart_of(view)
    if chart is None:
        return None

    def y(value: float) -> float:
        return round(14 + 170 * chart.down(value), 1)

    return {
        "points": [(round(66 + 490 * chart.across(n), 1), y(value)) for n, value in chart.points],
        "lines": [("", "1", y(0.0))]
        + [(name, words.mark(bound), y(bound)) for name, bound in chart.bounds.items()],
        "first": chart.first,
        "last": chart.last,
    }
