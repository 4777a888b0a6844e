"""The daemon's waits, shortened. No test may depend on being quicker than one of them."""

from monitor.daemon import faults, supervisor, worker
from monitor.daemon.delivery import courier, heartbeat

WAITS = [
    (worker, "STILL", 0.15),
    (worker, "LEAST_PAUSE", 0.02),
    (faults, "GRACE", 0.1),
    (courier, "SPACING", 0.0),
    (courier, "FIRST_RETRY", 0.1),
    (courier, "LONGEST_RETRY", 0.2),
    (courier, "LASTING", 0.2),
    (supervisor, "DISCOVER_EVERY", 0.1),
    (heartbeat, "HEARTBEAT_EVERY", 0.0),
]


def hurry(monkeypatch):
    for module, name, seconds in WAITS:
        monkeypatch.setattr(module, name, seconds)
