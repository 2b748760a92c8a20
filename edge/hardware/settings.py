"""The tables of a station file that describe what is wired to the board."""

from functools import cached_property
from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from edge.hardware.fields import FilePath, Name
from edge.hardware.limits import Bounds, Limits, checked
from edge.hardware.wiring import SERVO_HZ, Output, Pwm
from edge.measures import DIAMETER, VALUE
from edge.settings import Settings

LONGEST_PULSE_MS = 5000

Pin = Annotated[int, Field(ge=2, le=27, strict=True)]  # BCM numbers
Active = Literal["high", "low"]
Grades = Annotated[list[Name], Field(min_length=1)]
ServoPulse = Annotated[float, Field(ge=500, le=2500)]


class Switched(Settings):
    """Something harmless that a pin turns on and off."""

    pin: Pin
    active: Active = "high"

    @property
    def output(self) -> Output:
        return Output(self.pin, self.active == "high")


class Light(Switched):
    brightness: float = Field(default=1, gt=0, le=1)
    pwm_hz: float = Field(default=20_000, ge=100, le=100_000)  # any slower, and a short exposure shows bands

    @property
    def output(self) -> Output:
        high = self.active == "high"
        pwm = Pwm(self.pwm_hz, off_duty=float(not high), on_duty=float(high))
        return Output(self.pin, high, pwm if self.brightness < 1 else None)


class Lamp(Switched):
    shows: Grades


class Buzzer(Switched):
    beeps: dict[Name, Annotated[int, Field(ge=0, le=9)]] = {}  # by grade


class Running(Switched):
    active: Active  # no default: a wrong guess tells an interlock that all is well


class Servo(Settings):
    rest_us: ServoPulse
    open_us: ServoPulse
    travel_ms: float = Field(gt=0, le=2000)  # from one to the other


class Gate(Settings):
    pin: Pin
    active: Active | None = None  # no default: a wrong guess holds a coil on
    servo: Servo | None = None
    takes: Grades
    distance_mm: float
    lead_ms: NonNegativeFloat = 0
    pulse_ms: float = Field(gt=0, le=LONGEST_PULSE_MS)
    lane: PositiveInt | None = None  # None: every lane
    min_mm: NonNegativeFloat = 0
    max_mm: PositiveFloat | None = None
    min_value: float | None = None  # for a model that measures something
    max_value: float | None = None
    limits: Limits = {}  # on any measure, by its name

    @cached_property
    def all_limits(self) -> dict[str, Bounds]:
        return checked(self._short_limits) | self.limits

    @property
    def _short_limits(self) -> dict[str, Bounds]:
        return {
            DIAMETER: Bounds(min=self.min_mm or None, max=self.max_mm),
            VALUE: Bounds(min=self.min_value, max=self.max_value),
        }

    @property
    def output(self) -> Output:
        if self.servo is None:
            return Output(self.pin, self.active == "high")
        rest, opened = (us * SERVO_HZ / 1e6 for us in (self.servo.rest_us, self.servo.open_us))
        return Output(self.pin, pwm=Pwm(SERVO_HZ, rest, opened, self.servo.travel_ms / 1000))

    @model_validator(mode="after")
    def _can_work(self) -> "Gate":
        if self.servo is None and self.active is None:
            raise ValueError('active is missing; add "high" or "low", the level that energises the gate')
        if self.servo and self.active == "low":
            raise ValueError('a servo cannot be active = "low"; to reverse it, swap rest_us and open_us')
        for name in checked(self._short_limits).keys() & self.limits.keys():
            raise ValueError(f"{name} is limited twice; keep only its entry in limits")
        return self


class Button(Settings):
    pin: Pin
    shutdown_s: float = Field(default=4, ge=2)  # held for this long, it shuts the board down


class Stop(Settings):
    pin: Pin  # normally closed, so that a broken wire is a stop
    reset_pin: Pin


class Encoder(Settings):
    pin: Pin
    pin_b: Pin | None = None  # a second channel tells a belt that rocks from one that runs
    mm_per_pulse: PositiveFloat  # one whole cycle of one channel


class Display(Settings):
    driver: Literal["ssd1306", "sh1106"] = "ssd1306"
    bus: NonNegativeInt = 1
    address: int = Field(default=0x3C, ge=0x08, le=0x77)
    height: Literal[32, 64] = 64
    font: FilePath | None = None  # TrueType, for class names in other scripts


class Sensor(Settings):
    """A number in a file, which is how Linux presents converters, thermometers and load cells."""

    name: Name
    file: FilePath
    scale: float = 1
    offset: float = 0
