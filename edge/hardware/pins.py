"""Output pins, spoken of as off (0) and energised (1) whatever their polarity."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gpiozero import DigitalOutputDevice, Factory
from gpiozero.pins.mock import MockFactory, MockPWMPin

from edge.errors import RipelineError


@dataclass(frozen=True)
class Output:
    pin: int
    active_high: bool = True


class Pins:
    """Claims every output, off, and logs each change."""

    def __init__(self, outputs: Sequence[Output], simulated: bool, log: Path | None = None) -> None:
        self._log = log.open("w", buffering=1) if log else None
        self._write("seconds,pin,level")
        self._factory = MockFactory(pin_class=MockPWMPin) if simulated else _board_factory()
        self._devices = {
            output.pin: DigitalOutputDevice(
                output.pin, active_high=output.active_high, initial_value=False, pin_factory=self._factory
            )
            for output in outputs
        }

    def set(self, pin: int, level: float, seconds: float) -> None:
        device = self._devices[pin]
        if device.value != level:
            device.value = level
            self._write(f"{seconds:.4f},{pin},{level:g}")

    def close(self, seconds: float) -> None:
        for pin in self._devices:
            self.set(pin, 0, seconds)
        for device in self._devices.values():
            device.close()
        if self._log:
            self._log.close()

    def _write(self, row: str) -> None:
        if self._log:
            print(row, file=self._log)


def _board_factory() -> Factory:
    """Always lgpio: gpiozero's own search would settle quietly for a backend that a Pi 5 ignores."""
    try:
        from gpiozero.pins.lgpio import LGPIOFactory

        return LGPIOFactory()
    except Exception as error:
        raise RipelineError(
            f"cannot reach this board's pins ({error}); on a Pi install python3-lgpio, "
            'or set board = "simulated" in the station file'
        ) from error
