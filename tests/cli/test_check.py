"""`seqmon check`."""

import yaml
from typer.testing import CliRunner

from monitor.cli.main import build_app
from tests.support.lab import HEADER, STUDY, Lab, rows


def check(root, files=None, **data):
    study = {**STUDY, "state": str(root / "state"), "data": STUDY["data"] | data}
    (root / "toy.yaml").write_text(yaml.safe_dump(study), encoding="utf-8")
    for name, text in (files or {}).items():
        (root / "in").mkdir(exist_ok=True)
        (root / "in" / name).write_text(text, encoding="utf-8")
    before = set(root.rglob("*"))
    result = CliRunner().invoke(
        build_app("check"), ["check", str(root / "toy.yaml")], catch_exceptions=False
    )
    assert set(root.rglob("*")) == before
    return result.exit_code, result.output


def test_a_missing_folder_is_only_a_note(tmp_path):
    status, text = check(tmp_path)
    assert status == 0 and "“new” minus “old”" in text and "does not exist yet" in text


def test_a_misspelt_label_is_seen_and_no_score_is(tmp_path):
    status, text = check(tmp_path, {"a.csv": HEADER + rows("p1", 3.217) + "p1,nwe\u202e,5\n"})
    assert status == 0 and "'nwe\\u202e' (1 row)" in text and "kept: 2" in text
    assert "217" not in text


def test_whatever_the_daemon_would_hold_fails_the_check(tmp_path):
    files = {"a.csv": HEADER + rows("p1", 1), "b.csv": HEADER + rows("p1", 2), "c.csv": "id,tpye\n"}
    status, text = check(tmp_path, files)
    assert status == 1 and "different files: a.csv, b.csv" in text and "c.csv\n  held" in text


def test_reused_ids_point_to_file_names_and_commands_can_be_pasted(tmp_path):
    files = {f"s{n}.csv": HEADER + rows(f"child {n % 3}", n) for n in range(6)}
    _, text = check(tmp_path, files)
    assert 'accept toy.yaml "child 1" --file PATH' in text and "{filename:" in text


def test_an_edit_of_a_locked_plan_is_shown_as_not_in_force(tmp_path):
    lab = Lab(tmp_path, stopping={"max_n": 8})
    lab.register()
    lab.desk.ledger.close()
    _, text = check(tmp_path, exclude=["pilot*"])
    assert (
        "only after `seqmon amend toy.yaml --reason TEXT`:\n"
        "  data.exclude: not set to [pilot*]\n  stopping.max_n: 8 to 10\n"
    ) in text


def test_the_roster_is_joined(tmp_path):
    files = {"a.csv": HEADER + rows("p1", 1) + rows("p2", 2), "r.csv": "id,why\np1,fussy\n"}
    status, text = check(tmp_path, files, roster={"file": "r.csv", "id": "id", "exclude": "why"})
    assert status == 0 and "p1 excluded: Roster: fussy" in text and "p2 waiting" in text
    assert check(tmp_path, {"r.csv": "who\np1\n"}, roster={"file": "r.csv", "id": "id"})[0] == 1
