"""A long backlog is read from both ends: by this process from the front, by helpers from the back.

Nothing ever waits for a helper. A file that none has finished is read here, so one that is slow,
fails or cannot start changes no result. Run as a module, this is the helper.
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

# Shared by all studies, which must not start more helpers between them than there are cores.
_spare_cores = threading.Semaphore(min((os.cpu_count() or 1) - 1, MOST_HELPERS))

File = tuple[str, str, bytes]  # site, path, content


class _Order(NamedTuple):
    """What a helper is given."""

    reader: int  # seqmon may have been upgraded on disk since this process began
    plan: str
    rulings: dict[str, bool]
    files: list[File]


class _Helper(threading.Thread):
    """A helper process, and the thread that puts its readings into `ready`."""

    def __init__(self, order: _Order, ready: dict[File, FileReading]) -> None:
        super().__init__(name="read ahead", daemon=True)
        self._order, self._ready = order, ready
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],  # -P: import nothing from the lab's folder
            bufsize=1 << 20,  # so that one turn of this thread empties the pipe
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
        )

    def run(self) -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError), self._process as process:
            assert process.stdin and process.stdout
            process.stdin.write(pickle.dumps(tuple(self._order)))
            process.stdin.close()
            while True:
                for place, content in pickle.load(process.stdout):
                    self._ready[self._order.files[place]] = content

    def end(self) -> None:
        """Stop it, wherever it has got to."""
        self._process.kill()
        self.join()


class ReadAhead(Reader):
    """A reader with helpers, which must be closed."""

    def __init__(self) -> None:
        self._terms: tuple[Plan, Rulings] | None = None  # under which the helpers read
        self._helpers: list[_Helper] = []
        self._cores, self._turns = 0, count()
        self.ready: dict[File, FileReading] = {}

    def expect(self, plan: Plan, rulings: Rulings, files: Sequence[Coming]) -> None:
        if len(files) < FILES_PER_HELPER:
            return
        self.close()
        while self._cores < len(files) // FILES_PER_HELPER and _spare_cores.acquire(blocking=False):
            self._cores += 1
        self._terms, last = (plan, dict(rulings)), _from_the_back(files) if self._cores else []
        for turn in range(self._cores):
            order = _Order(READER, plan.canonical(), dict(rulings), last[turn :: self._cores])
            with suppress(OSError):
                helper = _Helper(order, self.ready)
                helper.start()
                self._helpers.append(helper)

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
        if self._cores:
            _spare_cores.release(self._cores)
        self._terms, self._cores, self.ready = None, 0, {}


def _from_the_back(files: Sequence[Coming]) -> list[File]:
    found, size = [], 0
    for site, path, load in reversed(files):
        data = load() or b""
        size += len(data)
        if size > _MOST_BYTES:
            break
        found.append((site, path, data))
    return found


def _help() -> None:
    if sys.platform != "win32":
        os.nice(10)  # the computer may be presenting stimuli
    order = _Order(*pickle.load(sys.stdin.buffer))
    if order.reader != READER:
        return
    plan, files = Plan.from_canonical(order.plan), list(enumerate(order.files))
    for start in range(0, len(files), _AT_A_TIME):
        some = files[start : start + _AT_A_TIME]
        read = [(place, read_file(plan, *file, order.rulings)) for place, file in some]
        pickle.dump(read, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _help()
