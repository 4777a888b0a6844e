"""A message as it is queued and sent."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Letter:
    """One message to one recipient, who is known by name only. `event` is its event's seq.

    The blind texts are sent instead if the recipient has become blind by the time of delivery.
    The fields from `id` on are filled in by the outbox.
    """

    event: int
    recipient: str
    topic: str
    title: str
    body: str
    blind_title: str | None = None
    blind_body: str | None = None
    id: int = 0
    attempts: int = 0
    error: str | None = None
    queued: float = 0.0
