"""A station's time. It is monotonic, so setting the date moves nothing on the belt."""

import time
from collections.abc import Callable


class Clock:
    def now(self) -> float:
        return time.monotonic()

    def sleep_until(self, seconds: float) -> None:
        time.sleep(max(0.0, seconds - self.now()))

    def meanwhile(self, wait_for_work: Callable[[], None]) -> None:
        """Real time passes while other threads work. Only a simulated clock has to wait for them."""


class SteppedClock(Clock):
    """Jumps instead of sleeping, so that a recording plays as fast as it can."""

    def __init__(self) -> None:
        self._seconds = 0.0

    def now(self) -> float:
        return self._seconds

    def sleep_until(self, seconds: float) -> None:
        self._seconds = max(self._seconds, seconds)

    def meanwhile(self, wait_for_work: Callable[[], None]) -> None:
        wait_for_work()
