"""Count participants as their rows are now."""

from dataclasses import dataclass

from monitor.errors import SeqmonError, UsageError
from monitor.score.participants import judged
from monitor.study.commands.base import Context, parameter
from monitor.study.commands.lookup import Naming, find_file
from monitor.study.commands.ruling import doubtful_kind, read_as_ruled, rule_on
from monitor.study.draft import Draft
from monitor.study.events import Signature
from monitor.study.events.participants import (
    Accepted,
    RowsDismissed,
    RowsRenamed,
)
from monitor.study.events.rulings import Ruled
from monitor.study.files import site_label
from monitor.study.placement import exclusion, fell_short, placed
from monitor.study.review import admit, set_standing
from monitor.study.rows import combined, current_rows, live_rows
from monitor.study.state import File, Participant, Rows, StudyState
from monitor.study.verdict import Verdict
from monitor.text import fold

_ROSTER = ("unlisted", "never_listed", "not_ready", "roster")


@dataclass(frozen=True, kw_only=True)
class Accept(Naming):
    """Count participants as their rows are now: sign them off, or take a correction."""

    name = "accept"
    new_id: str | None = parameter("--as", "NEW_ID", "Count the rows as someone else.", None)
    all_changed: bool = parameter("--all-changed", None, "Everyone whose scores changed.", False)

    def run(self, draft: Draft, context: Context) -> None:
        state = draft.state
        file = find_file(state, self.file) if self.file else None
        if self.new_id is not None and len(self.ids) != 1:
            raise UsageError("With --as, give the id of exactly one participant.")
        if self.all_changed and self.ids:
            raise UsageError("Give either ids or --all-changed.")
        if people := _changed(state, file) if self.all_changed else self.people(state):
            _rule_data(draft, people, context)
            for person in people:
                accept(draft, person, file, self.new_id, context.signature)
        elif file:
            accept_file(draft, file, context.signature)
        else:
            raise UsageError("Give participants' ids, --all-changed, or --file PATH alone.")


def _rule_data(draft: Draft, people: list[Participant], context: Context) -> None:
    """To accept doubtful rows is to say that rows of their kind are data."""
    while doubted := [
        p for p in people if doubtful_kind(draft.state, p) not in (None, *draft.state.rulings)
    ]:
        for person in doubted:
            rule_on(draft, person, context, data=True)
        read_as_ruled(draft, context)


def _changed(state: StudyState, file: File | None) -> list[Participant]:
    """Those whose new scores only wait for a yes."""
    people = [
        person
        for person in state.order
        if person.cause in ("changed", "read_differently")
        and (file is None or file.serial in person.rows)
    ]
    if not people:
        raise SeqmonError("Nobody has changed scores that can be accepted.")
    return people


def accept(
    draft: Draft, person: Participant, file: File | None, new_id: str | None, signature: Signature
) -> Participant:
    """Count a participant's rows as they are now. Returns who they count as."""
    state, plan = draft.state, draft.state.plan
    take = _chosen(state, person, file, whole=new_id is None)
    if new_id is not None:
        person = _split(draft, person, take, new_id, signature)
        take = live_rows(state, person) | take
        if len(take) < plan.data.parts:  # they wait for their other files, like anyone else
            draft.add(Accepted(participant=person.serial), signature)
            return person
    elif excluded := exclusion(plan, person):
        raise SeqmonError(
            f"{person.id} is excluded ({excluded.reason}), so there is nothing to accept."
        )
    reading = combined(plan, take)
    result = judged(plan, reading, person.roster)
    if (person.accepted or person.labels) and result.shortfall and not result.problem:
        # Their rows are taken as they are, and so they do not meet the plan's rules.
        _vouch(draft, person, take, signature)
        set_standing(draft, person, fell_short(result), void=True)
        return person
    if new_id is not None and (reading.problem or reading.shortfall):
        return person  # held or excluded under the new id, like anyone else
    if reading.problem or reading.shortfall:
        raise SeqmonError(f"{person.id} cannot be counted. {reading.problem or reading.shortfall}")
    verdict = placed(
        plan, person, reading, Verdict("included", counts=True, take=take, reading=reading)
    )
    # The roster may keep them waiting all the same, but the decision must settle something.
    settles = not person.accepted and len(take) == plan.data.parts and person.cause not in _ROSTER
    if not (verdict.take or settles or new_id is not None):
        raise SeqmonError(f"{person.id} cannot be counted. {verdict.reason}")
    _vouch(draft, person, take, signature)
    as_before = (
        all(map(person.draws_on, take)) and person.accepted and person.accepted.same_result(reading)
    )
    if verdict.take and not (as_before or exclusion(plan, person)):
        admit(draft, person, verdict)
    return person


def _vouch(draft: Draft, person: Participant, take: dict[int, Rows], signature: Signature) -> None:
    """Record the decision, and all that it settles: their labels, and their rows in other files."""
    state = draft.state
    draft.add(Accepted(participant=person.serial), signature)
    for label in person.labels:
        if label not in state.rulings:
            draft.add(
                Ruled(data=True, is_label=True, ruling=label, participant=person.serial), signature
            )
    for serial, rows in live_rows(state, person).items():
        if serial not in take and state.plan.data.parts == 1:
            mark = rows.reading.mark
            draft.add(RowsDismissed(participant=person.serial, file=serial, mark=mark))


def accept_file(draft: Draft, file: File, signature: Signature) -> None:
    """Accept everyone in a file who waits or is held and can be scored."""
    people = [draft.state.participants[serial] for serial in file.members.values()]
    ready = [
        person
        for person in people
        if person.status in ("waiting", "held")
        and not (reading := person.rows[file.serial].reading).problem
        and not reading.shortfall
    ]
    if not ready:
        raise SeqmonError(f"Nobody in {file.name} is waiting or held with rows that can be scored.")
    if draft.state.plan.data.participant.row:
        _renumber(draft, file)
    for person in ready:
        accept(draft, person, file, None, signature)


def _renumber(draft: Draft, file: File) -> None:
    """When rows move up, those past the new end count under their new numbers only."""
    state = draft.state
    known = [p for p in state.order if p.draws_on(file.serial)]
    past_end = [p for p in known if file.serial not in p.rows]
    now = {p.serial: p.rows[file.serial].reading.whole_row for p in known if file.serial in p.rows}
    were = {p.serial: p.accepted.whole_row for p in known if p.accepted}
    changed = [serial for serial, row in now.items() if row != were.get(serial)]
    moved = past_end or not {now[p] for p in changed}.isdisjoint(map(were.get, changed))
    people = [*known, *(state.participants[serial] for serial in file.members.values())]
    erased = any(file.serial in e.shared + e.files for e in state.erasures)
    if moved and (erased or any(exclusion(state.plan, person) for person in people)):
        raise SeqmonError(
            f"Rows of {file.name} have moved, and some are left out by their number, so the wrong "
            "participants would count. Put the rows back in their places, an erased one as a "
            "row of NA."
        )
    for person in past_end:
        gone = Verdict("excluded", "The row is no longer there.", "no_rows")
        set_standing(draft, person, gone, void=True)


def _chosen(
    state: StudyState, person: Participant, file: File | None, *, whole: bool
) -> dict[int, Rows]:
    """The rows meant. If the `whole` participant is, one of several parts stands for all."""
    parts = state.plan.data.parts
    if file:
        if file.serial not in person.rows or file.problem:
            raise SeqmonError(f"{file.name} has no readable rows for {person.id}.")
        if parts == 1 or not whole:
            return {file.serial: person.rows[file.serial]}
    live = current_rows(state, person)
    if not live:
        raise SeqmonError(f"No readable file in the folder has rows for {person.id}.")
    if len(live) > parts:
        names = ", ".join(state.files[serial].name for serial in live)
        if parts > 1:
            fix = "Set a spare file aside, or accept another participant's under a new id."
            raise SeqmonError(f"{person.id} is in more than its {parts} files ({names}). {fix}")
        raise SeqmonError(f"{person.id} is in several files ({names}). Name one with --file.")
    if person.status == "included" and not person.reason:
        raise SeqmonError(f"{person.id} already counts, and nothing has changed.")
    return live


def _split(
    draft: Draft, person: Participant, take: dict[int, Rows], new_id: str, signature: Signature
) -> Participant:
    state, bare = draft.state, new_id.strip()
    label = site_label(state.files[next(iter(take))].site)
    if fold(bare).startswith(fold(label)):
        bare = bare[len(label) :]
    key = fold(label + bare)
    taken = state.participants.get(state.by_key.get(key, 0))
    full = taken and (taken.accepted or len(taken.rows) + len(take) > state.plan.data.parts)
    if not fold(bare) or state.erasure("id", key) or full or taken is person:
        raise SeqmonError(f"The id {new_id!r} is empty or taken. Choose another for --as.")
    counted = any([serial, rows.version] in person.sources for serial, rows in take.items())
    if person.accepted and (
        person.accepted == combined(state.plan, take) or (counted and state.plan.data.parts > 1)
    ):
        raise SeqmonError(f"These rows already count as {person.id}, and would count twice.")
    other = draft.participant(label + bare)
    for serial in take:
        draft.add(RowsRenamed(participant=person.serial, file=serial, to=other.serial), signature)
    return other
