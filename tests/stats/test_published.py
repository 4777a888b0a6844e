"""Bayes factors and posteriors that papers and other tools print, and ones that tools get wrong."""

import math

import pytest
from pytest import approx

import monitor as m

DEFAULT = m.Cauchy(math.sqrt(2) / 2)


def bf10(t, *sizes, prior=DEFAULT, alternative="two-sided"):
    return math.exp(m.ln_bf10_t(t, *sizes, prior=prior, alternative=alternative))


# Mani et al. (2021), Developmental Science 24, e13097. The paper's figures come from unrounded t
# and from sampling; the exact ones from the t that it prints.
@pytest.mark.parametrize(
    ("t", "sizes", "side", "paper", "exact"),
    [
        (3.10, (21,), "two-sided", 8.13, 8.164),
        (3.10, (21,), "greater", 16.19, 16.261),
        (3.49, (20,), "two-sided", 17.01, 16.853),
        (0.43, (43,), "two-sided", 0.18, 0.180),
        (0.43, (43,), "greater", 0.24, 0.238),
        (0.06, (33,), "greater", 0.195, 0.195),
        (4.55, (10, 10), "two-sided", 93.34, 92.699),
        (4.55, (10, 10), "greater", 186.56, 185.283),
    ],
)
def test_manis_bayes_factors(t, sizes, side, paper, exact):
    assert bf10(t, *sizes, alternative=side) == approx(exact, abs=5e-4)
    assert bf10(t, *sizes, alternative=side) == approx(paper, rel=0.01)


@pytest.mark.parametrize(
    ("t", "sizes", "side", "paper", "exact"),
    [
        (3.10, (21,), "two-sided", (0.61, 0.14, 1.07), (0.610, 0.147, 1.077)),
        (3.10, (21,), "greater", (0.61, 0.15, 1.06), (0.613, 0.154, 1.069)),
        (3.49, (20,), "two-sided", (0.22, 1.21), (0.704, 0.212, 1.202)),  # its d is the sample's
        (0.43, (43,), "two-sided", (0.06, -0.22, 0.35), (0.061, -0.227, 0.349)),
        (0.43, (43,), "greater", (0.14, 0.00, 0.33), (0.142, 0.000, 0.331)),
        (4.55, (10, 10), "two-sided", (1.75, 0.62, 2.89), (1.754, 0.609, 2.896)),
        (4.55, (10, 10), "greater", (1.76, 0.63, 2.91), (1.756, 0.612, 2.893)),
    ],
)
def test_manis_posteriors(t, sizes, side, paper, exact):
    model = m.Model("paired" if len(sizes) == 1 else "two-sample", DEFAULT, side)
    found = m.posterior(model, m.Summary.from_t(t, *sizes))
    assert (found.mean, *found.hdi) == approx(exact, abs=1e-3)
    assert (found.mean, *found.hdi)[-len(paper) :] == approx(paper, abs=0.02)


# Csibra et al. (2016), Developmental Psychology 52, 521-536, with their suggested parameters.
@pytest.mark.parametrize("n", [8, 16, 24, 32, 40])
@pytest.mark.parametrize("mean", [-0.1, 0.05, 0.25])
def test_csibras_short_formulas(n, mean):
    def lbf(prior):
        return m.ln_bf10_mean(mean, math.nan, n, prior=prior) / math.log(10)

    assert lbf(m.CsibraFixed(0.2, 0.3)) == approx(0.965 * n * (mean - 0.1), rel=2e-4)
    printed = (5.429 - 21.715 / (9 + 4 * n)) * n * mean**2 - math.log10(9 + 4 * n) / 2 + 0.301
    assert lbf(m.CsibraVariable(0.2, 0.3, 0.2)) == approx(printed, abs=1e-3)


# Distributional vowel learning by Spanish learners of Dutch. For the normal prior the text
# prints 5.32, but its own formula gives 5.088.
@pytest.mark.parametrize(
    ("prior", "bf01"),
    [(m.Point(0.5), 137.86), (m.Uniform(0, 1), 5.97), (DEFAULT, 4.73), (m.Normal(1), 5.088)],
)
def test_the_vowel_studys_four_priors(prior, bf01):
    assert 1 / bf10(-0.43, 60, 60, prior=prior) == approx(bf01, abs=0.005)


def test_values_from_bayesplay_pingouin_and_dienes():
    flat, wide = m.Beta(1, 1), m.StretchedBeta(1)
    assert math.exp(-m.ln_bf10_binomial(3, 12, prior=flat)) == approx(0.6982422)
    assert math.exp(m.ln_bf10_binomial(115, 200, prior=flat)) == approx(0.835, abs=5e-4)
    for side, expected in [("two-sided", 10.634), ("greater", 21.185), ("less", 0.082)]:
        found = m.ln_bf10_correlation(0.6, 20, prior=wide, alternative=side)
        assert math.exp(found) == approx(expected, abs=5e-4)
    raw = {"units": "raw", "likelihood": "normal"}
    uniform = m.ln_bf10_mean(5, 2 * 10, 4, prior=m.Uniform(0, 20, **raw))
    half = m.ln_bf10_mean(5.5, 2 * 32.35, 4, prior=m.Normal(13.3, **raw), alternative="greater")
    assert (math.exp(uniform), math.exp(half)) == approx((0.89, 0.97), abs=0.005)


def test_inputs_on_which_other_tools_go_wrong():
    assert bf10(-15, 40, alternative="greater") == approx(0.0240648, abs=5e-8)
    assert bf10(0.5, 20, alternative="greater") == approx(0.353509, abs=5e-7)
    assert bf10(0.5, 20, alternative="less") == approx(0.166456, abs=5e-7)
    assert bf10(5.910588, 6) == approx(23.70152, abs=1e-5)
    assert bf10(5.910588, 6, alternative="greater") == approx(47.26193, abs=2e-5)  # t is rounded
    assert bf10(5.910588, 6, alternative="less") == approx(0.141118, abs=1e-6)
    assert bf10(3, 500) == approx(4.23584, abs=5e-6)
    assert m.ln_bf10_t(1000, 100, 100, prior=DEFAULT) == approx(836.05361, abs=5e-6)
    assert m.ln_bf10_t(3162.2774, 3, prior=DEFAULT) == approx(7.68919, abs=5e-6)
    informed = m.StudentT(0.102, df=3, location=0.35)
    assert 1 / bf10(-0.9, 53, 57, prior=informed, alternative="greater") == approx(11.55065)
    against = m.ln_bf10_correlation(
        -0.856341390601075, 64, prior=m.StretchedBeta(1), alternative="greater"
    )
    assert math.exp(against) == approx(0.018564, abs=5e-7)
