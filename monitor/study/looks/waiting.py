"""A stop is for ever, so a look waits for settled data. What it waits for is never its result."""

from typing import NamedTuple

from monitor.study.draft import Draft
from monitor.study.events.looks import LookWaits, WaitEnded
from monitor.study.looks import deadline
from monitor.study.looks.cohort import Cohort
from monitor.study.looks_state import WaitCause
from monitor.study.state import File, Participant, StudyState
from monitor.text import first_few

_REASONS: dict[WaitCause, str] = {
    "questions": "The look at n = {n} is waiting until {question} about {who} {are} settled.",
    "deadline": "The deadline has passed. The last look is waiting until {who} {are} settled.",
    "recovery": "The look at n = {n} is waiting until the decisions that the record lost have "
    "been made again, and the study is resumed.",
}


class Wait(NamedTuple):
    """Why a look that is due has not been taken."""

    n: int
    cause: WaitCause
    people: list[Participant]
    files: list[File]

    @property
    def text(self) -> str:
        """The reason, as a sentence."""
        names = [person.id for person in self.people] + [file.name for file in self.files]
        who = first_few(names, 5)
        question, are = ("a question", "is") if len(names) == 1 else ("questions", "are")
        return _REASONS[self.cause].format(n=self.n, who=who, question=question, are=are)


def obstacle(cohort: Cohort, n: int, *, at_deadline: bool) -> Wait | None:
    """What keeps the look at `n` from being taken now."""
    state = cohort.state
    if not cohort.waits:
        return None
    if state.recovering:
        return Wait(n, "recovery", [], [])
    questioned = (state.participants[serial] for serial in sorted(state.blocking))
    members = [person for person in questioned if cohort.is_member(person, n)]
    people, files = deadline.unsettled(state) if at_deadline else ([], [])
    if people or files:
        return Wait(n, "deadline", members + people, files)
    return Wait(n, "questions", members, []) if members else None


def note(draft: Draft, wait: Wait | None, *, backlog: bool) -> None:
    """Record a wait when it begins or gains a reason, and when it ends without a look."""
    told = draft.state.wait
    if wait is None:
        if told:
            draft.add(WaitEnded())
        return
    people, files = [p.serial for p in wait.people], [f.serial for f in wait.files]
    known = (
        told is not None
        and told.cause == wait.cause
        and (told.n == wait.n or wait.cause == "deadline")
        and set(people) <= set(told.participants)
        and set(files) <= set(told.files)
    )
    if not known:
        draft.add(
            LookWaits(n=wait.n, cause=wait.cause, participants=people, files=files, backlog=backlog)
        )


def wait_of(state: StudyState) -> Wait | None:
    """Why a look is waiting, with only those who are still to be settled."""
    if state.wait is None:
        return None
    cohort = Cohort.of(state)
    due = cohort.due()
    return due and obstacle(cohort, due.n, at_deadline=due.at_deadline)
