"""A study's history in sentences that name nobody: each decision and correction is counted."""

from collections.abc import Iterator, Sequence

from monitor.keys import listed
from monitor.output.paper.prose import plan_in_past, quote
from monitor.output.phrases import count, day, size
from monitor.output.view.flow import tally
from monitor.output.view.history import Change, Entry
from monitor.output.view.write_up import WriteUp
from monitor.plan.differences import sentences
from monitor.stats.labels import format_number

# For each kind of entry: what was done, and the noun for what is counted.
_DEEDS = {
    "excluded": ("we excluded {}", "participant"),
    "roster_excluded": ("we marked {} for exclusion in the participant log", "participant"),
    "included": ("we undid the exclusion of {}", "participant"),
    "roster_included": ("we removed the exclusion of {} from the participant log", "participant"),
    "accepted": ("we accepted the data of {} as they stood", "participant"),
    "corrected": ("we corrected the data of {}", "participant"),
    "change_refused": ("we kept the earlier data of {} whose files had changed", "participant"),
    "regrouped": ("we corrected the group or cell of {}", "participant"),
    "regrouped_while_out": ("we corrected the group or cell of {} while excluded", "participant"),
    "rule_excluded": ("the plan's rules excluded {} who had counted", "participant"),
    "rows_renamed": ("we separated another person's data from those of {}", "participant"),
    "erased": ("we erased the data of {}", "participant"),
    "file_set_aside": ("we set aside {}", "data file"),
    "file_taken_back": ("we took back {} that had been set aside", "data file"),
    "unblinded": ("we unblinded the study", ""),
    "closed": ("we ended the study before its rule was met", ""),
    "record_recovered": ("we went on with a record that had lost part of its history", ""),
    "looks_lost": ("an older copy of the record came into use, so looks were lost and retaken", ""),
    "recovery_ended": ("we let looks go on, the lost decisions having been made again", ""),
    "plan_amended": ("we amended the plan", ""),
    "study_resumed": ("we resumed testing as an extension, which leaves that stop standing", ""),
}
# A ruling's deed depends on its verdict.
_RULINGS: dict[object, tuple[str, str]] = {
    "data": ("we made {} that doubtful rows were data", "ruling"),
    "not data": ("we made {} that doubtful rows were not data", "ruling"),
    "not ruled on": ("we withdrew {} on doubtful rows", "ruling"),
}
_OTHER = ("we made {} about the monitoring", "further decision")
_NO_DEPARTURE = ("plan_locked", "stopped", "stop_undercut", "stop_upheld")
_MOST_CHANGES = 4


def departures(write_up: WriteUp) -> Iterator[str]:
    """A passage for each change of plan, and for each kind of decision at each stage."""
    groups: dict[tuple[object, ...], list[Entry]] = {}
    for entry in _without_repeats(write_up.history):
        if entry.kind not in _NO_DEPARTURE:
            words, noun = _wording(entry)
            alone = 0 if noun else entry.seq
            stops = sum(stop.at <= entry.at for stop in write_up.view.stops)
            after = entry.after_stop and stops
            stage = entry.look is None, entry.incomplete, after, entry.evidence_seen
            groups.setdefault((entry.kind, words, alone, *stage), []).append(entry)
    for entries in groups.values():
        first = entries[0]
        passage = f"{_dates(entries)}, {timing(entries, write_up.view.unit)}, {_deed(entries)}."
        if first.kind in ("plan_amended", "study_resumed"):
            passage += f" {_plan_changes(write_up, first)}"
        elif first.kind == "record_recovered" and any("stopped" in x for x in first.edits):
            passage += " The lost part included a stop."
        yield passage
    if write_up.view.plan.edited:
        yield "The study file held a further edit of the plan, which had not been applied."


def timing(entries: Sequence[Entry], unit: str) -> str:
    """How far the study was and what could be known, which decide what can have been biased."""
    first, last = entries[0], entries[-1]
    fewest, most = min(e.counted for e in entries), max(e.counted for e in entries)
    if first.incomplete and first.look is None:
        return "at a stage that the record can no longer tell"
    if not most and not first.evidence_seen and first.look is None:
        return "before any participant counted"
    if first.after_stop:
        stage = "after the stop"
    elif first.look is None:
        stage = "before the first look"
    elif first.look == last.look:
        stage = f"after the look at {size(first.look, unit)}"
    else:
        stage = f"after looks from {size(first.look, unit)} to {last.look}"
    counted = count(most, "participant")
    if fewest < most:
        counted = f"{count(fewest)} to {counted}" if fewest else f"up to {counted}"
    if first.incomplete and not first.evidence_seen:
        return f"{stage}, with {counted} counted"
    known = "could be seen" if first.evidence_seen else "was hidden"
    return f"{stage}, with {counted} counted and when the evidence {known}"


def change_in_words(change: Change) -> str:
    """What became what, or just that it changed where the values are withheld."""
    before, after = (
        format_number(value) if isinstance(value, float) else value
        for value in (change.before, change.after)
    )
    if before is None:
        return f"{change.what}: {'changed' if after is None else after}"
    return f"{change.what} from {before} to {after or 'none'}"


def _without_repeats(history: Sequence[Entry]) -> list[Entry]:
    """To give rows a new id is also to accept them under it, but that is one decision."""
    new_ids = {(e.at, c.after) for e in history if e.kind == "rows_renamed" for c in e.changes}
    return [e for e in history if e.kind != "accepted" or (e.at, e.participant) not in new_ids]


def _wording(entry: Entry) -> tuple[str, str]:
    if entry.kind == "ruled":
        return _RULINGS[entry.changes[0].after]
    if entry.kind == "standing_changed":
        (change,), edited = entry.changes, " and ".join(entry.edits)
        moved = f"from being {change.before} to being {change.after}"
        return f"{edited} took {{}} {moved}", "participant"
    return _DEEDS.get(entry.kind, _OTHER)


def _dates(entries: Sequence[Entry]) -> str:
    first, last = day(entries[0].at), day(entries[-1].at)
    return f"On {first}" if first == last else f"Between {first} and {last}"


def _deed(entries: Sequence[Entry]) -> str:
    words, noun = _wording(entries[0])
    subjects = len({entry.participant or entry.file or entry.seq for entry in entries})
    text = words.replace("{}", count(subjects, noun), 1)  # a rule's name may hold braces
    if subjects < len(entries):
        text += f", {count(len(entries), 'time')} in all"
    reasons = tally(entry.reason for entry in entries if entry.reason)
    notes = [quote(why) + (f", n = {n}" if len(entries) > 1 else "") for n, why in reasons]
    scores = [c for entry in entries for c in entry.changes if c.is_score and c.before is not None]
    if 0 < len(scores) <= _MOST_CHANGES:
        text += f", changing {listed([f'a {change_in_words(change)}' for change in scores])}"
    return f"{text} ({'; '.join(notes)})" if notes else text


def _plan_changes(write_up: WriteUp, entry: Entry) -> str:
    """The sentences in which the two plans' descriptions differ, so that no key is named."""
    old, new = (
        plan_in_past(version.plan, write_up.file.names)
        for version in write_up.plans[entry.plan - 2 : entry.plan]
    )
    before, after = ([x for text in plan for x in sentences(text)] for plan in (old, new))
    passages = [
        f"{lead}, {'; '.join(clauses)}."
        for lead, these, those in (("Until then", before, after), ("From then on", after, before))
        if (clauses := [x[0].lower() + x[1:] for x in these if x not in those])
    ]
    if passages and set(after) <= set(before):
        passages.append("That no longer applied.")
    if old[0] == new[0] and any(edit.startswith("data.") for edit in entry.edits):
        passages.append("We changed which files or ids were read, or how.")
    if not passages:
        return "Its rules were not changed." if not entry.edits else "The change was technical."
    return " ".join(passages)
