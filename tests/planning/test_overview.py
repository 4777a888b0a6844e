"""What the design analysis claims: savings, misleading stops, searches and shortcuts."""

import numpy as np
import pytest

from monitor.cli.plan import prior
from monitor.errors import UsageError
from monitor.planning.design import Design, schedule
from monitor.planning.fixed import fixed_n
from monitor.planning.overview import analyse_design
from monitor.planning.search import lowest_boundary
from monitor.planning.simulate import design_of, replay, simulate
from monitor.planning.truth import Truth
from tests.support.designs import BETA, INFORMED, STRETCHED, TWO, analysis, make

GREATER = make(analysis(alternative="greater"), (12, 1, 40))


def test_false_positives_do_not_pass_for_savings():
    design = design_of(
        make(
            analysis({"family": "point", "location": 0.5}, alternative="greater"),
            (12, 1, 50),
            prior_odds=2,
        )
    )
    (scenario,) = analyse_design(design, [Truth(0.2)], runs=10_000).scenarios
    assert scenario.false_positives == pytest.approx(0.196, abs=0.015)
    assert scenario.fixed.alpha == round(scenario.false_positives, 3)
    assert scenario.fixed.n == pytest.approx(23, abs=3)
    assert fixed_n(design, Truth(0.2), scenario.result.share("h1")) > 70


def test_against_a_one_sided_prediction_it_is_a_stop_for_h1_that_misleads():
    result = simulate(GREATER, Truth(-0.5), runs=500)
    assert result.share("h0") > 0.99 and result.misleading < 0.01


@pytest.mark.parametrize(
    ("effect", "alpha", "why"), [(-0.5, 0.05, "direction"), (0.5, 0.001, "cannot show")]
)
def test_a_search_that_could_only_mislead_is_refused(effect, alpha, why):
    with pytest.raises(UsageError, match=why):
        lowest_boundary(GREATER, Truth(effect), power=0.8, alpha=alpha, runs=1000)


def test_replayed_scores_with_no_variance_decide_nothing():
    scores = np.ones((40, 2))
    scores[14:, 1] = 2
    assert replay(design_of(GREATER), [scores]) == [("max_n", 40), ("h1", 15)]


@pytest.mark.parametrize(
    "tests",
    [
        analysis(),
        TWO,
        analysis(INFORMED, alternative="greater"),
        analysis({"family": "normal", "scale": 0.5, "units": "raw"}, alternative="greater"),
    ],
)
def test_the_forecasts_rough_rule_stops_nearly_all_studies_where_the_exact_one_does(tests):
    plan = make(tests, (10, 1, 64))
    scores = [np.random.default_rng(0).normal(0.15, 1, (128, 400))]
    exact, rough = (replay(Design(plan, schedule(plan, None), rough=r), scores) for r in (0, 1))
    assert np.mean([a == b for a, b in zip(exact, rough, strict=True)]) > 0.93
    assert np.mean([a[0] == b[0] for a, b in zip(exact, rough, strict=True)]) > 0.985


def test_the_rough_rule_suits_correlations_and_is_exact_for_counts():
    def agreement(tests, scores):
        plan = make(tests, (10, 6, 64))
        designs = (Design(plan, schedule(plan, None), rough=rough) for rough in (False, True))
        exact, rough = (replay(design, [scores]) for design in designs)
        return np.mean([a == b for a, b in zip(exact, rough, strict=True)])

    noise = np.random.default_rng(0).normal(size=(64, 2, 400))
    assert agreement(analysis(STRETCHED, "correlation"), noise + 0.6 * noise[:, :1]) > 0.98
    assert agreement(analysis(BETA, "binomial"), noise[:, 0] < 0.3) == 1


def test_experiments_with_no_effect_give_no_prior(tmp_path):
    table = tmp_path / "earlier.csv"
    table.write_text("n,mean,sd\n" + "16,0,0.2\n" * 3)
    with pytest.raises(UsageError, match="no effect"):
        prior(table)
