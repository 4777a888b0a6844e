"""How one plan differs from another, key by key."""

import json
from collections.abc import Iterator
from typing import Any

from monitor.plan.schema import Plan

_ABSENT = object()


def changes(old: Plan, new: Plan) -> list[str]:
    """One entry for each key that differs, such as "stopping.max_n: 40 to 48"."""
    return list(_compare("", _values(old), _values(new)))


def _values(plan: Plan) -> Any:
    values = json.loads(plan.canonical())
    for analysis in values["analysis"]:
        if script := analysis.get("script"):
            analysis["script"] = f"{script['path']} (SHA-256 {script['sha256'][:12]})"
    return values


def _compare(path: str, old: Any, new: Any) -> Iterator[str]:
    if path == "analysis" and len(old) == len(new):
        for number, pair in enumerate(zip(old, new, strict=True), 1):
            yield from _keys(path if len(old) == 1 else f"{path}[{number}]", *pair)
    elif isinstance(old, dict) and isinstance(new, dict):
        yield from _keys(path, old, new)
    elif old != new:
        yield f"{path}: {_shown(old)} to {_shown(new)}"


def _keys(path: str, old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    for name in old | new:
        inner = f"{path}.{name}".removeprefix(".")
        yield from _compare(inner, old.get(name, _ABSENT), new.get(name, _ABSENT))


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{{', '.join(f'{name}: {_shown(item)}' for name, item in value.items())}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(_shown, value))}]"
    if isinstance(value, float):
        return f"{value:.10g}"
    if isinstance(value, bool) or value is None:
        return str(value).lower()
    return "not set" if value is _ABSENT else str(value)
