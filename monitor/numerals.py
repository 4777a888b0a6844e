"""Text to numbers, with either decimal mark, and no guessing between them."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from math import inf, isfinite, isnan, nan

from monitor.text import fold

_GAP = "[ '\u2019\u00a0\u202f\u2009]"
_EXPONENT = r"(?:[eE][+-]?[0-9]+)?"


def _form(mark: str, group: str) -> re.Pattern[str]:
    whole = f"[0-9]+|[1-9][0-9]{{0,2}}(?:(?:{group}[0-9]{{3}})+|(?:{_GAP}[0-9]{{3}})+)"
    return re.compile(f"[+-]?(?:(?:{whole})(?:{mark}[0-9]*)?|{mark}[0-9]+){_EXPONENT}")


_FORMS = {".": _form(r"\.", ","), ",": _form(",", r"\.")}
_TO_PYTHON = {
    mark: str.maketrans(mark, ".", group + _GAP[1:-1]) for mark, group in ((".", ","), (",", "."))
}
# The minus sign, and the full-width digits and signs of East Asian keyboards.
_TO_ASCII = {0x2212: "-"} | {ord(c) + 0xFEE0: c for c in "0123456789+-."}
_NOT_PLAIN = re.compile(r"[^0-9.eE+\-]")
AMBIGUOUS = re.compile(r"[+\-\u2212]?[1-9\uff11-\uff19]\d{0,2}([.,])\d{3}")
PERCENT = ("%", "\uff05")
_TRUTH = {"true": 1.0, "false": 0.0, "wahr": 1.0, "falsch": 0.0}
# PsychoPy's lists of one item or none, and the ="007" that keeps Excel from changing a cell.
_WRAPPED = re.compile(r"""\[(?:'([^']*)'|"([^"]*)"|([-+.eE0-9]*))\]|="([^"]*)\"""")
# 0:12.3 and 1:02:03, and Datavyu's 00:00:12:300
_CLOCK = re.compile(
    r"(?:([0-9]{1,4}):)?([0-9]{1,4}):([0-5][0-9])(?:[.,]([0-9]+)|(?(1):([0-9]{3})|(?!)))?"
)


def _unwrapped(text: str) -> str:
    found = _WRAPPED.fullmatch(text)
    return "".join(found.groups("")) if found else text


def number(text: str, mark: str = ".") -> float:
    """The finite number that `text` spells with this decimal mark, else NaN."""
    if not text.isascii():
        text = text.translate(_TO_ASCII)
    if not _FORMS[mark].fullmatch(text):
        return _TRUTH.get(text.lower(), nan)
    value = float(text.translate(_TO_PYTHON[mark]))
    return value if isfinite(value) else nan


@lru_cache(maxsize=4096)
def label_key(label: str) -> str | float:
    """`Old`, `old.` and `['old']` are one label, and so are `1`, `1.0`, `1,0` and `TRUE`."""
    text = _unwrapped(fold(label))
    if text.endswith(".") and text[-2:-1].isalpha():
        text = text[:-1]
    for mark in ".,":
        if not isnan(value := number(text, mark)):
            return value
    return text


def unambiguous(text: str) -> str:
    """A number known to have a decimal point, spelt so that it cannot be taken for thousands."""
    return text + "0" if AMBIGUOUS.fullmatch(text) else text


def _roles(cells: Iterable[str]) -> set[tuple[str, bool]]:
    """(symbol, whether it is a decimal mark), as proved by cells such as `1,5` and `1,234.5`."""
    roles = set()
    for cell in cells:
        if "," in cell or "." in cell:
            fits = [mark for mark, form in _FORMS.items() if form.fullmatch(cell.strip())]
            if len(fits) == 1:
                roles |= {(symbol, symbol == fits[0]) for symbol in ".," if symbol in cell}
    return roles


@dataclass
class Marks:
    """What a file has to say about whether `1,234` and `1.234` are about one or a thousand."""

    declared: str | None = None
    separator: str = ","  # a file with no separators counts as comma-separated
    cells: Callable[[], Iterable[str]] = tuple
    _shown: set[tuple[str, bool]] | None = field(default=None, init=False)

    def is_decimal(self, symbol: str, column: Sequence[str]) -> bool | None:
        """Whether the symbol is a decimal mark in this column; None if nothing settles it."""
        if self.declared:
            return symbol == self.declared
        point_is_usual = symbol == "." and self.separator != ";"
        if point_is_usual and self.separator == "," and "," not in "".join(column):
            return True
        roles = _roles(column)
        if not roles and self.separator != ",":
            if self._shown is None:
                self._shown = _roles(self.cells())
            roles = self._shown
        uses = {decimal for shown, decimal in roles if shown == symbol}
        if len(uses) == 1:
            return uses.pop()
        # 1.234 among whole numbers such as 850 may well be in the same unit as they are.
        hundreds = any(len(cell) == 3 and cell.isdecimal() for cell in column)
        return True if point_is_usual and not roles and not hundreds else None


def parse_numbers(values: Sequence[str], marks: Marks) -> tuple[list[float], dict[int, str]]:
    """Each value's number or NaN, and by position why an ambiguous one was not read."""
    decimal: dict[str, bool | None] = {}
    if marks.separator == "," and marks.declared != "," and not _NOT_PLAIN.search("".join(values)):
        try:
            plain = [float(value) if value else nan for value in values]
            if inf not in plain and -inf not in plain:
                return plain, {}
        except ValueError:
            pass  # "-" or "1.2.3": take the values one by one
    numbers, doubts, percentages = [], {}, []
    for position, written in enumerate(map(_unwrapped, values)):
        value = written[:-1].rstrip() if written.endswith(PERCENT) else written
        if either := AMBIGUOUS.fullmatch(value):
            symbol = either[1]
            if symbol not in decimal:
                decimal[symbol] = marks.is_decimal(symbol, values)
            small, large = number(value, symbol), number(value.replace(symbol, ""))
            x = {True: small, False: large, None: nan}[decimal[symbol]]
            if isnan(x):
                doubts[position] = (
                    f'{value!r} could be {small:g} or {large:g}. Set data.decimal to "." or ",".'
                )
        elif ":" in value:
            x = _seconds(written)
        else:
            x = number(value)
            x = number(value, ",") if isnan(x) else x
        if written.endswith(PERCENT) and not isnan(x):
            x = float(Decimal(repr(x)).scaleb(-2))
            percentages.append(position)
        numbers.append(x)
    if percentages:
        _doubt_percentages(values, numbers, percentages, doubts)
    return numbers, doubts


def _seconds(text: str) -> float:
    """A duration that is written as on a stopwatch, else NaN."""
    if not (found := _CLOCK.fullmatch(text)):
        return nan
    hours, minutes, seconds, fraction, milliseconds = found.groups("")
    whole = int(hours or 0) * 3600 + int(minutes) * 60 + int(seconds)
    return float(f"{whole}.{fraction or milliseconds}")


def _doubt_percentages(
    values: Sequence[str], numbers: list[float], percentages: list[int], doubts: dict[int, str]
) -> None:
    """Among cells such as 68%, a bare 68 may have lost its sign. The rarer kind is in doubt."""
    bare = sorted({at for at, x in enumerate(numbers) if abs(x) > 1} - set(percentages))
    for position in min(bare, percentages, key=len):
        numbers[position] = nan
        doubts[position] = (
            f"{values[position]!r} is in a column with percentages and plain numbers, and 68% is "
            "read as 0.68. Write them all alike."
        )
