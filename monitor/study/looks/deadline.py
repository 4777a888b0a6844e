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
_UNIX_EPOCH = (date(1970, 1, 1) - _SPREADSHEET_EPOCH).days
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
    answers = _dated_in_time(person, reading, passed)
    if len(answers) == 1:
        return answers.pop()
    return False if passed.watched and not answers else (person.in_time or None)


def _dated_in_time(
    person: Participant, reading: Reading | None, passed: DeadlinePassed
) -> set[bool]:
    """What the order column can mean: nothing, one answer or both.

    A time of day that was written with a zone is stored in UTC, and one without as it stood. The
    two cannot be told apart any more, so both readings are given.
    """
    next_day = (date.fromisoformat(passed.day) - _SPREADSHEET_EPOCH).days + 1
    for value in (person.roster and person.roster.order) or (reading and reading.order) or []:
        if abs(value - next_day) < _PLAUSIBLE:
            in_utc = (value - _UNIX_EPOCH) * _DAY < passed.midnight
            return {value < next_day, in_utc} if value % 1 else {value < next_day}
        for seconds in (value, value / 1000):  # a timestamp, in seconds or milliseconds
            if abs(seconds - passed.midnight) < _PLAUSIBLE * _DAY:
                return {seconds < passed.midnight}
    return set()


def doubt(state: StudyState, person: Participant, reading: Reading) -> str | None:
    """Why someone who would count must be held instead. After the stop they are simply overrun."""
    passed = state.deadline_passed
    if passed is None or state.stopped or in_time(state, person, reading) is not None:
        return None
    why = "seqmon was not watching at midnight"
    if _dated_in_time(person, reading, passed):
        why = "their time of testing is before or after midnight depending on its time zone"
    return (
        f"Their data were first seen after the deadline, {passed.day}, and {why}. Accept them if "
        "they were tested in time; if not, exclude them."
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
