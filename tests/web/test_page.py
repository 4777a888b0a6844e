"""The lab page, which says whether to test, on loopback ports that these tests open themselves."""

import os
import re
import shutil
import sqlite3
import threading
from contextlib import closing
from copy import deepcopy

import pytest
import requests

from monitor.errors import SeqmonError, UsageError
from monitor.record.ledger.store import RECORD
from monitor.web.access import TOKEN_VARIABLE
from monitor.web.server import serve
from tests.support.browser import chromium_tab, fits
from tests.support.daemons import CLEAR, Room, running
from tests.support.lab import HEADER, STUDY, rows
from tests.support.receivers import until

WEAK = (1, -1, 2, -0.5, 0.7)
EVIDENCE = re.compile(r'BF10|H[01]|<svg|"h[01]"|"(ln_bf10|t|score)": [-\d]')
TOKEN = "made-up-for-this-test"


def fetch(url, method="GET", **options):
    with requests.Session() as session:
        session.trust_env = False
        return session.request(method, url, timeout=60, **options)


def shows(url, words):
    return until(lambda: words in (text := fetch(url).text) and text)


def health_becomes(url, status):
    return until(lambda: fetch(url + "health").status_code == status)


@pytest.mark.parametrize(
    ("blind", "differences", "asked", "shown"),
    [(False, CLEAR, False, False), (True, WEAK, True, False), (False, CLEAR, True, True)],
)
def test_evidence_is_shown_only_if_asked_for_and_never_while_blind(
    tmp_path, blind, differences, asked, shown
):
    Room(tmp_path, blind=blind).add(*differences)
    with running(tmp_path) as daemon, serve(daemon, "0", show_evidence=asked) as page:
        shows(page.url, f"{len(differences)} included")
        for path in ("", "cards", "status.json"):
            assert bool(EVIDENCE.search(fetch(page.url + path).text)) == shown


def test_the_lab_page_is_read_only_and_its_commands_find_the_record(tmp_path):
    room = Room(tmp_path)
    room.put(room.folder / "p1.csv", HEADER + "p1,new,oops\np1,old,3\n")
    elsewhere = tmp_path / "elsewhere"
    with running(tmp_path, state=elsewhere) as daemon, serve(daemon, "0") as page:
        text = shows(page.url, "seqmon exclude")
        assert "<form" not in text and re.search(r"--state \S*elsewhere", text)
        for path in ("new", "studies/toy/", "studies/toy/decide", "sign-in", "computer"):
            assert fetch(page.url + path).status_code == 404
            assert fetch(page.url + path, "POST").status_code == 404


def test_a_removed_folder_is_not_shown_as_keep_testing(tmp_path, start):
    room, app = Room(tmp_path), start()
    health_becomes(app.url, 200)
    room.folder.rename(tmp_path / "away")
    text = shows(app.url, "This study is not being monitored.")
    assert "KEEP TESTING" not in text and "folder" in text
    assert fetch(app.url + "health").status_code == 503
    (tmp_path / "away").rename(room.folder)
    shows(app.url, "KEEP TESTING")
    health_becomes(app.url, 200)


def test_a_stalled_folder_is_not_shown_as_keep_testing(tmp_path, start, monkeypatch):
    Room(tmp_path)
    app, freed, scandir = start(), threading.Event(), os.scandir
    health_becomes(app.url, 200)

    def stalling(path="."):
        if str(path).endswith("toy"):
            freed.wait(60)
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr("monitor.daemon.worker.OVERDUE_AFTER", 0.2)
        patch.setattr(os, "scandir", stalling)
        text = app.assistant().await_text("/", "Check the network share").text
        health = fetch(app.url + "health")
        freed.set()
    assert "NOT MONITORED New files may go unseen" in text and "KEEP TESTING" not in text
    assert text.count("A folder of this study does not answer") == 1
    assert health.status_code == 503 and health.json()["studies"] == {"toy": False}
    shows(app.url, "KEEP TESTING")
    health_becomes(app.url, 200)


def test_a_script_that_may_not_run_is_not_said_to_be_running(tmp_path, start):
    (tmp_path / "model.py").write_text("print()", encoding="utf-8")
    Room(tmp_path, analysis={"test": "script", "script": "model.py"}).add(*CLEAR)
    text = start().assistant().await_text("/", "--allow-scripts").text
    assert "The look at n = 4 waits for its script." in text and "being computed" not in text


def test_a_locked_record_is_not_shown_as_keep_testing_and_holds_up_no_other(
    tmp_path, start, monkeypatch
):
    room, _ = Room(tmp_path), Room(tmp_path, study="other")
    app = start()
    health_becomes(app.url, 200)
    monkeypatch.setattr("monitor.web.board.PATIENCE", 0.3)
    with closing(sqlite3.connect(room.record / RECORD, isolation_level=None)) as link:
        link.execute("BEGIN EXCLUSIVE")
        assert "locked" in shows(app.url, "NOT MONITORED")
        until(lambda: fetch(app.url + "health").json()["studies"] == {"toy": False, "other": True})
    health_becomes(app.url, 200)


def test_a_damaged_record_has_a_card_that_says_so(tmp_path, start):
    room = Room(tmp_path)
    room.once()
    (room.record / RECORD).write_bytes(b"not a record" * 500)
    app = start()
    assert "damaged" in shows(app.url, "NOT MONITORED")
    assert "damaged" in app.assistant().open("/studies/toy/").text


def test_broken_and_copied_study_files_come_first_with_a_summary(tmp_path, start):
    rooms = [Room(tmp_path, study=name) for name in "abcd"]
    rooms[0].once()
    shutil.copy(rooms[0].path, tmp_path / "y.yaml")
    (tmp_path / "z.yaml").write_text("study z\n", encoding="utf-8")
    app = start()
    text = shows(app.url, "2 of 6 studies need attention")
    assert re.findall(r'"verdict">(.*?)<', text) == ["NOT MONITORED"] * 2 + ["KEEP TESTING"] * 4
    assert fetch(app.url + "health").status_code == 503
    assert app.assistant().open("/studies/a/").status == 200


def test_archiving_a_stopped_study_s_folder_is_healthy(tmp_path, start):
    room = Room(tmp_path)
    room.add(*CLEAR)
    app = start()
    shows(app.url, ">STOP<")
    room.folder.rename(tmp_path / "archived")
    until(lambda: app.daemon.conditions()[0].state == "unreadable")
    assert fetch(app.url + "health").ok and "not being monitored" not in fetch(app.url).text


def test_the_chart_is_of_the_analysis_that_crossed(tmp_path):
    first = deepcopy(STUDY["analysis"]) | {"name": "wrong way", "alternative": "less"}
    analyses = [first, STUDY["analysis"] | {"name": "either way"}]
    rule = {"decide": {"any": ["wrong way", "either way"]}, "boundaries": {"h0": 1e-9, "h1": 5}}
    Room(tmp_path, analysis=analyses, stopping=STUDY["stopping"] | rule).add(*CLEAR)
    with running(tmp_path) as daemon, serve(daemon, "0", show_evidence=True) as page:
        caption = re.search("<figcaption>(.*)<", shows(page.url, ">STOP<"))[1]
    assert caption.startswith("either way, at n = 4") and "for H1" in caption


def test_booked_children_crowd_nothing_out_and_are_not_booked_again(tmp_path, start):
    data = STUDY["data"] | {"roster": {"file": "log.csv", "id": "id", "cell": "list"}}
    rule = STUDY["stopping"] | {"cells": ["A", "B"], "min_n": 60, "step": 2, "max_n": 60}
    room = Room(tmp_path, data=data, stopping=rule)
    booked = "".join(f"b{n},B\n" for n in range(24))
    room.put(room.folder / "log.csv", "id,list\n" + booked + "p1,A\np2,A\nslip,A\nfew,A\n")
    room.put(room.folder / "slip.csv", HEADER + "slip,new,7.1s\nslip,old,3\n")
    room.put(room.folder / "few.csv", HEADER + "few,new,7\n")
    room.add(1, 2)
    text = start().assistant().await_text("/", "2 included").text
    assert "7.1s" in text and "Too few usable trials" in text
    assert "6 in cell B (24 booked or waiting)" in text
    assert "2 in all: 2 in cell A; nobody in cell B" in text


def test_with_n_in_total_an_empty_group_is_named(tmp_path, start):
    analysis = STUDY["analysis"] | {"test": "two-sample"}
    room = Room(tmp_path, analysis=analysis, stopping=STUDY["stopping"] | {"unit": "total"})
    room.put(room.folder / "all.csv", HEADER + "p1,new,3\np2,new,4\np3,new,6\n")
    text = start().assistant().await_text("/", "3 included").text
    assert "3 in group new; nobody in group old" in text


def test_a_warning_about_the_study_file_names_only_what_is_still_wrong(tmp_path, start):
    room = Room(tmp_path)
    sound, visitor = room.path.read_text(encoding="utf-8"), start().assistant()
    one_fault = sound.replace("step: 1", "step: often")
    room.put(room.path, one_fault.replace("min_n: 4", "min_n: few"))
    assert "stopping.step" in visitor.await_text("/", "stopping.min_n").text
    room.put(room.path, one_fault)
    until(
        lambda: "stopping.min_n" not in visitor.open("/").text and "stopping.step" in visitor.text
    )
    room.put(room.path, sound)
    until(lambda: "stopping.step" not in visitor.open("/").text)


def test_another_host_name_is_refused(start):
    app = start()
    assert fetch(app.url, headers={"Host": "lab.example"}).status_code == 403
    assert fetch(app.url, headers={"Host": "localhost:1"}).ok


def test_with_a_token_every_page_needs_it_and_it_leaves_the_address_bar(start, monkeypatch):
    monkeypatch.setenv(TOKEN_VARIABLE, TOKEN)
    app = start()
    for path in ("", "?token=é", "health", "new", "assets/page.css", "owner/x", "nothing"):
        assert fetch(app.url + path).status_code == 401
    answer = fetch(f"{app.url}?token={TOKEN}")
    assert answer.ok and answer.url == app.url
    assert fetch(app.url + "status.json", headers={"Authorization": f"Bearer {TOKEN}"}).ok


def test_bad_addresses_get_a_clear_refusal(start, monkeypatch):
    app = start()
    with pytest.raises(SeqmonError, match="in use by another program"):
        serve(app.daemon, app.url.removeprefix("http://").rstrip("/"))
    monkeypatch.setattr("socket.create_server", None)  # these are refused before any socket opens
    for address, message in (("http", "PORT"), ("70000", "PORT"), ("0.0.0.0:0", TOKEN_VARIABLE)):
        with pytest.raises(UsageError, match=message):
            serve(app.daemon, address)


def test_in_chromium_the_page_follows_the_study_and_says_when_it_cannot(tmp_path, monkeypatch):
    monkeypatch.setenv(TOKEN_VARIABLE, TOKEN)
    room = Room(tmp_path)
    room.put(room.folder / "bad.csv", HEADER + f"<b id=x>{'long' * 30}</b>,new,oops\n")
    room.add(*CLEAR[:3])
    with chromium_tab() as tab, running(tmp_path) as daemon:
        with serve(daemon, "0") as page:
            tab.goto(f"{page.url}?token={TOKEN}")
            tab.wait_for_selector("text=3 included")
            assert "<b id=x>" in tab.inner_text("li") and tab.locator("#x").count() == 0
            fits(tab)
            tab.locator("li code").first.select_text()
            room.put(room.folder / "p4.csv", HEADER + rows("p4", CLEAR[3]))
            tab.wait_for_selector(".stopped")
            assert tab.evaluate("getSelection().toString()").startswith("seqmon ")
            tab.context.clear_cookies()
            tab.wait_for_selector("text=THE TOKEN HAS CHANGED")
        tab.wait_for_selector("text=NO CONNECTION")
