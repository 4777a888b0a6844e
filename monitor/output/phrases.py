"""Phrases that the terminal, the messages, the page and the report share. All come from views."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date, datetime

from monitor.output.view.values import OriginalView, Recheck, Shortage, StopView, Stratum, StudyView
from monitor.stats.labels import format_bf, label
from monitor.text import first_few

# Control characters, lone surrogates, and marks that reverse the direction of writing.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_SMALL = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def printable(text: str) -> str:
    """`text` on one line, with nothing in it that a terminal would obey."""
    return _UNPRINTABLE.sub(lambda m: " " if m[0] in "\t\r\n" else ascii(m[0])[1:-1], text)


def clip(text: str, length: int) -> str:
    """At most `length` characters."""
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def plural(count: int, noun: str) -> str:
    """A count with its noun."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def count(n: int, noun: str = "") -> str:
    """A number as APA writes it within a sentence, in words below 10, with its noun."""
    number = _SMALL[n] if n < len(_SMALL) else f"{n:,}"
    return f"{number} {noun}{'' if n == 1 else 's'}" if noun else number


def some(names: Sequence[str], most: int = 6) -> str:
    """The first few ids or files, with any long one clipped."""
    return first_few([clip(name, 40) for name in names], most)


def size(n: int, unit: str) -> str:
    """A sample size in the plan's unit."""
    return f"n = {n}{' per group' if unit == 'per-group' else ''}"


def moment(at: float) -> str:
    """A time as the lab's clock shows it."""
    return datetime.fromtimestamp(at).astimezone().strftime("%Y-%m-%d %H:%M %Z")


def day(at: float | str) -> str:
    """The date of a time, or of a day written as 2027-06-30, as in 30 June 2027."""
    when = date.fromisoformat(at) if isinstance(at, str) else date.fromtimestamp(at)
    return f"{when.day} {when:%B %Y}"


def ago(seconds: float) -> str:
    """How long ago, roughly."""
    for length, noun in ((86400, "day"), (3600, "hour"), (60, "minute")):
        if seconds >= 2 * length:
            return f"{plural(int(seconds // length), noun)} ago"
    return "just now" if seconds < 2 else f"{int(seconds)} seconds ago"


def evidence(ln_bf10: float | None, scheme: str) -> str:
    """A Bayes factor with its strength and direction in words."""
    if ln_bf10 is None:
        return "no Bayes factor"
    inverse = f"BF01 = {format_bf(-ln_bf10)}, " if ln_bf10 < 0 else ""
    return f"BF10 = {format_bf(ln_bf10)} ({inverse}{label(ln_bf10, scheme)})"


def mark(ln_bf10: float) -> str:
    """A Bayes factor as an axis shows it: 10, 1/5, 1e-6."""
    if abs(ln_bf10) > (9.3 if ln_bf10 > 0 else 7):
        return format_bf(ln_bf10).replace("1.00e", "1e").replace("+", "")
    value = float(f"{math.exp(abs(ln_bf10)):.3g}")
    if ln_bf10 < 0 and value % 1:
        return f"{math.exp(ln_bf10):.3g}"
    return f"1/{value:g}" if ln_bf10 < 0 and value > 1 else f"{value:g}"


def finding(stop: StopView) -> str:
    """Why a study stopped, as a phrase."""
    effect = "effect" if stop.direction == "two-sided" else "effect in the predicted direction"
    ground = "posterior odds" if stop.ln_prior_odds else "evidence"
    return {
        "h1": f"{ground} for H1, an {effect}",
        "h0": f"{ground} for H0, no {effect}",
        "max_n": "maximum sample size reached",
        "deadline": "deadline reached",
        "closed": "closed by the researchers",
        None: "data collection has ended",
    }[stop.outcome]


def _result(found: StopView | Recheck, scheme: str) -> str:
    """The evidence, and in which analysis if the plan has several."""
    of = f" in “{clip(found.analysis, 60)}”" if found.analysis else ""
    return evidence(found.ln_bf10, scheme) + of


def decision(stop: StopView, unit: str, scheme: str) -> str:
    """A stop in a sentence or two. With prior odds, the Bayes factor alone does not explain it."""
    what = f"Extension {stop.extension}" if stop.extension else "The study"
    where = f"at {size(stop.n, unit)}"
    if stop.outcome is None:
        return f"{what} ended {where}."
    if stop.outcome == "closed":
        why = clip(stop.reason or "no reason on record", 200).rstrip(".")
        return f"{what} was closed {where}, before its rule was met (“{why}”)."
    if stop.outcome == "deadline" and stop.ln_bf10 is None:
        return f"{what} ended at its deadline {where}, with no Bayes factor."
    result = _result(stop, scheme)
    if (ln_prior_odds := stop.ln_prior_odds) and stop.ln_bf10 is not None:
        after = format_bf(stop.ln_bf10 + ln_prior_odds)
        result += (
            f"; with prior odds of {mark(ln_prior_odds)}, the posterior odds of H1 were {after}"
        )
    if stop.outcome in ("max_n", "deadline"):
        end = "maximum" if stop.outcome == "max_n" else "deadline"
        return f"{what} reached its {end} {where} without meeting its evidence rule: {result}."
    last = ", at its deadline," if stop.at_deadline else ""
    return f"{what} stopped{last} {where} with {finding(stop)}: {result}."


def recheck(found: Recheck, scheme: str) -> str:
    """What a correction has made of a stop, in a sentence."""
    result = _result(found, scheme)
    verdict = "which does not meet the evidence rule"
    if found.outcome:
        verdict = f"which is beyond the boundary for {found.outcome.upper()}"
    return (
        f"After later corrections or exclusions, the stop's {count(found.n, 'participant')} "
        f"gave {result}, {verdict}."
    )


def verdict(view: StudyView) -> tuple[str, str]:
    """Whether to test, in capitals, and the rest of the headline."""
    if stop := view.in_force:
        of = f" ({printable(stop.analysis)})" if stop.analysis else ""
        return "STOP", f" at {size(stop.n, view.unit)}: {finding(stop)}{of}"
    if view.testing_over:
        why = "deadline has passed" if view.testing_over == "deadline" else "maximum is reached"
        return "STOP TESTING", f": the {why}, and the last look is still to come"
    so_far = size(view.reached, view.unit)
    if view.wait:
        return "LOOK WAITING", f": {so_far}, and the look at {view.wait.n} cannot be taken yet"
    coming = f", next look at {view.next_look}" if view.next_look else ""
    return "KEEP TESTING", f": {so_far}{coming}"


def _place(where: Shortage | Stratum) -> str:
    parts = ("group", where.group), ("cell", where.cell)
    return ", ".join(f"{kind} {name}" for kind, name in parts if name)


def booking(to_book: Iterable[Shortage]) -> str:
    """Whom the next look lacks besides those who are booked, the scarcest first."""
    parts = []
    for need in sorted(to_book, key=lambda need: -need.unbooked):
        if place := _place(need):
            text = f"{need.unbooked or 'none'} in {place}"
        else:
            text = f"{need.unbooked} more" if need.unbooked else "nobody"
        parts.append(f"{text} ({need.booked} booked or waiting)" if need.booked else text)
    return "; ".join(parts)


def balance(view: StudyView) -> str:
    """How those who count fall into groups and cells; empty if the plan has neither."""
    parts = [f"{stratum.n or 'nobody'} in {_place(stratum)}" for stratum in view.strata]
    return f"{view.current.n} in all: {'; '.join(parts)}" if parts else ""


def warnings(view: StudyView) -> list[str]:
    """What is amiss with the study as a whole."""
    found = [fault.reason or fault.name for fault in view.faults]
    if view.plan.edited:
        found.append("The study file was edited. The locked plan applies until it is amended.")
    if view.computing and view.computing.failure:
        failure = view.computing.failure
        found.append(f"The look at n = {view.computing.n} failed and is tried again. {failure}")
    if view.looks and (error := view.looks[-1].error):
        found.append(f"The last look gave no result. {error}")
    if view.recheck and view.in_force:
        found.append(f"{recheck(view.recheck, view.labels)} The stop stands.")
    if view.undelivered:
        found.append(f"{plural(view.undelivered, 'message')} not yet delivered.")
    return found


def census(view: StudyView) -> str:
    """How many participants have each status."""
    counts = Counter(person.standing for person in view.participants)
    parts = [f"{counts[name]:,} {name}" for name in (*view.counts, "booked") if counts[name]]
    return ", ".join(parts) or "none yet"


def split_commands(text: str) -> list[str]:
    """Prose and the commands that it suggests, in turn."""
    return re.split(r"`((?:seqmon |--)[^`]*)`", text)


def under_original(original: OriginalView, scheme: str) -> str:
    """What the plan as first locked gives, as a sentence or two."""
    lead, stop, look = "Under the original plan,", original.stop, original.look
    if not original.recomputed:
        return "The original plan's result was not recomputed, since that would take its script."
    if stop:
        where, result = size(stop.n, original.unit), _result(stop, scheme)
        ending = f"{finding(stop)}; {result}"
        return f"{lead} the current data would have ended the study at {where}: {ending}."
    if look:
        where, result = size(look.n, original.unit), evidence(look.ln_bf10, scheme)
        return f"{lead} testing would have gone on; its last look, at {where}, gave {result}."
    return f"{lead} no look would have been taken yet."
