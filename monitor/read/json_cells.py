"""Columns such as `response.Q0`, where the cells of `response` hold JSON text."""

import json
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any

from monitor.numerals import Marks, unambiguous
from monitor.read.columns import Column, Needs, Unreadable
from monitor.text import fold

_MOST_KEYS = 200  # of one column, where a pattern or a sample asks for all
MAX_DEPTH = 50
TOO_DEEP = f"the JSON is nested more than {MAX_DEPTH} deep. Save one flat object per trial."


def named_columns(
    places: dict[str, int], found: dict[int, Column], needs: Needs
) -> dict[str, Column]:
    """Each column by folded name. One that is placed under another name is taken from its cells."""
    columns = {key: found[at] for key, at in places.items()}
    nested = {
        name: places[fold(name)]
        for name in needs.columns
        if "." in name and fold(columns[fold(name)].name) != fold(name)
    }
    if not nested and not needs.all_columns:
        return columns
    members = cache(lambda at: [_members(text, f"{found[at].name}.") for text in found[at].values])
    for at in set(places.values()) if needs.all_columns else ():
        if any(text.startswith('{"') for text in found[at].values):
            inner = (key for each in members(at) if each for key in each if key not in columns)
            nested |= dict.fromkeys(islice(dict.fromkeys(inner), _MOST_KEYS), at)
    for name, at in nested.items():
        key, outer = fold(name), found[at]
        if len(outer.codes) and not any(key in each for each in members(at) if each):
            raise Unreadable(
                f"there is no column {name!r}, and no cell of {outer.name!r} holds JSON with such "
                "a key. Correct the name in the file or the study file.",
                cause="no-column",
                column=name,
            )
        # Damaged JSON stays as it is, so that it is seen to be no number and no label.
        texts = [
            text if each is None else each.get(key, "")
            for text, each in zip(outer.values, members(at), strict=True)
        ]
        columns[key] = Column.of(name, [texts[code] for code in outer.codes.tolist()], Marks("."))
    return columns


def _members(text: str, prefix: str) -> dict[str, str] | None:
    """The cells that an object makes, by folded name; None if it is damaged."""
    if not text.startswith("{"):
        return {}
    try:
        value = json.loads(text, parse_float=unambiguous, parse_int=str, strict=False)
        return {fold(key): cell_of(item) for key, item in flatten(value, prefix)}
    except (ValueError, RecursionError):
        return None


def flatten(value: dict[str, Any], prefix: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """The members of an object, with the keys of nested objects joined by dots."""
    if depth > MAX_DEPTH:
        raise Unreadable(TOO_DEEP)
    for key, item in value.items():
        if isinstance(item, dict):
            yield from flatten(item, f"{prefix}{key}.", depth + 1)
        else:
            yield prefix + key, item


def cell_of(item: Any) -> str:
    """A JSON value as the text of a cell. A list is `[a,b]`."""
    if isinstance(item, str):  # an escape can spell half a character, which cannot be stored
        return item if item.isascii() else item.encode(errors="replace").decode()
    if isinstance(item, list):
        return f"[{','.join(map(cell_of, item))}]"
    return "" if item is None else json.dumps(item)
