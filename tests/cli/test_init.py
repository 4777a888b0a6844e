"""`seqmon init` and the shipped examples give study files that work."""

import os
import subprocess
import sys
from pathlib import Path
from statistics import NormalDist

import pytest

from monitor.cli.init import init
from monitor.errors import UsageError
from monitor.plan.load import load_study
from monitor.score.scoring import read_file
from monitor.setup.templates import TEMPLATES

CONFIGS = Path(__file__).parents[2] / "configs"


def readings(study, sheet):
    found = read_file(load_study(study).plan, "", sheet.name, sheet.read_bytes()).readings
    assert found and not any(reading.problem for reading in found)
    return found


@pytest.mark.parametrize("path", sorted(CONFIGS.glob("*.yaml")), ids=lambda path: path.stem)
def test_each_example_reads_its_data(path):
    assert len(readings(path, load_study(path).folders[0].path / "simulated.csv")) > 20


@pytest.mark.parametrize("template", TEMPLATES)
def test_each_template_is_valid_without_a_sample(tmp_path, template):
    init(tmp_path / "my study", template, yes=True)
    assert load_study(tmp_path / "my study.yaml").study == "my-study"


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("t-test", "Subject;cond: #1;RT\n7;yes;1,5\n7;no;2,5\n"),
        ("looking-time", "trial_type,look [s]\nnew,4\nold,3\nnew,0\n"),
        ("two-groups", "id,group,score\na,x,1\nb,y,2\n"),
        ("choices", "child,choice\na,helper\nb,hinderer\n"),
        ("choices", "child,correct\na,1\nb,0\n"),
    ],
)
def test_the_proposed_file_reads_its_own_sample(tmp_path, template, text):
    (tmp_path / "s1.csv").write_text(text)
    contrast = "new,old" if template == "looking-time" else None
    init(tmp_path / "s.yaml", template, tmp_path / "s1.csv", contrast=contrast, yes=True)
    readings(tmp_path / "s.yaml", tmp_path / "s1.csv")


def proposed(tmp_path, template, text, **options):
    """The study file that `init` writes for this sample, and the first participant's reading."""
    (sample := tmp_path / "s1.csv").write_text(text, "utf-8")
    init(study := tmp_path / "s.yaml", template, sample, yes=True, **options)
    return study.read_text("utf-8"), readings(study, sample)[0]


@pytest.mark.parametrize(
    ("text", "options", "score"),
    [
        ("id,age,pre,post\na,20,5,3\nb,21,6,1\n", {}, 2),
        ("id,iq,look_new,look_old,words\na,90,5,3,7\nb,99,6,1,8\n", {}, 2),
        ("id,new_1,new_2,old_1,old_2\na,5,7,3,1\nb,6,1,2,2\n", {}, 4),
        ("id,u,v,w\na,5,3,1\nb,6,1,2\n", {"contrast": "w,u"}, -4),
        ("u,v,w\n5,3,1\n6,1,2\n", {"value": "u,w"}, 4),
    ],
)
def test_a_wide_sheet_gives_a_column_to_each_condition(tmp_path, text, options, score):
    assert proposed(tmp_path, "t-test", text, **options)[1].scores[0].value == score


def test_the_proposed_trials_leave_out_fixations_and_count_a_missed_response(tmp_path):
    rows = ["p,,null", "p,A,500", "p,,null", "p,B,", "p,,null", "p,B,450"]
    assert "# trials: 3\n" in proposed(tmp_path, "t-test", "\n".join(["id,cond,rt", *rows]))[0]


@pytest.mark.parametrize(
    ("template", "said"), [("reaction-times", "condition: match\n"), ("anova", "[match, load]\n")]
)
def test_jspsychs_own_columns_and_responses_are_not_conditions(tmp_path, template, said):
    lines = ["rt,response,trial_type,trial_index,id,task,match,load", "900,,survey,0,p,intro,,"]
    for number, cell in enumerate(["con,lo", "inc,lo", "con,hi", "inc,hi"] * 2):
        lines += [
            f"null,,key,{number},p,fix,,",
            f"{500 + number},{'fj'[number % 2]},key,9,p,go,{cell}",
        ]
    assert said in proposed(tmp_path, template, "\n".join(lines))[0]


def test_reaction_times_are_cleaned_in_the_samples_unit(tmp_path):
    rows = ["A,1,0.5", "A,1,0.7", "A,1,0.05", "B,1,0.4", "B,1,0.3", "B,0,0.9", "B,1,0.5"]
    text, reading = proposed(tmp_path, "reaction-times", "\n".join(["cond,key.corr,key.rt", *rows]))
    assert reading.scores[0].cells == pytest.approx((0.4, 0.6))
    assert "trim: {sd: 2.5" in text and "> 0.8" in text


def test_an_anova_of_reaction_times_leaves_out_errors_and_practice(tmp_path):
    lines = ["id,phase,match,correct,rt", "p,practice,con,1,2000", "p,test,inc,0,900"]
    lines += ["p,test,con,1,500", "p,test,inc,1,600"] * 3
    assert proposed(tmp_path, "anova", "\n".join(lines))[1].scores[0].cells == (500, 600)


@pytest.mark.parametrize("template", ["reaction-times", "anova"])
@pytest.mark.parametrize("phase", ["test", ""])
@pytest.mark.parametrize(
    ("in_practice", "errors", "rule"), [(0, 1, None), (1, 2, "not meeting “accuracy above 80%”")]
)
def test_practice_trials_do_not_count_towards_accuracy(
    tmp_path, template, phase, in_practice, errors, rule
):
    """Without practice, 8 of 9 and 8 of 10 are correct; with it, 8 of 11 and 10 of 12."""
    lines = ["id,phase,match,correct,rt", "p,end,,,", *[f"p,Practice,con,{in_practice},2000"] * 2]
    lines += [f"p,{phase},con,1,500", f"p,{phase},inc,1,600"] * 4
    lines += [f"p,{phase},inc,0,900"] * errors
    _, reading = proposed(tmp_path, template, "\n".join(lines), condition="match")
    assert reading.rule == rule


def test_a_group_called_training_is_not_taken_for_practice(tmp_path):
    lines = ["id,arm,correct,rt", "p,training,1,500", "p,training,1,700", "q,control,1,600"]
    _, reading = proposed(tmp_path, "anova", "\n".join(lines))
    assert reading.group == "training" and reading.scores[0].cells == (600,)


def test_signal_detection_scores_d_prime_from_words(tmp_path):
    text = "id,item,response\np,old,yes\np,old,yes\np,new,no\np,new,no\n"
    reading = proposed(tmp_path, "signal-detection", text, contrast="old,new")[1]
    assert reading.scores[0].value == pytest.approx(2 * NormalDist().inv_cdf(2.5 / 3))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("id,g,a,y\np,x,a1,1\np,x,a2,2\nq,z,a1,3\nq,z,a2,5\n", {}),
        ("id,g,a,y\np,x,a1,1\np,x,a2,2\n", {"group": "g", "levels": ["g=x,z"], "value": "y"}),
        ("id,g,a1,a2\np,x,1,2\nq,z,3,5\n", {"condition": "a"}),
    ],
)
def test_an_anova_tells_factors_within_from_factors_between(tmp_path, text, options):
    study, reading = proposed(tmp_path, "anova", text, **options)
    assert "condition: [a]\n" in study and "group: [g]\n" in study and '"a:g"' in study
    assert reading.scores[0].cells == (1, 2) and reading.group == "x"


def test_init_neither_overwrites_nor_invents(tmp_path):
    sample = tmp_path / "s1.csv"
    sample.write_text("id,cond,score\na,x,1\na,x,2\n")
    with pytest.raises(UsageError, match="Give --condition"):
        init(tmp_path / "s.yaml", sample=sample, yes=True)
    with pytest.raises(UsageError, match="Did you mean 'score'"):
        init(tmp_path / "s.yaml", sample=sample, value="scor", yes=True)
    with pytest.raises(UsageError, match="--sample"):
        init(sample, force=True, yes=True)
    init(tmp_path / "s.yaml", yes=True)
    with pytest.raises(UsageError, match="exists"):
        init(tmp_path / "s.yaml", yes=True)


def test_a_one_sided_template_never_guesses_its_direction(tmp_path):
    (sample := tmp_path / "s1.csv").write_text("type,look\nexpected,4\nunexpected,7\n")
    arguments = tmp_path / "study.yaml", "looking-time", sample
    with pytest.raises(UsageError, match="where A is expected to draw longer looks"):
        init(*arguments, yes=True)
    with pytest.raises(UsageError, match="no condition 'unexpcted'"):
        init(*arguments, contrast="unexpcted,expected", yes=True)
    init(*arguments, contrast="Unexpected,expected", yes=True)
    study = load_study(arguments[0])
    assert study.plan.analyses[0].contrast == ("Unexpected", "expected")
    assert study.study == tmp_path.name


def test_a_t_test_of_words_is_not_written(tmp_path):
    (sample := tmp_path / "s1.csv").write_text("id,group,choice\na,x,helper\nb,y,hinderer\n")
    with pytest.raises(UsageError, match="choice holds words"):
        init(tmp_path / "s.yaml", "two-groups", sample, value="choice", yes=True)
    assert not (tmp_path / "s.yaml").exists()


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_in_a_terminal_init_asks_until_the_answer_fits(tmp_path):
    (tmp_path / "s1.csv").write_text("id,cond,score\na,x,1\na,y,2\n")
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"\ns1.csv\n\nscor\nscore\n\ny, x\n")
    command = [sys.executable, "-m", "monitor", "init"]
    done = subprocess.run(command, stdin=terminal, cwd=tmp_path, capture_output=True, timeout=60)
    os.close(keyboard)
    os.close(terminal)
    assert b"Did you mean" in done.stdout
    assert load_study(tmp_path / "study.yaml").plan.analyses[0].contrast == ("y", "x")


WIDE = "id,age,con_low,inc_low,con_high,inc_high\na,19,500,560,520,610\nb,23,510,570,530,600\n"


@pytest.mark.parametrize("options", [{"value": "inc_low,con_low"}, {"contrast": "inc_low,con_low"}])
def test_reaction_times_may_come_in_a_wide_sheet(tmp_path, options):
    assert proposed(tmp_path, "reaction-times", WIDE, **options)[1].scores[0].value == 60


def test_d_prime_may_come_from_a_column_for_each_trial(tmp_path):
    text = "id,old_1,old_2,new_1,new_2\na,1,1,0,0\nb,0,0,1,1\n"
    reading = proposed(tmp_path, "signal-detection", text, contrast="old,new")[1]
    assert reading.scores[0].value == pytest.approx(2 * NormalDist().inv_cdf(2.5 / 3))


@pytest.mark.parametrize(
    ("template", "value", "fitting"),
    [
        ("signal-detection", None, "t-test"),
        ("signal-detection", "con_low,inc_low", "t-test"),
        ("two-groups", "con_low,inc_low", "t-test"),
        ("choices", "con_low,inc_low", "t-test"),
        ("reaction-times", "con_low", "two-groups"),
    ],
)
def test_a_template_that_cannot_take_a_wide_sheet_names_another(tmp_path, template, value, fitting):
    with pytest.raises(UsageError, match=f"--template {fitting}"):
        proposed(tmp_path, template, WIDE, value=value)


def test_several_columns_of_conditions_give_cells_and_a_pointer_to_score(tmp_path, capsys):
    text = "id,match,load,rt\np,,,\np,con,lo,500\np,inc,lo,560\np,con,hi,520\np,inc,hi,610\n"
    options = {"condition": "match,load", "contrast": "inc_hi,con_hi"}
    assert proposed(tmp_path, "reaction-times", text, **options)[1].scores[0].value == 90
    assert 'score: "(con_hi - con_lo) - (inc_hi - inc_lo)"' in capsys.readouterr().out
    init(tmp_path / "bare.yaml", condition="match,load", yes=True)


def test_several_columns_of_groups_give_cells(tmp_path):
    text = "id,age,sex,score\na,old,f,1\nb,young,f,2\nc,old,m,3\n"
    options = {"condition": "age,sex", "contrast": "old_f,young_f"}
    assert proposed(tmp_path, "two-groups", text, **options)[1].group == "old_f"


def test_a_word_that_a_wide_sheets_columns_share_is_no_factor(tmp_path):
    study, reading = proposed(tmp_path, "anova", WIDE, value="con_low,inc_low")
    assert "levels: {A: [con, inc]}" in study and reading.scores[0].cells == (500, 560)
