"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from monitor.numerals import unambiguous
from monitor.read.columns import Needs, Table, Unreadable
from monitor.read.json_cells import MAX_DEPTH, TOO_DEEP, cell_of, flatten
from monitor.read.keyed import Cells, Keys
from monitor.read.missing import quoted
from monitor.read.problems import Problem
from monitor.read.verdicts import Verdicts
from monitor.text import fold

_BETWEEN = re.compile(r"[\s,]*")
_REST_OF_TOKEN = re.compile(r"[\w.+\-\\]*\s*")
LIST_NAME = "json_list"  # a column that says which list a trial came from


class _Run(NamedTuple):
    """One of the file's top-level values."""

    rows: list[Cells]
    is_list: bool  # of trials, and not a single one


def read_json(text: str, needs: Needs) -> Table:
    """A row for each object; nested keys are joined with dots. Rows are numbered from 1."""
    keys, verdicts = Keys(needs), Verdicts(needs)
    runs, size = list[_Run](), 0
    try:
        for value in _values(text, needs, keys.needed):
            nested = isinstance(value, list) and value and isinstance(value[0], list)
            for run in value if nested else [value]:
                rows = _rows(run, keys, keys.needed, 0)
                runs.append(_Run(rows, isinstance(run, list) or len(rows) > 1))
                keys.allow(size := size + len(rows))
    except RecursionError:
        raise Unreadable(TOO_DEEP) from None
    if needs.id:
        _share_ids(runs, needs.id, keys, verdicts)
    return keys.table([row for run in runs for row in run.rows], range(1, size + 1), verdicts)


def _share_ids(runs: list[_Run], id: str, keys: Keys, verdicts: Verdicts) -> None:
    """Give an id that a run states once, as JATOS's often do, to its other trials.

    A run with no id gets a stand-in and is suspected, so that it cannot pass for someone else's.
    """
    name = next((key for key in keys.is_wanted if fold(key) == fold(id)), None)
    if name is None:
        return
    first = 0
    for number, (run, is_list) in enumerate(runs, 1):
        ids = {cell for row in run if (cell := row.get(name, "").strip())}
        if len(ids) == 1:
            for row in run:
                # Where the file is one list, an empty id may be another participant's.
                if name not in row or (len(runs) > 1 and not row[name].strip()):
                    row[name] = min(ids)
        elif not ids and len(runs) > 1 and is_list:
            text = (
                f"is in the file's list {number}, which has no {quoted(id)}. Add the id, or decide "
                "whether such lists are data."
            )
            problem = Problem("no-id", text, column=id, ruling="lists of trials with no id")
            for position, row in enumerate(run, first):
                row[name] = f"list {number} with no id"
                verdicts.suspect(position, problem)
        first += len(run)


def _values(text: str, needs: Needs, needed: frozenset[str]) -> Iterator[Any]:
    """Each top-level value in turn, with its numbers left as text."""

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found = dict(pairs)
        if len(found) < len(pairs):
            for key, value in pairs:
                if fold(key) in needed and found[key] != value:
                    raise Unreadable(f"key {key!r} appears twice in one object. Remove one.")
        return found

    decoder = json.JSONDecoder(
        object_pairs_hook=unique,
        parse_float=unambiguous if needs.decimal == "," else str,
        parse_int=str,
        parse_constant=str,
        strict=False,
    )
    at = 0
    while (gap := _BETWEEN.match(text, at)) and (at := gap.end()) < len(text):
        try:
            value, at = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            if error.msg.startswith("Unterminated") or _REST_OF_TOKEN.fullmatch(text, error.pos):
                reason = f"the JSON is cut off at line {error.lineno}. Copy the file again."
                raise Unreadable(reason, unfinished=True, cause="cut-off") from None
            raise Unreadable(
                f"line {error.lineno}, character {error.colno} is not valid JSON ({error.msg}). "
                "Correct it, or export the file again."
            ) from None
        yield value


def _rows(value: Any, keys: Keys, needed: frozenset[str], depth: int) -> list[Cells]:
    """The trials in a value. An object round a list of trials lends them its other keys."""
    if depth > MAX_DEPTH:
        raise Unreadable(TOO_DEEP)
    if isinstance(value, list):
        rows = []
        for item in value:
            rows += _rows(item, keys, needed, depth + 1)
            keys.allow(len(rows))
        return rows
    if not isinstance(value, dict):
        raise Unreadable("the JSON is not a list of objects. Save one object per trial.")
    own: Cells = {}
    lists: dict[str, list[Any]] = {}
    for key, item in flatten(value, "", depth):
        if isinstance(item, list) and item and isinstance(item[0], dict):
            lists[key] = [each for each in item if isinstance(each, dict)]
        elif keys.wants(key):
            own[key] = cell_of(item)
    if not lists:
        return [own]
    if lacking := needed - {*map(fold, own), LIST_NAME}:
        trials = _trials(lists, keys, lacking, depth)
    elif not needed and depth == 0:
        trials = _rows(max(lists.values(), key=len), keys, needed, depth + 1)
    else:
        trials = []
    keys.allow(len(trials))
    return [own | row for row in trials] or [own]


def _trials(
    lists: dict[str, list[Any]], keys: Keys, lacking: frozenset[str], depth: int
) -> list[Cells]:
    """The rows of the list that has most of the lacking keys. Of several, the plan must choose."""
    rows = {name: _rows(items, keys, lacking, depth + 1) for name, items in lists.items()}
    found = {name: len(lacking & set(map(fold, set().union(*rows[name])))) for name in rows}
    most = max(1, *found.values())
    names = [name for name in rows if found[name] == most]
    if LIST_NAME in keys.needed and keys.wants(LIST_NAME):
        return [{LIST_NAME: cell_of(name)} | row for name in names for row in rows[name]]
    if len(names) > 1:
        raise Unreadable(
            f"there are {len(names)} lists of trials, such as {quoted(names[0])} and "
            f"{quoted(names[1])}. Choose with `keep: {{{LIST_NAME}: [NAME, ...]}}` or, if each is "
            f"a participant, `participant: {LIST_NAME}`."
        )
    return rows[names[0]] if names else []
