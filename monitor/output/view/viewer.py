"""Turn a study's state into what one reader may see. This is the only place that blinds."""

import math
import time
from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from monitor.output.commands import advice, arguments, quoted
from monitor.output.view.booking import shortages, strata
from monitor.output.view.history import Entry
from monitor.output.view.values import (
    AnalysisEvidence,
    Computing,
    Concern,
    Evidence,
    FaultView,
    FileView,
    LookView,
    OriginalView,
    ParticipantView,
    PlanView,
    Recheck,
    StopView,
    StudyView,
    WaitView,
    WayView,
)
from monitor.plan.load import StudyFile
from monitor.plan.schema import Plan
from monitor.plan.stopping import at_maximum, ln_bounds, next_look, outcome
from monitor.study.commands.plans import Resume
from monitor.study.common_cause import NOTICE
from monitor.study.events.looks import StopUndercut, StopUpheld
from monitor.study.looks import Cohort, counted, evidence_of, outliers_among, wait_of
from monitor.study.questions import Question, Way, file_question, open_questions, question_of
from monitor.study.state import Look, Participant, Stop, StudyState

_STATUSES = ("included", "overrun", "waiting", "held", "excluded")
_RECHECKS = (StopUndercut.kind, StopUpheld.kind)
_NO_RESULT = "The Bayes factor could not be computed."


class Viewer:
    """One reader's window on a study.

    Evidence is `hidden` from everyone while the plan says so, and from a `blind` reader always.
    `state_dir` is the --state that suggested commands need.
    """

    def __init__(
        self,
        file: StudyFile,
        state: StudyState,
        *,
        blind: bool = False,
        state_dir: Path | None = None,
    ) -> None:
        self.file, self.state, self.blind, self.state_dir = file, state, blind, state_dir
        self.hidden = blind or (bool(state.plans) and state.blind)

    @property
    def unit(self) -> str:
        """What n counts: "per-group" or "total"."""
        return self.state.plan.stopping.unit or "total"

    @cached_property
    def arguments(self) -> str:
        """How a command names this study."""
        return arguments(self.file, self.state_dir)

    def study(self, undelivered: int = 0, now: float | None = None) -> StudyView:
        """The whole study. This visits every participant, unlike the methods for one part."""
        state, cohort = self.state, Cohort(self.state)
        cohort.update()
        coming = None if state.stopped else next_look(state.plan.stopping, state.examined)
        unranked = (p for p in state.participants.values() if p.rank is None and not p.phantom)
        outliers = self.outlying()
        people = tuple(self._participant(p, outliers) for p in [*state.order, *unranked])
        counts, questions = Counter(person.status for person in people), open_questions(state)
        wait, recheck = self.wait(), self.recheck(state.undercut) if state.undercut else None
        notices = (notice.reason for name, notice in state.notices.items() if name != NOTICE)
        stops = tuple(map(self.stop, state.stops))
        return StudyView(
            study=self.file.study,
            title=self.file.title or self.file.study,
            state="stopped" if state.stopped else "collecting",
            blind=self.hidden,
            labels=self.file.labels,
            stop=stops[0] if stops else None,
            in_force=stops[-1] if state.stopped else None,
            stops=stops,
            looks=tuple(map(self.look, state.looks)),
            current=self.current(),
            unit=self.unit,
            reached=cohort.reached,
            next_look=coming,
            to_book=shortages(cohort, coming) if coming and not state.deadline_passed else (),
            plan=self._plan(),
            counts={status: counts[status] for status in _STATUSES},
            participants=people,
            files=self._files(),
            faults=tuple(FaultView(*fault) for fault in state.faults.items()),
            attention=tuple(self.concern(q) for q in questions if q.needs_decision),
            routine=tuple(self.concern(q) for q in questions if not q.needs_decision),
            notices=tuple(filter(None, notices)),
            wait=wait,
            computing=None if wait else self._computing(cohort),
            testing_over=self._testing_over(cohort),
            strata=strata(state),
            folder_doubted=state.doubted,
            undercut=bool(recheck),
            recheck=recheck,
            undelivered=undelivered,
            arguments=self.arguments,
            seq=state.seq,
            head=state.head,
            at=time.time() if now is None else now,
        )

    def sample(self) -> list[Participant]:
        """Who counts now, less the overrun."""
        return [person for person in counted(self.state) if not person.overrun]

    def outlying(self) -> set[int]:
        """Whom the first deciding analysis leaves out of the `sample`, unless that is hidden."""
        plan = self.state.plan
        return set() if self.hidden else set(_outliers(plan, plan.deciding[0], self.sample()))

    def current(self) -> Evidence:
        """The evidence from everyone who counts now, overrun included, unless it takes long."""
        plan, people = self.state.plan, counted(self.state)
        if self.hidden or any(analysis.slow for analysis in plan.analyses):
            return self.evidence(plan, len(people))
        found = evidence_of(plan, people)
        outliers = [_outliers(plan, index, people) for index in range(len(plan.analyses))]
        return self.evidence(plan, len(people), found.ln_bf10, found.t, found.error, outliers)

    def evidence(
        self,
        plan: Plan,
        n: int,
        ln_bf10: Sequence[float | None] = (),
        t: Sequence[float | None] = (),
        error: str | None = None,
        outliers: Sequence[Sequence[int]] = (),
    ) -> Evidence:
        """What the reader may see of a result, given for each of the plan's analyses."""
        if self.hidden:
            ln_bf10, t, error, outliers = (), (), error and _NO_RESULT, ()
        analyses = tuple(
            AnalysisEvidence(
                analysis.name,
                ln_bf10[i] if ln_bf10 else None,
                t[i] if t else None,
                tuple(self.state.participants[p].id for p in outliers[i]) if outliers else (),
            )
            for i, analysis in enumerate(plan.analyses)
        )
        first = analyses[plan.deciding[0]]
        return Evidence(n, first.t, first.ln_bf10, error, analyses)

    def look(self, look: Look) -> LookView:
        """A look as it was taken."""
        plan = self.state.plans[look.plan].plan
        seen = self.evidence(plan, look.n, look.ln_bf10, look.t, look.error, look.outliers)
        outliers = tuple(dict.fromkeys(x for i in plan.deciding for x in seen.analyses[i].outliers))
        placing = look.at, look.plan + 1, look.extension, outliers
        return LookView(seen.n, seen.t, seen.ln_bf10, seen.error, seen.analyses, *placing)

    def stop(self, stop: Stop) -> StopView:
        """A declared stop."""
        placing = stop.n, stop.at, self.state.stops.index(stop), stop.backlog
        if self.hidden:
            return StopView(*placing, at_deadline=stop.at_deadline)
        if not stop.look:
            return StopView(*placing, stop.outcome, stop.reason, at_deadline=stop.at_deadline)
        plan, found = self.state.plans[stop.look.plan].plan, stop.look.ln_bf10
        index = _deciding_analysis(plan, found, stop.outcome)
        return StopView(
            *placing,
            outcome=stop.outcome,
            reason=stop.reason,
            ln_bf10=found[index],
            ln_prior_odds=math.log(plan.stopping.prior_odds),
            analysis=plan.analyses[index].name if len(plan.analyses) > 1 else None,
            direction=plan.analyses[index].direction,
            at_deadline=stop.at_deadline,
        )

    def recheck(self, event: StopUndercut | StopUpheld) -> Recheck | None:
        """What the stop's members give after a correction. Even its kind tells, so may be None."""
        stop = self.state.stops[-1]
        if self.hidden or not stop.look:
            return None
        plan = self.state.plans[stop.look.plan].plan
        ending: str | None = outcome(plan, 0, event.ln_bf10)
        index = _deciding_analysis(plan, stop.look.ln_bf10, stop.outcome)
        if ending:
            index = _deciding_analysis(plan, event.ln_bf10, ending)
        name = plan.analyses[index].name if len(plan.analyses) > 1 else None
        return Recheck(event.n, event.ln_bf10[index], name, ending)

    def concern(self, question: Question) -> Concern:
        """An open question, with the commands that would settle it."""
        person = self.state.participants.get(question.participant or 0)
        return Concern(
            name=question.subject,
            status=question.status,
            reason=self.advice(question.text),
            cause=question.cause,
            ways=tuple(map(self._way, question.ways)),
            blocks_looks=question.blocks_looks,
            in_common=question.in_common,
            standing=self._participant(person).standing if person else question.status,
            participant=question.participant,
            file=question.file,
        )

    def _way(self, way: Way) -> WayView:
        words = map(quoted, [*way.command.words(), "--reason", "TEXT"])
        line = " ".join(["seqmon", way.command.name, self.arguments, *words])
        return WayView(way.label, line, way.asks, way.command)

    def wait(self) -> WaitView | None:
        """Why a look that is due has not been taken."""
        state, wait = self.state, wait_of(self.state)
        if wait is None:
            return None
        serials = {file.serial for file in wait.files}
        serials.update(serial for person in wait.people for serial in person.rows)
        questions = [file_question(state, state.files[serial]) for serial in sorted(serials)]
        questions += [question_of(state, person) for person in wait.people]
        if wait.cause == "recovery":
            way = Way("The lost decisions have been made again", Resume())
            questions.append(Question(None, state.study, "held", "Looks are paused.", (way,)))
        concerns = tuple(map(self.concern, filter(None, questions)))
        return WaitView(wait.n, wait.cause, wait.text, concerns)

    def _computing(self, cohort: Cohort) -> Computing | None:
        state = self.state
        due = None if state.stopped else cohort.due()
        if due is None or not any(analysis.slow for analysis in state.plan.analyses):
            return None
        return Computing(due.n, state.failed_look.reason if state.failed_look else None)

    def _testing_over(self, cohort: Cohort) -> str | None:
        if self.state.stopped:
            return None
        if self.state.deadline_passed:
            return "deadline"
        return "max_n" if at_maximum(self.state.plan.stopping, cohort.reached) else None

    def history(self, entries: Iterable[Entry]) -> list[Entry]:
        """The study's history. While evidence is hidden, so is what a score was or became."""
        if not self.hidden:
            return list(entries)
        return [self._without_evidence(entry) for entry in entries if entry.kind not in _RECHECKS]

    def _without_evidence(self, entry: Entry) -> Entry:
        changes = [c._replace(before=None, after=None) if c.is_score else c for c in entry.changes]
        entry = replace(entry, changes=tuple(changes))
        if self.blind and not (entry.participant or entry.file):
            return replace(entry, reason=None, edits=())
        return entry

    def advice(self, text: str) -> str:
        """`text` with the commands that it suggests made to fit this study."""
        return advice(self.file, text, self.state_dir)

    def remark(self, text: str) -> str | None:
        """Words about a decision, which a blind reader does not get: they may tell the result."""
        return None if self.blind else text

    def original(self, replay: Callable[[], StudyState], *, scripts: bool) -> OriginalView | None:
        """What the plan as first locked makes of the current data; None unless it was amended.

        `scripts` says whether `replay` can run them.
        """
        if self.hidden or not any(version.kind == "plan_amended" for version in self.state.plans):
            return None
        if not scripts and any(each.slow for each in self.state.plans[0].plan.analyses):
            return OriginalView(self.unit, None, None, recomputed=False)
        first = Viewer(self.file, replay())
        stops, looks = first.state.stops, first.state.looks
        stop = first.stop(stops[0]) if stops else None
        return OriginalView(first.unit, stop, first.look(looks[-1]) if looks else None)

    def _plan(self) -> PlanView:
        state, rule = self.state, self.state.plan.stopping
        low, high = (bound if math.isfinite(bound) else None for bound in ln_bounds(rule))
        return PlanView(
            sha256=state.plans[-1].sha256,
            version=len(state.plans),
            min_n=rule.min_n,
            step=rule.step,
            max_n=rule.max_n,
            ln_h0=low,
            ln_h1=high,
            ln_prior_odds=math.log(rule.prior_odds),
            locked=state.locked,
            edited=bool(state.pending_edit),
            deadline=rule.deadline.isoformat() if rule.deadline else None,
            deciding=tuple(state.plan.analyses[index].name for index in state.plan.deciding),
        )

    def _participant(self, person: Participant, outliers: Container[int] = ()) -> ParticipantView:
        score, first = None, self.state.plan.deciding[0]
        if person.accepted and person.counts and not self.hidden:
            score = person.accepted.scores[first] if first < len(person.accepted.scores) else None
        return ParticipantView(
            id=person.id,
            status="overrun" if person.overrun and person.status == "included" else person.status,
            score=score.value if score else None,
            reason=person.reason and self.advice(person.reason),
            counts=person.counts,
            group=person.group,
            cell=person.cell,
            cause=person.cause,
            outlier=person.serial in outliers,
        )

    def _files(self) -> tuple[FileView, ...]:
        listed = []
        for entry in self.state.files.values():
            if not entry.erased:
                status, reason = self.state.file_standing(entry)
                reason = reason and self.advice(reason)
                own = entry.status != "read" and not entry.aside
                listed.append(FileView(entry.name, status, reason, own))
        return tuple(listed)


def _outliers(plan: Plan, index: int, people: Sequence[Participant]) -> list[int]:
    if not plan.analyses[index].outliers:
        return []
    return sorted(person.serial for person in outliers_among(plan, index, people))


def _deciding_analysis(plan: Plan, ln_bf10: Sequence[float | None], ending: str | None) -> int:
    """The analysis that crossed a boundary; without a decision, the first that could have."""
    low, high = ln_bounds(plan.stopping)
    crossed = (i for i in plan.deciding if (x := ln_bf10[i]) is not None and not low <= x <= high)
    return next(crossed, plan.deciding[0]) if ending in ("h1", "h0") else plan.deciding[0]
