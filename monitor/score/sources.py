"""Ids and labels: from a column or the file's path, through a pattern or a mapping."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from monitor.numerals import label_key
from monitor.plan.data import Source
from monitor.plan.schema import Plan
from monitor.read.columns import Unreadable
from monitor.read.missing import Key
from monitor.score.sheet import Index, Sheet


def no_label_keys(plan: Plan, missing: frozenset[Key]) -> frozenset[Key]:
    """The marks that mean no group or cell: "NA" can be a real one."""
    labels = (*plan.stopping.cells, *(group for a in plan.analyses for group in a.between))
    return missing - set(map(label_key, labels))


class Labelled(NamedTuple):
    """Row i has the text `written[codes[i]]`, which means `labels[codes[i]]`."""

    codes: Index
    written: list[str]
    labels: list[str]  # empty where the pattern does not match


class Labeller:
    """A `Source`, made ready for many files."""

    def __init__(self, source: Source, role: str) -> None:
        self.source, self.role = source, role
        self._pattern = re.compile(source.pattern, re.IGNORECASE) if source.pattern else None
        self._meaning: dict[Key, str] = {
            label_key(text): label for label, texts in source.labels.items() for text in texts
        }

    def read(self, sheet: Sheet) -> Labelled:
        """Each row's label."""
        if self.source.column:
            column = sheet.column(self.source.column)
            codes, written = column.codes, column.values
        else:
            codes, written = np.zeros(len(sheet.table), np.intp), [self.from_path(sheet.path)]
        plain = not (self._pattern or self._meaning)
        return Labelled(codes, written, written if plain else list(map(self.label, written)))

    def label(self, text: str) -> str:
        """What a cell stands for. Text that the mapping does not list stands for itself."""
        if self._pattern:
            found = self._pattern.search(text)
            text = (found[found.re.groups and 1] or "").strip() if found else ""
        return self._meaning.get(label_key(text), text)

    def from_path(self, path: str) -> str:
        """The part of the path that the template's field stands for."""
        template = self.source.filename or ""
        found = _template(template).search(unicodedata.normalize("NFC", path))
        if not found or not found[1].strip():
            raise Unreadable(
                f"The path does not fit {template!r}, which gives the {self.role}. Rename the "
                "file, or list it under data.ignore."
            )
        return found[1].strip()


@lru_cache(maxsize=256)
def _template(template: str) -> re.Pattern[str]:
    """A field takes as little as it can; right beside a star, one run of letters and digits."""
    template = unicodedata.normalize("NFC", template).replace("\\", "/").removeprefix("./")
    before, after = re.split(r"\{\w+\}", template)
    wild = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*"}
    head, tail = (
        "".join(wild.get(piece) or re.escape(piece) for piece in re.split(r"(\*\*/?|\*)", part))
        for part in (before, after)
    )
    start = r"(?<![^\W_])" if before.endswith("*") else ""
    field = r"([^\W_]+)" if start or after.startswith("*") else "([^/]+?)"
    return re.compile(rf"(?:^|/){head}{start}{field}{tail}\Z", re.IGNORECASE | re.DOTALL)
