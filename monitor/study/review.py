"""Bring standings up to date, in the order of testing, and take the looks that fall due."""

import math
from collections.abc import Collection
from itertools import pairwise
from operator import attrgetter
from typing import Any

from monitor.read.names import natural_key
from monitor.study import files
from monitor.study.causes import Cause
from monitor.study.census import Census
from monitor.study.common_cause import (
    Troubles,
    announce_all_excluded,
    announce_common_cause,
    is_common,
)
from monitor.study.draft import Draft
from monitor.study.events.participants import ScoresAccepted, Standing
from monitor.study.events.plans import PlanLocked
from monitor.study.labels import announce_labels
from monitor.study.looks import Cohort, take_looks
from monitor.study.misspelt import Unseen
from monitor.study.moment import Moment
from monitor.study.rows import trouble_of
from monitor.study.standing import assess
from monitor.study.state import READER, Participant, StudyState
from monitor.study.verdict import Verdict, waiting

# The causes that can end through what happens to somebody else.
_RELATIVE: set[Cause] = {
    "label",
    "too_short",
    "same_content",
    "id_corrected",
    "like_excluded",
    "rows_moved",
    "unlisted",
    "never_listed",
    "plan_doubted",
    "other_experiment",
}


class Reviewer:
    """Remembers between passes who waits for the clock, and the running sums."""

    def __init__(self, state: StudyState) -> None:
        self.state = state
        self.cohort = Cohort(state)
        self.census, self._troubles = Census(state), Troubles(state)
        self._people: dict[int, float] = {}
        self._files: dict[int, float] = {}
        self._suspects: set[int] = set()  # whose standing others' fates can change
        self._lines: dict[int, dict[int, int]] = {}  # by file: each participant's place in it

    def has_work(self, now: float) -> bool:
        """Whether a review could change anything."""
        due = min((*self._people.values(), *self._files.values()), default=math.inf)
        return bool(self.state.to_review or self.state.files_to_review) or now >= due

    def review(
        self,
        draft: Draft,
        now: float,
        settle: float,
        *,
        busy: frozenset[int] = frozenset(),
        only: Collection[int] | None = None,
    ) -> None:
        """One pass. With `only`, just those participants can begin to count: a command has not
        scanned the folder, so it must not decide who is finished or who came first."""
        _, backlog = self.settle_standings(draft, now, settle, busy=busy, only=only)
        take_looks(draft, self.cohort, backlog=backlog)

    def _begin(self, draft: Draft, now: float, settle: float, busy: frozenset[int]) -> Moment:
        """Review the files, and find out who must be assessed and against what."""
        state = self.state
        state.files_to_review.update(f for f, due in self._files.items() if due <= now)
        state.to_review.update(p for p, due in self._people.items() if due <= now)
        self._troubles.update(state.files_to_review, state.to_review)
        common = self._troubles.commonest()
        announce_common_cause(draft, common)
        self.census.update_files(state.files_to_review)
        for serial in sorted(state.files_to_review):
            _note(self._files, serial, files.review(draft, state.files[serial], now, settle))
        state.to_review |= self.census.update(state.to_review) | self._suspects
        unseen = Unseen(self.census)
        state.to_review.update(*(each.owners for each in unseen.misspelt))
        unseen.announce(draft)
        announce_labels(draft, self.census)
        doubted = common is not None and common[1].key is not None and state.locked is None
        return Moment(state, self.census, now, settle, busy, doubted, unseen.misspelt)

    def settle_standings(
        self,
        draft: Draft,
        now: float,
        settle: float,
        *,
        busy: frozenset[int] = frozenset(),
        only: Collection[int] | None = None,
    ) -> tuple[dict[int, Verdict], bool]:
        """A review without looks. Returns the verdicts, and whether paths decided the order."""
        state, moment = self.state, self._begin(draft, now, settle, busy)
        verdicts, arrivals, put_off = {}, [], set()
        self._lines.clear()
        for serial in sorted(state.to_review):
            person = state.participants[serial]
            self._suspects.discard(serial)
            if person.erased:
                _note(self._people, serial, None)
                continue
            verdict = verdicts[serial] = assess(moment, person)
            _note(self._people, serial, verdict.due)
            if verdict.cause in _RELATIVE:
                self._suspects.add(serial)
            if verdict.status == "held" and is_common(state, trouble_of(state, person)[0]):
                verdict.alert = verdict.counts
            if not verdict.take:
                set_standing(draft, person, verdict)
            elif only is None or serial in only or person.counts:
                arrivals.append((self._place(person, verdict), person, verdict))
            else:
                put_off.add(serial)
                if person.cause != "unfinished":
                    set_standing(draft, person, waiting("next_scan", "Counts at the next scan."))
        arrivals.sort(key=lambda arrival: arrival[0])
        # The order column leaves ties and blanks to the path.
        orders = [place[:2] for place, person, _ in arrivals if person.rank is None]
        by_path = any(a == b or b[0] for a, b in pairwise(orders))
        for _, person, verdict in arrivals:
            admit(draft, person, verdict)
            if verdict.labels:
                verdicts[person.serial] = assess(moment, person)
                set_standing(draft, person, verdicts[person.serial])
                self._suspects.add(person.serial)
        announce_all_excluded(draft)
        state.to_review, state.files_to_review = put_off, set()
        return verdicts, by_path

    def _place(self, person: Participant, verdict: Verdict) -> tuple[Any, ...]:
        assert verdict.take and verdict.reading
        file = self.state.files[next(iter(verdict.take))]
        if file.serial not in self._lines:
            self._lines[file.serial] = {p: line for line, p in enumerate(file.members.values())}
        line = self._lines[file.serial].get(person.serial, 0)
        order = (person.roster and person.roster.order) or verdict.reading.order
        return order is None, order or [], natural_key(file.name), line


def _note(timers: dict[int, float], serial: int, due: float | None) -> None:
    if due is None:
        timers.pop(serial, None)
    else:
        timers[serial] = due


def admit(draft: Draft, person: Participant, verdict: Verdict) -> None:
    """Make the verdict's rows the participant's scores. The first to count locks the plan."""
    assert verdict.take and verdict.reading
    sources = [[serial, rows.version] for serial, rows in verdict.take.items()]
    accept_scores(draft, person, verdict, sources)


def accept_scores(
    draft: Draft, person: Participant, verdict: Verdict, sources: list[list[int]]
) -> None:
    """Emit the verdict's reading as accepted from these file versions."""
    assert verdict.reading
    state = draft.state
    if state.locked is None:
        draft.add(PlanLocked(sha256=state.plans[-1].sha256))
    draft.add(
        ScoresAccepted(
            participant=person.serial,
            sources=sources,
            group=verdict.group,
            cell=verdict.cell,
            reader=READER,
            reading=verdict.reading.to_json(),
        )
    )


def set_standing(
    draft: Draft, person: Participant, verdict: Verdict, *, void: bool = False
) -> None:
    """Emit a standing if it has changed. `void` also drops the accepted scores."""
    told = attrgetter("status", "reason", "counts", "group", "cell", "clashes", "cause", "labels")
    void = void or verdict.void
    if void or told(person) != told(verdict):
        draft.add(
            Standing(
                participant=person.serial,
                status=verdict.status,
                counts=verdict.counts,
                group=verdict.group,
                cell=verdict.cell,
                clashes=verdict.clashes,
                alert=verdict.alert,
                void=void,
                cause=verdict.cause,
                conflict=verdict.conflict,
                rule=verdict.rule,
                labels=tuple(verdict.labels),
                reason=verdict.reason,
            )
        )
