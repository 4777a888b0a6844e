"""Saving an output where the user asked for it."""

import os
import threading
from contextlib import suppress
from pathlib import Path

from monitor.errors import SeqmonError


def write_whole(path: Path, data: bytes) -> None:
    """Replace `path` at once, so that nobody opens half a file."""
    partial = path.with_name(f".seqmon-{os.getpid()}-{threading.get_ident()}.part")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        hint = " If it is open in another program, close it." if path.exists() else ""
        raise SeqmonError(f"Cannot write {path}: {error.strerror}.{hint}") from None
