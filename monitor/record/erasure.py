"""Withdraw one participant's data from a record, leaving a chain that still verifies."""

import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, NamedTuple

from monitor.errors import SeqmonError
from monitor.read.table import Unreadable
from monitor.record import appearances
from monitor.record.appearances import Appearances
from monitor.record.audit.verify import spans
from monitor.record.free_text import Replacer, has_word
from monitor.record.ledger.store import Ledger
from monitor.score.reading import RosterRow
from monitor.score.redact import redact
from monitor.study.arrivals import read, rows_key
from monitor.study.commands.base import Command, parameter
from monitor.study.commands.lookup import find
from monitor.study.commands.ruling import doubtful_kind
from monitor.study.draft import Draft
from monitor.study.events import Decision, Event, Signature
from monitor.study.events.base import Json
from monitor.study.events.files import FileEvent, FileRedacted
from monitor.study.events.looks import LookTaken
from monitor.study.events.participants import Erased, ParticipantSeen
from monitor.study.files import site_label
from monitor.study.state import File, Participant, StudyState, salted
from monitor.text import encoding_of, fold

ERASED = "[erased]"
_SENTENCES = ("reason", "problem", "shortfall", "notes", "lost", "unowned")


class Erasure(NamedTuple):
    """What an erasure leaves to do. None of this is stored."""

    clean: Callable[[str], str]  # blanks their id and file names in a text
    lines: list[str]  # for the person who erased


@dataclass(frozen=True, kw_only=True)
class Erase(Command):
    """Remove a participant's id, rows and scores from the record. This cannot be undone."""

    name = "erase"

    id: str = parameter(None, "ID", "The participant, as `status` shows them.")


def erase(ledger: Ledger, draft: Draft, id: str, signature: Signature) -> Erasure:
    """The one decision that rewrites what is stored. Past looks and the stop stand as recorded."""
    state, history = draft.state, ledger.events()
    person = _only_a_file(draft, id) or find(state, id)
    _refuse_shared_id(state, person)
    found = appearances.find(state, history, person)
    _refuse_doubtful_rows(state, person, found)
    clean, lines = _cleaner(state, found), list(_account(state, history, person, found))
    kept = {f: _without(ledger, state, state.files[f], person, found) for f in sorted(found.shared)}
    dropped = _stored_versions(ledger, history, found)
    ledger.versions.drop(dropped)
    ledger.outbox.scrub(clean)
    salt = secrets.token_hex(16)
    keys, paths, contents = (
        sorted(salted(salt, text) for text in texts) for texts in _recognition(state, person, found)
    )
    erased = Erased(
        participant=person.serial,
        files=sorted(found.own),
        shared=sorted(found.shared),
        dropped=dropped,
        rewritten=ledger.rewrite_details(_rewrites(history, found, clean)),
        salt=salt,
        id_digest=keys,
        path_digests=paths,
        content_digests=contents,
    )
    draft.add(erased, Signature(signature.by, clean(signature.reason)))
    for serial, data in kept.items():
        if data is not None:
            event = draft.add(FileRedacted(file=serial, sha256=sha256(data).hexdigest()))
            draft.uploads.append((event.seq, data, None))
    return Erasure(clean, [f"Recorded: erased. They are shown as {person.id}.", *lines])


def _account(
    state: StudyState, history: list[Event], person: Participant, found: Appearances
) -> Iterator[str]:
    """What the erasure cannot do, for the person who asked for it."""
    if looks := _looks_of(history, person):
        yield f"These looks stand, but can no longer be recomputed: n = {spans(looks)}."
    for place in _remains(state, person, found):
        yield f"The id remains in {place}."
    yield "Rows with this id will not be taken in again, so give it to nobody else."
    yield "seqmon does not touch these, so see to them:"
    sheets = found.shared & person.rows.keys()
    for file in state.files.values():
        if file.erased or file.status == "missing":
            continue
        if file.serial in found.own:
            yield f"  the file {file.name} in the lab folder"
        elif file.serial in sheets or file.of in sheets:
            yield f"  their rows in {file.name} in the lab folder"
    yield "  any roster, backups, exports, reports, logs and messages already sent"


def _only_a_file(draft: Draft, id: str) -> Participant | None:
    """Enter someone of whom the record has only an unreadable file with their id in its name."""
    state = draft.state
    if fold(id) in state.by_key:
        return None
    for file in state.files.values():
        label = site_label(file.site)
        named = Appearances({id.strip().removeprefix(label)}).named_in(file.path)
        if file.problem and not (file.members or file.erased) and id.startswith(label) and named:
            event = draft.add(ParticipantSeen(participant=len(state.participants) + 1))
            person = state.participants[event.participant]
            person.id = id.strip()  # in memory only
            return person
    return None


def _refuse_shared_id(state: StudyState, person: Participant) -> None:
    """Another child who was given the same id would be erased with them, for good."""
    if person.clashes:
        names = ", ".join(state.files[serial].name for serial in person.rows)
        raise SeqmonError(
            f"Nothing was erased: {person.id} is in different files ({names}), which may be "
            "different participants'. First accept anyone else's file under a new id, or set a "
            "second file of theirs aside."
        )


def _refuse_doubtful_rows(state: StudyState, person: Participant, found: Appearances) -> None:
    """A row of means in their own file holds their data, and would be kept as someone else's."""
    for file in (state.files[serial] for serial in sorted(found.shared)):
        others = [state.participants[p] for p in file.members.values() if p != person.serial]
        if others and all(other.rank is None and doubtful_kind(state, other) for other in others):
            raise SeqmonError(
                f"Nothing was erased: {file.name} also has rows under the id {others[0].id}, which "
                f"may be a summary of {person.id}'s. First settle the question about "
                "those rows: whether they are data."
            )


def _cleaner(state: StudyState, found: Appearances) -> Callable[[str], str]:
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
    history: list[Event], found: Appearances, clean: Callable[[str], str]
) -> dict[int, Json | None]:
    changes: dict[int, Json | None] = {}
    for event in history:
        if not (detail := event.detail):
            continue
        if event.seq in found.events:
            # That somebody made a decision stays on record; why may say who it was about.
            by = event.by if isinstance(event, Decision) else None
            new = {"by": by, "reason": ERASED} if by else None
        else:
            new = _scrubbed(detail, clean) or None
        if new != detail:
            changes[event.seq] = new
    return changes


def _scrubbed(detail: Json, clean: Callable[[str], str]) -> Json:
    """A detail with its sentences cleaned. Others' ids, paths, labels and cells are their data,
    and stay even if one happens to be spelt like the erased id."""
    new = detail | {key: _cleaned(detail[key], clean) for key in _SENTENCES if key in detail}
    if reading := detail.get("reading"):
        new["reading"] = _scrubbed(reading, clean)
    if detail.get("row"):
        row = RosterRow.from_json(detail["row"])
        row = row._replace(
            exclude=_cleaned(row.exclude, clean), problem=_cleaned(row.problem, clean)
        )
        new["row"] = row.to_json()[: len(detail["row"])]
    if any(clean(answer) != answer for answer in detail.get("answers", ())):
        del new["answers"]
    return new


def _cleaned(value: Any, clean: Callable[[str], str]) -> Any:
    if isinstance(value, list):
        return [_cleaned(item, clean) for item in value]
    return clean(value) if isinstance(value, str) else value


def _stored_versions(ledger: Ledger, history: list[Event], found: Appearances) -> list[int]:
    """Every version of their files, and unreadable versions of others that may hold their rows."""
    files, stored = found.own | found.shared, set(ledger.versions.seqs())
    return [
        event.seq
        for event in history
        if isinstance(event, FileEvent)
        and event.seq in stored
        and (
            event.file in files
            or (event.seq in found.unreadable and _may_hold(ledger, event.seq, found))
        )
    ]


def _may_hold(ledger: Ledger, seq: int, found: Appearances) -> bool:
    data = ledger.versions.get(seq) or b""
    encoding = None if data.startswith(b"PK") else encoding_of(data)
    if encoding is None:  # a workbook, or not text
        return bool(data)
    text = data.decode(encoding, "replace").casefold()
    return any(id.casefold() in text for id in found.ids)


def _without(
    ledger: Ledger, state: StudyState, file: File, person: Participant, found: Appearances
) -> bytes | None:
    """The newest readable version of a shared file, with their rows taken out."""
    source = found.sources[file.serial]
    seqs = {*file.versions, file.redacted or 0} - found.unreadable - {0}
    for _, data in ledger.versions.newest_first(seqs):
        if data is None or read(state, file.site, file.path, data)[0].problem:
            continue
        if file.members.get(fold(source), person.serial) != person.serial:
            return data  # after `accept --as`, the rows that bear this id are someone else's
        try:
            return redact(
                state.plan,
                file.site,
                file.path,
                data,
                source,
                state.plans[0].plan,
                rulings=state.rulings,
            )
        except Unreadable:
            return None
    return None


def _recognition(state: StudyState, person: Participant, found: Appearances) -> list[list[str]]:
    """The ids, paths and contents by which their data are known when the folder shows them."""
    keys = [fold(person.id)]
    paths, contents = [], []
    for serial, source in found.sources.items():
        if source not in found.ids:
            keys.append(rows_key(serial, source))
    for serial in found.own:
        file, source = state.files[serial], found.sources.get(serial, "")
        # A sheet that held only them so far must stay open to those who come later.
        by_name = bool(source) and has_word(file.path, source) and _ids_from_names(state)
        for path in found.names.get(serial, ()):
            if by_name or found.named_in(path) or (source and source not in found.ids):
                paths.append(site_label(file.site) + path)
        if file.sha256 and source and _ids_from_names(state):
            contents.append(file.sha256)
    return [keys, paths, contents]


def _ids_from_names(state: StudyState) -> bool:
    source = state.plan.data.participant
    return not (source.column or source.row)


def _looks_of(history: list[Event], person: Participant) -> list[int]:
    looks, member = [], False
    for event in history:
        if isinstance(event, LookTaken):
            member = person.serial in event.joined or (member and person.serial not in event.left)
            if member:
                looks.append(event.n)
    return looks


def _remains(state: StudyState, person: Participant, found: Appearances) -> list[str]:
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
