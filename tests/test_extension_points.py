"""A kind of test, a prior and a scoring step are each one file and one entry in a dict.

The files in support/extensions are added to a copy of the package, as docs/architecture.md says.
"""

import json
import math
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import integrate, stats

import monitor

EXTENSIONS = Path(__file__).parent / "support" / "extensions"
# The new file, its class, the module with the dict, and the entry before which it is listed.
RECIPES = [
    ("stats/models/sign.py", "Sign", "stats/models/catalogue.py", "paired"),
    ("stats/priors/laplace.py", "Laplace", "stats/priors/__init__.py", "cauchy"),
    ("score/steps/ceiling.py", "Ceiling", "score/steps/__init__.py", "min_trials"),
]
DIFFERENCES = [3, 1, 4, -1, 5, 2, 6, 2]
STUDY = """
study: extended
folder: data
state: records
settle_seconds: 0
data: {files: "*.csv", participant: id, condition: side, value: time, ceiling: 100}
analysis:
  - {name: signs, test: sign, between_conditions: [old, new]}
  - name: sizes
    test: paired
    contrast: [old, new]
    alternative: two-sided
    prior: {family: laplace, spread: 0.5}
stopping:
  boundaries: {h0: 1/3, h1: 50}
  min_n: 6
  step: 2
  max_n: 8
  decide: {any: [signs, sizes]}
"""


def extend(package):
    for path, name, listing, before in RECIPES:
        new = package / path
        shutil.copy(EXTENSIONS / new.name, new)
        module = "monitor." + path.removesuffix(".py").replace("/", ".")
        text = (package / listing).read_text("utf-8")
        text = text.replace("\nfrom ", f"\nfrom {module} import {name}\nfrom ", 1)
        text = text.replace(f'    "{before}": ', f'    "{new.stem}": {name},\n    "{before}": ')
        (package / listing).write_text(text, "utf-8")


@pytest.fixture(scope="module")
def seqmon(tmp_path_factory):
    home = tmp_path_factory.mktemp("extended")
    shutil.copytree(Path(monitor.__file__).parent, home / "monitor")
    extend(home / "monitor")
    (home / "study.yaml").write_text(STUDY, "utf-8")
    (home / "data").mkdir()
    rows = [
        f"p{number},{side},{time}\n"
        for number, difference in enumerate(DIFFERENCES)
        for side, time in (("old", 10 + difference), ("new", 10), ("new", 900))
    ]
    sheet = home / "data" / "all.csv"
    sheet.write_text("id,side,time\n" + "".join(rows), "utf-8")
    os.utime(sheet, (1e9, 1e9))

    def run(command, *options):
        words = [sys.executable, "-m", "monitor", command, "study.yaml", *options]
        done = subprocess.run(words, cwd=home, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return " ".join(done.stdout.split())

    run("run", "--once")
    run.home = home
    return run


def laplace_ln_bf10(differences, spread):
    n, t = len(differences), stats.ttest_1samp(differences, 0).statistic

    def weighted(effect):
        return stats.nct.pdf(t, n - 1, effect * np.sqrt(n)) * stats.laplace.pdf(effect, 0, spread)

    return math.log(integrate.quad(weighted, -2, 5, points=[0])[0] / stats.t.pdf(t, n - 1))


def says_all_three(text):
    return all(words in text for words in ("sign test", "Laplace", "ceiling of 100"))


def test_looks_use_the_new_test_prior_and_step(seqmon):
    last = json.loads(seqmon("status", "--json"))["looks"][-1]
    signs, sizes = (analysis["ln_bf10"] for analysis in last["analyses"])
    assert last["n"] == 8
    assert signs == pytest.approx(math.log(2**8 / 72))
    assert sizes == pytest.approx(laplace_ln_bf10(DIFFERENCES, 0.5), abs=1e-6)


def test_check_describes_them_and_counts_the_dropped_trials(seqmon):
    printed = seqmon("check")
    assert says_all_three(printed)
    assert "dropped by ceiling: 8" in printed


def test_their_design_is_simulated(seqmon):
    printed = seqmon("plan", "--effect", "0", "5", "--runs", "200", "--json")
    assert json.loads(printed)


def test_the_text_and_the_report_describe_them(seqmon):
    assert says_all_three(seqmon("text", "--part", "preregistration"))
    seqmon("report", "-o", "report.html")
    assert says_all_three((seqmon.home / "report.html").read_text("utf-8"))
