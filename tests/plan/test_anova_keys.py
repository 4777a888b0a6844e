"""What a study file may say of an ANOVA, and how the plan is put in words."""

import pytest

from monitor.plan.describe import describe
from monitor.plan.schema import Plan
from tests.support.study_files import ANOVA, faults, study

EFFECT = "effect: match:load\n  slopes: true"


def test_the_cells_and_groups_follow_the_data_section_also_in_a_locked_plan():
    plan = study(*ANOVA, ("[match, load]", "[load, match]")).plan
    for each in (plan, Plan.from_canonical(plan.canonical())):
        assert each.analyses[0].within == ("low_con", "low_inc", "high_con", "high_inc")
        assert each.groups == ("young", "old") and each == plan


def test_default_scales_that_are_spelt_out_leave_the_hash_alone():
    spelt = ("jzs", "jzs, fixed: medium, random: 1, covariate: medium")
    assert study(*ANOVA, spelt).plan.sha256 == study(*ANOVA).plan.sha256
    assert study(*ANOVA, ("jzs", "jzs, fixed: wide")).plan.sha256 != study(*ANOVA).plan.sha256


def test_the_words_give_both_models_and_only_the_scales_in_use():
    text = describe(study(*ANOVA).plan)
    assert "random slopes of “load” for participants" in text
    assert "The model under H1 also has the interaction “match” × “load”." in text
    assert "scale 0.5 for fixed effects and 1 for random effects." in text


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("match:load", "match:laod", "effect: 'laod' is not a factor or a covariate. Did you"),
        ("match:load", "match * load", "must be one term"),
        ("  slopes: true\n", "", "slopes: is missing"),
        (", age: [young, old]", "", "needs the levels of age"),
        ("age: [young", "aeg: [young", "'aeg' is not a column of"),
        ("[con, inc]", "[con]", "two or more different levels"),
        ("[con, inc], load: [low, high]", "[a_b, a], load: [c, b_c]", "both called 'a_b_c'"),
        ("[con, inc]", str(list(range(60))), "120 cells within participants. The limit is 100"),
        ("family: jzs", "family: cauchy, scale: 1", "Use {family: jzs}"),
        ("slopes: true", "slopes: true\n  random: load", "either listed or random"),
        ("slopes: true", "slopes: true\n  alternative: less", "alternative: is for paired"),
        ("slopes: true", "h1: match", "cannot go with"),
        (EFFECT, "h1: match + participant", "h0: is missing"),
        (EFFECT, "h1: match\n  h0: 1", "needs `+ participant`"),
        (EFFECT, "h1: match + participant\n  h0: 1", "h0: needs `+ participant`"),
        (EFFECT, "h1: match + load\n  h0: load + match", "the same model"),
        (EFFECT, "h1: match\n  h0: match * load", "Make `h1` the larger"),
        (EFFECT, "h1: y ~ match\n  h0: 1", "cannot be read at 'y ~ match'"),
        (EFFECT, "h1: match + (1 | participant)\n  h0: 1", "cannot be read"),
        (EFFECT, "h1: (match + load\n  h0: 1", "not closed"),
        (EFFECT, "h1: match +\n  h0: 1", "cannot be read"),
        (EFFECT, "h1: age:participant\n  h0: 1", "in one group only"),
        ("min_n: 20", "min_n: 2", "Use 3 or more"),
        ("  unit: total\n", "", "unit: is missing"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_is_named(old, new, said):
    assert said in faults(*ANOVA, (old, new))
