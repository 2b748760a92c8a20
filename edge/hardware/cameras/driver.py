"""What each kind of live camera provides."""

from dataclasses import dataclass
from typing import Protocol, TypeVar

from edge.fruit import Frame
from edge.hardware.cameras.settings import Exposure

T = TypeVar("T")

WAIT_S = 2.0  # for a frame; without a limit, a loose cable hangs the read for ever
LED_KELVIN = 5700


@dataclass(frozen=True)
class Focusing(Frame):
    """A frame taken while the lens was moving."""


class Driver(Protocol):
    """An open camera, held at the `Exposure` that it was opened with. Failures are `RipelineError`s."""

    most_gain: float | None  # None: its gain is not a factor, and cannot be traded for time

    def read(self) -> Frame: ...

    def exposure(self) -> Exposure:
        """What it is using now, as far as it can be held there."""

    def close(self) -> None: ...


def nearest_preset(kelvin: float, presets: dict[int, T]) -> T:
    return presets[min(presets, key=lambda preset: abs(preset - kelvin))]
