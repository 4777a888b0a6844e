"""The daily or weekly message that says a study is still running."""

from monitor.output.letter import Letter
from monitor.output.messages import notice
from monitor.output.view import build_view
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
