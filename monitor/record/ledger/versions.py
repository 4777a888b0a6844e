"""Stored file bytes. A file's newest version is whole; each older one is an edit of the next.

So a sheet that is saved after every participant takes room in proportion to its final size, and
the version that is wanted most is the quickest to read.
"""

import struct
import zlib
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from monitor.record.ledger.database import Database
from monitor.record.ledger.edits import rebuild, recipe
from monitor.text import common_start

_LARGE = 1 << 20
_SCATTERED = -1  # as a row's prefix: its data are a recipe, and not one stretch that differs


def _pack(data: bytes) -> bytes:
    return zlib.compress(data, 1)


class Versions:
    """Bytes by the seq of the event that announced them."""

    def __init__(self, database: Database) -> None:
        self._db = database
        self._packing: dict[int, Future[bytes]] = {}

    @contextmanager
    def expecting(self, files: Iterable[bytes]) -> Iterator[None]:
        """Pack these in another thread meanwhile: that takes as long as scoring them."""
        large = [data for data in files if len(data) > _LARGE]
        pool = ThreadPoolExecutor(1)
        self._packing = {id(data): pool.submit(_pack, data) for data in large}
        try:
            yield
        finally:
            self._packing = {}
            pool.shutdown(wait=False, cancel_futures=True)

    def put(self, seq: int, data: bytes, previous: int | None = None) -> None:
        """Store `data` as the version that follows `previous`."""
        with self._db.transaction():
            if previous and (old := self.get(previous)) is not None:
                prefix = common_start(old, data)
                suffix = common_start(old[prefix:][::-1], data[prefix:][::-1])
                stretch = old[prefix : len(old) - suffix]
                if len(stretch) > 256 and 2 * len(edits := recipe(old, data)) < len(stretch):
                    self._write(previous, seq, _SCATTERED, 0, edits)
                else:
                    self._write(previous, seq, prefix, suffix, stretch)
            self._write(seq, None, 0, 0, data)

    def _write(self, seq: int, base: int | None, prefix: int, suffix: int, data: bytes) -> None:
        ahead = self._packing.get(id(data))
        row = seq, base, prefix, suffix, ahead.result() if ahead else _pack(data)
        self._db.run("REPLACE INTO versions VALUES (?, ?, ?, ?, ?)", *row)

    def _edit(self, data: bytearray, seq: int, prefix: int, suffix: int, packed: bytes) -> None:
        try:
            if prefix == _SCATTERED:
                data[:] = rebuild(zlib.decompress(packed), data)
            else:
                data[prefix : len(data) - suffix] = zlib.decompress(packed)
        except (zlib.error, struct.error, TypeError):
            raise self._db.damaged(f"the file stored at event {seq} cannot be unpacked") from None

    def get(self, seq: int) -> bytes | None:
        """One version, or None if it was never stored or has been dropped."""
        rows = self._db.run(
            """WITH RECURSIVE line AS (SELECT * FROM versions WHERE seq = ? UNION ALL
                 SELECT v.* FROM versions v JOIN line ON v.seq = line.base AND v.seq > line.seq)
               SELECT seq, prefix, suffix, data FROM line ORDER BY seq DESC""",
            seq,
        )
        data = bytearray()
        for row in rows:
            self._edit(data, *row)
        return bytes(data) if rows else None

    def seqs(self) -> list[int]:
        """What is stored."""
        return [seq for (seq,) in self._db.run("SELECT seq FROM versions ORDER BY seq")]

    def newest_first(self, seqs: Iterable[int]) -> Iterator[tuple[int, bytes | None]]:
        """The versions of one file, at the cost of one edit each."""
        data, holds = bytearray(), None
        for seq in sorted(seqs, reverse=True):
            sql = "SELECT seq, prefix, suffix, data FROM versions WHERE seq = ? AND base = ?"
            if edit := self._db.run(sql, seq, holds):
                self._edit(data, *edit[0])
                yield seq, bytes(data)
            else:
                whole = self.get(seq)
                data = bytearray(whole or b"")
                yield seq, whole
            holds = seq

    def drop(self, seqs: Iterable[int]) -> None:
        """Delete versions. One that was an edit of them is made whole first."""
        doomed = set(seqs)
        with self._db.transaction():
            for seq, base in self._db.run("SELECT seq, base FROM versions WHERE base IS NOT NULL"):
                if base in doomed and seq not in doomed:
                    self._write(seq, None, 0, 0, self.get(seq) or b"")
            self._db.run_each("DELETE FROM versions WHERE seq = ?", ((seq,) for seq in doomed))
