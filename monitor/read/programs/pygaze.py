"""PyGaze: messages and calibration reports among the gaze samples."""

import numpy as np

from monitor.read.verdicts import Body


def wrote(body: Body) -> bool:
    """Whether the file begins with PyGaze's report."""
    return "pygaze initiation report" in body.head[:5000]


def review(body: Body) -> None:
    """Pass over the lines that are a text, a time and a text, or that begin with MSG."""
    for position in np.flatnonzero(body.records.widths != len(body.keys)).tolist():
        row = body.records.row(position)
        is_text = 1 <= len(row) <= 2 and any(map(str.isalpha, row[-1]))
        is_text |= len(row) == 2 and body.keys[1:2] == ("event",) and bool(row[1])
        if is_text or (row and row[0] == "MSG"):
            body.passed[position] = "PyGaze's messages"
