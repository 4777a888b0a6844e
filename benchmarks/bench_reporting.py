"""Times `seqmon report`, `seqmon text` and `seqmon status` as whole processes, at two sizes."""

import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

STUDY = """\
study: bench
folder: incoming
state: state
settle_seconds: 0
data: {files: "*.csv", participant: id, value: time, condition: type, transform: log10}
analysis:
  test: paired
  contrast: [new, old]
  alternative: greater
  prior: {family: cauchy, scale: medium}
stopping: {boundaries: {h0: 1e-4, h1: 1e4}, min_n: 20, step: 1, max_n: 5000}  # still collecting
"""


def seconds(work: Callable[[], object], times: int) -> float:
    found = []
    for _ in range(times):
        start = time.perf_counter()
        work()
        found.append(time.perf_counter() - start)
    return median(found)


def measure(root: Path, n: int) -> None:
    chance, study = random.Random(1), root / "bench.yaml"
    study.write_text(STUDY)
    (root / "incoming").mkdir()
    for i in range(n):
        rows = [f"p{i},{kind},{chance.lognormvariate(2, 0.5):.3f}" for kind in ("new", "old") * 4]
        (root / "incoming" / f"p{i}.csv").write_text("\n".join(["id,type,time", *rows, ""]))

    def seqmon(command: str, *words: str) -> None:
        line = [sys.executable, "-m", "monitor", command, str(study), *words]
        subprocess.run(line, check=True, capture_output=True, cwd=root)

    time.sleep(1.5)  # a file is read only once it has been still for a moment
    seqmon("run", "--once")
    for words in (["report"], ["text", "--part", "paper", "-o", "paper.docx"], ["status"]):
        taken = seconds(partial(seqmon, *words), 3)
        print(f"| `{words[0]}`, {n:,} participants | {taken:.2f} s |", flush=True)


if __name__ == "__main__":
    print("| Command | Time |\n|---|---|", flush=True)
    for size in (60, 2000):
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder), size)
