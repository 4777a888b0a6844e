"""From the bytes that a scan found, or that the record holds, to events."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from hashlib import sha256
from itertools import combinations_with_replacement
from typing import NamedTuple

from monitor.plan.schema import Plan
from monitor.read.table import Unreadable
from monitor.score.reading import FileReading, Reading
from monitor.score.redact import redact
from monitor.score.roster import read_roster
from monitor.score.scoring import read_file
from monitor.study import files
from monitor.study.draft import Draft
from monitor.study.events.files import FileRedacted
from monitor.study.events.folders import Fault, FolderDoubted, StudyPlaced
from monitor.study.events.participants import Erased
from monitor.study.events.rulings import Notice
from monitor.study.reader import Coming
from monitor.study.sites import Folders
from monitor.study.state import READER, File, StudyState
from monitor.text import fold

Stored = Callable[[int], bytes | None]
_DAY = 86400.0


class Arrival(NamedTuple):
    """A file that has been still since `since`, or the `error` that kept it from being read."""

    site: str
    path: str
    data: bytes | None
    since: float
    error: str | None = None


def ingest(
    draft: Draft,
    arrivals: list[Arrival],
    gone: Iterable[tuple[str, str]],
    folders: Folders,
    stored: Stored,
) -> None:
    """Record one batch of a scan. A file that the record already holds changes nothing."""
    state = draft.state
    for place in gone:
        if place in state.by_path:
            files.lose(draft, state.files[state.by_path[place]])
    digests = [None if a.data is None else sha256(a.data).hexdigest() for a in arrivals]
    _recognise(draft, arrivals, digests, folders)
    roster = state.plan.data.roster
    new = (a for a in arrivals if (a.site, a.path) not in state.by_path)
    _expect(draft, [Coming(a.site, a.path, partial(bytes, a.data)) for a in new if a.data])
    for arrival, digest in zip(arrivals, digests, strict=True):
        site, path = arrival.site, arrival.path
        known = state.files.get(state.by_path.get((site, path), 0))
        if roster and fold(path) == fold(roster.file):
            take_roster(draft, arrival)
        elif erasure := state.erasure("path", files.site_label(site) + path):
            _pass_over(draft, erasure, arrival.since)
        elif known and _unchanged(known, digest, arrival.error):
            files.restore(draft, known)
        elif arrival.data is None:
            content = FileReading(problem=arrival.error)
            files.take(draft, files.Version(site, path, None, arrival.since, content, None))
        else:
            had = set(known.members) if known else set()
            take_bytes(draft, site, path, arrival.data, digest, arrival.since, store=True)
            if known and not had <= known.members.keys():
                _read_copies(draft, known, stored)
    if not state.doubted:
        reread(draft, [state.files[serial] for serial in sorted(state.unread)], stored)


def _expect(draft: Draft, coming: list[Coming]) -> None:
    if coming and not draft.state.doubted:
        draft.reader.expect(draft.state.plan, draft.state.rulings, coming)


def _pass_over(draft: Draft, erasure: Erased, since: float, file: int = 0, rows: int = 0) -> None:
    """Labs give a withdrawn child's id to the replacement, who must not be lost in silence.

    Their old rows may well stay in a sheet, and nothing is kept by which to tell those from new
    ones. So rows are announced when first saved after the erasure, and again if their number
    changes, though at most once a day.
    """
    name = _erased_rows(erasure, file)
    told = draft.state.notices.get(name)
    if since <= (told.at + _DAY if told else erasure.at) or (told and rows and rows == told.size):
        return
    where = draft.state.files[file].name if file else "A file"
    reason = (
        f"{where} was saved after an erasure and has rows under the erased id, which are passed "
        "over. If they are the erased rows, delete them. If they are another participant's, give "
        "them a new id, also in any file name."
    )
    draft.add(Notice(name=name, size=rows, reason=reason))


def _erased_rows(erasure: Erased, file: int) -> str:
    return f"erased {erasure.participant} in file {file}"


def _announce_erased(draft: Draft, file: File, erased: list[Reading], since: float) -> None:
    """Say which erased ids a shared file has, and forget those that it no longer has."""
    state, found = draft.state, set()
    for reading in erased:
        erasure = _erasure_of(state, file, file.site, reading.id)
        if erasure and not reading.uncoded:
            found.add(erasure.seq)
            _pass_over(draft, erasure, since, file.serial, reading.rows)
    for erasure in state.erasures:
        name = _erased_rows(erasure, file.serial)
        if name in state.notices and erasure.seq not in found and not file.problem:
            draft.add(Notice(name=name))


def _read_copies(draft: Draft, original: File, stored: Stored) -> None:
    """Once a file has lost someone's rows, its copies are no longer mere duplicates."""
    for copy in draft.state.duplicates(original):
        data = stored(draft.state.stored_as.get(copy.sha256 or "", 0))
        if data is not None:
            take_bytes(draft, copy.site, copy.path, data, copy.sha256, copy.since, store=True)


def _unchanged(file: File, digest: str | None, error: str | None) -> bool:
    if digest is None:
        return file.problem == error
    # A copy is not stored, so one that comes back is matched with its original afresh.
    was_copy = file.status == "missing" and not file.versions and not file.members
    return file.sha256 == digest and not was_copy


def _recognise(
    draft: Draft, arrivals: list[Arrival], digests: list[str | None], folders: Folders
) -> None:
    """Doubt a folder that holds none of the files that were counted."""
    state = draft.state
    if not arrivals:
        return
    same_place = not set(folders.values()).isdisjoint(state.folders)
    known = (
        not state.anchors
        or (same_place and any(state.files[f].status != "missing" for f in state.anchors))
        or (same_place and any(state.by_path.get(a[:2]) in state.anchors for a in arrivals))
        or any(not state.anchors.isdisjoint(state.by_digest.get(d or "", ())) for d in set(digests))
    )
    if known and not (
        list(folders.values()) == state.folders and folders.keys() <= state.sites.keys()
    ):
        sites, paths = list(folders), list(folders.values())
        draft.add(
            StudyPlaced(study=state.study, study_file=state.study_file, folders=paths, sites=sites)
        )
    if known == state.doubted:
        draft.add(FolderDoubted(doubted=not known))


def read(state: StudyState, site: str, path: str, data: bytes) -> tuple[FileReading, list[str]]:
    """A file's content without erased participants, and their ids as the file has them."""
    content = read_file(state.plan, site, path, data, state.rulings)
    return content, [reading.id for reading in _take_out_erased(state, site, path, content)]


def _take_out_erased(
    state: StudyState, site: str, path: str, content: FileReading
) -> list[Reading]:
    if not state.erasures:
        return []
    file = state.files.get(state.by_path.get((site, path), 0))
    erased = {r.id: r for r in content.readings if _erasure_of(state, file, site, r.id)}
    content.readings = [reading for reading in content.readings if reading.id not in erased]
    return list(erased.values())


def _erasure_of(state: StudyState, file: File | None, site: str, id: str) -> Erased | None:
    """The erasure of whoever the rows with this id in this file belong to."""
    serial, label = (file.serial, file.label) if file else (0, files.site_label(site))
    # After `accept --as`, the id in this file stands for someone else.
    other = state.participants.get(state.aliases.get((serial, fold(id)), 0))
    if other and not other.erased:
        return None
    return state.erasure("id", fold(label + id)) or state.erasure("id", rows_key(serial, id))


def rows_key(file: int, id: str) -> str:
    """What names the rows that bear `id` in one file only."""
    return f"{file}\n{fold(id)}"


def take_bytes(
    draft: Draft,
    site: str,
    path: str,
    data: bytes,
    digest: str | None,
    since: float,
    *,
    store: bool,
) -> FileReading:
    """Read a file under the plan in force and record it. Erased participants stay out."""
    state, content = draft.state, FileReading()
    if not state.doubted:
        content = draft.reader.read(state.plan, site, path, data, state.rulings)
    erased = _take_out_erased(state, site, path, content)
    if erasure := _renamed_after_erasure(state, site, digest, content):
        _pass_over(draft, erasure, since)
        return FileReading()
    if erased and not content.readings:
        erasure = state.erasure("id", fold(files.site_label(site) + erased[0].id))
        if erasure and store:
            _pass_over(draft, erasure, since)
        return content
    # What cannot be read might hold an erased participant's rows.
    clean = not erased and not (state.erasures and not content.readings)
    version = files.Version(
        site, path, digest, since, content, data if store and clean else None, store
    )
    file = files.take(draft, version)
    if erased and store and file.status != "duplicate":
        store_without(draft, state.plan, file, data, [reading.id for reading in erased])
    if store:
        _announce_erased(draft, file, erased, since)
    return content


def store_without(draft: Draft, plan: Plan, file: File, data: bytes, erased: list[str]) -> None:
    """Store the columns that `plan` reads, without the rows of the `erased` ids."""
    for id in erased:
        data = redact(
            plan, file.site, file.path, data, id, draft.state.plans[0].plan, draft.state.rulings
        )
    base = file.redacted
    event = draft.add(FileRedacted(file=file.serial, sha256=sha256(data).hexdigest()))
    draft.uploads.append((event.seq, data, base))


def _renamed_after_erasure(
    state: StudyState, site: str, digest: str | None, content: FileReading
) -> Erased | None:
    """The erasure of a file that is back as, say, M7_withdrawn: its bytes, and its id as a word."""
    if not content.readings or not state.erasure("content", digest or ""):
        return None
    id = content.readings[0].id
    words = list(re.finditer(r"[^\W_]+", id))
    for first, last in combinations_with_replacement(words, 2):
        key = fold(files.site_label(site) + id[first.start() : last.end()])
        erasure = state.erasure("id", key)
        if erasure and erasure.covers("content", digest or ""):
            return erasure
    return None


def latest_version(file: File) -> int:
    """The seq under which the file's newest bytes are stored, or 0."""
    return max(file.redacted or 0, *file.versions[-1:], 0)


def reread(draft: Draft, chosen: list[File], stored: Stored) -> dict[int, FileReading]:
    """Read files again from their stored bytes, under the plan now in force. Keyed by version."""
    contents = {}
    chosen = [file for file in chosen if not file.erased and file.status != "duplicate"]
    _expect(draft, [Coming(f.site, f.path, partial(stored, latest_version(f))) for f in chosen])
    for file in chosen:
        standing, version = (file.status, file.reason), latest_version(file)
        if not file.erased and (data := stored(version)) is not None:
            contents[version] = take_bytes(
                draft, file.site, file.path, data, file.sha256, file.since, store=False
            )
            if standing[0] == "missing":
                files.set_standing(draft, file, *standing)
    return contents


def read_anew(draft: Draft, stored: Stored) -> None:
    """Read again what an earlier release read. Whoever's scores now differ keeps the old ones, as
    a pending correction."""
    reread(draft, [file for file in draft.state.files.values() if file.reader < READER], stored)


def take_roster(draft: Draft, arrival: Arrival) -> None:
    """Read a site's roster. If it cannot be read, its last good state holds."""
    if draft.state.doubted:
        return
    problem = arrival.error
    if arrival.data is not None:
        try:
            rows = read_roster(draft.state.plan, arrival.path, arrival.data, draft.state.rulings)
        except Unreadable as failure:
            problem = failure.reason
        else:
            files.take_roster(draft, arrival.site, rows, arrival.since)
    name = files.site_label(arrival.site) + arrival.path
    text = problem and f"The roster {name} cannot be read, so its last good state holds. {problem}"
    fault(draft, f"roster {arrival.site}".strip(), text)


def fault(draft: Draft, name: str, text: str | None) -> None:
    """Record that a lasting fault began or changed or, with no text, that it ended."""
    if (text or None) != draft.state.faults.get(name):
        draft.add(Fault(name=name, ended=not text, reason=text or ""))
