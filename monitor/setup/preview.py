"""How a study's files would be read: the daemon's own rules, in memory and without any look."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from monitor.daemon.folders.folder import Folder
from monitor.keys import nearest
from monitor.output.view import Viewer
from monitor.output.view.exclusions import own_exclusion
from monitor.output.view.values import Concern
from monitor.plan.load import StudyFile
from monitor.plan.schema import Plan
from monitor.read.missing import quoted
from monitor.score.participants import is_finished, judged
from monitor.score.reading import FileReading, Reading
from monitor.stats.observations import Observation
from monitor.study.dry_run import Rehearsal
from monitor.study.looks.evidence import sample_of
from monitor.study.rows import combined, distinct, live_rows
from monitor.study.state import File, Participant, StudyState
from monitor.text import fold

_REUSED = (
    "Several ids are in more than one file. If the file names tell participants apart, write "
    '`participant: {filename: "subject-{id}.csv"}`, say. If each participant has several files, '
    "set `parts`, or leave some out with `ignore`."
)


@dataclass(frozen=True)
class PersonPreview:
    """What would become of one participant."""

    id: str
    status: str  # included, excluded, waiting, held, or "left out" as not of this study
    reason: str | None  # also for someone who is included but not finished


@dataclass(frozen=True)
class FilePreview:
    """What would be made of one file."""

    name: str
    status: str
    reason: str | None
    people: tuple[PersonPreview, ...]
    tally: dict[str, int]  # rows kept, and dropped by each rule
    ignored_labels: dict[str, int]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Preview:
    """A folder as a new record would take it once its files had settled. It holds no evidence."""

    files: tuple[FilePreview, ...]
    people: tuple[PersonPreview, ...]
    absent: tuple[str, ...]  # on the roster, but in no file
    tally: dict[str, int]  # of all files together
    ignored_labels: dict[str, int]
    conditions: dict[str, int]  # trials found in each, before any is trimmed
    exclusions: dict[str, int]  # participants, by the plan's rule
    own_exclusions: dict[tuple[str, str], int]  # of those who count, by analysis and rule
    notes: tuple[str, ...]
    faults: tuple[str, ...]  # of the study as a whole
    concerns: tuple[Concern, ...]  # what someone would have to settle, and how
    holds_anything: bool


class DryRun:
    """One reading of a study's folders. It stores nothing, and runs no script."""

    def __init__(self, file: StudyFile) -> None:
        self.file, self._notes = file, list[str]()
        self._rehearsal = rehearsal = Rehearsal(file.plan, file.settle)
        for site in file.folders:
            folder = Folder(site, file.plan.data, set(), file.state or file.path)
            folder.scan()
            if not site.path.exists():
                self._notes.append(f"The folder {site.path} does not exist yet.")
            elif folder.problem:
                rehearsal.faults.append(folder.problem)
            elif not folder.pending:
                self._notes.append(f"No file in {site.path} fits data.files yet.")
            roster, found = file.plan.data.roster, set(map(fold, folder.pending))
            if roster and site.path.exists() and fold(roster.file) not in found:
                self._notes.append(
                    f"The roster {roster.file} is not in {site.path}, so everyone there will wait. "
                    "Its path is relative to that folder, not to the study file."
                )
            for arrival in folder.take(float("inf"), file.max_file_mb, lambda: None):
                rehearsal.take(arrival)
            self._notes += [f"{x} is being written, so it was not read." for x in folder.pending]
        rehearsal.finish()

    def sample(self, index: int) -> list[Observation]:
        """The data that one analysis would get from everyone who counts."""
        people = [person for person in self._rehearsal.state.participants.values() if person.counts]
        return sample_of(self.file.plan, index, people)

    def preview(self) -> Preview:
        """What came of it."""
        rehearsal, plan = self._rehearsal, self.file.plan
        state, contents = rehearsal.state, list(rehearsal.contents.values())
        tested = [person for person in state.participants.values() if person.rows]
        readings = [_reading(plan, state, person) for person in tested]
        people, exclusions = {}, Counter[str]()
        for person, reading in zip(tested, readings, strict=True):
            people[person.serial] = found = _person(plan, person, reading)
            if found.status == "excluded":
                exclusions[reading.rule or "a reason on the roster, or their id"] += 1
        own = Counter(
            (analysis.name, why)
            for index, analysis in enumerate(plan.analyses)
            for person in tested
            if (why := own_exclusion(plan, index, person))
        )
        tally = _total(content.tally for content in contents)
        if plan.data.parts > 1:  # trials are trimmed and paired only once their files are joined
            joined = _total(reading.dropped for reading in readings)
            counts = {f"dropped by {rule}": count for rule, count in joined.items()}
            tally |= {name: count for name, count in counts.items() if name not in tally}
        ignored = _total(content.ignored_labels for content in contents)
        conditions = _total(content.conditions for content in contents)
        faults = [*rehearsal.faults, *_misnamed(conditions, ignored)]
        notices = (notice.reason for notice in state.notices.values())
        questions = [each for each in rehearsal.questions() if each.needs_decision]
        asked = {question.text for question in questions}
        notes = [*self._notes, *(text for text in notices if text and text not in asked)]
        notes += [remark for remark in rehearsal.remarks if remark not in notes]
        if sum(bool(verdict.clashes) for verdict in rehearsal.verdicts.values()) > 2:
            notes.append(_REUSED)
        return Preview(
            files=tuple(_file(state.files[n], x, people) for n, x in rehearsal.contents.items()),
            people=tuple(people.values()),
            absent=tuple(p.id for p in state.participants.values() if p.roster and not p.rows),
            tally=tally,
            ignored_labels=ignored,
            conditions=conditions,
            exclusions=dict(exclusions),
            own_exclusions=dict(own),
            notes=tuple(notes),
            faults=tuple(faults),
            concerns=tuple(map(Viewer(self.file, state).concern, questions)),
            holds_anything=rehearsal.holds_anything or bool(faults),
        )


def _reading(plan: Plan, state: StudyState, person: Participant) -> Reading:
    """What a participant's files amount to, with their line on the roster."""
    live = distinct(state, live_rows(state, person)) or person.rows
    return judged(plan, combined(plan, live), person.roster)


def _person(plan: Plan, person: Participant, reading: Reading) -> PersonPreview:
    if person.cause == "other_experiment":
        return PersonPreview(person.id, "left out", person.reason)
    reason = person.reason
    if person.status == "included" and is_finished(plan, reading) is False:
        so_far = (
            f"Has {reading.rows} of {plan.data.trials} rows" if plan.data.trials else "Unfinished"
        )
        reason = f"{so_far}, so counts only after settle_seconds or `seqmon accept`."
    return PersonPreview(person.id, person.status, reason)


def _file(file: File, content: FileReading, people: dict[int, PersonPreview]) -> FilePreview:
    return FilePreview(
        file.name,
        file.status,
        None if file.status == "read" else file.reason,
        tuple(people[serial] for serial in file.members.values() if serial in people),
        content.tally,
        content.ignored_labels,
        tuple(content.notes),
    )


def _total(counts: Iterable[dict[str, int]]) -> dict[str, int]:
    total = Counter[str]()
    for each in counts:
        total.update(each)
    return dict(total)


def _misnamed(conditions: dict[str, int], ignored: dict[str, int]) -> Iterator[str]:
    """A condition that nobody has, while kept rows have other labels, is misnamed in the plan."""
    for label, count in conditions.items():
        if not count and (meant := nearest(label, ignored)):
            yield (
                f"No file has a trial in the condition {quoted(label)}. Did you mean "
                f"{quoted(meant)}? Correct the study file."
            )
