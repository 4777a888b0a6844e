"""One recipient's thread, which keeps trying each of their addresses until it has every letter."""

import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from monitor.daemon.delivery.channel import Channel, Undelivered, channels
from monitor.daemon.delivery.retries import Retries
from monitor.daemon.delivery.summary import summarise
from monitor.daemon.log import explain, log
from monitor.daemon.secrets import expand
from monitor.errors import SeqmonError, UsageError
from monitor.output.letter import Letter
from monitor.plan.load import Recipient
from monitor.record.ledger.outbox import Outbox
from monitor.record.ledger.store import Ledger

POLL = 30.0  # for letters that a command queues while the study's own thread is stalled
SPACING = 10.0  # alerts that follow one another faster are gathered; a stop never waits
ALERT = "alert"  # the topic of a letter that the record could not hold
# Whether to go on testing is never one line of a summary.
_ALONE = ("stop", "resume", "deadline", "record", ALERT)


@dataclass
class _Address:
    channel: Channel
    retries: Retries = field(default_factory=Retries)
    stops_tried: set[int] = field(default_factory=set)  # any other stop cuts the wait short
    quiet_until: float = 0.0


def _identity(letter: Letter) -> tuple[int, float]:
    """Not just the id, which a restored record gives out again."""
    return letter.id, letter.queued


class Sender:
    """Takes letters from the record in `directory`, if that is set, and from `alerts`."""

    def __init__(self, study: str, recipient: Recipient, on_failure: Callable[[], None]) -> None:
        self.study, self.recipient, self._on_failure = study, recipient, on_failure
        self.directory: Path | None = None
        self.alerts: deque[Letter] = deque(maxlen=20)
        self.up_to_date = False  # nothing was owed at the last try
        self._url, self._bad_url = "", False
        self._addresses: list[_Address] = []
        # The addresses that have each letter, kept here too in case the record cannot be told.
        self._reached: dict[tuple[int, float], set[str]] = defaultdict(set)
        self._changed = threading.Condition()
        self._woken = self._working = self._ending = self._flush = False
        self.thread = threading.Thread(target=self._run, daemon=True)

    @property
    def failing(self) -> bool:
        """Whether the last try at any address failed."""
        return self._bad_url or any(address.retries.failure for address in self._addresses)

    @property
    def hopeless(self) -> bool:
        """Whether every address that fails is now tried only rarely."""
        return (
            all(a.retries.hopeless for a in self._addresses if a.retries.failure) and self.failing
        )

    def lasting_failures(self) -> list[str]:
        """The causes that others should hear of."""
        return [self._cause(a) for a in self._addresses if a.retries.lasting]

    def wake(self) -> None:
        """There may be new letters."""
        with self._changed:
            self._woken = True
            self._changed.notify_all()

    def wait(self, deadline: float) -> None:
        """Wait until all that is due has been tried."""
        with self._changed:
            self._changed.wait_for(
                lambda: not (self._woken or self._working), deadline - time.monotonic()
            )

    def end(self, flush: bool) -> None:
        """Let the thread end, with `flush` after a last try at everything."""
        self._flush, self._ending = flush, True
        self.wake()

    def _run(self) -> None:
        due, last = time.monotonic() + POLL, False
        while not last:
            with self._changed:
                self._working = False
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._woken, due - time.monotonic())
                self._woken, self._working, last = False, True, self._ending
            due = min([*self._deliver(hurry=last), time.monotonic() + POLL])

    @contextmanager
    def _outbox(self) -> Iterator[Outbox | None]:
        """Opened each time, so that a record that was put back is never confused with the old."""
        if (directory := self.directory) is None:
            yield None
        else:
            with closing(Ledger(directory)) as ledger:
                yield ledger.outbox

    def _owed(self) -> list[Letter]:
        """A record that cannot be read is for the study's thread to report."""
        letters = list(self.alerts)
        with suppress(SeqmonError), self._outbox() as outbox:
            if outbox:
                stored = [x for x in outbox.pending() if x.recipient == self.recipient.name]
                letters, reached = stored + letters, outbox.reached()
                for letter in stored:
                    self._reached[_identity(letter)].update(reached.get(letter.id, ()))
        return letters

    def _follow_url(self) -> None:
        """Start afresh when the URL or its secret has changed."""
        try:
            url = expand(self.recipient.url, self.recipient.name)
            if url != self._url:
                self._addresses = [_Address(channel) for channel in channels(self.recipient)]
            self._url, self._bad_url = url, False
        except UsageError:  # announced as a fault of the study file
            self._url, self._bad_url, self._addresses = "", True, []

    def _deliver(self, hurry: bool) -> list[float]:
        """Try what is due. Returns when each address that is still owed something is next due."""
        self._follow_url()
        letters = self._owed()
        times = [
            due for a in self._addresses if (due := self._deliver_to(a, letters, hurry)) is not None
        ]
        self.up_to_date = not (self.failing or times)
        keys = {address.channel.key for address in self._addresses}
        done = [x for x in letters if keys and keys <= self._reached[_identity(x)]]
        for alert in (x for x in done if x in self.alerts):
            self.alerts.remove(alert)
        if stored := [x.id for x in done if x.topic != ALERT]:
            with suppress(SeqmonError), self._outbox() as outbox:
                if outbox:
                    outbox.delivered(stored)
                    for letter in done:
                        del self._reached[_identity(letter)]
        return times

    def _deliver_to(self, address: _Address, letters: list[Letter], hurry: bool) -> float | None:
        owed = [x for x in letters if address.channel.key not in self._reached[_identity(x)]]
        if not owed:
            address.retries = Retries()
            return None
        stops = {x.id for x in owed if x.topic == "stop"}
        if stops <= address.stops_tried and time.monotonic() < address.retries.due:
            return address.retries.due
        address.stops_tried = stops
        batches = [[x] for x in owed if x.topic in _ALONE]
        others = [x for x in owed if x.topic not in _ALONE]
        gathering = bool(others) and not hurry and time.monotonic() < address.quiet_until
        if others and not gathering:
            batches.append(others)
        for batch in batches:
            if (self._ending and not self._flush) or not self._send(address, batch):
                return address.retries.due
            if batch is others:
                address.quiet_until = time.monotonic() + SPACING
        return address.quiet_until if gathering else None

    def _send(self, address: _Address, batch: list[Letter]) -> bool:
        ids = [x.id for x in batch if x.topic != ALERT]
        try:
            address.channel.send(*summarise(batch, self.recipient.blind, self.study))
        except Exception as error:
            failure = error if isinstance(error, Undelivered) else Undelivered(explain(error))
            self._note_failure(address, ids, failure)
            return False
        address.retries = Retries()
        for letter in batch:
            self._reached[_identity(letter)].add(address.channel.key)
        with suppress(SeqmonError), self._outbox() as outbox:
            if outbox and ids:
                outbox.reach(ids, address.channel.key)
        what = "stop" if batch[0].topic == "stop" else "notice"
        log(self.study, f"sent to {self.recipient.name}: {what}")
        return True

    def _cause(self, address: _Address) -> str:
        cause = str(address.retries.failure)
        return f"{address.channel.name}: {cause}" if len(self._addresses) > 1 else cause

    def _note_failure(self, address: _Address, ids: list[int], failure: Undelivered) -> None:
        is_new = str(failure) != str(address.retries.failure)
        for each in self._addresses if failure.kind == "login" else [address]:
            each.retries.failed(failure)
            each.stops_tried = each.stops_tried | address.stops_tried
        cause = self._cause(address)
        if is_new:
            text = f"not delivered to {self.recipient.name}, kept to try again: {cause}"
            log(self.study, text, error=True)
        with suppress(SeqmonError), self._outbox() as outbox:
            if outbox and ids:
                outbox.failed(ids, cause)
        self._on_failure()
