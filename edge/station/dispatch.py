"""From a graded fruit to its record and its gate, in that order."""

from collections import deque
from collections.abc import Iterable

from edge.belt.sorter import Sorted
from edge.hardware.messages import Outcome, Pulse, Report
from edge.hardware.outputs import Outputs
from edge.records.recorder import Recorder


class Dispatcher:
    def __init__(self, recorder: Recorder, outputs: Outputs, tolerance_mm: float, calibrated: bool) -> None:
        self._recorder, self._outputs = recorder, outputs
        self._tolerance_mm, self._calibrated = tolerance_mm, calibrated
        self.waiting: deque[Pulse] = deque()  # for their rows to reach the disk
        self.on_the_way: set[int] = set()

    def dispatch(self, fruit: Sorted) -> None:
        gate = fruit.gate
        fruit_id = self._recorder.add(fruit.entry, gate.pin if gate else None, calibrated=self._calibrated)
        if gate:
            at_mm = float(fruit.middle_mm + gate.distance_mm)
            lead_s, length_s = gate.lead_ms / 1000, gate.pulse_ms / 1000
            self.waiting.append(Pulse(fruit_id, gate.pin, at_mm, lead_s, length_s, self._tolerance_mm))
            self.on_the_way.add(fruit_id)

    def release(self) -> None:
        """Hand the gates each pulse whose fruit is now on disk."""
        while self.waiting and self.waiting[0].fruit_id <= self._recorder.committed:
            self._outputs.send(self.waiting.popleft())

    def settle(self, reports: Iterable[Report]) -> None:
        for report in reports:
            if isinstance(report, Outcome):
                self._recorder.settle(report.fruit_id, report.fired)
                self.on_the_way.discard(report.fruit_id)

    def withhold(self) -> None:
        """Fruit that the gates have not yet been told of is missed."""
        self.settle([Outcome(pulse.fruit_id, fired=False) for pulse in self.waiting])
        self.waiting.clear()
