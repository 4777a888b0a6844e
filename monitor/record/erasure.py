"""Withdraw one participant's data from a record, leaving a chain that still verifies."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from monitor.errors import SeqmonError
from monitor.record import appearances as traces
from monitor.record.appearances import Traces
from monitor.record.desk import REPORT, Desk
from monitor.record.free_text import Replacer, mentions
from monitor.study.arrivals import read, rows_key
from monitor.study.draft import Draft
from monitor.study.events import Event
from monitor.study.files import command, site_label
from monitor.study.state import File, Participant, StudyState, salted
from monitor.text import encoding_of, fold

ERASED = "[erased]"
_FREE_TEXT = ("reason", "problem", "shortfall", "notes", "reading", "row")


@dataclass(frozen=True)
class Erasure:
    """What an erasure did, and what it could not do. None of this is stored."""

    events: list[Event]
    files: list[str]  # theirs alone: forgotten by the record, still in the lab's folder
    shared: list[str]  # stored without their rows, which the lab's copy still has
    looks: list[int]  # n of each look that they were in
    remains: list[str]  # where the id has to stay, in words


def erase(desk: Desk, id: str, reason: str) -> Erasure:
    """Remove a participant's id, rows and scores. Past looks and the stop stand as recorded."""
    signature, ledger = desk.signed(reason), desk.ledger
    with desk.transaction() as draft:
        state, history = draft.state, ledger.events()
        person = _only_a_file(draft, id) or desk.find(id)
        _refuse_shared_id(state, person)
        found = traces.find(state, history, person)
        clean = _cleaner(state, found)
        own, shared = ([state.files[f] for f in sorted(s)] for s in (found.own, found.shared))
        kept = {file.serial: _without(desk, file, person, found) for file in shared}
        dropped = _stored_versions(desk, history, found)
        ledger.drop_bytes(dropped)
        ledger.outbox.scrub(clean)
        body = _recognition(state, person, found) | {
            "p": person.serial,
            "files": sorted(found.own),
            "shared": sorted(found.shared),
            "dropped": dropped,
            "rewritten": ledger.rewrite_details(_rewrites(history, found, clean)),
        }
        result = Erasure(
            draft.events,
            [file.name for file in own if not file.erased and file.status != "missing"],
            _sheets_with(state, person, found),
            _looks_of(history, person),
            _remains(state, person, found),
        )
        draft.emit("erased", body, signature | {"reason": clean(signature["reason"])})
        _store(draft, kept)
        # Before the commit, so that a crash cannot leave it behind. The daemon writes it afresh.
        (desk.directory / REPORT).unlink(missing_ok=True)
    desk.reload()
    ledger.outbox.scrub(clean)  # this transaction's own letters were worded from the old state
    ledger.vacuum()
    return result


def _only_a_file(draft: Draft, id: str) -> Participant | None:
    """Enter someone of whom the record has only an unreadable file with their id in its name."""
    state = draft.state
    if fold(id) in state.by_key:
        return None
    for file in state.files.values():
        label = site_label(file.site)
        named = Traces({id.strip().removeprefix(label)}).named_in(file.path)
        if file.problem and not (file.members or file.erased) and id.startswith(label) and named:
            event = draft.emit("participant_seen", {"p": len(state.participants) + 1})
            person = state.participants[event.body["p"]]
            person.id = id.strip()  # in memory only
            return person
    return None


def _sheets_with(state: StudyState, person: Participant, found: Traces) -> list[str]:
    """The shared files in the lab's folder that have their rows, copies included."""
    sheets = found.shared & person.rows.keys()
    there = (f for f in state.files.values() if not f.erased and f.status != "missing")
    return [file.name for file in there if file.serial in sheets or file.of in sheets]


def _refuse_shared_id(state: StudyState, person: Participant) -> None:
    """Another child who was given the same id would be erased with them, for good."""
    if person.clashes:
        names = ", ".join(state.files[serial].name for serial in person.rows)
        raise SeqmonError(
            f"Nothing was erased: {person.id} is in different files ({names}), which may be "
            "different participants'. First run "
            f"{command('accept', person.id, '--file', 'PATH', '--as', 'NEW_ID')} for anyone "
            f"else's file, or {command('exclude', '--file', 'PATH')} for a second file of theirs."
        )


def _store(draft: Draft, kept: dict[int, bytes | None]) -> None:
    for serial, data in kept.items():
        if data is not None:
            event = draft.emit("file_redacted", {"f": serial}, {"sha256": sha256(data).hexdigest()})
            draft.uploads.append((event.seq, data, None))


def _cleaner(state: StudyState, found: Traces) -> Callable[[str], str]:
    """Blanks their id and file names, but not those of others that merely contain them."""
    others = [person.id for person in state.participants.values()]
    names: dict[str, str | None] = dict.fromkeys(others)
    for serial in found.own:
        names.update(dict.fromkeys(found.names.get(serial, ()), ERASED))
    names.update(dict.fromkeys(found.ids, ERASED))
    replace = Replacer(names)
    secret = [name.casefold() for name, new in names.items() if new]
    return lambda text: replace(text) if any(s in text.casefold() for s in secret) else text


def _rewrites(
    history: list[Event], found: Traces, clean: Callable[[str], str]
) -> dict[int, dict[str, Any] | None]:
    changes: dict[int, dict[str, Any] | None] = {}
    for event in history:
        if not (detail := event.detail):
            continue
        if event.seq in found.events:
            # That somebody made a decision stays on record; why may say who it was about.
            new = {"by": detail["by"], "reason": ERASED} if "by" in detail else None
        else:
            new = _scrubbed(detail, clean)
        if new != detail:
            changes[event.seq] = new
    return changes


def _scrubbed(value: Any, clean: Callable[[str], str]) -> Any:
    """A detail with its free text cleaned. Others' ids, paths and labels are not free text."""
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, list):
        return [_scrubbed(item, clean) for item in value]
    if not isinstance(value, dict):
        return value
    new = value | {key: _scrubbed(value[key], clean) for key in _FREE_TEXT if key in value}
    if row := value.get("row"):
        new["row"] = [row[0], new["row"][1], *row[2:5], *new["row"][5:]]
    return new


def _stored_versions(desk: Desk, history: list[Event], found: Traces) -> list[int]:
    """Every version of their files, and unreadable versions of others that may hold their rows."""
    files, stored = found.own | found.shared, set(desk.ledger.versions.seqs())
    return [
        event.seq
        for event in history
        if event.seq in stored
        and (
            event.body["f"] in files
            or (event.seq in found.unreadable and _may_hold(desk, event.seq, found))
        )
    ]


def _may_hold(desk: Desk, seq: int, found: Traces) -> bool:
    data = desk.ledger.get_bytes(seq) or b""
    encoding = None if data.startswith(b"PK") else encoding_of(data)
    if encoding is None:  # a workbook, or not text
        return bool(data)
    text = data.decode(encoding, "replace").casefold()
    return any(id.casefold() in text for id in found.ids)


def _without(desk: Desk, file: File, person: Participant, found: Traces) -> bytes | None:
    """The newest readable version of a shared file, with their rows taken out."""
    from monitor.read.table import Unreadable
    from monitor.score.redact import redact

    state, source = desk.state, found.sources[file.serial]
    seqs = {*file.versions, file.redacted or 0} - found.unreadable - {0}
    for _, data in desk.ledger.versions.newest_first(seqs):
        if data is None or read(state, file.site, file.path, data)[0].problem:
            continue
        if file.members.get(fold(source), person.serial) != person.serial:
            return data  # after `accept --as`, the rows that bear this id are someone else's
        try:
            return redact(state.plan, file.site, file.path, data, source, state.plans[0].plan)
        except Unreadable:
            return None
    return None


def _recognition(state: StudyState, person: Participant, found: Traces) -> dict[str, Any]:
    """Digests by which their data are known, and passed over, when the folder shows them again."""
    salt = secrets.token_hex(16)
    keys = [fold(person.id)]
    paths, contents = [], []
    for serial, source in found.sources.items():
        if source not in found.ids:
            keys.append(rows_key(serial, source))
    for serial in found.own:
        file, source = state.files[serial], found.sources.get(serial, "")
        # A sheet that held only them so far must stay open to those who come later.
        by_name = bool(source) and mentions(file.path, source) and _ids_from_names(state)
        for path in found.names.get(serial, ()):
            if by_name or found.named_in(path) or (source and source not in found.ids):
                paths.append(site_label(file.site) + path)
        if file.sha256 and source and _ids_from_names(state):
            contents.append(file.sha256)
    texts = {"id_digest": keys, "path_digests": paths, "content_digests": contents}
    digests = {name: sorted(salted(salt, text) for text in texts[name]) for name in texts}
    return {"salt": salt, **digests}


def _ids_from_names(state: StudyState) -> bool:
    source = state.plan.data.participant
    return not (source.column or source.row)


def _looks_of(history: list[Event], person: Participant) -> list[int]:
    looks, member = [], False
    for body in (event.body for event in history if event.kind == "look"):
        member = person.serial in body["joined"] or (member and person.serial not in body["left"])
        if member:
            looks.append(body["n"])
    return looks


def _remains(state: StudyState, person: Participant, found: Traces) -> list[str]:
    places = [
        f"the name of {state.files[serial].name}, which holds others' data"
        for serial, paths in found.names.items()
        if serial not in found.own and any(map(found.named_in, paths))
    ]
    places += [
        f"the rows of {state.participants[other].id}, who was tested under the same id"
        for (serial, source), other in state.aliases.items()
        if other != person.serial and fold(state.files[serial].label + source) == fold(person.id)
    ]
    if any(fold(id) == fold(person.id) for v in state.plans for id in v.plan.data.exclude):
        places.append("the plan's `exclude`, which is part of the preregistration")
    return places
