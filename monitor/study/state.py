"""Where a study stands. Events fold themselves into this, with no numerics."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import sha256
from typing import TYPE_CHECKING, Literal

from monitor.read.problems import Problem
from monitor.score.reading import Absent, Reading, RosterRow
from monitor.study.causes import Cause
from monitor.study.looks_state import Look as Look
from monitor.study.looks_state import LooksState
from monitor.study.looks_state import Stop as Stop
from monitor.study.plans_state import PlansState
from monitor.study.plans_state import PlanVersion as PlanVersion
from monitor.text import first_few, fold

if TYPE_CHECKING:
    from monitor.study.events.base import Decision
    from monitor.study.events.participants import Erased
    from monitor.study.events.rulings import Notice

READER = 3  # rises with each release that can read the same bytes differently
Status = Literal["included", "waiting", "held", "excluded"]
FileStatus = Literal["read", "waiting", "held", "duplicate", "missing"]


@dataclass(slots=True)
class Rows:
    """A participant's latest rows in one file."""

    reading: Reading
    version: int  # seq of the file_read event, under which the bytes are stored
    since: float  # when these rows last changed
    extends: str | None  # mark of the accepted rows that these add to
    seq: int
    seen: float = 0.0  # when they were recorded
    dismissed: bool = False
    reinterpreted: bool = False  # they were in order until the same bytes were read differently


@dataclass(slots=True)
class Participant:
    """`counts` says whether the accepted scores are analysed; a held participant's may be."""

    serial: int
    id: str
    status: Status = "waiting"
    reason: str | None = None
    cause: Cause | None = None
    counts: bool = False
    conflict: bool = False  # other data have turned up under this id
    labels: list[str] = field(default_factory=list)  # the unnamed labels for which they are held
    rule: str | None = None  # the plan's rule that excludes them, in a few words
    vouched: bool = False  # a person has accepted them
    as_vouched: bool = False  # and their rows have not changed since
    refused: bool = False  # a person has refused the change that their files now show
    reader: int = READER  # of the accepted scores
    accepted: Reading | None = None
    sources: list[list[int]] = field(default_factory=list)
    former_sources: list[list[int]] = field(default_factory=list)  # since given to someone else
    source_ids: dict[int, str] = field(default_factory=dict)  # by file: the id in the rows
    rank: int | None = None  # place in the order, fixed when first accepted
    first_seq: int = 0  # of the event that first accepted them
    group: str | None = None  # as the plan spells it
    cell: str | None = None
    rows: dict[int, Rows] = field(default_factory=dict)
    clashes: list[int] = field(default_factory=list)
    roster: RosterRow | None = None
    first_seen: float | None = None  # when rows of theirs were first read
    in_time: bool = False  # after the deadline, a person said that they were tested before it
    listed: float = 0.0  # when their line on the roster last changed
    exclusion: str | None = None
    lost_from: int | None = None  # the file from which their scorable rows disappeared
    looked: bool = False
    overrun: bool = False
    erased: bool = False

    @property
    def phantom(self) -> bool:
        """Whether the id is nobody in this study: a half-written row, a misreading by a draft
        plan, or a participant of another experiment in the same sheet."""
        rows = self.rows and self.cause != "other_experiment"
        known = rows or self.roster or self.exclusion or self.lost_from or self.erased
        return self.rank is None and not known

    @property
    def blocks_looks(self) -> bool:
        """Whether they count with an open question, so that a look with them in it must wait."""
        return self.counts and self.reason is not None and self.cause != "refused"

    @property
    def about(self) -> str | None:
        """Their reason, and for an exclusion the few words by which it is counted."""
        if self.status == "excluded":
            return (
                self.exclusion or (self.roster and self.roster.exclude) or self.rule or self.reason
            )
        return self.reason

    def draws_on(self, file: int) -> bool:
        """Whether their accepted scores come from this file."""
        return any(serial == file for serial, _ in self.sources)

    def set_sources(self, sources: list[list[int]], *given_away: int) -> None:
        """A file that went to someone else is not theirs, but its old version has their rows."""
        gone = {*given_away, *(serial for serial, _ in self.former_sources)} - self.rows.keys()
        self.sources = [pair for pair in sources if pair[0] not in gone]
        self.former_sources = [pair for pair in sources if pair[0] in gone]


@dataclass(slots=True)
class File:
    """A file of the lab folder."""

    serial: int
    site: str = ""
    path: str = "[erased]"
    sha256: str | None = None
    versions: list[int] = field(default_factory=list)  # seqs of its stored bytes, oldest first
    redacted: int | None = None  # seq of the stored copy without erased participants
    status: FileStatus = "read"  # see StudyState.file_standing
    reason: str | None = None
    of: int | None = None
    since: float = 0.0
    label: str = ""  # what its ids begin with
    problem: str | None = None
    trouble: Problem | None = None  # the same, with its cause
    unfinished: bool = False
    unowned: str | None = None  # why some rows of data are nobody's
    ruling: str | None = None  # the kind of rows on which a ruling would settle either
    reader: int = READER
    notes: list[str] = field(default_factory=list)
    absent: list[Absent] = field(default_factory=list)
    members: dict[str, int] = field(default_factory=dict)  # folded id in the file -> participant
    aside: str | None = None
    erased: bool = False

    @property
    def name(self) -> str:
        """The path as people see it."""
        return f"{self.site}/{self.path}" if self.site else self.path


@dataclass
class StudyState(PlansState, LooksState):
    """The sum of a study's events."""

    study: str = ""
    seq: int = 0
    head: str = ""
    study_file: str = ""
    folders: list[str] = field(default_factory=list)
    sites: dict[str, str] = field(default_factory=dict)  # the last folder of each site ever read
    first_site: str = ""  # the site that took over the data from before there were sites
    doubted: bool = False  # the folder holds none of the known files and waits for `amend`
    participants: dict[int, Participant] = field(default_factory=dict)
    by_key: dict[str, int] = field(default_factory=dict)
    order: list[Participant] = field(default_factory=list)  # everyone ever accepted, by rank
    files: dict[int, File] = field(default_factory=dict)
    by_path: dict[tuple[str, str], int] = field(default_factory=dict)
    by_digest: dict[str, dict[int, None]] = field(default_factory=dict)  # the files, oldest first
    by_source: dict[str, set[int]] = field(default_factory=dict)  # folded id -> files that had it
    by_row: dict[str, set[int]] = field(default_factory=dict)  # Reading.whole_row -> the same
    copies: dict[int, set[int]] = field(default_factory=dict)  # file -> those once its duplicates
    stored_as: dict[str, int] = field(default_factory=dict)  # digest -> seq of stored bytes
    anchors: set[int] = field(default_factory=set)  # files by which the folder is known
    unread: set[int] = field(default_factory=set)  # files that came while the folder was doubted
    orphans: dict[str, int] = field(default_factory=dict)  # mark -> whose rows have disappeared
    aliases: dict[tuple[int, str], int] = field(default_factory=dict)
    decisions: list["Decision"] = field(default_factory=list)  # everything a person decided
    faults: dict[str, str] = field(default_factory=dict)
    erasures: list["Erased"] = field(default_factory=list)
    blocking: set[int] = field(default_factory=set)  # those whose `blocks_looks` is true
    rulings: dict[str, bool] = field(default_factory=dict)  # kind of rows -> whether they are data
    notices: dict[str, "Notice"] = field(default_factory=dict)
    # Work owed, noted by the fold so that no step has to visit every participant.
    to_review: set[int] = field(default_factory=set)
    files_to_review: set[int] = field(default_factory=set)
    corrections: int = 0  # rises whenever someone already in the order changes

    @property
    def blind(self) -> bool:
        """Whether evidence must be hidden now."""
        return self.plan.blind and not self.stopped and not self.unblinded

    def lacks(self, person: Participant, file: File) -> bool:
        """Whether they count from this file, it is gone, and nothing has taken its place."""
        if file.status != "missing" or person.refused:
            return False
        elsewhere = (self.files[f].status == "read" for f in person.rows if not person.draws_on(f))
        return person.counts and person.draws_on(file.serial) and not any(elsewhere)

    def duplicates(self, file: File) -> list[File]:
        """The files that are mere copies of this one."""
        once = (self.files[serial] for serial in sorted(self.copies.get(file.serial, ())))
        return [f for f in once if f.status == "duplicate" and f.of == file.serial and not f.erased]

    def names(self, files: Iterable[int]) -> str:
        """The names of some files, for a sentence."""
        names = [self.files[serial].name for serial in files]
        return first_few(names, 4)

    def revisit(self, serial: int) -> Participant:
        """The participant with this serial number, who is now due for review."""
        self.to_review.add(serial)
        return self.participants[serial]

    def revisit_file(self, serial: int) -> File:
        """The file with this serial number, which is now due for review."""
        self.files_to_review.add(serial)
        return self.files[serial]

    def note_correction(self, person: Participant) -> None:
        """Someone who already has a place in the order has changed."""
        self.corrections += 1
        if self.stopped and person.serial in self.members:
            self.stop_corrected = True

    def note_orphan(self, person: Participant) -> None:
        """Their accepted rows have gone, and may turn up under another id."""
        if person.accepted:
            self.orphans[person.accepted.mark] = person.serial

    def erasure(self, what: Literal["id", "path", "content"], text: str) -> "Erased | None":
        """The event that erased this folded id, this path, or a file with this SHA-256."""
        site, slash, rest = text.partition("/")
        texts = [text, rest] if slash and fold(site) == fold(self.first_site) else [text]
        for event in self.erasures:
            if any(event.covers(what, x) for x in texts):
                return event
        return None

    def file_standing(self, file: File) -> tuple[str, str | None]:
        """A file's status and reason, with those of its participants taken into account."""
        if file.aside:
            return file.status, f"set aside: {file.aside}"
        if file.status != "read":
            return file.status, file.reason
        if file.unowned:
            return "held", file.unowned
        people = [self.participants[serial] for serial in file.members.values()]
        for status in ("held", "waiting"):
            hit = [
                p
                for p in people
                if p.status == status or (status == "held" and file.serial in p.clashes)
            ]
            if hit:
                whole = len(hit) == len(people) or any(
                    file.serial in p.clashes or (p.accepted and p.accepted.whole_row) for p in hit
                )
                reason = hit[0].reason if len(people) == 1 else f"{hit[0].id}: {hit[0].reason}"
                more = f" ({len(hit) - 1} more are {status}.)" if len(hit) > 1 else ""
                return status if whole else "read", f"{reason}{more}"
        return "read", "; ".join(file.notes) or None


def salted(salt: str, text: str) -> str:
    """The digest by which something erased is recognised when it turns up again."""
    return sha256(f"{salt}:{text}".encode()).hexdigest()
