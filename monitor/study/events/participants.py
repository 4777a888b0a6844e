"""Events about one participant, whom `participant` gives by their serial number."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from monitor.score.reading import Reading, RosterRow
from monitor.study.events.base import Decision, Event, Json, erasable, recorded
from monitor.study.state import File, Participant, Rows, Status, StudyState, salted
from monitor.text import fold


@dataclass(frozen=True, kw_only=True)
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
    source: str = erasable("", always=True)  # the id that the rows have in the file
    since: float = erasable(0.0, always=True)
    reading: Json | None = erasable(None)  # from Reading.to_json
    extends: str | None = erasable(None)  # the mark of the accepted rows that these add to

    def fold(self, state: StudyState) -> None:
        person = state.revisit(self.participant)
        if self.reading is not None:
            reading = Reading.from_json(self.source, self.reading)
            person.rows[self.file] = Rows(reading, self.version, self.since, self.extends, self.seq)
            state.files[self.file].members[fold(self.source)] = person.serial


def _remove_rows(state: StudyState, person: Participant, file: int, *, lost: bool) -> Rows | None:
    rows = person.rows.pop(file, None)
    if rows:
        state.files[file].members.pop(fold(rows.reading.id), None)
        person.lost_from = file if lost else None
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
            state.revisit(self.to).rows[self.file] = rows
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
    row: list[Any] | None = erasable(None, always=True)  # the fields of a RosterRow

    def fold(self, state: StudyState) -> None:
        state.revisit(self.participant).roster = RosterRow(*self.row) if self.row else None


@recorded
class ScoresAccepted(ParticipantEvent):
    """From now on they count with these scores. The first such event gives their place."""

    kind = "scores_accepted"
    sources: list[list[int]]  # pairs of file and version
    group: str | None
    cell: str | None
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
    reason: str | None = erasable(None)

    def fold(self, state: StudyState) -> None:
        person = state.participants[self.participant]
        if person.erased:
            state.passed_over[person.serial] = self.at
            return
        placing = self.counts, self.group, self.cell
        if person.rank is not None and placing != (person.counts, person.group, person.cell):
            state.note_correction(person)
        person.counts, person.group, person.cell = placing
        person.status, person.reason, person.clashes = self.status, self.reason, list(self.clashes)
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
        state.revisit(self.participant)


@recorded
class Excluded(ParticipantEvent, Decision):
    """A person left them out."""

    kind = "excluded"

    def fold(self, state: StudyState) -> None:
        state.revisit(self.participant).exclusion = self.reason or "[erased]"


@recorded
class Included(ParticipantEvent, Decision):
    """A person undid their exclusion."""

    kind = "included"

    def fold(self, state: StudyState) -> None:
        state.revisit(self.participant).exclusion = None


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
        person.former_sources, person.source_ids = [], {}
        for serial in [*self.files, *self.shared]:
            state.files[serial].versions, state.files[serial].redacted = [], None
        for serial in self.files:
            file = state.files[serial]
            state.by_path.pop((file.site, file.path), None)
            state.anchors.discard(serial)
            state.files[serial] = File(serial, erased=True)
