"""Requests to a dead man's switch: a service that raises the alarm when they stop."""

import math
import threading
import time

from monitor.daemon.delivery.channel import heartbeat_url
from monitor.daemon.log import log
from monitor.errors import SeqmonError
from monitor.plan.load import StudyFile

HEARTBEAT_EVERY = 60.0


class Heartbeat:
    """Requests a study's `heartbeat` URL, off the study's thread."""

    def __init__(self) -> None:
        self._last, self._failing = -math.inf, False
        self._thread: threading.Thread | None = None

    def beat(self, file: StudyFile) -> None:
        """A cycle was healthy."""
        if file.heartbeat and time.monotonic() - self._last >= HEARTBEAT_EVERY:
            self._last = time.monotonic()
            self._thread = threading.Thread(target=self._send, args=(file,), daemon=True)
            self._thread.start()

    def _send(self, file: StudyFile) -> None:
        problem = ping(file)
        if bool(problem) != self._failing:
            log(file.study, problem or "the heartbeat is accepted again", error=bool(problem))
        self._failing = bool(problem)

    def join(self, deadline: float) -> None:
        """Wait for a request that is under way."""
        if self._thread:
            self._thread.join(max(0, deadline - time.monotonic()))


def ping(file: StudyFile) -> str | None:
    """Send one heartbeat. Returns what went wrong, if anything."""
    import requests  # slow to load, and most studies have no heartbeat

    try:
        url = heartbeat_url(file) or ""
        with requests.get(url, timeout=10, allow_redirects=False, stream=True) as answer:
            status = answer.status_code
    except SeqmonError as error:
        return str(error)
    except (OSError, ValueError):
        return "heartbeat: the server could not be reached"
    return None if status < 300 else f"heartbeat: the server answered with HTTP status {status}"
