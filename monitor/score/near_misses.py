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
PRACTICE = ("practice", "practise", "training", "übung", "warmup", "warm-up")


def alike(id: str, other: str) -> bool:
    """Whether two ids differ only in leading zeros, separators, O for 0, or I or l for 1."""
    return skeleton(id) == skeleton(other)


def skeleton(id: str) -> tuple[str, ...]:
    """What ids that are `alike` have in common."""
    runs = re.findall(r"\d+|[^\W\d_]", fold(id).translate(_LOOK_ALIKES))
    return tuple(run.lstrip("0") or "0" for run in runs)


@lru_cache(maxsize=4096)
def may_mean(label: str, word: str) -> bool:
    """Whether a plan's label may be meant for this word: it says the same, is short for it, or is
    spelt nearly like it.

    Words that differ at the start, at the very end or in a number differ on purpose, as `correct`
    and `incorrect`, `list_a` and `list_b`, or `block1` and `block12` do.
    """
    ours, theirs = label_key(label), label_key(word)
    if any(ours in same and theirs in same for same in (*zip(*ANSWERS, strict=True), PRACTICE)):
        return True
    if not (isinstance(ours, str) and isinstance(theirs, str)):
        return False
    numbered = re.findall(r"\d+", ours) != re.findall(r"\d+", theirs)
    if numbered or ours[:1] != theirs[:1] or ours[:-1] == theirs[:-1]:
        return False
    shortened = len(ours) >= 3 and theirs.startswith(ours) and " " not in theirs
    return shortened or SequenceMatcher(None, ours, theirs[:100]).ratio() >= 0.75
