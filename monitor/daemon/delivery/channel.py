"""The ways to a recipient. Nothing said here quotes a URL: it holds secrets."""

import re
import threading
from collections.abc import Callable
from functools import partial
from typing import Literal, Protocol

from monitor.daemon.secrets import expand
from monitor.errors import SeqmonError, UsageError
from monitor.output.messages import notice
from monitor.plan.load import Recipient, StudyFile

# "refused" and "login" will not mend by themselves. After a "time-out" it may have arrived.
Kind = Literal["passing", "time-out", "refused", "login"]
_loading = threading.Lock()  # two threads must not import a package by different doors at once


class Undelivered(SeqmonError):
    """A recipient's server did not accept a message."""

    def __init__(self, cause: str, kind: Kind = "passing") -> None:
        super().__init__(cause)
        self.kind = kind


class Channel(Protocol):
    """The way to one address. `key` stands for it in the record; `name` is safe to show."""

    key: str
    name: str

    def send(self, title: str, body: str) -> None:
        """Deliver a message or raise Undelivered."""


def channels(recipient: Recipient) -> list[Channel]:
    """One for each address in the URL, so that a dead address holds up no other.

    Raises UsageError for a URL that cannot work, or that could fail in silence.
    """
    with _loading:  # apprise is slow to load, and a study with no recipient does not need it
        from monitor.daemon.delivery.services import channels_of
    return channels_of(recipient)


def send_test(recipient: Recipient, study: str) -> None:
    """Send a test message to each of a recipient's addresses. Raises the causes of any failure."""
    ways, failures = channels(recipient), []
    for channel in ways:
        try:
            channel.send(notice(study, "test message"), "This tests delivery. Nothing was decided.")
        except Undelivered as failure:
            failures.append(f"{channel.name}: {failure}" if len(ways) > 1 else str(failure))
            if failure.kind == "login":
                break
    if failures:
        raise Undelivered(
            f"The test message to {recipient.name} was not delivered: {'; '.join(failures)}."
        )


def heartbeat_url(file: StudyFile) -> str | None:
    """The dead man's switch, if the study has one."""
    url = expand(file.heartbeat, "heartbeat") if file.heartbeat else None
    if url and not re.match(r"https?://[^/\s]", url):
        raise UsageError("heartbeat: the URL must begin with https:// or http://.")
    return url


def address_problems(file: StudyFile) -> list[str]:
    """Everything wrong with a study's URLs that can be told without sending."""
    problems = []
    checks: list[Callable[[], object]] = [partial(channels, recipient) for recipient in file.notify]
    checks.append(partial(heartbeat_url, file))
    for check in checks:
        try:
            check()
        except UsageError as error:
            problems.append(f"{file.path}, {error}")
    return problems
