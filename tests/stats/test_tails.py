"""Tail areas against SciPy's."""

import numpy as np
import pytest
from pytest import approx
from scipy import special

from monitor.stats.priors.betas import ln_beta_integral
from monitor.stats.tails import ln_t_cdf

X = np.linspace(-35, 35, 1401)


@pytest.mark.parametrize("df", [1, 1.3, 2, 7, 1999, 2001, 1e9])
def test_the_t_tail_is_right(df):
    assert ln_t_cdf(np.array([df], float), X) == approx(np.log(special.stdtr(df, X)), abs=1e-9)


@pytest.mark.parametrize(("side", "tail"), [(1, special.betaincc), (-1, special.betainc)])
@pytest.mark.parametrize("null", [0.5, 0.1])
def test_the_beta_tail_is_right(side, tail, null):
    a, b = 10 ** np.random.default_rng(0).uniform(-2, 2.3, (2, 100))
    expected = np.log(tail(a, b, null)) + special.betaln(a, b)
    assert ln_beta_integral(a, b, null, side) == approx(expected, abs=5e-10)
