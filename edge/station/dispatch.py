"""From a graded fruit to its record and its gate, in that order."""

from collections import deque
from collections.abc import Iterable
from dataclasses import replace

from edge.belt.handover import Sorted
from edge.hardware.messages import Outcome, Pulse, Report
from edge.measures import SIZES
from edge.station.rig import Rig


class Dispatcher:
    def __init__(self, rig: Rig, tolerance_mm: float) -> None:
        self._rig, self._tolerance_mm = rig, tolerance_mm
        self._has_scale = rig.calibration.mm_per_px(rig.station) is not None
        self.waiting: deque[Pulse] = deque()  # for their rows to reach the disk
        self.on_the_way: dict[int, str | None] = {}  # each fruit, and any reason to keep its gate shut

    def dispatch(self, fruit: Sorted) -> None:
        rig = self._rig
        graded = replace(fruit.graded, calibrated=rig.correction.colour)
        if not self._has_scale:  # its size was only guessed, to follow it
            graded = replace(graded, fruit=graded.fruit.without(SIZES))
        fruit_id = rig.publisher.publish(graded)
        if gate := fruit.gate:
            at_mm = float(fruit.middle_mm + gate.distance_mm)
            lead_s, length_s = gate.lead_ms / 1000, gate.pulse_ms / 1000
            self.waiting.append(Pulse(fruit_id, gate.pin, at_mm, lead_s, length_s, self._tolerance_mm))
            self.on_the_way[fruit_id] = None

    def release(self) -> None:
        """Hand the gates each pulse whose fruit is now on disk."""
        while self.waiting and self.waiting[0].fruit_id <= self._rig.recorder.committed:
            self._rig.outputs.send(self.waiting.popleft())

    def settle(self, reports: Iterable[Report]) -> None:
        for report in reports:
            if isinstance(report, Outcome):
                why = self.on_the_way.pop(report.fruit_id, None) or self._rig.supervisor.holding_gates
                self._rig.recorder.settle(
                    report.fruit_id, report.result, why if report.result == "held" else None
                )

    def withhold(self, why: str | None = None) -> None:
        """Fruit that the gates have not yet been told of rides on. The gates will give up the rest."""
        self.on_the_way = {fruit_id: earlier or why for fruit_id, earlier in self.on_the_way.items()}
        self.settle([Outcome(pulse.fruit_id, "held") for pulse in self.waiting])
        self.waiting.clear()
