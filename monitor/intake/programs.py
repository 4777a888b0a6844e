"""Habits of particular programs, recognised by their headers."""

from collections.abc import Iterator
from itertools import takewhile

from monitor.text import fold

# Status as words and as codes; the channel says the same in any language.
_TRYOUTS = {
    "status": {"survey preview", "survey test", "offline survey preview", "1", "2", "9", "17"},
    "distributionchannel": {"preview", "test"},
}
_LABELS = {"responseid": "response id", "startdate": "start date", "enddate": "end date"}


def is_habit(keys: tuple[str, ...]) -> bool:
    """Whether this is the header of Habit2's first table."""
    return "totallook" in keys and "looks" in keys


def habit_trials(body: list[list[str]], width: int) -> list[list[str]]:
    """The first table only, without the four cells that each look adds to its row."""
    trials = takewhile(lambda row: "".join(row).strip(), body)
    return [[*row, ""][:width] for row in trials]


def is_qualtrics(keys: tuple[str, ...]) -> bool:
    """Whether this is the header of a Qualtrics export."""
    return "responseid" in keys or ("startdate" in keys and "enddate" in keys)


def qualtrics_extras(keys: tuple[str, ...], body: list[list[str]]) -> Iterator[tuple[int, str]]:
    """The positions of rows that are not responses, with what they are."""
    own = "responseid" in keys or "distributionchannel" in keys or "progress" in keys
    tryouts = [(keys.index(key), words) for key, words in _TRYOUTS.items() if own and key in keys]
    labels = [(keys.index(key), label) for key, label in _LABELS.items() if key in keys]
    for position, row in enumerate(body):
        if row and row[0].startswith(('{"ImportId"', "{'ImportId'")):
            if position == 1:  # the questions' wording, in whatever language
                yield 0, "a Qualtrics header"
            yield position, "a Qualtrics header"
        elif any(at < len(row) and fold(row[at]) == label for at, label in labels):
            yield position, "a Qualtrics header"
        elif any(at < len(row) and fold(row[at]) in words for at, words in tryouts):
            yield position, "a Qualtrics preview"
