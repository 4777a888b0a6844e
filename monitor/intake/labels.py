"""When two labels are the same, and which cells mean that there is no value."""

from collections.abc import Iterable
from functools import lru_cache

from monitor.intake.numerals import number
from monitor.text import fold

Key = str | float
_MISSING = ("", "NA", "N/A", "NaN", "None", "null", "undefined", "-", ".")


@lru_cache(maxsize=4096)
def label_key(label: str) -> Key:
    """Case and outer space do not matter, and `1`, `1.0`, `1,0` and `TRUE` are one label."""
    text = fold(label)
    for mark in ".,":
        if (value := number(text, mark)) == value:
            return value
    return text


def missing_keys(more: Iterable[str] = ()) -> frozenset[Key]:
    """The usual marks of a missing value, and a plan's own."""
    return frozenset(map(label_key, (*_MISSING, *more)))


def quoted(text: str) -> str:
    """A cell as a message shows it."""
    return repr(text if len(text) <= 40 else f"{text[:40]}...")
