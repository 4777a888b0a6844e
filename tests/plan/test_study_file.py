"""Study files: what they may say, what they may not, and the rule that follows from them."""

import json
import math
from pathlib import Path

import jsonschema
import pytest
import yaml

from monitor.plan import reference
from monitor.plan.describe import describe
from monitor.plan.load import load_study, parse_study
from monitor.plan.schema import Plan
from monitor.plan.stopping import ln_bounds, next_look, outcome
from tests.support.study_files import STUDY, faults, study

ROOT = Path(__file__).parents[2]
ONE_SAMPLE = ("test: paired\n  contrast: [A, B]", "test: one-sample\n  against: 0.5")
ARCSINE = ("value: time", "value: time\n  summary_transform: arcsine")


def assert_restored(plan):
    locked = Plan.from_canonical(plan.canonical())
    assert all(getattr(locked, name) == getattr(plan, name) for name in Plan.model_fields)


def test_all_faults_come_at_once_with_line_key_and_fix():
    edits = ("folder", "foldr"), ("value:", "valeu:"), ("paired", "pared"), ("n: 40", "n: 10")
    assert faults(*edits).splitlines() == [
        "s.yaml line 2, foldr: unknown key. Did you mean `folder`?",
        "s.yaml line 6, data.valeu: unknown key. Did you mean `value`?",
        "s.yaml line 9, analysis.test: must be 'paired', 'one-sample', 'two-sample', 'binomial', "
        "'correlation', 'anova' or 'script', not 'pared'.",
        "s.yaml line 17, stopping.max_n: 10 is below min_n (20). Raise max_n or lower min_n.",
    ]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("1/5", "5", "write 1/5"),
        ("1/5", "1/0", "not a finite number"),
        ("h1: 5", "h1: nan", "not a number"),
        ("medium", "0,707", "decimals with a point"),
        ("medium", "-1", "above 0"),
        ('"*.csv"', "*.csv", "quotes"),
        ('"*.csv"', "\u201c*.csv\u201d", "curly"),
        ('"*.csv"', "../x.csv", "inside"),
        ("  step: 8", "\tstep: 8", "line 16, step: has a tab"),
        ("  step: 8", "step: 8\nx:", "indented under `stopping`"),
        ("step: 8", "step: 8\n  step: 1", "also on line 16"),
        ("step: 8", "step:", "has no value"),
        ("step: 8", "step: 8\n  cells: [a, b, c]", "multiple of the 3 cells"),
        ("step: 8", "step: 8\n  decide: {any: [other]}", "no analysis is called 'other'"),
        ("  max_n: 40\n", "", "stopping.max_n: is missing"),
        ("  alternative: two-sided\n", "", "alternative: is missing"),
        ("  condition: kind\n", "", "needs `data.condition`"),
        ("paired", "two-sample", "stopping.unit: is missing"),
        ("[A, B]", "[1, 1.0]", "two different labels"),
        ("[A, B]", "[" * 5000, "nested too deeply"),
        ("[A, B]", "!!python/tuple [A, B]", "tags are not allowed"),
        ("cauchy, scale: medium", "csibra-fixed, mean: 0.2, sd: 0.3", "transform: log10"),
        ("cauchy, scale: medium", "beta, a: 1, b: 1", "does not fit"),
        ("value: time", "value: {formula: \"__import__('os')\"}", "data.value"),
        ("value: time", "value: time\n  keep: {time: {above: 5, below: 2}}", "no number lies"),
        ("value: time", "value: time\n  encoding: hex", "not an encoding"),
        ("value: time", "value: time\n  sites: {oslo: {factor: 2}}", "not a site"),
        ("demo", "../demo", "line 1, study"),
        ("value: time", "value: time\n  keep: correct", "as in {key: value}"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_is_named(old, new, said):
    assert said in faults((old, new))


@pytest.mark.parametrize(
    "line",
    [
        "notify: [mailto://me:hunter2@example.org]",
        "notify: [{name: pi, url: mailto://me:x,hunter2}]",
        'notify: [{name: pi, url: "mailto://me:hunter2@example.org}]',
        "notify: [{name: pi, url: x, blind: hunter2}]",
        "notify: [{name: pi, url: *hunter2}]",
        "mailto://me:hunter2@example.org: x",
        "heartbeat: hunter2",
    ],
)
def test_no_fault_repeats_a_secret(line):
    assert "hunter2" not in faults(("data:", f"{line}\ndata:"))


def test_the_plan_holds_no_recipient_even_in_a_comment():
    file = study(("max_n: 40", "max_n: 40\n  # old: hunter2\nnotify: {name: pi, url: hunter2}"))
    assert "hunter2" not in file.plan_text + file.plan.canonical() + repr(file) + repr(file.notify)
    assert parse_study(f"study: a\nfolder: b\n{file.plan_text}", file.path).plan == study().plan


def test_the_hash_follows_meaning_and_not_spelling():
    same = ("1/5", "0.2"), ("medium", "medium, location: 0"), ("kind", "kind\n  summary: Mean")
    assert study(*same).plan.sha256 == study().plan.sha256
    assert study(("[A, B]", "[B, A]")).plan.sha256 != study().plan.sha256


def test_the_canonical_form_is_stable():
    """Records hold this form: a release that changes it makes every locked plan look edited."""
    assert study().plan.canonical() == (
        '{"analysis":[{"alternative":"two-sided","contrast":["A","B"],"prior":{"family":"cauchy",'
        '"scale":0.7071067811865476},"test":"paired"}],"data":{"condition":{"column":"kind"},'
        '"files":["*.csv"],"participant":{"column":"id"},"value":{"column":"time"}},"stopping":'
        '{"boundaries":{"h0":0.2,"h1":5.0},"max_n":40,"min_n":20,"step":8}}'
    )


def test_the_first_gaze_area_stays_the_target_in_the_canonical_form():
    plan = study(("value: time", "gaze: {trial: t, areas: {z: left, a: right}}")).plan
    assert list(Plan.from_canonical(plan.canonical()).data.gaze.areas) == ["z", "a"]


def test_a_locked_plan_is_rebuilt_although_todays_checks_would_refuse_it():
    locked = study().plan.canonical().replace('"min_n":20', '"min_n":0').replace('"B"', '"A"')
    assert Plan.from_canonical(locked).canonical() == locked


def test_a_key_of_another_kind_of_test_is_named_as_such():
    assert "groups: is for two-sample tests only" in faults(("[A, B]", "[A, B]\n  groups: [c, d]"))


def test_values_stay_as_written():
    plan = study(("value: time", "value: time\n  exclude: [007, 010, no, 1:30]")).plan
    assert plan.data.exclude == ("007", "010", "no", "1:30")


def test_against_must_say_its_scale_under_a_transform():
    assert "before or after arcsine" in faults(ONE_SAMPLE, ARCSINE)
    for scale, null in (("raw", math.pi / 4), ("transformed", 0.5)):
        plan = study(ONE_SAMPLE, ARCSINE, ("0.5", f"0.5\n  against_scale: {scale}")).plan
        assert plan.analyses[0].model.null == pytest.approx(null)
        assert_restored(plan)
    assert "has no arcsine" in faults(ONE_SAMPLE, ARCSINE, ("0.5", "50\n  against_scale: raw"))


def test_a_blind_recipient_hears_less_by_default():
    line = "notify: [{name: a, url: x, blind: true}, {name: b, url: x, events: look, near_max: 3}]"
    blind, other = study(("data:", f"{line}\ndata:")).notify
    assert (blind.topics, other.topics) == ({"stop", "overrun"}, {"stop", "look", "near_max"})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    text = STUDY.replace("kind", "Größe").replace("incoming", "lab\\in").replace("\n", "\r\n")
    (tmp_path / "s.yaml").write_bytes(text.encode(encoding))
    file = load_study(tmp_path / "s.yaml")
    assert file.plan == study(("kind", "Größe")).plan
    assert file.folders[0].path == tmp_path / "lab" / "in"


def test_looks_fall_on_the_steps_and_at_the_maximum():
    stopping = study().plan.stopping
    after = [0, 19, 20, 27, 36, 40, 41]
    assert [next_look(stopping, n) for n in after] == [20, 20, 28, 28, 40, None, None]
    assert next_look(study(("n: 40", "n: none")).plan.stopping, 100) == 108


def test_a_stop_needs_evidence_strictly_beyond_a_boundary():
    plan = study().plan
    found = [outcome(plan, 20, [math.log(bf)]) for bf in (0.199, 0.2, 5, 5.001)]
    assert found == ["h0", None, None, "h1"]
    assert [outcome(plan, 40, [x]) for x in (0.0, 9.0, None)] == ["max_n", "h1", "max_n"]


def test_prior_odds_and_the_log_scale_move_the_boundaries():
    edits = ("h0: 1/5, h1: 5", "h0: none, h1: 1, scale: lbf"), ("step", "prior_odds: 1/2\n  step")
    assert ln_bounds(study(*edits).plan.stopping) == (-math.inf, pytest.approx(math.log(20)))


@pytest.mark.parametrize(
    ("rule", "expected"), [("all", [None, "h0", None]), ("any", ["h1", "h0", "h1"])]
)
def test_several_analyses_decide_together(rule, expected):
    text = (ROOT / "configs/vowel-learning.yaml").read_text("utf-8")
    plan = parse_study(text.replace("all: [cauchy]", f"{rule}: [point, normal]"), Path("s")).plan
    cases = [[9, 3, 9, 0], [9, 3, 9, -3], [9, 3, 9, None]]
    assert [outcome(plan, 20, case) for case in cases] == expected


@pytest.mark.parametrize("path", sorted(ROOT.glob("configs/*.yaml")), ids=lambda path: path.stem)
def test_each_example_fits_both_schemas(path):
    plan = load_study(path).plan
    assert_restored(plan)
    assert "The first look is at" in describe(plan)
    jsonschema.validate(yaml.safe_load(path.read_bytes()), json.loads(reference.json_schema()))


def test_the_json_schema_catches_a_misspelt_key():
    with pytest.raises(jsonschema.ValidationError):
        document = yaml.safe_load(STUDY.replace("value", "valeu"))
        jsonschema.validate(document, json.loads(reference.json_schema()))


def test_the_shipped_reference_is_current():
    """If not, run `python -m monitor.plan.reference`."""
    assert (ROOT / "configs/study.schema.json").read_text("utf-8") == reference.json_schema()
    assert (ROOT / "docs/study-file.md").read_text("utf-8").endswith(reference.tables())
