"""The process that owns the pins.

Beside busy vision code a timer in the same interpreter wakes milliseconds late, and a crash there
would leave a coil on. This process does nothing else, and makes all safe when its pipe closes.
"""

import multiprocessing
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Protocol

from edge.errors import RipelineError
from edge.hardware.boards.header import this_board
from edge.hardware.controller import Controller
from edge.hardware.messages import Heartbeat, Order, Report, Status
from edge.hardware.safe import make_safe
from edge.hardware.wiring import PinPlan

POLL_RESOLUTION_S = 0.001
ANSWER_S = 2.5  # any longer, and unread orders could fill the pipe and block the station too
EXIT_S = 5.0
REAL_TIME_PRIORITY = 10
DIED = "the process that drives the outputs stopped or hung; start the station again"


def ending_signals() -> list[signal.Signals]:
    r"""A closed terminal ends a station too, except under nohup. Ctrl-\ or Ctrl-Z would leave a coil on."""
    names = "SIGTERM", "SIGHUP", "SIGQUIT", "SIGTSTP"
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    return [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]


class Outputs(Protocol):
    def send(self, order: Order) -> None: ...

    def reports(self, wait_s: float = 0) -> list[Report]:
        """What has happened since the last call. With nothing to tell yet, it waits this long."""

    def close(self) -> list[Report]:
        """Make everything safe, and return the last reports. A second call does nothing."""


class NoOutputs:
    """For a station with nothing wired to it, which then runs on any computer."""

    def send(self, order: Order) -> None:
        pass

    def reports(self, wait_s: float = 0) -> list[Report]:
        time.sleep(wait_s)
        return []

    def close(self) -> list[Report]:
        return []


class OutputProcess:
    def __init__(self, plan: PinPlan) -> None:
        context = multiprocessing.get_context("spawn")
        self._plan = plan
        self._asked: float | None = None  # when the oldest unanswered heartbeat was sent
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(far_end, plan), daemon=True)
        self._process.start()
        far_end.close()
        try:
            problem = self._pipe.recv()
        except (EOFError, OSError):
            problem = DIED
        if problem:
            self._process.join()
            raise RipelineError(problem)

    def send(self, order: Order) -> None:
        if isinstance(order, Heartbeat) and self._asked is None:
            self._asked = time.monotonic()
        with suppress(OSError):  # `reports` tells of a dead process
            self._pipe.send(order)

    def reports(self, wait_s: float = 0) -> list[Report]:
        reports: list[Report] = []
        looked = time.monotonic()
        try:
            while self._pipe.poll(0 if reports else wait_s):
                reports.append(self._pipe.recv())
        except (EOFError, OSError) as error:
            if not reports:
                raise RipelineError(DIED) from error
        if any(isinstance(report, Status) for report in reports):
            self._asked = None
        elif self._asked is not None and looked - self._asked > ANSWER_S:
            self._process.kill()
        return reports

    def close(self) -> list[Report]:
        reports: list[Report] = []
        if self._pipe.closed:
            return reports
        with suppress(OSError):
            self._pipe.send(None)
        with suppress(EOFError, OSError):
            while self._pipe.poll(EXIT_S):
                reports.append(self._pipe.recv())
        self._pipe.close()
        self._process.join(EXIT_S)
        if self._process.exitcode != 0:
            self._process.kill()
            self._process.join()
            make_safe(self._plan)
        return reports


def start_process(plan: PinPlan) -> Outputs:
    return OutputProcess(plan) if plan.wiring or plan.log else NoOutputs()


def _serve(pipe: Connection, plan: PinPlan) -> None:
    told_to_end: list[int] = []  # a flag and not an exception, which could land between a pin and its timer
    # Ctrl-C reaches the station too, which then stops us. The others would suspend us with a background job.
    for name in ("SIGINT", "SIGTTIN", "SIGTTOU"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_IGN)
    for number in ending_signals():
        signal.signal(number, lambda number, _: told_to_end.append(number))
    if not plan.simulated and this_board():
        with suppress(PermissionError):  # the service is allowed to; a shell may not be
            os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(REAL_TIME_PRIORITY))
    try:
        controller = Controller.open(plan)
    except (RipelineError, OSError) as error:
        pipe.send(f"{error.filename}: {error.strerror}" if isinstance(error, OSError) else str(error))
        return

    # A station that has hung reads nothing, and a send that blocked here would leave a gate open.
    with ThreadPoolExecutor(1) as messenger, suppress(EOFError, ConnectionError):
        try:
            pipe.send(None)
            while not told_to_end and _take_orders(pipe, controller):
                for report in controller.advance(time.monotonic()):
                    messenger.submit(pipe.send, report)
        finally:
            for report in controller.close(time.monotonic()):
                messenger.submit(pipe.send, report)


def _take_orders(pipe: Connection, controller: Controller) -> bool:
    """Wait until there is something to do. False when it is time to end."""
    now = time.monotonic()
    wait = controller.next_due(now) - now
    if wait < 2 * POLL_RESOLUTION_S:
        time.sleep(max(wait, 0.0))
        wait = 0
    ready = pipe.poll(max(0.0, min(wait - 2 * POLL_RESOLUTION_S, controller.longest_wait_s)))
    while ready:
        if (order := pipe.recv()) is None:
            return False
        controller.obey(order, time.monotonic())
        ready = pipe.poll()
    return True
