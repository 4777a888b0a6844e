"""Find a study's record, and open it only if it is the right one."""

import os
from pathlib import Path

from platformdirs import user_state_dir

from monitor.errors import SeqmonError, UsageError
from monitor.plan.load import StudyFile, load_study
from monitor.record.ledger.store import RECORD, Ledger
from monitor.record.marker import Markers, WrongRecord, lost_looks
from monitor.study.state import StudyState


def records_home(state_dir: Path | None) -> Path:
    """The folder of records: the one given, SEQMON_STATE, or the user's own."""
    chosen = state_dir or os.environ.get("SEQMON_STATE") or _user_folder()
    return Path(chosen).expanduser().absolute()


def record_dir(file: StudyFile, state_dir: Path | None) -> Path:
    """Where a study's record lives. --state comes before the study file's `state`."""
    return records_home(state_dir or file.state) / file.study


def _user_folder() -> str:
    return user_state_dir("seqmon", appauthor=False)


def state_option(file: StudyFile, directory: Path) -> Path | None:
    """The --state that a command needs to find the record in `directory`, if it needs one.
    SEQMON_STATE is not relied on, since a terminal may not have the daemon's."""
    return (
        None
        if directory == record_dir(file, file.state or Path(_user_folder()))
        else directory.parent
    )


class Place:
    """An open record with its markers.

    With `create`, a record is started if the study has none, and marked as the study's. `once`
    with a `state_dir` marks nothing, so it can be a *replay*: a record besides the study's own.
    When `recovering`, the markers are not believed, and are written anew.
    """

    def __init__(
        self,
        file: StudyFile,
        state_dir: Path | None,
        create: bool = False,
        *,
        once: bool = False,
        recovering: bool = False,
    ) -> None:
        self.directory = record_dir(file, state_dir)
        self.markers = Markers(file, self.directory, state_dir)
        self._claims = create and not (once and state_dir)
        self._may_replay = state_dir is not None and not self._claims
        self._recovering, self.replay = recovering, False
        self.lost_looks: list[str] = []  # no reason to refuse, but to be recorded
        if not os.path.exists(self.directory / RECORD):
            self.check(None)
            if create and not (self._may_replay or recovering):
                self.markers.refuse_left_behind()
        self.ledger = Ledger(self.directory, create=create)
        try:
            self.check(self.ledger)
            if not (create or self.ledger.head):
                raise SeqmonError(f"The record in {self.directory} is empty. Run `seqmon run`.")
        except BaseException:
            self.ledger.close()
            raise

    def check(self, ledger: Ledger | None) -> None:
        """Refuse a record, or the lack of one, that the markers contradict."""
        if self._recovering:
            return
        markers, found = self.markers, self.markers.read()
        record = ledger.hash_at(1) if ledger else ""
        self.replay = markers.is_replay(found, record)
        if self.replay:
            marker = found.pop(markers.beside_study)
            if not self._may_replay:
                raise markers.second_record(marker, record)
        markers.refuse_loss(found.values(), ledger)
        # A marker that cannot be brought up to date would have them recorded again and again.
        writable = [marker for path, marker in found.items() if os.access(path.parent, os.W_OK)]
        self.lost_looks = lost_looks(writable, ledger) if ledger else []

    def refuse_swap(self, seq: int, hash: str) -> None:
        """Refuse a record that has been replaced since this event was read from it."""
        if not self.ledger.in_place() or self.ledger.hash_at(seq) != hash:
            raise WrongRecord(
                f"The record in {self.directory} was deleted, moved or overwritten while in use."
            )

    def mark(self, state: StudyState) -> None:
        """Note the record's decisions and stops in the markers. Call it after the commit."""
        ours = not self.replay and (self._claims or os.path.exists(self.markers.beside_study))
        self.markers.write(state, self.ledger, beside_study=ours)


def refuse_second_study_file(file: StudyFile, state: StudyState) -> None:
    """Two experiments with one `study` id would share a record."""
    first = Path(state.study_file)
    if not state.study_file or not os.path.isfile(first) or first.samefile(file.path):
        return
    try:
        rival = load_study(first).study
    except SeqmonError:
        rival = file.study
    if rival.casefold() == file.study.casefold():
        raise UsageError(
            f"{file.path} and {first} both have `study: {file.study}`, and the record belongs to "
            "the second. Give each experiment its own id; if the study file has moved, remove the "
            "old copy."
        )
