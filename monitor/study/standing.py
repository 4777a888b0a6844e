"""Whether a participant counts, waits, is held or is excluded, and why. Emits nothing."""

from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property

from monitor.numerals import label_key
from monitor.plan.schema import Plan
from monitor.score.near_misses import skeleton
from monitor.score.reading import Reading
from monitor.study.files import command, duration
from monitor.study.state import Participant, Rows, StudyState
from monitor.text import fold

_UNLISTED = 7 * 86400.0  # long enough to check a video, after which a line was probably forgotten


@dataclass(slots=True)
class Verdict:
    """With `take`, the rows of those files are to become the participant's accepted scores."""

    status: str
    reason: str | None = None
    counts: bool = False
    alert: bool = False
    conflict: bool = False  # other data have turned up under this id
    clashes: list[int] = field(default_factory=list)
    take: dict[int, Rows] | None = None
    reading: Reading | None = None
    due: float | None = None  # when time alone changes the verdict
    group: str | None = None
    cell: str | None = None


@dataclass
class Assessor:
    """The rules at one moment. `busy` files are being written, so their rows are out of date."""

    state: StudyState
    now: float
    settle: float
    busy: frozenset[int] = frozenset()
    _shifted: dict[int, bool] = field(default_factory=dict)

    def assess(self, person: Participant) -> Verdict:
        """The standing that `person` should have."""
        plan = self.state.plan
        verdict = self._known(person, person.accepted) if person.accepted else self._new(person)
        if excluded := exclusion(plan, person):
            reason = f"{excluded}. {verdict.reason}" if verdict.conflict else excluded
            kept = Verdict("excluded", reason, alert=verdict.conflict, clashes=verdict.clashes)
            kept.group, kept.cell = person.group, person.cell
            return kept
        reading = verdict.reading or person.accepted
        if verdict.take and plan.data.roster and not (person.roster or person.counts):
            return self._unlisted(person, verdict.take, plan.data.roster.file)
        return placed(plan, person, reading, verdict) if reading else verdict

    def _unlisted(self, person: Participant, live: dict[int, Rows], roster: str) -> Verdict:
        if other := self._expected.get(skeleton(person.id)):
            reason = (
                f"{roster} has {other}, but no {person.id}. If they are the same, correct the id "
                f"there or in {self._names(list(live))}; if not, add a line."
            )
            return Verdict("held", reason, alert=True)
        due = max(rows.since for rows in live.values()) + _UNLISTED
        if self.now < due:
            return Verdict("waiting", f"Waits until listed in {roster}.", due=due)
        reason = f"Still waits until listed in {roster}. Add a line, or run {_exclude(person)}."
        return Verdict("waiting", reason, alert=True)

    @cached_property
    def _expected(self) -> dict[tuple[str, ...], str]:
        """The ids on the roster that have no data."""
        people = self.state.participants.values()
        return {skeleton(p.id): p.id for p in people if p.roster and not (p.rows or p.accepted)}

    def _new(self, person: Participant) -> Verdict:
        state, data = self.state, self.state.plan.data
        live = distinct(state, live_rows(state, person))
        if not live:
            return self._absent(person)
        if len(live) > data.parts:
            return self._clash(person, list(live), counts=False)
        reading = combined(state.plan, live)
        due = max(rows.since for rows in live.values()) + self.settle
        settled = (not self.settle or self.now >= due) and self.busy.isdisjoint(live)
        if reading.problem and (settled or not reading.unfinished):
            return Verdict("held", reading.problem, alert=True)
        if doubt := self._too_long(person, reading) or self._twin(person, live, reading):
            return Verdict("held", doubt, alert=True)
        hurry = f"To count them now, run {_accept(person)}."
        if len(live) < data.parts:
            return Verdict("waiting", f"{len(live)} of {data.parts} files so far. {hurry}")
        complete = data.trials and reading.rows >= data.trials and not reading.problem
        if not complete and not settled:
            so_far = f"{reading.rows} of {data.trials} rows so far. " if data.trials else ""
            wait = f"Counts once their rows are unchanged for {duration(self.settle)}."
            return Verdict("waiting", f"{so_far}{wait} {hurry}", due=due)
        if reading.shortfall:
            # A blank line or template is someone who is only booked.
            return Verdict("excluded", reading.shortfall, alert=reading.rows > 0)
        return Verdict("included", counts=True, take=live, reading=reading)

    def _absent(self, person: Participant) -> Verdict:
        if wanted := [serial for serial in person.rows if not self.state.files[serial].aside]:
            reason = (
                f"Waits until {self._names(wanted)} is in the folder and can be read. If it was a "
                f"test run, run {_exclude(person)}."
            )
            return Verdict("waiting", reason)
        if person.rows and not person.roster:
            return Verdict("excluded", "Their file is set aside.")
        if person.lost_from:
            reason = (
                f"Their rows disappeared from {self._names([person.lost_from])} before they "
                f"counted. Put them back, or run {_exclude(person)}."
            )
            return Verdict("held", reason, alert=True)
        if person.roster:
            return Verdict("waiting", "On the roster; waits for a data file with this id.")
        return Verdict("excluded", "No file has rows for this id any more.")

    def _known(self, person: Participant, accepted: Reading) -> Verdict:
        """Whatever happens to their files, the accepted scores go on counting."""
        state, plan = self.state, self.state.plan
        own = {f: person.rows[f] for f, _ in person.sources if f in person.rows}
        live = distinct(state, own | live_rows(state, person))
        others = [serial for serial in live if serial not in own]
        unchanged = all(f in own and own[f].version == version for f, version in person.sources)
        if others and not own and len(live) == 1 and _same(live[others[0]].reading, accepted):
            return Verdict("included", counts=True)
        if others and not (unchanged and len(live) <= plan.data.parts):
            return self._clash(person, [f for f, _ in person.sources] + others, counts=True)
        if len(own) < len(person.sources):
            reason = (
                f"Their rows are no longer in {self._names([f for f, _ in person.sources])}, but "
                f"still count. If they should not, run {_exclude(person)}."
            )
            return Verdict("included", reason, counts=True, alert=True)
        reading = combined(plan, live) if live else accepted
        grew = bool(others) or all(rows.extends == accepted.mark for rows in live.values())
        if reading.problem:
            reason = f"{reading.problem} The earlier scores go on counting."
            return Verdict("held", reason, counts=True, alert=not reading.unfinished)
        if _same(reading, accepted):
            return Verdict("included", counts=True)
        doubt = self._too_long(person, reading)
        if grew and not (person.looked or doubt or reading.shortfall):
            return Verdict("included", counts=True, take=live, reading=reading)
        if reading.whole_row:
            doubt = _rows_changed(self._names(list(live)))
        what = "Rows were added after a look" if grew and person.looked else "The scores changed"
        doubt = doubt or (
            f"{what} in {self._names(list(live))}. If this is a correction, run {_accept(person)}; "
            "if it is another participant, add `--as NEW_ID`."
        )
        reason = f"{doubt} The earlier scores go on counting."
        return Verdict("held", reason, counts=True, alert=True, conflict=True)

    def _clash(self, person: Participant, files: list[int], *, counts: bool) -> Verdict:
        reason = f"The id {person.id} is in different files: {self._names(files)}. "
        if self.state.plan.data.parts > 1:
            reason += ("The earlier scores go on counting. " if counts else "") + spare_part(person)
        else:
            reason += ("The first goes on counting. " if counts else "") + (
                f"Choose one with {_accept(person, '--file', 'PATH')}; if it is another "
                "participant, add `--as NEW_ID`."
            )
        held = files[len(person.sources) :] if counts else files
        status = "included" if counts else "held"
        return Verdict(status, reason, counts, alert=True, conflict=True, clashes=held)

    def _too_long(self, person: Participant, reading: Reading) -> str | None:
        trials = self.state.plan.data.trials
        if not trials or reading.rows < 2 * trials:
            return None
        return (
            f"There are at least twice as many rows as one participant's {trials}, so the id may "
            f"have been reused. Give each their own id in the file, or run {_accept(person)}."
        )

    def _twin(self, person: Participant, live: dict[int, Rows], reading: Reading) -> str | None:
        """Why this may be someone who is counted already under another id."""
        state = self.state
        either = f"If this is another participant, run {_accept(person)}; else {_exclude(person)}."
        for serial in live:
            file = state.files[serial]
            if reading.whole_row and self._is_shifted(serial):
                return _rows_changed(file.name)
            if state.erasure("content_digests", file.sha256 or ""):
                return (
                    f"{file.name} has the same content as the file of an erased participant. If "
                    f"it is theirs, erase {person.id} too; if not, run {_accept(person)}."
                )
            first = state.files[state.by_digest.get(file.sha256 or "", [serial])[0]]
            by_path = not state.plan.data.participant.column or first.site != file.site
            if by_path and first is not file and first.members and reading.rows:
                renamed = first.status == "missing"
                hint = " If it was renamed to leave it out, exclude both ids." if renamed else ""
                return f"{file.name} has the same content as {first.name}. {either}{hint}"
        other = state.participants.get(state.orphans.get(reading.mark, 0))
        # A few rows can be alike by chance, so then only an edit of the same sheet is suspect.
        if other and other.counts and not live_rows(state, other):
            same_sheet = any(serial in live for serial, _ in other.sources)
            if same_sheet or reading.rows >= 4:
                return (
                    f"These are the rows that {other.id} had. If the id was corrected, run "
                    f"{_exclude(other)}. If they are two participants, run {_accept(person)}."
                )
        return None

    def _is_shifted(self, serial: int) -> bool:
        if serial not in self._shifted:
            people = (self.state.participants[p] for p in self.state.files[serial].members.values())
            self._shifted[serial] = any(
                p.accepted and p.accepted.whole_row != p.rows[serial].reading.whole_row
                for p in people
                if not exclusion(self.state.plan, p)
            )
        return self._shifted[serial]

    def _names(self, files: list[int]) -> str:
        names = [self.state.files[serial].name for serial in files]
        return ", ".join(names[:4]) + (f" and {len(names) - 4} more" if len(names) > 4 else "")


def exclusion(plan: Plan, person: Participant) -> str | None:
    """Why a person, the roster or the plan leaves this participant out."""
    if person.exclusion:
        return person.exclusion
    if person.roster and person.roster.exclude:
        return f"Roster: {person.roster.exclude}"
    for pattern in plan.data.exclude:
        ids = person.id, person.id.partition("/")[2] or person.id  # with and without the site
        if any(fnmatchcase(fold(id), fold(pattern)) for id in ids):
            return f"The plan excludes ids like {pattern}"
    return None


def placed(plan: Plan, person: Participant, reading: Reading, verdict: Verdict) -> Verdict:
    """The verdict with a group and a cell, or the reason why there are none."""
    row, problem = person.roster, None
    if plan.data.roster and not person.counts and (row is None or row.problem):
        if row is None:
            return Verdict("waiting", f"Waits until listed in {plan.data.roster.file}.")
        return Verdict("held", row.problem, alert=True)
    if plan.data.roster and (row is None or row.problem):
        problem = row.problem if row else f"No longer listed in {plan.data.roster.file}."
    group, cell = (row and row.group) or reading.group, (row and row.cell) or reading.cell
    verdict.group, verdict.cell = group, cell
    for what, found, labels in (("group", group, plan.groups), ("cell", cell, plan.stopping.cells)):
        if labels:
            label = match(found, labels)
            setattr(verdict, what, label)
            if label is None and not problem:
                name = "counterbalancing cell" if what == "cell" else what
                problem = (
                    f"The {name} is {repr(found) if found else 'empty'}, which is not one of "
                    f"{', '.join(labels)}. Correct it, or run {_exclude(person)}."
                )
    if not problem:
        return verdict
    reason = problem + (" They go on counting as before." if person.counts else "")
    return Verdict("held", reason, person.counts, True, group=person.group, cell=person.cell)


def match(found: str | None, labels: tuple[str, ...]) -> str | None:
    """The plan's spelling of a label."""
    return next((x for x in labels if found and label_key(x) == label_key(found)), None)


def live_rows(state: StudyState, person: Participant) -> dict[int, Rows]:
    """Their rows in files that are there, readable and not passed over by a decision."""
    return {
        serial: rows
        for serial, rows in person.rows.items()
        if not rows.dismissed and (file := state.files[serial]).status == "read" and not file.aside
    }


def distinct(state: StudyState, live: dict[int, Rows]) -> dict[int, Rows]:
    """Leave out rows that are the same rows saved again, as in a second version of a sheet."""
    if len(live) < 2:
        return live
    kept: dict[int, Rows] = {}
    for serial, rows in live.items():
        members = state.files[serial].members
        if not any(
            other.reading.mark == rows.reading.mark
            and _same(other.reading, rows.reading)
            and (rows.reading.rows >= 8 or min(len(members), len(state.files[f].members)) > 2)
            for f, other in kept.items()
        ):
            kept[serial] = rows
    return kept


def combined(plan: Plan, live: dict[int, Rows]) -> Reading:
    """The one reading that a participant's files amount to."""
    readings = [rows.reading for rows in live.values()]
    if plan.data.parts == 1:
        return readings[0]
    from monitor.score.scoring import combine

    return combine(plan, readings)


def spare_part(person: Participant) -> str:
    """What to do when an id has more files than `parts`."""
    return (
        f"Set a spare file aside with {command('exclude', '--file', 'PATH')}; for each file of "
        f"another participant, run {_accept(person, '--file', 'PATH', '--as', 'NEW_ID')}."
    )


def _rows_changed(name: str) -> str:
    return (
        f"Earlier rows of {name} were changed, moved or deleted, and rows are the only ids. Put "
        f"them back, or run {command('accept', '--file', name)}."
    )


def _same(a: Reading, b: Reading) -> bool:
    return (a.scores, a.group, a.cell, a.whole_row) == (b.scores, b.group, b.cell, b.whole_row)


def _accept(person: Participant, *more: str) -> str:
    return command("accept", person.id, *more)


def _exclude(person: Participant) -> str:
    return command("exclude", person.id)
