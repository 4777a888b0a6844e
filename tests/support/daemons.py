"""A study on disk with the real daemon running on it, in a thread or as a process."""

import subprocess
import sys
import threading
from contextlib import contextmanager

import yaml

from monitor.cli.common import study_paths
from monitor.daemon.study_file import Options
from monitor.daemon.supervisor import Daemon
from monitor.errors import SeqmonError
from monitor.plan.load import load_study
from monitor.record.desk import Desk
from tests.support.lab import HEADER, STUDY, rows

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
        self.path.write_text(yaml.safe_dump(self.study), encoding="utf-8")
        self.file = load_study(self.path)

    def add(self, *differences, start=1):
        for n, difference in enumerate(differences, start):
            (self.folder / f"p{n}.csv").write_text(HEADER + rows(f"p{n}", difference))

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

    @property
    def counted(self):
        return self.ask(lambda desk: [person.id for person in desk.state.order]) or []

    @property
    def faults(self):
        return self.ask(lambda desk: desk.state.faults) or {}

    @property
    def owed(self):
        return self.ask(lambda desk: desk.ledger.outbox.pending())

    def once(self):
        daemon = Daemon(lambda: [self.path], Options(once=True))
        daemon.prepare()
        return daemon.run()


@contextmanager
def running(*paths):
    daemon = Daemon(lambda: study_paths(list(paths)), Options())
    daemon.prepare()
    thread = threading.Thread(target=daemon.run, daemon=True)
    thread.start()
    try:
        yield daemon
    finally:
        daemon.ending.set()
        thread.join(20)


def command(*words):
    return [sys.executable, "-m", "monitor", *map(str, words)]


def seqmon(*words, **options):
    return subprocess.run(command(*words), capture_output=True, text=True, timeout=90, **options)


def stops(receiver):
    return [message for message in receiver.messages if message.title.startswith("STOP")]
