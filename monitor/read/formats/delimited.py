"""Delimited text. The right separator is the one that makes a header of the plan's columns."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from math import isnan

from monitor.numerals import number
from monitor.read.columns import Needs, Table, Unreadable
from monitor.read.header import Header, find_header, is_complete
from monitor.read.rows import Sieve, tabulate

HEAD = 1 << 18  # the header is sought in this many characters
_NO_SEPARATOR = "\x1f"
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*[\r\n]', re.IGNORECASE)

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
    return best


def read_delimited(text: str, needs: Needs) -> Table:
    """The table in this text."""
    sieve, body = split(text, needs)
    return tabulate(sieve, body, open_ended=text[-1] not in "\r\n")


def split(text: str, needs: Needs) -> tuple[Sieve, list[list[str]]]:
    """The header, with any faults of quoting, and every record below it."""
    separator, header = find_layout(text, needs)
    if not is_complete(header, needs):
        if not header.named:
            raise Unreadable("there is no header row. Put the column names above the data.")
        if "\n" not in text and "\r" not in text:
            raise Unreadable("the file ends within its first row.", unfinished=True)
    sieve, rows = Sieve(header, needs, separator), None
    with suppress(csv.Error):
        rows = list(records(lines_of(text), separator, strict=True))
    line_ends = text.count("\n") + text.count("\r") - text.count("\r\n")
    open_ended = text[-1] not in "\r\n"
    if rows is None or len(rows) < line_ends + open_ended:
        rows, sieve.faults = _with_odd_quotes(list(lines_of(text)), separator, header)
    return sieve, rows[header.position + 1 :]


def _with_odd_quotes(
    lines: list[str], separator: str, header: Header
) -> tuple[list[list[str]], dict[int, str]]:
    """Records of text whose quotes are stray or span lines. A stray one never swallows a row."""
    position = 0

    def counted() -> Iterator[str]:
        nonlocal position
        while position < len(lines):
            position += 1
            yield lines[position - 1]

    above = records(counted(), separator)
    rows = [next(above, []) for _ in range(header.position + 1)]  # as the header was found
    faults, width = {}, len(header.cells)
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
            fault = f"row {len(rows) + 1} opens a quote that is not closed. Close or remove it."
            to_the_end = position == len(lines) > start + 1
            if to_the_end and not _are_rows(lines[start : start + 9], separator, width):
                raise Unreadable(fault, unfinished=True)
            faults[len(rows) - header.position - 1] = fault
            row = [cell.strip('"') for cell in line.split(separator)]
        rows.append(row)
        position = start + 1
    return rows, faults


def _are_rows(lines: list[str], separator: str, width: int) -> bool:
    """Whether these are several rows of the table, and not one with line breaks in a cell."""
    if len(lines) < 2:
        return False
    rows = [line.split(separator) for line in lines if line.strip()]
    return all(len(row) == width for row in rows) and any(
        sum(not isnan(number(cell.strip())) for cell in column) > 1
        for column in zip(*rows, strict=True)
    )
