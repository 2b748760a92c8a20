"""Outputs that follow a clock which jumps instead of sleeping.

A station on these runs its real code as fast as it can, and gives the same pin log on any machine.
"""

from edge.hardware.clock import Clock
from edge.hardware.controller import Controller
from edge.hardware.messages import Order, Report
from edge.hardware.wiring import PinPlan


class SteppedOutputs:
    def __init__(self, clock: Clock, plan: PinPlan) -> None:
        self._clock, self._controller = clock, Controller.open(plan)
        self._reached = clock.now()
        self._reports: list[Report] = []
        self._closed = False

    def send(self, order: Order) -> None:
        self._catch_up()
        self._controller.obey(order, self._reached)

    def reports(self, wait_s: float = 0) -> list[Report]:
        self._clock.sleep_until(self._clock.now() + wait_s)
        self._catch_up()
        reports, self._reports = self._reports + self._controller.advance(self._reached), []
        return reports

    def close(self) -> list[Report]:
        if self._closed:
            return []
        self._closed = True
        return self.reports() + self._controller.close(self._reached)

    def _catch_up(self) -> None:
        now = self._clock.now()
        while (due := self._controller.next_due(self._reached)) <= now:
            self._reached = max(self._reached, due)
            self._reports += self._controller.advance(self._reached)
        self._reached = now
