"""A study on disk with the real daemon running on it, in a thread or as a process."""

import subprocess
import sys
import threading
from contextlib import contextmanager

import yaml

from monitor.cli.common import study_paths
from monitor.daemon import log
from monitor.daemon.study_file import Options
from monitor.daemon.supervisor import Daemon
from monitor.errors import SeqmonError
from monitor.plan.load import load_study
from monitor.record.desk import Desk
from tests.support.lab import HEADER, STUDY, rows
from tests.support.receivers import until

CLEAR = (2.0, 2.2, 1.9, 2.1)  # stops for H1 at the first look


class Room:
    def __init__(self, root, *receivers, study="toy", **changes):
        self.root, self.folder, self.path = root, root / study, root / f"{study}.yaml"
        self.folder.mkdir()
        notify = [{"name": f"r{i}", "url": r.url} for i, r in enumerate(receivers)]
        self.study = STUDY | {"study": study, "folder": study, "state": "state", "notify": notify}
        self.record = root / "state" / study
        self.edit(**{"scan_seconds": 0.1} | changes)

    def edit(self, **changes):
        self.study |= changes
        self.put(self.path, yaml.safe_dump(self.study))
        self.file = load_study(self.path)

    def put(self, path, text):
        """Write a file in one step, so that a busy machine never shows the daemon half of it."""
        draft = self.root / "draft.tmp"
        draft.write_bytes(text.encode())
        draft.replace(path)

    def add(self, *differences, start=1):
        for n, difference in enumerate(differences, start):
            self.put(self.folder / f"p{n}.csv", HEADER + rows(f"p{n}", difference))

    def ask(self, question):
        """`question(desk)`, or None while there is no record."""
        try:
            desk = Desk(self.file, None)
        except SeqmonError:
            return None
        try:
            return question(desk)
        finally:
            desk.ledger.close()

    def decide(self, command):
        return self.ask(lambda desk: desk.execute(command))

    @property
    def counted(self):
        return self.ask(lambda desk: [person.id for person in desk.state.order]) or []

    @property
    def faults(self):
        return self.ask(lambda desk: desk.state.faults) or {}

    @property
    def owed(self):
        return self.ask(lambda desk: desk.ledger.outbox.pending())

    def once(self, **options):
        daemon = Daemon(lambda: [self.path], Options(once=True, **options))
        daemon.prepare()
        status = daemon.run()
        until(log.flush)
        return status


@contextmanager
def running(*paths, **options):
    daemon = Daemon(lambda: study_paths(list(paths), needed=False), Options(**options))
    daemon.prepare()
    thread = threading.Thread(target=daemon.run, daemon=True)
    thread.start()
    try:
        yield daemon
    finally:
        daemon.ending.set()
        thread.join(60)
        until(log.flush)


def cycled(daemon, times=2):
    """Wait until every study has been through more whole cycles."""
    for worker in daemon.workers.values():
        for _ in range(times):
            before = worker.cycles
            worker.wake()
            until(lambda worker=worker, before=before: worker.cycles > before)


def command(*words):
    return [sys.executable, "-m", "monitor", *map(str, words)]


def seqmon(*words, **options):
    return subprocess.run(
        command(*words), capture_output=True, encoding="utf-8", timeout=180, **options
    )


def stops(receiver):
    return [message for message in receiver.messages if message.title.startswith("STOP")]
