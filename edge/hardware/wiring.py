"""What is connected to which pin. Plain values, so that the process that owns the pins stays small."""

from dataclasses import dataclass
from pathlib import Path

SERVO_HZ = 50


@dataclass(frozen=True)
class Pwm:
    """An output on hardware PWM. Duties are the share of each period for which the pin is high."""

    hz: float
    off_duty: float
    on_duty: float
    travel_s: float = 0  # a servo needs its signal for this long to get back to rest


@dataclass(frozen=True)
class Output:
    pin: int
    active_high: bool = True
    pwm: Pwm | None = None


@dataclass(frozen=True)
class Wiring:
    """Every input is a contact to ground, on a pin that is pulled up."""

    outputs: tuple[Output, ...] = ()
    running: int | None = None  # which of the outputs shows that the station is sorting
    button: int | None = None
    shutdown_s: float = 4  # a press of the button this long is a long one
    stop: int | None = None
    reset: int | None = None
    encoder: tuple[int, ...] = ()
    mm_per_pulse: float = 1

    @property
    def inputs(self) -> list[int]:
        return [pin for pin in (self.button, self.stop, self.reset, *self.encoder) if pin is not None]

    def __bool__(self) -> bool:
        return bool(self.outputs or self.inputs)


@dataclass(frozen=True)
class PinPlan:
    """All that it takes to claim a station's pins."""

    wiring: Wiring
    simulated: bool
    records: Path
    log: Path | None = None
