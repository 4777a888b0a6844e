"""Real receivers on loopback. Each has `.url`, `.messages` and `.wait(count)`."""

import email
import email.policy
import socket
import time

from aiosmtpd.controller import Controller

from monitor.daemon.delivery.loopback import Inbox, Message, Webhook

__all__ = ["MailServer", "Message", "Webhook", "free_port", "until"]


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


class MailServer(Inbox):
    """An SMTP server. Its port is known before it starts, so it can be down at first."""

    def __init__(self):
        super().__init__()
        self.port = free_port()
        self.url = f"mailto://127.0.0.1:{self.port}?from=seqmon@example.org&to=pi@example.org"

    async def handle_DATA(self, server, session, envelope):
        mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.receive(Message(mail["subject"], mail.get_body(("plain", "html")).get_content()))
        return "250 OK"

    def __enter__(self):
        self._controller = Controller(self, hostname="127.0.0.1", port=self.port, ready_timeout=60)
        self._controller.start()
        return self

    def __exit__(self, *error):
        self._controller.stop()
