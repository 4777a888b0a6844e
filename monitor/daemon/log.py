"""The daemon's log: one plain line an event, written by a thread of its own.

Writing can block for ever, on a full pipe or in a Windows console where someone has clicked, so
whoever logs only leaves the lines in a queue.
"""

import logging
import os
import sys
import threading
import time
import traceback
from collections import deque
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import TextIO

from platformdirs import user_log_path

from monitor.errors import SeqmonError

LOG_VARIABLE = "SEQMON_LOG"
LOG_BYTES, OLD_LOGS = 2_000_000, 4
MOST_WAITING = 200_000  # lines; beyond this the oldest are dropped
PATIENCE = 5.0  # seconds for one line, when the process is about to end

_waiting: deque[tuple[str, TextIO]] = deque(maxlen=MOST_WAITING)
_changed = threading.Condition()
_writer: threading.Thread | None = None
_busy = False
_file: RotatingFileHandler | None = None


def usual_log() -> Path:
    """Where a daemon with no console writes its log."""
    return user_log_path("seqmon", appauthor=False) / "seqmon.log"


def log_to(path: Path) -> None:
    """From now on write to this file, keeping a few older ones beside it."""
    global _file
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    _file = RotatingFileHandler(
        path, maxBytes=LOG_BYTES, backupCount=OLD_LOGS, encoding="utf-8", delay=True
    )


def log(study: str, *texts: str, error: bool = False) -> None:
    """Queue each text as one line."""
    global _writer
    journal = "JOURNAL_STREAM" in os.environ and not _file
    when = "" if journal else time.strftime("%Y-%m-%d %H:%M:%S ")
    stream = sys.stderr if error else sys.stdout
    with _changed:
        _waiting.extend((_plain(f"{when}{study}: {text}"), stream) for text in texts)
        if not (_writer and _writer.is_alive()):
            _writer = threading.Thread(target=_write_for_ever, name="log", daemon=True)
            _writer.start()
        _changed.notify_all()


def flush() -> bool:
    """Wait for the queued lines while they move. Returns whether all were written."""
    with _changed:
        while _waiting or _busy:
            if not _changed.wait(PATIENCE):
                return False
    return True


def _write_for_ever() -> None:
    global _busy
    while True:
        with _changed:
            _busy = False
            _changed.notify_all()
            _changed.wait_for(lambda: _waiting)
            _busy = True
            lines = [_waiting.popleft() for _ in range(min(len(_waiting), 50))]
        with suppress(OSError, ValueError):  # a closed pipe or a full disk
            _write(lines)


def _write(lines: list[tuple[str, TextIO]]) -> None:
    for text, stream in lines:
        if _file:
            _file.handle(logging.makeLogRecord({"msg": text}))
        else:
            encoding = stream.encoding or "ascii"
            stream.write(text.encode(encoding, "backslashreplace").decode(encoding) + "\n")
    for stream in {stream for _, stream in lines}:
        stream.flush()


def _plain(text: str) -> str:
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def explain(error: Exception) -> str:
    """A failure in one line. The text of an unforeseen error is left out: it may hold a secret."""
    if isinstance(error, SeqmonError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}."
    place = traceback.extract_tb(error.__traceback__)[-1]
    return (
        f"Unexpected {type(error).__name__} at {os.path.basename(place.filename)} line "
        f"{place.lineno}. Please report this as a bug."
    )
