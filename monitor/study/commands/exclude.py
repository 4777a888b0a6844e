"""Leave participants or a file out, and undo that."""

from dataclasses import dataclass

from monitor.errors import SeqmonError
from monitor.study.commands.base import Context
from monitor.study.commands.lookup import Naming
from monitor.study.draft import Draft
from monitor.study.events import Signature
from monitor.study.events.files import FileSetAside
from monitor.study.events.participants import (
    Excluded,
    Included,
)
from monitor.study.state import File, Participant


@dataclass(frozen=True, kw_only=True)
class Exclude(Naming):
    """Leave participants, or with --file a whole file, out of all looks to come."""

    name = "exclude"

    def run(self, draft: Draft, context: Context) -> None:
        if file := self.whole_file(draft.state):
            set_aside(draft, file, True, context.signature)
        for person in self.people(draft.state):
            exclude(draft, person, context.signature)


@dataclass(frozen=True, kw_only=True)
class Include(Naming):
    """Undo an exclusion."""

    name = "include"

    def run(self, draft: Draft, context: Context) -> None:
        if file := self.whole_file(draft.state):
            set_aside(draft, file, False, context.signature)
        for person in self.people(draft.state):
            include(draft, person, context.signature)


def exclude(draft: Draft, person: Participant, signature: Signature) -> None:
    """Leave a participant out from now on."""
    if person.exclusion:
        raise SeqmonError(f"{person.id} is already excluded: {person.exclusion}")
    draft.add(Excluded(participant=person.serial), signature)


def include(draft: Draft, person: Participant, signature: Signature) -> None:
    """Undo an `exclude`."""
    if person.exclusion:
        draft.add(Included(participant=person.serial), signature)
    elif person.status == "excluded":
        raise SeqmonError(
            f"{person.id} was not excluded by command but for this reason: {person.reason} "
            "Correct the roster or the data file, or amend the plan."
        )
    else:
        raise SeqmonError(f"{person.id} is {person.status}, not excluded.")


def set_aside(draft: Draft, file: File, aside: bool, signature: Signature) -> None:
    """Pass over a whole file, such as a test run, or take it up again."""
    if bool(file.aside) == aside:
        raise SeqmonError(f"{file.name} is {'already' if aside else 'not'} set aside.")
    for person in (draft.state.participants[serial] for serial in file.members.values()):
        if aside and person.counts and person.draws_on(file.serial):
            raise SeqmonError(f"{person.id} counts from {file.name}. Exclude the id instead.")
    draft.add(FileSetAside(file=file.serial, aside=aside), signature)
