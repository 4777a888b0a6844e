"""The report, its figures and the generated text."""

import math
import random
import subprocess
import sys

import pytest
from scipy import stats

from monitor.output.paper.text import paper
from monitor.output.report import write_figures, write_report
from monitor.output.results import results
from tests.support.browser import chromium_tab
from tests.support.lab import Lab, rows

MARKUP = "<b id=x>$a_$ & 東</b>"
LONG = {"boundaries": {"h0": "none", "h1": "none"}, "min_n": 6, "step": 2, "max_n": 12}


def report(lab):
    path = lab.root / "report.html"
    write_report(lab.desk.file, lab.desk.state, path, lab.desk.original)
    return path.read_text(encoding="utf-8")


def seqmon(lab, command, *words):
    where = [lab.path, "--state", lab.root / "state"]
    line = [sys.executable, "-m", "monitor", command, *map(str, [*where, *words])]
    return subprocess.run(line, capture_output=True, encoding="utf-8", cwd=lab.root)


def filled(root, **changes):
    lab, chance = (
        Lab(root, stopping=LONG | changes.pop("stopping", {}), **changes),
        random.Random(1),
    )
    lines = [
        f"p{i},{kind},{chance.lognormvariate(mean, 0.5):.3f},{'ab'[i % 2]},{int(i % 4 > 0)}\n"
        for i in range(14)
        for kind, mean in (("new", 2.3), ("old", 2))
        if kind == "new" or lab.desk.file.plan.analyses[0].within
    ]
    lab.write("all.csv", "".join(lines), "id,type,time,group,chose\n")
    lab.scan()
    return lab


def prior(family, **parameters):
    return {"prior": {"family": family, **parameters}, "alternative": None}


ONE = {"contrast": None, "alternative": "greater"}
DESIGNS = {
    "point": {"analysis": prior("point", location=0.5)},
    "uniform, raw": {"analysis": prior("uniform", lower=0, upper=5, units="raw")},
    "csibra-variable": {
        "data": {"transform": "log10"},
        "analysis": prior("csibra-variable", effect_sd=0.2, sd_h1=0.3, sd_h0=0.2),
    },
    "one-sample": {
        "data": {"condition": None},
        "analysis": ONE | {"test": "one-sample", "against": 8},
    },
    "two-sample": {
        "data": {"group": "group"},
        "analysis": {"test": "two-sample", "groups": ["a", "b"]},
        "stopping": {"unit": "per-group", "min_n": 4, "max_n": 6},
    },
    "binomial": {
        "data": {"condition": None, "value": "chose"},
        "analysis": prior("beta", a=1, b=1) | ONE | {"test": "binomial"},
    },
    "correlation": {
        "analysis": prior("stretched-beta", kappa=1)
        | {"test": "correlation", "alternative": "less"}
    },
}


@pytest.mark.parametrize("design", DESIGNS)
def test_every_test_and_prior_gets_its_four_figures_and_its_text(tmp_path, design):
    lab = filled(tmp_path, **DESIGNS[design])
    (result,) = results(lab.desk.state)
    assert result.posterior and result.robustness and result.overrun
    assert result.analysed.ln_bf10 == pytest.approx(lab.status()["stop"]["ln_bf10"])
    assert result.overrun[-1][1] == pytest.approx(lab.status()["current"]["ln_bf10"])
    assert (result.opposite is not None) == bool(result.analysis.model.side)
    assert report(lab).count("<img") == 4
    assert "12 participants analysed" in paper(lab.desk.file, lab.desk.state, lab.desk.original)


def test_descriptives_skew_and_the_opposite_direction_are_right(tmp_path):
    lab = filled(tmp_path, data={"transform": "log10"}, analysis={"alternative": "greater"})
    (result,) = results(lab.desk.state)
    new, old = result.conditions
    assert result.analysed.t == pytest.approx(stats.ttest_rel(new.values, old.values).statistic)
    assert f"{stats.skew(new.raw, bias=False):.2f}".replace("-", "−") in report(lab)
    (tmp_path / "two").mkdir()
    both = filled(tmp_path / "two", data={"transform": "log10"}).status()["stop"]["ln_bf10"]
    sides = math.exp(result.analysed.ln_bf10) + math.exp(result.opposite)
    assert sides / 2 == pytest.approx(math.exp(both))


@pytest.mark.parametrize("differences", [(), (1,), (1, 1, 1, 1)])
def test_a_study_with_nobody_no_look_or_no_variance_has_a_report(tmp_path, differences):
    lab = Lab(tmp_path)
    lab.add(*differences)
    assert "Data collection goes on" in report(lab)
    assert "interim" in paper(lab.desk.file, lab.desk.state, lab.desk.original)


def test_a_blind_report_has_the_flow_and_nothing_that_depends_on_scores(tmp_path):
    lab = Lab(tmp_path, blind=True)
    lab.add(1.37, -1, 2, -0.5, 0.7)
    html = report(lab).partition("<h2>Plan and record")[0]
    assert "Participant flow" in html and "Data checks" in html
    assert not any(part in html for part in ("<img", "BF10", "1.37", "Mean"))
    assert "BF₁₀ =" not in paper(lab.desk.file, lab.desk.state, lab.desk.original)
    refused = seqmon(lab, "report", "--figures", "figures")
    assert refused.returncode == 1 and "blind" in refused.stderr


def test_corrections_and_amendments_are_shown_beside_what_was_monitored(tmp_path):
    lab = Lab(tmp_path, stopping={"boundaries": {"h0": "1/5", "h1": 3000}})
    lab.add(2, 2.5, 1.5, 1, 3)
    lab.edit(stopping={"boundaries": {"h0": "1/5", "h1": 3}})
    lab.desk.amend("too strict")
    lab.add(2, start=6)
    lab.desk.exclude("p1", "fell asleep")
    html = report(lab)
    for part in ("Under the original plan", "too strict", "1 excluded: fell asleep", "Version 2"):
        assert part in html
    assert "last look</td><td>6<" in html and "Current data</td><td>5<" in html


@pytest.mark.parametrize(("format", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_figures_are_also_files(tmp_path, format, start):
    lab = filled(tmp_path)
    paths = write_figures(lab.desk.file, lab.desk.state, tmp_path / "figures", format)
    assert [path.read_bytes()[:4] for path in paths] == [start] * 4


def test_the_preregistration_has_the_hash_and_no_paths_or_addresses(tmp_path):
    lab = Lab(tmp_path)
    text = seqmon(lab, "text", "--runs", 500, "--effect", 0, "--effect", 0.5).stdout
    assert lab.desk.file.plan.sha256 in text and "| effect 0.5 |" in text
    assert str(tmp_path) not in text and "127.0.0.1" not in text
    refused = seqmon(lab, "report", "-o", lab.path)
    assert refused.returncode == 2 and ".html" in refused.stderr


def test_in_chromium_the_report_stands_alone_prints_and_shows_markup_as_text(tmp_path):
    lab = Lab(tmp_path, title=MARKUP, analysis={"contrast": [MARKUP, "old"]})
    for number, id in enumerate([MARKUP, "b", "c", "d", "e"]):
        lab.write(f"{number}.csv", rows(id, number - 1).replace("new", MARKUP))
    lab.scan()
    lab.desk.exclude("e", MARKUP)
    report(lab)
    with chromium_tab() as tab:
        fetched = []
        tab.on("request", lambda request: fetched.append(request.url))
        tab.goto((tmp_path / "report.html").as_uri())
        assert tab.locator("#participants").inner_text().count(MARKUP) == 2
        assert tab.locator("#x").count() == 0
        assert tab.evaluate("[...document.images].filter(i => i.naturalWidth).length") == 4
        assert len([url for url in fetched if not url.startswith("data:")]) == 1
        assert tab.pdf().startswith(b"%PDF")
