"""The daily or weekly message that says a study is still running."""

from monitor.output.letter import Letter
from monitor.output.messages import digest
from monitor.record.desk import Desk

_PERIODS = {"daily": 86_400, "weekly": 7 * 86_400}


def queue_digests(desk: Desk, now: float) -> bool:
    """Queue the daily and weekly digests that are due. Returns whether there were any."""
    readers = [r for r in desk.file.notify if r.digest in _PERIODS]
    if not readers or desk.state.stopped:
        return False
    last = desk.ledger.get_note("digests") or {}
    due = [r for r in readers if abs(now - last.get(r.name, 0)) >= _PERIODS[str(r.digest)]]
    if not due:
        return False
    title, body = digest(desk.file, desk.state)
    with desk.ledger.transaction():
        for reader in due:
            # Digests answer to no event, so they are told apart by their time.
            desk.ledger.outbox.add(
                Letter(-int(now), reader.name, "digest", title, body, title, body)
            )
        desk.ledger.set_note("digests", last | {reader.name: now for reader in due})
    return True
