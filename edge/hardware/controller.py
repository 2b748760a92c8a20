"""All that happens at the pins: gates, lamps, inputs, and when the gates may work at all."""

import math
from pathlib import Path

from edge.hardware.boards import Board, open_board
from edge.hardware.gatekeeper import Gatekeeper
from edge.hardware.inputs import BeltEncoder, PushButton, StopLatch
from edge.hardware.messages import FirstFrame, Heartbeat, Order, Pulse, Reading, Report, Status, Switch
from edge.hardware.pins import Pins, claiming
from edge.hardware.wiring import PinPlan, Wiring

HUNG_S = 2.0  # without a heartbeat
INPUT_POLL_S = 0.01


class Controller:
    """It has no clock: `obey` and `advance` are told the time, by a process or by a simulation."""

    def __init__(self, board: Board, wiring: Wiring, records: Path, log: Path | None = None) -> None:
        self._board, self._running_pin = board, wiring.running
        self._pins = Pins(board, wiring.outputs, log)
        self._gates = Gatekeeper(self._pins.set)
        self._switching: dict[int, list[tuple[float, float]]] = {}  # for each pin, times and levels to come
        self._healthy_until = -math.inf
        self._owes_status = False

        self._button = self._latch = self._encoder = None
        with claiming("an input"):
            if wiring.button:
                self._button = PushButton(board.input(wiring.button), wiring.shutdown_s)
            if wiring.stop and wiring.reset:
                reset = PushButton(board.input(wiring.reset))
                self._latch = StopLatch(board.input(wiring.stop, rests_high=False), reset, records)
            if wiring.encoder:
                self._encoder = BeltEncoder(board, wiring.encoder, wiring.mm_per_pulse)
        self.longest_wait_s = INPUT_POLL_S if self._button or self._latch else 0.25
        self._reports: list[Report] = []

    @classmethod
    def open(cls, plan: PinPlan) -> "Controller":
        with claiming("the board's pins"):
            board = open_board(plan.simulated, plan.records)
        return cls(board, plan.wiring, plan.records, plan.log)

    def obey(self, order: Order, now: float) -> None:
        """Follow it with `advance`."""
        match order:
            case Reading():
                self._gates.reading = order
                self._reports += [] if order.sure else self._gates.give_up()
            case Pulse():
                self._gates.expect(order)
            case Switch(pin, level, for_s, times):
                steps = [(now + step * for_s, 0 if step % 2 else level) for step in range(1, 2 * times)]
                self._switching[pin] = steps
                self._pins.set(pin, level, now)
            case FirstFrame(seconds):
                self._pins.first_frame = seconds
            case Heartbeat(healthy):
                if not healthy or now >= self._healthy_until:  # even if a healthy one is right behind
                    self._reports += self._gates.cancel(now)
                self._healthy_until = now + HUNG_S if healthy else -math.inf
                self._owes_status = True

    def advance(self, now: float) -> list[Report]:
        """Read the inputs, and do all that is due."""
        reports, self._reports = self._reports, []
        if self._latch:
            self._latch.poll(now)
        stopped = self._latch.stopped if self._latch else None
        working = now < self._healthy_until and not stopped
        reports += self._gates.advance(now) if working else self._gates.cancel(now)
        if self._running_pin:
            self._pins.set(self._running_pin, working, now)
        for pin, steps in self._switching.items():
            while steps and steps[0][0] <= now:
                self._pins.set(pin, steps.pop(0)[1], now)

        if self._latch:
            self._latch.save()
        if self._button and (press := self._button.poll(now)):
            reports.append(press)
        if self._owes_status:
            self._owes_status = False
            reports.append(Status(stopped, self._encoder.reading(now) if self._encoder else None))
        return reports

    def next_due(self, now: float) -> float:
        switching = (steps[0][0] for steps in self._switching.values() if steps)
        giving_up = self._healthy_until if self._healthy_until > now else math.inf
        return min(self._gates.next_due(), giving_up, *switching)

    def close(self, now: float) -> list[Report]:
        """Everything off. Fruit still on its way rides on."""
        self._pins.close(now)
        held = self._gates.cancel(now)
        self._board.close()
        return [*self._reports, *held]
