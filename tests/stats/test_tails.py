"""Tail areas against SciPy's, and the promise that common studies never load SciPy."""

import subprocess
import sys

import numpy as np
import pytest
from pytest import approx
from scipy import special

from monitor.stats.densities import ln_beta_integral
from monitor.stats.tails import ln_normal_cdf, ln_t_cdf

X = np.linspace(-35, 35, 1401)


def test_the_normal_tail_is_right_even_where_it_underflows():
    x = np.concatenate([X + 0.003, [-1e6, -200, 0, 1e6]])
    assert ln_normal_cdf(x) == approx(special.log_ndtr(x), rel=1e-12, abs=1e-10)


@pytest.mark.parametrize("df", [1, 1.3, 2, 7, 1999, 2001, 1e9])
def test_the_t_tail_is_right(df):
    assert ln_t_cdf(np.array([df], float), X) == approx(np.log(special.stdtr(df, X)), abs=1e-9)


@pytest.mark.parametrize(("side", "tail"), [(1, special.betaincc), (-1, special.betainc)])
@pytest.mark.parametrize("null", [0.5, 0.1])
def test_the_beta_tail_is_right(side, tail, null):
    a, b = 10 ** np.random.default_rng(0).uniform(-2, 2.3, (2, 100))
    expected = np.log(tail(a, b, null)) + special.betaln(a, b)
    assert ln_beta_integral(a, b, null, side) == approx(expected, abs=5e-10)


FORECASTS = """
import sys
import monitor as m
from monitor.planning.forecast import forecast

for test, prior in [
    ("paired", {"family": "cauchy", "scale": 1}),
    ("paired", {"family": "t", "scale": 0.1, "df": 3, "location": 0.35}),
    ("paired", {"family": "normal", "scale": 1, "units": "raw"}),
    ("binomial", {"family": "beta", "a": 1, "b": 1}),
]:
    plan = m.Plan.model_validate({
        "data": {"files": "*.csv", "participant": "id", "value": "y", "condition": "c"},
        "analysis": dict(test=test, contrast=["a", "b"], alternative="greater", prior=prior),
        "stopping": {"boundaries": {"h0": 0.2, "h1": 5}, "min_n": 20, "step": 1, "max_n": 50},
    })
    assert forecast(plan, [m.Summary(20, 0.6, 2.0)], 20)
assert "scipy" not in sys.modules
"""


def test_one_sided_forecasts_do_not_load_scipy():
    subprocess.run([sys.executable, "-c", FORECASTS], check=True)
