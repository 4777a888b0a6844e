"""Tables in plain text, for the terminal."""

import io
from collections.abc import Collection, Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

_NO_LIMIT = 100_000  # columns; a line too long for the terminal is left to it to wrap


def text_table(
    header: Sequence[str], rows: Iterable[Sequence[str]], *, right: Collection[int] = ()
) -> list[str]:
    """The lines of a table, header first, with the columns numbered in `right` set to the right.

    Cells are shown as they are, never as markup, and wide characters keep the columns straight.
    """
    table = Table(box=None, pad_edge=False)
    for number, name in enumerate(header):
        table.add_column(Text(name), justify="right" if number in right else "left", no_wrap=True)
    for row in rows:
        table.add_row(*map(Text, row))
    page = io.StringIO()
    Console(file=page, width=_NO_LIMIT, color_system=None, legacy_windows=False).print(table)
    return [line.rstrip() for line in page.getvalue().splitlines()]
