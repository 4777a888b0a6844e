"""The participant sheet: who is listed, with their exclusion, group, cell and order."""

import re
from collections import Counter
from dataclasses import replace

from monitor.numerals import label_key
from monitor.read.header import some_of
from monitor.read.missing import missing_keys, quoted
from monitor.read.problems import Problem
from monitor.read.table import Needs, Unreadable, read_table
from monitor.score.absent_columns import ROSTER_COLUMNS
from monitor.score.calculate import FormulaSheet
from monitor.score.facts import kept_cells
from monitor.score.near_misses import may_mean
from monitor.score.order import order_key
from monitor.score.people import People
from monitor.score.reading import RosterRow
from monitor.score.recipe import NO_RULINGS, Plan, Recipe, Rulings, recipe_for
from monitor.score.schema import Roster
from monitor.score.sheet import Sheet
from monitor.score.sources import crossed_key
from monitor.text import fold

_NO = missing_keys(("0", "no", "n", "nein", "non"))
_NOT_EXCLUDED = _NO | {"ok", "include", "included", "keep"}
_APPROVAL = re.compile(
    r"approved|awaiting review|no.?(error|exclusion)s?|not excluded|complete(d)?|finished|good|"
    r"valid|usable|pass(ed)?|fine|okay"
)


def read_roster(
    plan: Plan, path: str, data: bytes, rulings: Rulings = NO_RULINGS
) -> dict[str, RosterRow]:
    """Each listed participant by folded id. Raises Unreadable if the sheet as a whole is."""
    if (roster := plan.data.roster) is None:
        return {}
    lines = _Lines(recipe_for(plan, ""), roster, path, data, rulings)
    sheet, listed, first = lines.sheet, dict[str, RosterRow](), dict[str, int]()
    for row in range(sheet.size):
        line = lines.line(row)
        if fold(line.id) in sheet.missing:
            if line.exclude:
                text = "it has an exclusion but no id. Fill in the id."
                raise Unreadable(sheet.problem("no-id", row, None, text, "data.roster.id"))
            continue
        key = fold(line.id)
        earlier = listed.setdefault(key, line)
        if earlier._replace(id="", mark="") != line._replace(id="", mark=""):
            text = (
                f"this id is also in row {sheet.table.rows[first[key]]}, with other entries. Keep "
                "one row for each participant."
            )
            listed[key] = _held(earlier.id, sheet.problem("listed-twice", row, None, text))
        first.setdefault(key, row)
    if roster.exclude:
        include = roster.include
        for key in _like_inclusions(listed, include) if include else _doubtful_exclusions(listed):
            text = (
                f"{quoted(listed[key].exclude or '')} would exclude them, but may not be meant to. "
                "List the words that mean no exclusion in data.roster.include ([no] if none do)."
            )
            found = sheet.problem(
                "roster-status", first[key], roster.exclude, text, "data.roster.include"
            )
            listed[key] = _held(listed[key].id, found)
    return listed


def _held(id: str, problem: Problem) -> RosterRow:
    return RosterRow(id, problem=problem.text, cause=problem.cause, key=problem.key)


def _doubtful_exclusions(listed: dict[str, RosterRow]) -> list[str]:
    """Those whose reason reads like a status: it sounds like approval, or hardly anyone is left."""
    words = {key: fold(line.exclude) for key, line in listed.items() if line.exclude}
    counts = Counter(words.values())
    doubtful = {
        word
        for word, count in counts.items()
        if _APPROVAL.fullmatch(word) or (count >= 5 and 2 * count > len(listed))
    }
    if not doubtful and len(words) == len(listed) >= 3:
        doubtful = set(counts)
    return [key for key, word in words.items() if word in doubtful]


def _like_inclusions(listed: dict[str, RosterRow], include: tuple[str, ...]) -> list[str]:
    """Those whose reason is nearly one of the words for no exclusion."""
    reasons = {key: line.exclude for key, line in listed.items() if line.exclude}
    return [key for key, word in reasons.items() if any(may_mean(x, word) for x in include)]


class _Lines:
    """A roster's rows, each on its own."""

    def __init__(
        self, recipe: Recipe, roster: Roster, path: str, data: bytes, rulings: Rulings
    ) -> None:
        self.recipe, self.roster = recipe, roster
        roles = {role: getattr(roster, role) for role in ("id", "exclude", "group", "order")}
        roles["ready"] = roster.ready and roster.ready.column
        self.columns: dict[str, str] = {role: name for role, name in roles.items() if name}
        needs = Needs(
            tuple({fold(name): name for name in (*self.columns.values(), *roster.cell)}.values()),
            optional=tuple(recipe.joined),
            all_columns=True,
            encoding=recipe.data.encoding,
            decimal=recipe.data.decimal,
            sheet=roster.sheet,
            id=roster.id,
            words=(*roster.include, *(roster.ready.values if roster.ready else ())),
            rulings=tuple(rulings.items()),
        )
        conventions = replace(recipe.conventions, renamed={})
        self.sheet = sheet = Sheet(read_table(data, path, needs), path, conventions)
        self.not_excluded = _NOT_EXCLUDED | set(map(label_key, roster.include))
        self.absent = recipe.no_label & missing_keys()  # the plan's own marks are for its values
        people = People(sheet, None)
        self.marks = people.whole_rows()
        plain = FormulaSheet(sheet, people.owners, {}, {})
        self.further = {fold(x): kept_cells(plain, x) for x in recipe.joined if sheet.has(x)}
        self.hints = sheet.hints(recipe.joined)
        in_files = set(map(fold, recipe.needs.columns))
        if any(fold(name) not in in_files and not sheet.has(name) for name in recipe.joined):
            names = list(filter(None, sheet.table.header))
            self.hints[ROSTER_COLUMNS] = f"The roster has {some_of(names, 20)}"

    def line(self, row: int) -> RosterRow:
        """One row."""
        sheet = self.sheet
        cells = {role: sheet.column(name).text(row) for role, name in self.columns.items()}
        if fault := sheet.table.faults.get(row):
            return _held(cells["id"], replace(fault, text=f"{sheet.path}: {fault.text}"))
        reason = cells.get("exclude", "")
        given = {role: x for role, x in cells.items() if label_key(x) not in self.absent}
        cell, lacking = self._cell(row)
        line = RosterRow(
            cells["id"],
            None if label_key(reason) in self.not_excluded else reason,
            given.get("group"),
            cell,
            ready=self._is_ready(cells.get("ready", "")),
            mark=self.marks[row],
            columns={name: own[row] for name, own in self.further.items()},
            hints=self.hints,
        )
        problem = None
        empty = {role: name for role, name in self.columns.items() if role not in given}
        for role in ("order", "cell", "group"):
            if name := lacking if role == "cell" else empty.get(role):
                text, key = "it is empty. Fill it in.", f"data.roster.{role}"
                problem = sheet.problem("roster-empty", row, name, text, key)
        if "order" in given:
            try:
                line = line._replace(order=[order_key(given["order"], self.recipe.data.date_order)])
            except ValueError as failure:
                column = self.columns["order"]
                problem = sheet.problem("date", row, column, str(failure), "data.date_order")
        if problem is None or line.exclude or not line.ready:
            return line
        return line._replace(problem=problem.text, cause=problem.cause, key=problem.key)

    def _cell(self, row: int) -> tuple[str | None, str | None]:
        """The counterbalancing cell, or else the column in which it lacks an entry."""
        labels = {name: self.sheet.column(name).text(row) for name in self.roster.cell}
        cell = "_".join(labels.values())
        if len(labels) > 1:  # a part such as "None" is real if the plan lists the whole
            for listed in self.recipe.cells:
                if crossed_key(listed) == crossed_key(cell):
                    return listed, None
        if empty := [name for name, label in labels.items() if label_key(label) in self.absent]:
            return None, empty[0]
        return cell or None, None

    def _is_ready(self, cell: str) -> bool:
        ready = self.roster.ready
        if ready is None:
            return True
        if ready.values:
            return label_key(cell) in map(label_key, ready.values)
        return label_key(cell) not in _NO | self.sheet.missing
