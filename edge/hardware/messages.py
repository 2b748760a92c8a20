"""What a station and the controller of its pins say to each other."""

import math
from dataclasses import dataclass
from typing import Literal

from edge.fruit import GateResult

Stopped = Literal["open", "latched"]  # the stop circuit is open, or has been and awaits its reset


@dataclass(frozen=True)
class Reading:
    """The odometer: how far the belt had travelled at a moment, and how fast it was going."""

    seconds: float
    mm: float
    mm_s: float
    sure: bool = True  # else it is a guess, and the fruit on their way to the gates have lost their places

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
    """Set an output, replacing any switching still to come on its pin."""

    pin: int
    level: float
    for_s: float = math.inf
    times: int = 1  # with as long off in between


@dataclass(frozen=True)
class FirstFrame:
    """The pin log counts from here."""

    seconds: float


@dataclass(frozen=True)
class Heartbeat:
    """Gates work only while healthy ones keep coming. Each is answered with a `Status`."""

    healthy: bool


@dataclass(frozen=True)
class Status:
    stopped: Stopped | None = None
    encoder: Reading | None = None


@dataclass(frozen=True)
class Outcome:
    fruit_id: int
    result: GateResult


@dataclass(frozen=True)
class Press:
    long: bool


Order = Reading | Pulse | Switch | FirstFrame | Heartbeat
Report = Status | Outcome | Press
