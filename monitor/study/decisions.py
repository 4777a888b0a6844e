"""Decisions by people. A refusal gives the reason, and its transaction is not committed."""

from difflib import get_close_matches
from typing import Any

from monitor.errors import SeqmonError
from monitor.score.near_misses import alike
from monitor.study.draft import Draft
from monitor.study.files import site_label
from monitor.study.looks import reached
from monitor.study.review import admit, set_standing
from monitor.study.standing import (
    Verdict,
    combined,
    distinct,
    exclusion,
    live_rows,
    placed,
    spare_part,
)
from monitor.study.state import File, Participant, Rows, StudyState
from monitor.text import fold

Signature = dict[str, Any]  # by, reason


def find(state: StudyState, id: str) -> Participant:
    """The participant with this id."""
    if fold(id) in state.by_key:
        return state.participants[state.by_key[fold(id)]]
    near = [key for key in state.by_key if alike(key, id)]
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


def exclude(draft: Draft, person: Participant, signature: Signature) -> None:
    """Leave a participant out from now on."""
    if person.exclusion:
        raise SeqmonError(f"{person.id} is already excluded: {person.exclusion}")
    draft.emit("excluded", {"p": person.serial}, signature)


def include(draft: Draft, person: Participant, signature: Signature) -> None:
    """Undo an `exclude`."""
    if person.exclusion:
        draft.emit("included", {"p": person.serial}, signature)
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
        if aside and person.counts and any(f == file.serial for f, _ in person.sources):
            raise SeqmonError(f"{person.id} counts from {file.name}. Exclude the id instead.")
    draft.emit("file_set_aside", {"f": file.serial, "aside": aside}, signature)


def accept(
    draft: Draft, person: Participant, file: File | None, new_id: str | None, signature: Signature
) -> Participant:
    """Count a participant's rows as they are now. Returns who they count as."""
    state, plan = draft.state, draft.state.plan
    take = _chosen(state, person, file, whole=new_id is None)
    named = person.id
    if new_id is not None:
        person = _split(draft, person, take, new_id, signature)
        take = live_rows(state, person) | take
        if len(take) < plan.data.parts:  # they wait for their other files, like anyone else
            draft.emit("accepted", {"p": person.serial}, signature)
            return person
    elif reason := exclusion(plan, person):
        raise SeqmonError(f"{person.id} is excluded ({reason}), so there is nothing to accept.")
    reading = combined(plan, take)
    if reading.problem or reading.shortfall:
        raise SeqmonError(f"{named} cannot be counted. {reading.problem or reading.shortfall}")
    verdict = placed(
        plan, person, reading, Verdict("included", counts=True, take=take, reading=reading)
    )
    if not verdict.take and new_id is None:
        raise SeqmonError(f"{person.id} cannot be counted yet. {verdict.reason}")
    draft.emit("accepted", {"p": person.serial}, signature)
    for serial, rows in live_rows(state, person).items():
        if serial not in take and plan.data.parts == 1:
            body = {"p": person.serial, "f": serial}
            draft.emit("rows_dismissed", body, {"mark": rows.reading.mark})
    if verdict.take and not exclusion(plan, person):
        admit(draft, person, verdict)
    return person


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
    known = [p for p in state.order if any(serial == file.serial for serial, _ in p.sources)]
    past_end = [p for p in known if file.serial not in p.rows]
    now = {p.serial: p.rows[file.serial].reading.whole_row for p in known if file.serial in p.rows}
    were = {p.serial: p.accepted.whole_row for p in known if p.accepted}
    changed = [serial for serial, row in now.items() if row != were.get(serial)]
    moved = past_end or not {now[p] for p in changed}.isdisjoint(map(were.get, changed))
    people = [*known, *(state.participants[serial] for serial in file.members.values())]
    erased = any(file.serial in e.body["shared"] + e.body["files"] for e in state.erasures)
    if moved and (erased or any(exclusion(state.plan, person) for person in people)):
        raise SeqmonError(
            f"Rows of {file.name} have moved, and some are left out by their number, so the wrong "
            "participants would count. Put the rows back in their places, an erased one as a "
            "row of NA."
        )
    for person in past_end:
        set_standing(draft, person, Verdict("excluded", "The row is no longer there."), void=True)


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
    live = distinct(state, live_rows(state, person))
    if not live:
        raise SeqmonError(f"No readable file in the folder has rows for {person.id}.")
    if len(live) > parts:
        names = ", ".join(state.files[serial].name for serial in live)
        if parts > 1:
            fix = spare_part(person)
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
    if not fold(bare) or state.erasure("id_digest", key) or full or taken is person:
        raise SeqmonError(f"The id {new_id!r} is empty or taken. Choose another for --as.")
    counted = any([serial, rows.version] in person.sources for serial, rows in take.items())
    if person.accepted and (
        person.accepted == combined(state.plan, take) or (counted and state.plan.data.parts > 1)
    ):
        raise SeqmonError(f"These rows already count as {person.id}, and would count twice.")
    other = draft.participant(label + bare)
    for serial in take:
        draft.emit("rows_renamed", {"p": person.serial, "f": serial, "to": other.serial}, signature)
    return other


def register(draft: Draft, signature: Signature) -> None:
    """Lock the plan before any participant does."""
    if draft.state.locked is not None:
        raise SeqmonError("The plan is already locked. To change it, use `seqmon amend`.")
    draft.emit("plan_locked", {"sha256": draft.state.plans[-1].sha256}, signature)


def close(draft: Draft, signature: Signature) -> None:
    """End the study short of its rule."""
    if draft.state.stopped:
        raise SeqmonError("The study has already stopped.")
    if draft.state.locked is None:
        register(draft, signature)
    body = {"outcome": "closed", "n": reached(draft.state), "backlog": False}
    draft.emit("stopped", body, signature)


def unblind(draft: Draft, signature: Signature) -> None:
    """Show the evidence before the stop."""
    if not draft.state.blind:
        raise SeqmonError("The study is not blind, so there is nothing to unblind.")
    draft.emit("unblinded", {}, signature)
