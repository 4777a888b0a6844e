"""A long backlog is read from both ends: by this process from the front, by helpers from the back.

Nothing ever waits for a helper. A file that none has finished is read here, so one that is slow,
fails or cannot start changes no result.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from typing import NamedTuple

from monitor.plan.schema import Plan
from monitor.score.reading import FileReading
from monitor.score.recipe import Rulings
from monitor.score.scoring import read_file
from monitor.study.reader import Coming, Reader
from monitor.study.state import READER

FILES_PER_HELPER = 700  # fewer are read in the time that a helper takes to start
MOST_HELPERS = 3
_MOST_BYTES = 32_000_000  # handed to helpers, which keeps their memory small
_AT_A_TIME = 10  # readings that a helper sends together
# A helper's life is short, and it keeps nearly all that it makes, so it seldom collects garbage.
_PROGRAM = f"import gc; gc.set_threshold(500_000); import {__name__} as module; module.serve()"

_CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
# Shared by all studies, which must not start more helpers between them than there are cores.
_spare_cores = threading.Semaphore(min(_CORES - 1, MOST_HELPERS))

File = tuple[str, str, bytes]  # site, path, content


class _Order(NamedTuple):
    """What a helper is given."""

    reader: int  # seqmon may have been upgraded on disk since this process began
    plan: str
    rulings: dict[str, bool]
    files: list[File]


class _Helper:
    """A helper process, and the thread that listens to it."""

    def __init__(self) -> None:
        self._thread: threading.Thread | None = None
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM],  # -P: import nothing from the lab's folder
            bufsize=1 << 20,  # so that one turn of the thread empties the pipe
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
        )

    def give(self, order: _Order, ready: dict[File, FileReading]) -> None:
        """Have it read these files. Each is put into `ready` as it comes."""
        self._thread = threading.Thread(
            target=self._listen, args=(order, ready), name="read ahead", daemon=True
        )
        self._thread.start()

    def _listen(self, order: _Order, ready: dict[File, FileReading]) -> None:
        asked, answers = self._process.stdin, self._process.stdout
        assert asked and answers
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            asked.write(pickle.dumps(order))
            asked.flush()
            while True:
                ready.update((order.files[at], content) for at, content in pickle.load(answers))

    def end(self) -> None:
        """Stop it, wherever it has got to."""
        with suppress(OSError), self._process:
            self._process.kill()
            if self._thread:
                self._thread.join()


class ReadAhead(Reader):
    """A reader with helpers, which work until it is closed. It can then be used again."""

    def __init__(self) -> None:
        self._terms: tuple[Plan, Rulings] | None = None  # under which the helpers read
        self._helpers: list[_Helper] = []
        self._turns = count()
        self.ready: dict[File, FileReading] = {}

    def start(self, files: int) -> None:
        """Start the helpers that so many files call for. They take a while to be of use."""
        while len(self._helpers) < files // FILES_PER_HELPER:
            if not _spare_cores.acquire(blocking=False):
                return
            try:
                self._helpers.append(_Helper())
            except OSError:
                _spare_cores.release()
                return

    def expect(self, plan: Plan, rulings: Rulings, files: Sequence[Coming]) -> None:
        if self._terms:
            self.close()
        self.start(len(files))
        if not self._helpers:
            return
        self._terms, last = (plan, dict(rulings)), _from_the_back(files)
        for turn, helper in enumerate(self._helpers):
            share = last[turn :: len(self._helpers)]
            helper.give(_Order(READER, plan.canonical(), dict(rulings), share), self.ready)

    def read(self, plan: Plan, site: str, path: str, data: bytes, rulings: Rulings) -> FileReading:
        if self._terms == (plan, rulings):
            if next(self._turns) % _AT_A_TIME == 0:
                time.sleep(0)  # or the helpers' threads would seldom get the interpreter's lock
            if ready := self.ready.pop((site, path, data), None):
                return ready
        return super().read(plan, site, path, data, rulings)

    def close(self) -> None:
        """End the helpers and forget what they have read."""
        while self._helpers:
            self._helpers.pop().end()
            _spare_cores.release()
        self._terms, self.ready = None, {}


def _from_the_back(files: Sequence[Coming]) -> list[File]:
    found, size = [], 0
    for site, path, load in reversed(files):
        data = load() or b""
        size += len(data)
        if size > _MOST_BYTES:
            break
        found.append((site, path, data))
    return found


def serve() -> None:
    """Be a helper: take one order, and send each few readings as they are done."""
    if sys.platform != "win32":
        os.nice(10)  # the computer may be presenting stimuli
    order: _Order = pickle.load(sys.stdin.buffer)
    if order.reader != READER:
        return
    plan, files = Plan.from_canonical(order.plan), list(enumerate(order.files))
    for start in range(0, len(files), _AT_A_TIME):
        some = files[start : start + _AT_A_TIME]
        read = [(place, read_file(plan, *file, order.rulings)) for place, file in some]
        pickle.dump(read, sys.stdout.buffer)
        sys.stdout.buffer.flush()
