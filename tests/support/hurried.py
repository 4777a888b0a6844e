"""The daemon's waits, shortened. No test may depend on being quicker than one of them."""

from monitor.daemon import faults, supervisor, worker
from monitor.daemon.delivery import heartbeat, retries, sender
from monitor.daemon.folders import folder
from monitor.daemon.scripts import looks

WAITS = [
    (folder, "STILL", 0.15),
    (looks, "FIRST_RETRY", 0.1),
    (worker, "LEAST_PAUSE", 0.02),
    (faults, "GRACE", 0.1),
    (sender, "SPACING", 0.0),
    (retries, "FIRST_RETRY", 0.1),
    (retries, "LONGEST_RETRY", 0.2),
    (retries, "LASTING", 0.2),
    (supervisor, "DISCOVER_EVERY", 0.1),
    (heartbeat, "HEARTBEAT_EVERY", 0.0),
]


def hurry(monkeypatch):
    for module, name, seconds in WAITS:
        monkeypatch.setattr(module, name, seconds)
