"""Signs of life: to systemd, to a dead man's switch, and to people as a periodic digest."""

import math
import os
import socket
import threading
import time
from contextlib import suppress

from monitor.daemon.delivery.channel import heartbeat_url
from monitor.daemon.log import log
from monitor.errors import SeqmonError
from monitor.output.letter import Letter
from monitor.output.messages import notice
from monitor.output.view import build_view
from monitor.plan.load import StudyFile
from monitor.record.desk import Desk

HEARTBEAT_EVERY = 60.0
_PERIODS = {"daily": 86_400, "weekly": 7 * 86_400}


def tell_systemd(text: str) -> None:
    """sd_notify(3). Does nothing outside systemd."""
    address = os.environ.get("NOTIFY_SOCKET")
    if address and hasattr(socket, "AF_UNIX"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as link:
            link.setblocking(False)
            link.sendto(text.encode(), "\0" + address[1:] if address[0] == "@" else address)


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
    import requests

    try:
        url = heartbeat_url(file) or ""
        with requests.get(url, timeout=10, allow_redirects=False, stream=True) as answer:
            status = answer.status_code
    except SeqmonError as error:
        return str(error)
    except (OSError, ValueError):
        return "heartbeat: the server could not be reached"
    return None if status < 300 else f"heartbeat: the server answered with HTTP status {status}"


def queue_digests(desk: Desk, now: float) -> bool:
    """Queue the daily and weekly digests that are due. Returns whether there were any."""
    readers = [r for r in desk.file.notify if r.digest in _PERIODS]
    if not readers or desk.state.stopped:
        return False
    last = desk.ledger.get_note("digests") or {}
    due = [r for r in readers if abs(now - last.get(r.name, 0)) >= _PERIODS[str(r.digest)]]
    if not due:
        return False
    view = build_view(desk.file, desk.state)
    held = sum(file["status"] == "held" for file in view["files"])
    counts = ", ".join(
        f"{n} {status}" for status, n in view["counts"].items() if status != "overrun"
    )
    title = notice(desk.file.study, "running; keep testing")
    body = f"Participants: {counts}. Files held: {held}."
    if desk.state.faults:
        title = notice(desk.file.study, "running, with faults")
        body += f" Faults: {', '.join(desk.state.faults)}. See `seqmon status`."
    body += f"\nEvent {desk.state.seq}, record {desk.state.head[:16]}"
    with desk.ledger.transaction():
        for reader in due:
            # Digests answer to no event, so they are told apart by their time.
            desk.ledger.outbox.add(
                Letter(-int(now), reader.name, "digest", title, body, title, body)
            )
        desk.ledger.set_note("digests", last | {reader.name: now for reader in due})
    return True
