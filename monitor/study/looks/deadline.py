"""The last day of testing: its reminder, its passing, and who came in time."""

from datetime import date

from monitor.plan.stopping import testing_ends
from monitor.score.reading import Reading
from monitor.study.draft import Draft
from monitor.study.events.looks import DeadlineNear, DeadlinePassed
from monitor.study.state import File, Participant, StudyState

_DAY = 86400.0
_REMINDER = 7 * _DAY
_SPREADSHEET_EPOCH = date(1899, 12, 30)  # from which an order column's dates are counted, in days
_PLAUSIBLE = 5 * 365  # days from the deadline; further off, a number is not a date of testing


def next_due(state: StudyState) -> float | None:
    """When the reminder or the deadline is next to be announced."""
    ends = testing_ends(state.plan.stopping) if state.plans else None
    if ends is None or state.stopped or state.deadline_passed:
        return None
    return ends if state.reminded_of == str(state.plan.stopping.deadline) else ends - _REMINDER


def notice(draft: Draft, *, watched: bool) -> None:
    """Announce the reminder or the deadline, if its time has come."""
    due, stopping = next_due(draft.state), draft.state.plan.stopping
    ends, day = testing_ends(stopping), str(stopping.deadline)
    if due is None or ends is None or draft.at < due:
        return
    if draft.at < ends:
        draft.add(DeadlineNear(day=day))
    else:
        draft.add(DeadlinePassed(day=day, midnight=ends, watched=watched))


def in_time(state: StudyState, person: Participant, reading: Reading | None) -> bool | None:
    """Whether they were tested by the deadline. None if only a person can say."""
    passed = state.deadline_passed
    if passed is None or person.first_seen is None or person.first_seen < passed.midnight:
        return True
    order = (person.roster and person.roster.order) or (reading and reading.order) or []
    if (dated := _dated_in_time(order, passed)) is not None:
        return dated
    return False if passed.watched else (person.in_time or None)


def _dated_in_time(order: list[float], passed: DeadlinePassed) -> bool | None:
    """What a date in the order column says, or a timestamp in seconds or milliseconds."""
    next_day = (date.fromisoformat(passed.day) - _SPREADSHEET_EPOCH).days + 1
    for value in order:
        stamps = ((value / per_second - passed.midnight) / _DAY for per_second in (1, 1000))
        for days_after in (value - next_day, *stamps):
            if abs(days_after) < _PLAUSIBLE:
                return days_after < 0
    return None


def doubt(state: StudyState, person: Participant, reading: Reading) -> str | None:
    """Why someone who would count must be held instead. After the stop they are simply overrun."""
    passed = state.deadline_passed
    if passed is None or state.stopped or in_time(state, person, reading) is not None:
        return None
    return (
        f"Their data were first seen after the deadline, {passed.day}, and seqmon was not watching "
        "at midnight. Accept them if they were tested in time; if not, exclude them."
    )


def unsettled(state: StudyState) -> tuple[list[Participant], list[File]]:
    """Those who may have come in time, and neither count nor are excluded yet."""
    people = [
        person
        for person in state.participants.values()
        if person.status in ("waiting", "held")
        and not person.counts
        and any(in_time(state, person, rows.reading) is not False for rows in person.rows.values())
    ]
    passed = state.deadline_passed
    files = [
        file
        for file in state.files.values()
        if file.status in ("waiting", "held")
        and not (file.aside or file.erased)
        and not (passed and passed.watched and file.since >= passed.midnight)
    ]
    return people, files
