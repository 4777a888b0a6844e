"""The manual's recipes work on files shaped like each program's, and so does redaction."""

import json
import re
from pathlib import Path

import pytest

from monitor.plan.load import load_study
from monitor.score.redact import redact
from monitor.score.roster import read_roster
from monitor.score.scoring import read_file

PAGE = (Path(__file__).parents[2] / "docs" / "lab-software.md").read_text(encoding="utf-8")
RECIPES = dict(re.findall(r"### ([\w-]+).*?```yaml\n(.*?)```", PAGE, re.DOTALL))
# program: header, a row with {c}ondition and {v}alue
SHAPES = {
    "PsychoPy": ("participant,key_resp.corr,key_resp.rt,congruent,", "p,1,{v},{c},"),
    "OpenSesame": ("correct,practice,response_time,congruity", '"1","no","{v}","{c}"'),
    "jsPsych": ("subject_id,task,correct,rt,congruency", "p,response,true,{v},{c}"),
    "E-Prime": (
        "Subject\tProcedure\tTarget.ACC\tTarget.RT\tCongruency",
        "1\tTrialProc\t1\t{v}\t{c}",
    ),
    "PyHab": ("sID,GNG,trialType,sumOnA", "p,1,{c},{v}"),
    "Habit2": (
        "SubjectID,Phase,EndType,StimLabel,TotalLook,Looks",
        "p,Test,NoLookTimeout,familiar,90\np,Test,GotLook,{c},{v},L,0,9,9",
    ),
    "PsyToolkit": ("", "block1 {c} 1 {v}"),
    "Ibex": (
        "# Columns below this comment are as follows:\n# 1. PennElementType.\n# 2. Value.\n"
        "# 3. PROLIFIC_PID.\n# 4. condition.",
        "PennController,Start,p,{c}\nScale,{v},p,{c}",
    ),
    "Tobii": ("Data properties:\n\nFixationDuration\tStimuliName\t", "{v},5\t{c}1.jpg\t"),
    "Datavyu": (
        "nFrame,time,look.ordinal,look.onset,look.offset,look.side",
        "1,0,{v},0,{v},{c}\n2,1,{v},0,{v},{c}",
    ),
    "Gorilla": (
        "Event Index,Participant Private ID,Response Type,Correct,Reaction Time,Spreadsheet: Type",
        "1,77,response,1,{v},{c}",
    ),
    "Qualtrics": (
        "PROLIFIC_PID,Finished,RecordedDate,Q_before,Q_after",
        "R{v},True,2024-01-02,{v},1",
    ),
    "Hand-kept": ("subid;looking_time;trial_type", "p;{v};{c}"),
}


def plan_of(tmp_path, data, contrast="[novel, familiar]"):
    path = tmp_path / "study.yaml"
    path.write_text(
        f"study: s\ntitle: S\nfolder: .\n{data}\n"
        f"analysis: {{test: paired, contrast: {contrast}, alternative: greater, "
        "prior: {family: cauchy, scale: 1}}\n"
        "stopping: {boundaries: {h0: 1/5, h1: 5}, min_n: 5, step: 1, max_n: 9}\n",
        encoding="utf-8",
    )
    return load_study(path).plan


@pytest.mark.parametrize("program", RECIPES)
def test_each_recipe_scores_its_programs_file(tmp_path, program):
    contrast = "[Q_before, Q_after]" if program == "Qualtrics" else "[novel, familiar]"
    plan = plan_of(tmp_path, RECIPES[program], contrast)
    header, row = SHAPES[program]
    lines = [header, row.format(c="novel", v=9), row.format(c="familiar", v=4)]
    lines += ["END OF FILE"] * (program == "Gorilla")
    names = {"Tobii": "p-Fixation-Data.tsv", "PsyToolkit": "task.data.p.txt"}
    name = names.get(program, "subject-1.csv")
    content = read_file(plan, "", name, "\n".join(lines).encode())
    assert content.readings, content.problem
    assert all(r.problem is None and r.scores[0].value > 0 for r in content.readings)


def test_a_prolific_submission_waits_for_its_review_and_a_returned_one_is_excluded(tmp_path):
    plan = plan_of(tmp_path, RECIPES["Qualtrics"], "[Q_before, Q_after]")
    export = b"Participant id,Status\na,APPROVED\nb,AWAITING REVIEW\nc,RETURNED\n"
    a, b, c = read_roster(plan, "prolific.csv", export).values()
    assert (a.exclude, a.ready, b.exclude, b.ready, c.exclude) == (
        None,
        True,
        None,
        False,
        "RETURNED",
    )


@pytest.mark.parametrize("form", ["csv", "json"])
def test_redaction_removes_one_participant_and_changes_nobody_else(tmp_path, form):
    plan = plan_of(
        tmp_path, 'data: {files: "*", participant: id, value: v, condition: c, encoding: cp1251}'
    )
    lines = [
        ["id", "c", "v", "note"],
        ["Яна", "novel", "1,234", "secret"],
        ["Яна", "familiar", "2", ""],
        ["gone", "novel", "77,5", ""],  # the only evidence that commas are decimal marks
        ["", "familiar", "77", ""],
        ["gone", "familiar", "77", ""],
        ["last", "novel", "3", ""],
        ["last", "familiar", "1", ""],
    ]
    text = "\n".join(map(";".join, lines))
    if form == "json":
        text = json.dumps([dict(zip(lines[0], line, strict=True)) for line in lines[1:]])
    path, data = f"a.{form}", text.encode("cp1251")
    rest = redact(plan, "", path, data, "GONE")
    assert not re.search(b"gone|77|secret", rest)
    before = read_file(plan, "", path, data).readings
    assert read_file(plan, "", path, rest).readings == [before[0], before[2]]


def test_redaction_keeps_the_place_of_a_row_that_is_an_id(tmp_path):
    plan = plan_of(
        tmp_path, 'data: {files: "*", participant: {row: true}, value: [novel, familiar]}'
    )
    data = b"name,novel,familiar\nAda,1,2\nBen,3,5\nCy,4,9\nDi,5,1\n"
    rest = redact(plan, "", "a.csv", redact(plan, "", "a.csv", data, "2"), "4")
    before, after = (read_file(plan, "", "a.csv", each).readings for each in (data, rest))
    assert b"Ben" not in rest and b"Di" not in rest
    assert after[::2] == before[::2] and [r.scores for r in after[1::2]] == [(None,), (None,)]
