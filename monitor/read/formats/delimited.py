"""Delimited text. The right separator is the one that makes a header of the plan's columns."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from math import isnan

from monitor.numerals import number
from monitor.read.columns import Needs, Table, Unreadable
from monitor.read.header import Header, find_header, given_header, is_complete, keys_of
from monitor.read.problems import Problem
from monitor.read.records import RecordList
from monitor.read.rows import judge
from monitor.read.verdicts import Body

HEAD = 1 << 18  # the header is sought in this many characters
_NO_SEPARATOR = "\x1f"
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*[\r\n]', re.IGNORECASE)
_GAP = Problem(
    "gap",
    "has a gap under a column's name, so its cells may have slipped. Write NA in the gap.",
    ruling="rows that are out of line with the header",
)
_OPEN_QUOTE = Problem("open-quote", "opens a quote that is not closed. Close or remove it.")

csv.field_size_limit(2**31 - 1)  # jsPsych puts whole pages and recordings in a cell


def records(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    """The cells of each record. Runs of spaces are one separator, as in aligned columns."""
    if separator == " ":
        lines = (line.strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def lines_of(text: str) -> io.StringIO:
    """The lines, however they end."""
    return io.StringIO(text, newline="")


def find_layout(text: str, needs: Needs) -> tuple[str, Header]:
    """The separator and the header row."""
    head = text[:HEAD]
    declared = _DECLARED.match(head)
    separators = [s for s in ",\t;|" if s in head]
    if declared and declared[1] not in '"\r\n':
        separators = [declared[1]]
    else:  # those of the first line first: it is usually the header
        first = head.partition("\n")[0]
        separators.sort(key=first.count, reverse=True)
    best = _NO_SEPARATOR, Header(0, (), 0, 0)
    for separator in (*separators, _NO_SEPARATOR, " "):
        header = find_header(records(lines_of(head), separator), needs)
        if len(header.cells) == 1 and separator != _NO_SEPARATOR:
            continue  # in a file of one column, 1,5 is one cell
        if separator == " " and (header.found <= best[1].found) and (needs.columns or separators):
            continue
        if header.merit > best[1].merit:
            best = separator, header
        if header.named > 1 and needs.columns and is_complete(header, needs):
            break
    if needs.names and not (needs.columns and is_complete(best[1], needs)):
        return _separator_for(head, (*separators, " ", _NO_SEPARATOR), needs), given_header(needs)
    return best


def _separator_for(head: str, separators: Iterable[str], needs: Needs) -> str:
    """The separator that most often gives a cell for each of the plan's `columns`."""

    def merit(separator: str) -> tuple[int, int]:
        widths = [len(row) for row in islice(records(lines_of(head), separator), 50)]
        return widths.count(len(needs.names)), sum(widths)

    return max(separators, key=merit)


def read_delimited(text: str, needs: Needs) -> Table:
    """The table in this text."""
    return judge(split(text, needs), open_ended=text[-1] not in "\r\n")


def split(text: str, needs: Needs) -> Body:
    """Every record below the header, with any faults of quoting."""
    separator, header = find_layout(text, needs)
    check_header(header, text, needs)
    rows = None
    open_quotes: list[int] = []
    with suppress(csv.Error):
        rows = list(records(lines_of(text), separator, strict=True))
    line_ends = text.count("\n") + text.count("\r") - text.count("\r\n")
    if rows is None or len(rows) < line_ends + (text[-1] not in "\r\n"):
        rows, open_quotes = _with_odd_quotes(list(lines_of(text)), separator, header)
    body = Body(header, RecordList(rows[header.position + 1 :]), needs, separator, text)
    for position in open_quotes:
        body.fault(position, _OPEN_QUOTE)
    if separator == " " and header.position >= 0 and '"' not in text:
        lines = list(lines_of(text))[header.position :]
        for position in _out_of_line(lines, body.places.values()):
            if body.records.widths[position] == len(header.cells):
                body.fault(position, _GAP)
    return body


def check_header(header: Header, text: str, needs: Needs) -> None:
    """Raise Unreadable if what was taken for the header is none."""
    if header.position >= 0 and header.found and _has_rows_in_it(header, text, needs):
        raise Unreadable(
            "the header and the rows are all on one line: the file has lost its line breaks. "
            "Export it again; from JATOS, save JSON instead.",
            cause="no-line-breaks",
        )
    if is_complete(header, needs):
        return
    if not header.named:
        raise Unreadable(
            "there is no header row. Name the columns in data.columns, or above the data.",
            cause="no-header",
            key="data.columns",
        )
    if "\n" not in text and "\r" not in text:
        raise Unreadable("the file ends within its first row.", unfinished=True, cause="cut-off")


def _has_rows_in_it(header: Header, text: str, needs: Needs) -> bool:
    """Whether a header goes on with numbers and cells that repeat, and only its like follow."""
    cells = [cell for cell in header.cells if cell]
    if len(set(cells)) == len(cells):
        # In quoted text, a name runs into the first cell of the next row: "cond""833".
        glued = tuple(f'{name}"' for name in keys_of(needs.columns))
        return any(key.startswith(glued) for key in keys_of(header.cells))
    lines = [line for line in islice(lines_of(text[:HEAD]), header.position, None) if line.strip()]
    numbers = sum(not isnan(number(cell.rpartition('"')[2])) for cell in cells)
    return numbers > 1 and all(line[:8] == lines[0][:8] for line in lines)


def _out_of_line(lines: list[str], places: Iterable[int]) -> list[int]:
    """In columns that are aligned under the first line: the rows with a gap under a needed name.

    Their count of cells may be right all the same, if a note has a space in it.
    """
    names, *rows = ([word.span() for word in re.finditer(r"\S+", line)] for line in lines)

    def is_under(row: list[tuple[int, int]], at: int) -> bool:
        return (
            at < min(len(row), len(names))
            and row[at][0] < names[at][1]
            and names[at][0] < row[at][1]
        )

    aligned = sum(all(is_under(row, at) for at in range(len(names))) for row in rows)
    if 2 * aligned <= sum(map(bool, rows)):
        return []
    under = [(at, *names[at]) for at in places if at < len(names)]
    return [
        position
        for position, row in enumerate(rows)
        if any(
            not is_under(row, at) and lines[position + 1][start : end + 1].isspace()
            for at, start, end in under
        )
    ]


def _with_odd_quotes(
    lines: list[str], separator: str, header: Header
) -> tuple[list[list[str]], list[int]]:
    """Records of text whose quotes are stray or span lines. A stray one never swallows a row."""
    position = 0

    def counted() -> Iterator[str]:
        nonlocal position
        while position < len(lines):
            position += 1
            yield lines[position - 1]

    above = records(counted(), separator)
    rows = [next(above, []) for _ in range(header.position + 1)]  # as the header was found
    faults, width = [], len(header.cells)
    reached = 0  # the lines before this one were inside a stray quote, and are taken one by one
    while position < len(lines):
        start = position
        if start + 1 >= reached:
            with suppress(csv.Error):
                row = next(records(counted(), separator, strict=True))
                if not _are_rows(lines[start:position], separator, width):
                    rows.append(row)
                    continue
            reached = position
        line = lines[start].rstrip("\r\n")
        row = next(records([line + "\n"], separator))
        if row and row[-1].endswith("\n"):  # still inside the quotes at the end of the line
            to_the_end = position == len(lines) > start + 1
            if to_the_end and not _are_rows(lines[start : start + 9], separator, width):
                reason = f"row {len(rows) + 1} {_OPEN_QUOTE}"
                raise Unreadable(reason, unfinished=True, cause=_OPEN_QUOTE.cause)
            faults.append(len(rows) - header.position - 1)
            row = [cell.strip('"') for cell in line.split(separator)]
        rows.append(row)
        position = start + 1
    return rows, faults


def _are_rows(lines: list[str], separator: str, width: int) -> bool:
    """Whether these are several rows of the table, and not one with line breaks in a cell."""
    if len(lines) < 2:
        return False
    first, *rest = (line.split(separator) for line in lines)
    is_ditto = '"' in map(str.strip, first)  # such a row may be short, like any other
    whole = [row for row in rest if len(row) >= (2 if is_ditto and len(first) > 2 else width)]
    if not whole or (len(first) < width and not is_ditto):
        return False
    numeric = [at for at, cell in enumerate(first[:width]) if not isnan(number(cell.strip()))]
    if not numeric:
        return all(len(row) >= width and row[0].strip() for row in (first, *rest))
    return any(
        not isnan(number(row[at].strip())) for row in whole for at in numeric if at < len(row)
    )
