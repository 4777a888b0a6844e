"""A study's status as plain text, with its trajectory drawn between the boundaries."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Protocol

from monitor.output import phrases as words
from monitor.output.chart import chart_of
from monitor.output.concerns import concern_lines
from monitor.output.table import text_table
from monitor.output.view.values import AnalysisEvidence, Concern, Evidence, StudyView
from monitor.planning.forecast import Forecast
from monitor.score.steps.min_trials import TOO_FEW

_ROWS = 11


class Daemon(Protocol):
    """What is known of the process that monitors a study."""

    @property
    def running(self) -> bool:
        """Whether there is one."""

    @property
    def last_scan(self) -> float | None:
        """When it last read the folder."""

    @property
    def computing(self) -> bool:
        """Whether it is running a script."""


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
    lines = [words.printable(name), "".join(words.verdict(view))]
    if view.wait:
        lines += [*_wrapped("  ! ", view.wait.text, width), ""]
        lines += [*_concerns(view, view.wait.concerns, width, everyone), ""]
    for heading, text in _facts(view, forecast, daemon):
        lines += _wrapped(f"  {heading:<13}", text, width)
    if chart := trajectory(view, width):
        lines += ["", *chart]
    if problems := list(_problems(view, width, everyone)):
        lines += ["", *problems]
    return lines + (["", *_table(view)] if everyone else [])


def _problems(view: StudyView, width: int, everyone: bool) -> Iterator[str]:
    for text in words.warnings(view):
        yield from _wrapped(f"  {'!':<9}", text, width)
    if view.plan.edited:
        verb = "resume" if view.in_force else "amend"
        yield f"{'':<11}To apply the edit: seqmon {verb} {view.arguments} --reason TEXT"
    said = view.wait.concerns if view.wait else ()
    keys = {(concern.participant, concern.name) for concern in said}
    rest = [c for c in (*view.attention, *view.routine) if (c.participant, c.name) not in keys]
    yield from _concerns(view, [c for c in rest if c.cause != "booked"], width, everyone)
    if booked := [concern.name for concern in rest if concern.cause == "booked"]:
        yield from _wrapped(f"  {'booked':<9}", words.some(booked), width)
    by_rule: dict[str, list[str]] = {}
    for person in view.participants:
        if person.excluded_by_rule:
            why = person.reason if person.cause == "requirement" else TOO_FEW
            by_rule.setdefault(why or "", []).append(person.id)
    for why, ids in by_rule.items():
        yield from _wrapped(f"  {'excluded':<9}", f"{words.some(ids)}: {why}", width)
    for text in view.notices:
        yield from _wrapped(f"  {'note':<9}", text, width)


def _concerns(
    view: StudyView, concerns: Sequence[Concern], width: int, everyone: bool
) -> Iterator[str]:
    for line in concern_lines(concerns, view.arguments, alike=None if everyone else 3):
        if line.command:  # never wrapped, so that it can be copied
            yield words.printable(f"{'':<11}{line.text}: {line.command}")
        else:
            text = f"{line.name}: {line.text}" if line.name else line.text
            yield from _wrapped(f"  {line.status:<9}", text, width)


def _wrapped(start: str, text: str, width: int) -> list[str]:
    return textwrap.wrap(
        words.printable(text),
        width,
        initial_indent=start,
        subsequent_indent=" " * len(start),
        break_long_words=False,
        break_on_hyphens=False,
    )


def _facts(
    view: StudyView, forecast: Forecast | None, daemon: Daemon | None
) -> list[tuple[str, str]]:
    scheme = view.labels
    unit, current, plan = view.unit, view.current, view.plan
    facts = [("Stop", words.decision(stop, unit, scheme)) for stop in view.stops]
    if view.in_force and view.in_force.backlog:
        facts.append(("", "It fell inside a backlog, taken in order of file name and row."))
    if due := view.computing:
        run = f"is due; scripts run under `seqmon run {view.arguments} --allow-scripts`"
        doing = "is being computed" if daemon and daemon.computing else run
        facts.append(("Look", f"the look at n = {due.n} {doing}"))
    if plan.deadline and not view.in_force:
        facts.append(("Deadline", f"the last day of testing is {words.day(plan.deadline)}"))
    if view.strata:
        facts.append(("Counted", words.balance(view)))
    if view.to_book:
        facts.append(("Book next", words.booking(view.to_book)))
    if view.blind:
        facts.append(("Evidence", f"hidden (blind); {words.plural(len(view.looks), 'look')}"))
    elif view.looks and not view.in_force:
        look = view.looks[-1]
        facts += _evidence("Last look", words.size(look.n, unit), look, scheme)
    elif view.looks and view.looks[-1].outliers:
        facts.append(("Outliers", f"left out of that look: {words.some(view.looks[-1].outliers)}"))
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
        running = "running" if daemon.running else f"not running (`seqmon run {view.arguments}`)"
        facts.append(("Daemon", running + (scan or "")))
    return facts


def _evidence(heading: str, size: str, found: Evidence, scheme: str) -> list[tuple[str, str]]:
    def result(each: AnalysisEvidence) -> str:
        t = "" if each.t is None else f"t = {each.t:.2f}, "
        outliers = f"; left out as outlying: {words.some(each.outliers)}" if each.outliers else ""
        return t + words.evidence(each.ln_bf10, scheme) + outliers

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
    stop, chart = view.in_force, chart_of(view)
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
        stopped = stop and stop.ln_bf10 is not None and n == stop.n
        grid[row][round(chart.across(n) * (columns - 1))] = "X" if stopped else "o"
    name = chart.analysis
    lines = [f"{'BF10':>10}" + (f" of {words.printable(name)}" if name else "")]
    lines += [
        f"{left.get(i, ''):>10} |{''.join(row)} {right.get(i, '')}".rstrip()
        for i, row in enumerate(grid)
    ]
    axis = words.size(first, view.unit)
    axis += f"{last:>{columns - len(axis)}}" if last > first else ""
    lines += [f"{'':>10} +{'-' * columns}", f"{'':>12}{axis}"]
    return lines + [f"{'':>12}{line}" for line in textwrap.wrap(chart.note or "", columns)]


def _table(view: StudyView) -> list[str]:
    rows = [
        (
            words.printable(person.id),
            person.status,
            "" if person.score is None else f"{person.score:.4g}",
            words.printable(person.reason or ("outlier" if person.outlier else "")),
        )
        for person in view.participants
    ]
    header = "Participant", "Status", "Score", "Reason"
    return [f"  {line}" for line in text_table(header, rows, right=[2])]
