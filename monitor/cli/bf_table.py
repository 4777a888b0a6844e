"""`seqmon bf --table`: Bayes factors for a table of t statistics, one case a row."""

import csv
import math
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from monitor.errors import SeqmonError, UsageError
from monitor.numerals import label_key
from monitor.read.decoding import decode, encoding_for
from monitor.read.formats.delimited import split
from monitor.read.missing import missing_keys, quoted
from monitor.read.table import Column, Needs, Unreadable
from monitor.stats.api import ln_bf10_t
from monitor.stats.priors import EvidenceError, Prior, make_prior
from monitor.text import fold

_MODEL_COLUMNS = ("family", "alternative", "location", "scale", "df", "lower", "upper")
_ABSENT = missing_keys()
_MOST_PROBLEMS = 1000


class _Case(NamedTuple):
    row: int
    numbers: tuple[float, ...]  # t, n1 and, with two groups, n2


def print_table(path: Path, prior: Prior, alternative: str) -> None:
    """Print the table with `ln_bf10` filled in. A row may give its own prior and alternative."""
    piped = str(path) == "-"
    name, data = ("standard input", sys.stdin.buffer.read()) if piped else (path, path.read_bytes())
    try:
        cases = _Cases(data)
    except Unreadable as error:
        raise UsageError(f"{name}: {error}") from None
    cases.compute(prior, alternative)
    csv.writer(sys.stdout, lineterminator="\n").writerows([cases.header, *cases.rows])
    sys.stdout.flush()
    if problems := sorted(cases.problems.items()):
        lines = [f"{name} row {cases.first + row}: {why}" for row, why in problems[:_MOST_PROBLEMS]]
        lines.append(f"Rows left without ln_bf10: {len(problems)}. The others were computed.")
        raise SeqmonError("\n".join(lines))


class _Cases:
    """The table's cells as written, and why each row that has no Bayes factor has none."""

    def __init__(self, data: bytes) -> None:
        needs = Needs(("t",))
        body = split(decode(data, encoding_for(data, needs)) or "\n", needs)
        self.rows = [list(body.records.row(position)) for position in range(len(body))]
        self.header, self.first = list(body.header.cells), body.header.position + 2
        self.marks = body.marks
        self.names = [key if key != "n" or "n1" in body.keys else "n1" for key in body.keys]
        if "n1" not in self.names:
            raise Unreadable("the header must name the columns, with at least t and n1 (or n).")
        for name in ("t", "n1", "n2", "ln_bf10", *_MODEL_COLUMNS):
            if self.names.count(name) > 1:
                raise Unreadable(f"there are two columns named {name}. Rename one.")
        if body.faults:
            position = min(body.faults)
            raise Unreadable(f"row {self.first + position} {body.faults[position]}")
        width, self.problems = len(self.header), dict[int, str]()
        for position, row in enumerate(self.rows):
            if len(row) != width and any(row):
                self.problems[position] = f"It has {len(row)} cells where the header has {width}."
            row.extend([""] * (width - len(row)))
        if "ln_bf10" not in self.names:
            for row in (self.header, self.names, *self.rows):
                row.insert(width, "ln_bf10")
        self.answer = self.names.index("ln_bf10")
        for row in self.rows:
            row[self.answer] = ""

    def compute(self, prior: Prior, alternative: str) -> None:
        """Fill in `ln_bf10`, for all the cases of one model at once."""
        given = {name: self.names.index(name) for name in _MODEL_COLUMNS if name in self.names}
        groups: dict[tuple[int, tuple[str, ...]], list[_Case]] = defaultdict(list)
        for case in self._cases():
            cells = tuple(self.rows[case.row][at] for at in given.values())
            groups[len(case.numbers), cells].append(case)
        for (_, cells), cases in groups.items():
            own = {k: fold(x) for k, x in zip(given, cells, strict=True) if not _is_absent(x)}
            direction = own.pop("alternative", alternative)
            try:
                chosen = make_prior(own.pop("family", "cauchy"), **own) if own else prior
                self._fill(cases, chosen, direction)
            except EvidenceError as error:
                self.problems.update((case.row, str(error)) for case in cases)

    def _cases(self) -> Iterator[_Case]:
        columns = [
            Column.of(name, [row[self.names.index(name)] for row in self.rows], self.marks)
            for name in ("t", "n1", "n2")
            if name in self.names
        ]
        for row, numbers in enumerate(zip(*(c.numbers().tolist() for c in columns), strict=True)):
            if row in self.problems or not any(self.rows[row]):
                continue
            if len(numbers) == 3 and _is_absent(columns[2].text(row)):
                numbers = numbers[:2]
            if any(map(math.isnan, numbers)):
                bad = columns[list(map(math.isnan, numbers)).index(True)]
                found = quoted(bad.text(row)) if bad.text(row) else "empty"
                self.problems[row] = f"{bad.name} is {found}: it must be a number, such as 2.5."
            else:
                yield _Case(row, numbers)

    def _fill(self, cases: list[_Case], prior: Prior, direction: Any) -> None:
        t, n1, *n2 = zip(*(case.numbers for case in cases), strict=True)
        found = ln_bf10_t(
            t, n1, n2[0] if n2 else None, prior=prior, alternative=direction, errors="nan"
        )
        for case, value in zip(cases, found, strict=True):
            try:
                if math.isnan(value):  # alone, it raises the reason
                    second = case.numbers[2] if n2 else None
                    value = ln_bf10_t(
                        case.numbers[0], case.numbers[1], second, prior=prior, alternative=direction
                    )
                self.rows[case.row][self.answer] = f"{value:.12g}"
            except EvidenceError as error:
                self.problems[case.row] = str(error)


def _is_absent(cell: str) -> bool:
    return label_key(cell) in _ABSENT
