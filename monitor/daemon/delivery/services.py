"""Mail, chat and other services, by way of apprise. Nothing said here quotes a URL."""

import logging
import sys
import threading
from copy import copy
from hashlib import sha256
from typing import Any

import apprise
from apprise.plugins.email import NotifyEmail

from monitor.daemon.delivery.causes import cause_of, timed_out
from monitor.daemon.delivery.channel import Channel
from monitor.daemon.secrets import expand
from monitor.errors import UsageError
from monitor.plan.load import Recipient

TIME_OUT = 60.0  # seconds for each step of a delivery, and twice that for the whole
_ADDRESS_LISTS = ("targets", "topics", "channels")  # what apprise's services call them
_parsing = threading.Lock()  # apprise's logger is shared by all threads

_logger = logging.getLogger("apprise")
_logger.setLevel(logging.DEBUG)  # some failures are logged at no other level
_logger.propagate = False  # what it says holds secrets
_logger.addHandler(logging.NullHandler())


class _Warnings(logging.Handler):
    """Notes that apprise warned in this thread, and discards what it said."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.seen, self._thread = False, threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        self.seen |= record.thread == self._thread


class _Channel:
    """A service with one address."""

    def __init__(self, service: Any, address: object, name: str = "") -> None:
        self._service, self.name = service, name
        self.key = sha256(repr(address).encode()).hexdigest()[:16]

    def send(self, title: str, body: str) -> None:
        """Deliver a message or raise Undelivered."""
        errors: list[BaseException] = []

        def note_error(*entry: object) -> None:
            # Apprise swallows each error, but logs something while it is still handling it.
            if error := sys.exception():
                errors.append(error)

        longest = sum(self._service.request_timeout)
        result = apprise.Apprise(self._service).notify(
            title=title,
            body=body,
            body_format="text",
            timeout=longest,
            log_callback=note_error,
            log_level=logging.DEBUG,
        )
        if result:
            return
        if result.status == apprise.AppriseResultStatus.TIMEOUT:
            raise timed_out()
        warnings = " ".join(entry.message for entry in result.logs() if entry.level != "DEBUG")
        raise cause_of(errors, warnings)


def _service(recipient: Recipient) -> Any:
    where = f"notify, {recipient.name}"
    url, warnings = expand(recipient.url, where), _Warnings()
    # The limit that counts is the one given with each message.
    services = apprise.Apprise(asset=apprise.AppriseAsset(service_timeout=0))
    with _parsing:
        _logger.addHandler(warnings)
        try:
            added = services.add(url)
        finally:
            _logger.removeHandler(warnings)
    if not added or warnings.seen or len(services) != 1:
        raise UsageError(
            f"{where}: the url is not one valid apprise URL. Check its scheme and addresses, "
            "and percent-encode any password (@ is %40)."
        )
    service = services[0]
    if getattr(service, "optional", False):
        raise UsageError(f"{where}: remove `optional` from the url. It hides failures.")
    service.redirects = False  # a redirect to a login page would pass for delivery
    for limit in ("socket_connect_timeout", "socket_read_timeout"):
        if limit not in vars(service):  # the URL did not set it
            setattr(service, limit, TIME_OUT)
    return service


def _with(service: Any, **changes: object) -> Any:
    changed = copy(service)
    vars(changed).update(changes)
    return changed


def channels_of(recipient: Recipient) -> list[Channel]:
    """See `channel.channels`."""
    service = _service(recipient)
    if isinstance(service, NotifyEmail):
        names = dict.fromkeys(sorted(service.cc | service.bcc), False)
        names = {address: name for name, address in service.targets} | names
        return [
            _Channel(_with(service, targets=[(name, to)], cc=set(), bcc=set()), to, to)
            for to, name in names.items()
        ]
    for attribute in _ADDRESS_LISTS:
        addresses = vars(service).get(attribute)
        if isinstance(addresses, list) and len(addresses) > 1:
            return [
                _Channel(_with(service, **{attribute: [address]}), address, f"address {number}")
                for number, address in enumerate(addresses, 1)
            ]
    return [_Channel(service, None)]  # so not even a digest of a secret topic is recorded
