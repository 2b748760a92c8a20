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
