"""From a lab's bytes to scores, against pandas. Prints Markdown rows.

Times are the best of several runs. The whole-process rows need a Unix system.
"""

import io
import json
import os
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from monitor.plan.schema import Plan
from monitor.score.scoring import read_file

TRIALS = {"value": "x", "keep": {"correct": "1"}}
GAZE = {
    "gaze": {
        "trial": "trial", "time": "time", "x": "x", "y": "y", "margin": 50, "window": [360, 2000],
        "areas": {"a": {"x": [50, 400], "y": [50, 900]}, "b": {"x": [600, 950], "y": [50, 900]}},
        "bin": 40, "min_look": 6, "max_track_loss": 0.8,
    }
}  # fmt: skip
PEER = "import sys, pandas; pandas.read_csv(sys.argv[1]).groupby(['id', 'condition'])['x'].mean()"
# A child's peak memory starts from its parent's size, so a small process does the starting.
METER = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - began, used.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


def plan(data: dict[str, Any]) -> dict[str, Any]:
    """A paired study of these data, which does not stop."""
    test = {"test": "paired", "contrast": ["novel", "familiar"], "alternative": "two-sided"}
    return {
        "data": {"files": "*", "participant": "id", "condition": "condition", **data},
        "analysis": {**test, "prior": {"family": "cauchy", "scale": 1}},
        "stopping": {"boundaries": {"h0": 1e-9, "h1": 1e9}, "min_n": 5, "step": 1, "max_n": 9999},
    }


def samples(rows: int) -> bytes:
    """A gaze export of about 60 bytes a row."""
    rng, i = np.random.default_rng(1), np.arange(rows)
    frame = pd.DataFrame({"id": i // 30_000, "trial": i // 1000 % 30, "time": i % 1000 * 4})
    frame["condition"] = np.where(frame["trial"] % 2, "familiar", "novel")
    for name in ("x", "y", "pupil_left", "pupil_right", "distance", "head"):
        frame[name] = rng.uniform(0, 1000, rows).round(2)
    frame.loc[rng.random(rows) < 0.1, ["x", "y"]] = np.nan
    return frame.to_csv(index=False).encode()


def sheet(people: int, form: str = "CSV") -> bytes:
    """48 trials for each participant."""
    rng, i = np.random.default_rng(1), np.arange(48 * people)
    frame = pd.DataFrame({"id": i // 48, "trial": i % 48, "x": rng.integers(300, 900, len(i))})
    frame["condition"] = np.where(i % 2, "familiar", "novel")
    frame["correct"] = (rng.random(len(i)) < 0.9).astype(int)
    if form == "xlsx":
        frame.to_excel(saved := io.BytesIO(), index=False)
        return saved.getvalue()
    return (
        frame.to_csv(index=False) if form == "CSV" else frame.to_json(orient="records")
    ).encode()


def row(*cells: str) -> None:
    """Print a row of the table."""
    print("|", " | ".join(cells), "|", flush=True)


def best(work: Callable[[], object], number: int) -> float:
    """Seconds a call."""
    return min(timeit.repeat(work, number=number, repeat=3)) / number


def compare(label: str, data: dict[str, Any], content: bytes, peer: Any, number: int = 1) -> float:
    """Time the scoring of one file. The peer reads it and takes a mean for each condition."""
    study = Plan.model_validate(plan(data))
    readings = read_file(study, "", "a", content).readings
    assert readings and all(reading.scores[0] for reading in readings)
    ours = best(lambda: read_file(study, "", "a", content), number)
    by = ["id", "condition"]
    theirs = best(lambda: peer(io.BytesIO(content)).groupby(by)["x"].mean(), number)
    row(label, f"{ours * 1e3:.4g} ms", f"pandas {theirs * 1e3:.4g} ms", f"{ours / theirs:.2f}x")
    return ours


def growth(label: str, small: float, large: float) -> None:
    """Print how the time grows with ten times the data."""
    row(label, f"{large * 1e3:.4g} ms", f"a tenth: {small * 1e3:.4g} ms", f"{large / small:.1f}x")


def process(*words: object) -> tuple[float, float]:
    """The seconds and peak bytes of a new Python process."""
    command = [sys.executable, "-c", METER, sys.executable, *map(str, words)]
    seconds, peak = map(float, subprocess.check_output(command).split())
    return seconds, peak


def make_study(home: Path, data: dict[str, Any], content: bytes) -> Path:
    """Write a study with one data file, and return that file."""
    (home / "in").mkdir(parents=True)
    study = {"study": "bench", "title": "Bench", "folder": "in", **plan(data)}
    (home / "study.yaml").write_text(json.dumps(study))
    save(path := home / "in" / "a.csv", content)
    return path


def save(path: Path, content: bytes) -> None:
    """Write a file that has long been still."""
    path.write_bytes(content)
    os.utime(path, (0, time.time() - 3600))


def run_once(home: Path, state: str) -> tuple[float, float]:
    """One pass of the daemon over a study from `make_study`."""
    return process("-m", "monitor", "run", home / "study.yaml", "--once", "--state", home / state)


def whole_gaze_file(home: Path, content: bytes) -> None:
    """Start-up, reading, scoring, storing the file and every look, against a bare script."""
    path, size = make_study(home, GAZE, content), f"{len(content) / 1e6:.0f} MB"
    runs = [(run_once(home, f"state{i}"), process("-c", PEER, path)) for i in range(3)]
    (ours, peak), (theirs, _) = map(min, zip(*runs, strict=True))
    label = f"`run --once` on {size} of gaze samples"
    row(label, f"{ours:.2f} s", f"pandas script {theirs:.2f} s", f"{ours / theirs:.2f}x")
    row("Its peak memory", f"{peak / 1e6:.0f} MB", f"file {size}", f"{peak / len(content):.1f}x")


def one_more_row(home: Path, people: int) -> float:
    """What a pass costs once a row has been added to a sheet that the record holds."""
    path = make_study(home, TRIALS, content := sheet(people))
    run_once(home, "state")
    runs = []
    for trial in range(3):
        save(path, content := content + b"new,%d,500,novel,1\n" % trial)
        runs.append(run_once(home, "state")[0])
    return min(runs)


def main() -> None:
    """Print every row."""
    row("Task", "Time or size", "Compared with", "Ratio")
    row(*["---"] * 4)
    compare("Score a file of 48 rows", TRIALS, sheet(1), pd.read_csv, 300)
    for form, peer, people in (
        ("CSV", pd.read_csv, 200),
        ("JSON", pd.read_json, 200),
        ("xlsx", pd.read_excel, 50),
    ):
        times = [
            compare(f"Score {n:,} participants in {form}", TRIALS, sheet(n, form), peer)
            for n in (people, 10 * people)
        ]
        growth(f"Ten times the {form}", *times)
    times = []
    for rows in (170_000, 1_700_000):
        content = samples(rows)
        label = f"Score {len(content) / 1e6:.0f} MB of gaze samples"
        times.append(compare(label, GAZE, content, pd.read_csv))
    growth("Ten times the gaze samples", *times)
    if os.name == "posix":
        with tempfile.TemporaryDirectory() as folder:
            whole_gaze_file(Path(folder, "gaze"), content)
            times = [one_more_row(Path(folder, str(n)), n) for n in (200, 2000)]
            growth("`run --once` after one more row in a sheet of 2,000 participants", *times)


if __name__ == "__main__":
    main()
