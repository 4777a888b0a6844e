"""Where in a study's history one participant appears."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from posixpath import splitext

from monitor.record.free_text import mentions
from monitor.study.events import Event
from monitor.study.state import Participant, StudyState
from monitor.text import fold


@dataclass
class Traces:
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
        stem, name = fold(PurePosixPath(path).stem), splitext(path)[0]
        return any(fold(id) == stem or (len(id) >= 3 and mentions(name, id)) for id in self.ids)


def find(state: StudyState, events: list[Event], person: Participant) -> Traces:
    """Everything that `events` hold about `person`."""
    traces = Traces({person.id})
    owners, holders, copies = _owners(events), defaultdict(set), {}
    for event in events:
        body, detail = event.body, event.detail or {}
        owner = owners.get(event.seq, body.get("p"))
        if person.serial in (owner, body.get("to")):
            traces.events.add(event.seq)
        if event.kind == "rows_read" and detail:
            holders[body["f"]].add(owner)
            if owner == person.serial:
                traces.sources[body["f"]] = detail["source"]
        elif event.kind in ("file_read", "file_renamed") and detail:
            traces.names.setdefault(body["f"], set()).add(detail["path"])
            if body.get("stored") and detail.get("problem"):
                traces.unreadable.add(event.seq)
        elif event.kind == "file_standing" and body["of"]:
            copies[body["f"]] = body["of"]
    for serial, source in traces.sources.items():
        (traces.own if len(holders[serial]) == 1 else traces.shared).add(serial)
        if fold(state.files[serial].label + source) == fold(person.id):
            traces.ids.add(source)
    for serial, paths in traces.names.items():
        at_their_site = person.id.startswith(state.files[serial].site)
        if not holders[serial] and (
            copies.get(serial) in traces.own
            or (serial not in copies and at_their_site and any(map(traces.named_in, paths)))
        ):
            traces.own.add(serial)
    traces.events.update(event.seq for event in events if event.body.get("f") in traces.own)
    return traces


def _owners(events: list[Event]) -> dict[int, int]:
    """Rows that were read under one id and that `accept --as` then gave to another participant."""
    owners: dict[int, int] = {}
    unclaimed: dict[tuple[int, int], list[int]] = defaultdict(list)
    for event in events:
        body = event.body
        if event.kind == "rows_read":
            unclaimed[body["p"], body["f"]].append(event.seq)
        elif event.kind == "scores_accepted":
            for serial, _ in body["sources"]:
                unclaimed.pop((body["p"], serial), None)
        elif event.kind == "rows_renamed":
            owners.update(dict.fromkeys(unclaimed.pop((body["p"], body["f"]), ()), body["to"]))
    return owners
