"""What turns files into readings for a draft."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from monitor.plan.schema import Plan
from monitor.score.reading import FileReading
from monitor.score.recipe import Rulings
from monitor.score.scoring import read_file


class Coming(NamedTuple):
    """A file that will be asked for. Its bytes are loaded only if they are of use."""

    site: str
    path: str
    load: Callable[[], bytes | None]


class Reader:
    """Reads each file when it is asked for. A subclass may work ahead."""

    def expect(self, plan: Plan, rulings: Rulings, files: Sequence[Coming]) -> None:
        """Take note that these files will probably be asked for next, in this order."""

    def read(self, plan: Plan, site: str, path: str, data: bytes, rulings: Rulings) -> FileReading:
        """What `read_file` gives."""
        return read_file(plan, site, path, data, rulings)
