"""Who was left out, of which analysis and why, and what became of them."""

import csv
import io
import zipfile
from copy import deepcopy
from unittest.mock import patch

import pytest

from monitor.output.terminal import render
from monitor.output.view.flow import trials_of
from monitor.output.view.write_up import write_up
from monitor.record.audit.archive import export, verify_archive
from monitor.score.reading import Reading
from tests.support.lab import STUDY, Lab, rows
from tests.support.records import verified
from tests.support.reports import check_write_up, report, text, view

FULL_TERM = {
    "roster": {"file": "log.tsv", "id": "id", "exclude": "why"},
    "require": {"full term": "weeks >= 37"},
}
PRETERM = "excluded for not meeting “full term”"
WEAK = 1, -1, 2, -0.5, 0.7


def log(lab, **weeks):
    lines = (f"p{i}\t\t{weeks.get(f'p{i}', 40)}\n" for i in range(1, 6))
    lab.write("log.tsv", "".join(lines), "id\twhy\tweeks\n")
    lab.scan(1)


def standings(lab):
    found = (e for e in write_up(lab.desk).history if e.kind == "standing_changed")
    return [(e.participant, e.changes[0].before, e.changes[0].after) for e in found]


def exported(lab, name, *, ids=False):
    export(lab.desk.ledger, path := lab.root / "a.zip", ids=ids, raw=False)
    verify_archive(path)
    with zipfile.ZipFile(path) as archive:
        return list(csv.DictReader(io.StringIO(archive.read(name).decode("utf-8-sig"))))


def with_p2_preterm(root):
    lab = Lab(root, data=FULL_TERM)
    log(lab, p2=33)
    lab.add(*WEAK)
    return lab


def test_a_roster_edit_that_lets_someone_count_is_in_every_history(tmp_path):
    lab = with_p2_preterm(tmp_path)
    log(lab)
    assert (
        "after the look at n = 4, with four participants counted and when the evidence could be "
        f"seen, an edit of the participant log took one participant from being {PRETERM} to being "
        "counted."
    ) in text(lab)
    assert f"standing from {PRETERM} to counted" in report(lab)
    told = [(x["changed"], x["before"], x["after"]) for x in exported(lab, "history.csv")[1:]]
    assert told == [("standing", PRETERM, "counted"), ("an edit of the participant log", "", "")]
    check_write_up(lab)


def test_an_archive_of_format_2_verifies_without_those_entries(tmp_path):
    lab = with_p2_preterm(tmp_path)
    log(lab)
    with patch("monitor.record.audit.archive.FORMAT", 2):
        export(lab.desk.ledger, tmp_path / "old.zip", ids=False, raw=False)
    verify_archive(tmp_path / "old.zip")
    with zipfile.ZipFile(tmp_path / "old.zip") as archive:
        assert b"standing" not in archive.read("history.csv")


def test_each_turn_after_an_exclusion_is_told(tmp_path):
    lab = with_p2_preterm(tmp_path)
    for weeks in ({"p2": 34}, {"p2": ""}, {"p1": 30}, {}):
        log(lab, **weeks)
    assert standings(lab) == [
        ("p2", PRETERM, "held"),
        ("p2", "held", "counted"),
        ("p1", PRETERM, "counted"),
    ]


def test_a_corrected_file_that_lets_someone_count_is_told_and_a_filled_template_is_not(tmp_path):
    lab = Lab(tmp_path)
    lab.write("p6.csv", "p6,new,11\np6,old,NA\n")
    lab.write("p7.csv", "p7,new,\np7,old,\n")
    lab.add(*WEAK)
    lab.add(0.3, -0.2, start=6)
    assert lab.n == 7
    assert standings(lab) == [("p6", "excluded for too few usable trials", "counted")]
    assert "a change to the data files took one participant" in text(lab)


@pytest.mark.parametrize(
    ("weeks", "told"), [(39, []), (30, [("p1", "excluded by a decision", PRETERM)])]
)
def test_undoing_an_exclusion_says_if_an_edit_meanwhile_keeps_them_out(tmp_path, weeks, told):
    lab = with_p2_preterm(tmp_path)
    lab.exclude("p1", "fussy")
    log(lab, p1=weeks, p2=33)
    lab.include("p1", "not fussy")
    assert standings(lab) == told


def test_a_cell_that_changed_during_an_exclusion_is_told(tmp_path):
    lab = Lab(tmp_path, data={"roster": {"file": "log.tsv", "id": "id", "cell": "list"}})
    lab.write("log.tsv", "p1\tA\n", "id\tlist\n")
    lab.add(1)
    lab.exclude("p1", "fussy")
    lab.write("log.tsv", "p1\tB\n", "id\tlist\n")
    lab.scan()
    lab.include("p1", "not fussy")
    assert write_up(lab.desk).history[-1].changes[0][:3] == ("cell", "A", "B")


def test_an_amended_rule_is_not_taken_for_an_edit(tmp_path):
    lab = with_p2_preterm(tmp_path)
    log(lab, p2=34)
    lab.edit(data={"require": {"full term": "weeks >= 32"}})
    lab.amend("too strict")
    lab.scan()
    assert lab.n == 5 and standings(lab) == []


def two_analyses(**second):
    return [
        deepcopy(STUDY["analysis"]) | {"name": "usual"},
        STUDY["analysis"] | {"name": "strict"} | second,
    ]


def with_a_strict_analysis(root, **changes):
    own = {"require": {"quick": "mean(time) < 10.9"}, "min_trials": 2}
    lab = Lab(root, analysis=two_analyses(data=own), **changes)
    for number, (difference, pairs) in enumerate([(1, 2), (-1, 2), (2, 2), (-0.5, 1), (3, 1)], 1):
        lab.write(f"p{number}.csv", rows(f"p{number}", difference, pairs))
    lab.scan()
    return lab


STRICT = (
    "The analysis “strict” excluded three of the five participants who counted (not meeting "
    "“quick”, n = 2; too few usable trials, n = 1)."
)


def test_a_reported_only_analysis_has_its_exclusions_by_reason(tmp_path):
    lab = with_a_strict_analysis(tmp_path, blind=True)
    assert STRICT in text(lab) and "− 2 excluded: not meeting “quick”" in report(lab)
    lab.unblind("interim")
    assert "two participants analysed, after three exclusions from this analysis, gave" in text(lab)
    why = {
        (x["participant"], x["analysis"]): x["excluded_for"] for x in exported(lab, "scores.csv")
    }
    assert {who: reason for who, reason in why.items() if reason} == {
        ("anon-3", "strict"): "not meeting “quick”",
        ("anon-4", "strict"): "too few usable trials",
        ("anon-5", "strict"): "not meeting “quick”",
    }


@pytest.mark.parametrize("ids", [True, False])
def test_an_analysis_may_exclude_by_the_roster(tmp_path, ids):
    analyses = two_analyses(data={"require": FULL_TERM["require"]})
    lab = Lab(tmp_path, data={"roster": FULL_TERM["roster"]}, analysis=analyses)
    log(lab, p2=33, p3="")
    lab.add(*WEAK)
    assert [x["excluded_for"] for x in exported(lab, "scores.csv", ids=ids)][1::2] == [
        *("", "not meeting “full term”", "lacking an entry that the analysis needs", "", "")
    ]


def test_scores_accepted_without_such_reasons_stand_and_get_them_when_read_anew(tmp_path):
    with patch.object(Reading, "leave_out"), patch("monitor.study.files.READER", 2):
        lab = with_a_strict_analysis(tmp_path)
    assert "who counted (having no score, n = 3)" in text(lab)
    lab.restart()
    lab.scan()
    assert STRICT in text(lab) and not lab.status()["attention"]
    assert verified(lab).scores == 5


def test_status_and_report_name_the_same_outliers_in_each_analysis(tmp_path):
    analyses = two_analyses(outliers={"mad": 3, "of": "count()"})
    analyses[0]["outliers"] = {"mad": 3}
    stopping = {"min_n": 6, "step": 4}
    lab = Lab(tmp_path, analysis=analyses, stopping=stopping, blind=True)
    for number, difference in enumerate([1, -1, 0.5, -0.5, 0.2, 40, -9], 1):
        lab.write(
            f"p{number}.csv", rows(f"p{number}", difference, [20, 2, 3, 2, 3, 4, 4][number - 1])
        )
    lab.scan()
    assert "utl" not in "".join(render(view(lab), everyone=True))
    assert "utlying" not in report(lab)
    assert not any(each["outliers"] for each in lab.status()["current"]["analyses"])
    lab.unblind("interim")
    said = render(view(lab), everyone=True, width=200)
    named = [line.rpartition("outlying: ")[2] for line in said if "outlying" in line]
    assert named == ["p6", "p1", "p6, p7", "p1"]
    assert [line.split()[0] for line in said if line.endswith("outlier")] == ["p6", "p7"]
    page = report(lab)
    assert "Left out as outlying: p6, p7." in page and "Left out as outlying: p1." in page
    assert "Outlying in strict: p1" in page


def test_rows_of_another_condition_are_not_said_to_lack_a_value(tmp_path):
    lab = Lab(tmp_path)
    lab.write("p1.csv", "p1,filler,3\n" + rows("p1", 1, 2))
    lab.scan()
    trials = trials_of(lab.desk.state, lab.desk.state.order)
    assert trials == (4, [(1, "the condition is not in the analysis")])


def test_rows_without_a_value_are_among_the_trials_left_out(tmp_path):
    lab = Lab(tmp_path, data={"drop": {"time": {"above": 50}}})
    lab.write("p1.csv", "p1,old,99\np1,,\np1,old,NA\n" + rows("p1", 1, 2) + "p1,new,\n")
    lab.scan()
    assert (
        "four usable trials; we left out one row where “time” was above 50 and two rows where "
        "there was no value to analyse."
    ) in text(lab)
