"""Linear models against their definition, computed with dense matrices and draws from the prior."""

import math
from itertools import product

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import linalg, stats

import monitor as m
from monitor.stats.models.anova import Anova
from monitor.stats.observations import Layout, Observation

PRIOR = m.Jzs()
SCALES = {"fixed": 0.5, "random": 1, "covariate": math.sqrt(2) / 4}


def study(n, within, between, seed=0):
    """Long data with unequal groups, a covariate, labs, and some effect of everything."""
    rng, rows = np.random.default_rng(seed), []
    cells = list(product(*map(range, within.values())))
    groups = list(product(*map(range, between.values())))
    means = rng.normal(0, 0.5, (len(groups), len(cells)))
    for person in range(n):
        group = person if person < len(groups) else rng.integers(len(groups))
        own = {"id": person, "lab": person % 3, "age": rng.normal(9, 2), "words": rng.normal()}
        own |= dict(zip(between, groups[group], strict=True))
        level = rng.normal() + 0.2 * own["age"] + 0.5 * own["lab"]
        for cell, mean in zip(cells, means[group], strict=True):
            y = 500 + 30 * (level + mean + rng.normal())
            rows.append(own | dict(zip(within, cell, strict=True)) | {"y": y})
    return pd.DataFrame(rows)


def dense(frame, formula, draws=2**14):
    """ln BF against the intercept, and the posterior mean of each term's fitted values."""
    names = [term for term in formula.split(" + ") if term != "1"]
    covariates = [name for name in names if name in ("age", "words")]
    designs, scales = {}, []
    for term in (name for name in names if name not in covariates):
        z, role = np.ones((len(frame), 1)), "fixed"
        for factor in term.replace("participant", "id").split(":"):
            coded = pd.get_dummies(frame[factor]).to_numpy(float)
            if factor in ("id", "lab"):
                role = "random"
            else:
                coded = coded @ linalg.null_space(np.ones((1, coded.shape[1])))
            z = np.einsum("ni,nj->nij", z, coded).reshape(len(frame), -1)
        designs[term] = z
        scales.append(SCALES[role])
    if covariates:
        x = frame[covariates].to_numpy()
        designs["covariates"] = math.sqrt(len(frame)) * linalg.orth(x - x.mean(axis=0))
        scales.append(SCALES["covariate"])
    if not designs:
        return 0.0, {}
    centring = linalg.null_space(np.ones((1, len(frame)))).T
    y = centring @ frame["y"].to_numpy()
    parts = np.array([centring @ z @ z.T @ centring.T for z in designs.values()])
    points = stats.qmc.Sobol(len(scales), rng=1).random(draws)
    g = stats.invgamma(0.5, scale=np.square(scales) / 2).ppf(points).clip(max=1e9)
    covariance = np.eye(len(y)) + np.tensordot(g, parts, 1)
    solved = np.linalg.solve(covariance, y)
    ln_bf = -np.linalg.slogdet(covariance)[1] / 2 - len(y) / 2 * np.log(solved @ y / (y @ y))
    weights = np.exp(ln_bf - ln_bf.max())
    fitted = {
        term: z @ z.T @ centring.T @ np.average(g[:, i, None] * solved, 0, weights)
        for i, (term, z) in enumerate(designs.items())
    }
    return ln_bf.max() + math.log(weights.mean()), fitted


def ln_bf10(frame, within=(), between=(), h1=None, h0=None, **keys):
    words = f"{h1} {h0}"
    return m.ln_bf10_anova(
        frame, "y", prior=PRIOR, participant="id", within=within, between=between, h1=h1, h0=h0,
        random=["lab"] if "lab" in words else [],
        covariates=[name for name in ("age", "words") if name in words], **keys,
    )  # fmt: skip


@pytest.mark.parametrize(
    ("n", "within", "between", "h0", "added"),
    [
        (12, {}, {"g": 3}, "1", "g"),
        (14, {}, {"g": 2, "h": 3}, "g + h", "g:h"),
        (12, {}, {}, "age", "words"),
        (13, {}, {"g": 2}, "age + words", "g"),
        (15, {}, {"g": 2}, "lab + g:lab", "g"),
        (12, {}, {"g": 2}, "g", "lab"),
        (5, {"a": 3}, {}, "participant", "a"),
        (7, {"a": 2}, {}, "participant + a:participant", "a"),
        (3, {"a": 2, "b": 3}, {}, "a + b + participant", "a:b"),
        (4, {"a": 2, "b": 2}, {}, "b + participant + a:participant + b:participant", "a"),
        (7, {"a": 2}, {"g": 3}, "a + g + participant", "a:g"),
        (8, {"a": 2}, {"g": 2}, "a + g + participant", "age"),
    ],
    ids=str,
)
def test_the_bayes_factor_is_that_of_the_definition(n, within, between, h0, added):
    frame, h1 = study(n, within, between), f"{h0} + {added}"
    expected = dense(frame, h1)[0] - dense(frame, h0)[0]
    assert ln_bf10(frame, within, between, h1, h0) == approx(expected, abs=0.005)


@pytest.mark.parametrize(("n", "gap"), [(6, 1), (40, 0.3), (3000, 0.02), (3000, 4)])
def test_two_groups_give_the_default_t_test(n, gap):
    rng = np.random.default_rng(n)
    first, second = rng.normal(gap, 1, n), rng.normal(0, 1, n // 2)
    frame = pd.DataFrame({"y": [*first, *second], "g": ["a"] * n + ["b"] * (n // 2)})
    t = stats.ttest_ind(first, second).statistic
    expected = m.ln_bf10_t(t, n, n // 2, prior=m.Cauchy(math.sqrt(2) / 2))
    found = m.ln_bf10_anova(frame, "y", prior=PRIOR, between="g", effect="g")
    assert found == approx(expected, abs=0.002)


@pytest.mark.parametrize(
    ("slopes", "random"), [(False, "participant"), (True, "(1 + a + b):participant")]
)
def test_an_effect_is_tested_against_all_that_does_not_contain_it(slopes, random):
    frame, h0 = study(9, {"a": 2, "b": 2}, {"g": 2}), f"b * g + {random}"
    by_effect = ln_bf10(frame, ["a", "b"], "g", effect="A", slopes=slopes)
    assert by_effect == ln_bf10(frame, ["a", "b"], "g", f"a + {h0}", h0)


def test_neither_row_order_nor_units_nor_an_offset_change_it():
    frame = study(30, {"a": 3}, {"g": 2})
    models = ["a"], ["g"], "a * g + age + participant", "a + g + age + participant"
    moved = frame.sample(frac=1, random_state=1).assign(y=frame.y / 1e4 + 1e5, age=frame.age + 1e7)
    assert ln_bf10(moved, *models) == approx(ln_bf10(frame, *models), abs=1e-4)


def kind_and_people(frame, within, between, covariates=(), random=(), **keys):
    levels = {name: sorted(map(str, set(frame[name]))) for name in (*within, *between)}
    kind = Anova.model_validate({"levels": levels, "random": random, "prior": PRIOR, **keys})
    factors = (*between, *random)
    people = [
        Observation(
            rows.y.mean(),
            tuple(rows.y),
            levels=tuple(str(rows[name].iloc[0]) for name in factors),
            covariates=tuple(rows[name].iloc[0] for name in covariates),
        )
        for _, rows in frame.groupby("id")
    ]
    return kind.laid_out(Layout(tuple(within), factors, tuple(covariates))), people


def test_running_sums_give_the_same_as_starting_afresh_even_when_a_new_lab_joins():
    frame = study(24, {"a": 2}, {"g": 2}).assign(lab=lambda rows: rows.id // 5)
    kind, people = kind_and_people(frame, "a", "g", random=["lab"], effect="g", slopes=False)
    sample = kind.sample()
    for n, person in enumerate(people, 1):
        sample.add(person)
        if n >= 8:
            assert sample.evidence().ln_bf10 == approx(kind.evidence(people[:n]).ln_bf10, abs=1e-9)


def test_a_look_near_a_boundary_is_refined_until_its_side_is_sure():
    kind, people = kind_and_people(study(40, {}, {"g": 2, "h": 3}), "", "gh", effect="g:h")
    usual = kind.evidence(people)
    bound = usual.ln_bf10 + usual.error
    refined = kind.evidence(people, (-math.inf, bound))
    assert 0 < refined.error < usual.error / 2 < 0.0003
    assert refined.ln_bf10 == approx(usual.ln_bf10, abs=5 * usual.error)


def test_estimates_are_the_posterior_means_of_the_definition():
    frame = study(8, {"a": 2}, {"g": 2}, seed=3)
    h1 = "a + g + a:g + age + participant"
    kind, people = kind_and_people(frame, "a", "g", ["age"], h1=h1, h0="a + participant")
    fitted, first = dense(frame, h1)[1], 0  # the first row is in the first level of each factor
    expected = {
        "0 − 1": 2 * fitted["g"][first],
        "Slope of age": fitted["covariates"][first] / (frame.age[first] - frame.age.mean()),
        "(0 − 1) × (0 − 1)": 4 * fitted["a:g"][first],
    }
    found = {effect.label: effect.posterior for effect in kind.effects(people, "y")}
    assert found.keys() == expected.keys()
    for label, posterior in found.items():
        width = posterior.hdi[1] - posterior.hdi[0]
        assert posterior.mean == approx(expected[label], abs=width / 200)


def test_with_many_participants_the_interval_is_the_classical_one():
    frame = study(600, {"a": 2}, {"g": 2})
    kind, people = kind_and_people(frame, "a", "g", effect="g", slopes=False)
    means = frame.groupby(["g", "id"]).y.mean()
    low, high = stats.ttest_ind(means[0], means[1]).confidence_interval()
    (effect,) = kind.effects(people, "y")
    assert effect.posterior.hdi == approx((low, high), abs=(high - low) / 30)
    assert np.trapezoid(effect.posterior.density, effect.posterior.grid) == approx(1, abs=0.01)


def test_robustness_is_the_bayes_factor_at_other_scales():
    frame = study(20, {"a": 3}, {})
    kind, people = kind_and_people(frame, "a", "", effect="a", slopes=False)
    varied = kind.robustness(people, (-math.log(3), math.log(3)))
    keys = {"participant": "id", "within": "a", "effect": "a", "slopes": False}
    for at in (0, 20, -1):
        expected = m.ln_bf10_anova(frame, "y", prior=m.Jzs(varied.scales[at]), **keys)
        assert varied.ln_bf10[at] == approx(expected, abs=0.03)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda rows: rows[(rows.g == 0) | (rows.h == 0)], "Nobody is in the group 1_1"),
        (lambda rows: rows.assign(age=0.1), "age is the same for everyone"),
        (lambda rows: rows.assign(age=rows.g * 0.3 + 7), "age cannot be told apart from g and h"),
        (lambda rows: rows.assign(lab="Oslo"), "Everyone has the same lab"),
        (lambda rows: rows.assign(y=0.1), "no variance"),
        (lambda rows: rows.assign(y=rows.g * 0.3 + rows.age), "no variance"),
        (lambda rows: rows[:5], "Too few participants"),
        (lambda rows: rows.assign(y=rows.y * 1e120), "too large"),
        (lambda rows: rows.assign(y=rows.y.where(rows.id != 4)), "Row 4 lacks a number in 'y'"),
        (lambda rows: rows.drop(columns="h"), "one column 'h'"),
        (lambda rows: rows.assign(id=rows.id // 2), "Participant 0 has more than one h"),
    ],
)
def test_data_that_cannot_support_the_model_give_a_reason_and_no_number(change, said):
    frame = change(study(20, {}, {"g": 2, "h": 2}))
    with pytest.raises(m.EvidenceError, match=said):
        ln_bf10(frame, (), ["g", "h"], "g * h + age + lab", "g + h + age + lab")


def test_a_missing_cell_is_named():
    with pytest.raises(m.EvidenceError, match="Participant 0 has no row in 1"):
        ln_bf10(study(5, {"a": 2}, {}).drop(1), "a", effect="a", slopes=False)
