"""The standing of someone whose scores were accepted, when their files change."""

from monitor.score.reading import Reading
from monitor.study.doubts import accept_line, clash, exclude_line, rows_changed, too_long
from monitor.study.rows import combined, distinct, live_rows, same_scores
from monitor.study.state import Participant
from monitor.study.verdict import Moment, Verdict


def assess_known(moment: Moment, person: Participant, accepted: Reading) -> Verdict:
    """Whatever happens to their files, the accepted scores go on counting."""
    state, plan = moment.state, moment.state.plan
    own = {f: person.rows[f] for f, _ in person.sources if f in person.rows}
    live = distinct(state, own | live_rows(state, person))
    others = [serial for serial in live if serial not in own]
    unchanged = all(f in own and own[f].version == version for f, version in person.sources)
    if others and not own and len(live) == 1 and same_scores(live[others[0]].reading, accepted):
        return Verdict("included", counts=True)
    if others and not (unchanged and len(live) <= plan.data.parts):
        return clash(moment, person, [f for f, _ in person.sources] + others, counts=True)
    if len(own) < len(person.sources):
        reason = (
            f"Their rows are no longer in {state.names([f for f, _ in person.sources])}, but "
            f"still count. If they should not, run {exclude_line(person)}."
        )
        return Verdict("included", reason, counts=True, alert=True)
    reading = combined(plan, live) if live else accepted
    grew = bool(others) or all(rows.extends == accepted.mark for rows in live.values())
    if reading.problem:
        reason = f"{reading.problem} The earlier scores go on counting."
        return Verdict("held", reason, counts=True, alert=not reading.unfinished)
    if same_scores(reading, accepted):
        return Verdict("included", counts=True)
    doubt = too_long(moment, person, reading)
    if grew and not (person.looked or doubt or reading.shortfall):
        return Verdict("included", counts=True, take=live, reading=reading)
    if reading.whole_row:
        doubt = rows_changed(state.names(live))
    what = "Rows were added after a look" if grew and person.looked else "The scores changed"
    doubt = doubt or (
        f"{what} in {state.names(live)}. If this is a correction, run {accept_line(person)}; "
        "if it is another participant, add `--as NEW_ID`."
    )
    reason = f"{doubt} The earlier scores go on counting."
    return Verdict("held", reason, counts=True, alert=True, conflict=True)
