"""Formats in which each value comes with its key: JSON, JSON Lines and E-Prime text logs."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from monitor.numerals import Marks, unambiguous
from monitor.read.columns import MAX_CELLS, Column, Needs, Table, Unreadable
from monitor.read.header import locate
from monitor.read.missing import quoted
from monitor.text import fold

MAX_DEPTH = 50
_TOO_DEEP = f"the JSON is nested more than {MAX_DEPTH} deep. Save one flat object per trial."
_BETWEEN = re.compile(r"[\s,]*")
_REST_OF_TOKEN = re.compile(r"[\w.+\-\\]*\s*")
LIST_NAME = "json_list"  # a column that says which list a trial came from
Cells = dict[str, str]


class _Keys:
    """The keys seen so far. Rows keep only the cells that the plan reads."""

    def __init__(self, needs: Needs) -> None:
        self.needs, self.needed = needs, frozenset(map(fold, needs.columns))
        self.is_wanted: dict[str, bool] = {}
        self._width = 0

    def wants(self, key: str) -> bool:
        """Note a key, and say whether its cells are kept."""
        if key not in self.is_wanted:
            everything = self.needs.all_columns or not self.needed
            self.is_wanted[key] = wanted = everything or fold(key) in self.needed
            self._width += wanted
        return self.is_wanted[key]

    def allow(self, rows: int) -> None:
        """Refuse a table that would be out of all proportion to the file."""
        if rows * self._width > MAX_CELLS:
            raise Unreadable("the file makes a table of too many cells. Save the trials as CSV.")

    def table(self, rows: Sequence[Cells], numbers: Sequence[int]) -> Table:
        """The table of these rows."""
        if not rows:
            raise Unreadable("the file has no trials yet.", unfinished=True)
        self.allow(len(rows))
        present, marks = set[str]().union(*rows), Marks(self.needs.decimal)
        keys = [key for key, wanted in self.is_wanted.items() if key in present or not wanted]
        names = tuple(_cell(key).strip() for key in keys)
        columns = {
            name: Column.of(names[at], [row.get(keys[at], "") for row in rows], marks)
            for name, at in locate(names, self.needs).items()
        }
        return Table(list(names), columns, np.array(numbers, np.intp))


def read_json(text: str, needs: Needs) -> Table:
    """A row for each object; nested keys are joined with dots. Rows are numbered from 1."""
    keys = _Keys(needs)
    try:
        rows = _rows(list(_values(text, needs, keys.needed)), keys, keys.needed, -1)
    except RecursionError:
        raise Unreadable(_TOO_DEEP) from None
    return keys.table(rows, range(1, len(rows) + 1))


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
                raise Unreadable(reason, unfinished=True) from None
            raise Unreadable(
                f"line {error.lineno}, character {error.colno} is not valid JSON ({error.msg}). "
                "Correct it, or export the file again."
            ) from None
        yield value


def _rows(value: Any, keys: _Keys, needed: frozenset[str], depth: int) -> list[Cells]:
    """The trials in a value. An object round a list of trials lends them its other keys."""
    if depth > MAX_DEPTH:
        raise Unreadable(_TOO_DEEP)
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
    for key, item in _flat(value, "", depth):
        if isinstance(item, list) and item and isinstance(item[0], dict):
            lists[key] = [each for each in item if isinstance(each, dict)]
        elif keys.wants(key):
            own[key] = _cell(item)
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
    lists: dict[str, list[Any]], keys: _Keys, lacking: frozenset[str], depth: int
) -> list[Cells]:
    """The rows of the list that has most of the lacking keys. Of several, the plan must choose."""
    rows = {name: _rows(items, keys, lacking, depth + 1) for name, items in lists.items()}
    found = {name: len(lacking & set(map(fold, set().union(*rows[name])))) for name in rows}
    most = max(1, *found.values())
    names = [name for name in rows if found[name] == most]
    if LIST_NAME in keys.needed and keys.wants(LIST_NAME):
        return [{LIST_NAME: _cell(name)} | row for name in names for row in rows[name]]
    if len(names) > 1:
        raise Unreadable(
            f"there are {len(names)} lists of trials, such as {quoted(names[0])} and "
            f"{quoted(names[1])}. Choose with `keep: {{{LIST_NAME}: [NAME, ...]}}` or, if each is "
            f"a participant, `participant: {LIST_NAME}`."
        )
    return rows[names[0]] if names else []


def _flat(value: dict[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, Any]]:
    if depth > MAX_DEPTH:
        raise Unreadable(_TOO_DEEP)
    for key, item in value.items():
        if isinstance(item, dict):
            yield from _flat(item, f"{prefix}{key}.", depth + 1)
        else:
            yield prefix + key, item


def _cell(item: Any) -> str:
    if isinstance(item, str):  # an escape can spell half a character, which cannot be stored
        return item if item.isascii() else item.encode(errors="replace").decode()
    if isinstance(item, list):
        return f"[{','.join(map(_cell, item))}]"
    return "" if item is None else json.dumps(item)


def read_eprime(text: str, needs: Needs) -> Table:
    """A row for each innermost frame, with the keys of the header and of the frames round it.

    Inner frames come before their parent. The innermost of two like keys wins; `Key[Block]`
    names that of one level, as E-DataAid does. An outer frame that holds the measurement is a row
    too, so that it counts once however many frames are inside it.
    """
    keys, measured = _Keys(needs), frozenset(map(fold, needs.values))
    levels: list[str] = []
    by_level = any(name.endswith("]") for name in needs.columns)
    rows: list[dict[str, str]] = []
    numbers: list[int] = []
    orphans: list[tuple[int, int]] = []  # (level, first row) of frames whose parent is to come
    header: dict[str, str] = {}
    frame: dict[str, str] | None = None
    level = start = line_number = 0
    for line_number, line in enumerate(re.split(r"\r\n?|\n", text.rstrip()), 1):
        line = line.strip()
        if line in ("*** Header Start ***", "*** LogFrame Start ***"):
            if frame is not None:
                raise Unreadable(f"the frame at line {start} has no end. Copy the log again.")
            frame, start = {}, line_number
        elif line == "*** Header End ***" and frame is not None:
            header = {key: value for key, value in frame.items() if keys.wants(key)}
            frame, orphans = None, []
        elif line == "*** LogFrame End ***" and frame is not None:
            if by_level and 0 < level <= len(levels):
                frame |= {f"{key}[{levels[level - 1]}]": value for key, value in frame.items()}
            frame = {key: value for key, value in frame.items() if keys.wants(key)}
            first = len(rows)
            keys.allow(first)
            while orphans and orphans[-1][0] > level:
                first = orphans.pop()[1]
            if (own := _enclose(rows[first:], frame, measured)) is not None:
                rows.append(header | own)
                numbers.append(start)
            orphans.append((level, first))
            frame = None
        else:
            key, _, value = line.partition(":")
            if key == "LevelName":
                levels.append(value.strip())
            elif frame is not None and key:
                frame[key] = value
            elif key == "Level" and re.fullmatch(r" ?[0-9]{1,2}", value):
                level = int(value)
    if frame is not None or not text.rstrip().endswith("End ***"):
        raise Unreadable(
            f"the E-Prime log is cut off at line {line_number}, so its last value may be too. "
            "If the run crashed, delete the lines after the last '*** LogFrame End ***'.",
            unfinished=True,
        )
    table = keys.table(rows, numbers)
    if level != 1:
        table.notes.append("the log has no closing frame: the run was aborted or is still going")
    return table


def _enclose(inner: list[Cells], frame: Cells, measured: frozenset[str]) -> Cells | None:
    """Lend a frame's keys to the rows inside it. Returns its own row, if it makes one."""
    if not inner:
        return frame
    own, lent = None, frame
    if measured and measured <= set(map(fold, frame)):
        own = dict(set(inner[0].items()).intersection(*(row.items() for row in inner))) | frame
        lent = {key: value for key, value in frame.items() if fold(key) not in measured}
    for row in inner:
        row.update(lent | row)
    return own
