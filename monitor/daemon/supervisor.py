"""The supervisor: starts a worker for each study file and notices those that stop moving."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from monitor.daemon.condition import Condition
from monitor.daemon.cycle import SENDING_TIME
from monitor.daemon.delivery.channel import address_problems
from monitor.daemon.log import explain, log
from monitor.daemon.service.systemd import tell_systemd
from monitor.daemon.study_file import Options
from monitor.daemon.worker import Worker
from monitor.errors import SeqmonError, UsageError
from monitor.plan.load import StudyFile
from monitor.record.desk import Desk

STALLED_AFTER = 60.0  # seconds inside one call to a folder
HUNG_AFTER = 900.0  # seconds without progress anywhere else
DISCOVER_EVERY = 5.0


class _Refusal(NamedTuple):
    file: StudyFile | None
    reason: str
    exit_status: int


class Daemon:
    """Runs the study files that `find` names, now and later."""

    def __init__(self, find: Callable[[], list[Path]], options: Options) -> None:
        self.options, self._find = options, find
        self.ending = threading.Event()
        # Both are replaced and never changed, so other threads can go through them.
        self.workers: dict[str, Worker] = {}
        self._refused: dict[Path, _Refusal] = {}
        self._discovering = threading.Lock()
        self._running = False
        self._status = 0

    def files(self) -> list[StudyFile]:
        """The studies being run, as their files were last read."""
        return [worker.file for worker in self.workers.values()]

    def conditions(self) -> list[Condition]:
        """How each study file is doing, the refused ones too. Never waits for anything."""
        return [worker.condition() for worker in self.workers.values()] + [
            Condition(path, refusal.file, "refused", refusal.reason)
            for path, refusal in self._refused.items()
        ]

    def wake(self) -> None:
        """Have every study take in at once an edit of its file, or what a command has recorded."""
        for worker in self.workers.values():
            worker.wake()

    def prepare(self) -> None:
        """Claim the records. Without `options.stay`, raises unless some study is sound."""
        files, refused = self._load(self._find())
        problems = [] if self.options.stay else [address_problems(file) for file in files]
        reasons = [line for found in problems for line in found]
        self._status = UsageError.exit_status if reasons else 0
        # Beside a sound study, one with a bad address runs too: its other recipients can be told.
        self._take_up([] if problems and all(problems) else files, refused)
        self._refused = refused
        reasons += [refusal.reason for refusal in refused.values()]
        self._status = max([self._status, *(each.exit_status for each in refused.values())])
        if not (self.workers or self.options.stay):
            kind = UsageError if self._status == UsageError.exit_status else SeqmonError
            raise kind("\n".join(reasons))
        log("seqmon", *"\n".join(reasons).splitlines(), error=True)

    def discover(self) -> None:
        """Start the study files that were added or mended, and let go of the archived."""
        with self._discovering:
            if self.ending.is_set():
                return
            paths = self._find()
            self._retire()
            files, refused = self._load(paths)
            self._take_up(files, refused)
            for path, refusal in refused.items():
                if path not in self._refused or self._refused[path].reason != refusal.reason:
                    log("seqmon", *refusal.reason.splitlines(), error=True)
            self._refused = refused

    def _load(self, paths: list[Path]) -> tuple[list[StudyFile], dict[Path, _Refusal]]:
        running = {os.path.realpath(worker.study_file.path) for worker in self.workers.values()}
        files, refused = [], {}
        for path in paths:
            if os.path.realpath(path) not in running:
                try:
                    files.append(self.options.load(path))
                except Exception as error:
                    refused[path] = _refusal(None, error)
        return files, refused

    def _take_up(self, files: list[StudyFile], refused: dict[Path, _Refusal]) -> None:
        for file in files:
            try:
                known = self.workers.get(file.study.casefold())
                if known and not known.study_file.path.exists():
                    known.study_file.path = file.path  # the study file was renamed
                    continue
                self._refuse_shared_id(file, [known.file] if known else files, running=bool(known))
                worker = Worker(file, self.options)
            except Exception as error:
                refused[file.path] = _refusal(file, error)
                continue
            if self._running:
                worker.thread.start()
            self.workers = self.workers | {file.study.casefold(): worker}

    def _refuse_shared_id(self, file: StudyFile, files: list[StudyFile], *, running: bool) -> None:
        """Of two study files with one id, only one that already owns the record may start."""
        others = [f for f in files if f is not file and f.study.casefold() == file.study.casefold()]
        if others and (running or not self._owns_record(file)):
            raise UsageError(
                f"{file.path} is not run: {others[0].path} also has `study: {file.study}`. "
                "Give each experiment its own id."
            )

    def _owns_record(self, file: StudyFile) -> bool:
        try:
            desk = Desk(file, self.options.state)
        except SeqmonError:
            return False
        desk.ledger.close()
        return desk.state.study_file == os.path.abspath(file.path)

    def _retire(self) -> None:
        """End a stopped study whose file has gone, and a refused one whose file has moved on."""
        for name, worker in self.workers.items():
            gone, moved = worker.study_file.is_gone, worker.study_file.names_another_record
            archived = worker.stopped and gone and not worker.courier.failing
            if archived or (worker.refused and (gone or moved)):
                log(worker.file.study, f"no longer monitored in {worker.directory}")
                self.workers = {key: each for key, each in self.workers.items() if key != name}
                _end([worker], 10, flush=True)

    def run(self) -> int:
        """Work until `ending` is set or there is nothing left to do. Returns the exit status."""
        once = self.options.once
        tell_systemd("READY=1")
        with self._discovering:
            self._running = True
            for worker in self.workers.values():
                worker.thread.start()
        if not once:
            threading.Thread(target=self._keep_discovering, daemon=True).start()
        while not self.ending.is_set() and not self._all_refused():
            alive = self._supervise()
            if not once:
                self.ending.wait(0.5)
            elif alive:
                alive[0].thread.join(0.5)
            else:
                break
        tell_systemd("STOPPING=1")
        asked = self.ending.is_set()
        self.ending.set()
        workers = list(self.workers.values())
        _end(workers, 10 if asked else SENDING_TIME, flush=not asked)
        if asked:
            return int(once)
        failed = not once or any(w.courier.failing or w.progress.stalled for w in workers)
        return max(self._status, int(failed), *(worker.exit_status for worker in workers))

    def _all_refused(self) -> bool:
        workers = self.workers.values()
        return not self.options.stay and bool(workers) and all(w.refused for w in workers)

    def _supervise(self) -> list[Worker]:
        """Returns the workers that are worth waiting for."""
        alive, hung = [w for w in self.workers.values() if w.thread.is_alive()], False
        for worker in alive:
            progress = worker.progress
            idle = time.monotonic() - progress.last_move
            if not progress.in_folder:
                hung |= idle > HUNG_AFTER
            elif idle > STALLED_AFTER and not progress.stalled:
                # A restart would not mend a share, so this is told and the pings go on.
                progress.stalled = True
                threading.Thread(target=worker.report_stall, daemon=True).start()
                self.ending.wait(0.5)
        if not hung:
            tell_systemd("WATCHDOG=1")
        return [worker for worker in alive if not worker.progress.stalled]

    def _keep_discovering(self) -> None:
        """A thread of its own, since the study files may be on a share."""
        while not self.ending.wait(DISCOVER_EVERY):
            with suppress(SeqmonError, OSError):  # each worker reports its own file's absence
                self.discover()


def _refusal(file: StudyFile | None, error: Exception) -> _Refusal:
    return _Refusal(file, explain(error), getattr(error, "exit_status", 1))


def _end(workers: list[Worker], seconds: float, *, flush: bool) -> None:
    deadline = time.monotonic() + seconds
    for worker in workers:
        worker.end()
    for worker in workers:
        if worker.thread.is_alive():
            patience = 1 if worker.progress.stalled else max(0, deadline - time.monotonic())
            worker.thread.join(patience)
        worker.close(deadline, flush=flush)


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
