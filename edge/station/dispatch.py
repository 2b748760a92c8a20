"""From a graded fruit to its record and its gate, in that order."""

from edge.hardware.messages import Outcome, Pulse
from edge.hardware.outputs import Outputs
from edge.hardware.settings import Gate
from edge.records.recorder import Entry, Recorder


class Dispatcher:
    def __init__(self, recorder: Recorder, outputs: Outputs, tolerance_mm: float) -> None:
        self._recorder, self._outputs, self._tolerance_mm = recorder, outputs, tolerance_mm
        self.on_the_way = 0

    def dispatch(self, entry: Entry, gate: Gate | None, middle_mm: float) -> None:
        """`middle_mm` is what the odometer reads as the fruit's centre passes the picture's middle."""
        fruit_id = self._recorder.add(entry, gate.pin if gate else None)
        if gate:
            at_mm, lead_s, length_s = middle_mm + gate.distance_mm, gate.lead_ms / 1000, gate.pulse_ms / 1000
            self._outputs.send(Pulse(fruit_id, gate.pin, at_mm, lead_s, length_s, self._tolerance_mm))
            self.on_the_way += 1

    def settle(self, outcomes: list[Outcome]) -> None:
        for outcome in outcomes:
            self._recorder.settle(outcome.fruit_id, outcome.fired)
            self.on_the_way -= 1
