"""What earlier scans found, in this run or another: when each file was first seen as it is.

A file's own date cannot be trusted, since sync tools keep old ones and servers' clocks differ. It
is believed only in a folder that has never been scanned, where there is nothing else to go by.
"""

from contextlib import suppress
from hashlib import sha256

from monitor.daemon.presence import last_scan
from monitor.record.desk import Desk
from monitor.study.arrivals import latest_version

_SEEN = "seen"  # beside the record: lines of a digest and a time, so no name is kept


def _digest(thing: object) -> str:
    return sha256(ascii(thing).encode()).hexdigest()[:20]


class Earlier:
    """For the study's own thread. Things are anything with a steady `repr`."""

    def __init__(self, desk: Desk) -> None:
        self._desk, self._path = desk, desk.directory / _SEEN
        self._seen: dict[str, float] = {}
        self._unsaved: list[str] = []
        with suppress(OSError):
            for line in self._path.read_text(encoding="ascii", errors="replace").splitlines():
                with suppress(ValueError):  # a line that a crash cut short
                    digest, since, _ = line.split()
                    self._seen[digest] = float(since)

    def last_scan(self) -> float | None:
        """When a scan of this study last ended."""
        return last_scan(self._desk.directory)

    def first_seen(self, thing: object) -> float | None:
        """The time that was noted for `thing`."""
        return self._seen.get(_digest(thing))

    def note(self, thing: object, since: float) -> None:
        """Remember when `thing` was first seen."""
        if (digest := _digest(thing)) not in self._seen:
            self._seen[digest] = since
            self._unsaved.append(f"{digest} {since:.3f} .\n")

    def save(self) -> None:
        """Keep the notes for later runs. Without them, files only seem newer than they are."""
        if self._unsaved:
            with suppress(OSError):
                self._path.touch(mode=0o600)
                with self._path.open("a", encoding="ascii") as file:
                    file.writelines(self._unsaved)
                self._unsaved = []

    def is_recorded(self, data: bytes) -> bool:
        """Whether the record has had these very bytes, under any name."""
        return sha256(data).hexdigest() in self._desk.state.by_digest

    def recorded(self, site: str, path: str) -> bytes:
        """The newest bytes that the record holds of a file; empty if it has none."""
        state = self._desk.state
        file = state.files.get(state.by_path.get((site, path), 0))
        return (file and self._desk.ledger.versions.get(latest_version(file))) or b""
