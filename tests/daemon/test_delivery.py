"""Messages to real servers on loopback."""

import json
import os
import shutil
import subprocess

import pytest
import requests

from monitor.daemon.delivery.channel import Undelivered, channels
from monitor.errors import UsageError
from monitor.plan.load import Recipient
from tests.support.daemons import CLEAR, Room, stops
from tests.support.receivers import MailServer, Webhook, free_port, until


def test_mail_and_webhook_get_the_stop_once_across_restarts(tmp_path):
    with MailServer() as mail, Webhook() as hook:
        room = Room(tmp_path, mail, hook)
        room.add(*CLEAR)
        assert (room.once(), room.once()) == (0, 0)
    assert len(stops(mail)) == len(stops(hook)) == 1
    assert "BF10" in stops(mail)[0].body
    assert room.owed == []


def test_a_burst_is_one_digest_after_the_stop_and_blinding_is_as_of_sending(tmp_path):
    with Webhook() as hook:
        room = Room(tmp_path, hook)
        room.add(*CLEAR)
        for number in range(3):
            (room.folder / f"bad{number}.csv").write_text(f"other,columns\n1,{number}\n")
        hook.status = 500
        room.once()
        assert "500" in next(x.error for x in room.owed if x.topic == "stop")
        hook.status = 200
        room.edit(notify=[{"name": "r0", "url": hook.url, "blind": True}])
        room.once()
    stop, digest = hook.messages
    assert stop.title.startswith("STOP") and "BF10" not in stop.title + stop.body
    assert len(digest.body) < 1000 and not digest.title.startswith("STOP")


def test_a_renamed_recipient_gets_the_stop_and_nothing_stays_owed(tmp_path):
    with Webhook() as hook:
        room, hook.status = Room(tmp_path, hook), 500
        room.add(*CLEAR)
        assert (room.once(), room.ask(lambda desk: desk.undelivered)) == (1, 1)
        hook.status = 200
        room.edit(notify=[{"name": "renamed", "url": hook.url}])
        assert (room.once(), room.ask(lambda desk: desk.undelivered)) == (0, 0)
    assert len(stops(hook)) == 1


def test_no_title_but_a_stop_begins_with_stop_whatever_the_study_is_called(tmp_path):
    with Webhook() as hook:
        notify = [{"name": "pi", "url": hook.url, "digest": "daily"}]
        room = Room(tmp_path, study="STOP-signal", notify=notify)
        (room.folder / "bad.csv").write_text("other,columns\n1,2\n")
        room.once()
    assert "bad.csv" in "".join(message.body for message in hook.messages) and not stops(hook)


def test_the_daily_digest_comes_once_a_day(tmp_path):
    with Webhook() as hook:
        room = Room(tmp_path, notify=[{"name": "pi", "url": hook.url, "digest": "daily"}])
        room.add(1, 2)
        room.once()
        room.once()
    assert sum("2 included" in message.body for message in hook.messages) == 1


def test_a_redirect_to_a_login_page_is_not_delivery():
    with Webhook() as hook:
        hook.status = 302
        with pytest.raises(Undelivered, match="302"):
            channels(Recipient("pi", hook.url))[0].send("title", "body")


@pytest.mark.parametrize(
    "url",
    [
        "nosuch://user:hunter2@127.0.0.1",
        "json://user:hunter2@127.0.0.1/hook?optional=yes",
        "mailto://u:hunter2@127.0.0.1?from=a@example.org&to=b@example.org,c@@",
        "json://user:hunter2@127.0.0.1/${SEQMON_TEST_UNSET}",
        "${json://user:hunter2@127.0.0.1/hook}",
    ],
)
def test_a_url_that_could_fail_in_silence_is_refused_unquoted(url, capfd):
    with pytest.raises(UsageError) as refusal:
        channels(Recipient("pi", url))
    assert "hunter2" not in str(refusal.value) + "".join(capfd.readouterr())


@pytest.mark.skipif(not shutil.which("ntfy"), reason="ntfy is not on PATH")
def test_a_real_ntfy_server_gets_the_stop(tmp_path):
    address = f"127.0.0.1:{free_port()}"

    def poll():
        try:
            return [requests.get(f"http://{address}/lab/json?poll=1", timeout=5).text]
        except OSError:
            return None

    words = ["ntfy", "serve", "--listen-http", address]
    with subprocess.Popen(
        words, stderr=subprocess.DEVNULL, env={"PATH": os.environ["PATH"]}
    ) as ntfy:
        try:
            until(poll)
            url = f"ntfy://{address}/lab?mode=private&image=no"
            room = Room(tmp_path, notify=[{"name": "phone", "url": url}])
            room.add(*CLEAR)
            assert room.once() == 0
            assert json.loads(until(lambda: poll()[0]).splitlines()[0])["title"].startswith("STOP")
        finally:
            ntfy.terminate()
