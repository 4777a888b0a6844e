"""Which of a participant's rows are in play, and what they amount to."""

from monitor.plan.schema import Plan
from monitor.score.reading import Reading
from monitor.score.scoring import combine
from monitor.study.state import Participant, Rows, StudyState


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
            and same_scores(other.reading, rows.reading)
            and (rows.reading.rows >= 8 or min(len(members), len(state.files[f].members)) > 2)
            for f, other in kept.items()
        ):
            kept[serial] = rows
    return kept


def combined(plan: Plan, live: dict[int, Rows]) -> Reading:
    """The one reading that a participant's files amount to."""
    readings = [rows.reading for rows in live.values()]
    if plan.data.parts == 1:
        return readings[0]
    return combine(plan, readings)


def same_scores(a: Reading, b: Reading) -> bool:
    """Whether two readings would count alike."""
    return (a.scores, a.group, a.cell, a.whole_row) == (b.scores, b.group, b.cell, b.whole_row)
