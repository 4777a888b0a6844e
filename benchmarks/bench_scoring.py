"""Preregistered cleaning, against the same pipeline in pandas and pingouin. Prints Markdown rows.

Each side is a whole process that reads 2,000 files, excludes by accuracy, trims at 2.5 SDs and
takes a look after each participant; their last Bayes factors must agree. One pandas script takes
the files one by one, as a monitor must. The other joins them first, as only a finished study can.
The study has no recipient; one would add the loading of apprise, about a quarter of a second.
"""

import json
import math
import os
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path
from typing import Any

import numpy as np

from monitor.plan.schema import Plan
from monitor.score.samples import outliers
from monitor.score.scoring import read_file

FILES, TRIALS = 2000, 160
PLAN: dict[str, Any] = {
    "data": {
        "files": "*.csv", "participant": "id", "trials": TRIALS,
        "require": {"accurate": "mean(correct) > 0.8"},
        "keep": {"correct": "1", "rt": {"above": 150}}, "value": "rt", "condition": "match",
        "trim": {"sd": 2.5, "within": "condition"},
    },
    "analysis": {
        "test": "paired", "contrast": ["inc", "con"], "alternative": "two-sided",
        "prior": {"family": "cauchy", "scale": 0.707},
    },
    "stopping": {"boundaries": {"h0": "none", "h1": 1e100}, "min_n": 10, "step": 1, "max_n": 9999},
}  # fmt: skip
START = """
import math, pathlib, sys
import numpy as np, pandas as pd, pingouin
paths, scores = sorted(pathlib.Path(sys.argv[1]).glob("*.csv")), []
"""
ONE_BY_ONE = """
for rows in map(pd.read_csv, paths):
    if rows["correct"].mean() > 0.8:
        rows = rows[(rows["correct"] == 1) & (rows["rt"] > 150)]
        cells = rows.groupby("match")["rt"]
        rows = rows[(rows["rt"] - cells.transform("mean")).abs() <= 2.5 * cells.transform("std")]
        means = rows.groupby("match")["rt"].mean()
        scores.append(means["inc"] - means["con"])
"""
JOINED = """
rows = pd.concat(map(pd.read_csv, paths))
rows = rows[rows.groupby("id")["correct"].transform("mean") > 0.8]
rows = rows[(rows["correct"] == 1) & (rows["rt"] > 150)]
cells = rows.groupby(["id", "match"])["rt"]
rows = rows[(rows["rt"] - cells.transform("mean")).abs() <= 2.5 * cells.transform("std")]
means = rows.groupby(["id", "match"])["rt"].mean().unstack()
scores = means["inc"] - means["con"]
"""
LOOKS = """
scores = np.array(scores)
for n in range(10, len(scores) + 1):
    t = scores[:n].mean() / scores[:n].std(ddof=1) * n**0.5
    bf = pingouin.bayesfactor_ttest(t, n, paired=True, r=0.707)
print(math.log(bf))
"""


def session(rng: np.random.Generator, id: int, trials: int, header: bool = True) -> str:
    """One participant's file. About one in ten is too inaccurate."""
    rts = (200 + rng.lognormal(5.8, 0.4, trials)).round().astype(int).tolist()
    right = (rng.random(trials) < rng.choice([0.94, 0.7], p=[0.9, 0.1])).astype(int).tolist()
    rows = (
        f"p{id:05},{i + 1},{('con', 'inc')[i % 2]},word{i % 16},{'fj'[i // 2 % 2]},{ok},{rt}\n"
        for i, (ok, rt) in enumerate(zip(right, rts, strict=True))
    )
    return ("id,trial,match,stimulus,key,correct,rt\n" if header else "") + "".join(rows)


def row(*cells: str) -> None:
    """Print a row of the table."""
    print("|", " | ".join(cells), "|", flush=True)


def process(*words: object) -> tuple[float, str]:
    """The seconds and the output of a new Python process."""
    began = time.perf_counter()
    done = subprocess.run([sys.executable, *map(str, words)], check=True, capture_output=True)
    return time.perf_counter() - began, done.stdout.decode()


def catch_up(home: Path, trials: int, peers: dict[str, str]) -> None:
    """A first pass over a folder of finished sessions."""
    (folder := home / "in").mkdir(parents=True)
    rng, study = np.random.default_rng(1), home / "study.yaml"
    for id in range(FILES):
        (path := folder / f"p{id:05}.csv").write_text(session(rng, id, trials), encoding="utf-8")
        os.utime(path, (0, time.time() - 3600))
    plan = PLAN | {"data": PLAN["data"] | {"trials": trials}}
    study.write_text(json.dumps({"study": "bench", "folder": "in", **plan}), encoding="utf-8")
    once = ("-m", "monitor", "run", study, "--once", "--state")
    ours = min(process(*once, home / f"state{run}")[0] for run in range(2))
    status = process("-m", "monitor", "status", study, "--json", "--state", home / "state0")[1]
    task = f"Catch up on {FILES:,} files of {trials} trials, with an accuracy rule and SD trimming"
    for how, pipeline in peers.items():
        theirs, answer = min(process("-c", START + pipeline + LOOKS, folder) for _ in range(2))
        assert math.isclose(json.loads(status)["looks"][-1]["ln_bf10"], float(answer), abs_tol=1e-4)
        peer = f"pandas and pingouin, {how}: {theirs:.2f} s"
        row(task, f"{ours:.2f} s", peer, f"{theirs / ours:.1f}x as fast")
        task = "The same"


def growth() -> None:
    """Ten times the trials or the participants, and the outliers of one look."""
    plan, rng = Plan.model_validate(PLAN), np.random.default_rng(1)

    def sheet(people: int, trials: int) -> bytes:
        return "".join(session(rng, id, trials, header=not id) for id in range(people)).encode()

    def seconds(data: bytes) -> float:
        return min(timeit.repeat(lambda: read_file(plan, "", "a.csv", data), number=1, repeat=3))

    for what, small, large in (
        ("25,000 trials of one participant", (1, 2500), (1, 25_000)),
        ("5,000 participants in one sheet", (500, TRIALS), (5000, TRIALS)),
    ):
        tenth, whole = seconds(sheet(*small)), seconds(sheet(*large))
        compared = f"a tenth: {tenth * 1e3:.3g} ms"
        row(f"Score {what}", f"{whole * 1e3:.4g} ms", compared, f"{whole / tenth:.1f}x")

    plan = Plan.model_validate(PLAN | {"analysis": PLAN["analysis"] | {"outliers": {"mad": 2.5}}})
    members = [(x, None) for x in read_file(plan, "", "a.csv", sheet(FILES, 40)).readings]
    look = min(timeit.repeat(lambda: outliers(plan, 0, members), number=1, repeat=3))
    row(f"Find the outliers of one look at {FILES:,} participants", f"{look * 1e3:.3g} ms", "", "")


def main() -> None:
    """Print every row."""
    row("Task", "Time", "Compared with", "Ratio")
    row(*["---"] * 4)
    with tempfile.TemporaryDirectory() as folder:
        monitor = {"file by file": ONE_BY_ONE}
        catch_up(Path(folder, "short"), 48, monitor | {"all files joined first": JOINED})
        catch_up(Path(folder, "long"), TRIALS, monitor)
    growth()


if __name__ == "__main__":
    main()
