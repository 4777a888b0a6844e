"""The standing of someone who has no accepted scores yet."""

from monitor.study.doubts import accept_line, clash, exclude_line, too_long, twin
from monitor.study.files import duration
from monitor.study.rows import combined, distinct, live_rows
from monitor.study.state import Participant
from monitor.study.verdict import Moment, Verdict


def assess_new(moment: Moment, person: Participant) -> Verdict:
    """Count them once their rows are whole, settled and beyond doubt."""
    state, data = moment.state, moment.state.plan.data
    live = distinct(state, live_rows(state, person))
    if not live:
        return _absent(moment, person)
    if len(live) > data.parts:
        return clash(moment, person, list(live), counts=False)
    reading = combined(state.plan, live)
    due = max(rows.since for rows in live.values()) + moment.settle
    settled = (not moment.settle or moment.now >= due) and moment.busy.isdisjoint(live)
    if reading.problem and (settled or not reading.unfinished):
        return Verdict("held", reading.problem, alert=True)
    if doubt := too_long(moment, person, reading) or twin(moment, person, live, reading):
        return Verdict("held", doubt, alert=True)
    hurry = f"To count them now, run {accept_line(person)}."
    if len(live) < data.parts:
        return Verdict("waiting", f"{len(live)} of {data.parts} files so far. {hurry}")
    complete = data.trials and reading.rows >= data.trials and not reading.problem
    if not complete and not settled:
        so_far = f"{reading.rows} of {data.trials} rows so far. " if data.trials else ""
        wait = f"Counts once their rows are unchanged for {duration(moment.settle)}."
        return Verdict("waiting", f"{so_far}{wait} {hurry}", due=due)
    if reading.shortfall:
        # A blank line or template is someone who is only booked.
        return Verdict("excluded", reading.shortfall, alert=reading.rows > 0)
    return Verdict("included", counts=True, take=live, reading=reading)


def _absent(moment: Moment, person: Participant) -> Verdict:
    if wanted := [serial for serial in person.rows if not moment.state.files[serial].aside]:
        reason = (
            f"Waits until {moment.state.names(wanted)} is in the folder and can be read. If it "
            f"was a test run, run {exclude_line(person)}."
        )
        return Verdict("waiting", reason)
    if person.rows and not person.roster:
        return Verdict("excluded", "Their file is set aside.")
    if person.lost_from:
        reason = (
            f"Their rows disappeared from {moment.state.names([person.lost_from])} before they "
            f"counted. Put them back, or run {exclude_line(person)}."
        )
        return Verdict("held", reason, alert=True)
    if person.roster:
        return Verdict("waiting", "On the roster; waits for a data file with this id.")
    return Verdict("excluded", "No file has rows for this id any more.")
