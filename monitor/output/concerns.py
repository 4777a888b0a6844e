"""Holds and waits as lines of text, for the terminal and for messages alike."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from monitor.output.phrases import some
from monitor.output.view.values import Concern

_CORRECTIONS = ("changed", "read_differently")  # what `accept --all-changed` settles


class Line(NamedTuple):
    """A concern with its `name` and `status`, a way out with its `command`, or a remark."""

    text: str
    name: str = ""
    status: str = ""
    command: str = ""


def concern_lines(
    concerns: Sequence[Concern], arguments: str, alike: int | None, *, hints: bool = True
) -> Iterator[Line]:
    """Each concern and the ways to settle it. Of those with one cause, only the first `alike` are
    given in full, so that many of one kind cannot crowd out the rest."""
    by_cause: dict[tuple[str | None, str], list[Concern]] = {}
    for concern in concerns:
        cause = "in_common" if concern.in_common else concern.cause
        by_cause.setdefault((cause, concern.status), []).append(concern)
    for (cause, status), group in by_cause.items():
        shown = group[: 1 if alike and cause == "in_common" else alike]
        for concern in shown:
            yield Line(concern.reason, concern.name, status)
            yield from (Line(way.label, command=way.line) for way in concern.ways)
        if rest := [concern.name for concern in group[len(shown) :]]:
            hint = f" `seqmon status {arguments} --all` says why." if hints else ""
            yield Line(f"Also {status}: {some(rest)}.{hint}")
        if cause in _CORRECTIONS and len(group) > 1:
            command = f"seqmon accept {arguments} --all-changed --reason TEXT"
            yield Line("Use everyone's new scores", command=command)
