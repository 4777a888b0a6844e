"""The report, its figures and the generated text."""

import math

import pytest
from scipy import stats

from monitor.output.report import write_figures
from monitor.output.view.write_up import write_up
from tests.support.browser import chromium_tab
from tests.support.lab import Lab, rows
from tests.support.records import command
from tests.support.reports import DESIGNS, filled, report, text

MARKUP = "<b id=x>$a_$ & 東</b>"


@pytest.mark.parametrize("design", DESIGNS)
def test_every_test_and_prior_gets_its_four_figures_and_its_text(tmp_path, design):
    lab = filled(tmp_path, **DESIGNS[design])
    (result,) = write_up(lab.desk).results
    assert result.effects[0].posterior and result.robustness and result.overrun
    assert result.analysed.ln_bf10 == pytest.approx(lab.status()["stop"]["ln_bf10"])
    assert result.overrun[-1][1] == pytest.approx(lab.status()["current"]["ln_bf10"])
    assert ("opposite direction" in text(lab)) == (result.analysis.direction != "two-sided")
    assert report(lab).count("<img") == 4
    assert "12 participants analysed" in text(lab)


def test_descriptives_skew_and_the_opposite_direction_are_right(tmp_path):
    lab = filled(tmp_path, data={"transform": "log10"}, analysis={"alternative": "greater"})
    (result,) = write_up(lab.desk).results
    new, old, _ = result.columns
    assert result.analysed.t == pytest.approx(stats.ttest_rel(new.values, old.values).statistic)
    assert f"{stats.skew(new.raw, bias=False):.2f}".replace("-", "−") in report(lab)
    (tmp_path / "two").mkdir()
    both = filled(tmp_path / "two", data={"transform": "log10"}).status()["stop"]["ln_bf10"]
    other = 2 * math.exp(both) - math.exp(result.analysed.ln_bf10)
    assert f"not predicted, BF₁₀ = {other:#.3g}." in text(lab)


@pytest.mark.parametrize("differences", [(), (1,), (1, 1, 1, 1)])
def test_a_study_with_nobody_no_look_or_no_variance_has_a_report(tmp_path, differences):
    lab = Lab(tmp_path)
    lab.add(*differences)
    assert "Data collection goes on" in report(lab)
    assert "interim" in text(lab)


def test_a_blind_report_has_the_flow_and_nothing_that_depends_on_scores(tmp_path, capsys):
    lab = Lab(tmp_path, blind=True)
    lab.add(1.37, -1, 2, -0.5, 0.7)
    html = report(lab).partition("<h2>Plan and record")[0]
    assert "Participant flow" in html and "Data checks" in html
    assert not any(part in html for part in ("<img", "BF10", "1.37", "Mean"))
    assert "BF₁₀ =" not in text(lab)
    status, said = command(lab, capsys, "report", "--figures", tmp_path, "-o", tmp_path / "r.html")
    assert status == 1 and "blind" in said


def test_corrections_and_amendments_are_shown_beside_what_was_monitored(tmp_path):
    lab = Lab(tmp_path, stopping={"boundaries": {"h0": "1/5", "h1": 3000}})
    lab.add(2, 2.5, 1.5, 1, 3)
    lab.edit(stopping={"boundaries": {"h0": "1/5", "h1": 3}})
    lab.amend("too strict")
    lab.add(2, start=6)
    lab.exclude("p1", "fell asleep")
    html = report(lab)
    for part in ("Under the original plan", "too strict", "1 excluded: fell asleep", "Version 2"):
        assert part in html
    assert "last look</td><td>scheduled at 6<" in html and "Current data</td><td>5<" in html


def test_long_tables_are_folded_and_short_ones_are_not(tmp_path):
    lab = Lab(tmp_path, blind=True, stopping={"min_n": 20, "max_n": 20})
    lab.add(*range(16))
    assert "<details><summary>16 participants" in report(lab)
    assert "<details open><summary>1 event" in report(lab)


@pytest.mark.parametrize(("format", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_figures_are_also_files(tmp_path, format, start):
    lab = filled(tmp_path)
    paths, _ = write_figures(lab.desk, tmp_path / "figures", format)
    assert [path.read_bytes()[:4] for path in paths] == [start] * 4


def test_the_preregistration_has_the_hash_and_no_paths_or_addresses(tmp_path, capsys):
    lab = Lab(tmp_path)
    _, said = command(lab, capsys, "text", "--runs", 500, "--effect", 0, "--effect", 0.5)
    assert lab.desk.file.plan.sha256 in said and "| effect 0.5 |" in said
    assert str(tmp_path) not in said and "127.0.0.1" not in said
    status, said = command(lab, capsys, "report", "-o", lab.path)
    assert status == 2 and ".html" in said


def test_in_chromium_the_report_stands_alone_prints_and_shows_markup_as_text(tmp_path):
    lab = Lab(tmp_path, title=MARKUP, analysis={"contrast": [MARKUP, "old"]})
    for number, id in enumerate([MARKUP, "b", "c", "d", "e"]):
        lab.write(f"{number}.csv", rows(id, number - 1).replace("new", MARKUP))
    lab.scan()
    lab.exclude("e", MARKUP)
    (tmp_path / "report.html").write_text(report(lab), encoding="utf-8")
    with chromium_tab() as tab:
        fetched = []
        tab.on("request", lambda request: fetched.append(request.url))
        tab.goto((tmp_path / "report.html").as_uri())
        assert tab.locator("#participants").inner_text().count(MARKUP) == 2
        assert tab.locator("#x").count() == 0
        assert tab.evaluate("[...document.images].filter(i => i.naturalWidth).length") == 4
        assert len([url for url in fetched if not url.startswith("data:")]) == 1
        tab.set_viewport_size({"width": 390, "height": 800})
        tab.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
        assert tab.evaluate("document.documentElement.scrollWidth") == 390
        assert tab.locator("#history td").last.bounding_box()["width"] > 300
        tab.emulate_media(color_scheme="dark")
        assert tab.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(26, 26, 26)"
        assert tab.pdf().startswith(b"%PDF")
