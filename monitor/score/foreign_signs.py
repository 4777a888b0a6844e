"""Signs that people bring into formulas from R, spreadsheets and word processors."""

import re
import unicodedata
from decimal import Decimal

# Each pattern with what a formula has in its place. None of them is in any valid formula.
_INSTEAD = {
    "[\u2010-\u2015\u2212]": "-",
    "[\u00d7\u00b7\u22c5\u2217]": "*",
    "\u00f7": "/",
    "\u2264": "<=",
    "\u2265": ">=",
    "\u2260|<>|~=": "!=",
    "[\u2018-\u201f\u00ab\u00bb\u00b4]": "straight quotes, as in phase == 'test'",
    r"&+|(?<=\s)AND(?=\s)": "`and`",
    r"\|+|(?<=\s)OR(?=\s)": "`or`",
    "!(?!=)|~": "`not`",
    r"\^": "**",
    "%in%": "each comparison, as in x == 'a' or x == 'b'",
}
_PERCENT = re.compile(r"(?<![\w.])([0-9]*\.?[0-9]+) ?%(?=\s*(?:$|[),<>=!*/&|]|and\b|or\b))")
_UNKNOWN = re.compile(r"[^\w\s\x00-\x7f]")
_IN_A_NAME = "If it is part of a column's name, put the whole name in `backticks`."


def foreign_sign(formula: str) -> str | None:
    """What to change in a formula that cannot be read. It must be without its quoted parts."""
    if found := _PERCENT.search(formula):
        return f"The formula has {found[0]}. Write it as a share: {Decimal(found[1]) / 100:f}."
    for pattern, instead in _INSTEAD.items():
        if found := re.search(pattern, formula):
            return (
                f"The formula has {_shown(found[0])}. In its place, write {instead}. {_IN_A_NAME}"
            )
    if found := _UNKNOWN.search(formula):
        return f"The formula has {_shown(found[0])}. Remove it. {_IN_A_NAME}"
    return None


def _shown(sign: str) -> str:
    """With its name, since a pasted dash looks just like a minus, and some signs cannot be seen."""
    if sign.isascii():
        return f"`{sign}`"
    return f"{sign!r} ({unicodedata.name(sign, 'an unknown sign').lower()})"
