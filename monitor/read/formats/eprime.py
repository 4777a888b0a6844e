"""E-Prime's text logs."""

import re

from monitor.read.columns import Needs, Table, Unreadable
from monitor.read.keyed import Cells, Keys
from monitor.text import fold


def read_eprime(text: str, needs: Needs) -> Table:
    """A row for each innermost frame, with the keys of the header and of the frames round it.

    Inner frames come before their parent. The innermost of two like keys wins; `Key[Block]`
    names that of one level, as E-DataAid does. An outer frame that holds the measurement is a row
    too, so that it counts once however many frames are inside it.
    """
    keys, measured = Keys(needs), frozenset(map(fold, needs.values))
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
            cause="cut-off",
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
