"""How much looking there is time for. Second views go first, then first views, and never the frames."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from edge.hardware.clock import Clock

MEMORY_S = 0.5
LONGEST_LAG_S = 0.1
IDLE, BUSY, FLAT_OUT = 0.25, 0.5, 0.8  # shares of the time spent looking


class Workload:
    def __init__(self, clock: Clock, every_view_counts: bool) -> None:
        self._clock, self._most_load = clock, FLAT_OUT if every_view_counts else BUSY
        self._latency_s = math.inf  # the camera's own, which no haste can shorten
        self._exposed = self._patience_s = self._busy = 0.0
        self._busy_at = clock.now()

    @property
    def lag_s(self) -> float:
        """How old the frame in hand is."""
        return self._clock.now() - self._exposed

    def begin_frame(self, exposed: float, crossing_s: float) -> None:
        """`crossing_s` is how long a fruit stays in view."""
        self._exposed, self._patience_s = exposed, min(LONGEST_LAG_S, crossing_s / 4)
        self._latency_s = min(self._latency_s, self.lag_s)

    def allows_first_view(self) -> bool:
        return self.lag_s - self._latency_s < self._patience_s or self._load() < BUSY / 2

    def allows_another_view(self) -> bool:
        return self.lag_s - self._latency_s < self._patience_s / 2 and self._load() < self._most_load

    def has_time_to_spare(self) -> bool:
        return self._load() < IDLE

    @contextmanager
    def looking(self) -> Iterator[None]:
        start, before = self._clock.now(), self._load()
        yield
        self._busy_at = self._clock.now()
        self._busy = 1 - (1 - before) * math.exp((start - self._busy_at) / MEMORY_S)

    def _load(self) -> float:
        return self._busy * math.exp((self._busy_at - self._clock.now()) / MEMORY_S)
