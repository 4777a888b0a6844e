"""What the bytes of a file say about whether it is still being written."""

from monitor.read.signatures import is_binary
from monitor.text import encoding_of

_HEAD = 4096


def finished_rows(data: bytes) -> bytes | None:
    """The file up to its last line end; None for a workbook, or if no line is whole."""
    if is_binary(data):
        return None
    encoding = _line_encoding(data)
    ends = [_after_last(data, end.encode(encoding)) for end in "\n\r"]
    return data[: max(ends)] or None


def ends_in_value(data: bytes) -> bool:
    """Whether the last line has no line end, and no quote or bracket shows that it is whole."""
    if not data or is_binary(data):
        return False
    encoding = _line_encoding(data)
    return not data.endswith(tuple(end.encode(encoding) for end in '\n\r"}]\x1a'))


def _line_encoding(data: bytes) -> str:
    """An encoding that spells line ends and punctuation as the file does."""
    if b"\0" not in data[:_HEAD]:
        return "ascii"
    big_endian = data.startswith(b"\xfe\xff") or encoding_of(data[:_HEAD]) == "utf-16-be"
    return "utf-16-be" if big_endian else "utf-16-le"


def _after_last(data: bytes, character: bytes) -> int:
    """Where the last such character ends, or 0. In UTF-16 its bytes may straddle two others."""
    at = data.rfind(character)
    while at > 0 and at % len(character):
        at = data.rfind(character, 0, at + 1)
    return at + len(character) if at >= 0 else 0
