"""From bytes to scores, against pandas. Prints Markdown rows of CPU time (best of several runs)."""

import io
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from bench_tables import samples

from monitor.intake.score import read_file
from monitor.protocol.schema import Plan


def plan(**data: object) -> Plan:
    """A paired study of these data."""
    test = {"test": "paired", "contrast": ["novel", "familiar"], "alternative": "two-sided"}
    return Plan.model_validate(
        {
            "data": {"files": "*", "participant": "id", "condition": "condition", **data},
            "analysis": {**test, "prior": {"family": "cauchy", "scale": 1}},
            "stopping": {"boundaries": {"h0": 0.2, "h1": 5}, "min_n": 5, "step": 1, "max_n": 50},
        }
    )


TRIALS = plan(value="x", keep={"correct": 1})
GAZE = plan(
    gaze={
        "trial": "trial", "time": "time", "x": "x", "y": "y", "margin": 50, "window": [360, 2000],
        "areas": {"a": {"x": [50, 400], "y": [50, 900]}, "b": {"x": [600, 950], "y": [50, 900]}},
        "bin": 40, "min_look": 6, "max_track_loss": 0.8,
    }
)  # fmt: skip


def sheet(people: int) -> bytes:
    """48 trials for each participant."""
    rng, i = np.random.default_rng(1), np.arange(48 * people)
    frame = pd.DataFrame({"id": i // 48, "trial": i % 48, "x": rng.integers(300, 900, len(i))})
    frame["condition"] = np.where(i % 2, "familiar", "novel")
    frame["correct"] = (rng.random(len(i)) < 0.9).astype(int)
    return frame.to_csv(index=False).encode()


def best(work: Callable[[], object], number: int) -> float:
    """Seconds a call."""
    return min(timeit.repeat(work, timer=time.process_time, number=number, repeat=3)) / number


def compare(label: str, study: Plan, data: bytes, number: int) -> None:
    """Print one row. The peer only reads and takes a mean by participant and condition."""
    assert all(reading.scores[0] for reading in read_file(study, "", "a.csv", data).readings)
    ours = best(lambda: read_file(study, "", "a.csv", data), number)
    by = ["id", "condition"]
    peer = best(lambda: pd.read_csv(io.BytesIO(data)).groupby(by)["x"].mean(), number)
    row = f"| {label} | {ours * 1e3:.4g} ms | pandas {peer * 1e3:.4g} ms | {peer / ours:.2f}x |"
    print(row, flush=True)


def peak_memory(path: str) -> None:
    """Print the peak size of a whole process that scores this file (Linux only)."""
    data = Path(path).read_bytes()
    read_file(GAZE, "", "a.csv", data)
    status = Path("/proc/self/status").read_text()
    peak = int(status.split("VmHWM:")[1].split()[0]) * 1024
    size = f"file {len(data) / 1e6:.0f} MB"
    print(
        f"| gaze, peak memory | {peak / 1e6:.0f} MB | {size} | {peak / len(data):.1f}x its size |"
    )


def main() -> None:
    """Print every row."""
    compare("score a file of 48 rows", TRIALS, sheet(1), 300)
    for people in (200, 2000):
        compare(f"score a sheet of {people:,} participants", TRIALS, sheet(people), 2)
    for rows in (170_000, 1_700_000):
        data = samples(rows)
        compare(f"score {len(data) / 1e6:.0f} MB of gaze samples", GAZE, data, 1)
    if sys.platform == "linux":
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "gaze.csv")
            path.write_bytes(data)
            subprocess.run([sys.executable, __file__, str(path)], check=True)


if __name__ == "__main__":
    peak_memory(sys.argv[1]) if sys.argv[1:] else main()
