"""The `seqmon` command with its waits shortened, and two faults that files in the current folder
switch on: `clock` holds seconds to add to the date, and `NAME.stalled` stalls the folder NAME."""

import os
import time
from contextlib import suppress
from pathlib import Path

from monitor.cli.main import main
from monitor.daemon import health as signs
from monitor.daemon import supervisor as daemon
from monitor.daemon import worker
from monitor.daemon.delivery import courier

WAITS = [
    (worker, "STILL", 0.15),
    (worker, "GRACE", 0.1),
    (worker, "BREATH", 0.02),
    (courier, "SPACING", 0.0),
    (courier, "FIRST_RETRY", 0.1),
    (courier, "LONGEST_RETRY", 0.2),
    (courier, "LASTING", 0.2),
    (daemon, "DISCOVER_EVERY", 0.1),
    (signs, "HEARTBEAT_EVERY", 0.0),
]


def jumping(now=time.time):
    with suppress(OSError, ValueError):
        return now() + float(Path("clock").read_text())
    return now()


def stalling(path=".", scandir=os.scandir):
    while os.path.exists(f"{path}.stalled"):
        time.sleep(0.05)
    return scandir(path)


if __name__ == "__main__":
    for module, name, seconds in [*WAITS, (daemon, "STALLED_AFTER", 2.0)]:
        setattr(module, name, seconds)
    time.time, os.scandir = jumping, stalling
    main()
