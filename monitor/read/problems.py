"""Why something cannot be read with certainty."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    """One reason to hold a participant or a file."""

    cause: str  # the same for every problem of its sort, such as "ragged-row"; no ids or values
    text: str  # where, what was found and what to do
    rows: tuple[int, ...] = ()  # numbered as a spreadsheet shows them
    column: str | None = None
    key: str | None = None  # of the study file: probably wrong if most files have this problem
    ruling: str | None = None  # the kind of row, if "are data" or "are not data" would settle it

    def __str__(self) -> str:
        return self.text
