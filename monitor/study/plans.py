"""The plan's life: draft, edit, amendment and extension, and the rescoring that they cause."""

from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import lru_cache
from hashlib import sha256

from monitor.errors import SeqmonError
from monitor.plan.schema import Plan
from monitor.plan.stopping import next_look, testing_ends
from monitor.read.names import wanted
from monitor.read.table import Unreadable
from monitor.score.reading import FileReading, Reading
from monitor.stats.script_run import Runner
from monitor.study import files
from monitor.study.arrivals import Stored, latest_version, read, reread, store_without
from monitor.study.commands.base import Context
from monitor.study.draft import Draft
from monitor.study.events import Signature
from monitor.study.events.plans import (
    PlanAdopted,
    PlanAmended,
    PlanDrafted,
    PlanEditSeen,
    PlanLocked,
    StudyResumed,
)
from monitor.study.looks import Cohort, counted, deadline, due_job, finish_job, reached, take_looks
from monitor.study.placement import placed
from monitor.study.review import accept_scores, set_standing
from monitor.study.rows import combined
from monitor.study.state import File, Participant, Rows, StudyState
from monitor.study.verdict import Verdict
from monitor.text import fold


def notice(draft: Draft, plan: Plan, text: str, stored: Stored) -> None:
    """Follow the study file until the plan is locked; from then on only announce edits."""
    state = draft.state
    differs = not state.plans or plan.sha256 != state.plans[-1].sha256
    if state.locked is None:
        if differs or text != state.plans[-1].text:
            drafted = PlanDrafted(text=text, canonical=plan.canonical(), sha256=plan.sha256)
            _adopt(draft, drafted, None, stored)
    elif (edit := plan.sha256 if differs else None) != state.pending_edit:
        draft.add(PlanEditSeen(sha256=edit))


def lock(draft: Draft, signature: Signature | None = None) -> None:
    """Fix the plan in force as the preregistered one."""
    draft.add(PlanLocked(sha256=draft.state.plans[-1].sha256), signature)


def amend(draft: Draft, kind: type[PlanAmended | StudyResumed], context: Context) -> None:
    """Put the study file's plan in force from the next look."""
    state, plan = draft.state, context.plan
    if state.blind and not plan.blind:
        raise SeqmonError(
            "The edited plan has lost `blind: true`, so amending would show the evidence. Put it "
            "back or, if that is meant, run `seqmon unblind` first."
        )
    if state.looks and plan.stopping.unit != state.plan.stopping.unit:
        raise SeqmonError("stopping.unit cannot change once a look has been taken.")
    _refuse_past_deadline(draft, plan, resuming=kind is StudyResumed)
    last = state.last_n
    repeat = bool(state.stopped and state.undercut) and last == plan.stopping.max_n
    if next_look(plan.stopping, last) is None and not repeat:
        raise SeqmonError(
            f"max_n is not above the last look (n = {last}), so no look would follow. Raise "
            "max_n, or end the study with `seqmon close`."
        )
    narrow = []
    if _scoring(plan) != _scoring(state.plan):
        _refuse_lost_rows(state)
        narrow = _widen(draft, context)
    # A new schedule must not reach back to sample sizes that have been passed.
    floor = min(reached(state), plan.stopping.max_n or reached(state))
    had, same_ids = len(counted(state)), plan.data.participant == state.plan.data.participant
    new = {seq: data for seq, data, _ in draft.uploads}
    event = kind(
        text=context.plan_text, canonical=plan.canonical(), sha256=plan.sha256, floor=floor
    )
    if repeat and isinstance(event, StudyResumed):
        event = replace(event, repeat_maximum=True)
    _adopt(draft, event, context.signature, lambda seq: new.get(seq) or context.stored(seq))
    if file := next((file for file in narrow if file.problem), None):
        raise SeqmonError(
            f"Nothing was changed: since an erasure the record has only some columns of "
            f"{file.name}, and the edited plan cannot be read from them or from the folder. See "
            "that the file is there, let `seqmon run` read it, and try `seqmon check`."
        )
    if had and not counted(state):
        ids = "" if same_ids else "It must give them the ids that they have now. "
        raise SeqmonError(
            f"None of the {had} counted participants can be scored under the edited plan, so "
            f"nothing was changed. {ids}`seqmon check` shows how it reads the files."
        )


def _refuse_past_deadline(draft: Draft, plan: Plan, *, resuming: bool) -> None:
    """A deadline cannot be put in the past, where it would reach back over looks."""
    ends, day = testing_ends(plan.stopping), plan.stopping.deadline
    if ends and ends <= draft.at and (resuming or day != draft.state.plan.stopping.deadline):
        raise SeqmonError(
            f"The deadline, {day}, has passed. Give a later one or remove it. To end a study "
            "now, use `seqmon close`."
        )


def narrowed(state: StudyState) -> list[File]:
    """The sheets that, since an erasure, are stored with only the columns in use."""
    return [
        file
        for file in state.files.values()
        if file.members and not file.problem and file.redacted == latest_version(file)
    ]


def _widen(draft: Draft, context: Context) -> list[File]:
    """Store the new plan's columns of each narrowed sheet. Returns those where that fails."""
    state, plan, narrow = draft.state, context.plan, []
    for file in narrowed(state):
        same_ids = plan.data.participant == state.plan.data.participant
        data = context.in_folder(file) if same_ids else None
        if data is not None and sha256(data).hexdigest() == file.sha256:
            with suppress(Unreadable):
                if erased := read(state, file.site, file.path, data)[1]:
                    store_without(draft, plan, file, data, erased)
                    continue
        narrow.append(file)
    return narrow


def _refuse_lost_rows(state: StudyState) -> None:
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


def _scoring(plan: Plan) -> list[object]:
    """All in a plan that a score or a place in a stratum depends on."""
    analyses = [(plan.measure(i), a.test, a.needs) for i, a in enumerate(plan.analyses)]
    return [plan.data, plan.deciding, plan.stopping.cells, *analyses]


def _adopt(draft: Draft, event: PlanAdopted, signature: Signature | None, stored: Stored) -> None:
    """Add the event, and score everyone again if its plan scores differently."""
    state, scorer = draft.state, _Rescorer(draft.state, stored)
    before = _scoring(state.plan) if state.plans else None
    draft.add(event, signature)
    plan = state.plan
    if before in (None, _scoring(plan)):
        return
    covered = [file for file in state.files.values() if wanted(file.path, plan.data)]
    scorer.fresh = reread(draft, covered, stored)
    for file in state.files.values():
        if not file.erased and not wanted(file.path, plan.data):
            files.forget(draft, file, "The plan's `files` no longer covers it.")
    for person in state.order:
        if person.accepted:
            scorer.rescore(draft, person)


class _Rescorer:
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

    def reading(self, person: Participant) -> Reading | None:
        """Their accepted rows under the plan in force, if those give a score."""
        rows = {}
        for serial, version, id in self._sources[person.serial]:
            found = self._content(serial, version).get(fold(id))
            if found is None:
                return None
            rows[serial] = Rows(found, version, 0.0, None, 0)
        reading = combined(self._state.plan, rows) if rows else None
        return None if not reading or reading.problem or reading.shortfall else reading

    def rescore(self, draft: Draft, person: Participant) -> None:
        """Accept the new scores, or void the old ones: scores of two plans must never mix."""
        reading = self.reading(person)
        if reading:
            verdict = placed(
                draft.state.plan, person, reading, Verdict("included", reading=reading)
            )
            if verdict.reading:
                sources = [[serial, version] for serial, version, _ in self._sources[person.serial]]
                accept_scores(draft, person, verdict, sources)
                return
        reason = "Their rows give no score under the amended plan."
        set_standing(draft, person, Verdict("excluded", reason, "too_few_trials"), void=True)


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
    replay.order = [copy(person) for person in counted(state)]
    replay.participants = {person.serial: person for person in replay.order}
    scorer = _Rescorer(replay, stored)
    for person in replay.order:
        person.looked = person.overrun = False
        if _scoring(replay.plan) != _scoring(state.plan):
            person.accepted = scorer.reading(person)
            person.counts = person.accepted is not None
    if state.deadline_passed and state.deadline_passed.day == str(replay.plan.stopping.deadline):
        replay.deadline_passed = state.deadline_passed
    draft, cohort = Draft(replay, now), Cohort(replay, waits=False)
    deadline.notice(draft, watched=True)
    take_looks(draft, cohort)
    while run and not replay.failed_look and (job := due_job(cohort)):
        finish_job(draft, cohort, job, [run(script) for script in job.scripts])
    return replay
