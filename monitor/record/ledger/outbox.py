"""Messages that are owed. They commit with their events and stay until they are accepted."""

import time
from collections.abc import Callable, Iterable

from monitor.output.letter import Letter
from monitor.record.ledger.database import Database

_TEXTS = "title, body, blind_title, blind_body"


def _storable(text: str | None) -> str | None:
    """A file name that is not valid Unicode would otherwise fail the whole transaction."""
    return text and text.encode(errors="backslashreplace").decode()


class Outbox:
    """The letters of one study."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, letter: Letter) -> None:
        """Queue a letter."""
        texts = letter.title, letter.body, letter.blind_title, letter.blind_body
        self._db.run(
            f"INSERT INTO outbox (event, recipient, topic, {_TEXTS}, queued) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            *(letter.event, letter.recipient, letter.topic, *map(_storable, texts), time.time()),
        )

    def pending(self) -> list[Letter]:
        """The letters not yet delivered, oldest first."""
        rows = self._db.run(
            f"SELECT event, recipient, topic, {_TEXTS}, id, attempts, error, queued FROM outbox "
            "WHERE delivered IS NULL ORDER BY id"
        )
        return [Letter(*row) for row in rows]

    def reach(self, ids: Iterable[int], address: str) -> None:
        """Note that one of a recipient's addresses, given as a digest, has these letters."""
        self._db.run_each("REPLACE INTO reached VALUES (?, ?)", [(id, address) for id in ids])

    def reached(self) -> dict[int, set[str]]:
        """For each letter that only some of its addresses have, those that do."""
        found: dict[int, set[str]] = {}
        if self._db.format() >= 2:
            for id, address in self._db.run("SELECT letter, address FROM reached"):
                found.setdefault(id, set()).add(address)
        return found

    def delivered(self, ids: Iterable[int]) -> None:
        """Note that every address has these letters. Only the fact is kept, not the text."""
        with self._db.transaction():
            self._db.run_each(
                "UPDATE outbox SET delivered = ?, attempts = attempts + 1, error = NULL, "
                "title = '', body = '', blind_title = NULL, blind_body = NULL WHERE id = ?",
                [(time.time(), id) for id in ids],
            )
            self._db.run(
                "DELETE FROM reached WHERE letter NOT IN "
                "(SELECT id FROM outbox WHERE delivered IS NULL)"
            )

    def failed(self, ids: Iterable[int], error: str) -> None:
        """Note a failed attempt. `error` must hold no secret."""
        self._db.run_each(
            "UPDATE outbox SET attempts = attempts + 1, error = ? WHERE id = ?",
            [(_storable(error), id) for id in ids],
        )

    def drop_pending(self, topics: Iterable[str]) -> None:
        """Withdraw undelivered letters that are no longer true."""
        self._db.run_each(
            "DELETE FROM outbox WHERE delivered IS NULL AND topic = ?", [(t,) for t in topics]
        )

    def has(self, event: int, recipient: str) -> bool:
        """Whether a letter about this event was queued for this recipient, delivered or not."""
        sql = "SELECT 1 FROM outbox WHERE event = ? AND recipient = ? LIMIT 1"
        return bool(self._db.run(sql, event, recipient))

    def scrub(self, clean: Callable[[str], str]) -> None:
        """Pass the text of every undelivered letter through `clean`."""
        with self._db.transaction():
            for id, *texts in self._db.run(
                f"SELECT id, {_TEXTS} FROM outbox WHERE delivered IS NULL"
            ):
                cleaned = [text and clean(text) for text in texts]
                if cleaned != texts:
                    sql = f"UPDATE outbox SET ({_TEXTS}) = (?, ?, ?, ?) WHERE id = ?"
                    self._db.run(sql, *cleaned, id)
