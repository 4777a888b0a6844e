"""What `status` and messages say when a look waits, testing is over, or something is held."""

import shlex
import sys
import time
from dataclasses import replace
from datetime import date, timedelta
from unittest.mock import patch

import pytest

from monitor.cli.main import main
from monitor.daemon.presence import DaemonStatus
from monitor.output.commands import quoted
from monitor.output.terminal import render
from monitor.output.view import Viewer
from tests.support.lab import Lab, rows
from tests.support.reports import DESIGNS, text, view

ROSTER = {"roster": {"file": "log.tsv", "id": "id"}}


def status(lab):
    return " ".join(" ".join(render(view(lab))).split())


def with_a_waiting_look(root, **changes):
    lab = Lab(root, **changes)
    lab.write("a.csv", rows("child 1", 1))
    lab.add(-1, 2)
    lab.write("a.csv", rows("child 1", 3))
    lab.add(0.5, start=3)
    return lab


def test_a_waiting_look_leads_the_status_and_makes_one_message(tmp_path):
    lab = with_a_waiting_look(tmp_path)
    assert render(view(lab))[1].startswith("LOOK WAITING") and status(lab).count("held child") == 1
    (letter,) = lab.letters
    assert "look at n = 4 is WAITING" in letter.title
    assert letter.body.count("child 1 (held)") == 1 and "seqmon accept" in letter.body


def test_under_the_app_a_message_points_to_the_page_and_has_no_command(tmp_path):
    lab, page = Lab(tmp_path), "http://127.0.0.1:8765/studies/toy/"
    lab.desk.file = replace(lab.desk.file, page=page)
    lab.add(2, 2.1, 1.9)
    lab.add(2.2, 2.3, 2.4, 2)
    for id in ("p1", "p2", "p3"):
        lab.accept(id, "recoded")
    assert [letter.topic for letter in lab.letters][-1] == "stop" and "`seqmon" not in lab.told
    assert all(f"Open the study's page: {page}" in letter.body for letter in lab.letters)


def test_the_command_that_status_shows_settles_the_wait_from_anywhere(tmp_path, monkeypatch):
    lab = with_a_waiting_look(tmp_path)
    seen = Viewer(lab.desk.file, lab.desk.state, state_dir=lab.root / "state").study()
    monkeypatch.chdir(lab.folder)
    monkeypatch.setattr(sys, "argv", shlex.split(seen.wait.concerns[0].ways[0].line))
    with pytest.raises(SystemExit) as end:
        main()
    lab.desk.refresh()
    assert not end.value.code and lab.scan()["wait"] is None and lab.looks == [4]


@pytest.mark.parametrize(
    ("word", "shown"),
    [("p1", "p1"), ("child 1", '"child 1"'), ("O'Neil", '"O\'Neil"'), ("a&b", '"a&b"')],
)
def test_arguments_are_quoted_as_cmd_and_unix_shells_both_understand(word, shown):
    assert quoted(word) == shown and shlex.split(shown) == [word]


def test_many_holds_with_one_cause_are_explained_once(tmp_path):
    lab = Lab(tmp_path, stopping={"min_n": 9})
    lab.add(*range(1, 7))
    lab.add(*range(2, 8))
    (letter,) = lab.letters
    assert letter.body.count("scores changed") == 1 and "p2, p3, p4, p5, p6" in letter.body
    assert "--all-changed" in status(lab)


def test_the_booked_take_one_line_and_are_not_booked_again(tmp_path):
    lab = Lab(tmp_path, data=ROSTER, stopping={"min_n": 30, "max_n": 40})
    lab.write("log.tsv", "".join(f"p{i}\tx\n" for i in range(1, 27)), "id\tnote\n")
    lab.add(1, 2)
    assert "Book next 4 more (24 booked or waiting)" in status(lab)
    assert "booked p3, p4, p5, p6, p7, p8 and 18 more" in status(lab)
    assert lab.status()["to_book"][0]["missing"] == 28 and not lab.status()["attention"]


def test_an_empty_group_and_an_automatic_exclusion_are_said(tmp_path):
    design = DESIGNS["two-sample"]
    data = design["data"] | {"min_trials": 2}
    lab = Lab(tmp_path, data=data, analysis=design["analysis"], stopping={"unit": "total"})
    lines = "x,new,3,a\nx,old,1,a\n" * 2 + "y,new,3,a\ny,old,2,a\n"
    lab.write("all.csv", lines, "id,type,time,group\n")
    lab.scan()
    assert "1 in group a; nobody in group b" in status(lab)
    assert "excluded y: too few usable trials" in status(lab)


def test_a_maximum_reached_while_the_look_waits_tells_everyone_to_stop_testing(tmp_path):
    blind = [{"name": "testers", "url": "json://127.0.0.1:9/never-sent", "blind": True}]
    lab = with_a_waiting_look(tmp_path, stopping={"max_n": 4}, notify=blind)
    assert render(view(lab))[1].startswith("STOP TESTING")
    assert [letter.title for letter in lab.letters] == ["STOP toy: the maximum is reached (n = 4)"]
    lab.exclude("p1", "fussy")
    assert "Continue testing after all" in lab.letters[-1].body
    assert render(view(lab))[1].startswith("KEEP TESTING")


def test_after_the_deadline_everyone_is_told_and_the_write_up_says_how_it_ended(tmp_path):
    lab = Lab(tmp_path, stopping={"deadline": date.today().isoformat()})
    lab.write("typo.csv", "typo,new,1O\ntypo,old,10\n")
    lab.add(1, -1, 2, -0.5, 0.7)
    with patch("time.time", return_value=time.time() + 2 * 86400):
        lab.scan()
        assert render(view(lab))[1].startswith("STOP TESTING: the deadline has passed")
        assert "STOP toy: the deadline has passed" in [letter.title for letter in lab.letters]
        lab.exclude("typo", "unreadable")
        lab.scan()
    assert render(view(lab))[1] == "STOP at n = 5: deadline reached"
    assert "reached its deadline at n = 5 without meeting its evidence rule" in text(lab)


def test_a_look_that_a_script_owes_is_shown_as_due_or_being_computed(tmp_path):
    (tmp_path / "model.py").write_text("pass", encoding="utf-8")
    script = dict.fromkeys(["contrast", "alternative", "prior"]) | {"test": "script"}
    lab = Lab(tmp_path, analysis=script | {"script": "model.py"}, data={"condition": None})
    lab.add(1, 2, 3, 4)
    assert "the look at n = 4 is due" in status(lab) and "--allow-scripts" in status(lab)
    busy = DaemonStatus(running=True, last_scan=None, computing=True)
    assert "n = 4 is being computed" in "".join(render(view(lab), daemon=busy))
    assert "interim" in text(lab)


def test_a_deadline_is_shown_and_everyone_is_reminded(tmp_path):
    last = date.today() + timedelta(days=3)
    lab = Lab(tmp_path, stopping={"deadline": last.isoformat()})
    lab.add(1)
    said = f"last day of testing is {last.day} {last:%B %Y}"
    assert said in status(lab) and said in lab.letters[0].body
