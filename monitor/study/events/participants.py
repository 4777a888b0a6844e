"""Events about one participant, whom `participant` gives by their serial number."""

from collections.abc import Sequence
from typing import Any, Literal

from monitor.score.reading import Reading, RosterRow
from monitor.study.causes import Cause
from monitor.study.events.base import Decision, Event, Json, erasable, event_class, recorded
from monitor.study.state import File, Participant, Rows, Status, StudyState, salted
from monitor.text import fold


@event_class
class ParticipantEvent(Event):
    """Something that concerns one participant."""

    participant: int


@recorded
class ParticipantSeen(ParticipantEvent):
    """An id turned up for the first time. `key` is the id as it is compared."""

    kind = "participant_seen"
    id: str | None = erasable(None)
    key: str | None = erasable(None)

    def fold(self, state: StudyState) -> None:
        serial = self.participant
        id = f"[erased {serial}]" if self.id is None else self.id
        state.participants[serial] = Participant(serial, id)
        if self.key is not None:
            state.by_key[self.key] = serial


@recorded
class RowsRead(ParticipantEvent):
    """Their rows in one file are new or changed."""

    kind = "rows_read"
    file: int
    version: int  # the seq under which the file's bytes are stored
    anew: bool = False  # the bytes are as before, but a new plan, ruling or release read them
    source: str = erasable("", always=True)  # the id that the rows have in the file
    since: float = erasable(0.0, always=True)
    reading: Json | None = erasable(None)  # from Reading.to_json
    extends: str | None = erasable(None)  # the mark of the accepted rows that these add to

    def fold(self, state: StudyState) -> None:
        person = state.revisit(self.participant)
        if not self.anew:
            person.refused = person.as_vouched = False
        if person.first_seen is None:
            person.first_seen = self.at
        if self.reading is None:
            return
        reading, source = Reading.from_json(self.source, self.reading), fold(self.source)
        rows = Rows(reading, self.version, self.since, self.extends, self.seq, self.at)
        if self.anew and (before := person.rows.get(self.file)):
            rows.since, rows.seen, rows.dismissed = before.since, before.seen, before.dismissed
            rows.reinterpreted = before.reinterpreted or not person.reason
        person.rows[self.file] = rows
        state.files[self.file].members[source] = person.serial
        state.by_source.setdefault(source, set()).add(self.file)
        if reading.whole_row:
            state.by_row.setdefault(reading.whole_row, set()).add(self.file)


def _remove_rows(state: StudyState, person: Participant, file: int, *, lost: bool) -> Rows | None:
    rows = person.rows.pop(file, None)
    if rows:
        state.files[file].members.pop(fold(rows.reading.id), None)
        person.lost_from, person.refused = file if lost else None, False
        state.note_orphan(person)
    return rows


@recorded
class RowsGone(ParticipantEvent):
    """A file no longer has their rows."""

    kind = "rows_gone"
    file: int
    lost: bool = False  # the rows gave a score, and did not just get another id

    def fold(self, state: StudyState) -> None:
        _remove_rows(state, state.revisit(self.participant), self.file, lost=self.lost)


@recorded
class RowsRenamed(ParticipantEvent, Decision):
    """A person said that their rows in one file belong to the participant `to`."""

    kind = "rows_renamed"
    file: int
    to: int

    def fold(self, state: StudyState) -> None:
        person = state.revisit(self.participant)
        if rows := _remove_rows(state, person, self.file, lost=False):
            source = fold(rows.reading.id)
            state.aliases[self.file, source] = state.files[self.file].members[source] = self.to
            other = state.revisit(self.to)
            other.rows[self.file], other.first_seen = rows, other.first_seen or rows.seen
            rows.dismissed = False
            person.set_sources(person.sources + person.former_sources, self.file)


@recorded
class RowsDismissed(ParticipantEvent):
    """Their rows in one file are passed over, because those in another were chosen."""

    kind = "rows_dismissed"
    file: int
    mark: str = erasable("")

    def fold(self, state: StudyState) -> None:
        if rows := state.revisit(self.participant).rows.get(self.file):
            rows.dismissed = True


@recorded
class RosterRowRead(ParticipantEvent):
    """Their line on the roster was added, changed or, with no `row`, removed."""

    kind = "roster_row"
    row: list[Any] | None = erasable(None, always=True)  # from RosterRow.to_json
    since: float | None = erasable(None)  # when the roster was saved

    def fold(self, state: StudyState) -> None:
        person = state.revisit(self.participant)
        before, person.roster = person.roster, RosterRow.from_json(self.row) if self.row else None
        if person.counts and (before and before.columns) != (
            person.roster and person.roster.columns
        ):
            state.note_correction(person)  # the analysis may take a covariate from the roster
        person.listed = self.at if self.since is None else self.since


@recorded
class ScoresAccepted(ParticipantEvent):
    """From now on they count with these scores. The first such event gives their place."""

    kind = "scores_accepted"
    sources: list[list[int]]  # pairs of file and version
    group: str | None
    cell: str | None
    reader: int = 1
    reading: Json | None = erasable(None)  # from Reading.to_json

    def fold(self, state: StudyState) -> None:
        person = state.participants[self.participant]
        if person.rank is None:
            person.rank, person.first_seq = len(state.order), self.seq
            state.order.append(person)
        else:
            state.note_correction(person)
        person.set_sources(self.sources)
        person.group, person.cell = self.group, self.cell
        person.accepted = Reading.from_json(person.id, self.reading) if self.reading else None
        person.status, person.reason, person.counts, person.clashes = "included", None, True, []
        person.cause, person.conflict = None, False
        person.reader = self.reader
        state.blocking.discard(person.serial)
        for serial, version in person.sources:
            state.anchors.add(serial)
            if rows := person.rows.get(serial):
                rows.dismissed = False
                if rows.version <= version or serial not in person.source_ids:
                    person.source_ids[serial] = rows.reading.id


@recorded
class Standing(ParticipantEvent):
    """Their status or its reason changed. With `alert`, people are told."""

    kind = "standing"
    status: Status
    counts: bool = False
    group: str | None = None
    cell: str | None = None
    clashes: Sequence[int] = ()  # the files that have other rows under their id
    alert: bool = False
    void: bool = False  # their accepted scores are dropped
    cause: Cause | None = None
    conflict: bool = False  # other data have turned up under their id
    reason: str | None = erasable(None)
    rule: str | None = erasable(None)  # the plan's rule that excludes them
    labels: Sequence[str] = erasable(())  # the unnamed labels for which they are held

    def fold(self, state: StudyState) -> None:
        person = state.participants[self.participant]
        if person.erased:
            return
        placing = self.counts, self.group, self.cell
        if person.rank is not None and placing != (person.counts, person.group, person.cell):
            state.note_correction(person)
        person.counts, person.group, person.cell = placing
        person.status, person.reason, person.clashes = self.status, self.reason, list(self.clashes)
        person.cause, person.conflict, person.labels = self.cause, self.conflict, list(self.labels)
        person.rule = self.rule
        if self.status == "included" and not self.reason:
            person.refused = False
        if person.blocks_looks:
            state.blocking.add(person.serial)
        else:
            state.blocking.discard(person.serial)
        if self.void:
            person.accepted, person.sources, person.former_sources, person.lost_from = (
                None,
                [],
                [],
                None,
            )


@recorded
class Accepted(ParticipantEvent, Decision):
    """A person accepted their rows as they are. Their scores follow in an event of their own."""

    kind = "accepted"

    def fold(self, state: StudyState) -> None:
        person = state.revisit(self.participant)
        person.vouched, person.in_time = True, state.deadline_passed is not None
        person.refused, person.as_vouched = False, True


@recorded
class ChangeRefused(ParticipantEvent, Decision):
    """A person chose to keep their accepted scores. That holds until their rows change again."""

    kind = "change_refused"

    def fold(self, state: StudyState) -> None:
        state.revisit(self.participant).refused = True


@recorded
class Excluded(ParticipantEvent, Decision):
    """A person left them out."""

    kind = "excluded"

    def fold(self, state: StudyState) -> None:
        person = state.revisit(self.participant)
        person.exclusion = self.reason or "[erased]"
        # That answers a pending change too, but not a clash: the other file may be another child's.
        person.refused = not person.clashes


@recorded
class Included(ParticipantEvent, Decision):
    """A person undid their exclusion."""

    kind = "included"

    def fold(self, state: StudyState) -> None:
        person = state.revisit(self.participant)
        person.exclusion, person.refused = None, False


@recorded
class Erased(ParticipantEvent, Decision):
    """Their id, rows and scores were removed. Salted digests recognise them if they come back."""

    kind = "erased"
    files: list[int]  # theirs alone, which go whole
    shared: list[int]  # files that lose their stored versions
    dropped: list[int]  # the seqs of the versions that were deleted
    rewritten: dict[str, str]  # the new seal of each detail that was removed or rewritten, by seq
    salt: str
    id_digest: list[str]
    path_digests: list[str]
    content_digests: list[str]

    def covers(self, what: Literal["id", "path", "content"], text: str) -> bool:
        """Whether this folded id, path or SHA-256 of a file was theirs."""
        digests = {"id": self.id_digest, "path": self.path_digests, "content": self.content_digests}
        return salted(self.salt, text) in digests[what]

    def fold(self, state: StudyState) -> None:
        person = state.participants[self.participant]
        state.note_correction(person)
        state.erasures.append(self)
        state.by_key.pop(fold(person.id), None)
        for serial, rows in person.rows.items():
            state.files[serial].members.pop(fold(rows.reading.id), None)
        person.id, person.status, person.reason = f"[erased {person.serial}]", "excluded", "erased"
        person.erased, person.counts, person.accepted, person.roster = True, False, None, None
        person.rows, person.sources, person.clashes, person.exclusion = {}, [], [], None
        person.former_sources, person.source_ids, person.labels = [], {}, []
        person.cause, person.conflict = "erased", False
        state.blocking.discard(person.serial)
        for serial in [*self.files, *self.shared]:
            state.files[serial].versions, state.files[serial].redacted = [], None
        for serial in self.files:
            file = state.files[serial]
            state.by_path.pop((file.site, file.path), None)
            state.anchors.discard(serial)
            state.files[serial] = File(serial, erased=True)
