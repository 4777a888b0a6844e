"""Habit2: a table of trials, with four more cells for each look, and then a table of looks."""

from monitor.read.verdicts import Body
from monitor.text import fold

_CELLS_OF_A_LOOK = 4


def wrote(body: Body) -> bool:
    """Whether this is the header of Habit2's first table."""
    return {"subjectid", "totallook", "looks"} <= set(body.keys)


def review(body: Body) -> None:
    """Pass over the second table: from a gap and another header, to the first header again."""
    fixed = max(at for at, key in enumerate(body.keys) if key)  # the last name is over the looks
    gap = second = False
    for position in range(len(body)):
        row = body.records.row(position)
        text = fold("".join(row))
        if gap and not any(map(str.isdigit, text)):
            second |= "look" in text or any(fold(cell) in body.keys for cell in row if cell)
        second = second and text != "".join(body.keys)
        looks = [cell for cell in row[fixed:] if cell.strip()]
        if second:
            body.passed[position] = "Habit2's table of looks"
        elif len(row) >= fixed and len(looks) % _CELLS_OF_A_LOOK == 0:
            body.fitting.add(position)
        gap = not text
