"""When to try an address again. This is kept in memory, so a restart tries at once."""

import time

from monitor.daemon.backoff import doubling
from monitor.daemon.delivery.channel import Undelivered

FIRST_RETRY, LONGEST_RETRY = 2.0, 300.0
RARE_RETRY = 3600.0  # a wrong password that is tried often locks the account
MOST_TIME_OUTS = 3  # each may have been a delivery, so more would be a flood
LASTING = 600.0  # an address that fails for this long is a fault


class Retries:
    """One address's run of failures. Times are on the monotonic clock."""

    def __init__(self) -> None:
        self.failure: Undelivered | None = None
        self.due = 0.0
        self.hopeless = False  # trying again soon would do no good, or would do harm
        self._since = 0.0
        self._delays = doubling(FIRST_RETRY, LONGEST_RETRY)
        self._time_outs = 0

    def failed(self, failure: Undelivered) -> None:
        """Put off the next try."""
        now = time.monotonic()
        if not self.failure:
            self._since = now
        self.hopeless = failure.kind in ("refused", "login")
        if failure.kind == "time-out":
            self._time_outs += 1
            self.hopeless = self._time_outs >= MOST_TIME_OUTS
        self.failure = failure
        self.due = now + (RARE_RETRY if self.hopeless else next(self._delays))

    @property
    def lasting(self) -> bool:
        """Whether the other recipients should be told."""
        return bool(self.failure) and (self.hopeless or time.monotonic() - self._since >= LASTING)
