"""The lab page's own read-only copy of each study, so that it never waits on a study's thread."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from monitor.daemon.presence import last_scan
from monitor.errors import SeqmonError
from monitor.output.view import View, build_view
from monitor.plan.load import StudyFile
from monitor.record.desk import Desk

_PATIENCE = 4.0  # seconds; the page gives up on an answer after five
_UNREADABLE = "The record cannot be read just now. `seqmon status` says why."


class Board:
    """Views on demand: with nobody watching it does no work. One thread owns the connections."""

    def __init__(
        self, files: Callable[[], list[StudyFile]], state_dir: Path | None, show_evidence: bool
    ) -> None:
        self._files, self._state_dir, self._blind = files, state_dir, not show_evidence
        self._open: dict[str, tuple[Desk, View | None]] = {}
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="page")
        self._thread.submit(self._read_all)

    def views(self) -> list[View]:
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

    def _read_all(self) -> list[View]:
        views = []
        for file in self._files():
            try:
                views.append(self._read(file))
            except (SeqmonError, OSError):
                self._forget(file.study)
                names = {"study": file.study, "title": file.title or file.study}
                views.append(names | {"state": "unknown", "error": _UNREADABLE})
        return views

    def _read(self, file: StudyFile) -> View:
        if file.study not in self._open:
            self._open[file.study] = Desk(file, self._state_dir), None
        desk, view = self._open[file.study]
        if desk.refresh() or view is None or desk.file is not file:
            desk.file = file
            view = build_view(file, desk.state, blind=self._blind)
            self._open[file.study] = desk, view
        now, scanned = time.time(), last_scan(desk.directory)
        return view | {
            "at": now,
            "undelivered": desk.undelivered,
            "labels": file.labels,
            "last_scan": scanned,
            "stale": scanned is None or now - scanned > 60 + 3 * file.scan_seconds,
        }
