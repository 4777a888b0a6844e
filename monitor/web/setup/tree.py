"""A study file's values as nested dicts, lists and text, read and changed by key."""

from typing import Any

Tree = dict[str, Any]
Key = tuple[str, ...]


class TooIntricate(Exception):
    """The study file says something here that a form's field cannot show, so must leave alone."""


def _section(value: Any) -> Tree:
    """A section, with the study file's short forms written out."""
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if isinstance(value, str):
        return {"column": value}
    if not isinstance(value, dict):
        raise TooIntricate
    return value


def get(tree: Tree, key: Key) -> Any:
    """The value under a key such as ("data", "trim"), or None."""
    value: Any = tree
    for name in key:
        value = None if value is None else _section(value).get(name)
    return value


def put(tree: Tree, key: Key, value: Any) -> None:
    """Set a key. None removes it, and with it any section that is left empty."""
    name, rest = key[0], key[1:]
    if rest:
        section = _section(tree.get(name, {}))
        put(section, rest, value)
        value = section["column"] if list(section) == ["column"] else section or None
    if value is None:
        tree.pop(name, None)
    else:
        tree[name] = value


def texts(value: Any) -> list[str]:
    """A value that is absent, one text or a list of texts, as a list."""
    items = [] if value is None else value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in items):
        raise TooIntricate
    return items
