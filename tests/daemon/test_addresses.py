"""Each address is served by itself, and a failure is called what it is."""

import os
import re
from pathlib import Path

import pytest

from monitor.daemon.delivery import urls
from monitor.daemon.delivery.channel import channels, send_test
from monitor.daemon.secrets import expand, forget_secret, keep_secret, secrets_path
from monitor.errors import SeqmonError, UsageError
from monitor.plan.load import Recipient
from tests.support.daemons import CLEAR, Room, cycled, stops
from tests.support.receivers import MailServer, SlowWebhook, free_port, until

PASSWORD = "p@ss w/rd#&%41+"
TEAMS = (
    "https://default12.ab.environment.api.powerplatform.com:443/powerautomate/automations/direct"
    "/workflows/0a1b2c/triggers/manual/paths/invoke?api-version=1&sp=%2Ftriggers&sv=1.0&sig=Made_up"
)


def stops_by_address(mail):
    return sorted(address for address, title in mail.addresses if title.startswith("STOP"))


def secure_url(mail, password=PASSWORD, to=("pi@example.org",)):
    return urls.mail_url(
        server="127.0.0.1",
        port=mail.port,
        sender="lab@example.org",
        to=to,
        user="lab@example.org",
        password=password,
    )


def trust(mail, tmp_path, monkeypatch):
    mail.authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))


def cause(url):
    with pytest.raises(SeqmonError) as failure:
        send_test(Recipient("pi", url), "toy")
    return str(failure.value)


@pytest.mark.parametrize(
    "others", [",left@example.org,ra@example.org", "&cc=left@example.org&bcc=ra@example.org"]
)
def test_a_dead_address_repeats_nothing_blocks_nothing_and_is_told(tmp_path, start, others):
    with MailServer() as mail:
        mail.unknown, mail.url = {"left@example.org"}, mail.url + others
        room = Room(tmp_path, mail)
        room.add(*CLEAR)
        live = start()
        until(lambda: sum("left@example.org: the mail" in m.body for m in mail.messages) == 2)
        cycled(live, 5)
        assert stops_by_address(mail) == ["pi@example.org", "ra@example.org"]
        assert mail.refusals == 1
        assert "refused the address (550)" in room.faults["delivery to r0"]


def test_a_restart_owes_the_stop_only_to_the_address_that_lacks_it(tmp_path):
    with MailServer() as mail:
        mail.unknown, mail.url = {"new@example.org"}, mail.url + ",new@example.org"
        room = Room(tmp_path, mail)
        room.add(*CLEAR)
        assert (room.once(), room.once(), mail.refusals) == (1, 1, 2)
        mail.unknown = set()
        assert (room.once(), room.owed, room.faults) == (0, [], {})
    assert stops_by_address(mail) == ["new@example.org", "pi@example.org"]


def test_taking_a_dead_address_out_settles_what_it_was_owed(tmp_path):
    with MailServer() as mail:
        mail.unknown = {"left@example.org"}
        room = Room(tmp_path, notify=[{"name": "pi", "url": mail.url + ",left@example.org"}])
        room.add(*CLEAR)
        room.once()
        room.edit(notify=[{"name": "pi", "url": mail.url}])
        assert (room.once(), room.owed, room.faults) == (0, [], {})
    assert stops_by_address(mail) == ["pi@example.org"]


def test_a_wrong_password_is_tried_once_and_the_right_one_at_once(
    tmp_path, hook, start, monkeypatch
):
    with MailServer("starttls", PASSWORD) as mail:
        trust(mail, tmp_path, monkeypatch)
        both = ("pi@example.org", "ra@example.org")
        variable = keep_secret("toy", "mail", secure_url(mail, "hunter2", both))
        notify = [{"name": "mail", "url": variable}, {"name": "chat", "url": hook.url}]
        room = Room(tmp_path, notify=notify)
        room.add(*CLEAR)
        live = start()
        until(lambda: any("user name or password (535)" in m.body for m in hook.messages))
        cycled(live, 5)
        assert mail.logins == 1
        keep_secret("toy", "mail", secure_url(mail, to=both))
        until(lambda: len(stops(mail)) == 2 and not room.faults and not room.owed)
    assert b"hunter2" not in (room.record / "record.sqlite").read_bytes()


@pytest.mark.parametrize("tls", ["starttls", "ssl"])
def test_mail_goes_over_tls_only_to_a_trusted_server(tmp_path, monkeypatch, tls):
    with MailServer(tls, PASSWORD) as mail:
        url = f"{secure_url(mail)}&mode={tls}"
        assert "certificate" in cause(url) and mail.logins == 0
        trust(mail, tmp_path, monkeypatch)
        send_test(Recipient("pi", url), "toy")
    assert [message.title for message in mail.messages] == ["seqmon: toy: test message"]


def test_a_password_is_never_sent_to_a_server_without_tls():
    with MailServer(password=PASSWORD) as mail:
        assert "no TLS" in cause(secure_url(mail)) and mail.logins == 0


@pytest.mark.parametrize(
    ("status", "words"), [(401, "password or token"), (404, "refused the address"), (503, "503")]
)
def test_a_web_servers_refusal_is_named(hook, status, words):
    hook.status = status
    assert words in cause(hook.url)


def test_a_closed_port_and_a_plain_port_are_named(hook):
    assert "could not be reached" in cause(f"json://127.0.0.1:{free_port()}/hook")
    assert "TLS" in cause(hook.url.replace("json", "jsons"))


def test_a_slow_server_is_given_a_minute_unless_the_url_says_otherwise(hook):
    def limits(url):
        return channels(Recipient("pi", url))[0]._service.request_timeout

    assert (limits(hook.url), limits(hook.url + "?rto=90")) == ((60, 60), (60, 90))


def test_a_server_that_never_answers_is_not_flooded(tmp_path, hook, start):
    with SlowWebhook() as slow:
        slow.url += "?rto=0.2"
        room = Room(tmp_path, slow, hook)
        room.add(*CLEAR)
        live = start()
        until(lambda: len(slow.messages) >= 3 and "in time" in str(room.faults))
        cycled(live, 10)
        assert len(slow.messages) == 3


def test_a_kept_secret_is_private_whole_and_its_own(monkeypatch):
    url = "json://user:it's $HOME \\n ${X} #1@127.0.0.1/"
    first, second = keep_secret("研究", "老师", url), keep_secret("研究", "学生", "other")
    assert (expand(first, "url"), expand(second, "url")) == (url, "other")
    assert os.name != "posix" or secrets_path().stat().st_mode & 0o077 == 0
    monkeypatch.setenv(first[2:-1], "from the environment")
    assert expand(first, "url") == "from the environment"


def test_only_a_secret_that_seqmon_kept_is_forgotten():
    kept = keep_secret("toy", "pi", "hunter2")
    with secrets_path().open("a", encoding="utf-8") as file:
        file.write("SEQMON_HTTP_TOKEN=mine\n")
    for reference in (kept, kept, "${SEQMON_HTTP_TOKEN}"):
        forget_secret(reference)
    assert secrets_path().read_text(encoding="utf-8") == "SEQMON_HTTP_TOKEN=mine\n"


def test_pasted_addresses_lead_where_they_say():
    def service(url):
        return channels(Recipient("pi", url))[0]._service

    teams = service(urls.teams_url(f" {TEAMS}\n"))
    assert teams.power_automate and teams.host.endswith("powerplatform.com")
    assert service(urls.slack_url("https://hooks.slack.com/services/T1/B2/c3")).token_c == "c3"
    ntfy = service(urls.ntfy_url("lab", "ntfy.example.org", "tk_madeup"))
    assert (ntfy.secure, ntfy.host, ntfy.topics, ntfy.token) == (
        True,
        "ntfy.example.org",
        ["lab"],
        "tk_madeup",
    )


@pytest.mark.parametrize(
    "build",
    [
        lambda: urls.teams_url("https://a.westus.logic.azure.com:443/workflows/hunter2"),
        lambda: urls.slack_url("https://hooks.slack.com/hunter2"),
        lambda: urls.ntfy_url("hunter2/x"),
        lambda: urls.mail_url(server="smtp.example.org", sender="a@example.org", to=["pi"]),
        lambda: urls.mail_url(server="", sender="a@example.org", to=["b@example.org"]),
    ],
)
def test_what_cannot_work_is_refused_unquoted(build):
    with pytest.raises(UsageError) as refusal:
        build()
    assert "hunter2" not in str(refusal.value)


def test_every_recipe_in_the_manual_is_a_url_that_apprise_takes():
    page = (Path(__file__).parents[2] / "docs/notifications.md").read_text(encoding="utf-8")
    recipes = re.findall(r"\| `((?!https)\w+://[^`]+)`", page)
    assert len(recipes) >= 6
    for recipe in recipes:
        assert channels(Recipient("pi", recipe))
