"""Every hold and wait as a typed value, with the decisions that would settle it.

The terminal, the messages and the page all render these. None of this is stored: it follows from
the state, so a question ends when its cause does.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from monitor.score.reading import Reading
from monitor.study.causes import Cause
from monitor.study.commands.accept import Accept
from monitor.study.commands.base import Command
from monitor.study.commands.exclude import Exclude
from monitor.study.commands.plans import Amend
from monitor.study.commands.refuse import Refuse, can_refuse
from monitor.study.commands.ruling import Ruling, doubtful_kind
from monitor.study.common_cause import NOTICE, is_common
from monitor.study.doubts import former_owner
from monitor.study.files import DOUBT
from monitor.study.placement import placed
from monitor.study.rows import combined, current_rows, trouble_of
from monitor.study.state import File, Participant, Rows, StudyState
from monitor.study.verdict import Verdict

FileCause = Literal[
    "file_held", "file_unfinished", "file_missing", "unowned_rows", "folder_doubted", "common_cause"
]
# These end in the ordinary course of testing, or with a question about a file or the whole study.
_ROUTINE: set[Cause] = {
    "booked",
    "not_coded",
    "unfinished",
    "parts",
    "unlisted",
    "roster_word",
    "not_ready",
    "plan_doubted",
    "next_scan",
    "file_unreadable",
}
# What it means to accept someone, where that is a way out.
_ACCEPTING: dict[Cause | None, str] = {
    "unfinished": "Count them now",
    "parts": "Count them now",
    "roster_word": "Count them now",
    "plan_doubted": "Count them, and lock the plan",
    "after_deadline": "They were tested in time: count them",
    "sign_off": "Sign them off",
    "label": "It is no slip: leave such labels as they are",
    "too_short": "Count them as they are",
    "too_long": "Count them as one participant",
    "same_content": "It is another participant: count them",
    "erased_content": "It is another participant: count them",
    "like_excluded": "It is another participant: count them",
    "id_corrected": "They are two participants: count both",
    "changed": "It is a correction: use the new scores",
    "read_differently": "Use the new scores",
}
_ASKS_ID = ("new_id",)


@dataclass(frozen=True)
class Way:
    """One way to settle a question. A person gives the reason, and the fields in `asks`."""

    label: str
    command: Command
    asks: tuple[str, ...] = ()


@dataclass(frozen=True)
class Question:
    """Something that is held, waiting or missing. `text` says what was found and what to mend."""

    cause: Cause | FileCause | None  # None for a standing that an earlier version recorded
    subject: str  # the participant's id, the file's name or the study's
    status: Literal["held", "waiting", "missing"]
    text: str
    ways: tuple[Way, ...] = ()
    participant: int | None = None
    file: int | None = None
    blocks_looks: bool = False  # no look that rests on these data is taken until it is settled
    needs_decision: bool = True  # it will not end unless someone mends or decides something
    in_common: bool = False  # the question with the cause "common_cause" speaks for it


def open_questions(state: StudyState) -> list[Question]:
    """All of a study's questions, those that keep looks waiting first."""
    found = [
        *study_questions(state),
        *(file_question(state, file) for file in state.files.values()),
        *(question_of(state, person) for person in state.participants.values()),
    ]
    return sorted(filter(None, found), key=lambda q: (not q.blocks_looks, not q.needs_decision))


def study_questions(state: StudyState) -> Iterator[Question]:
    """The questions that concern no single file or participant."""
    if state.doubted:
        confirm = Way("It is this study's folder", Amend())
        yield Question("folder_doubted", state.study, "held", DOUBT, (confirm,))
    if common := state.notices.get(NOTICE):
        yield Question("common_cause", state.study, "held", common.reason or "")


def file_question(state: StudyState, file: File) -> Question | None:
    """The question about a file that cannot be read, or that people count from and is gone."""
    if file.erased or file.aside or file.status == "duplicate":
        return None
    rulings = tuple(_rulings(Ruling(file=file.name))) if file.ruling else ()
    if file.status == "read":
        if not file.unowned:
            return None
        # Rows without an id can be passed over, but cannot be anybody's data.
        return Question(
            "unowned_rows", file.name, "held", file.unowned, rulings[:1], file=file.serial
        )
    people = [state.participants[serial] for serial in file.members.values()]
    ways: tuple[Way, ...]
    keep = Way("Keep the scores that count", Refuse(file=file.name))
    if file.status == "missing":
        ids = tuple(person.id for person in people if state.lacks(person, file))
        if not ids:
            return None
        text = "The file is no longer in the folder. Its data still count."
        # Leaving out a whole sheet's participants is not to be one click away.
        ways = (keep, Way("Exclude them", Exclude(ids=ids))) if len(ids) == 1 else (keep,)
        return Question("file_missing", file.name, "missing", text, ways, file=file.serial)
    if file.serial in state.unread:
        return None
    blocks = any(person.cause == "file_unreadable" for person in people)
    if any(person.counts and person.draws_on(file.serial) for person in people):
        ways = (keep,) if blocks else ()
    else:
        ways = (Way("Set the file aside", Exclude(file=file.name)),)
    held = file.status == "held"
    return Question(
        "file_held" if held else "file_unfinished",
        file.name,
        "held" if held else "waiting",
        file.reason or "",
        rulings + ways,
        file=file.serial,
        blocks_looks=blocks,
        needs_decision=held,
        in_common=is_common(state, file.trouble),
    )


def question_of(state: StudyState, person: Participant) -> Question | None:
    """The question about a participant, if there is one."""
    settled = person.status == "excluded" and not (person.conflict or person.clashes)
    if settled or not person.reason or person.cause == "refused":
        return None
    routine = person.cause in _ROUTINE or (person.cause is None and person.status == "waiting")
    if person.cause == "file_away":  # a file that is there has a question of its own
        routine = any(state.files[serial].status != "missing" for serial in person.rows)
    return Question(
        person.cause,
        person.id,
        "waiting" if person.status == "waiting" else "held",
        person.reason,
        tuple(_ways(state, person)),
        participant=person.serial,
        file=person.clashes[-1] if person.clashes else next(iter(person.rows), None),
        blocks_looks=person.blocks_looks,
        needs_decision=not routine,
        in_common=person.status == "held" and is_common(state, trouble_of(state, person)[0]),
    )


def _ways(state: StudyState, person: Participant) -> Iterator[Way]:
    ids, live = (person.id,), current_rows(state, person)
    reading = combined(state.plan, live) if 0 < len(live) <= state.plan.data.parts else None
    if person.clashes:
        yield from _ways_out_of_clash(state, person)
    elif person.cause == "unreadable" and doubtful_kind(state, person):
        yield from _rulings(Ruling(ids=ids))
    elif (
        reading
        and not reading.problem
        and (not reading.shortfall or person.accepted or person.labels)
    ):
        if person.cause == "id_corrected" and (other := former_owner(state, live, reading)):
            yield Way(f"The id was corrected: exclude {other.id}", Exclude(ids=(other.id,)))
        if person.cause in _ACCEPTING and (
            person.cause != "parts" or _would_count(state, person, reading)
        ):
            yield Way(_ACCEPTING[person.cause], Accept(ids=ids))
        if person.cause == "rows_moved":
            name = state.names(live)
            yield Way("Count the file's rows as they are now", Accept(file=name))
        elif person.conflict and person.cause not in ("too_long", "read_differently"):
            yield from _another_participant(state, person, live)
    if can_refuse(state, person):
        label = "Keep the earlier scores" if person.counts else "Pass over the other data"
        yield Way(label, Refuse(ids=ids))
    if person.status != "excluded" and not (person.clashes and person.counts):
        yield Way("Exclude them", Exclude(ids=ids))


def _would_count(state: StudyState, person: Participant, reading: Reading) -> bool:
    return placed(state.plan, person, reading, Verdict("included")).status == "included"


def _another_participant(
    state: StudyState, person: Participant, live: dict[int, Rows]
) -> Iterator[Way]:
    """Of several parts, only those that have changed can be somebody else's."""
    another = Accept(ids=(person.id,), new_id="NEW_ID")
    changed = [f for f, rows in live.items() if [f, rows.version] not in person.sources]
    if state.plan.data.parts == 1 or len(changed) == len(live):
        yield Way("It is another participant", another, _ASKS_ID)
        return
    for name in (state.files[serial].name for serial in changed):
        yield Way(f"{name} is another participant's", replace(another, file=name), _ASKS_ID)


def _rulings(ruling: Ruling) -> Iterator[Way]:
    yield Way("Such rows are not data: pass over them", replace(ruling, not_data=True))
    yield Way("Such rows are data", replace(ruling, data=True))


def _ways_out_of_clash(state: StudyState, person: Participant) -> Iterator[Way]:
    ids = (person.id,)
    for serial in person.clashes:
        name, reading = state.files[serial].name, person.rows[serial].reading
        another = Accept(ids=ids, file=name, new_id="NEW_ID")
        yield Way(f"{name} is another participant's", another, _ASKS_ID)
        if state.plan.data.parts > 1:
            yield Way(f"Set {name} aside", Exclude(file=name))
        elif person.status != "excluded" and not (reading.problem or reading.shortfall):
            yield Way(f"Count {name} as theirs", Accept(ids=ids, file=name))
