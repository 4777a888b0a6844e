"""A running study's file, read again whenever it changes."""

from dataclasses import dataclass, replace
from pathlib import Path

from monitor.daemon.delivery.channel import address_problems
from monitor.daemon.folders.scan import Stamp, stamp_at
from monitor.daemon.log import log
from monitor.errors import SeqmonError, UsageError
from monitor.plan.load import StudyFile, load_study
from monitor.record.desk import record_dir


@dataclass(frozen=True)
class Options:
    """What the command line says for every study."""

    state: Path | None = None
    settle: float | None = None
    once: bool = False

    def load(self, path: Path) -> StudyFile:
        """The study file, with these options applied."""
        file = load_study(path)
        return file if self.settle is None else replace(file, settle=self.settle)


class LiveStudyFile:
    """`file` is the last good reading of `path`; `problems` has a fault's text or None by name."""

    def __init__(self, file: StudyFile, options: Options) -> None:
        self.file, self.path, self._options = file, file.path, options
        self.directory = record_dir(file, options.state)
        self.problems: dict[str, str | None] = {"study file": None, "addresses": None}
        self._stamp: Stamp | None = None

    def reload(self) -> bool:
        """Read the file if it has changed. Returns whether `file` is a new reading."""
        stamp = stamp_at(self.path)
        if stamp == self._stamp:
            return False
        first, self._stamp = self._stamp is None, stamp
        try:
            file = self.file if first and self._options.once else self._options.load(self.path)
            if record_dir(file, self._options.state) != self.directory:
                raise UsageError(f"{self.path}: a new `study` or `state` needs a restart.")
        except SeqmonError as error:
            self.problems["study file"] = f"The study runs on as it was last read. {error}"
            return False
        self.file = file
        self.problems = {"study file": None, "addresses": " ".join(address_problems(file)) or None}
        if not first:
            log(file.study, f"read {self.path} again")
        return True
