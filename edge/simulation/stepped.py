"""A clock that jumps instead of sleeping, and outputs that follow it.

A station on these runs its real code as fast as it can, and gives the same pin log on any machine.
"""

from collections.abc import Callable

from edge.hardware.clock import Clock
from edge.hardware.gatekeeper import Gatekeeper
from edge.hardware.messages import Order, Outcome
from edge.hardware.pins import Pins


class SteppedClock(Clock):
    def __init__(self) -> None:
        self._seconds = 0.0

    def now(self) -> float:
        return self._seconds

    def sleep_until(self, seconds: float) -> None:
        self._seconds = max(self._seconds, seconds)


class SteppedOutputs:
    def __init__(self, clock: Clock, claim_pins: Callable[[], Pins]) -> None:
        self._clock, self._keeper = clock, Gatekeeper(claim_pins())
        self._reached = clock.now()
        self._outcomes: list[Outcome] = []

    def send(self, order: Order) -> None:
        self._catch_up()
        self._keeper.obey(order, self._reached)

    def outcomes(self) -> list[Outcome]:
        self._catch_up()
        outcomes, self._outcomes = self._outcomes, []
        return outcomes

    def close(self) -> list[Outcome]:
        return self.outcomes() + self._keeper.close(self._reached)

    def _catch_up(self) -> None:
        now = self._clock.now()
        while (due := self._keeper.next_due()) <= now:
            self._reached = max(self._reached, due)
            self._outcomes += self._keeper.advance(self._reached)
        self._reached = now
