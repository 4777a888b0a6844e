"""Empty the outbox: a thread for each recipient, so that a dead server delays nobody else."""

import math
import threading
import time
from collections import deque
from contextlib import suppress
from pathlib import Path

from monitor.daemon.delivery.channel import Channel, Undelivered
from monitor.daemon.delivery.summary import LIMIT, summarise
from monitor.daemon.log import explain, log
from monitor.errors import SeqmonError
from monitor.output.letter import Letter
from monitor.output.messages import notice
from monitor.plan.load import Recipient
from monitor.record.ledger.store import Ledger

FIRST_RETRY, LONGEST_RETRY = 2.0, 300.0
POLL = 30.0  # for letters that a command queues while the study's own thread is stalled
SPACING = 10.0  # alerts that follow one another faster are gathered; a stop never waits
LASTING = 600.0  # a recipient that fails for this long is a fault
_ALONE = ("stop", "resume")  # whether to test is never one line of a summary


class Sender:
    """One recipient's deliveries. Back-off is in memory, so a restart tries at once."""

    def __init__(self, study: str, directory: Path | None, recipient: Recipient) -> None:
        self.study, self.recipient, self._directory = study, recipient, directory
        self.error: str | None = None
        self.failing_since: float | None = None
        self.up_to_date = False  # nothing is owed, as of the last try
        self.unstored: deque[tuple[str, str]] = deque(maxlen=20)
        self.wake = threading.Event()
        self._ending = self._flush = False
        self._ledger: Ledger | None = None
        self._sent: set[int] = set()  # delivered, but the record could not be told
        self._quiet_until, self._withheld = 0.0, False
        self.thread = threading.Thread(target=self._run, daemon=True)

    def end(self, flush: bool) -> None:
        """Let the thread end, with `flush` after one more try at everything."""
        self._flush, self._ending = flush, True
        self.wake.set()

    def _run(self) -> None:
        delay, retry_at, tried = FIRST_RETRY, 0.0, self.recipient
        while True:
            self.wake.clear()
            last = self._ending
            if tried != self.recipient:
                delay, retry_at, tried = FIRST_RETRY, 0.0, self.recipient
            if self._flush if last else time.monotonic() >= retry_at:
                if self._try(last):
                    delay = FIRST_RETRY
                else:
                    retry_at, delay = time.monotonic() + delay, min(2 * delay, LONGEST_RETRY)
            if last:
                break
            due = retry_at if self.error else self._quiet_until if self._withheld else math.inf
            self.wake.wait(min(POLL, due - time.monotonic()))
            if self.error and any(x.topic == "stop" and not x.attempts for x in self._pending()):
                delay, retry_at = FIRST_RETRY, 0.0
        if self._ledger:
            self._ledger.close()

    def _pending(self) -> list[Letter]:
        """This recipient's letters. A broken record is for the study's thread to report."""
        if self._directory is None:
            return []
        try:
            self._ledger = self._ledger or Ledger(self._directory)
            letters = self._ledger.outbox.pending()
        except SeqmonError:
            return []
        return [x for x in letters if x.recipient == self.recipient.name and x.id not in self._sent]

    def _try(self, hurry: bool) -> bool:
        batch: list[Letter] = []
        try:
            letters = self._pending()
            batches = [[x] for x in letters if x.topic in _ALONE]
            others = [x for x in letters if x.topic not in _ALONE]
            self._withheld = bool(others) and not hurry and time.monotonic() < self._quiet_until
            if others and not self._withheld:
                batches.append(others)
            for batch in batches:
                self._send(*summarise(batch, self.recipient.blind, self.study))
                self._sent.update(x.id for x in batch)
                self._record()
                if batch is others:
                    self._quiet_until = time.monotonic() + SPACING
            batch = []
            while self.unstored:
                self._send(*self.unstored[0])
                self.unstored.popleft()
        except Exception as error:
            self._note_failure(batch, explain(error))
            return False
        self._record()
        self.error, self.failing_since, self.up_to_date = None, None, True
        return True

    def _send(self, title: str, body: str) -> None:
        if self._ending and not self._flush:
            raise Undelivered("seqmon is stopping")
        Channel(self.recipient).send(title, body)
        log(
            self.study,
            f"sent to {self.recipient.name}: {'stop' if title[:4] == 'STOP' else 'notice'}",
        )

    def _record(self) -> None:
        if self._ledger and self._sent:
            with suppress(SeqmonError), self._ledger.transaction():
                self._ledger.outbox.delivered(sorted(self._sent))
            self._sent &= {x.id for x in self._ledger.outbox.pending()}

    def _note_failure(self, batch: list[Letter], error: str) -> None:
        if error != self.error:
            text = f"not delivered to {self.recipient.name}, kept to try again: {error}"
            log(self.study, text, error=True)
        self.error, self.up_to_date = error, False
        self.failing_since = self.failing_since or time.monotonic()
        if self._ledger and batch:
            with suppress(SeqmonError), self._ledger.transaction():
                self._ledger.outbox.failed([x.id for x in batch], error)


class Courier:
    """A study's deliveries."""

    def __init__(self, study: str, directory: Path) -> None:
        self._study, self._directory = study, directory
        self.senders: dict[str, Sender] = {}

    def address(self, recipients: tuple[Recipient, ...], *, record: bool = True) -> None:
        """Deliver to these recipients from now on. Without `record`, the outbox is not opened."""
        before, senders = dict(self.senders), {}
        for recipient in recipients:
            sender = before.pop(recipient.name, None)
            if sender is None:
                sender = Sender(self._study, self._directory if record else None, recipient)
                sender.thread.start()
            sender.recipient, senders[recipient.name] = recipient, sender
        self.senders = senders
        for sender in before.values():
            sender.end(flush=False)
        self.wake()

    @property
    def failing(self) -> bool:
        """Whether any recipient's last try failed."""
        return any(sender.error for sender in self.senders.values())

    def wake(self) -> None:
        """There may be new letters."""
        for sender in self.senders.values():
            sender.wake.set()

    def alert(self, title: str, body: str) -> None:
        """Tell of a fault that the record cannot hold, a full disk for one."""
        for sender in self.senders.values():
            if "fault" in sender.recipient.topics:
                sender.unstored.append((notice(self._study, title), body[:LIMIT]))
        self.wake()

    def faults(self) -> dict[str, str | None]:
        """By fault name: recipients that have failed for long, and None for those that work."""
        found: dict[str, str | None] = {}
        for name, sender in self.senders.items():
            since = sender.failing_since
            if since and time.monotonic() - since >= LASTING:
                found[f"delivery to {name}"] = f"Messages are not reaching {name}: {sender.error}."
            elif sender.up_to_date:
                found[f"delivery to {name}"] = None
        return found

    def end(self, *, flush: bool, deadline: float) -> None:
        """Wait until `deadline`, on the monotonic clock, for sends that are under way."""
        for sender in self.senders.values():
            sender.end(flush)
        for sender in self.senders.values():
            sender.thread.join(max(0, deadline - time.monotonic()))
