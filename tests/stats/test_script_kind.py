"""A lab's script as part of the plan, and what becomes of its answers."""

import json
import math

import pytest
from pytest import approx
from scipy import integrate, stats

from monitor.errors import UsageError
from monitor.plan.changes import changes
from monitor.plan.load import parse_study
from monitor.plan.schema import Plan
from monitor.stats.observations import Observation, Trial
from monitor.stats.script_run import ScriptFailed, ScriptRun, Undefined

SOURCE = "# Größe\r\n".encode("cp1252")
NORMAL = (
    ", alternative: greater, prior: {family: normal, scale: 0.8, units: raw, likelihood: normal}"
)
STUDENT = NORMAL.replace(", likelihood: normal", "")


@pytest.fixture
def plan(tmp_path):
    def make(keys="", source=SOURCE, name="model.R"):
        (tmp_path / "model.R").write_bytes(source)
        text = f"""
            study: s
            folder: in
            data: {{files: "*.csv", participant: id, value: y}}
            analysis: {{test: script, script: {name}{keys}}}
            stopping: {{boundaries: {{h0: 1/5, h1: 5}}, min_n: 4, step: 1, max_n: 9}}
        """
        return parse_study(text, tmp_path / "s.yaml").plan

    return make


def answered(plan, answer):
    text = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
    return plan.analyses[0].evidence_from(ScriptRun(text)).ln_bf10


def test_the_scripts_bytes_are_locked_with_the_plan(plan, tmp_path):
    first, edited = plan(), plan(source=SOURCE + b"#")
    (tmp_path / "model.R").unlink()
    assert first.sha256 != edited.sha256
    assert Plan.from_canonical(first.canonical()).analyses[0].job([]).source == SOURCE
    (change,) = changes(first, edited)
    assert change.startswith("analysis.script: model.R (SHA-256 ") and len(change) < 100


def test_the_table_has_a_row_for_each_trial_with_every_digit(plan):
    trials = (Trial(1.0, ('a "b", c',)), Trial(0.1 + 0.2, ("é",)))
    job = plan(", columns: item").analyses[0].job([Observation(0, trials=trials, id="p1")])
    assert job.table.decode() == (
        'participant,value,item\np1,1,"a ""b"", c"\np1,0.30000000000000004,é\n'
    )


@pytest.mark.parametrize("answer", [{"ln_bf10": 2}, {"bf10": math.e**2}, {"ln_bf10": [2], "n": 9}])
def test_a_bayes_factor_is_taken_as_it_is(plan, answer):
    assert answered(plan(), answer) == approx(2)


@pytest.mark.parametrize(("keys", "noise"), [(NORMAL, stats.norm), (STUDENT, stats.t(11.4))])
def test_the_prior_is_applied_to_an_estimate(plan, keys, noise):
    prior = stats.halfnorm(scale=0.8)
    h1, _ = integrate.quad(lambda x: prior.pdf(x) * noise.pdf((0.7 - x) / 0.3), 0, 10)
    found = answered(plan(keys), {"estimate": 0.7, "se": 0.3, "df": 11.4})
    assert found == approx(math.log(h1 / noise.pdf(0.7 / 0.3)), abs=1e-6)


@pytest.mark.parametrize(
    ("keys", "answer", "said"),
    [
        ("", b'{"ln_bf10": NA}', "did not write a JSON object"),
        ("", b"[" * 100_000, "did not write a JSON object"),
        ("", b'{"ln_bf10": NaN}', "finite number"),
        ("", {"ln_bf10": "7.77"}, "finite number"),
        ("", {"ln_bf10": True}, "finite number"),
        ("", {"bf10": -7.77}, "above 0"),
        ("", {"bf10": 7.77, "ln_bf10": 7.77}, "exactly one of"),
        ("", {"estimate": 7.77, "se": 1}, "no `prior`"),
        (NORMAL, {"bf10": 7.77}, "must answer with `estimate`"),
        (NORMAL, {"estimate": 7.77, "se": 0}, "needs `se`"),
        (STUDENT, {"estimate": 7.77, "se": 1}, "needs `df`"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_answer_is_a_failure_that_shows_no_evidence(plan, keys, answer, said):
    with pytest.raises(ScriptFailed, match=said) as caught:
        answered(plan(keys), answer)
    assert "7.77" not in str(caught.value)


def test_an_undefined_answer_keeps_the_scripts_own_words_apart(plan):
    with pytest.raises(Undefined) as caught:
        answered(plan(), {"undefined": "everyone chose left"})
    assert caught.value.reason == "everyone chose left" and "left" not in str(caught.value)


@pytest.mark.parametrize(
    ("keys", "name", "said"),
    [
        ("", "other.R", "there is no file"),
        ("", "notes.txt", "must name an R or Python file"),
        (", columns: Value", "model.R", "two columns named"),
        (", alternative: less", "model.R", "does nothing without a `prior`"),
        (", prior: {family: cauchy, scale: 1}", "model.R", "units of the script's estimate"),
    ],
)
def test_a_mistake_in_the_keys_is_named(plan, keys, name, said):
    with pytest.raises(UsageError, match=said):
        plan(keys, name=name)
