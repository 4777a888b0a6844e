"""Which cells mean that there is no value, and how a cell is quoted."""

from collections.abc import Iterable

from monitor.numerals import label_key

Key = str | float
MISSING = ("", "NA", "N/A", "NaN", "None", "null", "undefined", "-", ".")


def missing_keys(more: Iterable[str] = ()) -> frozenset[Key]:
    """The usual marks of a missing value, and a plan's own."""
    return frozenset(map(label_key, (*MISSING, *more)))


def quoted(text: str) -> str:
    """A cell as a message shows it."""
    return repr(text if len(text) <= 40 else f"{text[:40]}...")
