"""Real receivers on loopback. Each has `.url`, `.messages` and `.wait(count)`."""

import email
import email.policy
import socket
import ssl
import threading
import time

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from monitor.daemon.delivery import loopback
from monitor.daemon.delivery.loopback import Inbox, Message

__all__ = ["MailServer", "Message", "SlowWebhook", "Webhook", "free_port", "until"]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def until(condition, timeout=60):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return value


class Webhook(loopback.Webhook):
    """Set `status` to refuse messages. GET requests are counted in `pings`."""

    status, pings, refused = 200, 0, 0

    def respond(self, method, sent):
        if method == "GET":
            self.pings += 1
            return 200
        if self.status != 200:
            self.refused += 1
            return self.status
        return super().respond(method, sent)


class MailServer(Inbox):
    """An SMTP server. Its port is known before it starts, so it can be down at first.

    It refuses the addresses in `unknown`. With `tls` ("starttls" or "ssl") it has a certificate
    from `authority`, and with `password` it wants a login. `addresses` are those that got mail.
    """

    def __init__(self, tls=None, password=None):
        super().__init__()
        self.port, self.unknown, self.addresses = free_port(), set(), []
        self.refusals = self.logins = 0
        self.url = f"mailto://127.0.0.1:{self.port}?from=seqmon@example.org&to=pi@example.org"
        self._password, self._options = password, {}
        if tls:
            self.authority = pytest.importorskip("trustme").CA()
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            self.authority.issue_cert("127.0.0.1").configure_cert(context)
            self._options = {"ssl_context": context}
            if tls == "starttls":
                self._options = {"tls_context": context, "require_starttls": True}
        if password:
            self._options |= {
                "authenticator": self._log_in,
                "auth_require_tls": tls == "starttls",
                "auth_exclude_mechanism": ["LOGIN"],
            }

    def _log_in(self, server, session, envelope, mechanism, offered):
        self.logins += 1
        return AuthResult(success=offered.password.decode() == self._password, handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.unknown:
            self.refusals += 1
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.addresses += [(address, mail["subject"]) for address in envelope.rcpt_tos]
        self.receive(Message(mail["subject"], mail.get_body(("plain", "html")).get_content()))
        return "250 OK"

    def __enter__(self):
        self._controller = Controller(
            self, hostname="127.0.0.1", port=self.port, ready_timeout=60, **self._options
        )
        self._controller.start()
        return self

    def __exit__(self, *error):
        self._controller.stop()


class SlowWebhook(Webhook):
    """Takes each message in, and answers only once `answer` is set."""

    def __init__(self):
        super().__init__()
        self.answer = threading.Event()

    def receive(self, message):
        super().receive(message)
        self.answer.wait(60)

    def __exit__(self, *error):
        self.answer.set()
        super().__exit__(*error)
