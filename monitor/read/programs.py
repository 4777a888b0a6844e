"""Habits of particular programs, recognised by their headers."""

from collections.abc import Iterator

from monitor.text import fold

# Status as words and as codes; the channel says the same in any language.
_TRYOUTS = {
    "status": {"survey preview", "survey test", "offline survey preview", "1", "2", "9", "17"},
    "distributionchannel": {"preview", "test"},
}
IMPORT_ID = ('{"importid"', "{'importid'")  # each cell of the last header row, folded
_LABELS = {"responseid": "response id", "startdate": "start date", "enddate": "end date"}


def is_habit(keys: tuple[str, ...]) -> bool:
    """Whether this is the header of Habit2's first table."""
    return "subjectid" in keys and "totallook" in keys and "looks" in keys


def habit_trials(body: list[list[str]], width: int) -> list[list[str]]:
    """The rows without the four cells that each look adds."""
    return [[*row, ""][:width] if len(row) >= width - 1 else row for row in body]


def habit_looks(keys: tuple[str, ...], body: list[list[str]]) -> Iterator[tuple[int, str]]:
    """The positions of the second table: from a gap and another header, to the first one again."""
    gap = second = False
    for position, row in enumerate(body):
        text = fold("".join(row))
        if gap and not any(map(str.isdigit, text)):
            second |= "look" in text or any(fold(cell) in keys for cell in row if cell)
        if second := second and text != "".join(keys):
            yield position, "Habit2's table of looks"
        gap = not text


def is_qualtrics(keys: tuple[str, ...]) -> bool:
    """Whether this is the header of a Qualtrics export."""
    return "responseid" in keys or ("startdate" in keys and "enddate" in keys)


def qualtrics_extras(keys: tuple[str, ...], body: list[list[str]]) -> Iterator[tuple[int, str]]:
    """The positions of rows that are not responses, with what they are."""
    own = "responseid" in keys or "distributionchannel" in keys or "progress" in keys
    tryouts = [(keys.index(key), words) for key, words in _TRYOUTS.items() if own and key in keys]
    labels = [(keys.index(key), label) for key, label in _LABELS.items() if key in keys]
    if "responseid" in keys:  # the questions' wording, in whatever language
        at = keys.index("responseid")
        first, second = ("".join(row[at : at + 1]) for row in (*body[:2], [], [])[:2])
        if second.startswith("R_") and first and not any(c in "_0123456789" for c in first):
            yield 0, "a Qualtrics header"
    for position, row in enumerate(body):
        if any(at < len(row) and fold(row[at]) == label for at, label in labels):
            yield position, "a Qualtrics header"
        elif any(at < len(row) and fold(row[at]) in words for at, words in tryouts):
            yield position, "a Qualtrics preview"
