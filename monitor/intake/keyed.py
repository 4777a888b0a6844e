"""Formats in which each value comes with its key: JSON, JSON Lines and E-Prime text logs."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from monitor.intake.columns import Column, Needs, Table, Unreadable
from monitor.intake.header import locate
from monitor.numerals import Marks, unambiguous
from monitor.text import fold

MAX_DEPTH = 50
_TOO_DEEP = f"the JSON is nested more than {MAX_DEPTH} deep. Save one flat object per trial."
_BETWEEN = re.compile(r"[\s,]*")
_REST_OF_TOKEN = re.compile(r"[\w.+\-\\]*\s*")


def _table(rows: Sequence[Mapping[str, str]], numbers: Sequence[int], needs: Needs) -> Table:
    if not rows:
        raise Unreadable("the file has no trials yet.", unfinished=True)
    names = tuple(dict.fromkeys(key for row in rows for key in row))
    marks = Marks(needs.decimal)
    columns = {
        key: Column.of(names[at].strip(), [row.get(names[at], "") for row in rows], marks)
        for key, at in locate(names, needs).items()
    }
    return Table([name.strip() for name in names], columns, np.array(numbers, np.intp))


def read_json(text: str, needs: Needs) -> Table:
    """A row for each object; nested keys are joined with dots. Rows are numbered from 1."""
    needed = {fold(name) for name in needs.columns}
    try:
        rows = [row for value in _values(text, needs, needed) for row in _rows(value, needed, 0)]
    except RecursionError:
        raise Unreadable(_TOO_DEEP) from None
    return _table(rows, range(1, len(rows) + 1), needs)


def _values(text: str, needs: Needs, needed: set[str]) -> Iterator[Any]:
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


def _rows(value: Any, needed: set[str], depth: int) -> list[dict[str, str]]:
    """The trials in a value. An object round a list of trials lends them its other keys."""
    if depth > MAX_DEPTH:
        raise Unreadable(_TOO_DEEP)
    if isinstance(value, list):
        return [row for item in value for row in _rows(item, needed, depth + 1)]
    if not isinstance(value, dict):
        raise Unreadable("the JSON is not a list of objects. Save one object per trial.")
    lists = {k: v for k, v in value.items() if isinstance(v, list) and v and isinstance(v[0], dict)}
    own = _flat({k: v for k, v in value.items() if k not in lists}, "", depth)
    lacking = needed - set(map(fold, own)) if lists else set()
    if lacking or (not needed and depth == 0):
        for items in sorted(lists.values(), key=len, reverse=True):
            inner = _rows([i for i in items if isinstance(i, dict)], lacking, depth + 1)
            if not needed or any(fold(key) in lacking for row in inner for key in row):
                return [own | row for row in inner]
    return [own]


def _flat(value: dict[str, Any], prefix: str, depth: int) -> dict[str, str]:
    if depth > MAX_DEPTH:
        raise Unreadable(_TOO_DEEP)
    cells = {}
    for key, item in value.items():
        if isinstance(item, dict):
            cells.update(_flat(item, f"{prefix}{key}.", depth + 1))
        else:
            cells[_cell(prefix + key)] = _cell(item)
    return cells


def _cell(item: Any) -> str:
    if isinstance(item, str):  # an escape can spell half a character, which cannot be stored
        return item if item.isascii() else item.encode(errors="replace").decode()
    if isinstance(item, list):
        return f"[{','.join(map(_cell, item))}]"
    return "" if item is None else json.dumps(item)


def read_eprime(text: str, needs: Needs) -> Table:
    """A row for each innermost frame, with the keys of the header and of the frames round it.

    Inner frames come before their parent. The innermost of two like keys wins; `Key[Block]`
    names that of one level, as E-DataAid does.
    """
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
            header, frame, orphans = frame, None, []
        elif line == "*** LogFrame End ***" and frame is not None:
            if by_level and 0 < level <= len(levels):
                frame |= {f"{key}[{levels[level - 1]}]": value for key, value in frame.items()}
            first = len(rows)
            while orphans and orphans[-1][0] > level:
                first = orphans.pop()[1]
            for row in rows[first:]:
                row.update({key: value for key, value in frame.items() if key not in row})
            if first == len(rows):
                rows.append(header | frame)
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
    table = _table(rows, numbers, needs)
    if level != 1:
        table.notes.append("the log has no closing frame: the run was aborted or is still going")
    return table
