"""A study has one record. A small file, the marker, names it and lists what it must not lose.

One copy lies beside the study file and one beside the record, so that a lost, a second or a
rolled-back record is noticed even if only one of the two places can be written. A marker holds no
id and no evidence, only salted digests of the ids that people left out.
"""

import os
import platform
import threading
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from monitor.errors import SeqmonError
from monitor.output.view import advice
from monitor.plan.load import StudyFile
from monitor.record.ledger.store import RECORD, Ledger
from monitor.study.events import Decision, Event
from monitor.study.events.looks import LookTaken, Stopped
from monitor.study.state import StudyState, salted
from monitor.text import fold

_MILESTONES = 500  # the latest so many are listed; the newest vouches for all before it


class WrongRecord(SeqmonError):
    """The record is gone, is not the study's, or has lost part of its history."""


class Milestone(NamedTuple):
    """A decision, a look or a stop, which cannot be had again from the lab's folder."""

    seq: int
    hash: str
    at: float
    kind: str
    participant: int | None  # by serial number


class Marker(BaseModel, frozen=True):
    """The content of a marker."""

    note: str = "Written by seqmon, to name this study's one record. Keep it with the study file."
    record: str  # the hash of the record's first event
    folder: str  # relative if it is inside the marker's own folder
    computer: str
    study_file: str  # its name
    data: list[str]  # the folders that are watched, given as `folder` is
    milestones: list[Milestone]
    last_look: Milestone | None
    left_out: list[tuple[str, str]]  # a salt, and the digest of an excluded or erased id


def is_milestone(event: Event) -> bool:
    """Whether losing this event would need a person's attention."""
    return isinstance(event, Stopped | LookTaken) or (
        isinstance(event, Decision) and event.by is not None
    )


def milestones(state: StudyState, ledger: Ledger) -> list[Milestone]:
    """The latest decisions and stops."""
    found = {stop.seq: (stop.at, Stopped.kind, None) for stop in state.stops}
    decided = {
        event.seq: (event.at, event.kind, getattr(event, "participant", None))
        for event in state.decisions[-_MILESTONES:]
    }
    latest = sorted((found | decided).items())[-_MILESTONES:]
    return [Milestone(seq, ledger.hash_at(seq), *what) for seq, what in latest]


def _left_out(state: StudyState, salt: str) -> list[tuple[str, str]]:
    excluded = (person for person in state.participants.values() if person.exclusion)
    erased = [(event.salt, digest) for event in state.erasures for digest in event.id_digest]
    return [(salt, salted(salt, fold(person.id))) for person in excluded] + erased


def _from(folder: Path, path: Path) -> str:
    """`path`, relative if it is inside `folder`, so that the two can be moved together."""
    path = Path(os.path.abspath(path))
    return (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()


class Markers:
    """The two markers of a study whose record is looked for in `directory`."""

    def __init__(self, file: StudyFile, directory: Path, state_dir: Path | None) -> None:
        self.directory = directory
        self._recover = advice(file, "run `seqmon recover STUDY --reason TEXT`", state_dir)
        self._study_file = Path(os.path.abspath(file.path))
        self._data = [Path(os.path.abspath(site.path)) for site in file.folders]
        self.beside_study = self._study_file.with_name(f".{file.study.casefold()}.seqmon")
        self.beside_record = directory / "marker.json"

    def read(self) -> dict[Path, Marker]:
        """Those that exist. Read them before the record, which is always written first."""
        found = {}
        for path in (self.beside_study, self.beside_record):
            try:
                found[path] = Marker.model_validate_json(path.read_bytes())
            except (FileNotFoundError, NotADirectoryError):
                continue
            except (OSError, ValidationError):
                # The other marker will do, but no record is started while one may exist.
                if path == self.beside_study and not (self.directory / RECORD).exists():
                    raise WrongRecord(
                        f"{path} should say where this study's record is, but cannot be read, "
                        f"and there is no record in {self.directory}. Give --state the folder of "
                        "the record or, if the study has none, delete that file."
                    ) from None
        return found

    def refuse_left_behind(self) -> None:
        """Before a record is started: refuse if these data had one under another id, or before
        the study file was moved away from its marker, which people do not see."""
        near = {folder for path in (self._study_file, *self._data) for folder in path.parents[:2]}
        for path in sorted(path for folder in near for path in folder.glob(".*.seqmon")):
            with suppress(OSError, ValidationError):
                marker = Marker.model_validate_json(path.read_bytes())
                its_file = path.with_name(marker.study_file)
                abandoned = its_file == self._study_file or not its_file.exists()
                same_data = any(path.parent / folder in self._data for folder in marker.data)
                if abandoned and same_data and (marker.milestones or marker.last_look):
                    raise WrongRecord(
                        f"These data already have a record, in {path.parent / marker.folder}, and "
                        "a new one would know none of its exclusions, erasures or looks. Put "
                        f"{marker.study_file} back in {path.parent}, with its old `study` id, "
                        f"{Path(marker.folder).name}. If that was a trial run or another study, "
                        f"delete {path}."
                    )

    def other_place(self, marker: Marker) -> Path | None:
        """The folder that the study's marker names, unless it is the one looked in."""
        folder = self.beside_study.parent / marker.folder
        with suppress(OSError):
            if folder.samefile(self.directory):
                return None
        return None if os.path.abspath(folder) == os.path.abspath(self.directory) else folder

    def is_replay(self, found: dict[Path, Marker], record: str) -> bool:
        """Whether the study's record is elsewhere, so that `record` can only be a second one."""
        marker = found.get(self.beside_study)
        if marker is None or (place := self.other_place(marker)) is None:
            return False
        return marker.record != record or os.path.isfile(place / RECORD)

    def second_record(self, marker: Marker, record: str) -> WrongRecord:
        """The refusal of a record for which `is_replay` holds."""
        place = self.beside_study.parent / marker.folder
        if marker.record == record:
            return WrongRecord(
                f"The record in {self.directory} is a copy of this study's record in {place}, and "
                "two would drift apart. Use that one or, if this one is to replace it, move that "
                "one away."
            )
        if place.name != self.directory.name:
            return WrongRecord(
                f"This study's record is in {place}, and a new one would know none of its "
                f"exclusions, erasures or looks. Put the `study` id back to {place.name}."
            )
        where = "" if marker.computer == platform.node() else f" on the computer {marker.computer}"
        text = (
            f"This study's record is in {place}{where}, and not in {self.directory}. A second "
            "record would know none of its exclusions, erasures or looks. Use the account and "
            "--state that the first has, or move its folder here. To recompute the study from its "
            "files without sending anything, use `run --once --state DIR`."
        )
        if not os.path.isfile(place / RECORD):
            text += f" If it is gone for good, restore a backup or {self._recover}."
        return WrongRecord(text)

    def refuse_loss(self, markers: Iterable[Marker], ledger: Ledger | None) -> None:
        """Refuse a record that is missing, or lacks something that these markers list."""
        for marker in markers:
            record = ledger.hash_at(1) if ledger else ""
            if ledger is None or record != marker.record:
                what = "is not the one that this study had" if record else "is gone"
                raise WrongRecord(
                    f"The record in {self.directory} {what}. Starting afresh would count excluded "
                    "and erased participants again. Put it back, or copy a file made by `seqmon "
                    f"backup` to {self.directory / RECORD}. If there is neither, {self._recover}. "
                    f"If it was a trial run, delete its folder and {self.beside_study}."
                )
            if count := len(lost(marker, ledger)):
                raise WrongRecord(
                    f"The record in {self.directory} has lost the end of its history, with "
                    f"{count} of its decisions and stops: a backup was copied over it, or it was "
                    "cut short. It was left untouched. Put the newer record back or, if that is "
                    f"gone, {self._recover}, which lists what must be decided again."
                )

    def write(self, state: StudyState, ledger: Ledger, *, beside_study: bool) -> None:
        """Bring the markers up to date, wherever they can be written."""
        record, listed, last_look = ledger.hash_at(1), milestones(state, ledger), None
        if state.looks:
            look = state.looks[-1]
            last_look = Milestone(look.seq, ledger.hash_at(look.seq), look.at, LookTaken.kind, None)
        for path in (self.beside_record, self.beside_study)[: 2 if beside_study else 1]:
            marker = Marker(
                record=record,
                folder=_from(path.parent, self.directory),
                computer=platform.node(),
                study_file=self._study_file.name,
                data=[_from(path.parent, folder) for folder in self._data],
                milestones=listed,
                last_look=last_look,
                left_out=_left_out(state, record),
            )
            _replace(path, marker.model_dump_json().encode())


def lost(marker: Marker, ledger: Ledger) -> list[Milestone]:
    """What the marker lists and the record lacks."""
    missing = []
    for milestone in reversed(marker.milestones):
        if ledger.hash_at(milestone.seq) == milestone.hash:
            break
        missing.append(milestone)
    return missing[::-1]


def lost_looks(markers: Iterable[Marker], ledger: Ledger) -> list[str]:
    """A sentence, if looks were taken that the record lacks."""
    looks = (marker.last_look for marker in markers if marker.last_look)
    times = [look.at for look in looks if ledger.hash_at(look.seq) != look.hash]
    return [f"On {when(max(times))} a look was taken, perhaps after others."] if times else []


def when(at: float) -> str:
    """A local date and time, for a sentence."""
    return datetime.fromtimestamp(at).strftime("%Y-%m-%d at %H:%M")


def _replace(path: Path, data: bytes) -> None:
    with suppress(OSError):
        if path.read_bytes() == data:
            return
    draft = path.with_name(f"{path.name}.{os.getpid()}.{threading.get_ident()}")
    with suppress(OSError):
        try:
            with draft.open("wb") as stream:
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
