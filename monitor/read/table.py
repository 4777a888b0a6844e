"""Bytes to a table, whatever program wrote them. The content decides the format, not the name."""

import io
import re
import zipfile

from monitor.read import signatures
from monitor.read.columns import Column, Needs, Table, Unreadable
from monitor.read.decoding import decode, encoding_for
from monitor.read.formats import ibex
from monitor.read.formats.delimited import read_delimited
from monitor.read.formats.eprime import read_eprime
from monitor.read.formats.json_text import read_json
from monitor.read.formats.ods import read_ods
from monitor.read.formats.workbook import damaged

__all__ = ["Column", "Needs", "Table", "Unreadable", "read_table"]

LARGE = 1 << 20  # bytes from which pandas' parser repays its overhead
MAX_UNPACKED_MB = 200
_HEAD = 1 << 20
_JSON = re.compile(r'\s*(?:\[\s*)*(?:\{\s*(?:["}]|$)|\[\s*\]?\s*$)')
_EPRIME = re.compile(r"\s*\*\*\* Header Start")
_MARKUP = re.compile(r"\s*(?:<\?xml|<!doctype|<html|<table|\{\\rtf)", re.IGNORECASE)


def read_table(data: bytes, name: str, needs: Needs) -> Table:
    """The table in a file of this name. Raises Unreadable, whose reason leaves the name out."""
    if data.startswith(signatures.ZIP):
        return _read_archive(data, needs)
    if data.startswith(signatures.COMPOUND):
        from monitor.read.formats.xls import read_xls  # loads xlrd

        return read_xls(data, needs)
    if what := signatures.unread_format(data):
        raise _not_a_table(what)
    encoding = encoding_for(data, needs)
    head = decode(data[:_HEAD], encoding, whole=len(data) <= _HEAD)
    if not head.strip():
        reason = "the file is empty. If it is an aborted run, list it under data.ignore."
        raise Unreadable(reason, unfinished=True, cause="empty")
    if _MARKUP.match(head):
        raise _not_a_table("a web page or a document")
    named_json = name.lower().endswith((".json", ".jsonl", ".ndjson"))
    if _JSON.match(head[:1000]) or (named_json and "{" in head and head[:4] != "sep="):
        read = read_json
    elif _EPRIME.match(head):
        read = read_eprime
    elif head.lstrip().startswith("#") and ibex.SIGNATURE.search(head):
        read = ibex.read_ibex
    else:
        read = read_delimited
        if len(data) > LARGE:
            from monitor.read.formats.large import read_large  # loads pandas

            if (table := read_large(data, encoding, head, needs)) is not None:
                return table
    return read(head if len(data) <= _HEAD else decode(data, encoding), needs)


def _read_archive(data: bytes, needs: Needs) -> Table:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            sizes = {member.filename: member.file_size for member in archive.infolist()}
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise damaged() from None
    is_ods = b"opendocument.spreadsheet" in data[:200]
    if "xl/workbook.xml" not in sizes and not is_ods:
        raise _not_a_table("a zip archive, a document, or a project of Datavyu, JASP or jamovi")
    if (size := sum(sizes.values()) / 1e6) > MAX_UNPACKED_MB:
        raise Unreadable(
            f"the workbook unpacks to {size:,.0f} MB, over the limit of {MAX_UNPACKED_MB} MB. "
            "Save the sheet as CSV.",
            cause="size",
        )
    if is_ods:
        return read_ods(data, needs)
    from monitor.read.formats.xlsx import read_xlsx  # loads openpyxl

    return read_xlsx(data, needs)


def _not_a_table(what: str) -> Unreadable:
    reason = f"this is {what}, which is not read. {signatures.NOT_A_TABLE}"
    return Unreadable(reason, cause="format", key="data.files")
