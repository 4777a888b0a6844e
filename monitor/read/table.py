"""Bytes to a table, whatever program wrote them. The content decides the format, not the name."""

import codecs
import re

from monitor.read.columns import Column, Needs, Table, Unreadable
from monitor.read.formats.delimited import read_delimited
from monitor.read.formats.eprime import read_eprime
from monitor.read.formats.json_text import read_json
from monitor.text import encoding_of

__all__ = ["Column", "Needs", "Table", "Unreadable", "read_table", "text_of"]

LARGE = 1 << 20  # bytes from which pandas' parser repays its overhead
_HEAD = 1 << 20
_BOMS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_JSON = re.compile(r'\s*(?:\[\s*)*(?:\{\s*(?:["}]|$)|\[\s*\]?\s*$)')
_EPRIME = re.compile(r"\s*\*\*\* Header Start")
_MARKUP = re.compile(r"\s*(?:<\?xml|<!doctype|<html|<table|\{\\rtf)", re.IGNORECASE)
_NOT_TEXT = "Export the data as CSV or .xlsx, or list the file under data.ignore."


def read_table(data: bytes, name: str, needs: Needs) -> Table:
    """The table in a file of this name. Raises Unreadable, whose reason leaves the name out."""
    if data.startswith(b"PK\x03\x04"):
        from monitor.read.formats.workbook import read_workbook  # loads openpyxl

        return read_workbook(data, needs)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise Unreadable(
            "this is an old Excel file (.xls), one with a password, or an E-Prime .edat file. "
            + _NOT_TEXT
        )
    encoding = _encoding(data, needs)
    head = _decode(data[:_HEAD], encoding, whole=len(data) <= _HEAD)
    if not head.strip():
        raise Unreadable(
            "the file is empty. If it is an aborted run, list it under data.ignore.",
            unfinished=True,
        )
    if _MARKUP.match(head):
        raise Unreadable(f"this is a web page or a document, not a table. {_NOT_TEXT}")
    named_json = name.lower().endswith((".json", ".jsonl", ".ndjson"))
    if _JSON.match(head[:1000]) or (named_json and "{" in head and head[:4] != "sep="):
        read = read_json
    elif _EPRIME.match(head):
        read = read_eprime
    else:
        read = read_delimited
        if len(data) > LARGE:
            from monitor.read.formats.large import read_large  # loads pandas

            if (table := read_large(data, encoding, head, needs)) is not None:
                return table
    return read(head if len(data) <= _HEAD else _decode(data, encoding), needs)


def text_of(data: bytes) -> str:
    """A whole file as text. Raises Unreadable."""
    return _decode(data, _encoding(data, Needs()))


def _encoding(data: bytes, needs: Needs) -> str:
    """A byte-order mark outranks the plan's `encoding`, which is for files that cannot say."""
    if needs.encoding and not data.startswith(_BOMS):
        return needs.encoding
    if encoding := encoding_of(data) if data else "utf-8":
        return encoding
    if data.endswith(b"\0\0\0\0"):
        raise Unreadable("the file ends in zero bytes: it is only partly copied.", unfinished=True)
    raise Unreadable(f"this is not text in a usual encoding. Set data.encoding. Or: {_NOT_TEXT}")


def _decode(data: bytes, encoding: str, whole: bool = True) -> str:
    try:
        text = (
            data.decode(encoding)
            if whole
            else codecs.getincrementaldecoder(encoding)().decode(data)
        )
    except UnicodeDecodeError as error:
        if error.end == len(error.object) and error.reason.startswith(("unexpected", "truncated")):
            raise Unreadable("the file is cut off within a character.", unfinished=True) from None
        line = data.count(b"\n", 0, error.start) + 1
        raise Unreadable(
            f"line {line} is not {encoding} text. Set data.encoding, or save the file as UTF-8."
        ) from None
    except (LookupError, UnicodeError):
        raise Unreadable(f"{encoding!r} is not a text encoding. Correct data.encoding.") from None
    if "\0" in text:
        raise Unreadable(
            "the file holds zero bytes: it is partly copied, damaged or not text. Copy it again.",
            unfinished=True,
        )
    # Joined files keep their byte-order marks, and DOS programs end with Ctrl-Z.
    return text.replace("\ufeff", "").removesuffix("\x1a")
