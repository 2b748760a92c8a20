"""A station's time. It is monotonic, so setting the date moves nothing on the belt."""

import time


class Clock:
    def now(self) -> float:
        return time.monotonic()

    def sleep_until(self, seconds: float) -> None:
        time.sleep(max(0.0, seconds - self.now()))
