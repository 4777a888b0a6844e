"""Check that stored files are the ones that were read, and give the scores that were accepted."""

import math
from collections.abc import Iterable, Iterator
from functools import lru_cache
from hashlib import sha256
from typing import Any, NamedTuple, Protocol

from monitor.plan.schema import Plan
from monitor.score.reading import Reading
from monitor.score.scoring import read_file
from monitor.study.events import Event
from monitor.study.events.files import FileRead, FileRedacted
from monitor.study.events.participants import Erased, ScoresAccepted
from monitor.study.rows import combined
from monitor.study.state import READER, Rows, StudyState
from monitor.text import fold


class Store(Protocol):
    """Stored versions of files, by seq."""

    def get(self, seq: int) -> bytes | None:
        """One version, if it is there."""

    def newest_first(self, seqs: Iterable[int]) -> Iterator[tuple[int, bytes | None]]:
        """The versions of one file, in the order in which they are quickest to read."""


class Part(NamedTuple):
    """Where accepted rows came from, and what the file was called then."""

    file: int
    version: int
    site: str
    path: str
    id: str


class Rules(NamedTuple):
    """All that decides how bytes are read."""

    plan: Plan
    rulings: frozenset[tuple[str, bool]]


class Claim(NamedTuple):
    """That these rows gave these scores under these rules, when that release read them."""

    seq: int
    who: str
    rules: Rules
    reader: int
    parts: list[Part]
    reading: Reading


def agree(a: Any, b: Any) -> bool:
    """Whether nested numbers are equal but for the rounding of another platform or library."""
    if a == b:
        return True
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(map(agree, a, b))
    numbers = isinstance(a, int | float) and isinstance(b, int | float)
    return numbers and math.isclose(a, b, rel_tol=1e-6, abs_tol=1e-9)


def _result(reading: Reading) -> list[object]:
    """What looks take from a reading."""
    return [
        reading.scores,
        reading.group,
        sorted(reading.levels.items()),
        sorted(reading.facts.items()),
    ]


def claim_of(state: StudyState, event: ScoresAccepted) -> Claim | None:
    """What an event that has just been applied claims, unless it was erased."""
    person, parts = state.participants[event.participant], []
    if not person.accepted:
        return None
    for serial, version in event.sources:
        file, id = state.files[serial], person.source_ids.get(serial, person.id)
        parts.append(Part(serial, version, file.site, file.path, id))
    rules = Rules(state.plan, frozenset(state.rulings.items()))
    return Claim(event.seq, person.id, rules, event.reader, parts, person.accepted)


class Rescorer:
    """Tries a file's newest version first, so that one reading settles a whole growing sheet."""

    def __init__(self, events: list[Event], store: Store) -> None:
        self._store = store
        self.digests: dict[int, dict[int, str | None]] = {}  # file -> version -> SHA-256
        self.redacted: set[int] = set()  # files of which an erasure left only edited copies
        self.used: set[int] = set()  # the versions that were needed
        dropped = {seq for event in events if isinstance(event, Erased) for seq in event.dropped}
        for event in events:
            if isinstance(event, FileRedacted):
                self.redacted.add(event.file)
            match event:
                case Erased():
                    self.redacted.update(event.shared)
                case FileRedacted() | FileRead(stored=True) if event.seq not in dropped:
                    self.digests.setdefault(event.file, {})[event.seq] = event.sha256
        self._content = lru_cache(maxsize=16)(self._read)

    def newest(self, file: int) -> int:
        """The seq of a file's newest stored version, or 0."""
        return next(reversed(self.digests.get(file, {0: None})))

    def altered(self, file: int) -> Iterator[tuple[int, bytes | None]]:
        """The versions of a file that do not have their recorded digests."""
        digests = self.digests[file]
        for seq, data in self._store.newest_first(digests):
            if data is None or sha256(data).hexdigest() != digests[seq]:
                yield seq, data

    def holds(self, claim: Claim) -> bool | None:
        """Whether the claim is right; None if an erasure took the bytes that would tell."""
        if self._gives(claim, [self.newest(part.file) for part in claim.parts]):
            return True
        cited = [self._cited(part, claim.seq) for part in claim.parts]
        if self._gives(claim, cited):
            return True
        exact = all(
            part.version in self.digests.get(part.file, ()) or part.file not in self.redacted
            for part in claim.parts
        )
        return False if exact else None

    def has_rows_of(self, claim: Claim) -> bool:
        """Whether the very versions that the claim cites are stored. They are then needed."""
        cited = [self._cited(part, claim.seq) for part in claim.parts]
        self.used.update(cited)
        return all(self._store.get(version) is not None for version in cited)

    def _cited(self, part: Part, before: int) -> int:
        versions = self.digests.get(part.file, {})
        if part.version in versions:
            return part.version
        return max((seq for seq in versions if seq < before), default=min(versions, default=0))

    def _gives(self, claim: Claim, versions: list[int]) -> bool:
        rows = {}
        for part, version in zip(claim.parts, versions, strict=True):
            found = self._content(claim.rules, version, part.site, part.path).get(fold(part.id))
            if found is None:
                return False
            rows[part.file] = Rows(found, version, 0.0, None, 0)
        reading, accepted = combined(claim.rules.plan, rows), claim.reading
        # Releases differ in which rows they count towards `trials`.
        same_rows = reading.rows == accepted.rows or claim.reader != READER
        if not (same_rows and agree(_result(reading), _result(accepted))):
            return False
        self.used.update(versions)
        return True

    def _read(self, rules: Rules, version: int, site: str, path: str) -> dict[str, Reading]:
        data = self._store.get(version)
        if data is None:
            return {}
        content = read_file(rules.plan, site, path, data, dict(rules.rulings))
        return {fold(reading.id): reading for reading in content.readings}
