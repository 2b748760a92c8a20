"""Whether the station is fit to sort, and telling the pins, the operator and systemd."""

import math
from collections import deque
from collections.abc import Callable

from edge.belt.handover import TOO_FEW_SIDES
from edge.errors import RipelineError
from edge.fruit import GradedFruit
from edge.hardware.clock import Clock
from edge.hardware.messages import Heartbeat, Report, Status
from edge.hardware.outputs import Outputs
from edge.records.recorder import Recorder
from edge.station.live import Live
from edge.station.service import notify

HEARTBEAT_S = 0.2
WATCHDOG_S = 1.0
SLOW_DISK_S = 2.0
SPOILT_IN_A_ROW = 5  # before the operator is told what is wrong with the pictures
SLOW_DISK = "the disk is too slow to keep the records; check or replace it"
STOPPED = {
    "open": "stopped: release the stop button or mend its wire, then press reset",
    "latched": "stopped: press reset at the machine",
    None: None,
}


class Supervisor:
    def __init__(
        self,
        outputs: Outputs,
        recorder: Recorder,
        live: Live,
        clock: Clock,
        told_to_end: Callable[[], bool],
        standing_fault: str | None = None,
    ) -> None:
        self.told_to_end, self.standing_fault = told_to_end, standing_fault
        self.status = Status()
        self.holding_gates: str | None = None  # why no gate may fire
        self._advice: str | None = None  # shown as a fault is, but it stops nothing
        self._recent_advice: deque[str | None] = deque(maxlen=SPOILT_IN_A_ROW)
        self._outputs, self._recorder, self._live, self._clock = outputs, recorder, live, clock
        self._healthy = self._announced = False
        self._fault: str | None = None
        self._next_heartbeat = self._next_watchdog = -math.inf

    def graded(self, fruit_id: int, graded: GradedFruit) -> None:
        # A busy station takes fewer views as a matter of course, which is no news while its grades stand.
        is_routine = graded.fruit.status == "ok" and graded.fruit.advice == TOO_FEW_SIDES
        self._recent_advice.append(advice := None if is_routine else graded.fruit.advice)
        self._advice = advice if self._recent_advice.count(advice) == SPOILT_IN_A_ROW else None

    def attend(self, working: bool, fault: str | None = None, wait_s: float = 0) -> list[Report]:
        """For every turn of the loop: when the calls cease, so do the gates, and systemd restarts us."""
        now = self._clock.now()
        slow_disk = SLOW_DISK if self._recorder.check() > SLOW_DISK_S else None
        fault = self.standing_fault or fault or slow_disk
        healthy = working and fault is None
        if healthy != self._healthy or now >= self._next_heartbeat or self.status.encoder:
            self._healthy, self._next_heartbeat = healthy, now + HEARTBEAT_S
            self._outputs.send(Heartbeat(healthy))
        if working and not self._announced:
            self._announced = True
            notify("READY=1")
        if now >= self._next_watchdog:
            self._next_watchdog = now + WATCHDOG_S
            notify("WATCHDOG=1")

        try:
            reports = self._outputs.reports(wait_s)
        except RipelineError:
            if not self.told_to_end():  # a signal to the whole group ends the other process first
                raise
            reports = []
        self.status = next((r for r in reversed(reports) if isinstance(r, Status)), self.status)
        self.holding_gates = STOPPED[self.status.stopped] or fault
        fault = self.holding_gates or self._advice
        if fault != self._fault:
            self._fault = fault
            self._live.fault(fault)
            notify(f"STATUS={fault or 'running'}")
        return reports
