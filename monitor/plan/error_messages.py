"""Faults of a study file in words: where, what was found and what to do."""

import re
from collections.abc import Iterator
from typing import Any, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from monitor.keys import Location, Problem, Problems, nearest
from monitor.plan.analysis import Analysis, AnalysisKeys
from monitor.plan.schema import Plan
from monitor.plan.settings import Settings
from monitor.stats.priors import Prior
from monitor.stats.priors.keys import PriorKeys
from monitor.text import fold

_SECRET = ("notify", "heartbeat")
_EXAMPLES = {
    "boundaries": "{h0: 1/5, h1: 5}",
    "prior": "{family: cauchy, scale: medium}",
    "roster": "{file: roster.xlsx, id: child}",
    "notify": '{name: pi, url: "${PI_MAIL}"}',
}
_WANTED = {
    "int_parsing": "a whole number",
    "int_type": "a whole number",
    "int_parsing_size": "a smaller number",
    "float_parsing": "a number",
    "float_type": "a number",
    "finite_number": "a finite number",
    "bool_parsing": "true or false",
    "bool_type": "true or false",
    "string_type": "one piece of text (in quotes, if it holds brackets)",
    "string_pattern_mismatch": "plain text",
    "string_unicode": "plain text",
    "tuple_type": "a list, as in [a, b]",
    "dict_type": "keys with values, as in {{key: value}}",
    "greater_than": "above {gt}",
    "greater_than_equal": "at least {ge}",
    "less_than_equal": "at most {le}",
    "literal_error": "{expected}",
    "too_long": "a list of {max_length}",
}


def section_of(annotation: Any) -> type[BaseModel] | None:
    """The section that a key holds, alone or in a list or mapping."""
    if annotation in (Analysis, Prior):  # which keys these take depends on the test or family
        return AnalysisKeys if annotation is Analysis else PriorKeys
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(section_of, get_args(annotation))), None)


def keys_of(*sections: type[BaseModel]) -> dict[str, FieldInfo]:
    """The keys of `sections`, as a study file spells them."""
    fields = [item for section in sections for item in section.model_fields.items()]
    return {str(field.validation_alias or name): field for name, field in fields}


def _is_mapping(annotation: Any) -> bool:
    return any(get_origin(kind) is dict for kind in (annotation, *get_args(annotation)))


def _keys_at(where: Location) -> dict[str, FieldInfo]:
    keys, steps = keys_of(Settings, Plan), (step for step in where if isinstance(step, str))
    for step in steps:
        annotation = keys[step].annotation if step in keys else None
        if _is_mapping(annotation):
            next(steps, None)  # a name of the user's own
        section = section_of(annotation)
        keys = keys_of(section) if section else {}
    return keys


def unknown_key(where: Location) -> str:
    """Suggests the key that was meant, or the section in which this one belongs."""
    name, keys = str(where[-1]), _keys_at(where[:-1])
    for home in ((), ("data",), ("analysis",), ("stopping",)):
        if name in _keys_at(home) and name not in keys:
            place = f"indented under `{home[0]}`" if home else "at the top level, not indented"
            return f"belongs {place}."
    if ":" in name and name.partition(":")[0] in keys:
        return f"needs a space after `{name.partition(':')[0]}:`."
    if meant := nearest(name, keys) or nearest(fold(name).replace("o", "0"), keys):
        return f"unknown key. Did you mean `{meant}`?"
    return f"unknown key. The keys here are {', '.join(keys)}."


def problems(error: ValidationError) -> Iterator[Problem]:
    """Each fault that validation found."""
    details = error.errors(include_url=False)
    for detail in details:
        where, cause = detail["loc"], detail.get("ctx", {}).get("error")
        if isinstance(cause, Problems):
            yield from (((*where, *inner), text) for inner, text in cause.found)
        elif cause:
            yield where, str(cause)
        elif not any(_explains(other, detail) for other in details):
            yield where, _sentence(detail)


def _explains(other: ErrorDetails, detail: ErrorDetails) -> bool:
    """Whether `detail` merely follows from `other`: a misspelt key is also a missing one."""
    where, there = detail["loc"], other["loc"]
    if detail["type"] == "missing" and other["type"] == "extra_forbidden":
        return there[:-1] == where[:-1] and bool(nearest(str(there[-1]), [str(where[-1])]))
    return detail["type"] == "too_short" and there[: len(where)] == where != there


def _sentence(detail: ErrorDetails) -> str:
    where, kind, found = detail["loc"], detail["type"], detail["input"]
    if kind == "extra_forbidden":
        return unknown_key(where)
    if kind == "missing":
        field = _keys_at(where[:-1]).get(str(where[-1]))
        return f"is missing. {field.description}" if field else "needs two values: [from, to]."
    if kind in ("too_short", "string_too_short"):
        return "is empty. Give a value."
    if kind == "model_type":
        name = next((step for step in reversed(where) if isinstance(step, str)), "")
        example = f", as in {_EXAMPLES[name]}" if name in _EXAMPLES else ""
        return f"must be keys with values{example}. The keys here are {', '.join(_keys_at(where))}."
    if kind not in _WANTED:
        return f"{detail['msg']}."
    wanted = _WANTED[kind].format(**detail.get("ctx", {}))
    if not isinstance(found, str) or where[0] in _SECRET or "://" in found:
        return f"must be {wanted}."
    return f"must be {wanted}, not {found[:40]!r}."


def key_of_line(line: str) -> str:
    """The key with which a line begins, if it is one of the schema's and so no secret."""
    name = line.lstrip(" \t-").partition(":")[0]
    sections: list[type[BaseModel]] = [Settings, Plan]
    seen = set[type[BaseModel]]()
    while sections:
        keys = keys_of(section := sections.pop())
        if name in keys:
            return name
        seen.add(section)
        inner = (section_of(field.annotation) for field in keys.values())
        sections += [found for found in inner if found and found not in seen]
    return ""


def key_path(where: Location, written: dict[Location, int]) -> str:
    """`analysis[2].prior`, counting from 1. A key that may be part of a password is not shown."""
    path = ""
    for depth, step in enumerate(where):
        if isinstance(step, int):
            path += f"[{step + 1}]" if where[: depth + 1] in written else ""
            continue
        if depth and where[0] in _SECRET:
            safe = bool(nearest(step, _keys_at(where[:depth])))
        else:
            safe = step.isprintable() and not re.search(r"://|@|.{61}", step)
        path += f".{step if safe else '(a key)'}"
    return path.removeprefix(".")
