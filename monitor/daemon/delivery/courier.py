"""A study's deliveries: a sender for each recipient, so that a dead server delays nobody else."""

import itertools
import time
from collections.abc import Callable
from pathlib import Path

from monitor.daemon.delivery.sender import ALERT, Sender
from monitor.daemon.delivery.summary import LIMIT
from monitor.output.letter import Letter
from monitor.output.messages import notice
from monitor.plan.load import Recipient

FAULT = "delivery to "  # followed by the recipient's name


class Courier:
    """Calls `on_failure`, from another thread, when a message was not accepted."""

    def __init__(self, study: str, on_failure: Callable[[], None]) -> None:
        self._study, self._on_failure = study, on_failure
        self._senders: dict[str, Sender] = {}
        self._alert_ids = itertools.count(-1, -1)  # the outbox's own are positive

    def address(self, recipients: tuple[Recipient, ...], record: Path | None) -> None:
        """Deliver to these recipients from now on: the letters in `record`, or only alerts."""
        before, senders = dict(self._senders), {}
        for recipient in recipients:
            sender = before.pop(recipient.name, None)
            if sender is None:
                sender = Sender(self._study, recipient, self._on_failure)
                sender.thread.start()
            sender.recipient, sender.directory = recipient, record
            senders[recipient.name] = sender
        self._senders = senders
        for sender in before.values():
            sender.end(flush=False)
        self.wake()

    @property
    def failing(self) -> bool:
        """Whether any recipient's last try failed."""
        return any(sender.failing for sender in self._senders.values())

    @property
    def owes_alerts(self) -> bool:
        """Whether an alert waits that is worth trying again soon."""
        return any(sender.alerts and not sender.hopeless for sender in self._senders.values())

    def wake(self) -> None:
        """There may be new letters."""
        for sender in self._senders.values():
            sender.wake()

    def alert(self, subject: str, text: str) -> None:
        """Tell of a fault that the record cannot hold, a full disk for one."""
        title, body = notice(self._study, subject), text[:LIMIT]
        for name, sender in self._senders.items():
            if "fault" in sender.recipient.topics:
                id = next(self._alert_ids)
                sender.alerts.append(Letter(0, name, ALERT, title, body, title, body, id=id))
        self.wake()

    def faults(self) -> dict[str, str | None]:
        """By fault name: recipients that are not being reached, and None for those that are."""
        found: dict[str, str | None] = {}
        for name, sender in self._senders.items():
            if causes := sender.lasting_failures():
                found[FAULT + name] = f"Messages are not reaching {name}: {'; '.join(causes)}."
            elif sender.up_to_date:
                found[FAULT + name] = None
        return found

    def wait(self, deadline: float) -> None:
        """Wait until all that is due has been tried, or until `deadline` (monotonic)."""
        for sender in self._senders.values():
            sender.wait(deadline)

    def end(self, *, flush: bool, deadline: float) -> None:
        """Wait until `deadline` for sends that are under way."""
        for sender in self._senders.values():
            sender.end(flush)
        for sender in self._senders.values():
            sender.thread.join(max(0, deadline - time.monotonic()))
