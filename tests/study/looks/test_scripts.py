"""Looks by the lab's script: the record's side. The runs are given, and no process is started."""

import csv
import io
import json

import pytest

from monitor.errors import SeqmonError
from monitor.record.audit.archive import export, verify_archive
from monitor.record.audit.verify import verify_record
from monitor.stats.script_run import ScriptRun
from tests.support.lab import Lab, rows
from tests.support.records import command, kinds

SCRIPT = {"test": "script", "script": "model.py", "columns": ["type"]}
SCRIPT |= dict.fromkeys(("contrast", "alternative", "prior"))
CRASH = ScriptRun(None, "model.py ended with an error.")


def run(job, noise=0.0):
    """A tenth of the sum of everyone's differences is ln BF10."""
    trials = list(csv.DictReader(io.StringIO(job.table.decode())))
    total = sum(float(trial["value"]) - 10 for trial in trials)
    return ScriptRun(json.dumps({"ln_bf10": total / 10 + noise}).encode(), None, "", "Python 3.0")


def finish(lab, job):
    return lab.desk.finish_job(job, [run(script) for script in job.scripts])


def work(lab):
    while job := lab.desk.due_job():
        finish(lab, job)


@pytest.fixture
def lab(tmp_path):
    (tmp_path / "model.py").write_bytes(b"# first\n")
    return Lab(tmp_path, analysis=SCRIPT, stopping={"max_n": 6})


def test_looks_are_computed_in_order_and_a_restart_loses_none(lab):
    lab.add(1, 2, 3, 4, 9, 1)
    first = lab.desk.due_job()
    lab.restart()
    lab.scan()
    assert lab.looks == [] and lab.desk.due_job() == first
    work(lab)
    state = lab.desk.state
    assert [(look.n, *look.ln_bf10) for look in state.looks] == [(4, 1.0), (5, 1.9)]
    assert (state.stops[0].outcome, state.looks[0].interpreters) == ("h1", ["Python 3.0"])
    assert kinds(lab, "look")[0].answers == ['{"ln_bf10": 1.0}']


def test_the_stored_script_runs_until_an_edit_is_amended(lab):
    lab.add(1, 2, 3, 4)
    (lab.root / "model.py").write_bytes(b"# second\n")
    lab.restart()
    lab.scan()
    old = lab.desk.due_job()
    assert old.scripts[0].source == b"# first\n"
    lab.amend("a convergence fix")
    assert not finish(lab, old) and lab.desk.due_job().scripts[0].source == b"# second\n"


def test_mending_the_script_skips_no_look(lab):
    lab.add(1, 1, 1, 1, 1, 1)
    lab.desk.finish_job(lab.desk.due_job(), [CRASH])
    (lab.root / "model.py").write_bytes(b"# mended\n")
    lab.restart()
    lab.amend("it crashed")
    work(lab)
    assert lab.looks == [4, 5, 6] and verify_record(lab.desk.ledger).looks.not_rerun == [4, 5, 6]


def test_a_result_is_dropped_if_its_members_changed_meanwhile(lab):
    lab.add(30, 2, 3, 4, 1)
    job = lab.desk.due_job()
    lab.exclude("p1", "fussy")
    finish(lab, job)
    assert lab.looks == []
    work(lab)
    assert [look.ln_bf10 for look in lab.desk.state.looks] == [[1.0]]


def test_a_result_is_kept_while_a_question_comes_and_goes(lab):
    lab.add(1, 2, 3, 4)
    job = lab.desk.due_job()
    lab.write("p1.csv", rows("p1", 7))
    lab.scan()
    finish(lab, job)
    assert lab.looks == [] and lab.desk.due_job() is None
    lab.add(1)
    assert lab.looks == [4]


def test_a_job_does_not_depend_on_a_review_or_a_file_that_is_being_saved(lab):
    lab.add(1, 2, 3, 4)
    job = lab.desk.due_job()
    lab.restart()
    assert lab.desk.due_job() == job
    lab.desk.review(lab.now, [("", "p1.csv")])
    assert lab.desk.due_job() == job and not finish(lab, job) and lab.desk.due_job() is None
    lab.desk.review(lab.now)
    assert lab.looks == [4]


@pytest.mark.parametrize("failed", [CRASH, ScriptRun(b'{"bf10": NA}')])
def test_a_failure_is_told_once_and_the_maximum_all_the_same(lab, failed):
    lab.add(1, 1, 1, 1, 1, 1)
    for _ in range(3):
        lab.desk.finish_job(lab.desk.due_job(), [failed])
    assert [len(kinds(lab, kind)) for kind in ("look_failed", "maximum_reached")] == [1, 1]
    assert (lab.looks, len(lab.letters)) == ([], 2)
    work(lab)
    assert (lab.looks, lab.desk.state.stops[0].outcome) == ([4, 5, 6], "max_n")


def test_an_undefined_answer_is_a_look_without_a_bayes_factor(lab):
    lab.add(1, 1, 1, 1)
    lab.desk.finish_job(lab.desk.due_job(), [ScriptRun(b'{"undefined": "singular at 0.93"}')])
    (look,) = lab.desk.state.looks
    assert look.ln_bf10 == [None] and "0.93" not in look.error


@pytest.mark.parametrize(("difference", "undercut"), [(-5, True), (6, False)])
def test_a_correction_after_the_stop_has_the_script_check_it_once(lab, difference, undercut):
    lab.add(5, 5, 5, 5)
    work(lab)
    lab.write("p1.csv", rows("p1", difference))
    lab.scan()
    lab.accept("p1", "recoded")
    assert not lab.desk.state.undercut
    work(lab)
    lab.restart()
    lab.scan()
    assert bool(lab.desk.state.undercut) is undercut and lab.desk.due_job() is None


def test_verify_reruns_it_only_if_allowed_and_tolerates_a_sampler(lab, capsys):
    lab.add(1, 2, 3, 4)
    work(lab)
    assert "script was not rerun: n = 4" in command(lab, capsys, "verify")[1]
    assert verify_record(lab.desk.ledger, run=lambda job: run(job, 0.05)).looks.recomputed == 1
    with pytest.raises(SeqmonError, match="no longer gives.*Python 3.0"):
        verify_record(lab.desk.ledger, run=lambda job: run(job, 0.5))
    with pytest.raises(SeqmonError, match="could not be rerun"):
        verify_record(lab.desk.ledger, run=lambda job: CRASH)


@pytest.mark.parametrize(("ids", "rerun"), [(True, 1), (False, 0)])
def test_an_archive_has_the_script_and_trials_only_with_ids(lab, ids, rerun):
    lab.add(1, 2, 3, 4)
    work(lab)
    export(lab.desk.ledger, lab.root / "a.zip", ids=ids, raw=False)
    assert verify_archive(lab.root / "a.zip").looks.not_rerun == [4]
    assert verify_archive(lab.root / "a.zip", run=run).looks.recomputed == rerun
