"""The standing of someone who has no accepted scores yet."""

from monitor.score.participants import is_finished, judged
from monitor.score.reading import Reading
from monitor.study.doubts import clash, like_excluded, too_long, too_short, twin
from monitor.study.files import duration
from monitor.study.labels import is_their_result, odd_labels
from monitor.study.moment import Moment
from monitor.study.placement import fell_short
from monitor.study.rows import combined, current_rows
from monitor.study.state import Participant, Rows, StudyState
from monitor.study.verdict import Verdict, held, waiting


def assess_new(moment: Moment, person: Participant) -> Verdict:
    """Count them once their rows are whole, settled and beyond doubt."""
    state, data = moment.state, moment.state.plan.data
    live = current_rows(state, person)
    if not live:
        return _absent(state, person)
    if len(live) > data.parts:
        return clash(state, person, list(live))
    as_read = combined(state.plan, live)
    reading = judged(state.plan, as_read, person.roster)
    # A rule that needs the roster cannot be judged until their line there is complete.
    if data.roster and not (person.roster and person.roster.ready):
        reading = as_read
    if reading.problem and (moment.settled(live) or not reading.unfinished):
        return held("unreadable", reading.problem)
    slip, labels = odd_labels(moment, person), list[str]()
    if slip and is_their_result(moment, person, slip):
        labels, slip = slip.labels, None  # they take their place, and are held in it
    if slip and reading.shortfall:
        slip.reason = f"{slip.reason} Left as it is, they are excluded. {reading.shortfall}"
    if len(live) == data.parts and not slip and moment.census.is_outsider(reading):
        return _outsider(reading)
    # Someone who was accepted while the roster kept them waiting is not asked about again.
    decided = person.as_vouched and len(live) == data.parts and not reading.problem
    return (
        (None if decided else _doubt_or_wait(moment, person, live, reading))
        or slip
        or too_short(moment, person, reading)
        or (fell_short(reading) if reading.shortfall else None)
        or Verdict("included", counts=True, take=live, reading=as_read, labels=labels)
    )


def _doubt_or_wait(
    moment: Moment, person: Participant, live: dict[int, Rows], reading: Reading
) -> Verdict | None:
    doubt = too_long(moment.state, reading) or twin(moment, person, live, reading)
    doubt = doubt or like_excluded(moment.state, person)
    return doubt or _incomplete(moment, live, reading)


def _outsider(reading: Reading) -> Verdict:
    reason = f"Not part of this study: `keep` leaves out all their rows, by {reading.outside[0]}."
    return Verdict("excluded", reason, "other_experiment")


def _incomplete(moment: Moment, live: dict[int, Rows], reading: Reading) -> Verdict | None:
    data = moment.state.plan.data
    if len(live) < data.parts:
        return waiting("parts", f"{len(live)} of {data.parts} files so far.")
    if moment.settle and reading.uncoded:
        return waiting("not_coded", "Not coded yet: their value cells are blank.")
    if moment.settled(live) or (is_finished(moment.state.plan, reading) and not reading.unfinished):
        return None
    so_far = f"{reading.rows} of {data.trials} trials so far. " if data.trials else ""
    wait = f"Waits until their rows are unchanged for {duration(moment.settle)}."
    return waiting("unfinished", so_far + wait, moment.due(live))


def _absent(state: StudyState, person: Participant) -> Verdict:
    if wanted := [serial for serial in person.rows if not state.files[serial].aside]:
        names = state.names(wanted)
        return waiting("file_away", f"Waits until {names} is in the folder and can be read.")
    if person.rows and not person.roster:
        return Verdict("excluded", "Their file is set aside.", "set_aside")
    if person.lost_from:
        return held(
            "rows_lost",
            f"Their rows disappeared from {state.names([person.lost_from])} before they counted. "
            "If that was not meant, put them back.",
        )
    if person.roster and (roster := state.plan.data.roster):
        return waiting("booked", f"Listed in {roster.file}; waits for a data file with this id.")
    return Verdict("excluded", "No file has rows for this id any more.", "no_rows")
