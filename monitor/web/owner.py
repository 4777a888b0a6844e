"""The owner of a folder of studies: their passphrase, the link that sets it, and who is signed in.

Only hashes are kept, in a file that other accounts cannot read.
"""

import hmac
import json
import secrets
import threading
import time
from dataclasses import asdict, dataclass, replace
from hashlib import sha256
from pathlib import Path

from werkzeug.security import check_password_hash, generate_password_hash

from monitor.errors import UsageError
from monitor.web.private import write_private

SHORTEST = 10  # characters in a passphrase
IDLE_MINUTES = 30  # the page is often left open where assistants work
_LINK_SECONDS = 86400
_FREE_TRIES, _PAUSE_SECONDS = 5, 60


@dataclass(frozen=True)
class _Stored:
    session_key: str
    passphrase: str = ""
    link: str = ""
    link_ends: float = 0.0


class Owner:
    """Reads its file at each use, so that a link made by a second process works in this one."""

    def __init__(self, directory: Path) -> None:
        self._path = directory / "owner.json"
        self._lock = threading.Lock()
        self._last_seen: dict[str, float] = {}  # by ticket
        self._failures, self._failed_at = 0, 0.0
        if not self._path.exists():
            self._store(_Stored(secrets.token_hex(32)))
        self.session_key = self._load().session_key

    def _load(self) -> _Stored:
        try:
            return _Stored(**json.loads(self._path.read_text(encoding="utf-8")))
        except (ValueError, TypeError):
            raise UsageError(
                f"{self._path} is damaged. Delete it, and start seqmon again to set a new "
                "passphrase. No study is affected."
            ) from None

    def _store(self, stored: _Stored) -> None:
        write_private(self._path, json.dumps(asdict(stored)))

    @property
    def has_passphrase(self) -> bool:
        """Whether one has been set."""
        return bool(self._load().passphrase)

    def new_link(self) -> str:
        """The secret part of a link that sets the passphrase once. Earlier links stop working."""
        secret = secrets.token_urlsafe(24)
        ends = time.time() + _LINK_SECONDS
        self._store(replace(self._load(), link=_digest(secret), link_ends=ends))
        return secret

    def link_works(self, secret: str) -> bool:
        """Whether this is the newest link, unused and less than a day old."""
        stored = self._load()
        return hmac.compare_digest(stored.link, _digest(secret)) and time.time() < stored.link_ends

    def set_passphrase(self, secret: str, passphrase: str) -> None:
        """Use up the link, and sign everyone out."""
        if len(passphrase) < SHORTEST:
            raise UsageError(f"Use at least {SHORTEST} characters. A few words will do.")
        with self._lock:
            if not self.link_works(secret):
                raise UsageError("This link has been used already.")
            self._store(_Stored(self.session_key, generate_password_hash(passphrase)))
            self._last_seen.clear()
            self._failures = 0

    def sign_in(self, passphrase: str) -> str:
        """A ticket for the browser's session. After five wrong tries, one a minute is allowed."""
        with self._lock:
            now = time.monotonic()
            if self._failures >= _FREE_TRIES and now < self._failed_at + _PAUSE_SECONDS:
                raise UsageError("Too many wrong tries. Wait a minute, then try again.")
            known = self._load().passphrase
            if not (known and check_password_hash(known, passphrase)):
                self._failures, self._failed_at = self._failures + 1, now
                raise UsageError("That is not the passphrase.")
            self._failures, ticket = 0, secrets.token_urlsafe(24)
            self._last_seen[ticket] = time.time()
            return ticket

    def signed_in(self, ticket: str, *, active: bool) -> bool:
        """Whether a ticket still holds. Only what a person does (`active`) prolongs it."""
        with self._lock:
            if time.time() - self._last_seen.get(ticket, 0.0) > 60 * IDLE_MINUTES:
                return False
            if active:
                self._last_seen[ticket] = time.time()
            return True

    def sign_out(self, ticket: str) -> None:
        """End a ticket."""
        with self._lock:
            self._last_seen.pop(ticket, None)


def _digest(secret: str) -> str:
    return sha256(secret.encode(errors="replace")).hexdigest()
