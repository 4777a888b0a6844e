"""A look handed to the lab's own script: what goes out, and what comes back."""

from collections.abc import Callable
from typing import NamedTuple

from monitor.errors import SeqmonError
from monitor.stats.summary import EvidenceError


class ScriptJob(NamedTuple):
    """One run to be made."""

    name: str  # a plain file name, ending in .R or .py in either case
    source: bytes
    table: bytes  # IN.csv


class ScriptRun(NamedTuple):
    """What one run gave."""

    answer: bytes | None  # OUT.json as written
    failure: str | None = None  # a crash, a time-out or no interpreter; never the script's output
    output: str = ""  # the end of what it printed
    interpreter: str = ""  # its name and version


Runner = Callable[[ScriptJob], ScriptRun]


class ScriptFailed(SeqmonError):
    """A run gave no usable answer, so the look must be tried again. The text shows no evidence."""


class Undefined(EvidenceError):
    """The script says that these data have no Bayes factor. Only `reason` is in its own words."""

    def __init__(self, reason: str) -> None:
        super().__init__("The script answered that these data have no Bayes factor.")
        self.reason = reason
