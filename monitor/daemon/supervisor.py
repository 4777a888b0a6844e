"""The supervisor: starts a worker for each study file and notices those that stop moving."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from monitor.daemon.delivery.channel import address_problems
from monitor.daemon.folders.scan import Stamp, stamp_at
from monitor.daemon.log import explain, log
from monitor.daemon.services import tell_systemd
from monitor.daemon.study_file import Options
from monitor.daemon.worker import Worker
from monitor.errors import SeqmonError, UsageError
from monitor.plan.load import StudyFile
from monitor.record.desk import Desk

STALLED_AFTER = 60.0  # seconds inside one call to a folder
HUNG_AFTER = 900.0  # seconds without progress anywhere else
DISCOVER_EVERY = 5.0


class Daemon:
    """Runs the study files that `find` names, now and later."""

    def __init__(self, find: Callable[[], list[Path]], options: Options) -> None:
        self.workers: dict[str, Worker] = {}
        self.ending = threading.Event()
        self._find, self._options = find, options
        self._refused: dict[Path, Stamp] = {}
        self._status = 0

    def files(self) -> list[StudyFile]:
        """The studies being run, as their files were last read."""
        return [worker.file for worker in self.workers.values()]

    def prepare(self) -> None:
        """Claim the records. Raises unless at least one study is sound."""
        errors: list[SeqmonError] = []
        files = []
        for path in self._find():
            try:
                files.append(self._options.load(path))
            except SeqmonError as error:
                errors.append(error)
                self._refused[path] = stamp_at(path)
        files = [file for file in files if not self._shares_id(file, files, errors)]
        problems = [address_problems(file) for file in files]
        errors += [UsageError("\n".join(found)) for found in problems if found]
        # Beside a sound study, one with a bad address runs too: its other recipients can be told.
        for file in [] if all(problems) else files:
            try:
                self.workers[file.study.casefold()] = Worker(file, self._options)
            except SeqmonError as error:
                errors.append(error)
        self._status = max((error.exit_status for error in errors), default=0)
        if not self.workers:
            kind = UsageError if self._status == UsageError.exit_status else SeqmonError
            raise kind("\n".join(map(str, errors)))
        log("seqmon", *(line for e in errors for line in str(e).splitlines()), error=True)

    def _shares_id(
        self, file: StudyFile, files: list[StudyFile], errors: list[SeqmonError]
    ) -> bool:
        """Of two study files with one id, only one that already owns the record may run."""
        others = [f for f in files if f is not file and f.study.casefold() == file.study.casefold()]
        if not others:
            return False
        with suppress(SeqmonError):
            desk = Desk(file, self._options.state)
            desk.ledger.close()
            if desk.state.study_file == os.path.abspath(file.path):
                return False
        errors.append(_same_id(file, others[0].path))
        self._refused[file.path] = stamp_at(file.path)
        return True

    def run(self) -> int:
        """Work until `ending` is set or no study is left. Returns the exit status."""
        tell_systemd("READY=1")
        for worker in self.workers.values():
            worker.thread.start()
        if not self._options.once:
            threading.Thread(target=self._discover, daemon=True).start()
        while not self.ending.is_set() and (alive := self._supervise()):
            alive[0].thread.join(0.5)
        tell_systemd("STOPPING=1")
        asked, workers = self.ending.is_set(), list(self.workers.values())
        self.ending.set()
        deadline = time.monotonic() + (10 if asked else 150)
        for worker in workers:
            worker.end()
        for worker in workers:
            worker.thread.join(1 if worker.stalled else max(0, deadline - time.monotonic()))
            worker.close(deadline, flush=not asked)
        if asked:
            return int(self._options.once)
        failed = not self._options.once or any(w.courier.failing or w.stalled for w in workers)
        return max(self._status, int(failed), *(worker.exit_status for worker in workers))

    def _supervise(self) -> list[Worker]:
        """Returns the workers that are worth waiting for."""
        alive, hung = [w for w in self.workers.values() if w.thread.is_alive()], False
        for worker in alive:
            in_folder = worker.progress.in_folder
            idle = time.monotonic() - worker.progress.last_move
            if not in_folder:
                hung |= idle > HUNG_AFTER
            elif idle > STALLED_AFTER and not worker.stalled:
                # A restart would not mend a share, so this is told and the pings go on.
                worker.stalled = True
                threading.Thread(target=worker.report_stall, args=(idle,), daemon=True).start()
                self.ending.wait(0.5)
        if not hung:
            tell_systemd("WATCHDOG=1")
        return [worker for worker in alive if not (self._options.once and worker.stalled)]

    def _discover(self) -> None:
        """Start study files as they are added. A thread of its own: they may be on a share."""
        while not self.ending.wait(DISCOVER_EVERY):
            with suppress(SeqmonError, OSError):  # each worker reports its own file's absence
                running = {worker.study_file.path for worker in self.workers.values()}
                for path in self._find():
                    if path not in running and path.absolute() not in running:
                        self._adopt(path)

    def _adopt(self, path: Path) -> None:
        stamp = stamp_at(path)
        if self._refused.get(path) == stamp:
            return
        try:
            file = self._options.load(path)
            known = self.workers.get(file.study.casefold())
            if known and known.study_file.path.exists():
                if known.study_file.path.samefile(path):
                    return
                raise _same_id(file, known.study_file.path)
            if known:
                known.study_file.path = file.path  # the study file was renamed
                return
            worker = Worker(file, self._options)
        except Exception as error:
            self._refused[path] = stamp
            log("seqmon", *explain(error).splitlines(), error=True)
            return
        worker.thread.start()
        self.workers = self.workers | {file.study.casefold(): worker}


def _same_id(file: StudyFile, other: Path) -> UsageError:
    return UsageError(
        f"{file.path} is not run: {other} also has `study: {file.study}`. "
        "Give each experiment its own id."
    )


@contextmanager
def ending_on_signals(daemon: Daemon) -> Iterator[None]:
    """SIGTERM and Ctrl-C end the daemon cleanly; a second one ends it at once."""

    def end(number: int, frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        # The interrupted code may hold the event's lock.
        threading.Thread(target=daemon.ending.set).start()

    before = {number: signal.signal(number, end) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
