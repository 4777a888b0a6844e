"""File events, used only to wake a scan. Any failure here leaves the periodic scan in charge."""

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
    """Calls `wake` when something in a folder may have changed."""

    def __init__(self, wake: Callable[[], None]) -> None:
        self._wake = wake
        self._observer: BaseObserver | None = None
        self._target: object = None

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        self._wake()

    def follow(self, root: Path, identity: tuple[int, int], recursive: bool) -> None:
        """Watch `root`, afresh if it is no longer the same directory or the watcher has died."""
        alive = not self._observer or all(e.is_alive() for e in self._observer.emitters)
        if alive and self._target == (root, identity, recursive):
            return
        self.close()
        self._target = root, identity, recursive
        with suppress(OSError, RuntimeError):
            observer = Observer()
            observer.schedule(self, str(root), recursive=recursive, event_filter=_CHANGES)
            observer.start()
            self._observer = observer
            self._wake()  # for whatever came between the scan and now

    def close(self) -> None:
        """Stop watching."""
        observer, self._observer, self._target = self._observer, None, None
        if observer:
            with suppress(OSError, RuntimeError):
                observer.stop()
