"""What it means when a file arrives, changes, is copied, is renamed or vanishes."""

from operator import attrgetter
from pathlib import PurePosixPath
from typing import NamedTuple

from monitor.score.near_misses import alike
from monitor.score.reading import FileReading, Reading, RosterRow
from monitor.study.common_cause import is_common
from monitor.study.draft import Draft
from monitor.study.events.files import FileRead, FileRenamed, FileStanding
from monitor.study.events.participants import RosterRowRead, RowsGone, RowsRead
from monitor.study.rows import TELLING
from monitor.study.state import READER, File, FileStatus, StudyState
from monitor.text import fold

DOUBT = (
    "This folder holds none of the files that the study has counted, so it may belong to another "
    "experiment. If it does, give that study file its own `study` id."
)
# With ids by row, two sheets are versions of one if they begin alike and share so many different
# rows, or run in step for so long. If most rows are shared but in other places, the later is held.
_SHARED, _IN_STEP, _MOST = 3, 12, 0.8


class Version(NamedTuple):
    """One state of a file. `data` is None when its bytes are stored already or must not be."""

    site: str
    path: str
    sha256: str | None
    since: float
    content: FileReading
    data: bytes | None
    fresh: bool = True  # from the folder, and not stored bytes under a new plan


def site_label(site: str) -> str:
    """What the ids of a site begin with."""
    return f"{site}/" if site else ""


def take(draft: Draft, version: Version) -> File:
    """Record a new or changed file, and whatever is new in its participants' rows."""
    state = draft.state
    file = state.files.get(state.by_path.get((version.site, version.path), 0))
    original = None if file and file.members else _original(state, version, file)
    if original and original.status == "missing" and original.sha256 == version.sha256:
        _rename(draft, original, version.path)
        return original
    content, label = version.content, file.label if file and file.members else None
    if label is None:
        label, content = _label(state, version)
    if not content.problem and not content.readings:
        content = FileReading(problem="There are no participants' rows in it.", unfinished=True)
    serial = file.serial if file else len(state.files) + 1
    base = file.versions[-1] if file and file.versions else None
    data = None if original else version.data
    event = _reading_of(serial, version._replace(content=content, data=data), label)
    if version.fresh or not file or serial in state.unread or _differs(file, event):
        draft.add(event)
    if data is not None:
        draft.uploads.append((event.seq, data, base))
    file = state.files[serial]
    if original:
        set_standing(draft, file, "duplicate", f"The same as {original.name}.", of=original.serial)
    elif not file.problem and not state.doubted:
        _set_read(draft, file)
        _take_rows(draft, file, content.readings, fresh=version.fresh)
    elif file.status in ("missing", "duplicate"):
        set_standing(draft, file, "waiting", None)
    return file


def _reading_of(serial: int, version: Version, label: str) -> FileRead:
    content = version.content
    doubts = [content.trouble] if content.trouble else content.unowned
    return FileRead(
        file=serial,
        stored=version.data is not None,
        reader=READER,
        site=version.site,
        path=version.path,
        sha256=version.sha256,
        since=version.since,
        label=label,
        problem=content.problem,
        cause=content.trouble.cause if content.trouble else "other",
        key=content.trouble.key if content.trouble else None,
        unfinished=content.unfinished,
        unowned=" ".join(problem.text for problem in content.unowned[:3]) or None,
        ruling=next((problem.ruling for problem in doubts if problem.ruling), None),
        notes=tuple(content.notes),
        absent=tuple(content.absent),
    )


def _differs(file: File, event: FileRead) -> bool:
    """Whether reading the same bytes again has found anything new about the file itself."""
    found = attrgetter("reader", "label", "problem", "unfinished", "unowned", "ruling")
    lists = file.notes, file.absent
    return found(file) != found(event) or lists != (list(event.notes), list(event.absent))


def _set_read(draft: Draft, file: File) -> None:
    unowned = None if file.aside else file.unowned
    set_standing(draft, file, "read", unowned, alert=bool(unowned))


def _original(state: StudyState, version: Version, itself: File | None) -> File | None:
    """The file that once had these bytes and has these participants, if any."""
    readings = version.content.readings
    if not any(reading.rows for reading in readings):
        return None
    same_bytes = state.by_digest.get(version.sha256 or "", {})
    same_id = state.by_source.get(fold(readings[0].id), set())
    # Either can be every file of the study, so only the smaller is gone through.
    if len(same_id) < len(same_bytes):
        same_bytes = dict.fromkeys(sorted(serial for serial in same_id if serial in same_bytes))
    for serial in same_bytes:
        file = state.files[serial]
        if file is itself or file.site != version.site:
            continue
        # Ids and groups can come from the path, and then equal bytes are not enough.
        known = (state.participants.get(file.members.get(fold(r.id), 0)) for r in readings)
        if all(
            person and person.rows[serial].reading.group == reading.group
            for person, reading in zip(known, readings, strict=True)
        ):
            return file
    return None


def _label(state: StudyState, version: Version) -> tuple[str, FileReading]:
    """With ids by row, a later export of a sheet shares its numbering and other sheets do not."""
    content, label = version.content, site_label(version.site)
    rows = [reading.whole_row for reading in content.readings]
    if not rows or rows[0] is None:
        return label, content
    sharing = [state.by_row.get(row or "", ()) for row in set(rows)] if len(rows) >= _SHARED else []
    for sheet in (state.files[serial] for serial in sorted(set[int]().union(*sharing))):
        if sheet.site != version.site:
            continue
        known = [
            state.participants[serial].rows[sheet.serial].reading.whole_row
            for serial in sheet.members.values()
        ]
        overlap, common = min(len(rows), len(known)), len(set(rows) & set(known))
        if rows[:overlap] == known[:overlap] and (overlap >= _IN_STEP or common >= _SHARED):
            return sheet.label, content
        if common >= max(_SHARED, _MOST * overlap):
            problem = (
                f"Most of its rows are also in {sheet.name}, but not in the same places. With "
                "`participant: {row: true}`, keep one sheet and only add rows at its end."
            )
            return label, FileReading(problem=problem)
    if any(file.members and file.site == version.site for file in reversed(state.files.values())):
        label += f"{PurePosixPath(version.path).with_suffix('')}:"
    return label, content


def _take_rows(draft: Draft, file: File, readings: list[Reading], *, fresh: bool) -> None:
    state, left = draft.state, dict(file.members)
    version = file.versions[-1] if file.versions else 0
    newcomers: dict[str, list[str]] = {}  # ids new to the file, by the mark of their rows
    for reading in readings:
        if left.pop(fold(reading.id), None) is None:
            newcomers.setdefault(reading.mark, []).append(reading.id)
    for reading in readings:
        source = fold(reading.id)
        serial = file.members.get(source) or state.aliases.get((file.serial, source))
        person = (
            state.participants[serial] if serial else draft.participant(file.label + reading.id)
        )
        before = person.rows.get(file.serial)
        if before and before.reading == reading:
            continue
        if before and left.pop(fold(before.reading.id), None):  # now has the id from `accept --as`
            draft.add(RowsGone(participant=person.serial, file=file.serial))
        earlier = person.accepted
        extends = earlier.mark if earlier and reading.extends(earlier) else None
        draft.add(
            RowsRead(
                participant=person.serial,
                file=file.serial,
                version=version,
                anew=not fresh,
                source=reading.id,
                since=file.since,
                reading=reading.to_json(),
                extends=extends,
            )
        )
    for serial in left.values():
        reading = state.participants[serial].rows[file.serial].reading
        lost = fresh and not (reading.problem or reading.shortfall or _renamed(reading, newcomers))
        draft.add(RowsGone(participant=serial, file=file.serial, lost=lost))


def _renamed(reading: Reading, newcomers: dict[str, list[str]]) -> bool:
    """Whether only the id was corrected. A few rows can be alike by chance."""
    return any(
        reading.rows >= TELLING or alike(id, reading.id) for id in newcomers.get(reading.mark, ())
    )


def forget(draft: Draft, file: File, reason: str) -> None:
    """Stop using a file that the plan no longer covers."""
    _take_rows(draft, file, [], fresh=False)
    set_standing(draft, file, "missing", reason)


def lose(draft: Draft, file: File) -> None:
    """A file has vanished. If a copy of it is there, that was a rename."""
    state = draft.state
    if file.status == "missing":
        return
    for copy in state.duplicates(file):
        if copy.sha256 == file.sha256:
            _rename(draft, file, copy.path)
            return
    reason = "The file is no longer in the folder."
    set_standing(draft, file, "missing", reason, alert=bool(file.members))


def restore(draft: Draft, file: File) -> None:
    """A file is back unchanged."""
    if file.status == "missing":
        set_standing(draft, file, "waiting" if file.problem else "read", None)
        draft.state.files_to_review.add(file.serial)


def _rename(draft: Draft, file: File, path: str) -> None:
    draft.add(FileRenamed(file=file.serial, path=path, was=file.path))
    restore(draft, file)


def review(draft: Draft, file: File, now: float, settle: float) -> float | None:
    """Hold a file that cannot be read, or let it wait. Returns when to look at it again."""
    if file.erased or file.status in ("missing", "duplicate"):
        return None
    if file.serial in draft.state.unread:
        set_standing(draft, file, "waiting", DOUBT)
    elif file.aside or not file.problem:
        _set_read(draft, file)
    elif file.unfinished and settle and now < file.since + settle:
        wait = f"It may still be being written; it is held after {duration(settle)} unchanged."
        set_standing(draft, file, "waiting", f"{file.problem} {wait}")
        return file.since + settle
    else:
        set_standing(
            draft, file, "held", file.problem, alert=not is_common(draft.state, file.trouble)
        )
    return None


def set_standing(
    draft: Draft,
    file: File,
    status: FileStatus,
    reason: str | None,
    *,
    of: int | None = None,
    alert: bool = False,
) -> None:
    """Emit a file's standing if it has changed, so that people are told once."""
    if (file.status, file.reason, file.of) != (status, reason, of):
        draft.add(FileStanding(file=file.serial, status=status, of=of, alert=alert, reason=reason))


def take_roster(draft: Draft, site: str, rows: dict[str, RosterRow], since: float) -> None:
    """Record each line of a site's roster that was added, changed or removed."""
    state, label, listed = draft.state, site_label(site), set()
    for row in rows.values():
        if state.erasure("id", fold(label + row.id)):
            continue
        person = draft.participant(label + row.id)
        listed.add(person.serial)
        if person.roster != row:
            draft.add(RosterRowRead(participant=person.serial, row=row.to_json(), since=since))
    for person in state.participants.values():
        if person.roster and person.serial not in listed and person.id.startswith(label):
            draft.add(RosterRowRead(participant=person.serial))


def duration(seconds: float) -> str:
    """A length of time in its natural unit."""
    for size, unit in ((3600, "hours"), (60, "minutes")):
        if seconds >= 2 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds:g} seconds"
