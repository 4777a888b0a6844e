"""A study's record."""

import json
import os
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from copy import copy
from pathlib import Path
from typing import Any

from monitor.record.ledger import chain
from monitor.record.ledger.database import Database, LedgerError, new_database
from monitor.record.ledger.outbox import Outbox
from monitor.record.ledger.versions import Versions
from monitor.study.events import Event

__all__ = ["RECORD", "Ledger", "LedgerError"]

RECORD = "record.sqlite"
_LINKS = "SELECT events.*, salt, detail FROM events LEFT JOIN details USING (seq)"


class Ledger:
    """The record in `directory`, for one thread at a time. Only `create` makes a new one."""

    def __init__(self, directory: Path, create: bool = False) -> None:
        self.directory, self.path = directory, directory / RECORD
        try:
            if create and not self.path.exists():
                directory.parent.mkdir(0o700, parents=True, exist_ok=True)
                directory.mkdir(0o700, exist_ok=True)
                directory.chmod(0o700)
                with new_database(self.path) as fresh:
                    fresh.migrate()
            self._identity = self.path.stat()
        except OSError as error:
            if isinstance(error, FileNotFoundError) and not create:
                raise LedgerError(
                    f"There is no record in {directory}. Start one with `seqmon run` or "
                    "`seqmon register`, or say where it is with --state DIR."
                ) from None
            raise LedgerError(
                f"The record in {directory} cannot be used: {error.strerror}. Run as the user who "
                "owns it, or choose another folder with --state DIR."
            ) from None
        database = Database(self.path)
        try:
            database.recognise()
            self._attach(database)
        except LedgerError:
            database.close()
            raise

    def _attach(self, database: Database) -> None:
        self._db, self.outbox, self.versions = database, Outbox(database), Versions(database)
        self._data_version = database.run("PRAGMA data_version")

    def transaction(self) -> AbstractContextManager[None]:
        """Take the write lock. Everything inside commits together or not at all."""
        return self._db.transaction()

    @property
    def head(self) -> str:
        """The newest event's hash, which vouches for all before it; empty if there is none."""
        return self._last()[1]

    def hash_at(self, seq: int) -> str:
        """An event's hash; empty if there is no such event."""
        rows = self._db.run("SELECT hash FROM events WHERE seq = ?", seq)
        return rows[0][0] if rows else ""

    def in_place(self) -> bool:
        """Whether the file that was opened is still the one at its path."""
        try:
            return os.path.samestat(self._identity, self.path.stat())
        except OSError:
            return False

    def _last(self) -> tuple[int, str]:
        rows = self._db.run("SELECT seq, hash FROM events ORDER BY seq DESC LIMIT 1")
        return rows[0] if rows else (0, "")

    def events(self, after: int = 0) -> list[Event]:
        """The events with a seq above `after`, each checked against the chain."""
        links = self._db.run(f"{_LINKS} WHERE seq >= ? ORDER BY seq", after)
        if after and (not links or links[0][0] != after):
            raise self._db.damaged(f"event {after} is no longer in it")
        try:
            events = chain.unchain(links, after, links.pop(0)[5] if after else "")
        except chain.BrokenChain as broken:
            raise self._db.damaged(str(broken)) from None
        except chain.UnknownEvents:
            raise LedgerError(
                f"The record {self.path} has events from a newer version of seqmon. Upgrade seqmon."
            ) from None
        return events

    def links(self) -> list[chain.Link]:
        """Every event exactly as it is stored."""
        return [chain.Link(*row) for row in self._db.run(f"{_LINKS} ORDER BY seq")]

    def append(self, events: Iterable[Event]) -> None:
        """Add events, which must continue the numbering, and set the hash of each."""
        with self.transaction():
            (seq, head), rows, details = self._last(), [], []
            for event in events:
                seq += 1
                if event.seq != seq:
                    raise LedgerError(f"Event {event.seq} does not follow {self.path}. Try again.")
                seal = ""
                if event.detail:
                    salt, text, seal = chain.sealed(event.detail)
                    details.append((seq, salt, text))
                row = seq, float(event.at), event.kind, chain.encode(event.body), seal
                head = chain.hash_of(head, *row)
                event.stamp(hash=head)
                rows.append((*row, head))
            self._db.run_each("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)", rows)
            self._db.run_each("INSERT INTO details VALUES (?, ?, ?)", details)

    def rewrite_details(self, changes: Mapping[int, dict[str, Any] | None]) -> dict[str, str]:
        """Replace or remove details.

        The result must be appended, in this transaction, as `rewritten` in the body of an `erased`
        event: without that the chain no longer holds.
        """
        seals = {str(seq): "" for seq in sorted(changes)}
        self._db.run_each("DELETE FROM details WHERE seq = ?", [(seq,) for seq in changes])
        for seq, detail in changes.items():
            if detail:
                salt, text, seals[str(seq)] = chain.sealed(detail)
                self._db.run("INSERT INTO details VALUES (?, ?, ?)", seq, salt, text)
        return seals

    def changed(self) -> bool:
        """Whether another connection has written since this was last asked."""
        before, self._data_version = self._data_version, self._db.run("PRAGMA data_version")
        return before != self._data_version

    def check(self) -> None:
        """Refuse a file whose pages are damaged."""
        if self._db.run("PRAGMA quick_check(1)") != [("ok",)]:
            raise self._db.damaged("SQLite finds faults in its pages")

    def get_note(self, key: str) -> Any:
        """A note, or None. Notes lie outside the chain and outlast erasures: put no ids in them."""
        rows = self._db.run("SELECT value FROM notes WHERE key = ?", key)
        try:
            return json.loads(rows[0][0]) if rows else None
        except ValueError:
            return None

    def set_note(self, key: str, value: Any) -> None:
        """Keep anything that JSON can hold."""
        self._db.run("REPLACE INTO notes VALUES (?, ?)", key, chain.encode(value))

    def vacuum(self) -> None:
        """Rebuild the file, so that nothing deleted lingers in it. Not inside a transaction."""
        self._db.run("VACUUM")

    def backup(self, path: Path) -> None:
        """Write a consistent copy to a new file. Safe while the daemon runs."""
        if path.exists():
            raise LedgerError(f"{path} already exists. Choose another name for the backup.")
        with new_database(path) as database:
            self._db.copy_to(database)

    def snapshot(self) -> "Ledger":
        """A temporary copy, so that a long read sees one state and keeps no writer waiting."""
        frozen, database = copy(self), Database(self.path, scratch=True)
        self._db.copy_to(database)
        frozen._attach(database)
        return frozen

    def close(self) -> None:
        """Release the file."""
        self._db.close()
