"""A board with no wires. As on a Pi, its pins keep their levels when the process that set them dies."""

import mmap
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from gpiozero.pins.mock import MockFactory, MockPWMPin

from edge.hardware.boards.gpiozero_pins import GpiozeroPins

FILE_NAME = "simulated-pins.bin"
_BYTES = 28 * 8


def wires(records: Path) -> "memoryview[float]":
    """Each pin's level or duty, by number, shared by every process that opens it."""
    records.mkdir(parents=True, exist_ok=True)
    with (records / FILE_NAME).open("a+b") as file:
        file.write(bytes(max(0, _BYTES - file.tell())))
        file.flush()
        return memoryview(mmap.mmap(file.fileno(), _BYTES)).cast("d")


def press(records: Path, pin: int, hold_s: float, rests_high: bool = True) -> None:
    levels = wires(records)
    levels[pin] = not rests_high
    try:
        time.sleep(hold_s)
    finally:
        levels[pin] = rests_high


class SimulatedBoard(GpiozeroPins):
    def __init__(self, records: Path) -> None:
        self._wires = levels = wires(records)

        class WiredPin(MockPWMPin):
            _state: float

            def _get_state(self) -> float:
                return levels[self._number]

            def _change_state(self, value: float) -> bool:
                """Unlike gpiozero's mock this keeps no history, which would grow all shift."""
                changed = self._state != value
                self._state = levels[self._number] = value
                return changed

        super().__init__(MockFactory(pin_class=WiredPin))

    def pwm(self, pin: int, hz: float, duty: float) -> Callable[[float], None]:
        line = self._factory.pin(pin)
        line.output_with_state(duty)
        return partial(setattr, line, "state")

    def input(self, pin: int, rests_high: bool = True) -> Callable[[], bool]:
        read = super().input(pin)
        self._wires[pin] = rests_high
        return read

    def close(self) -> None:
        """Closing the mock pins would set them low."""
