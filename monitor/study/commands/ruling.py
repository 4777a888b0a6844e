"""Say once, for every file, whether rows of a doubtful kind are data."""

from dataclasses import dataclass

from monitor.errors import SeqmonError, UsageError
from monitor.study.arrivals import reread
from monitor.study.commands.base import Context, parameter
from monitor.study.commands.lookup import Naming
from monitor.study.draft import Draft
from monitor.study.events.participants import Excluded
from monitor.study.events.rulings import Ruled
from monitor.study.rows import trouble_of
from monitor.study.state import Participant, StudyState
from monitor.text import fold


@dataclass(frozen=True, kw_only=True)
class Ruling(Naming):
    """Say whether held rows, such as a row of means, are data. This covers all of their kind."""

    name = "ruling"
    data: bool = parameter("--data", None, "Such rows are data.", False)
    not_data: bool = parameter("--not-data", None, "Such rows are passed over.", False)
    withdraw: str | None = parameter("--withdraw", "KIND", "Undo an earlier ruling.", None)

    def run(self, draft: Draft, context: Context) -> None:
        state = draft.state
        if [self.data, self.not_data, self.withdraw is not None].count(True) != 1:
            raise UsageError("Give one of --data, --not-data and --withdraw KIND.")
        if self.withdraw is not None:
            draft.add(Ruled(data=None, ruling=_in_force(state, self.withdraw)), context.signature)
        elif file := self.whole_file(state):
            if not file.ruling:
                raise SeqmonError(f"{file.name} has no doubtful rows that a ruling would settle.")
            draft.add(Ruled(data=self.data, ruling=file.ruling), context.signature)
        else:
            for person in self.people(state):
                if not doubtful_kind(state, person):
                    raise SeqmonError(
                        f"{person.id} has no doubtful rows that a ruling would settle."
                    )
                rule_on(draft, person, context, data=self.data)
        counted = [person for person in state.order if person.counts and person.rows]
        read_as_ruled(draft, context)
        for person in counted:
            if self.not_data and not person.rows:  # the ruling says that this was no participant
                draft.add(Excluded(participant=person.serial), context.signature)


def doubtful_kind(state: StudyState, person: Participant) -> str | None:
    """The kind of rows for which they are held, if a ruling would settle that."""
    trouble, _ = trouble_of(state, person)
    return trouble.ruling if trouble else None


def rule_on(draft: Draft, person: Participant, context: Context, *, data: bool) -> None:
    """Rule on the kind of rows for which they are held. `read_as_ruled` must follow."""
    kind = doubtful_kind(draft.state, person)
    if kind and draft.state.rulings.get(kind) != data:
        ids = (fold(rows.reading.id) for rows in person.rows.values())
        quoted = person.serial if any(f"'{id}'" in fold(kind) for id in ids) else None
        draft.add(Ruled(data=data, ruling=kind, participant=quoted), context.signature)


def read_as_ruled(draft: Draft, context: Context) -> None:
    """Read every file again. Scores that count change only if a person then accepts that."""
    reread(draft, list(draft.state.files.values()), context.stored)


def _in_force(state: StudyState, words: str) -> str:
    found = [kind for kind in state.rulings if fold(words) == fold(kind)]
    found = found or [kind for kind in state.rulings if fold(words) in fold(kind)]
    if len(found) != 1:
        listed = "; ".join(state.rulings) or "none"
        raise SeqmonError(f"{words!r} does not name exactly one ruling. Those in force: {listed}.")
    return found[0]
