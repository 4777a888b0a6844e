"""Whole-process times of the commands that change or audit a record, at two sizes."""

import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

STUDY = """\
study: big
folder: in
state: state
blind: true
data: {{files: "*.csv", participant: id, value: time, condition: type}}
analysis:
  test: paired
  contrast: [new, old]
  alternative: two-sided
  prior: {{family: cauchy, scale: 0.707}}
stopping: {{boundaries: {{h0: 1/1000, h1: 1000}}, min_n: 20, step: 1, max_n: {max_n}}}
"""


def seqmon(root: Path, command: str, *arguments: str) -> float:
    began = time.perf_counter()
    words = [sys.executable, "-m", "monitor", command, "big.yaml", *arguments]
    subprocess.run(words, cwd=root, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began


def timings(root: Path, n: int) -> dict[str, float]:
    chance = random.Random(1)
    (root / "in").mkdir(parents=True)
    (root / "big.yaml").write_text(STUDY.format(max_n=5000), encoding="utf-8")
    for i in range(n):
        rows = [f"kid{i},{kind},{chance.gauss(10, 1):.3f}\n" for kind in ["new", "old"] * 24]
        (root / "in" / f"kid{i}.csv").write_text("id,type,time\n" + "".join(rows), encoding="utf-8")
    times = {"register": seqmon(root, "register")}
    seqmon(root, "run", "--once", "--settle", "0")
    (root / "in" / "late.csv").write_text("id,type,time\nx,new,9\nx,old,8\n", encoding="utf-8")
    seqmon(root, "run", "--once")
    (root / "big.yaml").write_text(STUDY.format(max_n=6000), encoding="utf-8")
    decisions = ["exclude kid7", "include kid7", "accept x", "amend", "unblind", "close", "resume"]
    for words in map(str.split, decisions):
        times[words[0]] = seqmon(root, *words, "--reason", "benchmark")
    for audit in ("verify", "export -o a.zip", "export --raw -o b.zip", "backup -o copy"):
        times[audit.split(" -o")[0]] = seqmon(root, *audit.split())
    times["erase"] = seqmon(root, "erase", "kid8", "--reason", "benchmark")
    logged = STUDY.format(max_n=6000).replace("type}", "type, transform: ln}")
    (root / "big.yaml").write_text(logged, encoding="utf-8")
    times["amend, rescoring"] = seqmon(root, "amend", "--reason", "benchmark")
    return times


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        small, large = (timings(Path(folder, str(n)), n) for n in (200, 2000))
    print("| Command | n = 200 | n = 2,000 |\n|---|---|---|")
    for work, seconds in large.items():
        print(f"| `{work}` | {small[work]:.2f} s | {seconds:.2f} s |")


if __name__ == "__main__":
    main()
