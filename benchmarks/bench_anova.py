"""An ANOVA's look and its design analysis, beside the pair of models in R's `lmBF`.

A look is timed as the daemon takes it: one more participant, at an n not seen before. R's time is
that of the two calls alone, at its default 10,000 iterations. All times are CPU times.
"""

import shutil
import statistics
import subprocess
import tempfile
import time
from itertools import cycle, islice, product
from pathlib import Path

import numpy as np

from monitor import Plan, Truth, design_of, simulate
from monitor.stats.observations import Observation

R_PAIR = """
suppressMessages(library(BayesFactor)); set.seed(1); given <- commandArgs(TRUE)
d <- read.csv(given[1], stringsAsFactors = TRUE)
fit <- function(terms) extractBF(lmBF(
  as.formula(paste("y ~", terms)), d, whichRandom = "id", progress = FALSE), logbf = TRUE)$bf
took <- system.time(found <- fit(paste("a * b +", given[2])) - fit(paste("a + b +", given[2])))
cat(took[["user.self"]] + took[["sys.self"]], found)
"""
LOOKS = 15


def plan(within: list[int], between: list[int], slopes: bool, looks: range) -> Plan:
    """A study that tests the highest interaction."""
    sizes = dict(zip("abcde", within, strict=False)) | dict(zip("ghij", between, strict=False))
    names = list(sizes)
    data = {"files": "*.csv", "participant": "id", "value": "y", "condition": names[: len(within)]}
    stopping = {"min_n": looks[0], "step": looks.step, "max_n": looks[-1]}
    if between:
        data["group"], stopping["unit"] = names[len(within) :], "total"
    analysis = {
        "test": "anova",
        "levels": {name: [f"{name}{i}" for i in range(size)] for name, size in sizes.items()},
        "effect": ":".join(names),
        "slopes": slopes,
        "prior": {"family": "jzs"},
    }
    stopping["boundaries"] = {"h0": 0.1, "h1": 10}
    return Plan.model_validate({"data": data, "analysis": analysis, "stopping": stopping})


def participants(study: Plan, n: int) -> list[Observation]:
    rng, needs = np.random.default_rng(1), study.analyses[0].needs
    groups = islice(cycle(product(*(factor.levels for factor in needs.between))), n)
    means = rng.normal(0, 0.2, len(needs.cells))
    scores = means + rng.normal(size=(n, 1)) + rng.normal(size=(n, len(means)))
    return [
        Observation(0, tuple(cells), levels=levels)
        for cells, levels in zip(scores.tolist(), groups, strict=True)
    ]


def look(study: Plan, n: int) -> tuple[float, float]:
    """The median seconds of the last looks up to n, and ln BF10 at n."""
    people, sample, times = participants(study, n), study.analyses[0].sample(), []
    for count, person in enumerate(people, 1):
        sample.add(person)
        if count > n - LOOKS:
            start = time.thread_time()
            found = sample.evidence()
            times.append(time.thread_time() - start)
    return statistics.median(times), found.ln_bf10


def in_r(study: Plan, random: str) -> tuple[float, float] | None:
    """The same for `lmBF` at n = 60, if R and BayesFactor are installed."""
    if not shutil.which("Rscript"):
        return None
    rows = [
        f"p{serial},{cell.replace('_', ',')},{y}"
        for serial, person in enumerate(participants(study, 60))
        for cell, y in zip(study.analyses[0].within, person.cells, strict=True)
    ]
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "data.csv")
        table.write_text("\n".join(["id,a,b,y", *rows, ""]), encoding="utf-8")
        done = subprocess.run(["Rscript", "-e", R_PAIR, table, random], capture_output=True)
    if done.returncode:
        return None
    seconds, found = map(float, done.stdout.split())
    return seconds, found


def simulated_look(study: Plan, runs: int) -> float:
    """Seconds for each look that a design analysis takes."""
    start = time.process_time()
    result = simulate(design_of(study), Truth(0.2, correlation=0.5), runs=runs)
    looks = result.counts.sum(axis=0) @ np.arange(1, len(result.looks) + 1)
    return (time.process_time() - start) / looks


def main() -> None:
    looks = range(40, 81, 4)
    for slopes, random in ((False, "id"), (True, "id + a:id + b:id")):
        study = plan([2, 2], [], slopes, looks)
        (ours, found), planned = look(study, 60), simulated_look(study, 2000)
        print(f"2 x 2, slopes {str(slopes).lower()}: ln BF10 {found:.3f}")
        print(f"  a look: {ours * 1e3:.1f} ms at n = 60, {look(study, 2000)[0] * 1e3:.1f} at 2,000")
        print(f"  a simulated look: {planned * 1e3:.3f} ms")
        if peer := in_r(study, random):
            print(
                f"  lmBF: {peer[0]:.2f} s (ln BF10 {peer[1]:.3f}), which is {peer[0] / ours:,.0f} "
                f"times a look and {peer[0] / planned:,.0f} times a simulated one"
            )
    for within, between in (([2, 2], [2]), ([3, 4], [3]), ([2, 2, 2, 2], [2]), ([3, 4], [2, 3])):
        study = plan(within, between, True, looks)
        print(
            f"{' x '.join(map(str, within))} within by {' x '.join(map(str, between))} groups, "
            f"with slopes: {look(study, 60)[0] * 1e3:.0f} ms a look at n = 60, "
            f"{look(study, 2000)[0] * 1e3:.0f} at 2,000, "
            f"{simulated_look(study, 100) * 1e3:.2f} simulated"
        )


if __name__ == "__main__":
    main()
