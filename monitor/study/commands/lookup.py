"""The participants and files that a command names."""

from dataclasses import dataclass
from difflib import get_close_matches

from monitor.errors import SeqmonError, UsageError
from monitor.score.near_misses import alike
from monitor.study.commands.base import Command, parameter
from monitor.study.events import Event
from monitor.study.events.files import FileSetAside
from monitor.study.events.participants import (
    Accepted,
    ChangeRefused,
    Excluded,
    Included,
)
from monitor.study.events.rulings import Ruled
from monitor.study.state import File, Participant, StudyState
from monitor.text import fold


@dataclass(frozen=True, kw_only=True)
class Naming(Command):
    """A decision about some participants, or about a file."""

    ids: tuple[str, ...] = parameter(None, "ID", "The participants, as `status` shows them.", ())
    file: str | None = parameter("--file", "PATH", "A data file, as `status` shows it.", None)

    def people(self, state: StudyState) -> list[Participant]:
        """The participants named, each once."""
        return list(
            {person.serial: person for person in (find(state, id) for id in self.ids)}.values()
        )

    def whole_file(self, state: StudyState) -> File | None:
        """The file named, for a command that takes either ids or a file."""
        if bool(self.ids) == (self.file is not None):
            raise UsageError("Give either participants' ids or --file PATH.")
        return None if self.file is None else find_file(state, self.file)

    def report(self, state: StudyState, events: list[Event]) -> list[str]:
        lines = []
        for event in events:
            if isinstance(event, Accepted | Excluded | Included):
                person = state.participants[event.participant]
                now = "" if person.status == event.kind else f" They are now {person.status}."
                lines.append(f"Recorded: {person.id} {event.kind}.{now}")
            elif isinstance(event, ChangeRefused):
                lines.append(
                    f"Recorded: {state.participants[event.participant].id} stays as before."
                )
            elif isinstance(event, Ruled):
                lines.append(event.sentence)
            elif isinstance(event, FileSetAside):
                what = "is set aside" if event.aside else "is taken up again"
                lines.append(f"Recorded: {state.files[event.file].name} {what}.")
        return lines


def find(state: StudyState, id: str) -> Participant:
    """The participant with this id."""
    if fold(id) in state.by_key:
        return state.participants[state.by_key[fold(id)]]
    near = [key for key in state.by_key if alike(key, id) or key.partition("/")[2] == fold(id)]
    near = near or get_close_matches(fold(id), state.by_key, n=1)
    hint = f" Did you mean {state.participants[state.by_key[near[0]]].id}?" if near else ""
    raise SeqmonError(f"There is no participant {id!r}.{hint} `seqmon status` lists the ids.")


def find_file(state: StudyState, path: str) -> File:
    """The file that `path` names: as `status` shows it, or with its folder in front."""
    wanted = "/" + path.replace("\\", "/")
    files = [state.files[serial] for serial in state.by_path.values()]
    found = [file for file in files if wanted.endswith(f"/{file.name}")]
    if not found:
        raise SeqmonError(f"There is no file {path!r} in the record. `seqmon status` lists them.")
    return max(found, key=lambda file: len(file.name))
