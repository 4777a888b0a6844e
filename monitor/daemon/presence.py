"""One daemon to a record, and how others can tell that it is there."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from monitor.errors import SeqmonError

_LOCK, _LAST_SCAN = "daemon.lock", "last-scan"
COMPUTING = "computing"  # there while a script runs


class RecordLock:
    """The right to run a record. The system takes it back however the process ends."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._lock = FileLock(directory / _LOCK, thread_local=False, mode=0o600)
        self._acquire()

    def _acquire(self) -> None:
        directory = self._directory
        try:
            directory.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            directory.mkdir(mode=0o700, exist_ok=True)
            self._lock.acquire(timeout=0.5)  # `daemon_status` holds it for an instant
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

    def renew(self) -> None:
        """Take the lock again if its file has gone, as when the folder was deleted and restored."""
        if self._directory.exists() and not (
            self._lock.is_locked and (self._directory / _LOCK).exists()
        ):
            self._lock.release()
            self._acquire()

    def scanned(self) -> None:
        """Note that a scan has just ended."""
        with suppress(OSError):
            (self._directory / _LAST_SCAN).touch(mode=0o600)

    def release(self) -> None:
        """Let another daemon have the record."""
        self._lock.release()


def last_scan(directory: Path) -> float | None:
    """When a scan last ended, in epoch seconds."""
    with suppress(OSError):
        return (directory / _LAST_SCAN).stat().st_mtime
    return None


@dataclass(frozen=True)
class DaemonStatus:
    """Whether a daemon has a record, when it last scanned, and whether it is running a script."""

    running: bool
    last_scan: float | None
    computing: bool = False


def daemon_status(directory: Path) -> DaemonStatus:
    """Ask by trying the lock. A record that no daemon ever ran is not given a lock file."""
    running = False
    try:
        if (directory / _LOCK).exists():
            with FileLock(directory / _LOCK, timeout=0.03, poll_interval=0.01, mode=0o600):
                pass
    except OSError as error:
        running = isinstance(error, Timeout)
    return DaemonStatus(running, last_scan(directory), running and (directory / COMPUTING).exists())
