"""Check each look and stop of a history against the plan and the scores of its time."""

import math
from dataclasses import dataclass, field

from monitor.errors import SeqmonError
from monitor.record.audit.rescoring import agree
from monitor.stats.script_run import Runner, ScriptFailed, ScriptRun
from monitor.study.events import Event
from monitor.study.events.looks import LookTaken, Stopped
from monitor.study.looks import Cohort
from monitor.study.looks.cohort import Due
from monitor.study.looks.evidence import Findings, Samples, is_slow, scripts_for
from monitor.study.looks.taking import ending_of, needs_last_look
from monitor.study.looks_state import Ending
from monitor.study.state import StudyState


class Difference(SeqmonError):
    """Something is not as recorded. The text holds no evidence, as the study may be blind."""

    def __init__(self, seq: int, what: str) -> None:
        super().__init__(f"Verification failed at event {seq}: {what}.")
        self.seq = seq


@dataclass
class LookCounts:
    """How the looks were checked."""

    recomputed: int = 0
    erased: list[int] = field(default_factory=list)  # the n of those that cannot be recomputed
    not_rerun: list[int] = field(default_factory=list)  # and of those whose scripts were not run


class LookChecker:
    """Give it each event just before that is applied to `state`, then call `finish`."""

    def __init__(self, state: StudyState, run: Runner | None) -> None:
        self.counts = LookCounts()
        self._state, self._run, self._cohort = state, run, Cohort(state)
        self._ending: Ending | None = None  # the stop that must come next

    def check(self, event: Event) -> None:
        """Raise a `Difference` unless the event could follow."""
        ending, self._ending = self._ending, None
        if isinstance(event, Stopped) and not ending:
            ending = self._without_a_look(event)
        if ending != (event.outcome if isinstance(event, Stopped) else None):
            raise Difference(event.seq, "the stop does not follow from the last look and the plan")
        if isinstance(event, LookTaken):
            self._look(event)

    def finish(self) -> None:
        """Raise a `Difference` if the history ends too soon."""
        if self._ending:
            what = "the last look ends the study, but no stop is recorded"
            raise Difference(self._state.seq, what)

    def _without_a_look(self, stop: Stopped) -> Ending | None:
        if stop.outcome == "closed":
            return "closed"
        self._cohort.update()
        is_due = self._cohort.due() == Due(stop.n, at_deadline=True)
        return "deadline" if is_due and not needs_last_look(self._cohort) else None

    def _look(self, look: LookTaken) -> None:
        state, cohort, n = self._state, self._cohort, look.n
        cohort.update()
        needless = look.at_deadline and not needs_last_look(cohort)
        if cohort.due() != Due(n, look.at_deadline) or needless:
            raise Difference(look.seq, f"no look was due at n = {n}")
        joined, left, samples = cohort.advance(n)
        if (joined, left) != (look.joined, look.left):
            raise Difference(look.seq, f"the look at n = {n} does not hold the first {n} in order")
        what = self._compare(look, samples)
        if (what or is_slow(state.plan)) and any(not p.accepted for p in cohort.members(n)):
            self.counts.erased.append(n)
        elif what:
            raise Difference(look.seq, f"the scores do not give {what} recorded at n = {n}")
        elif is_slow(state.plan) and not self._rerun(look, samples):
            self.counts.not_rerun.append(n)
        else:
            self.counts.recomputed += 1
        self._ending = ending_of(state, n, look.ln_bf10, at_deadline=look.at_deadline)

    def _compare(self, look: LookTaken, samples: Samples) -> str | None:
        """What differs, taking the scripts' answers as they were recorded."""
        if samples.outliers != list(look.outliers):
            return "the outliers"
        try:
            found = samples.findings([ScriptRun(answer.encode()) for answer in look.answers])
        except ScriptFailed:
            return "the script's answer"
        return (
            None if self._agrees(look, found, answered=bool(look.answers)) else "the Bayes factor"
        )

    def _agrees(self, look: LookTaken, found: Findings, *, answered: bool) -> bool:
        results = zip(self._state.plan.analyses, found.ln_bf10, look.ln_bf10, strict=True)
        for analysis, now, then in results:
            if analysis.slow and not answered:
                continue
            if now is None or then is None:
                if now != then:
                    return False
            elif not math.isclose(now, then, rel_tol=1e-6, abs_tol=analysis.tolerance):
                return False
        return agree(found.t, look.t)

    def _rerun(self, look: LookTaken, samples: Samples) -> bool:
        """Run the look's scripts again, if that is allowed. Returns whether it was."""
        if self._run is None:
            return False
        scripts = scripts_for(self._state.plan, self._cohort.members(look.n))
        try:
            found = samples.findings([self._run(script) for script in scripts])
        except ScriptFailed as failure:
            raise SeqmonError(f"The look at n = {look.n} could not be rerun. {failure}") from None
        if not self._agrees(look, found, answered=True):
            what = f"the script no longer gives the Bayes factor recorded at n = {look.n}"
            raise Difference(look.seq, f"{what}, when {' and '.join(look.interpreters)} ran it")
        return True
