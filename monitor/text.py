"""Bytes to text, and the form in which names and ids are compared."""

import unicodedata

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


def encoding_of(data: bytes) -> str | None:
    """The encoding of `data`, or None if it is not text."""
    import chardet

    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=max(1, len(data)))
    return found["encoding"]


def fold(text: str) -> str:
    """The key of a name or id: case and surrounding space do not matter."""
    return unicodedata.normalize("NFC", text).strip().casefold()
