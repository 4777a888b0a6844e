"""Large delimited files: numpy finds the irregular rows, and pandas' C parser reads the columns.

The rows are judged by the same pass as those of a small file, so the table is the same.
"""

import codecs
import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from monitor.numerals import Marks
from monitor.read.columns import Column, Needs, Table
from monitor.read.formats.delimited import HEAD, check_header, find_layout, lines_of, records
from monitor.read.header import keys_of
from monitor.read.missing import MISSING
from monitor.read.rows import judge
from monitor.read.verdicts import Body
from monitor.text import fold

_CHUNK = 1 << 18  # stays in the processor's cache
_BLOCK = 1 << 16  # rows parsed at a time, so that their text never piles up
_MISSING = [*MISSING, "nan"]
Positions = NDArray[np.intp]


class _Coded(NamedTuple):
    codes: Positions
    texts: list[str]


class NumberColumn(Column):
    """A column parsed straight to numbers. Its text is made only if asked for."""

    def __init__(self, name: str, numbers: NDArray[np.float64]) -> None:
        self.name, self._numbers = name, numbers

    @cached_property
    def _factors(self) -> tuple[Positions, NDArray[np.float64]]:
        codes, distinct = pd.factorize(self._numbers)
        return codes + 1, distinct

    @property
    def codes(self) -> Positions:
        return self._factors[0]

    @cached_property
    def values(self) -> list[str]:
        return ["", *(repr(x).removesuffix(".0") for x in self._factors[1].tolist())]

    def without(self, rows: Sequence[int]) -> Column:
        """The column with the rows at these positions left out."""
        return NumberColumn(self.name, np.delete(self._numbers, rows))

    def rows_where(self, test: Callable[[str], bool]) -> list[int]:
        """No rows: the test is for words."""
        return []

    def lettered(self) -> list[str]:
        """No cells."""
        return []

    @property
    def has_empty(self) -> bool:
        """Whether any row has no number."""
        return bool(self.empty().any())

    def empty(self) -> NDArray[np.bool_]:
        """Which rows have no number."""
        return np.isnan(self._numbers)

    @property
    def is_percent(self) -> bool:
        """A percentage would have made this a column of text."""
        return False

    @cached_property
    def _parsed(self) -> tuple[NDArray[np.float64], dict[int, str], dict[int, str]]:
        return self._numbers, {0: ""} if np.isnan(self._numbers).any() else {}, {}


def read_large(data: bytes, encoding: str, head: str, needs: Needs) -> Table | None:
    """The table, or None if the file is too irregular for this route."""
    separator, header = find_layout(head, needs)
    check_header(header, head, needs)
    if separator not in ",\t;|":
        return None
    sample = list(islice(records(lines_of(head[:HEAD]), separator), header.position + 1, None))[:-1]
    try:
        if codecs.lookup(encoding).name not in ("utf-8", "utf-8-sig"):
            data = data.decode(encoding).encode()
        if "\n" not in head:
            data = data.replace(b"\r", b"\n")
        outline = _outline(data, ord(separator))
        if outline is None or not sample or b"\0" in data or data.endswith(b"\x1a"):
            return None
        bounds, widths = (each[header.position + 1 :] for each in outline)
        lines = _Lines(data, bounds, widths, separator, needs, sample)
        body = Body(header, lines, needs, separator, head)
        return judge(body, open_ended=not data.endswith((b"\n", b"\r")))
    except ValueError:  # bad bytes or quotes: the careful reader will say where
        return None


@dataclass
class _Lines:
    """The records below the header, left as bytes until they are asked for."""

    data: bytes
    bounds: Positions
    widths: Positions
    separator: str
    needs: Needs
    sample: list[list[str]]

    def row(self, position: int) -> list[str]:
        text = self.data[self.bounds[position] : self.bounds[position + 1]].decode()
        return next(records(lines_of(text.replace("\ufeff", "")), self.separator), [])

    def ends_empty(self) -> NDArray[np.bool_]:
        every, last = np.frombuffer(self.data, np.uint8), self.bounds[1:] - 1
        for line_end in b"\n\r":
            last -= every[last] == line_end
        return np.asarray(every[last] == ord(self.separator))

    def columns(self, names: dict[int, str], marks: Marks) -> dict[int, Column]:
        numeric, mark = self._numeric(
            names, replace(marks)
        )  # a copy, as no row has been judged yet
        # Text is read as fixed-width bytes, since pandas' categories would merge 007 with 7.
        types = {at: None if at in numeric else _text_type(self.sample, at) for at in names}
        parsed = self._parse(types, mark)
        if again := names.keys() - parsed.keys():
            parsed |= self._parse(dict.fromkeys(again, "O"), mark)
        return {at: _column(name, parsed[at], marks) for at, name in names.items()}

    def _numeric(self, names: dict[int, str], marks: Marks) -> tuple[list[int], str]:
        """The places that the plan and the first rows allow to be floats, and their mark."""
        cells = {
            at: [row[at].strip() for row in self.sample if at < len(row)]
            for at, name in names.items()
            if fold(name) in keys_of(self.needs.numeric) and fold(name) != fold(self.needs.id or "")
        }
        mark = "," if any("," in cell for column in cells.values() for cell in column) else "."
        return [
            at
            for at, column in cells.items()
            if mark not in "".join(column) or marks.is_decimal(mark, column)
            if mark != self.separator and marks.declared in (None, mark)
        ], mark

    def _parse(self, types: dict[int, Any], mark: str) -> dict[int, Any]:
        """Each column by place: floats where its type is None, else `_Coded`."""
        missing: Any = {at: _MISSING for at, kind in types.items() if not kind}
        source = io.BytesIO(self.data)
        source.seek(int(self.bounds[0]))
        frames = pd.read_csv(
            source,
            sep=self.separator,
            header=None,
            names=range(max(types) + 1),
            usecols=sorted(types),
            index_col=False,
            chunksize=_BLOCK,
            low_memory=False,
            dtype={at: kind for at, kind in types.items() if kind},
            na_values=missing,
            keep_default_na=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            decimal=mark,
        )
        return _gather(frames, types, len(self.widths))


def _outline(data: bytes, separator: int) -> tuple[Positions, Positions] | None:
    """Where each record starts (and the last ends), and its number of cells; None if in doubt."""
    every = np.frombuffer(data, np.uint8)
    quoted, returns = b'"' in data, b"\r" in data
    ends, counts, inside, carried = [np.zeros(1, np.intp)], [], 0, 0
    for start in range(0, len(every), _CHUNK):
        chunk = every[start : start + _CHUNK]
        cuts, breaks = chunk == separator, chunk == 10
        if returns:
            following = every[start + 1 : start + 1 + _CHUNK]
            if ((chunk[: len(following)] == 13) & (following != 10)).any():
                return None  # line ends of two kinds
        if quoted:
            quotes = np.flatnonzero(chunk == 34)
            opening, closing = quotes[inside::2] + start, quotes[1 - inside :: 2] + start
            before = every[opening[opening > 3] - 1]
            after = every[closing[closing < len(every) - 1] + 1]
            if not np.isin(np.concatenate([before, after]), (separator, 10, 13, 34)).all():
                return None  # a quote in the middle of a cell
            spans = np.diff(quotes, prepend=0, append=len(chunk))
            outside = np.repeat(np.arange(len(spans)) % 2 == inside, spans)
            if (breaks > outside).any():
                return None  # a line break in a cell, or two stray quotes
            cuts &= outside
            inside = (inside + len(quotes)) % 2
        at = np.flatnonzero(breaks)
        # A line break is never a separator, so it may as well be counted with the next line.
        cells = np.add.reduceat(cuts.view(np.uint8), np.append(0, at), dtype=np.int32)
        cells[0] += carried
        carried = int(cells[-1])
        ends.append(at + start + 1)
        counts.append(cells[:-1])
    if not data.endswith(b"\n"):
        ends.append(np.array([len(data)]))
        counts.append(np.array([carried]))
    return None if inside else (np.concatenate(ends), np.concatenate(counts).astype(np.intp) + 1)


def _gather(frames: Iterable[pd.DataFrame], types: dict[int, Any], count: int) -> dict[int, Any]:
    """Join the blocks of each column. One that proves not to be of its type is left out."""
    whole: dict[int, Any] = {
        at: np.empty(count, np.intp if t else float) for at, t in types.items()
    }
    seen: dict[int, dict[str, int]] = {at: {} for at, kind in types.items() if kind}
    done = 0
    for frame in frames:
        for at in list(whole):
            block = np.asarray(frame[at], types[at])
            if not _is_intact(block, at not in seen):
                del whole[at]
                continue
            if at in seen:
                (codes, texts), index = _encode(block), seen[at]
                block = np.array([index.setdefault(text, len(index)) for text in texts])[codes]
            whole[at][done : done + len(frame)] = block
        done += len(frame)
    if done != count:
        raise ValueError("pandas has found other rows")
    return {at: _Coded(got, list(seen[at])) if at in seen else got for at, got in whole.items()}


def _text_type(sample: list[list[str]], at: int) -> str:
    longest = max((len(row[at].encode()) for row in sample if at < len(row)), default=0)
    return "O" if longest > 28 else f"S{(longest + 3) // 8 * 8 + 8}"


def _is_intact(column: Any, numeric: bool) -> bool:
    """Whether numbers are all finite or missing, and no text fills its width."""
    if numeric:
        return column.dtype.kind in "if" and not np.isinf(column).any()
    return (
        column.dtype.kind == "O"
        or not np.ascontiguousarray(column)[:, None].view("u1")[:, -1].any()
    )


def _encode(column: Any) -> _Coded:
    if column.dtype.kind == "O":
        codes, texts = pd.factorize(column, use_na_sentinel=False)
        return _Coded(codes, [text if isinstance(text, str) else "" for text in texts])
    first, *rest = np.ascontiguousarray(column)[:, None].view(np.uint64).T
    codes = pd.factorize(first)[0]
    for word in rest:
        if word.any():
            more, distinct = pd.factorize(word)
            codes = pd.factorize(codes * len(distinct) + more)[0]
    example = np.empty(codes.max(initial=-1) + 1, np.intp)
    example[codes] = np.arange(len(codes))
    return _Coded(codes, [text.decode() for text in column[example].tolist()])


def _column(name: str, parsed: Any, marks: Marks) -> Column:
    if not isinstance(parsed, _Coded):
        return NumberColumn(name, parsed)
    codes, texts = parsed
    distinct = Column.of(name, [text.replace("\ufeff", "") for text in texts])
    merged = len(distinct.values) < len(texts)
    return Column(name, distinct.codes[codes] if merged else codes, distinct.values, marks)
