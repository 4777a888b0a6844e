"""Phrases that the terminal, the messages, the page and the report share. All come from views."""

import math
import re
from collections.abc import Iterable
from datetime import datetime

from monitor.output.view.values import OriginalView, Shortage, StopView, StudyView
from monitor.stats.labels import format_bf, label

# Control characters, lone surrogates, and marks that reverse the direction of writing.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` on one line, with nothing in it that a terminal would obey."""
    return _UNPRINTABLE.sub(lambda m: " " if m[0] in "\t\r\n" else ascii(m[0])[1:-1], text)


def clip(text: str, length: int) -> str:
    """At most `length` characters."""
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def plural(count: int, noun: str) -> str:
    """A count with its noun."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def size(n: int, unit: str) -> str:
    """A sample size in the plan's unit."""
    return f"n = {n}{' per group' if unit == 'per-group' else ''}"


def moment(at: float) -> str:
    """A time as the lab's clock shows it."""
    return datetime.fromtimestamp(at).astimezone().strftime("%Y-%m-%d %H:%M %Z")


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


def subscripts(text: str) -> str:
    """`text` for print, where a terminal's limits do not apply."""
    return text.replace("BF10", "BF₁₀").replace("BF01", "BF₀₁")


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
        "closed": "closed by the researchers",
        None: "data collection has ended",
    }[stop.outcome]


def decision(stop: StopView, unit: str, scheme: str) -> str:
    """A stop in a sentence or two. With prior odds, the Bayes factor alone does not explain it."""
    what = f"Extension {stop.extension}" if stop.extension else "The study"
    where = f"at {size(stop.n, unit)}"
    if stop.outcome is None:
        return f"{what} ended {where}."
    if stop.outcome == "closed":
        why = clip(stop.reason or "no reason on record", 200).rstrip(".")
        return f"{what} was closed {where}, before its rule was met: {why}."
    result = evidence(stop.ln_bf10, scheme)
    result += f" in {clip(stop.analysis, 60)}" if stop.analysis else ""
    if (ln_prior_odds := stop.ln_prior_odds) and stop.ln_bf10 is not None:
        after = format_bf(stop.ln_bf10 + ln_prior_odds)
        result += (
            f"; with prior odds of {mark(ln_prior_odds)}, the posterior odds of H1 are {after}"
        )
    if stop.outcome == "max_n":
        return f"{what} reached its maximum {where} without meeting its evidence rule: {result}."
    return f"{what} stopped {where} with {finding(stop)}. {result}."


def booking(to_book: Iterable[Shortage]) -> str:
    """Whom the next look lacks, the scarcest first."""
    parts = []
    for need in sorted(to_book, key=lambda need: -need.missing):
        where = [f"{key} {at}" for key, at in (("group", need.group), ("cell", need.cell)) if at]
        parts.append(f"{need.missing} in {', '.join(where)}" if where else f"{need.missing} more")
    return "; ".join(parts)


def warnings(view: StudyView) -> list[str]:
    """What is amiss with the study as a whole."""
    found = [fault.reason or fault.name for fault in view.faults]
    if view.folder_doubted:
        found.append(
            "The folder holds none of the known files, so new ones wait for `seqmon amend`."
        )
    if view.plan.edited:
        found.append("The plan was edited. The locked plan applies until `seqmon amend`.")
    if view.looks and (error := view.looks[-1].error):
        found.append(f"The last look gave no result. {error}")
    if view.undercut:
        found.append("After a correction, the stop's data no longer give its outcome. It stands.")
    if view.undelivered:
        found.append(f"{plural(view.undelivered, 'message')} not yet delivered.")
    return found


def census(view: StudyView) -> str:
    """How many participants have each status."""
    return ", ".join(f"{n:,} {status}" for status, n in view.counts.items() if n) or "none yet"


def split_commands(text: str) -> list[str]:
    """Prose and the commands that it suggests, in turn."""
    return re.split(r"`((?:seqmon |--)[^`]*)`", text)


def under_original(original: OriginalView, scheme: str) -> str:
    """What the plan as first locked gives, as a sentence or two."""
    lead, stop, look = "Under the original plan,", original.stop, original.look
    if stop:
        where, result = size(stop.n, original.unit), evidence(stop.ln_bf10, scheme)
        result += f" in {clip(stop.analysis, 60)}" if stop.analysis else ""
        return f"{lead} the current data stop at {where}: {finding(stop)}; {result}."
    if look:
        where, result = size(look.n, original.unit), evidence(look.ln_bf10, scheme)
        return f"{lead} testing would go on; its last look, at {where}, gives {result}."
    return f"{lead} no look would have been taken yet."
