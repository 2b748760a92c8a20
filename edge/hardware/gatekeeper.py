"""When each gate opens and shuts. There is no clock here, so tests can step through any timing."""

import math

from edge.hardware.messages import FirstFrame, Order, Outcome, Pulse, Reading, Switch
from edge.hardware.pins import Pins

STALE_S = 0.3  # with no newer reading than this, where the belt has got to is a guess


class Gatekeeper:
    def __init__(self, pins: Pins) -> None:
        self._pins = pins
        self._reading = Reading(-math.inf, 0.0, 0.0)
        self._pending: list[Pulse] = []
        self._shut_at: dict[int, float] = {}
        self._first_frame = math.inf

    def obey(self, order: Order, now: float) -> None:
        match order:
            case Reading():
                self._reading = order
            case Pulse():
                self._pending.append(order)
            case Switch(pin, level):
                self._set(pin, level, now)
            case FirstFrame(seconds):
                self._first_frame = seconds

    def advance(self, now: float) -> list[Outcome]:
        """Do all that is due. A gate that would be late stays shut."""
        for pin in [pin for pin, seconds in self._shut_at.items() if seconds <= now]:
            del self._shut_at[pin]
            self._set(pin, 0, now)

        outcomes = []
        for pulse in [pulse for pulse in self._pending if self._due(pulse) <= now]:
            self._pending.remove(pulse)
            late_mm = self._reading.mm_at(now + pulse.lead_s) - pulse.at_mm
            fired = late_mm <= pulse.tolerance_mm and now - self._reading.seconds <= STALE_S
            if fired:
                self._set(pulse.pin, 1, now)
                self._shut_at[pulse.pin] = now + pulse.length_s
            outcomes.append(Outcome(pulse.fruit_id, fired))
        return outcomes

    def next_due(self) -> float:
        return min([*map(self._due, self._pending), *self._shut_at.values()], default=math.inf)

    def close(self, now: float) -> list[Outcome]:
        """Everything off. Fruit still on its way is missed."""
        self._pins.close(max(0.0, now - self._first_frame))
        return [Outcome(pulse.fruit_id, fired=False) for pulse in self._pending]

    def _due(self, pulse: Pulse) -> float:
        reading = self._reading
        if reading.mm_s <= 0:
            return math.inf
        return reading.seconds + (pulse.at_mm - reading.mm) / reading.mm_s - pulse.lead_s

    def _set(self, pin: int, level: float, now: float) -> None:
        self._pins.set(pin, level, max(0.0, now - self._first_frame))
