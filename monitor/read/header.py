"""Finding the header row: it is the one that names the plan's columns."""

from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import islice
from math import isnan
from typing import NamedTuple

from monitor.keys import nearest
from monitor.numerals import number
from monitor.read.columns import Needs, Unreadable
from monitor.text import first_few, fold

SEARCHED_ROWS = 200


class Header(NamedTuple):
    """A candidate for the header row."""

    position: int  # among the file's records, from 0
    cells: tuple[str, ...]
    found: int  # how many of the needed columns it names
    named: int  # how many of its cells hold a name

    @property
    def merit(self) -> tuple[int, int]:
        """Greater is likelier."""
        return self.found, self.named


@lru_cache(maxsize=256)
def keys_of(cells: tuple[str, ...]) -> tuple[str, ...]:
    """The folded names. A study's files share a header, so this is nearly always remembered."""
    return tuple(map(fold, cells))


def find_header(records: Iterable[Sequence[str]], needs: Needs) -> Header:
    """The first row that names every needed column, else the row that comes nearest."""
    needed = set(keys_of(needs.columns))
    best = Header(0, (), 0, 0)
    above = []
    for position, record in enumerate(islice(records, SEARCHED_ROWS)):
        above.append(cells := tuple(record))
        keys = set(keys_of(cells)) - {""}
        found = sum(1 for name in needed if name in keys or _outer(name, keys))
        if not found:  # a header is the row with most distinct words
            keys = {key for key in keys if isnan(number(key))}
            if best.named > 1 and len(keys) < 1.5 * best.named:
                continue
        if (found, len(keys)) > best.merit:
            best = Header(position, cells, found, len(keys))
        if needed and found == len(needed) and len(keys) > 1:  # one cell alone may be a title
            break
    # Joined files: the rows above are data if they are under a header that lacks a column.
    for position, cells in enumerate(above[: max(best.position - 1, 0)] if best.found else ()):
        if len(above[position + 1]) == len(cells) and is_header_like(
            cells, keys_of(best.cells), needs
        ):
            return Header(position, cells, best.found, best.named)
    return best


def given_header(needs: Needs) -> Header:
    """The header of a file that has none, from the plan's `columns`."""
    return Header(-1, needs.names, len(set(keys_of(needs.columns))), len(needs.names))


def is_header_like(row: Sequence[str], names: Collection[str], needs: Needs) -> bool:
    """Whether the row is a header: most of its cells are these names, or it has all needed."""
    keys = [key for key in keys_of(tuple(row)) if key]
    needed = set(keys_of(needs.columns))
    shared = {key for key in keys if key in names}
    return (
        len(shared) >= 2
        and (2 * len(shared) >= len(keys) or (bool(needed) and needed <= shared))
        and (needs.id is None or fold(needs.id) in shared)
        and all(isnan(number(key)) for key in keys if key not in shared)
    )


def _outer(name: str, keys: Collection[str]) -> str | None:
    """The column whose cells may hold this one as JSON: `response` for `response.q0`."""
    while name := name.rpartition(".")[0]:
        if name in keys:
            return name
    return None


def is_complete(header: Header, needs: Needs) -> bool:
    """Whether it names every needed column."""
    return header.named > 0 and header.found == len(set(keys_of(needs.columns)))


@lru_cache(maxsize=64)  # a study's files share a header; the answer must not be changed
def locate(cells: tuple[str, ...], needs: Needs) -> dict[str, int]:
    """Where each column to be returned stands, by folded name."""
    keys = keys_of(cells)
    absent = [name for name in dict.fromkeys(needs.columns) if not _key(name, keys)]
    if absent:
        raise NoColumn(absent, cells, needs)
    places = {}
    for name in (*needs.columns, *(name for name in needs.optional if fold(name) in keys)):
        meant = _key(name, keys)
        at = [i for i, key in enumerate(keys) if key == meant]
        exact = [i for i in at if cells[i].strip() == name.strip()]
        if len(at) > 1 and len(exact) != 1:
            raise Unreadable(
                f"column {name!r} appears more than once (columns {at[0] + 1} and {at[1] + 1}). "
                "Rename or remove the one that is not meant.",
                cause="column-twice",
                column=name,
            )
        places[fold(name)] = (exact or at)[0]
    if needs.all_columns or not needs.columns:
        for i, key in enumerate(keys):
            if key:
                places.setdefault(key, i)
    return places


def _key(name: str, keys: tuple[str, ...]) -> str | None:
    return fold(name) if fold(name) in keys else _outer(fold(name), keys)


class NoColumn(Unreadable):
    """The likeliest header lacks the columns `absent`."""

    def __init__(self, absent: list[str], cells: tuple[str, ...], needs: Needs) -> None:
        self.absent, self._needed = absent, set(keys_of(needs.columns))
        self.names = list({fold(cell): cell.strip() for cell in cells if cell.strip()}.values())
        # A row that names no needed column may be somebody's data, which a reason must not quote.
        self.is_header = not self._needed.isdisjoint(map(fold, self.names))
        super().__init__(self.sentence(), cause="no-column", column=absent[0])

    def sentence(self, derived: Sequence[str] = (), causes: Sequence[str] = ()) -> str:
        """What is wrong, with any further names that may be meant and sentences on the cause."""
        # Of two names that are as near, the one that the plan has no use for yet is likelier.
        options = [*sorted(self.names, key=lambda name: fold(name) in self._needed), *derived]
        said = [
            f"{name!r} (did you mean {meant!r}?)"
            if (meant := nearest(name, options))
            else repr(name)
            for name in self.absent
        ]
        has = "If the file has no header, name its columns in data.columns."
        if self.is_header:
            has = f"It has {some_of(self.names, 8)}"
        fix = (
            "Correct the name in the file or the study file, or list the file under data.ignore if "
            "it is an aborted run or not data."
        )
        return " ".join([f"there is no column {first_few(said, 5)}.", has, *causes, fix])


def some_of(names: Sequence[str], most: int) -> str:
    """The first names of a header, as the end of a sentence."""
    shown = ", ".join(repr(name[:30]) for name in names[:most])
    return f"{shown}, …" if len(names) > most else f"{shown}."
