"""File events, used only to wake a scan. Any failure here leaves the periodic scan in charge."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

# Not "opened" or "closed without writing": the daemon's own reading would wake it for ever.
_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
    events.EventsLostEvent,
]


class Watch(events.FileSystemEventHandler):
    """Calls `wake` when a file that is `wanted` may have changed, and remembers which."""

    def __init__(self, root: Path, wanted: Callable[[str], bool], wake: Callable[[], None]) -> None:
        self._root, self._wanted, self._wake = root, wanted, wake
        self._touched: set[str] | None = set()
        self._lock = threading.Lock()
        self._observer: BaseObserver | None = None
        self._target: object = None

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        paths = [Path(os.fsdecode(path)) for path in (event.src_path, event.dest_path) if path]
        vague = event.is_directory or isinstance(event, events.EventsLostEvent)
        if vague or not all(path.is_relative_to(self._root) for path in paths):
            self._note(None)
        elif names := set(
            filter(self._wanted, (path.relative_to(self._root).as_posix() for path in paths))
        ):
            self._note(names)

    def _note(self, names: set[str] | None) -> None:
        with self._lock:
            if names is None or self._touched is None or len(self._touched) > 1000:
                self._touched = None
            else:
                self._touched |= names
        self._wake()

    def touched(self) -> set[str] | None:
        """The files named by events since this was last asked; None if it could be any."""
        with self._lock:
            touched, self._touched = self._touched, set()
        return touched

    def follow(self, identity: tuple[int, int], recursive: bool) -> None:
        """Watch the folder, afresh if it is another directory now or the watcher has died."""
        alive = not self._observer or all(e.is_alive() for e in self._observer.emitters)
        if alive and self._target == (identity, recursive):
            return
        self.close()
        self._target = identity, recursive
        with suppress(OSError, RuntimeError):
            observer = Observer()
            observer.schedule(self, str(self._root), recursive=recursive, event_filter=_CHANGES)
            observer.start()
            self._observer = observer
            self._note(None)  # for whatever came between the scan and now

    def close(self) -> None:
        """Stop watching."""
        observer, self._observer, self._target = self._observer, None, None
        if observer:
            with suppress(OSError, RuntimeError):
                observer.stop()
