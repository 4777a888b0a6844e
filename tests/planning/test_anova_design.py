"""Design analysis and the forecast for an ANOVA."""

import json

import numpy as np
import pytest
from pytest import approx

from monitor import Truth, UsageError, design_of, replay, simulate
from monitor.cli import plan as command
from monitor.plan.stopping import ln_bounds, outcome
from monitor.planning.advice import advise
from monitor.planning.forecast import forecast
from monitor.stats.observations import Observation
from tests.support.study_files import ANOVA, STUDY, study

WITHIN = (*ANOVA, ("\n  group: age", ""), (", age: [young, old]", ""))
TWO_GROUPS = (("condition: kind", "group: age"), ANOVA[2])


def people_of(scores, groups=((),)):
    return [
        Observation(0, tuple(cells), levels=groups[place % len(groups)])
        for place, cells in enumerate(scores)
    ]


def test_the_planner_stops_where_the_live_rule_does():
    plan = study(*ANOVA, ("1/5", "1/4")).plan
    design, rng = design_of(plan), np.random.default_rng(2)
    scores = rng.normal(size=(40, 4, 40)) + rng.normal(size=(40, 1, 40))
    scores[:, 0] += np.linspace(0, 1, 40) ** 2

    def live(own):
        people = people_of(own, [("young",), ("old",)])
        for n in design.looks:
            found = plan.analyses[0].evidence(people[:n], ln_bounds(plan.stopping))
            if ending := outcome(plan, n, [found.ln_bf10]):
                return ending, n

    stops = replay(design, [scores])
    assert stops == [live(own) for own in scores.transpose(2, 0, 1)]
    assert {ending for ending, _ in stops} == {"h1", "h0", "max_n"}


def test_means_sd_and_correlation_give_the_power_of_such_scores():
    design = design_of(study(*WITHIN).plan)
    means = {"con_low": 500, "con_high": 540, "inc_low": 520, "inc_high": 585}
    result = simulate(design, Truth(1, sd=60, correlation=0.7, means=means), runs=1500)
    covariance = 60**2 * (0.3 * np.eye(4) + 0.7)
    scores = np.random.default_rng(0).multivariate_normal([*means.values()], covariance, (40, 1500))
    endings = [ending for ending, _ in replay(design, [scores.transpose(0, 2, 1)])]
    assert 0.3 < result.share("h1") == approx(endings.count("h1") / 1500, abs=0.06)


def test_progress_counts_each_study_as_it_ends():
    told = []
    result = simulate(study(*WITHIN).plan, Truth(0.8), runs=40, progress=told.append)
    assert told == [count for count in result.counts.sum(axis=0) if count]


def test_two_groups_end_as_the_t_test_with_the_same_prior_does():
    keys = "  test: anova\n  levels: {age: [A, B]}\n  effect: age\n  prior: {family: jzs}\n"
    anova = study(*TWO_GROUPS, (ANOVA[1][0], keys)).plan
    t_test = study(*TWO_GROUPS, ("paired", "two-sample")).plan
    found, expected = (simulate(plan, Truth(0.8), runs=5000) for plan in (anova, t_test))
    assert found.share("h1") == approx(expected.share("h1"), abs=0.04)


def test_plan_takes_means_and_gives_the_false_positives_without_the_tested_effect(tmp_path, capsys):
    text = STUDY
    for edit in WITHIN:
        text = text.replace(*edit)
    (path := tmp_path / "s.yaml").write_text(text, "utf-8")
    command.plan(path, means="inc_low=1, inc_high=3", sd=[1], runs=300, as_json=True)
    (row,) = json.loads(capsys.readouterr().out)["results"]
    assert row["h1"] > 0.95 and row["false_positives"] < 0.1
    command.plan(path, means="inc_low=1,inc_high=1", sd=[1], runs=300, as_json=True)
    (row,) = json.loads(capsys.readouterr().out)["results"]
    assert row["misleading"] == row["h1"] < 0.1


@pytest.mark.parametrize(
    ("edits", "truth", "said"),
    [
        (WITHIN, Truth(1, sd=1, means={"inc_hihg": 1}), "Did you mean inc_high"),
        (WITHIN, Truth(1, means={"inc_high": 1}), "needs --sd"),
        (WITHIN, Truth(1, correlation=-0.5), "Between 4 cells"),
        ((), Truth(1, sd=1, means={"A": 1}), "is for `test: anova`"),
    ],
)
def test_an_impossible_truth_is_refused(edits, truth, said):
    with pytest.raises(UsageError, match=said):
        simulate(study(*edits).plan, truth, runs=10)


def test_the_forecast_follows_the_data():
    plan, noise = study(*WITHIN).plan, np.random.default_rng(1).normal(size=(12, 4))
    noise -= noise.mean(axis=0)
    assert forecast(plan, [people_of(noise + [2.5, 0, 0, 0])], 0).h1 > 0.9
    assert forecast(plan, [people_of(noise)], 0).h1 < 0.25


def test_the_forecast_allows_for_h0_as_much_as_the_evidence_does():
    plan = study(*WITHIN, ("max_n: 40", "max_n: 100")).plan
    noise = np.random.default_rng(1).normal(size=(20, 4))
    people = people_of(noise - noise.mean(axis=0) + [0.6, 0, 0, 0])
    odds = np.exp(plan.analyses[0].evidence(people).ln_bf10)
    assert 0.5 < odds < 2
    assert forecast(plan, [people], 20).h1 == approx(odds / (1 + odds), abs=0.15)


def test_a_cell_named_without_its_group_is_that_cell_in_every_group():
    plan, both = study(*ANOVA).plan, {"inc_high_young": 1, "inc_high_old": 0.5}
    short = {"inc_high_old": 0.5, "inc_high": 1}
    first, second = (simulate(plan, Truth(1, sd=1, means=m), runs=50) for m in (both, short))
    assert (first.counts == second.counts).all() and first.share("h1")


def test_advice_names_the_correlation_and_a_boundary_that_no_study_reached():
    plan = study(*WITHIN, ("1/5", "1/30"), ("step: 8", "step: 1")).plan
    first, second, third = advise(plan)
    assert "uncorrelated cells" in first and "correlate at 0.7" in second
    assert "none of them reached the H0 boundary" in third
