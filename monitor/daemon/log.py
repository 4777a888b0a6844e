"""The daemon's log: one plain line an event."""

import os
import sys
import threading
import time
import traceback
from contextlib import suppress

from monitor.errors import SeqmonError

_lock = threading.Lock()


def log(study: str, *texts: str, error: bool = False) -> None:
    """Write each text as one line. A closed pipe or a full disk never stops the daemon."""
    when = "" if "JOURNAL_STREAM" in os.environ else time.strftime("%Y-%m-%d %H:%M:%S ")
    lines = "".join(_plain(f"{when}{study}: {text}") + "\n" for text in texts)
    stream = sys.stderr if error else sys.stdout
    with _lock, suppress(OSError, ValueError):
        encoding = stream.encoding or "ascii"
        stream.write(lines.encode(encoding, "backslashreplace").decode(encoding))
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
