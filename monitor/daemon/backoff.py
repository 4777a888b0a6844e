"""Waits that grow, for trying something again."""

from collections.abc import Iterator


def doubling(first: float, longest: float) -> Iterator[float]:
    """Seconds to wait after each failure in a row."""
    while True:
        yield first
        first = min(2 * first, longest)
