"""Looks that a script decides. It runs in its own thread, and the study's thread records it."""

import threading
from collections.abc import Callable

from monitor.daemon.backoff import doubling
from monitor.daemon.clock import steady
from monitor.daemon.log import log
from monitor.daemon.presence import COMPUTING
from monitor.daemon.scripts.runner import ScriptRunner
from monitor.record.desk import Desk
from monitor.stats.script_run import ScriptRun
from monitor.study.events import Event
from monitor.study.looks import LookJob

FIRST_RETRY, LONGEST_RETRY = 60.0, 3600.0


class _Computation:
    """One try at one look. `runs` is set when all its scripts have ended."""

    def __init__(self, job: LookJob, runner: ScriptRunner, done: Callable[[], None]) -> None:
        self.job, self._runner, self._done = job, runner, done
        self.runs: list[ScriptRun] | None = None
        self.thread = threading.Thread(target=self._run, daemon=True)
        self.thread.start()

    def _run(self) -> None:
        self.runs = [self._runner(script) for script in self.job.scripts]
        self._done()

    def cancel(self) -> None:
        self._runner.cancel()
        self.thread.join(8)


class ScriptLooks:
    """One look at a time, in order. Calls `wake` when a result comes, and `tell` once recorded."""

    def __init__(
        self, allowed: bool, wake: Callable[[], None], tell: Callable[[Desk, list[Event]], None]
    ) -> None:
        self._allowed, self._wake, self._tell = allowed, wake, tell
        self._computation: _Computation | None = None
        self._job: LookJob | None = None
        self._retry_at, self._delays = 0.0, doubling(FIRST_RETRY, LONGEST_RETRY)

    @property
    def computing(self) -> bool:
        """Whether a script is running, or has ended and is about to be recorded."""
        return self._computation is not None

    @property
    def look_is_due(self) -> bool:
        """Whether a look waits for its script."""
        return self._job is not None

    @property
    def problem(self) -> str | None:
        """Why the look that is due cannot even be tried."""
        if self._job is None or self._allowed:
            return None
        return (
            f"The look at n = {self._job.n} is due, and needs the plan's script. If you trust the "
            "script, start seqmon again with --allow-scripts."
        )

    def retry_now(self) -> None:
        """Something has changed that may mend a failing script."""
        self._retry_at, self._delays = 0.0, doubling(FIRST_RETRY, LONGEST_RETRY)

    def wait(self, seconds: float) -> None:
        """Wait for the running script, at most so long."""
        if self._computation:
            self._computation.thread.join(seconds)

    def cancel(self) -> None:
        """End the running script. Its look stays due, so nothing is lost."""
        computation, self._computation = self._computation, None
        if computation:
            computation.cancel()

    def advance(self, desk: Desk, files_are_changing: bool) -> None:
        """Record a result that has come, drop a run that is out of date, and start the next."""
        job = desk.due_job()
        if (done := self._computation) and done.runs is not None:
            self._tell(desk, desk.finish_job(done.job, done.runs))
            self._computation = None
            if (job := desk.due_job()) == done.job:
                self._put_off(desk, done.runs)
            else:
                self._job = None
        # A look that only waits will probably need the same answer, which may take hours.
        if job is None and (files_are_changing or desk.state.wait):
            return
        if job != self._job:
            self._job = job
            self.cancel()
            self.retry_now()
        if job and self._allowed and not self._computation and steady() >= self._retry_at:
            log(desk.file.study, f"computing the look at n = {job.n}")
            runner = ScriptRunner(desk.file, desk.directory / COMPUTING)
            self._computation = _Computation(job, runner, self._wake)

    def _put_off(self, desk: Desk, runs: list[ScriptRun]) -> None:
        self._retry_at = steady() + next(self._delays)
        if not desk.state.blind:
            said = (line for run in runs for line in run.output.splitlines())
            log(desk.file.study, *(f"the script said: {line}" for line in said), error=True)
