"""Datavyu's export by frame, which repeats each coded cell for every frame that it lasts."""

import numpy as np

from monitor.read.header import keys_of
from monitor.read.verdicts import Body


def wrote(body: Body) -> bool:
    """Whether this is the header of an export by frame."""
    return body.keys[:2] == ("nframe", "time")


def review(body: Body) -> None:
    """Where the plan measures a cell by its onset or offset, keep only the cell's first frame."""
    values = keys_of(body.needs.values)
    if {"nframe", "time"} & set(values):
        return
    timed = {key.rpartition(".")[0] for key in values if key.endswith((".onset", ".offset"))}
    ordinals = [body.column(key) for name in timed if (key := f"{name}.ordinal") in body.keys]
    if ordinals:
        same = np.all([np.diff(column.codes) == 0 for column in ordinals], axis=0)
        repeats = np.flatnonzero(same & (body.records.widths[1:] == len(body.keys))) + 1
        body.passed.update(dict.fromkeys(repeats.tolist(), "further frames of a Datavyu cell"))
