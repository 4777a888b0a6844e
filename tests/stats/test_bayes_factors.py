"""Bayes factors and posteriors against independent integrals, and the laws that they obey."""

import math
import pickle
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy import integrate, special, stats

import monitor as m
from monitor.stats import densities

DEFAULT = m.Cauchy(math.sqrt(2) / 2)
SIDES = ("two-sided", "greater", "less")
CENTRED = [DEFAULT, m.Normal(0.05), m.StudentT(0.3, 13), m.StudentT(1, 500), m.Uniform(-1, 1)]
INFORMED = [m.Cauchy(0.1, 0.5), m.Normal(0.1, -0.35), m.StudentT(0.102, 3, 0.35)]


def cases(seed, count=40):
    rng = np.random.default_rng(seed)
    t = rng.choice([-1, 1], count) * 10 ** rng.uniform(-1.5, 2.5, count)
    return t, np.round(2 * 10 ** (4.7 * rng.random(count) ** 2))


def distribution(prior):
    if isinstance(prior, m.Uniform):
        return stats.uniform(prior.lower, prior.upper - prior.lower)
    if isinstance(prior, m.Normal):
        return stats.norm(prior.location, prior.scale)
    return stats.t(prior.df, prior.location, prior.scale)


def on_grid(prior, side, low, high, null=0.0):
    """Midpoints across the tested side, and the prior's mass at each."""
    low = max(null if side == "greater" else low, prior.support()[0])
    high = min(null if side == "less" else high, prior.support()[1])
    x = low + (high - low) * (np.arange(10_000) + 0.5) / 10_000
    share = {"two-sided": 1, "greater": prior.sf(null), "less": prior.cdf(null)}[side]
    return x, prior.pdf(x) * (x[1] - x[0]) / share


def agrees(model, summary, x, joint):
    """Compare with likelihood ratio × prior mass on an even grid."""
    assert model.ln_bf10(summary) == approx(math.log(joint.sum()), abs=1e-4)
    found, mass, step = m.posterior(model, summary), joint / joint.sum(), x[1] - x[0]
    assert found.mean == approx(mass @ x, abs=step / 10)
    assert found.median == approx(np.interp(0.5, mass.cumsum(), x + step / 2), abs=step / 10)
    highest = np.argsort(-mass)
    inside = x[highest[mass[highest].cumsum() < 0.95]]
    assert found.hdi == approx((inside.min(), inside.max()), abs=3 * step)
    assert (np.diff(found.grid) > 0).all() and found.grid[0] <= model.null <= found.grid[-1]
    assert np.trapezoid(found.density, found.grid) == approx(1, abs=2e-3)
    # Savage-Dickey: the Bayes factor is the ratio of the two densities at H0.
    ratio = np.interp(
        model.null, found.grid, np.log(found.prior_density / (found.density + 1e-300))
    )
    assert ratio == approx(model.ln_bf10(summary), abs=0.01)


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("prior", CENTRED + INFORMED, ids=lambda prior: prior.describe())
def test_standardised_priors_match_the_noncentral_t_integral(prior, side):
    x, mass = on_grid(distribution(prior), side, -1.8, 3)
    ratio = stats.nct.pdf(1.4, 18, x * math.sqrt(4.8)) / stats.t.pdf(1.4, 18)
    agrees(m.Model("two-sample", prior, side), m.Summary.from_t(1.4, 8, 12), x, ratio * mass)


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("likelihood", ["t", "normal"])
@pytest.mark.parametrize("prior", [m.Normal(500), m.Cauchy(80, 50), m.Uniform(-100, 400)])
def test_raw_priors_match_a_plain_integral(prior, likelihood, side):
    x, mass = on_grid(distribution(prior), side, -900, 1200)
    noise = stats.t(15, scale=60) if likelihood == "t" else stats.norm(scale=60)
    model = m.Model("paired", replace(prior, units="raw", likelihood=likelihood), side)
    agrees(model, m.Summary(16, 110, 240), x, noise.pdf(110 - x) / noise.pdf(110) * mass)


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("successes", [0, 7])
def test_the_binomial_test_matches_a_plain_integral(successes, side):
    x, mass = on_grid(stats.beta(2, 3), side, 0, 1, null=0.25)
    ratio = stats.binom.pmf(successes, 16, x) / stats.binom.pmf(successes, 16, 0.25)
    model = m.Model("binomial", m.Beta(2, 3), side, against=0.25)
    agrees(model, m.Summary.from_counts(successes, 16), x, ratio * mass)


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("n", [4, 20, 21, 60])
def test_the_correlation_test_matches_fishers_integral(n, side):
    def likelihood(rho):
        inner = integrate.quad_vec(lambda w: (math.cosh(w) - rho * 0.3) ** (1 - n), 0, 20)[0]
        return (1 - rho**2) ** ((n - 1) / 2) * inner

    x, mass = on_grid(stats.beta(2, 2, -1, 2), side, -1, 1)
    model = m.Model("correlation", m.StretchedBeta(0.5), side)
    agrees(model, m.Summary(n, r=0.3), x, likelihood(x) / likelihood(0.0) * mass)


def test_csibras_full_form_weighs_the_sample_variance():
    short = m.CsibraVariable(0.2, 0.3, 0.2)
    x, mass = on_grid(stats.norm(0, 0.2), "two-sided", -1, 1)
    ratio = stats.norm.pdf(0.1, x, 0.3 / 4) / stats.norm.pdf(0.1, 0, 0.2 / 4)
    h1, h0 = (stats.gamma.pdf(0.26**2, 7.5, scale=2 * sd**2 / 15) for sd in (0.3, 0.2))
    model, data = m.Model("paired", replace(short, full=True)), m.Summary(16, 0.1, 0.26)
    assert model.ln_bf10(data) == approx(math.log(ratio @ mass * h1 / h0))
    assert m.posterior(model, data).mean == approx(0.1 * 0.04 / (0.04 + 0.09 / 16))


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("prior", CENTRED[:3] + INFORMED, ids=lambda prior: prior.describe())
def test_the_fast_routes_match_adaptive_integration_at_any_size(prior, side):
    model, data = m.Model("paired", prior, side), m.Summary.from_t(*cases(1))
    likelihood = model.statistic.likelihood(data.flattened()[0])
    expected = densities.marginal(likelihood, model.density)
    assert model.ln_bf10s(data) == approx(expected, abs=2e-7)
    singly = [model.ln_bf10(m.Summary.from_t(*case)) for case in zip(*cases(1), strict=True)]
    assert singly == approx(expected, abs=2e-7)


def symmetric_tests():
    t, n = cases(2)
    for prior in CENTRED:
        yield lambda sign, side, p=prior: m.ln_bf10_t(sign * t, n, prior=p, alternative=side)
    raw, r, hits = m.Normal(2, units="raw"), np.tanh(t / 30), np.round(n * special.expit(t))
    yield lambda sign, side: m.ln_bf10_mean(sign * t, 1, n, prior=raw, alternative=side)
    yield lambda sign, side: m.ln_bf10_correlation(
        sign * r * 0.9999, n + 1, prior=m.StretchedBeta(3), alternative=side
    )
    yield lambda sign, side: m.ln_bf10_binomial(
        hits if sign > 0 else n - hits, n, prior=m.Beta(0.5, 0.5), alternative=side
    )


@pytest.mark.parametrize("test", list(symmetric_tests()))
def test_the_sides_average_to_two_sided_and_mirror_each_other(test):
    both, greater, less = (test(1, side) for side in SIDES)
    assert np.logaddexp(greater, less) - math.log(2) == approx(both, abs=2e-7)
    assert test(-1, "less") == approx(greater, abs=2e-7)
    assert test(-1, "two-sided") == approx(both, abs=2e-7)


@pytest.mark.parametrize("n", [2, 40, 100_000])
@pytest.mark.parametrize("prior", [*CENTRED, *INFORMED, m.Point(0.5)])
def test_one_sided_evidence_rises_with_t_and_is_always_finite(prior, n):
    t = np.sinh(np.linspace(-25, 25, 101))
    found = m.ln_bf10_t(t, n, prior=prior, alternative="greater")
    assert np.isfinite(found).all() and (np.diff(found) > -1e-7).all()
    assert (np.diff(found[abs(t) < 20]) > 0).all()


@pytest.mark.parametrize("mean", [0.001, 3, 500])
@pytest.mark.parametrize("scale", [1e-4, 0.1, 1000])
def test_a_normal_posterior_is_exact_however_far_the_data_lie_from_the_prior(scale, mean):
    model = m.Model("paired", m.Normal(scale, units="raw", likelihood="normal"))
    found, shrink = m.posterior(model, m.Summary(100, mean, 1)), scale**2 / (scale**2 + 0.01)
    exact = stats.norm(mean * shrink, 0.1 * math.sqrt(shrink))
    assert (found.mean, found.median) == approx([exact.mean()] * 2, abs=1e-5 * exact.std())
    assert found.hdi == approx(exact.interval(0.95), abs=2e-4 * exact.std())
    assert np.trapezoid(found.density, found.grid) == approx(1, abs=1e-3)


@pytest.mark.parametrize(("a", "n"), [(1, 1), (0.5, 20), (1e-4, 20), (1, 10**8)])
def test_without_successes_the_interval_starts_at_0(a, n):
    found = m.posterior(m.Model("binomial", m.Beta(a, 1)), m.Summary.from_counts(0, n))
    exact = stats.beta(a, n + 1)
    assert found.mean == approx(exact.mean(), rel=1e-5)
    assert found.hdi == approx((0, exact.ppf(0.95)), abs=1e-4 * exact.std())


def test_a_posterior_can_be_sent_to_another_process():
    found = m.posterior(m.Model("paired", DEFAULT), m.Summary.from_t(3.1, 21))
    assert (pickle.loads(pickle.dumps(found)).density == found.density).all()


def test_a_point_prior_has_a_point_posterior():
    found = m.posterior(m.Model("paired", m.Point(0.5)), m.Summary.from_t(1, 20))
    assert (found.mean, found.median, found.hdi) == (0.5, 0.5, (0.5, 0.5))


def tally(test, *rows):
    sums = m.Tally()
    for row in rows:
        sums.add(*row)
    return sums.summary(test)


def test_running_sums_give_the_textbook_statistics_despite_a_large_offset():
    x, y = 1e6 + np.random.default_rng(3).normal(size=(2, 30))
    groups = tally("two-sample", *((v, None, 0) for v in x), *((v, None, 1) for v in y[:9]))
    assert m.Model("two-sample", DEFAULT).t(groups) == approx(stats.ttest_ind(x, y[:9]).statistic)
    one = m.Model("one-sample", DEFAULT, against=1e6).t(tally("one-sample", *zip(x)))
    assert one == approx(stats.ttest_1samp(x, 1e6).statistic)
    assert tally("correlation", *zip(x, y, strict=True)).r == approx(np.corrcoef(x, y)[0, 1])


@pytest.mark.parametrize(
    ("test", "rows", "reason"),
    [
        ("paired", [(2.0,)] * 5, "no variance"),
        ("paired", [(0.3 - 0.2,), (0.1,), (1000.1 - 1000,)], "no variance"),
        ("paired", [(0.1 + 0.2 - 0.3,), (0.0,), (0.0,)], "no variance"),
        ("paired", [(1.0,)], "Too few"),
        ("paired", [], "Too few"),
        ("paired", [(1e300,), (-1e300,), (5.0,)], "SD"),
        ("two-sample", [(1.0,), (2.0,), (4.0,)], "each group"),
        ("two-sample", [(1.0, None, 0), (2.0, None, 1)] * 3, "no variance"),
        ("correlation", [(1.0, 5.0), (2.0, 5.0), (3.0, 5.0)], "no variance"),
        ("correlation", [(1.0, 0.1), (2.0, 0.2), (3.0, 0.3)], "perfect"),
    ],
)
def test_data_that_say_nothing_give_an_error_and_never_a_number(test, rows, reason):
    model = m.Model(test, m.StretchedBeta(1) if test == "correlation" else DEFAULT)
    with pytest.raises(m.EvidenceError, match=reason):
        model.ln_bf10(tally(test, *rows))
    assert np.isnan(model.ln_bf10s(tally(test, *rows)))


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: m.Model("paired", m.Uniform(0, 1), "less"), "no mass"),
        (lambda: m.Model("paired", m.Point(-0.5), "greater"), "no mass"),
        (lambda: m.Model("paired", m.Normal(0.01, 5), "less"), "no mass"),
        (lambda: m.Model("paired", m.Beta(1, 1)), "does not fit"),
        (lambda: m.Model("binomial", m.Beta(1, 1), against=1), "between 0 and 1"),
        (lambda: m.Cauchy(0), "above 0"),
        (lambda: m.Normal(1e-10, 1e8), "point prior"),
        (lambda: m.Normal(math.nan), "must be a number"),
        (lambda: m.Uniform(1, 1), "below"),
        (lambda: m.make_prior("t", scale=1), "needs df"),
        (lambda: m.ln_bf10_t(1, 20, prior=m.Normal(5, units="raw")), "mean and SD"),
        (lambda: m.ln_bf10_t([1, 2], [20, 0], prior=DEFAULT), "index 1"),
        (lambda: m.ln_bf10_t([1, 2], [20, 3, 4], prior=DEFAULT), "shapes"),
        (lambda: m.ln_bf10_t(1, 20.5, prior=DEFAULT), "whole number"),
        (lambda: m.ln_bf10_binomial([0.6], 20, prior=m.Beta(1, 1)), "whole number"),
    ],
)
def test_impossible_requests_give_a_typed_error(make, reason):
    with pytest.raises(m.EvidenceError, match=reason):
        make()


def test_arrays_broadcast_and_can_mark_bad_cases():
    found = m.ln_bf10_t([[1], [math.inf]], [1, 20, 30], prior=DEFAULT, errors="nan")
    assert np.isfinite(found).tolist() == [[False, True, True], [False] * 3]
    assert m.ln_bf10_t([], [], prior=DEFAULT).shape == (0,)


def test_robustness_finds_the_scales_at_which_the_decision_changes():
    model, bounds = m.Model("paired", DEFAULT), (-math.log(5), math.log(5))
    found = m.robustness(model, m.Summary.from_t(3.1, 21), bounds)
    for scale, expected in [
        *zip(found.scales, found.ln_bf10, strict=True),
        *((end, bounds[1]) for end in found.holds),
    ]:
        assert m.ln_bf10_t(3.1, 21, prior=m.Cauchy(scale)) == approx(expected, abs=1e-5)
    null = m.robustness(model, m.Summary.from_t(0.43, 43), bounds)
    assert (null.outcome, null.holds[1]) == ("h0", math.inf) and "upwards" in null.describe()
    assert m.robustness(model, m.Summary.from_t(2, 21), bounds).holds is None


def test_bayes_factors_of_any_size_print_properly():
    values = [8.164, 0.18, 99.96, 185.283, 1e-5, 9.999e9]
    texts = ["8.16", "0.180", "100", "185", "1.00e-5", "1.00e+10"]
    assert [m.format_bf(math.log(value)) for value in values] == texts
    assert (m.format_bf(836.05361), m.format_bf(-836.05361)) == ("1.24e+363", "8.06e-364")


def test_each_scheme_has_its_own_words():
    assert m.label(math.log(15)) == "strong evidence for H1"
    assert m.label(math.log(15), "kass-raftery") == "moderate evidence for H1"
    assert m.label(-math.log(4), "csibra") == "substantial evidence for H0"
    assert m.label(0) == "no evidence either way"
