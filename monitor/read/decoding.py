"""Bytes to text, with a reason where they are not the text that the plan expects."""

import codecs

from monitor.read.columns import Needs, Unreadable
from monitor.read.missing import quoted
from monitor.read.signatures import NOT_A_TABLE
from monitor.text import encoding_of, fold

_BOMS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# What Excel saves a CSV file in, by country. Bytes cannot tell these apart; the plan's words can.
_CODE_PAGES = (
    *("utf-8", "cp1252", "mac-roman", "gbk", "big5", "cp932", "cp949", "cp874", "cp850"),
    *("cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
    *("cp852", "cp866", "koi8-r", "euc-jp", "iso8859-2", "mac-latin2", "mac-cyrillic"),
)
_EXAMINED = 1 << 20


def encoding_for(data: bytes, needs: Needs) -> str:
    """A byte-order mark outranks the plan's `encoding`, which is for files that cannot say."""
    encoding = needs.encoding if not data.startswith(_BOMS) else None
    encoding = encoding or (encoding_of(data) if data else "utf-8")
    if encoding is None and data.endswith(b"\0\0\0\0"):
        reason = "the file ends in zero bytes: it is only partly copied."
        raise Unreadable(reason, unfinished=True, cause="damaged")
    if encoding is None:
        raise _wrong(f"this is not text in a usual encoding. Set data.encoding. Or: {NOT_A_TABLE}")
    if not encoding.lower().startswith("utf") and not data.isascii():
        _check_words(data[:_EXAMINED], encoding, needs)
    return encoding


def _check_words(data: bytes, encoding: str, needs: Needs) -> None:
    """Refuse a file that has one of the plan's words only if it is read in another encoding."""
    words = {fold(word): word for word in (*needs.words, *needs.columns) if not word.isascii()}
    text = fold(data.decode(encoding, "replace")) if words else ""
    absent = [word for word in words if word not in text]
    for other in _CODE_PAGES if absent else ():
        text = fold(data.decode(other, "replace"))
        if word := next((word for word in absent if word in text), None):
            raise _wrong(
                f"the file is read as {encoding}, but has {quoted(words[word])} only in the "
                f"encoding {other}. Set data.encoding to {other}, or save the file as UTF-8."
            )


def decode(data: bytes, encoding: str, whole: bool = True) -> str:
    """The text. Unless the bytes are `whole`, they may end within a character."""
    try:
        if whole:
            text = data.decode(encoding)
        else:
            text = codecs.getincrementaldecoder(encoding)().decode(data)
    except UnicodeDecodeError as error:
        if error.end == len(error.object) and error.reason.startswith(("unexpected", "truncated")):
            reason = "the file is cut off within a character."
            raise Unreadable(reason, unfinished=True, cause="cut-off") from None
        line = data.count(b"\n", 0, error.start) + 1
        raise _wrong(
            f"line {line} is not {encoding} text. Set data.encoding, or save the file as UTF-8."
        ) from None
    except (LookupError, UnicodeError):
        raise _wrong(f"the file is not {encoding} text. Correct data.encoding.") from None
    if "\0" in text:
        raise Unreadable(
            "the file holds zero bytes: it is partly copied, damaged or not text. Copy it again.",
            unfinished=True,
            cause="damaged",
        )
    # Joined files keep their byte-order marks, and DOS programs end with Ctrl-Z.
    return text.replace("\ufeff", "").removesuffix("\x1a")


def _wrong(reason: str) -> Unreadable:
    return Unreadable(reason, cause="encoding", key="data.encoding")
