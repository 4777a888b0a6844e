"""Priors from earlier experiments and from a finished study."""

import json
import math

import numpy as np
import pytest
import yaml

from monitor.cli.plan import prior as prior_command
from monitor.errors import UsageError
from monitor.planning.earlier import Experiment, fit_priors
from monitor.planning.followup import follow_up_prior
from monitor.planning.table import read_experiments
from monitor.stats.model import Model, Summary
from monitor.stats.posterior import posterior
from monitor.stats.priors import Beta, Cauchy, Point, make_prior
from tests.support.lab import Lab


def experiments(rng, means, sds):
    pairs = zip(means, sds, strict=True)
    samples = [rng.normal(mean, sd, rng.integers(12, 33)) for mean, sd in pairs]
    return [Experiment(x.size, x.mean(), x.std(ddof=1)) for x in samples]


def test_a_fixed_effect_is_recovered():
    rng = np.random.default_rng(1)
    best, _ = fit_priors(experiments(rng, rng.choice([0, 0, 0.2, -0.2], 2000), [0.3] * 2000))
    assert best.parameters == pytest.approx({"mean": 0.2, "sd": 0.3}, abs=0.015)
    assert best.null_share == pytest.approx(0.5, abs=0.08)


def test_a_variable_effect_is_recovered():
    rng = np.random.default_rng(2)
    real = rng.random(400) < 0.6
    best, _ = fit_priors(experiments(rng, real * rng.normal(0, 0.17, 400), 0.2 + real * 0.12))
    expected = {"effect_sd": 0.17, "sd_h1": 0.32, "sd_h0": 0.2}
    assert best.parameters == pytest.approx(expected, abs=0.02)


def test_raw_summaries_give_the_log_scale_difference():
    logs = np.random.default_rng(3).normal([1.0, 0.8], 0.2, (20_000, 2))
    logs += np.random.default_rng(4).normal(0, 0.15, (20_000, 1))
    a, b = 10**logs.T
    t = (a - b).mean() / (a - b).std() * math.sqrt(a.size)
    found = Experiment.from_raw(a.size, a.mean(), a.std(), b.mean(), b.std(), t)
    assert [found.mean, found.sd] == pytest.approx([0.2, 0.2 * math.sqrt(2)], abs=0.015)


def test_every_bad_row_is_named():
    table = b"n,mean,sd\n16,0.2,0.3\n16,lots,0.3\n1,0.1,0.2\n16,4500,900\n16,0.1,\n"
    with pytest.raises(UsageError) as error:
        read_experiments(table, "lab.csv")
    assert all(f"lab.csv row {row}:" in str(error.value) for row in (3, 4, 5, 6))


def test_the_printed_block_is_a_valid_prior(tmp_path, capsys):
    table = tmp_path / "lab.csv"
    table.write_text(
        "n,mean1,sd1,mean2,sd2,t\n16,14,8,9,5,2.6\n24,11,6,10.5,6,\n16,8,5,13,7,-2.9\n"
    )
    prior_command(table)
    block = yaml.safe_load(capsys.readouterr().out.splitlines()[-1])["prior"]
    assert make_prior(**block).family.startswith("csibra")


def test_a_follow_up_prior_is_the_posterior():
    model, seen = Model("paired", Cauchy(0.707), "two-sided"), Summary(21, 0.68, 1.0)
    block, found = follow_up_prior(model, seen), posterior(model, seen)
    assert block["location"] == pytest.approx(found.mean)
    assert block["scale"] == pytest.approx((found.hdi[1] - found.hdi[0]) / 3.92, rel=0.03)
    counts = follow_up_prior(Model("binomial", Beta(1, 1)), Summary(12, 0.25))
    assert counts == {"family": "beta", "a": 4, "b": 10}
    with pytest.raises(UsageError, match="one effect only"):
        follow_up_prior(Model("paired", Point(0.5)), seen)


def test_only_a_finished_study_gives_up_its_posterior(tmp_path, capsys):
    lab = Lab(tmp_path, blind=True, stopping={"min_n": 20, "max_n": 40})
    lab.add(*[-1, 0, 1, 2, 3] * 2)
    with pytest.raises(UsageError, match="still collecting"):
        prior_command(study=lab.path, state=tmp_path / "state")
    lab.close("Out of funds")
    prior_command(study=lab.path, state=tmp_path / "state", as_json=True)
    answer = json.loads(capsys.readouterr().out)
    assert answer["n"] == 10 and 0.4 < answer["prior"]["location"] < 0.7
