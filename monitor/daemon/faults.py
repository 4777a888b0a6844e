"""A study's lasting faults, each announced once when it begins and once when it ends."""

from collections.abc import Iterator, Mapping

from monitor.daemon.clock import steady

GRACE = 2.0  # a folder or study file that is back within this was never at fault
STALL = "stalled folder"
FOLDER = "folder"  # followed by the site's name, if it has one


class Faults:
    """Remembers since when each problem has lasted, so that passing ones are not announced."""

    def __init__(self) -> None:
        self.since: dict[str, float] = {}
        self._first = True

    def to_record(self, problems: Mapping[str, str | None]) -> Iterator[tuple[str, str | None]]:
        """Of the texts by name, where None means well: those that have lasted, and the well."""
        now = steady()
        start = now - GRACE if self._first else now  # what is wrong at start-up is told at once
        self._first = False
        self.since = {name: self.since.get(name, start) for name, text in problems.items() if text}
        for name, text in problems.items():
            if not text or now >= self.since[name] + GRACE:
                yield name, text

    def due_times(self, now: float) -> list[float]:
        """When each problem that is still young will have lasted."""
        return [since + GRACE for since in self.since.values() if since + GRACE > now]
