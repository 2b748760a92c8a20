"""The tables of a station file that describe what is wired to the pins."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from edge.settings import Settings

Pin = Annotated[int, Field(ge=2, le=27, strict=True)]  # BCM numbers
Active = Literal["high", "low"]

LONGEST_PULSE_MS = 5000


class Light(Settings):
    pin: Pin
    active: Active = "high"


class Gate(Settings):
    pin: Pin
    active: Active  # no default: a wrong guess holds a coil on
    takes: Annotated[list[str], Field(min_length=1)]
    distance_mm: float
    lead_ms: NonNegativeFloat = 0
    pulse_ms: Annotated[float, Field(gt=0, le=LONGEST_PULSE_MS)]
    lane: PositiveInt | None = None  # None: every lane
    min_mm: NonNegativeFloat = 0
    max_mm: PositiveFloat | None = None
