"""Signs that rows are not one whole participant's, or that one participant has two ids."""

from monitor.score.near_misses import alike
from monitor.score.reading import Reading
from monitor.study.moment import Moment
from monitor.study.rows import TELLING, live_rows
from monitor.study.state import Participant, Rows, StudyState
from monitor.study.verdict import Verdict, held
from monitor.text import fold


def clash(state: StudyState, person: Participant, files: list[int]) -> Verdict:
    """The verdict on an id that is in more files than the plan expects."""
    verdict = held("clash", f"The id {person.id} is in different files: {state.names(files)}.")
    verdict.conflict, verdict.clashes = True, files[len(person.sources) :]
    return verdict


def too_long(state: StudyState, reading: Reading) -> Verdict | None:
    """Hold what may be the rows of two participants."""
    trials = state.plan.data.trials
    if not trials or reading.rows < 2 * trials:
        return None
    return held(
        "too_long",
        f"There are at least twice as many trials as one participant's {trials}, so the id may "
        "have been reused. If it was, give each their own id in the file.",
    )


def too_short(moment: Moment, person: Participant, reading: Reading) -> Verdict | None:
    """Hold someone who seems to have left early, unless the plan says how few trials will do."""
    data = moment.state.plan.data
    if not moment.settle or person.vouched or data.min_trials > 1:
        return None
    if data.finished:
        short = not reading.finished
        found = "Their rows do not meet `data.finished`"
    elif data.trials:
        short = 10 * reading.rows < 9 * data.trials
        found = f"They have only {reading.rows} of {data.trials} trials"
    else:
        # Where trials are summed, each row is an event, and their number is the result.
        usual = None if data.summary == "sum" else moment.census.usual_trials(person, reading.rows)
        short = usual is not None and reading.rows < usual / 2
        found = f"They have under half as many trials as most others ({reading.rows})"
    if not short:
        return None
    return held("too_short", f"{found}, so they may have left early or not be fully coded.")


def twin(
    moment: Moment, person: Participant, live: dict[int, Rows], reading: Reading
) -> Verdict | None:
    """Hold what may be someone who is counted already under another id."""
    state = moment.state
    for serial in live:
        file = state.files[serial]
        if reading.whole_row and moment.rows_moved(serial):
            return rows_moved(file.name)
        if state.erasure("content", file.sha256 or ""):
            return held(
                "erased_content",
                f"{file.name} has the same content as the file of an erased participant. If it is "
                f"theirs, {person.id} must be erased too.",
            )
        first = state.files[next(iter(state.by_digest.get(file.sha256 or "", [serial])))]
        by_path = not state.plan.data.participant.column or first.site != file.site
        if by_path and first is not file and first.members and reading.rows:
            reason = f"{file.name} has the same content as {first.name}."
            if first.status == "missing":
                reason += " If it was renamed to leave it out, exclude both ids."
            return held("same_content", reason)
    if other := former_owner(state, live, reading):
        return held("id_corrected", f"These are the rows that {other.id} had, who still counts.")
    return None


def like_excluded(state: StudyState, person: Participant) -> Verdict | None:
    """Hold S04 if the plan excludes S4, whom the study does not have."""
    site, slash, _ = person.id.rpartition("/")
    for excluded in state.plan.data.exclude:
        meant = excluded if "/" in excluded else site + slash + excluded
        if (
            not set("*?[") & set(meant)
            and alike(meant, person.id)
            and fold(meant) not in state.by_key
        ):
            reason = f"The plan excludes {excluded}, which may be meant for {person.id}."
            return held("like_excluded", reason)
    return None


def former_owner(state: StudyState, live: dict[int, Rows], reading: Reading) -> Participant | None:
    """Who counts with these very rows, and no longer has any."""
    other = state.participants.get(state.orphans.get(reading.mark, 0))
    if not other or not other.counts or live_rows(state, other):
        return None
    # A few rows can be alike by chance, so then only an edit of the same sheet is suspect.
    same_sheet = any(serial in live for serial, _ in other.sources)
    return other if same_sheet or reading.rows >= TELLING else None


def rows_moved(name: str) -> Verdict:
    """Hold rows that are known by their number, when they have changed places."""
    return held(
        "rows_moved",
        f"Earlier rows of {name} were changed, moved or deleted, and rows are the only ids. If "
        "that was not meant, put them back.",
    )
