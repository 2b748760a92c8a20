"""The process that owns the outputs.

Beside busy vision code a timer in the same interpreter wakes milliseconds late, and a crash there
would leave a coil on. This process does nothing else, and makes all safe when its pipe closes.
"""

import multiprocessing
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, Protocol

from edge.errors import RipelineError
from edge.hardware.gatekeeper import Gatekeeper
from edge.hardware.messages import Order, Outcome
from edge.hardware.pins import Pins

POLL_RESOLUTION_S = 0.001


class Outputs(Protocol):
    def send(self, order: Order) -> None: ...

    def outcomes(self) -> list[Outcome]:
        """What became of pulses since the last call."""

    def close(self) -> list[Outcome]:
        """Make everything safe, and return the last outcomes."""


class OutputProcess:
    def __init__(self, claim_pins: Callable[[], Pins]) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(far_end, claim_pins), daemon=True)
        self._process.start()
        far_end.close()
        if problem := self._receive():
            raise RipelineError(problem)

    def send(self, order: Order) -> None:
        with suppress(OSError):  # `outcomes` reports a dead process
            self._pipe.send(order)

    def outcomes(self) -> list[Outcome]:
        outcomes = []
        while self._pipe.poll():
            outcomes.append(self._receive())
        return outcomes

    def close(self) -> list[Outcome]:
        outcomes = []
        with suppress(OSError):
            self._pipe.send(None)
        with suppress(EOFError, OSError):
            while True:
                outcomes.append(self._pipe.recv())
        self._process.join()
        return outcomes

    def _receive(self) -> Any:
        try:
            return self._pipe.recv()
        except (EOFError, OSError) as error:
            raise RipelineError(
                "the process that drives the outputs has stopped; start the station again"
            ) from error


def _serve(pipe: Connection, claim_pins: Callable[[], Pins]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the station too, which then stops us
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        keeper = Gatekeeper(claim_pins())
    except (RipelineError, OSError) as error:
        pipe.send(str(error))
        return
    with suppress(EOFError, OSError, KeyboardInterrupt):
        try:
            pipe.send(None)
            _keep(pipe, keeper)
        finally:
            for outcome in keeper.close(time.monotonic()):
                pipe.send(outcome)


def _keep(pipe: Connection, keeper: Gatekeeper) -> None:
    while True:
        wait = min(keeper.next_due() - time.monotonic(), 1.0)
        if wait < 2 * POLL_RESOLUTION_S:
            time.sleep(max(wait, 0.0))
        else:
            pipe.poll(wait - 2 * POLL_RESOLUTION_S)
        while pipe.poll():
            if (order := pipe.recv()) is None:
                return
            keeper.obey(order, time.monotonic())
        for outcome in keeper.advance(time.monotonic()):
            pipe.send(outcome)
