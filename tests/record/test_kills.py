"""Kill the real daemon at each write in turn, and at random: it ends as an undisturbed run does.

Each daemon is forked, which spares it the imports, from a fresh process that has sent nothing
itself: apprise's pool of threads does not survive a fork.
"""

import itertools
import os
import random
import shutil
import signal
import subprocess
import sys
import time
import traceback
from pathlib import Path

import pytest
from apprise import Apprise

from monitor.daemon.study_file import Options
from monitor.daemon.supervisor import Daemon
from monitor.daemon.worker import Worker
from monitor.record.ledger.database import Database
from tests.support.lab import Lab, rows
from tests.support.receivers import Webhook
from tests.support.records import DIFFERENCES, everything_kept, verified

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="forks beside threads")


def forked(work, *, at_write=None, after=None):
    """Run `work` in a child. Returns whether it was killed before it had finished."""
    if (child := os.fork()) == 0:
        try:
            signal.alarm(30)
            if at_write:
                die_at(at_write)
            work()
            os._exit(0)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)
    if after is not None:
        time.sleep(after)
        os.kill(child, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL)
    return status != 0


def die_at(number):
    """Die just before that write, and so just after the one before it."""
    writes = itertools.count(1)

    def doomed(method):
        def run(self, sql, *values):
            writing = sql.startswith(("INSERT", "REPLACE", "UPDATE", "DELETE", "COMMIT", "VACUUM"))
            if writing and next(writes) == number:
                os.kill(os.getpid(), signal.SIGKILL)
            return method(self, sql, *values)

        return run

    Database.run, Database.run_each = doomed(Database.run), doomed(Database.run_each)


class Trial:
    """A folder with a stop, an overrun and a broken file in it, and a recipient."""

    def __init__(self, root, hook):
        self.hook, self.lab = (
            hook,
            Lab(root, notify=[{"name": "pi", "url": hook.url}], stopping={"max_n": 7}),
        )
        for number, difference in enumerate([*DIFFERENCES, 2]):
            self.lab.write(f"p{number}.csv", rows(f"p{number}", difference))
        self.lab.write("broken.csv", "what,is\nthis,file\n", header="")
        self.lab.scan()  # with the next line, imports all that a daemon will need
        Apprise().add(hook.url)
        self.reset()
        forked(self.run)
        self.undisturbed = self.outcome()
        assert self.undisturbed["stops"] and len(self.undisturbed["told"]) == 1

    def reset(self):
        self.lab.desk.ledger.close()
        shutil.rmtree(self.lab.root / "state")
        (self.lab.root / ".toy.seqmon").unlink(missing_ok=True)
        self.hook.messages.clear()

    def run(self):
        daemon = Daemon(lambda: [self.lab.path], Options(self.lab.root / "state", 0, once=True))
        daemon.prepare()
        assert daemon.run() == 0

    def outcome(self):
        self.lab.restart()
        state = verified(self.lab).state
        stops = [m for m in self.hook.messages if m.title.startswith("STOP")]
        return {
            "events": [(event.kind, event.body) for event in self.lab.desk.ledger.events()],
            "stops": [(stop.outcome, stop.n) for stop in state.stops],
            "people": self.lab.status()["participants"],
            "undelivered": self.lab.letters,
            # Delivery is at least once, and a repeat is the same message.
            "told": [message.title for message in set(stops)],
        }


def at_each_write(trial):
    for number in itertools.count(1):
        trial.reset()
        if not forked(trial.run, at_write=number):
            break
        forked(trial.run)
        assert trial.outcome() == trial.undisturbed, f"killed at write {number}"
    assert number > 20


def at_random(trial):
    chance, kills = random.Random(8), 0
    trial.reset()
    began = time.monotonic()
    forked(trial.run)
    span = min(time.monotonic() - began, 0.5)
    while kills < 60:
        trial.reset()
        kills += sum(forked(trial.run, after=chance.uniform(0, span)) for _ in range(4))
        forked(trial.run)
        assert trial.outcome() == trial.undisturbed


def during_an_erasure(trial):
    (root := trial.lab.root / "erasure").mkdir()
    lab = Lab(root)
    lab.write("all.csv", rows("Zelda77", 3) + rows("other", 1))
    lab.add(*DIFFERENCES[:3])
    lab.desk.ledger.close()

    def withdraw():
        lab.restart()
        lab.erase("Zelda77", "withdrawn")

    for number in itertools.count(1):
        forked(withdraw, at_write=number)
        lab.restart()
        verified(lab)
        assert (lab.n == 4) == (b"Zelda77" not in everything_kept(lab))
        lab.desk.ledger.close()
        if lab.n == 4:
            break
    assert number > 5


@pytest.mark.parametrize("kill", [at_each_write, at_random, during_an_erasure])
def test_a_kill_leaves_no_mark(kill, tmp_path):
    command = [sys.executable, "-m", __name__, kill.__name__, tmp_path]
    subprocess.run(command, check=True, timeout=240, cwd=Path(__file__).parents[2])


if __name__ == "__main__":
    # Drawing the report takes longer than all the rest, and is no part of the record.
    Worker._write_report = lambda *_: None
    with Webhook() as webhook:
        globals()[sys.argv[1]](Trial(Path(sys.argv[2]), webhook))
