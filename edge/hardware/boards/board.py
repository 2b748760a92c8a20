"""What a station needs of a board's pins."""

from collections.abc import Callable
from typing import Protocol


class Board(Protocol):
    """Pins are BCM numbers, and levels are those on the wire."""

    def output(self, pin: int, high: bool) -> Callable[[bool], None]:
        """Claim a pin at this level, never passing through the other, and return what sets it."""

    def pwm(self, pin: int, hz: float, duty: float) -> Callable[[float], None]:
        """Start hardware PWM at this duty, and return what changes it."""

    def input(self, pin: int, rests_high: bool = True) -> Callable[[], bool]:
        """Claim a pin, pulled up, and return what reads it. Only a simulation needs `rests_high`."""

    def watch(self, pin: int, on_edge: Callable[[bool], None]) -> None:
        """Call `on_edge` with each new level of a claimed input, from another thread."""

    def close(self) -> None:
        """Let go of the pins, leaving each at its last level for as long as the board allows."""
