"""One daemon to a record, and how others can tell that it is there. Light to import."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from monitor.errors import SeqmonError

_LOCK, _LAST_SCAN = "daemon.lock", "last-scan"


class Claim:
    """The right to run a record. The system takes it back however the process ends."""

    def __init__(self, directory: Path) -> None:
        from filelock import FileLock, Timeout

        self._mark = directory / _LAST_SCAN
        self._lock = FileLock(directory / _LOCK, thread_local=False, mode=0o600)
        try:
            directory.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            directory.mkdir(mode=0o700, exist_ok=True)
            self._lock.acquire(timeout=0.5)  # `pulse` holds it for an instant
        except Timeout:
            raise SeqmonError(
                f"Another seqmon is already running the record in {directory}. "
                "Use `seqmon status` to follow it, or stop it first."
            ) from None
        except OSError as error:
            raise SeqmonError(
                f"Cannot keep a record in {directory}: {error.strerror}. "
                "Choose a folder that you can write to with --state."
            ) from None

    def scanned(self) -> None:
        """Note that a scan has just ended."""
        with suppress(OSError):
            self._mark.touch(mode=0o600)

    def release(self) -> None:
        """Let another daemon have the record."""
        self._lock.release()


def last_scan(directory: Path) -> float | None:
    """When a scan last ended, in epoch seconds."""
    with suppress(OSError):
        return (directory / _LAST_SCAN).stat().st_mtime
    return None


def pulse(directory: Path) -> dict[str, Any]:
    """`running`: whether a daemon has this record. `last_scan`: epoch seconds, or None."""
    running = False
    with suppress(OSError):
        (directory / _LOCK).stat()
        from filelock import FileLock, Timeout

        try:
            with FileLock(directory / _LOCK, timeout=0.03, poll_interval=0.01, mode=0o600):
                pass
        except Timeout:
            running = True
    return {"running": running, "last_scan": last_scan(directory)}
