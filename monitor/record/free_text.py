"""Find ids and file names in free text, to erase them or to put other names in their place."""

import re
from collections.abc import Mapping

_STARTS = re.compile(r"(?<![^\W_])\S")
# An id such as 12 must be told from the quantities in seqmon's own sentences.
_QUANTITY_BEFORE = re.compile(r"(?:\d[.,/]|[=<>≥≤] ?-?|\b(?:rows?|of|line|event|look) )$", re.I)
_QUANTITY_AFTER = re.compile(
    r"[.,/]\d|%| (?:of|per|more|rows?|trials?|usable|participants?|seconds|minutes|hours)\b"
)


class Replacer:
    """Replaces whole names, longest first, in any case, at a cost independent of their number."""

    def __init__(self, names: Mapping[str, str | None]) -> None:
        """A name that maps to None stays, and shields the shorter names inside it."""
        self._names = {name.casefold(): new for name, new in names.items() if name}
        self._lengths = sorted({len(name) for name in names if name}, reverse=True)
        self._initials = {name[0] for name in self._names}

    def __call__(self, text: str) -> str:
        pieces, done = [], 0
        for match in _STARTS.finditer(text):
            start = match.start()
            if start < done or match[0].casefold()[0] not in self._initials:
                continue
            for length in self._lengths:
                name, end = text[start : start + length], start + length
                if name.casefold() in self._names and _stands_alone(text, start, end):
                    new = self._names[name.casefold()]
                    pieces += [text[done:start], name if new is None else new]
                    done = end
                    break
        return "".join(pieces) + text[done:]


def _stands_alone(text: str, start: int, end: int) -> bool:
    if end > len(text) or text[end : end + 1].isalnum():
        return False
    return not text[start:end].isdigit() or not (
        _QUANTITY_BEFORE.search(text, max(0, start - 8), start) or _QUANTITY_AFTER.match(text, end)
    )


def has_word(text: str, name: str) -> bool:
    """Whether `text` has `name` as a whole word."""
    return name.casefold() in text.casefold() and Replacer({name: ""})(text) != text
