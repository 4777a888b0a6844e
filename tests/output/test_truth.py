"""Each generated sentence is true of its study."""

import re
from copy import deepcopy

import numpy as np
import pytest

from monitor.output import phrases as words
from monitor.output.terminal import render, trajectory
from monitor.stats.labels import format_number
from tests.support.lab import STUDY, Lab
from tests.support.records import command
from tests.support.reports import DESIGNS, filled, report, text, view

WIDE = {"boundaries": {"h0": "1/5", "h1": 3000}}


def test_a_stop_that_prior_odds_brought_about_says_so(tmp_path):
    lab = Lab(tmp_path, stopping={"prior_odds": 10})
    lab.add(1, -1, 2, 0.5)
    assert lab.status()["stop"]["outcome"] == "h1" and lab.status()["stop"]["ln_bf10"] < 0
    odds = f"were {10 * np.exp(lab.status()['stop']['ln_bf10']):.2f}"
    assert odds in text(lab) and "with evidence for H₁" not in text(lab)
    assert odds in "".join(render(view(lab), width=500))


@pytest.mark.parametrize(("blind", "known"), [(False, "could be seen"), (True, "was hidden")])
def test_a_paper_says_what_was_amended_when_and_knowing_what(tmp_path, blind, known):
    lab = Lab(tmp_path, blind=blind, stopping=WIDE)
    lab.add(2, 2.5, 1.5, 1, 3)
    lab.edit(stopping={"boundaries": {"h0": "1/5", "h1": 3}}, data={"exclude": ["Smith*"]})
    lab.amend("too strict")
    said = text(lab)
    assert f"at n = 5, with five participants counted and when the evidence {known}, we am" in said
    assert "Until then, the study was to be stopped for H₁ if BF₁₀ was above 3000" in said
    assert "BF₁₀ was above 3 and" in said and "“too strict”" in said
    assert "Smith" not in said and not re.search(r"data\.\w|stopping\.\w", said)


def test_a_paper_tells_corrected_results_from_monitored_ones(tmp_path):
    lab = Lab(tmp_path)
    lab.add(-2, -2.5, -1.5, -2.2)
    assert "later corrections" not in text(lab) and "for “old” than for “new”" in text(lab)
    lab.exclude("p1", "fell asleep")
    assert (
        "three participants analysed, after later corrections or exclusions, gave t(2) = −6.98"
        in text(lab)
    )
    assert "we excluded one (“fell asleep”, n = 1)" in text(lab)


def test_evidence_before_the_first_look_is_not_called_a_decision(tmp_path):
    lab = Lab(tmp_path, stopping={"min_n": 8})
    lab.add(2, 2.5, 1.5, 2.2)
    assert "The H₁ boundary was crossed" in text(lab) and "decision for" not in text(lab)


@pytest.mark.parametrize(
    ("design", "said"),
    [
        ("csibra-variable", "for log₁₀-transformed “time” were"),
        ("two-sample", "(six in “a” and six in “b”)"),
        ("one-sample", "limited to the predicted direction"),
        ("correlation", "r(10) = "),
    ],
)
def test_a_paper_gives_scale_group_sizes_and_what_a_cut_posterior_means(tmp_path, design, said):
    assert said in text(filled(tmp_path, **DESIGNS[design]))


def test_numbers_keep_the_digits_that_their_spread_needs():
    assert format_number(0.5031, 0.002) == "0.5031" and format_number(9131.17, 5113) == "9131"
    assert words.mark(np.log(0.4)) == "0.4" and words.mark(np.log(0.2)) == "1/5"


def test_status_draws_the_analysis_that_stopped_the_study(tmp_path):
    first = deepcopy(STUDY["analysis"]) | {"name": "shift", "against": 2}
    both = [first, STUDY["analysis"] | {"name": "gain"}]
    lab = Lab(tmp_path, analysis=both, stopping={"decide": {"any": ["shift", "gain"]}})
    lab.add(2, 2.5, 1.5, 2.2)
    lines = trajectory(view(lab))
    assert lines[0].endswith("of gain") and "X" in lines[1]


def test_only_a_look_that_crossed_is_drawn_on_a_boundary(tmp_path):
    lab = Lab(tmp_path, stopping={"boundaries": {"h0": "1/5", "h1": 19}})
    status = lab.add(2, 2.5, 1.5, 2.2)
    assert 18 < np.exp(status["looks"][0]["ln_bf10"]) < 19
    assert "o" not in trajectory(view(lab))[1] and "o" in trajectory(view(lab))[2]


def test_a_study_with_nobody_shows_its_boundaries_and_its_prior(tmp_path):
    html = report(Lab(tmp_path))
    assert html.count("<img") == 2 and "The prior under H₁. There is no posterior" in html


def test_a_preregistration_owns_up_to_its_limits(tmp_path, capsys):
    _, out = command(
        Lab(tmp_path), capsys, "text", "--effect", 0, 0.5, "--effect-sd", 0.1, "--runs", 99
    )
    assert "H₀ boundary cannot be reached" in out and "| effect 0.5 ± 0.1 |" in out
