"""Ids that are nearly the same, and so may be one participant's."""

import re

from monitor.text import fold

_LOOK_ALIKES = str.maketrans("oil", "011")


def alike(id: str, other: str) -> bool:
    """Whether two ids differ only in leading zeros, separators, O for 0, or I or l for 1."""
    return skeleton(id) == skeleton(other)


def skeleton(id: str) -> tuple[str, ...]:
    """What ids that are `alike` have in common."""
    runs = re.findall(r"\d+|[^\W\d_]", fold(id).translate(_LOOK_ALIKES))
    return tuple(run.lstrip("0") or "0" for run in runs)
