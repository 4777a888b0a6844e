"""A kind of test with no running sums is simulated from its ordinary Bayes factor, or refused."""

import math

import numpy as np
import pytest

from monitor.output.design import render
from monitor.planning.advice import advise
from monitor.planning.design import CannotSimulate
from monitor.planning.forecast import forecast
from monitor.planning.overview import analyse_design
from monitor.planning.simulate import design_of, replay, simulate, trajectories
from monitor.planning.truth import Truth
from monitor.stats.draws.participants import ParticipantSimulation
from monitor.stats.models.kind import Kind
from monitor.stats.observations import Evidence, Factor, Needs
from tests.support.designs import FIXED, analysis, make, people, standard

LOOKS = (6, 3, 18)


class FirstCell(Kind):
    """Whether the first cell of the first group has a mean of 0.5 or of 0, if its SD is 1."""

    cells: tuple[str, ...] = ()
    ages: tuple[str, ...] = ()
    covariates: tuple[str, ...] = ()
    outliers: None = None

    @property
    def test(self):
        return "first-cell"

    @property
    def needs(self):
        between = (Factor("age", self.ages),) if self.ages else ()
        return Needs(self.cells, between, self.covariates)

    @property
    def simulation(self):
        return ParticipantSimulation.offered(self)

    def evidence(self, people, ln_bounds=None):
        scores = [person.cells[0] for person in people if person.levels == self.ages[:1]]
        return Evidence(0.5 * math.fsum(scores) - 0.125 * len(scores))


def plan_of(kind, **stopping):
    plan = make(looks=LOOKS)
    changes = {"analyses": (kind,), "stopping": plan.stopping.model_copy(update=stopping)}
    return plan.model_copy(update=changes)


SAME_TEST = make(analysis(FIXED | {"mean": 0.5, "sd": 1}), LOOKS)
MANY = plan_of(FirstCell(cells=tuple("abcd"), ages=("young", "middle", "old")), unit="per-group")


def test_the_general_route_stops_where_running_sums_do():
    scores = [np.random.default_rng(0).normal(0.25, 1, (18, 200))]
    stops = replay(design_of(plan_of(FirstCell())), scores)
    assert stops == replay(design_of(SAME_TEST), scores) and len(set(stops)) > 8


def test_many_cells_and_groups_have_the_power_of_the_same_test_by_running_sums():
    general, fast = simulate(MANY, Truth(0.5), runs=1500), simulate(SAME_TEST, Truth(0.5, sd=1))
    assert general.share("h1") == pytest.approx(fast.share("h1"), abs=4 * general.error("h1"))
    assert general.mean_n == pytest.approx(fast.mean_n, abs=4 * general.mean_n_error)


def test_a_total_n_fills_three_groups_in_turn():
    design = design_of(plan_of(MANY.analyses[0], unit="total", min_n=4, step=4, max_n=12))
    assert design.sizes[1:] == [[2, 1, 1], [3, 3, 2], [4, 4, 4]]


def test_a_slow_test_gets_fewer_runs_and_no_fixed_n():
    design = design_of(MANY)
    assert design.usual_runs == 2000 and design_of(SAME_TEST).usual_runs == 100_000
    found = analyse_design(design, [Truth(0.5)], runs=50)
    assert found.scenarios[0].fixed is None and "mean of a in young" in render(found)
    assert trajectories(design, Truth(0.5), studies=5)[0].shape == (5, 5)
    assert "(300 simulated)" in advise(MANY)[0]


@pytest.mark.parametrize(("mean", "ending"), [(1.2, "h1"), (-0.7, "h0")])
def test_the_forecast_goes_on_from_the_real_participants(mean, ending):
    rows = np.tile(mean + standard(5)[:, None] / 10, 4)
    seen = people(rows, "young") + people(-rows, "middle") + people(-rows[:4], "old")
    ahead = forecast(MANY, [seen], 0)
    assert getattr(ahead, ending) == 1 and ahead.further_80 == 4
    assert forecast(MANY, [seen[:-1]], 0) is None


def test_a_test_that_cannot_be_simulated_says_so():
    plan = plan_of(FirstCell(covariates=("vocabulary",)))
    with pytest.raises(CannotSimulate, match="test: first-cell"):
        design_of(plan)
    assert "cannot simulate" in advise(plan)[0]
    assert forecast(plan, [people(standard(10))], 0) is None
