"""Users' words in figures: wrapped to fit, and in a font that has their characters."""

import re
from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text
from rich.cells import cell_len, chop_cells

from monitor.output.paper.prose import typeset
from monitor.output.phrases import printable

FAMILIES = ["sans-serif", "DejaVu Sans"]  # the second comes with matplotlib, and has more glyphs
_CODE_POINT = re.compile(r"\[U\+[0-9A-F]+\]")
MISSING_FONT = (
    "No installed font has some characters of the labels, so they are shown by number, as "
    "[U+…]. Install a font that has them (for Chinese and Japanese, Noto Sans CJK), or give "
    "the labels other names under `names` in the study file."
)


def label(text: str, width: int, lines: int = 3) -> str:
    """`text` on at most so many lines of `width` characters. A longer one loses its middle."""
    shown = "".join(map(_drawable, typeset(printable(text))))
    wrapped = [""]
    for word in re.findall(r"[^ _]*[ _]?", shown):
        room = width + 1 if word.endswith(" ") else width  # a final space takes none
        for piece in chop_cells(word, room):
            if cell_len((wrapped[-1] + piece).rstrip()) > width:
                wrapped.append("")
            wrapped[-1] += piece
    if lines == 1 and len(wrapped) > 1:
        return f"{shown[: width // 2]}…{shown[-width // 2 :]}"
    if len(wrapped) > lines:
        wrapped[lines - 2 :] = wrapped[lines - 2].rstrip()[:-1] + "…", wrapped[-1]
    return "\n".join(line.strip() for line in wrapped)


def choose_fonts(figure: Figure) -> bool:
    """Give the figure's texts the fonts that they need. Returns whether one is lacking."""
    texts = figure.findobj(Text)
    written = "".join(text.get_text() for text in texts)
    needed = {_family_with(char) for char in set(written) if not char.isascii()}
    if further := sorted(family for family in needed if family and family not in FAMILIES):
        for text in texts:
            text.set_fontfamily([*FAMILIES, *further])
    return bool(_CODE_POINT.search(written))


def _drawable(char: str) -> str:
    return char if char.isascii() or _family_with(char) else f"[U+{ord(char):04X}]"


@cache
def _family_with(char: str) -> str | None:
    """The name of a font with this character. One that has served already is preferred."""
    for font in _USEFUL:
        if font.get_char_index(ord(char)):
            return font.family_name
    for path in _installed():
        with suppress(RuntimeError, OSError, NotImplementedError):  # not a font to draw with
            font = FT2Font(path)
            if font.get_char_index(ord(char)) and font.scalable and "Last" not in font.family_name:
                font_manager.fontManager.addfont(path)  # it may be newer than matplotlib's list
                _USEFUL.append(font)
                return font.family_name
    return None


@cache
def _installed() -> list[str]:
    """The system's font files, the upright ones of ordinary weight first."""
    styled = re.compile("bold|italic|oblique|light|thin|black|serif", re.IGNORECASE)
    return sorted(font_manager.findSystemFonts(), key=lambda x: (bool(styled.search(x)), x))


_USEFUL = [FT2Font(font_manager.findfont("DejaVu Sans"))]
