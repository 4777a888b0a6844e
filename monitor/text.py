"""Bytes to text, and how texts are compared."""

import string
import unicodedata
from collections.abc import Sequence

from chardet import EncodingEra

# `chardet.detect` without its last stage, a guess at the language, which takes nine tenths of its
# time. The name is private, so chardet's version is pinned and a test compares the two.
from chardet.pipeline.orchestrator import _run_pipeline_core as _detect

ENCODINGS = frozenset(["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
_EXAMINED = 16_000_000  # bytes: all of any hand-kept sheet, and a fraction of a gaze file
# What nobody can see in a pasted cell, and the full-width forms of East Asian keyboards.
_PLAIN = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"), "") | {
    ord(c) + 0xFEE0: c for c in string.ascii_letters + string.digits
}


def encoding_of(data: bytes) -> str | None:
    """The encoding of `data`, or None if it is not text."""
    found = _detect(data, EncodingEra.ALL, _EXAMINED, include_encodings=ENCODINGS)[0].encoding
    return "utf-8" if found == "ascii" else found  # its wider name


def fold(text: str) -> str:
    """The key of a name or id: case, outer space and the kind of inner space do not matter."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_PLAIN)
    return " ".join(text.split()).casefold()


def first_few(items: Sequence[object], most: int | None) -> str:
    """A list that stays short, such as "a, b and 3 more". With no `most`, all of it."""
    shown = items[:most]
    more = f" and {len(items) - len(shown):,} more" if len(items) > len(shown) else ""
    return ", ".join(map(str, shown)) + more


def common_start(a: Sequence[object], b: Sequence[object]) -> int:
    """The length of the longest common prefix."""
    size, done, step = min(len(a), len(b)), 0, 1 << 14
    while step:
        if done + step <= size and a[done : done + step] == b[done : done + step]:
            done += step
        else:
            step //= 2
    return done
