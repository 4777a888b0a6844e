"""Simulated studies a second: the whole `seqmon plan` process against a loop over BayesFactor.

Paired design, looks at 20...100, boundaries 1/5 and 5, true d = 0.5. R's time is the loop alone,
with the default two-sided prior in every row: its quickest, and it has no informed priors.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RUNS = 1_000_000
STUDY = """\
study: bench
folder: incoming
data: {{files: "*.csv", participant: id, value: y, condition: c}}
analysis: {{test: paired, contrast: [a, b], alternative: {side}, prior: {{{prior}}}}}
stopping: {{boundaries: {{h0: 1/5, h1: 5}}, min_n: 20, step: 1, max_n: 100}}
"""
PRIORS = {
    "default prior": ("two-sided", "family: cauchy, scale: medium"),
    "one-sided": ("greater", "family: cauchy, scale: medium"),
    "informed t, one-sided": ("greater", "family: t, location: 0.35, scale: 0.102, df: 3"),
    "informed t, two-sided": ("two-sided", "family: t, location: 0.35, scale: 0.102, df: 3"),
}
R_LOOP = """
suppressMessages(library(BayesFactor)); set.seed(1); studies <- 300
took <- system.time(for (i in 1:studies) {
  x <- rnorm(100, 0.5)
  for (n in 20:100) {
    t <- mean(x[1:n]) / sd(x[1:n]) * sqrt(n)
    if (abs(ttest.tstat(t, n, rscale = "medium")$bf) > log(5)) break
  }
})
cat(studies / took[["elapsed"]])
"""


def peer_rate() -> float | None:
    if not shutil.which("Rscript"):
        return None
    done = subprocess.run(["Rscript", "-e", R_LOOP], capture_output=True)
    return None if done.returncode else float(done.stdout)


def seconds(study: Path, runs: int = RUNS) -> float:
    command = [sys.executable, "-m", "monitor", "plan", str(study), "--effect", "0.5", "--json"]
    start = time.perf_counter()
    subprocess.run([*command, "--runs", str(runs)], check=True, capture_output=True)
    return time.perf_counter() - start


def peak_mb(study: Path) -> float:
    import resource

    side, prior = PRIORS["default prior"]
    study.write_text(STUDY.format(side=side, prior=prior), encoding="utf-8")
    seconds(study, 10 * RUNS)
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000


def main() -> None:
    print("| Work | seqmon | Against | Ratio |\n|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        study = Path(folder, "study.yaml")
        if sys.platform == "linux":  # first, since the peak is that of all children so far
            print(f"| Peak memory, {10 * RUNS:,} studies | {peak_mb(study):.0f} MB | | |")
        peer = peer_rate()
        for name, (side, prior) in PRIORS.items():
            study.write_text(STUDY.format(side=side, prior=prior), encoding="utf-8")
            rate = RUNS / min(seconds(study) for _ in range(3))
            against = f"R BayesFactor {peer:.0f}/s | {rate / peer:,.0f}x" if peer else "no R | -"
            print(f"| Plan {RUNS:,} studies, {name} | {rate:,.0f}/s | {against} |", flush=True)


if __name__ == "__main__":
    main()
