"""A study's status as plain text, with its trajectory drawn between the boundaries."""

import textwrap
from collections import Counter
from typing import Protocol

from monitor.output import phrases as words
from monitor.output.chart import chart_of
from monitor.output.table import text_table
from monitor.output.view.values import AnalysisEvidence, Evidence, StudyView
from monitor.planning.forecast import Forecast

_ROWS, _LISTED = 11, 12


class Daemon(Protocol):
    """What is known of the process that monitors a study."""

    @property
    def running(self) -> bool:
        """Whether there is one."""

    @property
    def last_scan(self) -> float | None:
        """When it last read the folder."""


def render(
    view: StudyView,
    *,
    forecast: Forecast | None = None,
    daemon: Daemon | None = None,
    width: int = 80,
    everyone: bool = False,
) -> list[str]:
    """The lines of `seqmon status`. The second is the decision. `everyone` adds the full table."""
    width = max(width, 40)
    name = view.study if view.title == view.study else f"{view.title} ({view.study})"
    lines = [words.printable(name), _headline(view)]
    for heading, text in _facts(view, forecast, daemon):
        lines += _wrapped(f"  {heading:<13}", text, width)
    if chart := trajectory(view, width):
        lines += ["", *chart]
    problems = [("!", text) for text in words.warnings(view)]
    items = view.attention
    shown = items if everyone else items[:_LISTED]
    problems += [(item.status, f"{item.name}: {item.reason}") for item in shown]
    if len(shown) < len(items):
        problems.append(("", f"{len(items) - len(shown)} more; --all lists them."))
    if problems:
        lines.append("")
    for mark, text in problems:
        lines += _wrapped(f"  {mark:<8}", text, width)
    return lines + (["", *_table(view)] if everyone else [])


def _wrapped(start: str, text: str, width: int) -> list[str]:
    return textwrap.wrap(
        words.printable(text),
        width,
        initial_indent=start,
        subsequent_indent=" " * len(start),
        break_long_words=False,
        break_on_hyphens=False,
    )


def _headline(view: StudyView) -> str:
    if stop := view.in_force:
        of = f" ({words.printable(stop.analysis)})" if stop.analysis else ""
        return f"STOP at {words.size(stop.n, view.unit)}: {words.finding(stop)}{of}"
    coming = f", next look at {view.next_look}" if view.next_look else ""
    return f"KEEP TESTING: {words.size(view.reached, view.unit)}{coming}"


def _facts(
    view: StudyView, forecast: Forecast | None, daemon: Daemon | None
) -> list[tuple[str, str]]:
    scheme = view.labels
    unit, current, plan = view.unit, view.current, view.plan
    facts = [("Stop", words.decision(stop, unit, scheme)) for stop in view.stops]
    if view.in_force and view.in_force.backlog:
        facts.append(("", "It fell inside a backlog, taken in order of file name and row."))
    if view.to_book:
        facts.append(("Book next", words.booking(view.to_book)))
    if view.blind:
        facts.append(("Evidence", f"hidden (blind); {words.plural(len(view.looks), 'look')}"))
    elif view.looks and not view.in_force:
        look = view.looks[-1]
        facts += _evidence("Last look", words.size(look.n, unit), look, scheme)
    if any(each.ln_bf10 is not None for each in current.analyses):
        overrun = ", with the overrun" if view.counts["overrun"] else ""
        facts += _evidence("Current data", f"{current.n} in total{overrun}", current, scheme)
    if forecast:
        facts.append(("Forecast", _forecast(forecast)))
    facts.append(("Participants", words.census(view)))
    files = Counter(file.status for file in view.files)
    facts.append(("Files", ", ".join(f"{n} {status}" for status, n in files.items()) or "none yet"))
    locked = f"locked {words.moment(plan.locked)}" if plan.locked else "not yet locked"
    maximum = f"maximum {plan.max_n}" if plan.max_n else "no maximum"
    facts.append(("Plan", f"{maximum}; {locked}; version {plan.version}, {plan.sha256[:12]}"))
    if daemon:
        scan = daemon.last_scan and f"; last scan {words.ago(view.at - daemon.last_scan)}"
        running = "running" if daemon.running else "not running (start it with `seqmon run`)"
        facts.append(("Daemon", running + (scan or "")))
    return facts


def _evidence(heading: str, size: str, found: Evidence, scheme: str) -> list[tuple[str, str]]:
    def result(each: AnalysisEvidence) -> str:
        t = "" if each.t is None else f"t = {each.t:.2f}, "
        return t + words.evidence(each.ln_bf10, scheme)

    if len(found.analyses) == 1:
        return [(heading, f"{size}: {result(found.analyses[0])}")]
    return [(heading, size), *(("", f"{a.name}: {result(a)}") for a in found.analyses)]


def _forecast(ahead: Forecast) -> str:
    endings = {"for H1": ahead.h1, "for H0": ahead.h0, "undecided": ahead.max_n}
    endings[f"after n = {ahead.horizon}"] = ahead.open
    chances = [f"{min(share, 0.99):.0%} {how}" for how, share in endings.items() if share > 0.005]
    parts = [f"chances of ending: {', '.join(chances)}"]
    if ahead.further_median is not None:
        more = words.plural(ahead.further_median, "more usable participant")
        parts.append(f"typically after {more} in all")
    if ahead.further_80 is not None:
        parts.append(f"80% end within {ahead.further_80}")
    return "; ".join(parts)


def trajectory(view: StudyView, width: int = 80) -> list[str]:
    """BF10 at each look on a log scale, in ASCII. Empty while there is no evidence to show."""
    stop, analyses = view.in_force, view.current.analyses
    name = stop.analysis if stop else None
    chart = chart_of(view, name)
    if chart is None:
        return []
    points, bounds, first, last = chart[:4]
    columns = min(width, 90) - 18

    def row_of(value: float) -> int:
        return round(chart.down(value) * (_ROWS - 1))

    grid = [[" "] * columns for _ in range(_ROWS)]
    left, right = {row_of(0.0): "1"}, {}
    grid[row_of(0.0)] = list(". " * columns)[:columns]
    for side, bound in bounds.items():
        grid[row_of(bound)] = ["-"] * columns
        left[row_of(bound)], right[row_of(bound)] = words.mark(bound), side
    for n, value in points:
        row = row_of(value)
        for side, inwards in (("H1", 1), ("H0", -1)):  # only a look that crossed sits on the line
            if right.get(row) == side and (bounds[side] - value) * inwards >= 0:
                row = min(max(row + inwards, 0), _ROWS - 1)
        stopped = stop and stop.outcome != "closed" and n == stop.n
        grid[row][round(chart.across(n) * (columns - 1))] = "X" if stopped else "o"
    if not name and len(analyses) > 1:
        name = "the first deciding analysis"
    lines = [f"{'BF10':>10}" + (f" of {words.printable(name)}" if name else "")]
    lines += [
        f"{left.get(i, ''):>10} |{''.join(row)} {right.get(i, '')}".rstrip()
        for i, row in enumerate(grid)
    ]
    axis = words.size(first, view.unit)
    axis += f"{last:>{columns - len(axis)}}" if last > first else ""
    return [*lines, f"{'':>10} +{'-' * columns}", f"{'':>12}{axis}"]


def _table(view: StudyView) -> list[str]:
    rows = [
        (
            words.printable(person.id),
            person.status,
            "" if person.score is None else f"{person.score:.4g}",
            words.printable(person.reason or ""),
        )
        for person in view.participants
    ]
    header = "Participant", "Status", "Score", "Reason"
    return [f"  {line}" for line in text_table(header, rows, right=[2])]
