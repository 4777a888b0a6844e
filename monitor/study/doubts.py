"""Signs that an id was used twice, or that one participant has two ids."""

from monitor.score.reading import Reading
from monitor.study.files import command
from monitor.study.placement import exclusion
from monitor.study.rows import live_rows
from monitor.study.state import Participant, Rows, Status
from monitor.study.verdict import Moment, Verdict


def clash(moment: Moment, person: Participant, files: list[int], *, counts: bool) -> Verdict:
    """The verdict on an id that is in more files than the plan expects."""
    reason = f"The id {person.id} is in different files: {moment.state.names(files)}. "
    if moment.state.plan.data.parts > 1:
        reason += ("The earlier scores go on counting. " if counts else "") + spare_part(person)
    else:
        reason += ("The first goes on counting. " if counts else "") + (
            f"Choose one with {accept_line(person, '--file', 'PATH')}; if it is another "
            "participant, add `--as NEW_ID`."
        )
    held = files[len(person.sources) :] if counts else files
    status: Status = "included" if counts else "held"
    return Verdict(status, reason, counts, alert=True, conflict=True, clashes=held)


def too_long(moment: Moment, person: Participant, reading: Reading) -> str | None:
    """Why these may be the rows of two participants."""
    trials = moment.state.plan.data.trials
    if not trials or reading.rows < 2 * trials:
        return None
    return (
        f"There are at least twice as many rows as one participant's {trials}, so the id may "
        f"have been reused. Give each their own id in the file, or run {accept_line(person)}."
    )


def twin(
    moment: Moment, person: Participant, live: dict[int, Rows], reading: Reading
) -> str | None:
    """Why this may be someone who is counted already under another id."""
    state = moment.state
    either = (
        f"If this is another participant, run {accept_line(person)}; else {exclude_line(person)}."
    )
    for serial in live:
        file = state.files[serial]
        if reading.whole_row and _is_shifted(moment, serial):
            return rows_changed(file.name)
        if state.erasure("content", file.sha256 or ""):
            return (
                f"{file.name} has the same content as the file of an erased participant. If "
                f"it is theirs, erase {person.id} too; if not, run {accept_line(person)}."
            )
        first = state.files[state.by_digest.get(file.sha256 or "", [serial])[0]]
        by_path = not state.plan.data.participant.column or first.site != file.site
        if by_path and first is not file and first.members and reading.rows:
            renamed = first.status == "missing"
            hint = " If it was renamed to leave it out, exclude both ids." if renamed else ""
            return f"{file.name} has the same content as {first.name}. {either}{hint}"
    other = state.participants.get(state.orphans.get(reading.mark, 0))
    # A few rows can be alike by chance, so then only an edit of the same sheet is suspect.
    if other and other.counts and not live_rows(state, other):
        same_sheet = any(serial in live for serial, _ in other.sources)
        if same_sheet or reading.rows >= 4:
            return (
                f"These are the rows that {other.id} had. If the id was corrected, run "
                f"{exclude_line(other)}. If they are two participants, run {accept_line(person)}."
            )
    return None


def _is_shifted(moment: Moment, serial: int) -> bool:
    if serial not in moment.shifted:
        people = (moment.state.participants[p] for p in moment.state.files[serial].members.values())
        moment.shifted[serial] = any(
            p.accepted and p.accepted.whole_row != p.rows[serial].reading.whole_row
            for p in people
            if not exclusion(moment.state.plan, p)
        )
    return moment.shifted[serial]


def spare_part(person: Participant) -> str:
    """What to do when an id has more files than `parts`."""
    return (
        f"Set a spare file aside with {command('exclude', '--file', 'PATH')}; for each file of "
        f"another participant, run {accept_line(person, '--file', 'PATH', '--as', 'NEW_ID')}."
    )


def rows_changed(name: str) -> str:
    """What to do when rows that are known by their number have moved."""
    return (
        f"Earlier rows of {name} were changed, moved or deleted, and rows are the only ids. Put "
        f"them back, or run {command('accept', '--file', name)}."
    )


def accept_line(person: Participant, *more: str) -> str:
    """The command that accepts them."""
    return command("accept", person.id, *more)


def exclude_line(person: Participant) -> str:
    """The command that excludes them."""
    return command("exclude", person.id)
