"""Time that only passes: setting the computer's clock must not finish anybody's session."""

import time

_BOOTTIME: int | None = getattr(time, "CLOCK_BOOTTIME", None)  # also counts while suspended


def _elapsed() -> float:
    return time.monotonic() if _BOOTTIME is None else time.clock_gettime(_BOOTTIME)


_ORIGIN = time.time() - _elapsed()


def steady() -> float:
    """Epoch seconds by the clock as it was set when the process began."""
    return _ORIGIN + _elapsed()
