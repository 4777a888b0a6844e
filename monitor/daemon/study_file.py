"""A running study's file, read again whenever it, its scripts or the secrets change."""

from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

from monitor.daemon.delivery.channel import address_problems
from monitor.daemon.folders.scan import UNREADABLE, Stamp, stamp_at
from monitor.daemon.log import log
from monitor.daemon.secrets import secrets_path
from monitor.errors import SeqmonError, UsageError
from monitor.plan.load import StudyFile, load_study
from monitor.record.desk import record_dir

RETRY_EVERY = 12  # cycles; a faulty file may be mended by a change to some other file


@dataclass(frozen=True)
class Options:
    """What the command line says for every study. With `stay`, run even with no sound study."""

    state: Path | None = None
    settle: float | None = None
    once: bool = False
    allow_scripts: bool = False
    stay: bool = False
    page: str | None = None  # the app's address, ending in a slash, for messages to point to

    def load(self, path: Path) -> StudyFile:
        """The study file, with these options applied."""
        file = load_study(path)
        if self.page:
            file = replace(file, page=f"{self.page}studies/{quote(file.study)}/")
        return file if self.settle is None else replace(file, settle=self.settle)


class LiveStudyFile:
    """`file` is the last good reading of `path`. The problems are sentences, or None."""

    def __init__(self, file: StudyFile, options: Options) -> None:
        self.file, self.path, self._options = file, file.path, options
        self.directory = record_dir(file, options.state)
        self.problem: str | None = None
        self.address_problem: str | None = None
        self.names_another_record = False
        self._stamps: list[Stamp] = []
        self._cycles = 0

    @property
    def is_gone(self) -> bool:
        """Whether the file was missing when it was last looked for."""
        return self._stamps[:1] == [UNREADABLE]

    def reload(self) -> bool:
        """Read the file if need be. Returns whether `file` is a new reading."""
        stamps = [stamp_at(path) for path in (self.path, secrets_path(), *self.file.scripts)]
        self._cycles += 1
        if stamps == self._stamps and not (self.problem and self._cycles % RETRY_EVERY == 0):
            return False
        first, self._stamps = not self._stamps, stamps
        try:
            file = self.file if first and self._options.once else self._options.load(self.path)
            self.names_another_record = record_dir(file, self._options.state) != self.directory
            if self.names_another_record:
                raise UsageError(f"{self.path}: a new `study` or `state` needs a restart.")
        except SeqmonError as error:
            self.problem = f"The study runs on as it was last read. {error}"
            return False
        self.file, self.problem = file, None
        self.address_problem = " ".join(address_problems(file)) or None
        if not first:
            log(file.study, f"read {self.path} again")
        return True
