"""An item's time, which stands still while it waits for the limiter."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import gevent

from chartfleet.contracts.flags import Reason
from runners.core.errors import RunFailed


class TimeBudget:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._deadline = time.monotonic() + seconds
        # Concurrent gatherers share a budget, so overlapping waits count once.
        self._waiters = 0
        self._waiting_since = 0.0

    @property
    def left(self) -> float:
        return self._deadline - (self._waiting_since if self._waiters else time.monotonic())

    def remaining(self) -> float:
        """The seconds left. Raises once there are none."""
        if (left := self.left) <= 0:
            raise self.spent()
        return left

    def spent(self) -> RunFailed:
        return RunFailed(Reason.TIMEOUT, f"no answer within item_s ({self.seconds:g} s)")

    @contextmanager
    def stopped(self) -> Iterator[None]:
        if not self._waiters:
            self._waiting_since = time.monotonic()
        self._waiters += 1
        try:
            yield
        finally:
            self._waiters -= 1
            if not self._waiters:
                self._deadline += time.monotonic() - self._waiting_since


@contextmanager
def time_limit(seconds: float, late: Exception | type[Exception]) -> Iterator[None]:
    """Break off a block that waits too long in a gevent worker. No `except Exception` in it can stop this."""
    alarm = gevent.Timeout(max(0, seconds))
    try:
        with alarm:
            yield
    except gevent.Timeout as fired:
        if fired is not alarm:
            raise
        raise late from None
