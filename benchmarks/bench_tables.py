"""Reading tables, against pandas. Prints Markdown rows of CPU time (best of several runs)."""

import io
import time
import timeit
import tracemalloc
from collections.abc import Callable

import numpy as np
import pandas as pd

from monitor.intake.table import Needs, read_table

GAZE = Needs(("id", "trial", "condition", "time", "x", "y"), numeric=("time", "x", "y"), id="id")
TRIALS = Needs(("id", "condition", "x"), values=("x",), id="id")


def samples(rows: int) -> bytes:
    """A gaze export of about 60 bytes a row."""
    rng = np.random.default_rng(1)
    i = np.arange(rows)
    frame = pd.DataFrame({"id": i // 30_000, "trial": i // 1000 % 30, "time": i % 1000 * 4})
    frame["condition"] = np.where(frame["trial"] % 2, "familiar", "novel")
    for name in ("x", "y", "pupil_left", "pupil_right", "distance", "head"):
        frame[name] = rng.uniform(0, 1000, rows).round(2)
    frame.loc[rng.random(rows) < 0.1, ["x", "y"]] = np.nan
    return frame.to_csv(index=False).encode()


def best(work: Callable[[], object], number: int) -> float:
    """Seconds a call."""
    return min(timeit.repeat(work, timer=time.process_time, number=number, repeat=5)) / number


def compare(label: str, data: bytes, needs: Needs, number: int) -> None:
    """Print one row."""
    ours = best(lambda: read_table(data, "a.csv", needs)["x"].numbers(), number)
    peer = best(lambda: pd.read_csv(io.BytesIO(data)).groupby(["id", "trial"])["x"].mean(), number)
    print(f"| {label} | {ours * 1e3:.3g} ms | pandas {peer * 1e3:.3g} ms | {peer / ours:.2f}x |")


if __name__ == "__main__":
    compare("Read a file of 20 trials", samples(20), TRIALS, 200)
    for rows in (170_000, 1_700_000):
        data = samples(rows)
        compare(f"Read a {len(data) / 1e6:.0f} MB gaze file", data, GAZE, 1)
    tracemalloc.start()
    read_table(data, "a.csv", GAZE)
    peak = (tracemalloc.get_traced_memory()[1] + len(data)) / len(data)
    print(f"| Peak memory for that file, its bytes included | {peak:.1f} times its size | | |")
