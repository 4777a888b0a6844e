"""What people are told, and what a blind reader is not."""

import json
import re

import pytest

from monitor.output.messages import log_lines
from monitor.output.terminal import render
from monitor.output.view.forecast import forecast_view
from tests.support.lab import Lab, rows
from tests.support.reports import view, viewer

URL = "json://127.0.0.1:9/never-sent"
EVERYTHING = ["stop", "look", "near_max", "held", "plan", "correction", "fault", "overrun"]
READERS = [
    {"name": "pi", "url": URL, "events": [*EVERYTHING], "near_max": 3},
    {"name": "testers", "url": URL, "events": [*EVERYTHING], "near_max": 3, "blind": True},
]
STRONG, WEAK = (2, 2.1, 1.9, 2.05), (1, -1, 2, -0.5, 0.7, -0.2, 1.2, -0.8, 0.4)
EVIDENCE = re.compile(r"BF|H0|H1|effect")


def letters(lab, name="pi", topic=None):
    return [x for x in lab.letters if x.recipient == name and topic in (None, x.topic)]


def test_a_stop_gives_decision_evidence_overrun_and_witness_in_one_letter(tmp_path):
    lab = Lab(tmp_path, notify=READERS)
    head = lab.add(*STRONG, 3, 1)["head"]
    (letter,) = letters(lab)
    assert letter.title == "STOP toy: evidence for H1, an effect (n = 4)"
    for part in ("BF10 = ", "Overrun: 2 later", "toy.yaml", head):
        assert part in letter.body


def test_a_one_sided_stop_for_h0_says_what_was_not_found(tmp_path):
    rule = {"boundaries": {"h0": "1/3", "h1": 5}}
    lab = Lab(tmp_path, analysis={"alternative": "less"}, stopping=rule)
    lab.add(*STRONG)
    assert "no effect in the predicted direction" in lab.letters[0].body


def test_a_blind_recipient_hears_no_evidence_even_after_the_stop(tmp_path):
    lab = Lab(tmp_path, notify=READERS)
    lab.add(*STRONG)
    lab.add(3, start=5)
    lab.exclude("p1", "fussy")
    lab.exclude("p2", "fussy")
    lab.exclude("p3", "fussy")
    assert [x.topic for x in letters(lab, "testers")][:3] == ["stop", "overrun", "correction"]
    assert not any(EVIDENCE.search(x.title + x.body) for x in letters(lab, "testers"))
    assert not any(EVIDENCE.search(x.blind_title + x.blind_body) for x in lab.letters)
    assert "BF10" in letters(lab, topic="overrun")[0].body
    for letter in lab.letters:
        assert letter.title.startswith("STOP" if letter.topic == "stop" else "seqmon:")


def test_a_blind_study_shows_evidence_nowhere_until_it_is_unblinded(tmp_path):
    lab = Lab(tmp_path, notify=READERS, blind=True)
    status, state = lab.add(*WEAK[:6]), lab.desk.state
    texts = [x.title + x.body for x in lab.letters] + render(view(lab), everyone=True)
    texts += log_lines(lab.desk.file, state, lab.desk.ledger.events())
    assert lab.looks == [4, 5, 6] and letters(lab, topic="look")
    assert not any(map(EVIDENCE.search, texts))
    assert set(re.findall(r'"(?:ln_bf10|t|score)": (\w+)', json.dumps(status))) == {"null"}
    assert forecast_view(viewer(lab)) is None
    lab.unblind("interim review")
    assert lab.status()["current"]["ln_bf10"] and forecast_view(viewer(lab))


def test_a_flood_of_held_files_is_one_short_letter_with_no_mentions(tmp_path):
    lab = Lab(tmp_path)
    for number in range(40):
        lab.write(f"@everyone [{number}](x).csv", f"q{number},new,oops\nq{number},old,1\n")
    lab.write("0.csv", "@channel\u202e,new,oops\n")
    lab.scan()
    (letter,) = lab.letters
    assert len(letter.title + letter.body) < 1000 and "one cause" in letter.body
    assert len(log_lines(lab.desk.file, lab.desk.state, lab.desk.events())) == 1
    assert not re.search(r"@everyone|@channel|\]\(|\u202e", letter.body)
    assert "\u202e" not in "".join(render(view(lab), everyone=True))


@pytest.mark.parametrize("batch", [1, 4])
def test_nearing_the_maximum_is_told_once(tmp_path, batch):
    lab = Lab(tmp_path, notify=READERS)
    for start in range(0, len(WEAK), batch):
        lab.add(*WEAK[start : start + batch], start=start + 1)
    assert len(letters(lab, topic="near_max")) == 1


def test_whoever_heard_the_stop_hears_of_an_extension(tmp_path):
    lab = Lab(tmp_path, notify=[{"name": "pi", "url": URL, "blind": True}])
    lab.add(*STRONG)
    lab.edit(stopping={"min_n": 8, "max_n": 20})
    lab.resume("a reviewer asked")
    assert "Continue testing" in lab.letters[-1].body
    assert lab.status()["in_force"] is None and lab.status()["stop"]["outcome"] == "h1"


def test_status_draws_the_looks_between_the_boundaries_and_says_what_waits(tmp_path):
    lab = Lab(tmp_path, data={"trials": 2}, settle_seconds=600)
    lab.write("late.csv", rows("late", 1).splitlines()[0] + "\n")
    lab.add(*WEAK[:6])
    lines = render(view(lab))
    assert lines[1] == "KEEP TESTING: n = 6, next look at 7"
    top, bottom = (next(i for i, x in enumerate(lines) if f"- {h}" in x) for h in ("H1", "H0"))
    assert "".join(lines[top + 1 : bottom]).count("o") == 3
    assert "waiting late:" in " ".join(" ".join(lines).split())


def test_a_stop_says_how_many_are_held_and_so_not_counted(tmp_path):
    lab = Lab(tmp_path)
    lab.write("typo.csv", "typo,new,1O\ntypo,old,10\n")
    lab.add(2.0, 2.2, 1.9, 2.1)
    stop = next(letter for letter in lab.letters if letter.topic == "stop")
    assert "Still held: typo." in stop.body


def test_an_edit_and_its_amendment_say_what_changed(tmp_path):
    lab = Lab(tmp_path)
    lab.add(1)
    lab.edit(stopping={"max_n": 20})
    lab.amend("more money")
    edit, amendment = (letter.body for letter in lab.letters if letter.topic == "plan")
    assert "edited (stopping.max_n: 10 to 20)" in edit
    assert "amended (stopping.max_n: 10 to 20) by" in amendment


def test_a_deleted_test_run_that_was_set_aside_needs_no_attention(tmp_path):
    lab = Lab(tmp_path)
    lab.write("test.csv", "what,is\nthis,file\n", header="")
    lab.add(1)
    lab.exclude(None, "a test run", "test.csv")
    (lab.folder / "test.csv").unlink()
    assert lab.scan()["attention"] == []
