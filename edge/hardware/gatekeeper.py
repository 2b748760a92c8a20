"""When each gate opens and shuts. There is no clock here, so tests can step through any timing."""

import math
from collections.abc import Callable

from edge.fruit import GateResult
from edge.hardware.messages import Outcome, Pulse, Reading

STALE_S = 0.3  # with no newer reading than this, where the belt has got to is a guess
LONGEST_OPEN_S = 5.0  # however closely fruit follow each other; coils are not rated for more
REST_S = 0.5  # for a gate that has reached that limit


class Gatekeeper:
    def __init__(self, set_pin: Callable[[int, float, float], None]) -> None:
        """`set_pin` takes a pin, its level, and the time."""
        self.reading = Reading(-math.inf, 0.0, 0.0)
        self._set_pin = set_pin
        self._pending: list[Pulse] = []
        self._open: dict[int, tuple[float, float]] = {}  # since when, and until when
        self._resting_until: dict[int, float] = {}

    def expect(self, pulse: Pulse) -> None:
        self._pending.append(pulse)

    def advance(self, now: float) -> list[Outcome]:
        """Do all that is due. A gate that would be late stays shut."""
        for pin in [pin for pin, (_, until) in self._open.items() if until <= now]:
            self._shut(pin, now)
        due = [pulse for pulse in self._pending if self._due(pulse) <= now]
        for pulse in due:
            self._pending.remove(pulse)
        return [Outcome(pulse.fruit_id, self._fire(pulse, now)) for pulse in due]

    def next_due(self) -> float:
        shutting = (until for _, until in self._open.values())
        return min([*map(self._due, self._pending), *shutting], default=math.inf)

    def cancel(self, now: float) -> list[Outcome]:
        """Shut every gate. Fruit still on its way rides on."""
        for pin in list(self._open):
            self._shut(pin, now)
        return self.give_up()

    def give_up(self) -> list[Outcome]:
        """On the fruit still on its way."""
        held, self._pending = self._pending, []
        return [Outcome(pulse.fruit_id, "held") for pulse in held]

    def _fire(self, pulse: Pulse, now: float) -> GateResult:
        since, shuts = self._open.get(pulse.pin, (now, now))
        until = now + pulse.length_s
        if since < now and until - since > LONGEST_OPEN_S:
            self._resting_until[pulse.pin] = shuts + REST_S
        late_mm = self.reading.mm_at(now + pulse.lead_s) - pulse.at_mm
        resting = now < self._resting_until.get(pulse.pin, now)
        if now - self.reading.seconds > STALE_S or resting:
            return "held"
        if late_mm > pulse.tolerance_mm:
            return "late"
        if pulse.pin in self._open:  # each fruit gets an edge of its own, too brief for a coil to feel
            self._set_pin(pulse.pin, 0, now)
        self._set_pin(pulse.pin, 1, now)
        self._open[pulse.pin] = since, until
        return "fired"

    def _shut(self, pin: int, now: float) -> None:
        del self._open[pin]
        self._set_pin(pin, 0, now)

    def _due(self, pulse: Pulse) -> float:
        reading = self.reading
        if reading.mm_s <= 0:
            return math.inf
        return reading.seconds + (pulse.at_mm - reading.mm) / reading.mm_s - pulse.lead_s
