"""Putting a station together, running it, and leaving it safe."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path

import cv2

from edge.belt.sorter import Sorted, Sorter
from edge.fruit import Frame
from edge.hardware.cameras import frames as camera_frames
from edge.hardware.clock import Clock
from edge.hardware.messages import FirstFrame, Reading, Switch
from edge.hardware.outputs import OutputProcess, Outputs
from edge.hardware.pins import Output, Pins
from edge.model.grader import Grader
from edge.records.recorder import Recorder
from edge.station.config import Station
from edge.station.dispatch import Dispatcher
from edge.station.live import Live

COAST_STEP_S = 0.02
LONGEST_COAST_S = 30


def run_station(
    station: Station,
    pin_log: Path | None = None,
    *,
    frames: Iterable[Frame] | None = None,
    clock: Clock | None = None,
    start_outputs: Callable[[Callable[[], Pins]], Outputs] = OutputProcess,
) -> int:
    """Returns the run's id in the records. A simulation swaps the frames, clock and outputs."""
    cv2.setNumThreads(1)  # its pool costs more than it saves on thumbnails
    clock = clock or Clock()
    grader = Grader(station.model)
    station.check_fits(grader.card)
    wiring = station.wiring.outputs

    with ExitStack() as stack:
        recorder = stack.enter_context(closing(Recorder(station.records, grader.model_id)))
        outputs = start_outputs(partial(Pins, wiring, station.board == "simulated", pin_log))
        dispatcher = Dispatcher(recorder, outputs, station.belt.tolerance_mm)
        stack.callback(lambda: dispatcher.settle(outputs.close()))
        live = stack.enter_context(closing(Live()))
        for light in station.lights:
            outputs.send(Switch(light.pin, 1))
        frames = frames or stack.enter_context(closing(camera_frames(station.camera, clock)))

        def hand_on(done: list[Sorted]) -> None:
            for each in done:
                dispatcher.dispatch(each.entry, each.gate, each.middle_mm)
                live.graded(each.entry.fruit)
            dispatcher.settle(outputs.outcomes())

        sorter = Sorter(grader, station.belt, station.gates, clock)
        with suppress(KeyboardInterrupt):
            for index, frame in enumerate(frames):
                if index == 0:
                    outputs.send(FirstFrame(frame.seconds))
                outputs.send(sorter.measure(frame))
                hand_on(sorter.sort(frame))
                live.frame(frame, sorter.in_view(), sorter.reading.mm_s)
            hand_on(sorter.finish())
            _coast(sorter.reading, dispatcher, outputs, clock)
            clock.sleep_until(clock.now() + max((gate.pulse_ms for gate in station.gates), default=0) / 1000)
        return recorder.run


def _coast(last: Reading, dispatcher: Dispatcher, outputs: Outputs, clock: Clock) -> None:
    """A recording may end before its last fruit reach their gates; its belt is taken to run on."""
    while dispatcher.on_the_way and last.mm_s > 0 and clock.now() < last.seconds + LONGEST_COAST_S:
        now = clock.now()
        outputs.send(Reading(now, last.mm_at(now), last.mm_s))
        clock.sleep_until(now + COAST_STEP_S)
        dispatcher.settle(outputs.outcomes())
