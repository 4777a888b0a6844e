"""A table of earlier experiments, one a row."""

import math

from monitor.errors import UsageError
from monitor.planning.earlier import Experiment
from monitor.read.table import Needs, Table, Unreadable, read_table

_LOG, _RAW = ("mean", "sd"), ("mean1", "sd1", "mean2", "sd2")
_FORMS = (
    "Give one experiment a row, with columns n, mean and sd (of log10 differences), or "
    "n, mean1, sd1, mean2, sd2 and, if known, t (raw looking times)."
)


def read_experiments(data: bytes, name: str) -> list[Experiment]:
    """Each row's experiment, from its log-scale summary if it has one, else from raw times."""
    try:
        table = read_table(data, name, Needs(columns=("n",), all_columns=True))
    except Unreadable as error:
        raise UsageError(f"{name}: {error.reason}\n{_FORMS}") from None
    experiments, problems = [], []
    for row in range(len(table)):
        try:
            experiments.append(_experiment(table, row))
        except UsageError as error:
            problems.append(f"{name} row {table.rows[row]}: {error}")
    if problems:
        raise UsageError("\n".join([*problems[:10], _FORMS]))
    return experiments


def _experiment(table: Table, row: int) -> Experiment:
    if row in table.faults:
        raise UsageError(table.faults[row])

    def filled(column: str) -> bool:
        return column in table and table[column].text(row).upper() not in ("", "NA", "N/A", "-")

    def number(column: str) -> float:
        if not filled(column):
            raise UsageError(f"{column} is missing.")
        if math.isnan(value := table[column].numbers()[row]):
            raise UsageError(f"{column} is {table[column].text(row)!r}, not clearly a number.")
        return float(value)

    if any(map(filled, _LOG)) or not any(map(filled, _RAW)):
        return Experiment(number("n"), *map(number, _LOG))
    mean1, sd1, mean2, sd2 = map(number, _RAW)
    t = number("t") if filled("t") else None
    return Experiment.from_raw(number("n"), mean1, sd1, mean2, sd2, t)
