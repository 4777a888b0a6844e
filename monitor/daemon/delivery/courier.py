"""Empty the outbox: a thread for each recipient, so that a dead server delays nobody else."""

import math
import re
import threading
import time
from collections import deque
from contextlib import suppress
from pathlib import Path

from monitor.daemon.delivery.channel import Channel, Undelivered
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
LIMIT = 999  # characters; Teams cuts off the rest
_ALONE = ("stop", "resume")  # whether to test is never one line of a summary
_HEAD = re.compile(r"Record head [0-9a-f]{64}$")


def wording(letters: list[Letter], blind: bool, study: str) -> tuple[str, str]:
    """Title and text of one message that stands for all of `letters`."""
    texts = [
        (x.blind_title or notice(study, "news"), x.blind_body or "See `seqmon status`.")
        if blind
        else (x.title, x.body)
        for x in letters
    ]
    if len(texts) == 1:
        return texts[0]
    events = [x.event for x in letters if x.event > 0] or [0]
    footer = f"See `seqmon status` for all. Events {min(events)} to {max(events)}."
    heads = [head for _, body in texts for head in _HEAD.findall(body)]
    footer = " ".join([footer, *heads[-1:]])
    title = notice(study, f"{len(texts)} notices")
    room = LIMIT - len(title) - len(footer) - 40
    shown = texts[-6:]
    lines = [f"{len(texts) - len(shown)} earlier notices, then:"] if len(texts) > 6 else []
    for subject, body in shown:
        text = body.rpartition("\n\nEvent ")[0] or body  # one footer serves them all
        line = f"{subject.removeprefix(notice(study, ''))}: {' '.join(text.split())}"
        share = room // len(shown) - 1
        lines.append(line if len(line) <= share else line[: share - 3] + "...")
    return title, "\n".join([*lines, footer])


class Round:
    """One recipient's deliveries. Back-off is in memory, so a restart tries at once."""

    def __init__(self, study: str, directory: Path | None, recipient: Recipient) -> None:
        self.study, self.recipient, self._directory = study, recipient, directory
        self.error: str | None = None
        self.failing_since: float | None = None
        self.proved = False  # nothing is owed, as of the last try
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
                self._send(*wording(batch, self.recipient.blind, self.study))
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
        self.error, self.failing_since, self.proved = None, None, True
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
        self.error, self.proved = error, False
        self.failing_since = self.failing_since or time.monotonic()
        if self._ledger and batch:
            with suppress(SeqmonError), self._ledger.transaction():
                self._ledger.outbox.failed([x.id for x in batch], error)


class Courier:
    """A study's deliveries."""

    def __init__(self, study: str, directory: Path) -> None:
        self._study, self._directory = study, directory
        self.rounds: dict[str, Round] = {}

    def address(self, recipients: tuple[Recipient, ...], *, record: bool = True) -> None:
        """Deliver to these recipients from now on. Without `record`, the outbox is not opened."""
        before, rounds = dict(self.rounds), {}
        for recipient in recipients:
            round = before.pop(recipient.name, None)
            if round is None:
                round = Round(self._study, self._directory if record else None, recipient)
                round.thread.start()
            round.recipient, rounds[recipient.name] = recipient, round
        self.rounds = rounds
        for round in before.values():
            round.end(flush=False)
        self.wake()

    @property
    def failing(self) -> bool:
        """Whether any recipient's last try failed."""
        return any(round.error for round in self.rounds.values())

    def wake(self) -> None:
        """There may be new letters."""
        for round in self.rounds.values():
            round.wake.set()

    def alert(self, title: str, body: str) -> None:
        """Tell of a fault that the record cannot hold, a full disk for one."""
        for round in self.rounds.values():
            if "fault" in round.recipient.topics:
                round.unstored.append((notice(self._study, title), body[:LIMIT]))
        self.wake()

    def faults(self) -> dict[str, str | None]:
        """By fault name: recipients that have failed for long, and None for those that work."""
        found: dict[str, str | None] = {}
        for name, round in self.rounds.items():
            since = round.failing_since
            if since and time.monotonic() - since >= LASTING:
                found[f"delivery to {name}"] = f"Messages are not reaching {name}: {round.error}."
            elif round.proved:
                found[f"delivery to {name}"] = None
        return found

    def end(self, *, flush: bool, deadline: float) -> None:
        """Wait until `deadline`, on the monotonic clock, for sends that are under way."""
        for round in self.rounds.values():
            round.end(flush)
        for round in self.rounds.values():
            round.thread.join(max(0, deadline - time.monotonic()))
