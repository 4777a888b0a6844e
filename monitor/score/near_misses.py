"""Ids and labels that are nearly the same, and so may be meant for each other."""

import re
from difflib import SequenceMatcher
from functools import lru_cache

from monitor.numerals import label_key
from monitor.read.missing import Key
from monitor.text import fold

_LOOK_ALIKES = str.maketrans("oil", "011")
# Yes and no, as people and programs write them.
ANSWERS: list[tuple[Key, Key]] = [
    (1.0, 0.0),
    ("yes", "no"),
    ("y", "n"),
    ("ja", "nein"),
    ("oui", "non"),
]


def alike(id: str, other: str) -> bool:
    """Whether two ids differ only in leading zeros, separators, O for 0, or I or l for 1."""
    return skeleton(id) == skeleton(other)


def skeleton(id: str) -> tuple[str, ...]:
    """What ids that are `alike` have in common."""
    runs = re.findall(r"\d+|[^\W\d_]", fold(id).translate(_LOOK_ALIKES))
    return tuple(run.lstrip("0") or "0" for run in runs)


@lru_cache(maxsize=4096)
def may_mean(label: str, word: str) -> bool:
    """Whether a plan's label may be meant for this word: the same answer, or a like spelling.

    Words that differ at the start or in a number, as `correct` and `incorrect` or `block1` and
    `block2` do, differ on purpose.
    """
    ours, theirs = label_key(label), label_key(word)
    if any(ours in same and theirs in same for same in zip(*ANSWERS, strict=True)):
        return True
    if not (isinstance(ours, str) and isinstance(theirs, str)):
        return False
    if ours[:1] != theirs[:1] or re.findall(r"\d+", ours) != re.findall(r"\d+", theirs):
        return False
    return SequenceMatcher(None, ours, theirs[:100]).ratio() >= 0.75
