"""The standing of someone whose scores were accepted, when their files change."""

from monitor.score.reading import Reading
from monitor.study.doubts import clash, rows_moved, too_long
from monitor.study.placement import exclusion
from monitor.study.rows import combined, distinct, live_rows
from monitor.study.state import READER, Participant, Rows, StudyState
from monitor.study.verdict import Verdict, held

AS_BEFORE = "The earlier scores go on counting."


def assess_known(state: StudyState, person: Participant, accepted: Reading) -> Verdict:
    """Whatever happens to their files, the accepted scores count until a person decides."""
    verdict = _change(state, person, accepted) or Verdict("included")
    if person.refused and (verdict.reason or verdict.take):
        verdict = Verdict("included", f"A change was refused. {AS_BEFORE}", "refused")
    elif verdict.reason and not exclusion(state.plan, person):
        verdict.reason = f"{verdict.reason} {AS_BEFORE}"
    verdict.counts = True
    return verdict


def _change(state: StudyState, person: Participant, accepted: Reading) -> Verdict | None:
    """How their files differ from what was accepted, if they do."""
    sources = [serial for serial, _ in person.sources]
    own = {serial: person.rows[serial] for serial in sources if serial in person.rows}
    live = distinct(state, own | live_rows(state, person))
    others = [serial for serial in live if serial not in own]
    unchanged = all(f in own and own[f].version == version for f, version in person.sources)
    gone = all(state.files[serial].status == "missing" for serial in own)
    if gone and len(others) == 1 and _alike(live[others[0]].reading, accepted):
        return None  # the same rows, saved under another name
    if others and not (unchanged and len(live) <= state.plan.data.parts):
        verdict = clash(state, person, sources + others)
        verdict.status = "included"  # it is the other files that are held
        return verdict
    if len(own) < len(sources):
        reason = f"Their rows are no longer in {state.names(sources)}."
        return Verdict("included", reason, "rows_gone", alert=True)
    files = (state.files[serial] for serial in own)
    if broken := [file.serial for file in files if file.problem and file.status != "missing"]:
        return Verdict("included", f"{state.names(broken)} cannot be read now.", "file_unreadable")
    if person.former_sources and unchanged and not others:
        return None  # their other rows are in an old version of a file that is now another's
    reading = combined(state.plan, live) if live else accepted
    if reading.problem:
        return Verdict("held", reading.problem, "unreadable", alert=not reading.unfinished)
    if _alike(reading, accepted):
        return None
    grew = bool(others) or all(rows.extends == accepted.mark for rows in live.values())
    doubt = too_long(state, reading)
    if grew and not (person.looked or doubt or reading.shortfall or state.plan.data.review):
        return Verdict("included", take=live, reading=reading)
    verdict = doubt or _new_scores(state, person, live, reading, grew=grew)
    verdict.conflict = True
    return verdict


def _alike(reading: Reading, accepted: Reading) -> bool:
    return reading.same_result(accepted) and not reading.shortfall


def _new_scores(
    state: StudyState, person: Participant, live: dict[int, Rows], reading: Reading, *, grew: bool
) -> Verdict:
    names = state.names(live)
    short = f" {reading.shortfall}" if reading.shortfall else ""
    if person.reader < READER and any(rows.reinterpreted for rows in live.values()):
        reason = f"This version of seqmon reads their rows in {names} differently.{short}"
        return held("read_differently", reason)
    if reading.whole_row:
        return rows_moved(names)
    what = "Rows were added" if grew else "The scores changed"
    when = " after a look" if grew and person.looked else ""
    return held("changed", f"{what}{when} in {names}.{short}")
