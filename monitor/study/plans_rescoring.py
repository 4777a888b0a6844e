"""Score the rows that were accepted under another plan: an amended one, or the original."""

from copy import copy
from functools import lru_cache
from heapq import merge

from monitor.errors import SeqmonError
from monitor.plan.schema import Plan
from monitor.read.names import wanted
from monitor.score.reading import FileReading, Reading
from monitor.score.schema import ScoreKeys
from monitor.stats.script_run import Runner
from monitor.study.arrivals import Stored, latest_version, read
from monitor.study.draft import Draft
from monitor.study.looks import Cohort, counted, deadline, due_job, finish_job, take_looks
from monitor.study.placement import placed
from monitor.study.review import accept_scores, set_standing
from monitor.study.rows import combined, distinct, live_rows
from monitor.study.state import Participant, Rows, StudyState
from monitor.study.verdict import Verdict
from monitor.text import fold

_BY_THE_RULES = ("requirement", "too_few_trials")


def scoring(plan: Plan) -> list[object]:
    """All in a plan that a score or a place in a stratum depends on."""
    plan = Plan.from_canonical(plan.canonical())  # so that spelling out a default changes nothing
    analyses = [
        (
            plan.measure(index),
            each.test,
            each.needs,
            [getattr(each, x) for x in ScoreKeys.model_fields],
        )
        for index, each in enumerate(plan.analyses)
    ]
    return [plan.data, plan.deciding, plan.stopping.cells, *analyses]


def refuse_lost_rows(state: StudyState) -> None:
    """An erasure drops a shared sheet's older versions, and with them others' earlier rows."""
    for person in counted(state):
        for serial, version in person.sources + person.former_sources:
            rows, file = person.rows.get(serial), state.files[serial]
            changed = not rows or (rows.version != version and rows.reading.mark != _mark(person))
            if (
                changed
                and version not in file.versions
                and (person.reason or person.former_sources)
            ):
                raise SeqmonError(
                    f"The rows that {person.id} counts with are no longer stored, so they cannot "
                    "be scored anew. Accept the changed rows or exclude the id, then amend."
                )


class Rescorer:
    """Scores the very rows that were accepted, whatever their files hold now."""

    def __init__(self, state: StudyState, stored: Stored) -> None:
        self._state, self._stored = state, stored
        self.fresh: dict[int, FileReading] = {}  # by version: what need not be read again
        self._content = lru_cache(maxsize=4)(self._read)
        # Where the newest version has the same rows, one reading serves a whole sheet.
        self._sources = {
            person.serial: [
                self._source(person, *pair) for pair in person.sources + person.former_sources
            ]
            for person in state.order
        }

    def _source(self, person: Participant, serial: int, version: int) -> tuple[int, int, str]:
        file, rows = self._state.files[serial], person.rows.get(serial)
        current = rows and (rows.version == version or rows.reading.mark == _mark(person))
        dropped = version not in file.versions and [serial, version] not in person.former_sources
        if (current and not file.problem) or dropped:
            version = latest_version(file)
            if rows:
                return serial, version, rows.reading.id
        return serial, version, person.source_ids[serial]

    def _read(self, serial: int, version: int) -> dict[str, Reading]:
        file, content = self._state.files[serial], self.fresh.get(version)
        if content is None:
            data = self._stored(version)
            if data is None or not wanted(file.path, self._state.plan.data):
                return {}
            content = read(self._state, file.site, file.path, data)[0]
        return {fold(reading.id): reading for reading in content.readings}

    def verdict(self, person: Participant) -> Verdict:
        """Their accepted rows under the plan in force. It has a `reading` only if they count."""
        plan, rows = self._state.plan, {}
        unscored = Verdict(
            "excluded", "Their rows give no score under the amended plan.", "too_few_trials"
        )
        for serial, version, id in self._sources[person.serial]:
            found = self._content(serial, version).get(fold(id))
            if found is None:
                return unscored
            rows[serial] = Rows(found, version, 0.0, None, 0)
        reading = combined(plan, rows) if rows else None
        if not reading or reading.problem:
            return unscored
        verdict = placed(plan, person, reading, Verdict("included", reading=reading))
        return verdict if verdict.reading or verdict.status == "excluded" else unscored

    def rescore(self, draft: Draft, person: Participant) -> None:
        """Accept the new scores, or void the old ones: scores of two plans must never mix."""
        verdict = self.verdict(person)
        if verdict.reading:
            sources = [[serial, version] for serial, version, _ in self._sources[person.serial]]
            accept_scores(draft, person, verdict, sources)
        else:
            set_standing(draft, person, verdict, void=True)


def _mark(person: Participant) -> str | None:
    return person.accepted.mark if person.accepted else None


def original(
    state: StudyState, stored: Stored, now: float, run: Runner | None = None
) -> StudyState:
    """What the plan as first locked makes of the current participants, in their order."""
    replay = StudyState(
        study=state.study,
        plans=state.plans[:1],
        locked=state.locked,
        files=state.files,
        by_path=state.by_path,
        erasures=state.erasures,
        rulings=state.rulings,
        first_site=state.first_site,
        unblinded=not state.blind,
    )
    rescored = scoring(replay.plan) != scoring(state.plan)
    replay.order = _with_ruled_out(state) if rescored else [copy(p) for p in counted(state)]
    replay.participants = {person.serial: person for person in replay.order}
    scorer = Rescorer(replay, stored)
    for rank, person in enumerate(replay.order):
        person.rank, person.looked, person.overrun = rank, False, False
        if rescored:
            verdict = scorer.verdict(person)
            person.accepted, person.counts = verdict.reading, verdict.reading is not None
            person.group, person.cell = verdict.group, verdict.cell
    if state.deadline_passed and state.deadline_passed.day == str(replay.plan.stopping.deadline):
        replay.deadline_passed = state.deadline_passed
    draft, cohort = Draft(replay, now), Cohort(replay, waits=False)
    deadline.notice(draft, watched=True)
    take_looks(draft, cohort)
    while run and not replay.failed_look and (job := due_job(cohort)):
        finish_job(draft, cohort, job, [run(script) for script in job.scripts])
    return replay


def _with_ruled_out(state: StudyState) -> list[Participant]:
    """Copies of those who count and of those whom only the plan's rules leave out, since those may
    be the amended rules. Whoever never counted is placed by when their rows were read."""

    def read_at(person: Participant) -> float:
        return min((rows.seq for rows in person.rows.values()), default=0)

    people = []
    for person in map(copy, state.participants.values()):
        if person.cause in _BY_THE_RULES and not person.accepted:
            live = distinct(state, live_rows(state, person))
            person.sources = [[serial, rows.version] for serial, rows in live.items()]
            person.source_ids = {serial: rows.reading.id for serial, rows in live.items()}
        if person.counts or person.cause in _BY_THE_RULES:
            people.append(person)
    ranked = sorted((p for p in people if p.rank is not None), key=lambda p: p.rank or 0)
    never = sorted((p for p in people if p.rank is None), key=read_at)
    return list(merge(ranked, never, key=read_at))
