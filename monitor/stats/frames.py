"""The Bayes factor of a linear model from a pandas DataFrame."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from pydantic import ValidationError

from monitor.keys import Problems
from monitor.stats.models.anova import Anova
from monitor.stats.observations import Layout, Observation
from monitor.stats.priors import Jzs
from monitor.stats.summary import EvidenceError

Names = str | Iterable[str]


def ln_bf10_anova(
    frame: pd.DataFrame,
    value: str,
    *,
    prior: Jzs,
    participant: str | None = None,
    within: Names = (),
    between: Names = (),
    random: Names = (),
    covariates: Names = (),
    effect: str | None = None,
    slopes: bool | None = None,
    h1: str | None = None,
    h0: str | None = None,
) -> float:
    """ln BF10 of an ANOVA, ANCOVA or regression, to within 0.005.

    `frame` is long. A participant's rows in one cell are averaged; without `participant`, each
    row is one. `effect`, `slopes`, `h1` and `h0` are as in a study file. Missing values and empty
    cells raise EvidenceError: nothing is dropped.
    """
    within, between, random, covariates = map(_names, (within, between, random, covariates))
    layout = Layout(within, tuple(dict.fromkeys(between + random)), covariates)
    if within and participant is None:
        raise EvidenceError("Factors within participants need `participant`, the column of ids.")
    numbers, labels = [value, *covariates], [*within, *layout.between]
    data = _columns(frame, numbers, [*labels, *filter(None, [participant])])
    levels = {name: sorted(data[name].unique()) for name in labels if name not in random}
    keys = {"effect": effect, "slopes": slopes, "h1": h1, "h0": h0, "prior": prior}
    try:
        kind = Anova.model_validate({"levels": levels, "random": random, **keys}).laid_out(layout)
        problems = list(kind.layout_problems())
    except ValidationError as error:
        first = error.errors()[0]
        cause = first.get("ctx", {}).get("error")
        problems = cause.found if isinstance(cause, Problems) else [(first["loc"], first["msg"])]
    if problems:
        where, text = problems[0]
        raise EvidenceError(f"{'.'.join(map(str, where)) or 'The model'}: {text}")
    ids = data[participant] if participant else pd.Series(data.index)
    return kind.evidence(_people(data, ids.to_numpy(), value, kind)).ln_bf10


def _names(given: Names) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def _columns(frame: pd.DataFrame, numbers: list[str], labels: list[str]) -> pd.DataFrame:
    """The columns that are used, as floats and as text."""
    if not isinstance(frame, pd.DataFrame):
        raise EvidenceError(f"Give a pandas DataFrame, not a {type(frame).__name__}.")
    data: dict[str, Any] = {}
    for name in numbers + labels:
        if list(frame.columns).count(name) != 1:
            known = ", ".join(map(str, frame.columns))
            raise EvidenceError(f"There must be one column {name!r}. There are: {known}.")
        column = frame[name].reset_index(drop=True)
        if name in numbers:
            data[name] = pd.to_numeric(column, errors="coerce").astype(float)
            faulty = ~np.isfinite(data[name].to_numpy())
        else:
            data[name], faulty = column.astype(str), column.isna().to_numpy()
        if faulty.any():
            what = "a number" if name in numbers else "a value"
            row = frame.index[int(faulty.argmax())]
            raise EvidenceError(f"Row {row} lacks {what} in {name!r}. Correct or drop it.")
    return pd.DataFrame(data)


def _people(data: pd.DataFrame, ids: np.ndarray, value: str, kind: Anova) -> list[Observation]:
    needs, (person, names) = kind.needs, pd.factorize(ids)
    cell = np.zeros(len(data), np.intp)
    for factor in needs.crossed:
        places = pd.Categorical(data[factor.name], factor.levels).codes
        cell = cell * len(factor.levels) + places.astype(np.intp)
    totals, counts = np.zeros((2, len(names), len(needs.cells) or 1))
    np.add.at(totals, (person, cell), data[value].to_numpy())
    np.add.at(counts, (person, cell), 1)
    if not counts.all():
        who, empty = np.argwhere(counts == 0)[0]
        raise EvidenceError(f"Participant {names[who]} has no row in {needs.cells[empty]}.")
    own = data[[*(factor.name for factor in needs.between), *needs.covariates]].groupby(person)
    varying = own.nunique().to_numpy() > 1
    if varying.any():
        who, column = np.argwhere(varying)[0]
        name = own.first().columns[column]
        raise EvidenceError(f"Participant {names[who]} has more than one {name}.")
    split = len(needs.between)
    return [
        Observation(kind.score_of(cells), tuple(cells), (), tuple(row[:split]), tuple(row[split:]))
        for cells, row in zip(
            (totals / counts).tolist(), own.first().to_numpy().tolist(), strict=True
        )
    ]
