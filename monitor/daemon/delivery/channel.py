"""One recipient's URL, by way of apprise. Nothing said here quotes a URL: it holds secrets."""

import logging
import os
import re
import threading

import apprise

from monitor.errors import SeqmonError, UsageError
from monitor.plan.load import Recipient, StudyFile

_VARIABLE = re.compile(r"\$\{([^}]*)\}")
_parsing = threading.Lock()  # apprise's log capture is shared by all threads


class Undelivered(SeqmonError):
    """A recipient's server did not accept a message."""


def expand(url: str, where: str) -> str:
    """`url` with each ${VAR} taken from the environment."""
    unset = [name for name in _VARIABLE.findall(url) if not os.environ.get(name, "").strip()]
    if unset:
        raise UsageError(
            f"{where}: the environment variable {', '.join(unset)} is not set. Set it in the "
            "shell or in the service's environment file, then start seqmon again."
        )
    return _VARIABLE.sub(lambda match: os.environ[match[1]].strip(), url)


class _Warnings(logging.Handler):
    """Notes that apprise warned in this thread, and discards what it said."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.seen, self._thread = False, threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        self.seen |= record.thread == self._thread


class Channel:
    """Raises UsageError for a URL that cannot work, or that could fail in silence."""

    def __init__(self, recipient: Recipient) -> None:
        where = f"notify, {recipient.name}"
        url = expand(recipient.url, where)
        with _parsing:
            logger, warnings = logging.getLogger("apprise"), _Warnings()
            logger.propagate = False
            logger.addHandler(warnings)
            try:
                self._apprise = apprise.Apprise()
                added = self._apprise.add(url)
            finally:
                logger.removeHandler(warnings)
        if not added or warnings.seen or len(self._apprise) != 1:
            raise UsageError(
                f"{where}: the url is not one valid apprise URL. Check its scheme and addresses, "
                "and percent-encode any password (@ is %40)."
            )
        service = self._apprise[0]
        if getattr(service, "optional", False):
            raise UsageError(f"{where}: remove `optional` from the url. It hides failures.")
        service.redirects = False  # a redirect to a login page would pass for delivery

    def send(self, title: str, body: str) -> None:
        """Deliver a message or raise Undelivered."""
        result = self._apprise.notify(title=title, body=body, body_format="text", timeout=60)
        if result:
            return
        said = " ".join(entry.message for entry in result.logs())
        if status := re.search(r"error=(\d{3})\b", said):
            raise Undelivered(f"the server answered with HTTP status {status[1]}")
        if "connection" in said.lower():
            raise Undelivered("the server could not be reached, or refused the login")
        raise Undelivered("the server did not accept the message in time")


def heartbeat_url(file: StudyFile) -> str | None:
    """The dead man's switch, if the study has one."""
    url = expand(file.heartbeat, "heartbeat") if file.heartbeat else None
    if url and not re.match(r"https?://[^/\s]", url):
        raise UsageError("heartbeat: the URL must begin with https:// or http://.")
    return url


def address_problems(file: StudyFile) -> list[str]:
    """Everything wrong with a study's URLs that can be told without sending."""
    problems = []
    for recipient in (*file.notify, None):
        try:
            Channel(recipient) if recipient else heartbeat_url(file)
        except UsageError as error:
            problems.append(f"{file.path}, {error}")
    return problems
