"""Slips of the pen: a label that is nearly a contrast's, and an id that is nearly another."""

import re

from monitor.text import common_start, fold

_LOOK_ALIKES = str.maketrans("oil", "011")
_SHORTEST = 5  # shorter labels are codes, such as IDS and CDS, that differ on purpose


def alike(id: str, other: str) -> bool:
    """Whether two ids differ only in leading zeros, separators, O for 0, or I or l for 1."""
    return skeleton(id) == skeleton(other)


def skeleton(id: str) -> tuple[str, ...]:
    """What ids that are `alike` have in common."""
    runs = re.findall(r"\d+|[^\W\d_]", fold(id).translate(_LOOK_ALIKES))
    return tuple(run.lstrip("0") or "0" for run in runs)


def misspelt(label: str, labels: tuple[str, ...]) -> str | None:
    """The one of `labels` from which `label` is a keystroke away.

    Conditions are often told apart by a digit or by a letter at either end (test3, atypical,
    novelB), so such a difference is no slip.
    """
    near = [known for known in labels if _one_slip(_letters(label), _letters(known))]
    return near[0] if len(near) == 1 else None


def _letters(label: str) -> str:
    return re.sub(r"[\W_]", "", fold(label)) if label[:1].isalpha() else ""


def _one_slip(typed: str, meant: str) -> bool:
    if len(meant) < _SHORTEST:
        return False
    start = common_start(typed, meant)
    end = common_start(typed[start:][::-1], meant[start:][::-1])
    wrote, lacks = typed[start : len(typed) - end], meant[start : len(meant) - end]
    if any(map(str.isdigit, wrote + lacks)):
        return False
    if wrote == lacks[::-1] and len(wrote) <= 2:  # two letters swapped, or only a space
        return True
    doubled = not lacks and wrote == meant[start - 1 : start]
    inside = start > 0 and (end > 0 or doubled or not wrote)
    return inside and len(wrote) <= 1 and len(lacks) <= 1
