"""`seqmon check`."""

import re
from copy import deepcopy

import yaml
from typer.testing import CliRunner

from monitor.cli.main import build_app
from tests.support.lab import HEADER, STUDY, Lab, rows


def check(root, files=None, analysis=None, options=(), **data):
    study = {
        **STUDY,
        "analysis": analysis or STUDY["analysis"],
        "state": str(root / "state"),
        "data": STUDY["data"] | data,
    }
    (root / "toy.yaml").write_text(yaml.safe_dump(study), encoding="utf-8")
    for name, text in (files or {}).items():
        (root / "in").mkdir(exist_ok=True)
        (root / "in" / name).write_text(text, encoding="utf-8")
    before = set(root.rglob("*"))
    result = CliRunner().invoke(
        build_app("check"), ["check", str(root / "toy.yaml"), *options], catch_exceptions=False
    )
    assert set(root.rglob("*")) == before
    return result.exit_code, result.output


def test_a_missing_folder_is_only_a_note(tmp_path):
    status, text = check(tmp_path)
    assert status == 0 and "“new” minus “old”" in text and "does not exist yet" in text


def test_a_misspelt_label_is_seen_and_no_score_is(tmp_path):
    status, text = check(tmp_path, {"a.csv": HEADER + rows("p1", 3.217) + "p1,nwe\u202e,5\n"})
    assert status == 0 and "'nwe\\u202e' (1 row)" in text and "kept: 2" in text
    assert ".217" not in text


def test_whatever_the_daemon_would_hold_fails_the_check(tmp_path):
    files = {"a.csv": HEADER + rows("p1", 1), "b.csv": HEADER + rows("p1", 2), "c.csv": "id,tpye\n"}
    status, text = check(tmp_path, files)
    assert status == 1 and "different files: a.csv, b.csv" in text and "c.csv held: " in text


def test_reused_ids_point_to_file_names_and_commands_can_be_pasted(tmp_path):
    files = {f"s{n}.csv": HEADER + rows(f"child {n % 3}", n) for n in range(6)}
    _, text = check(tmp_path, files)
    assert ' "child 1" --file' in text and "{filename:" in text


def test_an_edit_of_a_locked_plan_is_shown_as_not_in_force(tmp_path):
    lab = Lab(tmp_path, stopping={"max_n": 8})
    lab.register()
    lab.desk.ledger.close()
    _, text = check(tmp_path, exclude=["pilot*"])
    assert "only after `seqmon amend " in text
    assert (
        " --reason TEXT`:\n  data.exclude: not set to [pilot*]\n  stopping.max_n: 8 to 10\n"
    ) in text


def test_the_roster_is_joined(tmp_path):
    files = {"a.csv": HEADER + rows("p1", 1) + rows("p2", 2), "r.csv": "id,why\np1,fussy\n"}
    status, text = check(tmp_path, files, roster={"file": "r.csv", "id": "id", "exclude": "why"})
    assert status == 0 and "p1 excluded: Roster: fussy" in text and "p2 waiting" in text
    assert check(tmp_path, {"r.csv": "who\np1\n"}, roster={"file": "r.csv", "id": "id"})[0] == 1


def test_a_roster_of_statuses_is_described_by_its_words(tmp_path):
    roster = {"file": "r.csv", "id": "id", "exclude": "Status", "include": ["APPROVED", "ACTIVE"]}
    text = check(tmp_path, roster=roster | {"ready": {"column": "Status", "values": "APPROVED"}})[1]
    assert "an entry under “Status” other than “APPROVED” or “ACTIVE”" in text
    assert "only once marked “APPROVED” under “Status”" in text


def test_a_roster_outside_the_folder_is_pointed_out(tmp_path):
    (tmp_path / "r.csv").write_text("id\np1\n", encoding="utf-8")
    roster = {"file": "r.csv", "id": "id"}
    text = check(tmp_path, {"a.csv": HEADER + rows("p1", 1)}, roster=roster)[1]
    assert "The roster r.csv is not in" in text
    assert "is not in" not in check(tmp_path, {"R.csv": "id\np1\n"}, roster=roster)[1]


def test_each_step_is_counted_and_no_outlier_is_named(tmp_path):
    trials = "".join(
        f"p{n},{c},{x}\n" for n in range(5) for c in ("new", "old") for x in (5, 6, 40)
    )
    files = {"a.csv": HEADER + trials + "slow,new,900\nslow,old,800\nodd,new,90\nodd,old,1\n"}
    analysis = STUDY["analysis"] | {"outliers": {"sd": 1}}
    data = {"trim": {"sd": 1}, "require": {"quick": "mean(time) < 99"}}
    status, text = check(tmp_path, files, analysis, **data)
    assert status == 0 and "dropped by trim: 10, trials left: 24" in text
    assert "slow excluded: Does not meet: quick." in text and text.count("odd") == 1
    assert re.search("excluded for not meeting “quick” +1\n", text)


def test_a_condition_that_nobody_has_fails_with_the_nearest_label(tmp_path):
    files = {"a.csv": HEADER + "p1,new,1\np1,olde,2\n"}
    status, text = check(tmp_path, files)
    assert status == 1 and "condition 'old'. Did you mean 'olde'?" in text


def test_another_experiments_rows_make_no_excluded_participants(tmp_path):
    files = {
        "a.csv": "id,type,time,exp\n"
        + "".join(f"p{n},{c},{n},{n % 2}\n" for n in range(4) for c in ("new", "old"))
    }
    _, text = check(tmp_path, files, keep={"exp": 1})
    assert "2 participants (2 included)" in text and "none of their rows: p0, p2" in text


def test_a_script_is_tried_only_when_allowed_and_its_answer_is_not_shown(tmp_path):
    files, script = {"a.csv": HEADER + rows("p1", 1) + rows("p2", 2)}, tmp_path / "model.py"
    analysis = {"test": "script", "script": "model.py"}
    script.write_text("raise SystemExit(3)", encoding="utf-8")
    status, text = check(tmp_path, files, analysis)
    assert status == 0 and "Add --allow-scripts" in text
    status, text = check(tmp_path, files, analysis, ["--allow-scripts"])
    assert status == 1 and "tried on 2 participants and failed" in text
    answer = "import sys, pathlib; pathlib.Path(sys.argv[2]).write_text('{\"bf10\": 7.654}')"
    script.write_text(answer, encoding="utf-8")
    status, text = check(tmp_path, files, analysis, ["--allow-scripts"])
    assert status == 0 and "proper answer" in text and "7.65" not in text


def test_each_analysis_has_its_exclusions_in_the_one_column_of_counts(tmp_path):
    strict = {"name": "strict", "data": {"require": {"very quick": "mean(time) < 11"}}}
    analyses = [deepcopy(STUDY["analysis"]) | {"name": "usual"}, STUDY["analysis"] | strict]
    files = {"a.csv": HEADER + "".join(rows(f"p{n}", n) for n in (1, 3, 4, 500))}
    text = check(tmp_path, files, analyses, require={"quick": "mean(time) < 99"})[1]
    table = text[text.index("All files together") :].partition("\n\n")[0].splitlines()
    assert [" ".join(line.split()) for line in table[-2:]] == [
        "participants excluded for not meeting “quick” 1",
        "strict: further participants excluded for not meeting “very quick” 2",
    ]
    assert len(set(map(len, table))) == 1
