"""A published work, as a paper cites it."""

from typing import NamedTuple


class Reference(NamedTuple):
    """The citation in the text, and the APA entry in Markdown."""

    in_text: str
    entry: str
