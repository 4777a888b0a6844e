"""Whether a study is being monitored at this moment, and if not, why not."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from monitor.plan.load import StudyFile

State = Literal[
    "starting",
    "monitored",
    "refused",  # the study file is broken or a copy, or another daemon has its record
    "interrupted",  # the record is damaged, lost, locked or full
    "stalled",  # a folder does not answer
    "unreadable",  # a folder is missing or closed
]


@dataclass(frozen=True)
class Condition:
    """One study file's state. `file` is None if it cannot be read; `reason` is a sentence.

    `last_scan` is when a scan last saw every folder. `computing` says that a script is running.
    `healthy` means monitored with no standing fault, or stopped and with only its folder gone.
    """

    path: Path
    file: StudyFile | None
    state: State
    reason: str | None = None
    last_scan: float | None = None
    computing: bool = False
    healthy: bool = False

    @property
    def name(self) -> str:
        """The study's id, or failing that its file's name."""
        return self.file.study if self.file else self.path.name
