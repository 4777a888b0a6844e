"""The hash chain, the same in a record and in an exported archive.

An event's hash covers the hash before it, its seq, time, kind and body, and the *seal* of its
detail: a salted digest, which says nothing once detail and salt are gone. An `erased` event lists
the new seal of each detail that it removed or rewrote.
"""

import json
import secrets
from collections.abc import Sequence
from hashlib import blake2b, sha256
from typing import Any, NamedTuple

from monitor.errors import SeqmonError
from monitor.study.events import KINDS, Event, decode

encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Link(NamedTuple):
    """An event as stored. `body` and `detail` are JSON, hashed exactly as they stand."""

    seq: int
    at: float
    kind: str
    body: str
    seal: str
    hash: str
    salt: str | None
    detail: str | None


class BrokenChain(SeqmonError):
    """The text names the first event that is not as it was recorded."""


class UnknownEvents(SeqmonError):
    """The chain holds, but has a kind of event that this version does not know."""


def seal_of(salt: str, detail: str) -> str:
    """The digest by which the chain covers a detail."""
    return blake2b(f"{salt}{detail}".encode(), digest_size=16).hexdigest()


def sealed(detail: dict[str, Any]) -> tuple[str, str, str]:
    """A fresh salt, the detail as JSON, and their seal."""
    salt, text = secrets.token_urlsafe(16), encode(detail)
    return salt, text, seal_of(salt, text)


def hash_of(previous: str, seq: int, at: float, kind: str, body: str, seal: str) -> str:
    """An event's hash. The first event's `previous` is empty."""
    return sha256(f"{previous}\n{seq}\n{at!r}\n{kind}\n{body}\n{seal}".encode()).hexdigest()


def unchain(
    links: Sequence[Sequence[Any]], after: int = 0, previous: str = "", *, withheld: bool = False
) -> list[Event]:
    """The events of `links`, which follow event `after`. With `withheld`, details may be absent."""
    reseals: dict[str, str] = {}
    for due, (seq, at, kind, body, seal, hash, _, _) in enumerate(links, after + 1):
        if seq != due:
            raise BrokenChain(f"event {due} is missing")
        previous = hash_of(previous, seq, at, kind, body, seal)
        if previous != hash:
            raise BrokenChain(f"event {seq} does not match its hash")
        if kind == "erased":
            reseals.update(json.loads(body)["rewritten"])
    for seq, _, _, _, seal, _, salt, detail in links:
        found = "" if detail is None else seal_of(salt, detail)
        if found != (reseals.get(str(seq), seal) if reseals else seal) and (found or not withheld):
            raise BrokenChain(f"the detail of event {seq} was {'changed' if found else 'removed'}")
    if not KINDS.keys() >= {link[2] for link in links}:
        raise UnknownEvents("There are events from a newer version of seqmon. Upgrade seqmon.")
    # One call of the parser is several times faster than one for each event.
    bodies = json.loads(f"[{','.join([link[3] for link in links])}]")
    details = json.loads(f"[{','.join([link[7] or 'null' for link in links])}]")
    return [
        decode(link[0], link[1], link[2], body, detail, link[5])
        for link, body, detail in zip(links, bodies, details, strict=True)
    ]
