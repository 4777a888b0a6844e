"""Keep the scores that count, whatever the files now say."""

from dataclasses import dataclass

from monitor.errors import SeqmonError
from monitor.study.commands.base import Context
from monitor.study.commands.lookup import Naming
from monitor.study.draft import Draft
from monitor.study.events.participants import ChangeRefused
from monitor.study.state import Participant, StudyState


@dataclass(frozen=True, kw_only=True)
class Refuse(Naming):
    """Refuse a change to someone's data, and keep the scores that were accepted."""

    name = "refuse"

    def run(self, draft: Draft, context: Context) -> None:
        state = draft.state
        people = self.people(state)
        if file := self.whole_file(state):
            concerned = (p for p in state.participants.values() if p.draws_on(file.serial))
            people = [person for person in concerned if can_refuse(state, person)]
            if not people:
                raise SeqmonError(f"Nobody in {file.name} has a change to refuse.")
        for person in people:
            if not can_refuse(state, person):
                raise SeqmonError(
                    f"{person.id} has no change to refuse. {person.reason or ''}".strip()
                )
            draft.add(ChangeRefused(participant=person.serial), context.signature)


def can_refuse(state: StudyState, person: Participant) -> bool:
    """Whether their files differ from what stands for them, and nobody has decided on that."""
    if person.refused or not (person.counts or person.status == "excluded"):
        return False
    missing = any(state.lacks(person, state.files[serial]) for serial, _ in person.sources)
    return (
        missing or person.conflict or person.cause in ("rows_gone", "file_unreadable", "unreadable")
    )
