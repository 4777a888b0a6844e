"""Settling questions on a study's page, and what an assistant may see and do there."""

import io
import re
import zipfile

import pytest

from monitor.study.commands.exclude import Exclude
from monitor.study.commands.stops import Close
from monitor.web import forms, owner
from tests.support.browser import chromium_tab
from tests.support.daemons import CLEAR, Room
from tests.support.lab import HEADER, STUDY, rows
from tests.support.pages import PASSPHRASE
from tests.support.receivers import until

HOME = "/studies/toy/"
SLIP = HEADER + "p9,new,7.1s\np9,old,31.25\n"


def decisions(room):
    found = room.ask(lambda desk: desk.state.decisions)
    return [(event.kind, event.by, event.reason) for event in found]


def standings(visitor):
    """The tags on each page that lists p1, ending on the To do tab."""
    paths = "/", HOME + "participants", HOME + "participant?id=p1", HOME
    return [re.findall(r'class="tag (\w+)"', visitor.open(path).html) for path in paths]


def test_many_are_signed_off_at_once_with_a_name_and_a_reason(tmp_path, start):
    room = Room(tmp_path, data=STUDY["data"] | {"review": True})
    room.add(1, 2, 3)
    visitor = start().assistant().await_text(HOME, "To sign off (3)")
    assert "Tick those" in visitor.press("Sign them off").text
    ticks = [value for _, value in visitor.page.boxes]
    assert "p1, p3" in visitor.press("Sign them off", question=ticks[::2]).text
    assert "Give your name and a reason" in visitor.sign(reason=" ").text
    assert "To sign off (1)" in visitor.sign().text
    until(lambda: room.counted == ["p1", "p3"])
    assert decisions(room) == [("accepted", "Ana", "Checked the video")] * 2


def test_an_exclusion_can_be_undone_and_both_are_in_the_history(tmp_path, start):
    Room(tmp_path).add(1, 2)
    visitor = start().assistant().await_text(HOME + "participants", "2 included")
    assert "1 excluded" in visitor.follow("p2").follow("Exclude").sign("<i>fussy</i>").text
    visitor.follow("Participants").follow("p2").follow("Undo the exclusion").sign("Wrong child")
    text = visitor.follow("History").text
    assert "Ana Excluded p2: <i>fussy</i>" in text and "exclusion of p2: Wrong child" in text


def test_a_reused_id_is_given_its_right_one(tmp_path, start):
    room = Room(tmp_path)
    room.add(1)
    visitor = start().assistant().await_text(HOME, "1 included")
    room.put(room.folder / "later.csv", HEADER + rows("p1", 5))
    visitor.await_text(HOME, "later.csv is another participant's")
    assert standings(visitor) == [["included"]] * 4 and "Looks wait for this" in visitor.text
    visitor.follow("later.csv is another participant's").sign(new_id="p2")
    until(lambda: room.counted == ["p1", "p2"])
    visitor.await_text(HOME, "Nothing to settle")


def test_someone_excluded_stays_so_on_every_page_when_their_id_is_reused(tmp_path, start):
    room = Room(tmp_path)
    room.add(1)
    visitor = start().assistant().await_text(HOME, "1 included")
    room.decide(Exclude(ids=("p1",), reason="fussy"))
    room.put(room.folder / "later.csv", HEADER + rows("p1", 5))
    visitor.await_text(HOME, "later.csv is another participant's")
    assert standings(visitor) == [["excluded"]] * 4


def test_a_reused_id_that_is_mended_and_renamed_leaves_nothing_behind(tmp_path, start):
    room = Room(tmp_path)
    room.add(1)
    visitor = start().assistant().await_text(HOME, "1 included")
    room.put(room.folder / "p1 again.csv", HEADER + rows("p1", 5))
    visitor.await_text(HOME, "One id in several files")
    (room.folder / "p1 again.csv").unlink()
    room.add(5, start=2)
    visitor.await_text(HOME, "2 included").await_text(HOME, "Nothing to settle")


def test_a_row_that_may_be_a_summary_is_ruled_on_by_an_assistant(tmp_path, start):
    room = Room(tmp_path)
    room.put(room.folder / "all.csv", HEADER + rows("p1", 1) + rows("p2", 3) + rows("Mean", 2))
    visitor = start().assistant().await_text(HOME, "not data")
    visitor.follow("not data").sign()
    visitor.await_text(HOME, "Nothing to settle")
    assert room.counted == ["p1", "p2"]


def test_a_decision_on_a_stale_view_is_refused(tmp_path, start):
    room = Room(tmp_path)
    room.add(1)
    visitor = start().assistant().await_text(HOME, "1 included")
    room.add(2)
    visitor.await_text(HOME, "Data that have changed").follow("use the new scores")
    versions = room.ask(lambda desk: desk.state.seq)
    room.add(30)
    until(lambda: room.ask(lambda desk: desk.state.seq) > versions)
    assert visitor.sign().status == 409 and "See how things stand now" in visitor.text
    assert decisions(room) == []


@pytest.mark.parametrize(
    ("blind", "who", "seen"),
    [(False, "assistant", False), (True, "as_owner", False), (False, "as_owner", True)],
)
def test_values_are_masked_except_the_faulty_one(tmp_path, start, blind, who, seen):
    room = Room(tmp_path, blind=blind)
    room.put(room.folder / "p9.csv", SLIP)
    room.add(4.125)
    visitor = getattr(start(), who)().await_text(HOME, "1 included")
    room.add(8.375)
    visitor.await_text(HOME, "Data that have changed")
    assert ">7.1s<" in visitor.html and "Row 2, changed" in visitor.text
    pages = visitor.html + visitor.follow("use the new scores").sign().html
    for path in ("participant?id=p1", "participant?id=p9", "participants", "history"):
        pages += visitor.open(HOME + path).html
    assert [value in pages for value in ("31.25", "14.125", "8.375")] == [seen] * 3
    assert seen or "4.12" not in pages


def test_a_value_that_slipped_into_another_column_is_masked_too(tmp_path, start):
    room = Room(tmp_path)
    room.put(room.folder / "p9.csv", HEADER + "p9,31.25\np9,old,4\np9,new,5\n")
    visitor = start().assistant().await_text(HOME, "Row 2")
    assert "31.25" not in visitor.html


def test_the_owner_s_pages_and_decisions_need_the_passphrase(tmp_path, start):
    room = Room(tmp_path)
    room.add(*CLEAR[:3])
    app = start()
    app.as_owner()
    visitor = app.assistant()
    own = ("plan", "results", "report", "paper", "preregistration", "change")
    paths = ["/new", "/computer", *(HOME + path for path in own)]
    for name in ("close", "unblind", "amend", "resume", "register"):
        paths.append(f'{HOME}decide?do=["{name}",{{}}]')
    paths.append(f'{HOME}decide?do=["erase",{{"id":"p1"}}]')
    for path in paths:
        assert visitor.open(path).status == 403 and "This is for the owner" in visitor.text
    token = dict(visitor.page.forms[-1]["values"])["csrf_token"]
    form = {"csrf_token": token, "do": forms.encode(Close()), "by": "A", "reason": "B", "sure": "1"}
    for path in ("decide", "export"):
        assert visitor.client.post(HOME + path, data=form).status_code == 403
    assert decisions(room) == []
    visitor.open(HOME + "results")
    assert "not the passphrase" in visitor.press("Sign in", passphrase="a guess").text
    assert "Write it up" in visitor.press("Sign in", passphrase=PASSPHRASE).text
    assert visitor.press("Sign out").open(HOME + "results").status == 403


def test_a_form_from_elsewhere_changes_nothing(tmp_path, start):
    room = Room(tmp_path)
    room.add(1)
    visitor = start().as_owner().await_text(HOME, "1 included")
    form = {"do": forms.encode(Exclude(ids=("p1",))), "by": "A", "reason": "B"}
    assert visitor.client.post(HOME + "decide", data=form).status_code == 400
    assert "Record this decision" in visitor.client.get(HOME + "decide", query_string=form).text
    assert decisions(room) == []


MIXED = '["exclude",{"ids":["p1"]}]&do=["erase",{"id":"p2"}]'


@pytest.mark.parametrize("text", ["7", '["run",{}]', '["accept",{"ids":5}]', "[" * 5000, MIXED])
def test_a_damaged_link_is_named_for_what_it_is(tmp_path, start, text):
    Room(tmp_path)
    assert "This link is damaged" in start().assistant().open(f"{HOME}decide?do={text}").text


def test_the_link_works_once_and_guessing_is_slowed(tmp_path, start):
    app = start()
    link = f"/owner/{app.owner.new_link()}"
    visitor = app.assistant().open(link)
    assert "at least 10" in visitor.press("Save", passphrase="short", again="short").text
    assert "differ" in visitor.press("Save", passphrase=PASSPHRASE, again="other").text
    visitor.press("Save", passphrase=PASSPHRASE, again=PASSPHRASE)
    assert "Where do the data arrive?" in visitor.text
    assert PASSPHRASE not in (tmp_path / ".private" / "owner.json").read_text(encoding="utf-8")
    stranger = app.assistant()
    assert "no longer works" in stranger.open(link).text
    stranger.open("/sign-in")
    for _ in range(5):
        stranger.press("Sign in", passphrase="a guess")
    assert "Wait a minute" in stranger.press("Sign in", passphrase=PASSPHRASE).text
    app.as_owner()
    assert visitor.open("/new").status == 403  # a new passphrase signs everyone out


def test_a_sign_in_that_runs_out_loses_no_typing(tmp_path, start, monkeypatch):
    room = Room(tmp_path)
    visitor = start().as_owner().open(HOME + "plan").follow("Close the study")
    assert "Tick the box" in visitor.sign().text
    with monkeypatch.context() as later:
        later.setattr(owner, "IDLE_MINUTES", -1)
        assert visitor.sign("The grant ended", sure="on").status == 403
    assert "STOP" in visitor.press("Sign in", passphrase=PASSPHRASE).text
    assert ("stopped", "Ana", "The grant ended") in decisions(room)
    assert "KEEP TESTING" in visitor.follow("Plan").follow("Resume the study").sign().text


def test_the_owner_unblinds_erases_and_exports(tmp_path, start):
    room = Room(tmp_path, blind=True)
    room.add(1, -1, 2, -0.5, 0.7)
    visitor = start().as_owner().await_text(HOME, "5 included")
    assert "BF10" not in visitor.follow("Results").text
    visitor.follow("Unblind").sign(sure="on")
    assert "BF10" in visitor.follow("Results").text and "BF10" not in visitor.open("/").text
    visitor.open(HOME + "participant?id=p5").follow("Erase").sign("Withdrew", sure="on")
    assert "The erasure is recorded" in visitor.text and "p5.csv" in visitor.text
    assert (
        "p5" not in visitor.open(HOME + "participants").text + visitor.open(HOME + "history").text
    )
    archive = visitor.open(HOME + "results").press("Save the archive").response.data
    assert any(name.endswith(".csv") for name in zipfile.ZipFile(io.BytesIO(archive)).namelist())
    word = visitor.open(HOME + "paper").follow("Save for Word").response.data
    assert "word/document.xml" in zipfile.ZipFile(io.BytesIO(word)).namelist()


def test_an_edit_of_the_file_is_amended_only_as_it_was_shown(tmp_path, start):
    room = Room(tmp_path)
    room.add(1)
    app = start()
    visitor = app.as_owner().await_text(HOME, "1 included")
    room.edit(stopping=STUDY["stopping"] | {"max_n": 12})
    visitor.await_text(HOME + "plan", "max_n: 10 to 12").follow("Amend the plan")
    room.edit(stopping=STUDY["stopping"] | {"max_n": 14})
    until(lambda: app.daemon.files()[0].plan.stopping.max_n == 14)
    assert visitor.sign().status == 409
    visitor.await_text(HOME + "plan", "The locked plan applies").follow("Amend the plan").sign()
    assert room.ask(lambda desk: desk.state.plan.stopping.max_n) == 14


def test_in_chromium_news_wipes_no_tick_and_shifts_no_button(tmp_path, start):
    room = Room(tmp_path)
    room.put(room.folder / "p9.csv", SLIP)
    room.put(room.folder / "p8.csv", SLIP.replace("p9", "p8"))
    room.add(*CLEAR[:3])
    app = start()
    app.assistant().await_text(HOME, "3 included")
    with chromium_tab() as tab:
        tab.goto(app.url + HOME[1:])
        tab.focus("[data-all]")
        tab.keyboard.press("Space")
        button = tab.locator(".bulk button")
        place = button.bounding_box()
        room.add(CLEAR[3], start=4)
        tab.wait_for_selector("#live.stopped")
        assert tab.is_visible("#outdated") and button.bounding_box() == place
        tab.keyboard.press("Tab")
        tab.keyboard.press("Enter")
        tab.wait_for_selector("text=p8, p9")
