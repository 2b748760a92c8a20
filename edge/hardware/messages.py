"""What a station and the keeper of its outputs say to each other."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Reading:
    """The odometer: how far the belt had travelled at a moment, and how fast it was going."""

    seconds: float
    mm: float
    mm_s: float

    def mm_at(self, seconds: float) -> float:
        return self.mm + self.mm_s * (seconds - self.seconds)


@dataclass(frozen=True)
class Pulse:
    """Open a gate when the odometer reaches `at_mm`."""

    fruit_id: int
    pin: int
    at_mm: float
    lead_s: float
    length_s: float
    tolerance_mm: float


@dataclass(frozen=True)
class Switch:
    pin: int
    level: float


@dataclass(frozen=True)
class FirstFrame:
    """The pin log counts from here."""

    seconds: float


@dataclass(frozen=True)
class Outcome:
    fruit_id: int
    fired: bool


Order = Reading | Pulse | Switch | FirstFrame
