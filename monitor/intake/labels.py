"""Which cells mean that there is no value, and how a cell is quoted."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from monitor.numerals import label_key

if TYPE_CHECKING:
    from monitor.protocol.schema import Plan

Key = str | float
MISSING = ("", "NA", "N/A", "NaN", "None", "null", "undefined", "-", ".")


def missing_keys(more: Iterable[str] = ()) -> frozenset[Key]:
    """The usual marks of a missing value, and a plan's own."""
    return frozenset(map(label_key, (*MISSING, *more)))


def no_label_keys(plan: "Plan", missing: frozenset[Key]) -> frozenset[Key]:
    """The marks that mean no group or cell: "NA" can be a real one."""
    labels = (*plan.stopping.cells, *(group for a in plan.analyses for group in a.between))
    return missing - set(map(label_key, labels))


def quoted(text: str) -> str:
    """A cell as a message shows it."""
    return repr(text if len(text) <= 40 else f"{text[:40]}...")
