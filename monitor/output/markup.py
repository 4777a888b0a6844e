"""HTML templates, in which every value is escaped."""

from functools import cache
from itertools import cycle
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from monitor.output import phrases as words
from monitor.output.paper.prose import typeset
from monitor.stats.labels import format_bf, format_number


def _as_text(value: Any) -> Any:
    if isinstance(value, str) and not isinstance(value, Markup):
        return words.printable(value)
    return "" if value is None else value


def _with_code(text: str | None) -> Markup:
    """A reason, with the commands that it suggests set as code."""
    return text_and_code(words.split_commands(words.printable(text or "")))


def text_and_code(pieces: list[str]) -> Markup:
    """The pieces, escaped and joined, with every second one set as code."""
    forms = cycle([Markup("{}"), Markup("<code>{}</code>")])
    return Markup().join(form.format(piece) for piece, form in zip(pieces, forms, strict=False))


@cache
def html_environment(package: str) -> Environment:
    """The templates in a package's `templates` folder, with `words` and the number formats."""
    environment = Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_as_text,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(words=words, format_bf=format_bf, number=format_number)
    environment.filters.update(typeset=typeset, with_code=_with_code)
    return environment
