"""Events about one data file, which `file` gives by its serial number."""

from collections.abc import Sequence

from monitor.read.problems import Problem
from monitor.score.reading import Absent
from monitor.study.events.base import Decision, Event, erasable, event_class, recorded
from monitor.study.state import File, FileStatus, StudyState


@event_class
class FileEvent(Event):
    """Something that concerns one file."""

    file: int


@recorded
class FileRead(FileEvent):
    """A file is new or changed, or was read under a new plan. `path` is empty once erased."""

    kind = "file_read"
    stored: bool  # its bytes are in the record, under this event's seq
    reader: int = 1
    site: str = erasable("", always=True)
    path: str = erasable("")
    sha256: str | None = erasable(None, always=True)
    since: float = erasable(0.0, always=True)  # when it last changed
    label: str = erasable("")  # what its ids begin with
    problem: str | None = erasable(None)
    cause: str = erasable("other")  # of the problem
    key: str | None = erasable(None)  # of the study file, which may be to blame for it
    unfinished: bool = erasable(False)
    unowned: str | None = erasable(None)  # why some rows of data are nobody's
    ruling: str | None = erasable(None)  # the kind of rows on which a ruling would settle either
    notes: Sequence[str] = erasable(())
    absent: Sequence[Sequence[str]] = erasable(())  # columns, with a plan's label that no row has

    def fold(self, state: StudyState) -> None:
        if self.file not in state.files:
            state.files[self.file] = File(self.file)
        file = state.revisit_file(self.file)
        if self.stored:
            file.versions.append(self.seq)
        file.reader = self.reader
        if not self.path:
            return
        file.site, file.path, file.sha256 = self.site, self.path, self.sha256
        file.since, file.label, file.notes = self.since, self.label, list(self.notes)
        file.problem, file.unfinished = self.problem, self.unfinished
        file.unowned, file.ruling, file.trouble = self.unowned, self.ruling, None
        file.absent = [Absent(*pair) for pair in self.absent]
        if self.problem:
            file.trouble = Problem(self.cause, self.problem, key=self.key, ruling=self.ruling)
        state.by_path[file.site, file.path] = file.serial
        if self.stored and self.sha256:
            state.stored_as[self.sha256] = self.seq
        if state.doubted:
            state.unread.add(file.serial)
        elif file.sha256:
            state.unread.discard(file.serial)
            state.by_digest.setdefault(file.sha256, {})[file.serial] = None


@recorded
class FileRenamed(FileEvent):
    """A file has another path and the same content."""

    kind = "file_renamed"
    path: str = erasable("")
    was: str = erasable("")

    def fold(self, state: StudyState) -> None:
        file = state.revisit_file(self.file)
        if not self.path:
            return
        state.by_path.pop((file.site, file.path), None)
        file.path = self.path
        copy = state.by_path.get((file.site, file.path))
        if copy is not None:  # the new name was first seen as a copy
            state.files[copy].erased = True
        state.by_path[file.site, file.path] = file.serial


@recorded
class FileStanding(FileEvent):
    """A file's status or its reason changed. With `alert`, people are told."""

    kind = "file_standing"
    status: FileStatus
    of: int | None  # the original of a duplicate
    alert: bool
    reason: str | None = erasable(None)

    def fold(self, state: StudyState) -> None:
        file = state.files[self.file]
        if file.status == "missing":  # a decision to do without the file ends when it is back
            for person in (state.participants[serial] for serial in file.members.values()):
                person.refused = person.refused and person.cause is not None
        file.status, file.of, file.reason = self.status, self.of, self.reason
        state.to_review.update(file.members.values())
        if self.of:
            state.copies.setdefault(self.of, set()).add(self.file)
        if file.status == "missing":
            for serial in file.members.values():
                state.note_orphan(state.participants[serial])


@recorded
class FileSetAside(FileEvent, Decision):
    """A person set a whole file aside, or took it up again."""

    kind = "file_set_aside"
    aside: bool

    def fold(self, state: StudyState) -> None:
        file = state.revisit_file(self.file)
        file.aside = (self.reason or "[erased]") if self.aside else None
        state.to_review.update(file.members.values())


@recorded
class FileRedacted(FileEvent):
    """A copy of the file without erased participants is stored under this event's seq."""

    kind = "file_redacted"
    sha256: str | None = erasable(None)

    def fold(self, state: StudyState) -> None:
        state.files[self.file].redacted = self.seq
