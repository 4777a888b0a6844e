"""The lab page's own read-only copy of each study, so that it never waits on a study's thread."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from monitor.daemon.presence import last_scan
from monitor.errors import SeqmonError
from monitor.output.view import StudyView, Viewer, as_json
from monitor.plan.load import StudyFile
from monitor.record.desk import Desk

_PATIENCE = 4.0  # seconds; the page gives up on an answer after five
_UNREADABLE = "The record cannot be read just now. `seqmon status` says why."


@dataclass(frozen=True)
class Card:
    """A study on the page: its view, or the `error` that says why there is none."""

    study: str
    title: str
    view: StudyView | None = None
    error: str | None = None
    last_scan: float | None = None
    stale: bool = False

    @property
    def healthy(self) -> bool:
        """Whether the study is being monitored, with no fault."""
        return self.view is not None and not (self.stale or self.view.faults)

    def as_json(self) -> object:
        """The study's entry in /status.json."""
        if self.view is None:
            return {
                "study": self.study,
                "title": self.title,
                "state": "unknown",
                "error": self.error,
            }
        return as_json(self.view) | {"last_scan": self.last_scan, "stale": self.stale}


class Board:
    """Views on demand: with nobody watching it does no work. One thread owns the connections."""

    def __init__(
        self, files: Callable[[], list[StudyFile]], state_dir: Path | None, show_evidence: bool
    ) -> None:
        self._files, self._state_dir, self._blind = files, state_dir, not show_evidence
        self._open: dict[str, tuple[Desk, StudyView | None]] = {}
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="page")
        self._thread.submit(self._read_all)

    def cards(self) -> list[Card]:
        """Each study as it is now. Raises TimeoutError if the records do not answer."""
        reading = self._thread.submit(self._read_all)
        try:
            return reading.result(_PATIENCE)
        finally:
            reading.cancel()

    def close(self) -> None:
        """Close the records."""
        self._thread.submit(self._forget_all)
        self._thread.shutdown(wait=False)

    def _forget_all(self) -> None:
        for study in list(self._open):
            self._forget(study)

    def _forget(self, study: str) -> None:
        if entry := self._open.pop(study, None):
            entry[0].ledger.close()

    def _read_all(self) -> list[Card]:
        cards = []
        for file in self._files():
            try:
                cards.append(self._read(file))
            except (SeqmonError, OSError):
                self._forget(file.study)
                cards.append(Card(file.study, file.title, error=_UNREADABLE))
        return cards

    def _read(self, file: StudyFile) -> Card:
        if file.study not in self._open:
            self._open[file.study] = Desk(file, self._state_dir), None
        desk, view = self._open[file.study]
        if desk.refresh() or view is None or desk.file is not file:
            desk.file = file
            view = Viewer(file, desk.state, blind=self._blind).study()
            self._open[file.study] = desk, view
        view = replace(view, at=time.time(), undelivered=desk.undelivered)
        scanned = last_scan(desk.directory)
        stale = scanned is None or view.at - scanned > 60 + 3 * file.scan_seconds
        return Card(file.study, file.title, view, last_scan=scanned, stale=stale)
