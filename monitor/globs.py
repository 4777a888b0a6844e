"""Patterns with wildcards, for paths, ids and column names."""

import re

from monitor.text import fold

_STARS = r"\*\*/|\*+|."
_ALL_WILDCARDS = rf"\[!?[^\]!][^\]]*\]|{_STARS}"


def glob_regex(glob: str, *, paths: bool = False, stars_only: bool = False) -> str:
    """The regular expression, to be compiled with DOTALL, for `*`, `?`, `[a-c]` and `[!a-c]`.

    In `paths`, only `**` crosses folders. With `stars_only`, `?` and `[` stand for themselves.
    """
    one = "[^/]" if paths else "."

    def translate(piece: str) -> str:
        if piece == "**/":
            return "(?:.*/)?" if paths else ".*/"
        if piece.startswith("*"):
            return f"{one}*" if piece == "*" else ".*"
        if piece == "?" and not stars_only:
            return one
        return re.escape(piece) if len(piece) == 1 else f"(?={one}){_choice(piece)}"

    pieces = re.findall(_STARS if stars_only else _ALL_WILDCARDS, glob, re.DOTALL)
    return "".join(map(translate, pieces))


def glob_matches(text: str, glob: str, *, stars_only: bool = False) -> bool:
    """Whether an id or a name fits the pattern, regardless of case and surrounding space."""
    pattern = glob_regex(fold(glob), stars_only=stars_only)
    return re.fullmatch(pattern, fold(text), re.DOTALL) is not None


def _choice(piece: str) -> str:
    """`[a-c]` or `[!a-c]` as a regular expression. A backwards range holds nothing."""
    negated = piece.startswith("[!")
    spans = re.findall(r"(.)(?:-(.))?", piece[2:-1] if negated else piece[1:-1], re.DOTALL)
    inside = "".join(f"{re.escape(a)}-{re.escape(b or a)}" for a, b in spans if a <= (b or a))
    listed = f"[{inside}]" if inside else "(?!)"
    return f"(?!{listed})." if negated else listed
