"""The pages' own read-only copy of each record, so that no page waits on a study's thread."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from monitor.daemon.condition import Condition
from monitor.daemon.log import explain
from monitor.errors import SeqmonError
from monitor.output.view import StudyView, Viewer
from monitor.output.view.history import Entry, History
from monitor.plan.load import StudyFile
from monitor.record.desk import Desk
from monitor.web.card import Card

T = TypeVar("T")
PATIENCE = 3.0  # seconds; the browser gives up on an answer after five
_KEEP_UP_SECONDS = 3.0
_NO_ANSWER = "Its record does not answer. Another program may have locked it."


class NoSuchStudy(SeqmonError):
    """No study that is being run has this id."""


class Record:
    """One study's open record, with a thread of its own: a locked one holds up no other."""

    def __init__(self, file: StudyFile, state_dir: Path | None) -> None:
        self.file, self._state_dir = file, state_dir
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="page")
        self._desk: Desk | None = None
        self._views: dict[bool, StudyView] = {}  # by whether the reader is blind
        self._history: History | None = None
        self._busy_since: float | None = None

    def ask(self, question: Callable[[Desk], T]) -> T:
        """The answer to `question`, from the record as it is now."""
        return self.wait(self.begin(question))

    def begin(self, question: Callable[[Desk], T]) -> "Future[T]":
        """Have `question` answered in the background."""
        return self._thread.submit(self._answer, question)

    def catch_up(self, with_history: bool) -> None:
        """Begin to read what is new, unless the record is busy. A failure is left to the pages."""
        if self._busy_since is None:
            with suppress(RuntimeError):  # it has just been closed
                self.begin(self._follow_history if with_history else lambda desk: None)

    def wait(self, asked: "Future[T]") -> T:
        """The answer. A record that has been silent for long is not waited for again."""
        since = self._busy_since or time.monotonic()
        try:
            return asked.result(max(0.0, since + PATIENCE - time.monotonic()))
        except TimeoutError:
            asked.cancel()
            raise SeqmonError(_NO_ANSWER) from None

    def _answer(self, question: Callable[[Desk], T]) -> T:
        self._busy_since = time.monotonic()
        try:
            desk = self._desk = self._desk or Desk(self.file, self._state_dir)
            if desk.refresh() or desk.file is not self.file:
                desk.file, self._views = self.file, {}
                if self._history:
                    self._follow_history(desk)
            return question(desk)
        except Exception:
            self._forget()
            raise
        finally:
            self._busy_since = None

    def view(self, desk: Desk, *, blind: bool) -> StudyView:
        """A question for `ask`: the study as one kind of reader may see it."""
        if blind not in self._views:
            viewer = Viewer(desk.file, desk.state, blind=blind, state_dir=desk.state_option)
            self._views[blind] = viewer.study()
        return replace(self._views[blind], at=time.time(), undelivered=desk.undelivered)

    def history(self, desk: Desk, *, blind: bool) -> list[Entry]:
        """A question for `ask`: the decisions and corrections that this reader may see."""
        history = self._history or self._follow_history(desk)
        return Viewer(desk.file, desk.state, blind=blind).history(history.entries)

    def _follow_history(self, desk: Desk) -> History:
        history, state = self._history, desk.state
        if history is None or len(history.state.erasures) != len(state.erasures):
            history = self._history = History()
        known = history.state.seq
        history.add(desk.ledger.events(after=known)[: state.seq - known])
        return history

    def _forget(self) -> None:
        if self._desk:
            self._desk.ledger.close()
        self._desk, self._views, self._history = None, {}, None

    def close(self) -> None:
        """Close the record, once what has been asked is answered."""
        self._thread.submit(self._forget)
        self._thread.shutdown(wait=self._busy_since is None)


class Board:
    """The open records of a daemon's studies. Views are made only on demand."""

    def __init__(self, conditions: Callable[[], list[Condition]], state_dir: Path | None) -> None:
        self._conditions, self._state_dir = conditions, state_dir
        self._records: dict[str, Record] = {}
        self._lock, self._closed = threading.Lock(), threading.Event()

    def _current(self) -> list[tuple[Condition, Record | None]]:
        """Each study file with its record. A refused one's record belongs to someone else."""
        with self._lock:
            earlier, self._records = self._records, {}
            found: list[tuple[Condition, Record | None]] = []
            for condition in () if self._closed.is_set() else self._conditions():
                record = None
                if condition.file and condition.state != "refused":
                    record = earlier.pop(condition.name, None)
                    record = record or Record(condition.file, self._state_dir)
                    record.file, self._records[condition.name] = condition.file, record
                found.append((condition, record))
        for record in earlier.values():
            record.close()
        return found

    def keep_up(self, *, with_history: bool) -> None:
        """Read what is new in each record every few seconds, so that no visitor waits for that."""

        def follow() -> None:
            while not self._closed.is_set():
                for _, record in self._current():
                    if record:
                        record.catch_up(with_history)
                self._closed.wait(_KEEP_UP_SECONDS)

        threading.Thread(target=follow, name="page", daemon=True).start()

    def cards(self, *, blind: bool = True, only: str | None = None) -> list[Card]:
        """Each study as it is now, those that need attention first."""
        studies = [each for each in self._current() if only in (None, each[0].name)]
        records = (record for _, record in studies if record)
        asked = {record: record.begin(partial(record.view, blind=blind)) for record in records}
        cards = []
        for condition, record in studies:
            try:
                view = record.wait(asked[record]) if record else None
                cards.append(Card(condition, time.time(), view))
            except Exception as error:
                cards.append(Card(condition, time.time(), error=explain(error)))
        return sorted(cards, key=lambda card: (-card.urgency, card.title.casefold()))

    def card(self, study: str, *, blind: bool = True) -> Card:
        """One study's card. Of a study file and its refused copy, that of the first."""
        cards = self.cards(blind=blind, only=study)
        if not cards:
            raise NoSuchStudy(f"There is no study {study!r} here.")
        return min(cards, key=lambda card: card.condition.state == "refused")

    def record(self, study: str) -> Record:
        """The record of a study that is being run."""
        for condition, record in self._current():
            if record and condition.name == study:
                return record
        raise NoSuchStudy(f"There is no study {study!r} here, or it is not being run.")

    def close(self) -> None:
        """Close the records."""
        self._closed.set()
        with self._lock:
            records, self._records = self._records, {}
        for record in records.values():
            record.close()
