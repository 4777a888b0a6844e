"""A study's status as plain text, with its trajectory drawn between the boundaries."""

import textwrap
from collections import Counter

from monitor.reporting import words
from monitor.reporting.chart import chart_of
from monitor.reporting.view import View, attention

_ROWS, _LISTED = 11, 12


def render(view: View, scheme: str, *, width: int = 80, everyone: bool = False) -> list[str]:
    """The lines of `seqmon status`. The second is the decision. `everyone` adds the full table."""
    width = max(width, 40)
    name = view["study"] if view["title"] == view["study"] else f"{view['title']} ({view['study']})"
    lines = [words.printable(name), _headline(view)]
    for heading, text in _facts(view, scheme):
        lines += _wrapped(f"  {heading:<13}", text, width)
    if chart := trajectory(view, width):
        lines += ["", *chart]
    problems = [("!", text) for text in words.warnings(view)]
    items = attention(view)
    shown = items if everyone else items[:_LISTED]
    problems += [(item["status"], f"{item['name']}: {item['reason']}") for item in shown]
    if len(shown) < len(items):
        problems.append(("", f"{len(items) - len(shown)} more; --all lists them."))
    lines += [""] * bool(problems)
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


def _headline(view: View) -> str:
    if stop := view["in_force"]:
        return f"STOP at {words.size(stop['n'], view['unit'])}: {words.finding(stop)}"
    coming = f", next look at {view['next_look']}" if view["next_look"] else ""
    return f"KEEP TESTING: {words.size(view['reached'], view['unit'])}{coming}"


def _facts(view: View, scheme: str) -> list[tuple[str, str]]:
    unit, current, plan = view["unit"], view["current"], view["plan"]
    facts = [("Stop", words.decision(stop, unit, scheme)) for stop in view["stops"]]
    if view["in_force"] and view["in_force"]["backlog"]:
        facts.append(("", "It fell inside a backlog, taken in order of file name and row."))
    if view["to_book"]:
        facts.append(("Book next", words.booking(view["to_book"])))
    if view["blind"]:
        facts.append(("Evidence", f"hidden (blind); {words.plural(len(view['looks']), 'look')}"))
    elif view["looks"] and not view["in_force"]:
        look = view["looks"][-1]
        result = words.evidence(look["ln_bf10"], scheme)
        facts.append(("Last look", f"{words.size(look['n'], unit)}: {result}"))
    if current["ln_bf10"] is not None:
        overrun = ", with the overrun" if view["counts"]["overrun"] else ""
        t = "" if current["t"] is None else f"t = {current['t']:.2f}, "
        result = words.evidence(current["ln_bf10"], scheme)
        facts.append(("Current data", f"{current['n']} in total{overrun}: {t}{result}"))
        if len(current["analyses"]) > 1:
            facts += [
                ("", f"{each['name']}: {words.evidence(each['ln_bf10'], scheme)}")
                for each in current["analyses"]
            ]
    if ahead := view.get("forecast"):
        facts.append(("Forecast", _forecast(ahead)))
    facts.append(("Participants", words.census(view)))
    files = Counter(file["status"] for file in view["files"])
    facts.append(("Files", ", ".join(f"{n} {status}" for status, n in files.items()) or "none yet"))
    locked = f"locked {words.moment(plan['locked'])}" if plan["locked"] else "not yet locked"
    maximum = f"maximum {plan['max_n']}" if plan["max_n"] else "no maximum"
    facts.append(("Plan", f"{maximum}; {locked}; version {plan['version']}, {plan['sha256'][:12]}"))
    if daemon := view.get("daemon"):
        scan = daemon["last_scan"] and f"; last scan {words.ago(view['at'] - daemon['last_scan'])}"
        running = "running" if daemon["running"] else "not running (start it with `seqmon run`)"
        facts.append(("Daemon", running + (scan or "")))
    return facts


def _forecast(ahead: View) -> str:
    endings = {"h1": "H1", "h0": "H0", "max_n": "maximum", "open": f"past n = {ahead['horizon']}"}
    parts = [
        ", ".join(
            f"{name} {min(ahead[k], 0.99):.0%}" for k, name in endings.items() if ahead[k] > 0.005
        )
    ]
    if ahead["further_median"] is not None:
        parts.append(f"typically {words.plural(ahead['further_median'], 'more participant')}")
    if ahead["further_80"] is not None:
        parts.append(f"80% end within {ahead['further_80']}")
    return "; ".join(parts)


def trajectory(view: View, width: int = 80) -> list[str]:
    """BF10 at each look on a log scale, in ASCII. Empty while there is no evidence to show."""
    chart = chart_of(view)
    if chart is None:
        return []
    points, bounds, first, last = chart[:4]
    columns = min(width, 90) - 18

    def row_of(value: float) -> int:
        return round(chart.down(value) * (_ROWS - 1))

    grid = [[" "] * columns for _ in range(_ROWS)]
    left, right = {row_of(0.0): "1"}, {}
    grid[row_of(0.0)] = list(". " * columns)[:columns]
    for name, bound in bounds.items():
        grid[row_of(bound)] = ["-"] * columns
        left[row_of(bound)], right[row_of(bound)] = words.mark(bound), name
    for n, value in points:
        mark = "X" if view["in_force"] and (n, value) == points[-1] else "o"
        grid[row_of(value)][round(chart.across(n) * (columns - 1))] = mark
    lines = [f"{'BF10':>10}"]
    lines += [
        f"{left.get(i, ''):>10} |{''.join(row)} {right.get(i, '')}".rstrip()
        for i, row in enumerate(grid)
    ]
    axis = words.size(first, view["unit"])
    axis += f"{last:>{columns - len(axis)}}" if last > first else ""
    return [*lines, f"{'':>10} +{'-' * columns}", f"{'':>12}{axis}"]


def _table(view: View) -> list[str]:
    rows = [("Participant", "Status", "Score", "Reason")]
    rows += [
        (
            words.printable(person["id"]),
            person["status"],
            "" if person["score"] is None else f"{person['score']:.4g}",
            words.printable(person["reason"] or ""),
        )
        for person in view["participants"]
    ]
    widest = min(40, max(len(row[0]) for row in rows))
    return [f"  {a:<{widest}}  {b:<8}  {c:>10}  {d}".rstrip() for a, b, c, d in rows]
