"""From a graded fruit to its record and its gate, in that order."""

from collections import deque
from collections.abc import Iterable
from dataclasses import replace

from edge.belt.handover import Sorted
from edge.hardware.messages import Outcome, Pulse, Report
from edge.station.rig import Rig


class Dispatcher:
    def __init__(self, rig: Rig, tolerance_mm: float) -> None:
        self._rig, self._tolerance_mm = rig, tolerance_mm
        self.waiting: deque[Pulse] = deque()  # for their rows to reach the disk
        self.on_the_way: dict[int, str | None] = {}  # each fruit, and any reason to keep its gate shut

    def dispatch(self, fruit: Sorted) -> None:
        fruit_id = self._rig.publisher.publish(replace(fruit.graded, calibrated=self._rig.correction.colour))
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
                why = self.on_the_way.pop(report.fruit_id, None)
                self._rig.recorder.settle(report.fruit_id, report.fired, None if report.fired else why)

    def withhold(self, why: str | None = None) -> None:
        """Fruit that the gates have not yet been told of is missed. The gates will give up the rest."""
        self.on_the_way = {fruit_id: earlier or why for fruit_id, earlier in self.on_the_way.items()}
        self.settle([Outcome(pulse.fruit_id, fired=False) for pulse in self.waiting])
        self.waiting.clear()
