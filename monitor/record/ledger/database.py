"""The SQLite file: its format, its settings, and its errors in words."""

import os
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

from monitor.errors import SeqmonError

APPLICATION_ID = int.from_bytes(b"SQMN")
RESTORE = (
    "It was left untouched. Restore a copy made by `seqmon backup` or, if there is none, move it "
    "away and run `seqmon recover`."
)
_BUSY_SECONDS = 60

# Entry i turns format i into format i + 1. A released entry never changes.
MIGRATIONS: list[list[str]] = [
    [
        f"PRAGMA application_id = {APPLICATION_ID}",
        """CREATE TABLE events (seq INTEGER PRIMARY KEY, at REAL NOT NULL, kind TEXT NOT NULL,
           body TEXT NOT NULL, seal TEXT NOT NULL, hash TEXT NOT NULL)""",
        *(
            f"""CREATE TRIGGER events_no_{verb} BEFORE {verb} ON events
                BEGIN SELECT RAISE(ABORT, 'events are append-only'); END"""
            for verb in ("update", "delete")
        ),
        "CREATE TABLE details (seq INTEGER PRIMARY KEY, salt TEXT NOT NULL, detail TEXT NOT NULL)",
        """CREATE TABLE versions (seq INTEGER PRIMARY KEY, base INTEGER, prefix INTEGER NOT NULL,
           suffix INTEGER NOT NULL, data BLOB NOT NULL)""",
        "CREATE INDEX versions_base ON versions (base) WHERE base IS NOT NULL",
        "CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
        """CREATE TABLE outbox (id INTEGER PRIMARY KEY AUTOINCREMENT, event INTEGER NOT NULL,
           recipient TEXT NOT NULL, topic TEXT NOT NULL, title TEXT NOT NULL, body TEXT NOT NULL,
           blind_title TEXT, blind_body TEXT, attempts INTEGER NOT NULL DEFAULT 0, error TEXT,
           queued REAL NOT NULL, delivered REAL)""",
        "CREATE INDEX outbox_event ON outbox (event, recipient)",
        "CREATE INDEX outbox_pending ON outbox (id) WHERE delivered IS NULL",
    ],
    [
        """CREATE TABLE reached (letter INTEGER NOT NULL, address TEXT NOT NULL,
           PRIMARY KEY (letter, address)) WITHOUT ROWID""",
    ],
    [],  # readings and plans have keys that 0.2.0 would stumble over
]


class LedgerError(SeqmonError):
    """The record is missing, damaged, too new, or cannot be written."""


def file_uri(path: PurePath) -> str:
    """An absolute path as SQLite wants it: a Windows server's name is part of the URI's path."""
    rooted = "/" + path.as_posix().removeprefix("/")
    return "file://" + quote(os.fsencode(rooted), safe="/:")


class Database:
    """A connection whose failures are all `LedgerError`s."""

    def __init__(self, path: Path, *, scratch: bool = False) -> None:
        """With `scratch`, a nameless temporary database that stands in for `path` in messages."""
        self.path = path
        self._upgrades = False
        target = "" if scratch else f"{file_uri(path.absolute())}?mode=rw"
        try:
            self._connection = sqlite3.connect(
                target,
                timeout=_BUSY_SECONDS,
                isolation_level=None,
                check_same_thread=False,
                uri=True,
            )
        except sqlite3.Error as error:
            raise self._explain(error) from None
        try:
            # The default journal keeps the record one file; EXTRA makes commits outlast power cuts.
            for setting in ("synchronous=EXTRA", "secure_delete=ON", "recursive_triggers=ON"):
                self.run(f"PRAGMA {setting}")
        except LedgerError:
            self.close()
            raise

    def run(self, sql: str, *values: object) -> list[Any]:
        """The rows of one statement."""
        try:
            return self._connection.execute(sql, values).fetchall()
        except (sqlite3.Error, UnicodeDecodeError) as error:
            raise self._explain(error) from None

    def run_each(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        """One statement for each of `rows`, all or none."""
        with self.transaction():
            try:
                self._connection.executemany(sql, rows)
            except sqlite3.Error as error:
                raise self._explain(error) from None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Hold the write lock; commit at the end. Inside another, it is part of that one."""
        if self._connection.in_transaction:
            yield
            return
        self.run("BEGIN IMMEDIATE")
        try:
            if self._upgrades:
                self.migrate()
            yield
            self.run("COMMIT")
        finally:
            if self._connection.in_transaction:
                self.run("ROLLBACK")

    def migrate(self) -> None:
        """Bring the file up to the current format, all or nothing."""
        with self.transaction():
            for number, script in list(enumerate(MIGRATIONS, 1))[self.format() :]:
                for statement in (*script, f"PRAGMA user_version = {number}"):
                    self.run(statement)

    def format(self) -> int:
        """The number of the file's format. Refuses that of a newer seqmon."""
        number: int = self.run("PRAGMA user_version")[0][0]
        if number > len(MIGRATIONS):
            raise LedgerError(
                f"The record {self.path} has format {number}, from a newer version of seqmon; "
                f"this one reads up to {len(MIGRATIONS)}. It was left untouched. Upgrade seqmon."
            )
        return number

    def recognise(self) -> None:
        """Refuse what is not a record. An older one is upgraded only with the first write."""
        if self.run("PRAGMA application_id")[0][0] != APPLICATION_ID or self.format() < 1:
            raise self.damaged("it is empty or is not a seqmon record")
        self._upgrades = True

    def copy_to(self, other: "Database") -> None:
        """Copy one consistent state, even while another process writes."""
        try:
            self._connection.backup(other._connection)
        except sqlite3.Error as error:
            raise other._explain(error) from None

    def close(self) -> None:
        """Release the file."""
        self._connection.close()

    def damaged(self, how: str) -> LedgerError:
        """The error for a record that cannot be trusted."""
        return LedgerError(f"The record {self.path} is damaged: {how}. {RESTORE}")

    def _explain(self, error: Exception) -> LedgerError:
        advice = {
            "FULL": "The disk is full. Free some space; nothing was half written.",
            "BUSY": "Another process has kept it locked. Try again.",
            "READONLY": "Run as the user who owns it, and check that it has not been moved.",
            "CANTOPEN": "Run as the user who owns it.",
            "IOERR": "Check the disk and its free space; nothing was half written.",
        }
        name = getattr(error, "sqlite_errorname", "")
        for code, text in advice.items():
            if name.startswith(f"SQLITE_{code}"):
                return LedgerError(f"The record {self.path} cannot be used ({error}). {text}")
        # Other texts can quote the record's content.
        return self.damaged(str(error) if name else "it holds text that cannot be read")


@contextmanager
def new_database(path: Path) -> Iterator[Database]:
    """A private file that appears at `path` only once complete, and never replaces another."""
    handle, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    os.close(handle)
    draft = Path(name)
    try:
        database = Database(draft)
        try:
            yield database
        finally:
            database.close()
        try:
            os.link(draft, path)
        except OSError:
            if not path.exists():  # a file system without hard links
                draft.rename(path)
    finally:
        draft.unlink(missing_ok=True)
