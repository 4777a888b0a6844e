"""Times `seqmon report`, `seqmon status` and a request for the lab page, at two sizes."""

import http.client
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

from monitor.plan.load import load_study
from monitor.web.page import serve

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

    seqmon("run", "--once")
    for command, target in (("report", 3), ("status", 0.4)):
        taken = seconds(lambda command=command: seqmon(command), 3)
        print(f"| `{command}`, {n:,} participants, whole process | {taken:.2f} s | {target} s |")
    file = load_study(study)
    with serve(lambda: [file], None, "0", show_evidence=True) as page:
        link = http.client.HTTPConnection(urlsplit(page.url).netloc)

        def request() -> None:
            link.request("GET", "/")
            assert b"KEEP TESTING" in link.getresponse().read()

        taken = seconds(request, 31)
        link.close()
    print(
        f"| lab page request with trajectory, {n:,} participants | {taken * 1000:.1f} ms | 100 ms |"
    )


if __name__ == "__main__":
    print("| Work | seqmon | Target |\n|---|---|---|", flush=True)
    for size in (60, 2000):
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder), size)
