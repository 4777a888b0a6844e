"""The lab page, on loopback ports that these tests open themselves."""

import re

import pytest
import requests

from monitor.daemon.presence import RecordLock
from monitor.errors import SeqmonError, UsageError
from monitor.web.page import TOKEN_VARIABLE, serve
from tests.support.browser import chromium_tab
from tests.support.lab import Lab

WEAK, STRONG = (1, -1, 2, -0.5, 0.7), (2, 2.1, 1.9, 2.05)
EVIDENCE = re.compile(r'BF10|H[01]|<svg|"h[01]"|"(ln_bf10|t|score)": [-\d]')


@pytest.fixture(autouse=True)
def no_token(monkeypatch):
    monkeypatch.delenv(TOKEN_VARIABLE, raising=False)


def page_of(lab, address="0", **options):
    return serve(lambda: [lab.desk.file], lab.root / "state", address, **options)


def get(url, **options):
    with requests.Session() as session:
        session.trust_env = False
        return session.get(url, timeout=10, **options)


@pytest.mark.parametrize(
    ("blind", "differences", "asked", "shown"),
    [(False, STRONG, False, False), (True, WEAK, True, False), (False, STRONG, True, True)],
)
def test_evidence_is_shown_only_if_asked_for_and_never_while_blind(
    tmp_path, blind, differences, asked, shown
):
    lab = Lab(tmp_path, blind=blind)
    lab.add(*differences)
    with page_of(lab, show_evidence=asked) as page:
        for path in ("", "cards", "status.json"):
            answer = get(page.url + path)
            assert answer.ok and bool(EVIDENCE.search(answer.text)) == shown


def test_health_follows_scans_and_faults(tmp_path):
    lab = Lab(tmp_path)
    with page_of(lab) as page:
        assert get(page.url + "health").status_code == 503
        lock = RecordLock(lab.desk.directory)
        lock.scanned()
        lock.release()
        assert get(page.url + "health").json() == {"healthy": True, "studies": {"toy": True}}
        lab.desk.fault("folder", "The folder cannot be read.")
        assert get(page.url + "health").status_code == 503
        assert "The folder cannot be read." in get(page.url).text


def test_another_host_name_is_refused(tmp_path):
    with page_of(Lab(tmp_path)) as page:
        assert get(page.url, headers={"Host": "lab.example"}).status_code == 403
        assert get(page.url, headers={"Host": "localhost:1"}).ok


def test_a_token_is_asked_for_once_and_leaves_the_address_bar(tmp_path, monkeypatch):
    token = "made-up-for-this-test"
    monkeypatch.setenv(TOKEN_VARIABLE, token)
    with page_of(Lab(tmp_path)) as page:
        assert get(page.url).status_code == get(page.url + "?token=é").status_code == 401
        answer = get(f"{page.url}?token={token}")
        assert answer.ok and answer.url == page.url
        assert get(page.url + "status.json", headers={"Authorization": f"Bearer {token}"}).ok


def test_bad_addresses_get_a_clear_refusal(tmp_path, monkeypatch):
    lab = Lab(tmp_path)
    with page_of(lab) as page, pytest.raises(SeqmonError, match="Choose another"):
        page_of(lab, page.url.removeprefix("http://").rstrip("/"))
    monkeypatch.setattr("socket.create_server", None)  # these are refused before any socket opens
    for address, message in (("http", "PORT"), ("70000", "PORT"), ("0.0.0.0:0", TOKEN_VARIABLE)):
        with pytest.raises(UsageError, match=message):
            page_of(lab, address)


def test_in_chromium_the_page_fits_a_phone_follows_the_study_and_notices_a_lost_daemon(tmp_path):
    lab = Lab(tmp_path)
    lab.write("bad.csv", f"<b id=x>{'long' * 30}</b>,new,oops\n")
    lab.add(*STRONG[:3])
    with chromium_tab() as tab:
        with page_of(lab) as page:
            tab.goto(page.url)
            assert tab.inner_text(".verdict") == "KEEP TESTING"
            assert "<b id=x>" in tab.inner_text("li") and tab.locator("#x").count() == 0
            assert tab.evaluate("document.documentElement.scrollWidth") <= 380
            lab.add(*STRONG)
            tab.wait_for_selector(".stopped")
            assert tab.inner_text(".verdict") == "STOP" and not tab.is_visible("#lost")
        tab.wait_for_selector("#lost")
