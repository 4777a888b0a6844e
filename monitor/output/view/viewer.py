"""Turn a study's state into what one reader may see. This is the only place that blinds."""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from monitor.output.commands import advice
from monitor.output.view.history import Entry
from monitor.output.view.values import (
    AnalysisEvidence,
    Concern,
    Evidence,
    FaultView,
    FileView,
    LookView,
    OriginalView,
    ParticipantView,
    PlanView,
    Shortage,
    StopView,
    StudyView,
)
from monitor.plan.load import StudyFile
from monitor.plan.schema import Plan
from monitor.plan.stopping import ln_bounds, next_look
from monitor.study.events.looks import StopUndercut, StopUpheld
from monitor.study.looks import Cohort, counted, evidence_of
from monitor.study.state import Look, Participant, Stop, StudyState

_STATUSES = ("included", "overrun", "waiting", "held", "excluded")
_URGENCY = ("held", "check", "missing", "waiting")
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

    def study(self, undelivered: int = 0, now: float | None = None) -> StudyView:
        """The whole study. This visits every participant, unlike the methods for one part."""
        state, cohort = self.state, Cohort(self.state)
        cohort.update()
        coming = None if state.stopped else next_look(state.plan.stopping, state.examined)
        unranked = (p for p in state.participants.values() if p.rank is None and not p.phantom)
        people = tuple(map(self._participant, [*state.order, *unranked]))
        counts, files = Counter(person.status for person in people), self._files()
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
            to_book=tuple(Shortage(*need) for need in cohort.shortage(coming)) if coming else (),
            plan=self._plan(),
            counts={status: counts[status] for status in _STATUSES},
            participants=people,
            files=files,
            faults=tuple(FaultView(*fault) for fault in state.faults.items()),
            attention=_attention(files, people),
            folder_doubted=state.doubted,
            undercut=bool(state.undercut and not self.hidden),
            undelivered=undelivered,
            head=state.head,
            at=time.time() if now is None else now,
        )

    def current(self) -> Evidence:
        """The evidence from everyone who counts now, overrun included, unless it takes long."""
        plan, people = self.state.plan, counted(self.state)
        if self.hidden or any(analysis.slow for analysis in plan.analyses):
            return self.evidence(plan, len(people))
        found = evidence_of(plan, people)
        return self.evidence(plan, len(people), found.ln_bf10, found.t, found.error)

    def evidence(
        self,
        plan: Plan,
        n: int,
        ln_bf10: Sequence[float | None] = (),
        t: Sequence[float | None] = (),
        error: str | None = None,
    ) -> Evidence:
        """What the reader may see of a result, given for each of the plan's analyses."""
        if self.hidden:
            ln_bf10, t, error = (), (), error and _NO_RESULT
        analyses = tuple(
            AnalysisEvidence(analysis.name, ln_bf10[i] if ln_bf10 else None, t[i] if t else None)
            for i, analysis in enumerate(plan.analyses)
        )
        first = analyses[plan.deciding[0]]
        return Evidence(n, first.t, first.ln_bf10, error, analyses)

    def look(self, look: Look) -> LookView:
        """A look as it was taken."""
        plan = self.state.plans[look.plan].plan
        seen = self.evidence(plan, look.n, look.ln_bf10, look.t, look.error)
        placing = look.at, look.plan + 1, look.extension
        return LookView(seen.n, seen.t, seen.ln_bf10, seen.error, seen.analyses, *placing)

    def stop(self, stop: Stop) -> StopView:
        """A declared stop."""
        placing = stop.n, stop.at, self.state.stops.index(stop), stop.backlog
        if self.hidden:
            return StopView(*placing)
        if not stop.look:
            return StopView(*placing, stop.outcome, stop.reason)
        plan, found = self.state.plans[stop.look.plan].plan, stop.look.ln_bf10
        low, high = ln_bounds(plan.stopping)
        crossed = (i for i in plan.deciding if (x := found[i]) is not None and not low <= x <= high)
        index = plan.deciding[0] if stop.outcome == "max_n" else next(crossed, plan.deciding[0])
        return StopView(
            *placing,
            outcome=stop.outcome,
            reason=stop.reason,
            ln_bf10=found[index],
            ln_prior_odds=math.log(plan.stopping.prior_odds),
            analysis=plan.analyses[index].name if len(plan.analyses) > 1 else None,
            direction=plan.analyses[index].direction,
        )

    def recheck(self, event: StopUndercut | StopUpheld) -> Evidence | None:
        """What the stop's members give after a correction. Even its kind tells, so may be None."""
        return None if self.hidden else self.evidence(self.state.plan, event.n, event.ln_bf10)

    def history(self, entries: Iterable[Entry]) -> list[Entry]:
        """The study's history. While evidence is hidden, so is what a score was or became."""
        if not self.hidden:
            return list(entries)
        return [self._without_evidence(entry) for entry in entries]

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

    def original(self, replay: Callable[[], StudyState]) -> OriginalView | None:
        """What the plan as first locked makes of the current data; None unless it was amended."""
        if self.hidden or not any(version.kind == "plan_amended" for version in self.state.plans):
            return None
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
        )

    def _participant(self, person: Participant) -> ParticipantView:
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


def _attention(files: Sequence[FileView], people: Sequence[ParticipantView]) -> tuple[Concern, ...]:
    """Whatever is held, missing or waiting, each said once."""
    concerns = [
        Concern(file.path, file.status, file.reason)
        for file in files
        if file.own_reason and file.status != "duplicate"
    ]
    for person in people:
        if person.status in ("held", "waiting"):
            concerns.append(Concern(person.id, person.status, person.reason))
        elif person.reason and person.status != "excluded":
            concerns.append(Concern(person.id, "check", person.reason))
    return tuple(sorted(concerns, key=lambda concern: _URGENCY.index(concern.status)))
