"""The pages' templates, and the small chart that they draw."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from flask import get_flashed_messages, request, session, url_for
from flask_wtf.csrf import generate_csrf
from jinja2 import Environment
from markupsafe import Markup, escape

from monitor.output import phrases
from monitor.output.chart import chart_of
from monitor.output.markup import html_environment, text_and_code
from monitor.output.paper.changes import change_in_words
from monitor.output.view import StudyView
from monitor.planning.simulate import percent
from monitor.web.context import is_owner, lab


@dataclass(frozen=True)
class Sketch:
    """A trajectory in a drawing of 600 by 220. Each line has a name, a value and a height."""

    points: list[tuple[float, float]]
    lines: list[tuple[str, str, float]]
    first: int
    last: int
    caption: str


def sketch(view: StudyView) -> Sketch | None:
    """The drawing of a study's looks. None while there is no evidence to show."""
    chart = chart_of(view)
    if chart is None:
        return None

    def y(value: float) -> float:
        return round(14 + 170 * chart.down(value), 1)

    points = [(round(66 + 490 * chart.across(n), 1), y(value)) for n, value in chart.points]
    bounds = [(name, phrases.mark(bound), y(bound)) for name, bound in chart.bounds.items()]
    n, ln_bf10 = chart.points[-1]
    where = f"{chart.analysis}, at" if chart.analysis else "At"
    caption = f"{where} n = {n}: {phrases.evidence(ln_bf10, view.labels)}"
    if chart.note:
        caption += f". {chart.note}"
    return Sketch(points, [("", "1", y(0.0)), *bounds], chart.first, chart.last, caption)


def _csrf_field() -> Markup:
    return Markup('<input type="hidden" name="csrf_token" value="{}">').format(generate_csrf())


def _with_formulas(text: str) -> Markup:
    """Text with whatever is between backticks set as code."""
    return text_and_code(re.split("`([^`]+)`", phrases.printable(text)))


@cache
def _environment() -> Environment:
    environment = html_environment("monitor.web")
    environment.globals.update(
        change_in_words=change_in_words,
        csrf=_csrf_field,
        news=get_flashed_messages,
        percent=percent,
        request=request,
        session=session,
        sketch=sketch,
        url_for=url_for,
    )
    # `verbatim` keeps line breaks, which other values lose.
    environment.filters.update(verbatim=escape, with_formulas=_with_formulas)
    return environment


def load_templates() -> None:
    """Compile the templates now, so that no first visitor waits for that."""
    for name in _environment().list_templates():
        _environment().get_template(name)


def render(template: str, /, **values: Any) -> str:
    """A page, with every value escaped. `root` is relative, for a proxy that adds a prefix."""
    root, editable = "../" * (request.path.count("/") - 1) or "./", lab().workplace is not None
    page = _environment().get_template(template)
    return page.render(root=root, editable=editable, owner=is_owner(), **values)


def notice(heading: str, text: str, status: int) -> tuple[str, int]:
    """A page that only says something."""
    return render("notice.html", heading=heading, text=text), status
