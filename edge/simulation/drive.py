"""A simulated belt's motor."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

SWING_PERIOD_S = 5
STEP_S = 0.001
LONGEST_S = 600


@dataclass(frozen=True)
class Drive:
    speed_mm_s: float
    swing: float = 0  # of the speed, either way
    stops: tuple[tuple[float, float], ...] = ()  # from and until, in seconds
    braking_s: float = 0.2  # to stop, and again to reach full speed

    def mm_at(self, seconds: float) -> float:
        return float(np.interp(seconds, *self._log))

    def mm_s_at(self, seconds: float) -> float:
        return (self.mm_at(seconds + STEP_S) - self.mm_at(seconds)) / STEP_S

    def seconds_at(self, mm: float) -> float:
        if mm > self._log[1][-1]:
            raise ValueError(f"a simulated belt runs for {LONGEST_S} s at most")
        return float(np.interp(mm, *self._log[::-1]))

    @cached_property
    def _log(self) -> tuple[np.ndarray, np.ndarray]:
        seconds = np.arange(0, LONGEST_S, STEP_S)
        speed = self.speed_mm_s * (1 + self.swing * np.sin(2 * np.pi * seconds / SWING_PERIOD_S))
        for start, end in self.stops:
            speed *= (np.maximum(start - seconds, seconds - end) / max(self.braking_s, STEP_S)).clip(0, 1)
        return seconds, (np.cumsum(speed) - speed) * STEP_S
