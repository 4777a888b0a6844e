"""Bayes factors for a CSV table of t statistics, one case a row."""

import csv
import io
import math
from collections import defaultdict
from dataclasses import dataclass
from operator import itemgetter

from monitor.errors import UsageError
from monitor.stats.api import ln_bf10_t, require_standardised
from monitor.stats.model import Model, Summary
from monitor.stats.priors import EvidenceError, Prior, make_prior
from monitor.text import fold

_PARAMETERS = ("location", "scale", "df", "lower", "upper")
_MODEL_COLUMNS = ("family", "alternative", *_PARAMETERS)
_ABSENT = frozenset({"", "na", "n/a", "nan", "none", "null"})
_FEW = 4  # cases that are quicker one by one than as arrays

_Case = tuple[int, float, float, float | None]  # row index, t, n1, n2


@dataclass(frozen=True)
class Computed:
    """The table with an `ln_bf10` column, and why each row left empty is so, by row number."""

    rows: list[list[str]]
    problems: dict[int, str]


def compute_table(text: str, prior: Prior, alternative: str) -> Computed:
    """Fill in `ln_bf10`. `prior` and `alternative` serve rows that do not give their own."""
    rows, problems = _rows(text)
    names = [fold(name) for name in rows[0]]
    if "n1" not in names:
        names = ["n1" if name == "n" else name for name in names]
    for name in ("t", "n1", "n2", "ln_bf10", *_MODEL_COLUMNS):
        if names.count(name) > 1:
            raise UsageError(f"there are two columns named {name}. Rename one.")
    if "ln_bf10" not in names:
        for row in rows:
            row.insert(len(names), "")
        rows[0][-1] = "ln_bf10"
        names.append("ln_bf10")
    answer, t, n1 = names.index("ln_bf10"), names.index("t"), names.index("n1")
    n2 = names.index("n2") if "n2" in names else answer
    given = [name for name in _MODEL_COLUMNS if name in names]
    model_cells = itemgetter(*(names.index(name) for name in given), answer, answer)

    groups: dict[tuple[tuple[str, ...], bool], list[_Case]] = defaultdict(list)
    for index, row in enumerate(rows[1:], 1):
        row.extend([""] * (len(names) - len(row)))
        row[answer] = ""
        if index + 1 in problems or not any(row):
            continue
        try:
            second = None if row[n2].strip().lower() in _ABSENT else _number("n2", row[n2])
            case = index, _number("t", row[t]), _number("n1", row[n1]), second
            groups[model_cells(row), second is None].append(case)
        except EvidenceError as error:
            problems[index + 1] = str(error)

    for (cells, single), cases in groups.items():
        try:
            model = _model(dict(zip(given, cells, strict=False)), single, prior, alternative)
            found = _together(model, cases)
        except EvidenceError as error:
            problems.update((case[0] + 1, str(error)) for case in cases)
            continue
        for case, value in zip(cases, found, strict=True):
            try:
                value = model.ln_bf10(Summary.from_t(*case[1:])) if math.isnan(value) else value
                rows[case[0]][answer] = f"{value:.12g}"
            except EvidenceError as error:
                problems[case[0] + 1] = str(error)
    return Computed(rows, dict(sorted(problems.items())))


def _rows(text: str) -> tuple[list[list[str]], dict[int, str]]:
    """The cells, split by whichever delimiter gives a header with t and n, and the ragged rows."""
    for delimiter in ",;\t":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
        try:
            header = next(reader, [])
        except csv.Error:
            continue
        names = {fold(name) for name in header}
        if "t" in names and names & {"n", "n1"}:
            break
    else:
        raise UsageError("the first row must name the columns, with at least t and n1 (or n).")
    try:
        rows = [header, *reader]
    except csv.Error as error:
        raise UsageError(f"line {reader.line_num} is not CSV ({error}). Check quotes.") from None
    return rows, {
        number: f"It has {len(row)} cells where the header has {len(header)}."
        for number, row in enumerate(rows, 1)
        if len(row) != len(header) and any(row)
    }


def _number(name: str, cell: str) -> float:
    try:
        if "_" not in cell and math.isfinite(value := float(cell)):
            return value
    except ValueError:
        pass
    found = repr(cell[:40]) if cell.strip() else "empty"
    raise EvidenceError(f"{name} is {found}: it must be a number, with a point for decimals.")


def _model(cells: dict[str, str], single: bool, prior: Prior, alternative: str) -> Model:
    filled = {name: text for name, cell in cells.items() if (text := fold(cell)) not in _ABSENT}
    alternative = filled.pop("alternative", alternative)
    if filled:
        prior = make_prior(filled.pop("family", "cauchy"), **filled)
    model = Model("one-sample" if single else "two-sample", prior, alternative)
    require_standardised(model)
    return model


def _together(model: Model, cases: list[_Case]) -> list[float]:
    """ln BF10 for each case, or NaN for one that must be tried alone."""
    if len(cases) <= _FEW:
        return [math.nan] * len(cases)
    t, n1, n2 = ([case[i] or 0.0 for case in cases] for i in (1, 2, 3))
    second = n2 if model.test == "two-sample" else None
    found = ln_bf10_t(t, n1, second, prior=model.prior, alternative=model.direction, errors="nan")
    return [float(value) for value in found]
