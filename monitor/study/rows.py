"""Which of a participant's rows are in play, and what they amount to."""

from monitor.plan.schema import Plan
from monitor.read.problems import Problem
from monitor.score.participants import judged
from monitor.score.reading import Reading
from monitor.score.scoring import combine
from monitor.study.state import Participant, Rows, StudyState

TELLING = 4  # fewer rows than this can be alike in two participants by chance
_TELLING_ALONE = 8  # the same, where nothing else suggests that a file is a copy


def live_rows(state: StudyState, person: Participant) -> dict[int, Rows]:
    """Their rows in files that are there, readable and not passed over by a decision."""
    return {
        serial: rows
        for serial, rows in person.rows.items()
        if not rows.dismissed and (file := state.files[serial]).status == "read" and not file.aside
    }


def distinct(state: StudyState, live: dict[int, Rows]) -> dict[int, Rows]:
    """Leave out rows that are the same rows saved again, as in a second version of a sheet."""
    if len(live) < 2:
        return live
    kept: dict[int, Rows] = {}
    for serial, rows in live.items():
        members = state.files[serial].members
        if not any(
            other.reading.mark == rows.reading.mark
            and other.reading.same_result(rows.reading)
            and (
                rows.reading.rows >= _TELLING_ALONE
                or min(len(members), len(state.files[f].members)) > 2
            )
            for f, other in kept.items()
        ):
            kept[serial] = rows
    return kept


def current_rows(state: StudyState, person: Participant) -> dict[int, Rows]:
    """Their live rows, each once."""
    return distinct(state, live_rows(state, person))


def combined(plan: Plan, live: dict[int, Rows]) -> Reading:
    """The one reading that a participant's files amount to."""
    readings = [rows.reading for rows in live.values()]
    if plan.data.parts == 1:
        return readings[0]
    return combine(plan, readings)


def present_readings(state: StudyState, person: Participant) -> list[Reading]:
    """What their files say of them now or, if those are gone, what was accepted."""
    live = current_rows(state, person)
    if not live and person.accepted:
        return [person.accepted]
    return [rows.reading for rows in live.values()]


def trouble_of(state: StudyState, person: Participant) -> tuple[Problem | None, bool]:
    """Why they cannot be scored with certainty, and whether more rows might end that."""
    live, row = current_rows(state, person), person.roster
    if not 0 < len(live) <= state.plan.data.parts:
        return None, False
    reading = judged(state.plan, combined(state.plan, live), row)
    if row and row.problem and not reading.problem:
        return Problem(row.cause or "other", row.problem, key=row.key), False
    return reading.trouble, reading.unfinished
