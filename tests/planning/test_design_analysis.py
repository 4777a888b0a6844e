"""Design analysis: published figures, agreement with the live rule, advice and forecasts."""

import json

import numpy as np
import pytest
from typer.testing import CliRunner

from monitor.cli.main import build_app
from monitor.errors import UsageError
from monitor.plan.stopping import ln_bounds, next_look, outcome
from monitor.planning.advice import advise, first_reachable
from monitor.planning.fixed import fixed_n, fixed_power
from monitor.planning.forecast import forecast
from monitor.planning.search import lowest_boundary, smallest_max_n
from monitor.planning.simulate import design_of, replay, simulate
from monitor.planning.truth import Truth
from monitor.stats.summary import Summary
from tests.support.designs import (
    BETA,
    FIXED,
    INFORMED,
    RAW,
    STRETCHED,
    TWO,
    VARIABLE,
    analysis,
    make,
    people,
    standard,
)


def csibra(prior):
    return make(analysis(prior), (8, 8, 40), (0.1, 10))


GREATER = analysis(test="two-sample", alternative="greater")


# From an independent simulation of 4,000,000 studies each.
@pytest.mark.parametrize(
    ("plan", "truth", "h1", "h0", "mean_n"),
    [
        (make(), Truth(0), 0.0489, 0.8912, 44.66),
        (make(), Truth(0.2), 0.3291, 0.4890, 54.68),
        (make(), Truth(0.5), 0.9786, 0.0163, 33.28),
        (make(TWO, (10, 5, 50)), Truth(0), 0.0400, 0, 48.93),
        (make(TWO, (20, 5, 50)), Truth(0), 0.0288, 0, 49.42),
        (csibra(FIXED), Truth(0, sd=0.3), 0.0321, 0.9450, 16.25),
        (csibra(FIXED), Truth(2 / 3, sd=0.3), 0.9451, 0.0320, 16.25),
        (csibra(VARIABLE), Truth(0, sd=0.2), 0.0154, 0, 39.67),
        (csibra(VARIABLE), Truth(0, sd=0.3), 0.1616, 0, 36.46),
        (csibra(VARIABLE), Truth(2 / 3, sd=0.3), 0.9923, 0, 14.14),
    ],
)
def test_known_designs_are_reproduced(plan, truth, h1, h0, mean_n):
    result = simulate(plan, truth)
    assert result.share("h1") == pytest.approx(h1, abs=4 * result.error("h1"))
    assert result.share("h0") == pytest.approx(h0, abs=4 * result.error("h0"))
    assert result.mean_n == pytest.approx(mean_n, abs=4 * result.mean_n_error + 0.005)


def test_schoenbrodt_and_wagenmakers_2018():
    design = design_of(make(GREATER, (40, 1, 100), (1 / 6, 30)))
    for truth, h1, h0, n in [(Truth(0.5, 0.1), 0.706, 0.016, 69), (Truth(0), 0.006, 0.709, 66)]:
        result = simulate(design, truth)
        assert [result.share("h1"), result.share("h0")] == pytest.approx([h1, h0], abs=0.01)
        assert result.mean_n == pytest.approx(n, abs=1)


def live(plan, scores, study):
    """The monitor's own rule, one participant at a time."""
    samples, n, added = [each.sample() for each in plan.analyses], 0, 0
    while True:
        n = next_look(plan.stopping, n)
        while added < n * (2 if plan.stopping.unit == "per-group" else 1):
            for each, sample, array in zip(plan.analyses, samples, scores, strict=True):
                group = each.between[added % 2 :][:1]
                sample.add(*people([array[added][..., study]], *group))
            added += 1
        if ending := outcome(plan, n, [sample.evidence().ln_bf10 for sample in samples]):
            return ending, n


BOTH = [analysis(name="x"), analysis(BETA, "binomial", "greater", name="y")]


@pytest.mark.parametrize(
    ("tests", "stopping"),
    [
        (analysis(), {}),
        (analysis(), {"prior_odds": 4}),
        (analysis(alternative="less"), {"prior_odds": 0.2}),
        (analysis(INFORMED), {}),
        (analysis({"family": "point", "location": -0.4}), {}),
        (analysis({"family": "uniform", "lower": -0.2, "upper": 1}), {}),
        (analysis(test="one-sample", against=0.3), {}),
        (analysis(against=0.3), {}),
        (GREATER, {}),
        (TWO, {"unit": "total"}),
        (analysis(RAW, alternative="greater"), {}),
        (analysis(RAW, "two-sample"), {}),
        (analysis(VARIABLE | {"full": True, "sd_h0": 0.9, "sd_h1": 1.1}), {}),
        (analysis(BETA, "binomial"), {}),
        (analysis(BETA | {"a": 3}, "binomial", against=0.4), {}),
        (analysis(STRETCHED, "correlation"), {}),
        (analysis(STRETCHED, "correlation", "greater"), {}),
        (BOTH, {"decide": {"all": ["y", "x"]}}),
        (BOTH, {"decide": {"any": ["x", "y"]}}),
    ],
)
def test_planner_and_live_rule_stop_alike_on_the_same_data(tests, stopping):
    plan, rng, studies = (
        make(tests, (6, 5, 33), (1 / 3, 3), **stopping),
        np.random.default_rng(5),
        40,
    )
    scores = []
    for each in plan.analyses:
        x, y = rng.normal(rng.normal(0, 0.3, studies), 1, (2, 66, studies))
        pairs = np.stack([x, y + x * rng.normal(0, 0.3, studies)], axis=1)
        scores.append({"binomial": (x > 0) * 1.0, "correlation": pairs}.get(each.test, x))
    stops = replay(design_of(plan), [scores[index] for index in plan.deciding])
    assert stops == [live(plan, scores, study) for study in range(studies)]
    assert len(set(stops)) > 3


@pytest.mark.parametrize("prior", [RAW, {"family": "point", "location": 0.5, "units": "raw"}])
def test_interpolation_never_changes_a_verdict(prior):
    plan, rng = make(analysis(prior), (3, 11, 47), (1 / 3, 3)), np.random.default_rng(1)
    design, (low, high) = design_of(plan), ln_bounds(plan.stopping)
    for look, n in enumerate(design.looks):
        data = Summary(n, rng.normal(0, 3 / n**0.5, 1500), rng.lognormal(0, 0.3, 1500))
        exact = design.simulations[0].ln_bf10(data)
        assert (design.judges[0](look, data) == (exact > high) * 1 - (exact < low)).all()


@pytest.mark.parametrize("tests", [analysis(STRETCHED, "correlation"), analysis(BETA, "binomial")])
def test_drawing_blocks_matches_drawing_participants(tests):
    design = design_of(make(tests, (6, 5, 21), (1 / 2, 3)))
    x, y = np.random.default_rng(3).normal(size=(2, 21, 40_000))
    pairs = np.stack([x, 0.28 * x + 0.96 * y], axis=1)
    scores = pairs if tests["test"] == "correlation" else x < 0.7722  # a proportion of 0.78
    endings, n = zip(*replay(design, [scores]), strict=True)
    result = simulate(design, Truth(0.28))
    assert result.share("h1") == pytest.approx(endings.count("h1") / len(n), abs=0.01)
    assert result.mean_n == pytest.approx(np.mean(n), abs=0.12)


def test_correlated_analyses_agree_more_often():
    plan = make([analysis(name="x"), analysis(name="y")], (30, 1, 30), decide={"all": ["x", "y"]})
    alone = simulate(make(looks=(30, 1, 30)), Truth(0.5), runs=20_000)
    apart, close = (simulate(plan, Truth(0.5, correlation=r), runs=20_000) for r in (0, 0.9999))
    assert apart.share("h1") == pytest.approx(alone.share("h1") ** 2, abs=0.015)
    assert close.share("h1") == pytest.approx(alone.share("h1"), abs=0.02)


def test_boundaries_out_of_reach_are_named_with_the_first_n():
    for tests, h0, n in [(None, 0.2, 29), (TWO, 0.2, 57), (None, 0.1, 124), (TWO, 0.1, 247)]:
        plan = make(tests, bounds=(h0, 5))
        assert first_reachable(plan, plan.analyses[0], "h0") == n
    reach, rate, at_h1_sd = advise(csibra(VARIABLE))
    assert "n = 98" in reach and "SD of 0.2" in rate and "16." in at_h1_sd
    assert len(advise(make())) == 1
    assert "n = 6" in advise(make(analysis(BETA, "binomial"), (1, 1, 5), (None, 6)))[0]


def test_fixed_n_is_that_of_a_t_test():
    assert fixed_power(design_of(make()), Truth(0.667), 16) == pytest.approx(0.70, abs=0.005)
    assert fixed_n(design_of(make()), Truth(0.667), 0.95) == 32
    assert fixed_n(design_of(make(TWO)), Truth(-0.5), 0.8) == 64


def test_searches_meet_their_targets_or_say_that_nothing_does():
    how = {"power": 0.8, "runs": 10_000}
    n = smallest_max_n(make(), Truth(0.5), alpha=0.05, **how)
    below, at = (
        simulate(make(looks=(20, 1, n.value + k)), Truth(0.5)).share("h1") for k in (-2, 1)
    )
    assert n.found and below < 0.8 < at
    assert not smallest_max_n(make(), Truth(0.2), alpha=0.05, **how).found
    h1 = lowest_boundary(make(), Truth(0.5), alpha=0.02, **how)
    assert h1.found and h1.value > 5 and 0.017 < h1.false_positives <= 0.02


@pytest.mark.parametrize(
    "truth", [Truth(float("nan")), Truth(500), Truth(0.5, -1), Truth((0, 5)), Truth(0, sd=0)]
)
def test_absurd_truths_are_refused(truth):
    with pytest.raises(UsageError):
        simulate(make(), truth)


def test_forecasts_are_calibrated():
    """Over studies drawn from the prior, forecasts average to what then happens."""
    plan = make(analysis({"family": "normal", "scale": 0.5}), (20, 10, 60), (1 / 3, 6))
    rng = np.random.default_rng(2)
    effects = rng.normal(0, 0.5, 60) * (np.arange(60) % 2)
    scores = rng.normal(effects, 1, (60, 60))
    ahead = [forecast(plan, [people(x)], 0) for x in scores[:15].T]
    happened = np.array([ending == "h1" for ending, _ in replay(design_of(plan), [scores])])
    chance = np.array([each.h1 for each in ahead])
    assert abs(np.sum(happened - chance)) < 3 * np.sqrt(np.sum(chance * (1 - chance)))
    assert np.corrcoef(happened, chance)[0, 1] > 0.5


@pytest.mark.parametrize(
    ("tests", "seen", "further"),
    [
        (analysis(), people(300 + 200 * standard(15)), 5),
        (analysis(test="one-sample", against=9), people(7 + standard(15)), 5),
        (TWO, people(3 + standard(22), "a") + people(standard(12), "b"), 8),
        (analysis(FIXED), people(0.4 + 0.3 * standard(15)), 5),
        (analysis(RAW), people(1 + 0.5 * standard(15)), 5),
        (analysis(BETA, "binomial"), people(np.ones(18)), 2),
        (
            analysis(STRETCHED, "correlation"),
            people(np.c_[standard(15), standard(15) + standard(15, 1) / 3]),
            5,
        ),
    ],
)
def test_strong_data_forecast_a_stop_at_the_first_look(tests, seen, further):
    ahead = forecast(make(tests), [seen], 0)
    assert ahead.h1 > 0.99 and ahead.further_80 == further


def test_a_forecast_says_what_it_cannot_see():
    assert forecast(make(), [[]], 0) is None
    assert forecast(make(), [people(np.ones(10))], 0) is None
    ahead = forecast(make(looks=(20, 1, None), bounds=(None, 10)), [people(standard(40))], 40)
    assert ahead.open > 0.8 and ahead.max_n == 0 and ahead.further_median is None


def test_the_command(tmp_path):
    study = tmp_path / "study.yaml"
    study.write_text(
        json.dumps({"study": "s", "folder": "absent", **json.loads(make().canonical())}),
        encoding="utf-8",
    )

    def run(*words):
        words = ["plan", study, "--runs", "5000", *words]
        return CliRunner().invoke(build_app("plan"), list(map(str, words)))

    rows = json.loads(run("--effect", "0", "-0.5", "--dropout", "0.5", "--json").stdout)["results"]
    assert [row["effect"] for row in rows] == [0, -0.5]
    assert rows[1]["recruit"]["n_95"] == 2 * rows[1]["n_95"] and rows[1]["saving"] > 0.3
    text = run("--effect", "0.5", "--search", "max-n", "--plot", tmp_path / "plan.svg").stdout
    assert "use max_n" in text and (tmp_path / "plan.svg").stat().st_size
    assert "before the first look" in str(run("--cap", "5").exception)
