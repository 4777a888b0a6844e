"""Whether a participant counts, waits, is held or is excluded, and why. Emits nothing."""

from monitor.score.near_misses import skeleton
from monitor.score.participants import judged
from monitor.score.reading import Reading
from monitor.study.corrections import AS_BEFORE, assess_known
from monitor.study.doubts import too_short
from monitor.study.files import duration
from monitor.study.labels import is_their_result, odd_labels
from monitor.study.looks import deadline
from monitor.study.moment import Moment
from monitor.study.newcomers import assess_new
from monitor.study.placement import exclusion, placed
from monitor.study.rows import live_rows
from monitor.study.state import READER, Participant, Rows
from monitor.study.verdict import Verdict, held, waiting

_UNLISTED = 7 * 86400.0  # long enough to check a video, after which a line was probably forgotten


def assess(moment: Moment, person: Participant) -> Verdict:
    """The standing that `person` should have."""
    state = moment.state
    if person.accepted:
        verdict = assess_known(state, person, person.accepted)
    else:
        verdict = assess_new(moment, person)
    if excluded := exclusion(state.plan, person):
        return _left_out(person, excluded, verdict)
    reading = verdict.reading or person.accepted
    if reading is None:
        return verdict
    if person.accepted:
        if doubt := _second_thoughts(moment, person, verdict, reading):
            return doubt
        placing = placed(state.plan, person, reading, verdict)
        if placing.status == "excluded" and verdict.conflict:
            # The accepted rows fail a rule, which the new ones may meet.
            verdict.status, verdict.counts = "held", False
            verdict.reason = (verdict.reason or "").replace(AS_BEFORE, placing.reason or "")
            return verdict
        return placing
    assert verdict.take
    verdict = _roster_wait(moment, person, verdict.take) or placed(
        state.plan, person, reading, verdict
    )
    if not verdict.take:
        return verdict
    return _last_wait(moment, person, reading) or verdict


def _second_thoughts(
    moment: Moment, person: Participant, verdict: Verdict, reading: Reading
) -> Verdict | None:
    """Hold someone who was accepted when there was nobody to compare them with.

    If a look has used their scores, an earlier release accepted them, their file is gone or the
    doubt is about their result, they go on counting and the next look waits. If not, they are a
    newcomer again, and the rest go on.
    """
    if verdict.reason:
        return None
    established = person.looked or person.reader < READER or not live_rows(moment.state, person)
    doubt = odd_labels(moment, person)
    established |= is_their_result(moment, person, doubt)
    if not (doubt or established):
        doubt = too_short(moment, person, judged(moment.state.plan, reading, person.roster))
    if doubt:
        doubt.counts, doubt.group, doubt.cell = established, person.group, person.cell
        doubt.void = not established
    return doubt


def _last_wait(moment: Moment, person: Participant, reading: Reading) -> Verdict | None:
    """What keeps someone from counting although nothing is wrong with their data."""
    if doubt := deadline.doubt(moment.state, person, reading):
        return held("after_deadline", doubt)
    if moment.state.plan.data.review and not person.as_vouched:
        return Verdict("waiting", "Finished, and waits to be signed off.", "sign_off", alert=True)
    if moment.plan_doubted:
        reason = "Waits because most other files are held: counting them would lock the plan."
        return waiting("plan_doubted", reason)
    return None


def _left_out(person: Participant, excluded: Verdict, otherwise: Verdict) -> Verdict:
    """Other data under an excluded id may be a new participant's, so they are still announced."""
    excluded.group, excluded.cell = person.group, person.cell
    if otherwise.conflict and not person.refused:
        excluded.reason = f"{excluded.reason}. {otherwise.reason}"
        excluded.alert, excluded.conflict, excluded.clashes = True, True, otherwise.clashes
    return excluded


def _roster_wait(moment: Moment, person: Participant, live: dict[int, Rows]) -> Verdict | None:
    """Why someone with finished rows still waits for the roster."""
    roster = moment.state.plan.data.roster
    if roster is None:
        return None
    came = max(rows.since for rows in live.values())
    if person.roster is None:
        if other := moment.expected.get(skeleton(person.id)):
            return held(
                "never_listed",
                f"{roster.file} has {other}, but no {person.id}. If they are the same, correct the "
                f"id there or in {moment.state.names(live)}; if not, add a line.",
            )
        if moment.now < came + _UNLISTED:
            reason = f"Waits until listed in {roster.file}."
            if not moment.anyone_listed:
                reason += " Nobody is listed yet: is that file in the data folder?"
            return waiting("unlisted", reason, came + _UNLISTED)
        reason = f"Still waits until listed in {roster.file}. Add a line."
        return Verdict("waiting", reason, "never_listed", alert=True)
    booked = roster.exclude and not (roster.ready or person.as_vouched) and person.listed < came
    if booked and moment.settle and moment.now < moment.due(live):
        return waiting(
            "roster_word",
            f"Was listed before being tested, so waits until their line in {roster.file} is next "
            f"changed, or for {duration(moment.settle)}.",
            moment.due(live),
        )
    return None
