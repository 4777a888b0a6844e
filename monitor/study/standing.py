"""Whether a participant counts, waits, is held or is excluded, and why. Emits nothing."""

from monitor.score.near_misses import skeleton
from monitor.study.corrections import assess_known
from monitor.study.doubts import exclude_line
from monitor.study.newcomers import assess_new
from monitor.study.placement import exclusion, placed
from monitor.study.placement import match as match
from monitor.study.state import Participant, Rows
from monitor.study.verdict import Moment, Verdict

_UNLISTED = 7 * 86400.0  # long enough to check a video, after which a line was probably forgotten


def assess(moment: Moment, person: Participant) -> Verdict:
    """The standing that `person` should have."""
    plan = moment.state.plan
    verdict = (
        assess_known(moment, person, person.accepted)
        if person.accepted
        else assess_new(moment, person)
    )
    if excluded := exclusion(plan, person):
        reason = f"{excluded}. {verdict.reason}" if verdict.conflict else excluded
        kept = Verdict("excluded", reason, alert=verdict.conflict, clashes=verdict.clashes)
        kept.group, kept.cell = person.group, person.cell
        return kept
    reading = verdict.reading or person.accepted
    if verdict.take and plan.data.roster and not (person.roster or person.counts):
        return _unlisted(moment, person, verdict.take, plan.data.roster.file)
    return placed(plan, person, reading, verdict) if reading else verdict


def _unlisted(moment: Moment, person: Participant, live: dict[int, Rows], roster: str) -> Verdict:
    if other := moment.expected.get(skeleton(person.id)):
        reason = (
            f"{roster} has {other}, but no {person.id}. If they are the same, correct the id "
            f"there or in {moment.state.names(list(live))}; if not, add a line."
        )
        return Verdict("held", reason, alert=True)
    due = max(rows.since for rows in live.values()) + _UNLISTED
    if moment.now < due:
        return Verdict("waiting", f"Waits until listed in {roster}.", due=due)
    reason = f"Still waits until listed in {roster}. Add a line, or run {exclude_line(person)}."
    return Verdict("waiting", reason, alert=True)
