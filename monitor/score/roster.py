"""The participant sheet: who is listed, with their exclusion, group, cell and order."""

from monitor.numerals import label_key
from monitor.read.missing import missing_keys
from monitor.read.table import Needs, Unreadable, read_table
from monitor.score.order import order_key
from monitor.score.reading import RosterRow
from monitor.score.recipe import Plan, recipe_for
from monitor.score.sheet import Sheet
from monitor.text import fold

_NOT_EXCLUDED = missing_keys(("0", "no", "n", "nein", "non", "ok", "include", "included", "keep"))


def read_roster(plan: Plan, path: str, data: bytes) -> dict[str, RosterRow]:
    """Each listed participant by folded id. Raises Unreadable if the sheet as a whole is."""
    roster = plan.data.roster
    if roster is None:
        return {}
    named = {role: getattr(roster, role) for role in ("id", "exclude", "group", "cell", "order")}
    columns = {role: name for role, name in named.items() if name}
    needs = Needs(
        tuple({fold(name): name for name in columns.values()}.values()),
        encoding=plan.data.encoding,
        sheet=roster.sheet,
        id=roster.id,
    )
    sheet = Sheet(read_table(data, path, needs), path, missing_keys())
    listed: dict[str, RosterRow] = {}
    first: dict[str, int] = {}
    for row in range(len(sheet.table)):
        cells = {role: sheet.column(name).text(row) for role, name in columns.items()}
        if sheet.is_missing(cells["id"]):
            if label_key(cells.get("exclude", "")) not in _NOT_EXCLUDED:
                raise Unreadable(f"{sheet.where(row)} has an exclusion but no id. Fill in the id.")
            continue
        key, line = fold(cells["id"]), _line(plan, sheet, row, cells, columns)
        if key in listed and listed[key][1:] != line[1:]:
            problem = (
                f"{sheet.where(row)}: this id is also in row {sheet.table.rows[first[key]]}, with "
                "other entries. Keep one row for each participant."
            )
            listed[key] = RosterRow(listed[key].id, problem=problem)
        listed.setdefault(key, line)
        first.setdefault(key, row)
    return listed


def _line(
    plan: Plan, sheet: Sheet, row: int, cells: dict[str, str], columns: dict[str, str]
) -> RosterRow:
    if row in sheet.table.faults:
        return RosterRow(cells["id"], problem=f"{sheet.path}: {sheet.table.faults[row]}")
    exclude = None if label_key(cells.get("exclude", "")) in _NOT_EXCLUDED else cells["exclude"]
    problem, order = None, None
    absent = recipe_for(plan, "").no_label & sheet.missing
    given = {role: text for role, text in cells.items() if label_key(text) not in absent}
    for role in ("group", "cell", "order"):
        if role in columns and role not in given:
            problem = problem or f"{sheet.where(row, columns[role])} is empty. Fill it in."
    if "order" in given:
        try:
            order = [order_key(given["order"], plan.data.date_order)]
        except ValueError as failure:
            problem = f"{sheet.where(row, columns['order'])}: {failure}"
    group, cell = given.get("group"), given.get("cell")
    return RosterRow(cells["id"], exclude, group, cell, order, None if exclude else problem)
