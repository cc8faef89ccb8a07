"""Other machines' clocks, retries and timers. All of them go by the monotonic clock, which never jumps."""

import asyncio
import math
import time
from collections.abc import Callable

_FIRST_WAIT_S, _LONGEST_WAIT_S = 0.1, 0.8
_LASTED_S = 3.0
_STUCK_S = 1.05


class SenderClock:
    """Puts a sender's timestamps on our clock by its quickest delivery, so that what was held up shows its age.

    The sender's clock may run slow by the share `slack`. One that goes back by more than `disorder_s` has restarted.
    """

    def __init__(self, slack: float, disorder_s: float = 0.0) -> None:
        self._slack, self._disorder_s = slack, disorder_s
        self._offset_s = math.inf
        self._sent_s = self._received_s = self._moved_s = -math.inf

    def local_s(self, sent_s: float | None, received_s: float) -> float:
        """When it was sent, which is never later than `received_s`."""
        if sent_s is None:
            return received_s
        if sent_s != self._sent_s:
            self._moved_s = received_s
        # A clock that stands still says nothing of when its messages were sent.
        if sent_s < self._sent_s - self._disorder_s or received_s - self._moved_s > _STUCK_S:
            self._offset_s = math.inf
        eased_s = self._offset_s + self._slack * min(received_s - self._received_s, 1.0)
        self._offset_s, self._sent_s, self._received_s = min(eased_s, received_s - sent_s), sent_s, received_s
        return min(sent_s + self._offset_s, received_s)


class Backoff:
    """Waits that double, but stay short enough for advice to be back within two seconds of what was lost."""

    def __init__(self) -> None:
        self._wait_s, self._tried_s = 0.0, -math.inf

    def wait_s(self, now_s: float) -> float:
        """How long to wait, when an attempt has just ended."""
        lasted = now_s - self._tried_s > _LASTED_S
        self._wait_s = _FIRST_WAIT_S if lasted else min(2 * self._wait_s, _LONGEST_WAIT_S)
        self._tried_s = now_s + self._wait_s
        return self._wait_s


async def every(period_s: float, act: Callable[[], object]) -> None:
    """Acts at a steady rate, for ever. Turns that were missed are not made up in a burst."""
    due_s = time.monotonic()
    while True:
        act()
        due_s = max(due_s + period_s, time.monotonic() + period_s / 2)
        await asyncio.sleep(due_s - time.monotonic())
