"""How the supervisor can tell that a study's thread has stopped moving, and where."""

import time
from collections.abc import Iterator
from contextlib import contextmanager


class Progress:
    """When a study's thread last moved, and whether it is waiting for a folder."""

    def __init__(self) -> None:
        self.last_move, self.in_folder = time.monotonic(), False
        self.stalled = False  # a stall has been announced, and its end has not

    def moved(self, pause: float = 0.0) -> None:
        """The thread has moved, and means to rest for `pause` seconds."""
        self.last_move = time.monotonic() + pause

    @contextmanager
    def using_folder(self) -> Iterator[None]:
        """Marks work that blocks for as long as a share stalls."""
        self.moved()
        self.in_folder = True
        try:
            yield
        finally:
            self.moved()
            self.in_folder = False
