"""Bayes factors and posteriors, against pingouin and R's BayesFactor where they are installed.

Prints Markdown rows of CPU time (best of several runs). Whole processes are timed by the clock.
"""

import math
import shutil
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import numpy as np

import monitor as m

DEFAULT = m.Cauchy(math.sqrt(2) / 2)
ROWS = 100_000
PINGOUIN_SCRIPT = """
import sys, numpy, pandas, pingouin
table = pandas.read_csv(sys.argv[1])
table["ln_bf10"] = numpy.log([pingouin.bayesfactor_ttest(t, n) for t, n in zip(table.t, table.n1)])
table.to_csv(sys.stdout, index=False)
"""
R_SCRIPT = """
suppressMessages(library(BayesFactor))
best <- function(work, n) min(replicate(3, system.time(for (i in 1:n) work())[[1]])) / n
x <- as.vector(scale(1:21)) + 3.1 / sqrt(21)
draws <- function() ttestBF(x, posterior = TRUE, iterations = 10000, progress = FALSE)[, "delta"]
summed <- function(d = draws()) list(mean(d), median(d), coda::HPDinterval(d), density(d))
cat(best(function() ttest.tstat(3.1, 21, nullInterval = c(0, Inf)), 200),
    best(draws, 50), best(summed, 50))
"""
# A small launcher, because a child's peak memory starts from its parent's.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))
"""  # noqa: E501


def best(work: Callable[[], object], number: int) -> float:
    """Seconds a call."""
    return min(timeit.repeat(work, timer=time.process_time, number=number, repeat=5)) / number


def whole(*arguments: str) -> float:
    """Seconds that a Python process takes."""
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def row(work: str, ours: float, name: str, peer: float | None) -> None:
    """Print one comparison."""

    def show(seconds: float) -> str:
        unit, size = ("s", 1) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("µs", 1e-6)
        return f"{seconds / size:.3g} {unit}"

    other = f"{name} {show(peer)} | {peer / ours:.1f}x" if peer else f"{name} not installed | "
    print(f"| {work} | {show(ours)} | {other} |", flush=True)


def against_pingouin() -> None:
    """The default Bayes factor: singly, in arrays, and from a file."""
    rng = np.random.default_rng(1)
    t, n = rng.normal(1, 2, ROWS).round(3), rng.integers(8, 200, ROWS)
    pairs = list(zip(t.tolist(), n.tolist(), strict=True))
    one = many = None
    if find_spec("pingouin"):
        from pingouin import bayesfactor_ttest

        one = best(lambda: bayesfactor_ttest(3.1, 21), 500)
        many = best(lambda: [bayesfactor_ttest(*pair) for pair in pairs[:2000]], 1) / 2000
    row("one default BF", best(lambda: m.ln_bf10_t(3.1, 21, prior=DEFAULT), 2000), "pingouin", one)
    ours = best(lambda: m.ln_bf10_t(t, n, prior=DEFAULT), 1) / ROWS
    row("default BFs in an array, each", ours, "pingouin", many)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "cases.csv")
        path.write_text("t,n1\n" + "".join(f"{a},{b}\n" for a, b in pairs), "utf-8")
        command = ["-m", "monitor", "bf", "--table", str(path)]
        work = f"`bf --table`, {ROWS:,} rows, whole process"
        if find_spec("resource"):
            peak = subprocess.check_output([sys.executable, "-c", PEAK, sys.executable, *command])
            work += f" ({float(peak):.0f} MB)"
        peer = whole("-c", PINGOUIN_SCRIPT, str(path)) if one else None
        row(work, whole(*command), "pingouin script", peer)


def against_r() -> None:
    """One-sided and informed priors, and posteriors."""
    sided = draws = summed = None
    if rscript := shutil.which("Rscript"):
        done = subprocess.run([rscript, "-"], input=R_SCRIPT, capture_output=True, text=True)
        if done.returncode == 0:
            sided, draws, summed = map(float, done.stdout.split()[-3:])
    for name, prior in [
        ("Cauchy", DEFAULT),
        ("informed t", m.StudentT(0.102, 3, 0.35)),
        ("informed normal", m.Normal(0.1, 0.35)),
        ("uniform", m.Uniform(0, 1)),
    ]:
        ours = best(lambda p=prior: m.ln_bf10_t(3.1, 21, prior=p, alternative="greater"), 200)
        row(f"one one-sided BF, {name}", ours, "R one-sided Cauchy", sided)
    model, data = m.Model("paired", DEFAULT), m.Summary.from_t(3.1, 21)
    ours = best(lambda: m.posterior(model, data).hdi, 500)
    row("posterior mean, median and HDI", ours, "R, 10,000 draws alone", draws)
    ours = best(lambda: m.posterior(model, data).density, 500)
    row("the same with the density", ours, "R, the same from 10,000 draws", summed)


if __name__ == "__main__":
    print("| Work | seqmon | Against | Ratio |\n|---|---|---|---|")
    against_pingouin()
    against_r()
