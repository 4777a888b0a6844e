"""Why an analysis leaves out someone who counts in the study."""

from monitor.plan.schema import Plan
from monitor.score.participants import judged
from monitor.score.reading import Reading
from monitor.study.looks import observations
from monitor.study.rows import combined
from monitor.study.state import Participant


def latest_reading(plan: Plan, person: Participant) -> Reading | None:
    """Their accepted rows as last read: an earlier release noted less about the same scores."""
    accepted = person.accepted
    rows = {serial: person.rows[serial] for serial, _ in person.sources if serial in person.rows}
    if not (accepted and rows):
        return accepted
    latest = combined(plan, rows)
    same = latest.mark == accepted.mark and latest.same_result(accepted)
    return latest if same else accepted


def own_exclusion(plan: Plan, index: int, person: Participant) -> str | None:
    """Why one analysis has no data of someone who counts, in a few words. None if it has."""
    if not person.counts or observations(plan, index, [person]):
        return None
    if (reading := latest_reading(plan, person)) is None:
        return None
    reading = judged(plan, reading, person.roster)
    if reading.scores[index]:
        return "having no place in its groups"
    return reading.left_out_for(index) or "having no score"
