"""Datavyu's export by frame, which repeats each coded cell for every frame that it lasts."""

import numpy as np

from monitor.read.columns import Unreadable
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
    if len(timed) > 1:
        raise Unreadable(
            "an export by frame cannot be read by the onsets and offsets of several Datavyu "
            "columns at once, as their cells overlap. Export by cell, or measure one column.",
            cause="datavyu-frames",
            key="data.value",
        )
    for key in {f"{name}.ordinal" for name in timed} & set(body.keys):
        same = np.diff(body.column(key).codes) == 0
        repeats = np.flatnonzero(same & (body.records.widths[1:] == len(body.keys))) + 1
        body.passed.update(dict.fromkeys(repeats.tolist(), "further frames of a Datavyu cell"))
