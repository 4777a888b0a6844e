"""Where in a study's history one participant appears."""

from collections import defaultdict
from dataclasses import dataclass, field
from posixpath import basename, splitext

from monitor.record.free_text import has_word
from monitor.study.events import Event
from monitor.study.events.files import FileRead, FileRenamed, FileStanding
from monitor.study.events.participants import RowsRead, RowsRenamed, ScoresAccepted
from monitor.study.state import Participant, StudyState
from monitor.text import fold


@dataclass
class Appearances:
    """Files are given by serial number, events and stored versions by seq."""

    ids: set[str]  # their id, with and without the site
    events: set[int] = field(default_factory=set)  # events that are about them alone
    own: set[int] = field(default_factory=set)  # files that never held anyone else
    shared: set[int] = field(default_factory=set)
    sources: dict[int, str] = field(default_factory=dict)  # file -> the id that their rows bear
    names: dict[int, set[str]] = field(default_factory=dict)  # file -> every path it has had
    unreadable: set[int] = field(default_factory=set)  # versions whose participants are unknown

    def named_in(self, path: str) -> bool:
        """Whether a path is named after them. A short number proves nothing by being in it."""
        name = splitext(path)[0]
        stem = fold(basename(name))
        return any(fold(id) == stem or (len(id) >= 3 and has_word(name, id)) for id in self.ids)


def find(state: StudyState, events: list[Event], person: Participant) -> Appearances:
    """Everything that `events` hold about `person`."""
    found = Appearances({person.id})
    owners, holders, copies = _owners(events), defaultdict(set), {}
    for event in events:
        owner: int = owners.get(event.seq, getattr(event, "participant", 0))
        if person.serial in (owner, getattr(event, "to", None)):
            found.events.add(event.seq)
        match event:
            case RowsRead() if event.reading:
                if owner == person.serial or not _is_nobody(state.participants[owner]):
                    holders[event.file].add(owner)
                if owner == person.serial:
                    found.sources[event.file] = event.source
            case FileRead() | FileRenamed() if event.path:
                found.names.setdefault(event.file, set()).add(event.path)
                if isinstance(event, FileRead) and event.stored and event.problem:
                    found.unreadable.add(event.seq)
            case FileStanding() if event.of:
                copies[event.file] = event.of
    for serial, source in found.sources.items():
        (found.own if len(holders[serial]) == 1 else found.shared).add(serial)
        if fold(state.files[serial].label + source) == fold(person.id):
            found.ids.add(source)
    for serial, paths in found.names.items():
        at_their_site = person.id.startswith(state.files[serial].site)
        if not holders[serial] and (
            copies.get(serial) in found.own
            or (serial not in copies and at_their_site and any(map(found.named_in, paths)))
        ):
            found.own.add(serial)
    found.events.update(e.seq for e in events if getattr(e, "file", None) in found.own)
    return found


def _is_nobody(person: Participant) -> bool:
    """Whether an id was only a row of means or a slip, which does not make a file a shared one."""
    return person.phantom and not person.rows


def _owners(events: list[Event]) -> dict[int, int]:
    """Rows that were read under one id and that `accept --as` then gave to another participant."""
    owners: dict[int, int] = {}
    unclaimed: dict[tuple[int, int], list[int]] = defaultdict(list)
    for event in events:
        match event:
            case RowsRead():
                unclaimed[event.participant, event.file].append(event.seq)
            case ScoresAccepted():
                for serial, _ in event.sources:
                    unclaimed.pop((event.participant, serial), None)
            case RowsRenamed():
                for seq in unclaimed.pop((event.participant, event.file), ()):
                    owners[seq] = event.to
    return owners
