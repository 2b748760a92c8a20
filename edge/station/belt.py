"""The frame loop of a station over a belt."""

from collections.abc import Iterable
from contextlib import closing

from edge.belt.handover import Sorted
from edge.belt.lookout import LONGEST_GAP_S
from edge.belt.sorter import Sorter
from edge.errors import RipelineError
from edge.fruit import Frame
from edge.hardware.messages import FirstFrame, Reading
from edge.hardware.outputs import ANSWER_S
from edge.station.dispatch import Dispatcher
from edge.station.rig import Rig

COAST_STEP_S = 0.02
LONGEST_COAST_S = 30

PLACE_IN_DOUBT = (
    "the picture did not show how far the belt had run: fit an encoder, or a belt with some grain"
)


class BeltRun:
    def __init__(self, rig: Rig) -> None:
        belt = rig.calibration.belt(rig.station)
        self._rig, self._sorter = rig, Sorter(rig.grader, belt, rig.station.gates, rig.clock)
        self._dispatcher = Dispatcher(rig, belt.tolerance_mm)
        self._last_seconds: float | None = None

    def run(self, frames: Iterable[Frame | None] | None = None) -> None:
        rig = self._rig
        assert rig.eye is not None
        try:
            rig.eye.lights(True)
            if rig.station.encoder:  # the first frame needs its reading
                rig.supervisor.attend(working=False, wait_s=ANSWER_S)
            with closing(rig.eye.watch()) as watching:
                for frame in frames or watching:
                    if rig.supervisor.told_to_end():
                        break
                    if frame:
                        self._see(Frame(rig.correction(frame.rgb), frame.seconds))
                    else:
                        self._go_blind(rig.eye.fault)
            self._hand_on(self._sorter.finish())
            self._coast(self._sorter.reading)
        finally:
            self._dispatcher.settle(rig.outputs.close())
            self._dispatcher.withhold()

    def _see(self, frame: Frame) -> None:
        rig, sorter = self._rig, self._sorter
        if self._last_seconds is None:
            rig.outputs.send(FirstFrame(frame.seconds))
        elif frame.seconds - self._last_seconds > LONGEST_GAP_S:
            self._attend(working=False)
        self._last_seconds = frame.seconds

        encoder = rig.supervisor.status.encoder
        reading = sorter.measure(frame, encoder.mm_at(frame.seconds) if encoder else None)
        # As plain numbers, or the process that owns the pins would have to load NumPy to read them.
        rig.outputs.send(
            Reading(float(reading.seconds), float(reading.mm), float(reading.mm_s), reading.sure)
        )
        self._attend(working=True, fault=sorter.fault)
        self._hand_on(sorter.sort(frame))
        rig.live.frame(frame, sorter.in_view(), reading.mm_s)

    def _go_blind(self, fault: str | None) -> None:
        if fault and self._last_seconds is None and not self._rig.waits_for_camera:
            raise RipelineError(fault)
        self._attend(working=False, fault=fault)

    def _attend(self, working: bool, fault: str | None = None) -> None:
        """Whatever stops the gates also voids the places of the fruit on their way to them."""
        why = fault or (None if self._sorter.reading.sure else PLACE_IN_DOUBT)
        if why or not working:
            self._dispatcher.withhold(why)
        self._dispatcher.settle(self._rig.supervisor.attend(working, fault))
        self._dispatcher.release()

    def _hand_on(self, done: list[Sorted]) -> None:
        for each in done:
            self._dispatcher.dispatch(each)
        if self._dispatcher.waiting:
            self._rig.clock.meanwhile(self._rig.recorder.flush)

    def _coast(self, last: Reading) -> None:
        """A recording may end before its last fruit reach their gates; its belt is taken to run on."""
        rig, longest_pulse_ms = self._rig, max((gate.pulse_ms for gate in self._rig.station.gates), default=0)
        while self._dispatcher.on_the_way and last.mm_s > 0 and not rig.supervisor.told_to_end():
            if (now := rig.clock.now()) > last.seconds + LONGEST_COAST_S:
                break
            rig.outputs.send(Reading(now, float(last.mm_at(now)), float(last.mm_s), last.sure))
            rig.clock.sleep_until(now + COAST_STEP_S)
            self._attend(working=True, fault=self._sorter.fault)
        if not rig.supervisor.told_to_end():
            rig.clock.sleep_until(rig.clock.now() + longest_pulse_ms / 1000)
