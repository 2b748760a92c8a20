"""Putting a station together, running it, and leaving it safe."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

import cv2

from edge.fruit import Frame
from edge.hardware.clock import Clock
from edge.hardware.outputs import Outputs, start_process
from edge.hardware.wiring import PinPlan
from edge.model.grader import Grader
from edge.records.folder import sole_use
from edge.records.recorder import Recorder
from edge.station.belt import BeltRun
from edge.station.calibration import Correction, read_calibration
from edge.station.config import Station
from edge.station.eye import Eye
from edge.station.handheld import HandheldRun
from edge.station.live import Live
from edge.station.memory import hand_back_memory
from edge.station.publisher import Publisher
from edge.station.rig import Rig
from edge.station.service import ending_on_signals, power_off
from edge.station.supervisor import Supervisor

NOT_CALIBRATED = "this model's photos were corrected against a grey card; run `ripeline calibrate`"
_ON_RECORD = {"task", "classes", "ordered", "target", "scores"}


def run_station(
    station: Station,
    pin_log: Path | None = None,
    *,
    frames: Iterable[Frame | None] | None = None,
    clock: Clock | None = None,
    start_outputs: Callable[[PinPlan], Outputs] = start_process,
) -> int:
    """Returns the run's id in the records. A simulation swaps the frames, clock and outputs."""
    cv2.setNumThreads(1)  # its pool costs more than it saves on thumbnails
    station.check_this_board()
    clock, grader, calibration = clock or Clock(), load_grader(station), read_calibration(station)
    hand_back_memory()
    correction = Correction(station, calibration, grader.card.colour_calibrated)
    uncorrected = station.is_live and grader.card.colour_calibrated and not correction.colour
    plan = station.pin_plan(pin_log)
    if frames is None and not station.is_live:  # no encoder turned with a recording
        plan = replace(plan, wiring=replace(plan.wiring, encoder=()))
    card = grader.card.model_dump(mode="json", include=_ON_RECORD)
    card |= {"name": station.model.name, "thresholds": grader.thresholds.model_dump()}

    shut_down = False
    with ExitStack() as stack:
        told_to_end = stack.enter_context(ending_on_signals())
        stack.enter_context(sole_use(station.records))
        outputs = stack.enter_context(closing(start_outputs(plan)))
        recorder = stack.enter_context(
            closing(Recorder(station.records, grader.model_id, card, station.crops))
        )
        live = stack.enter_context(closing(Live(station, recorder.calendar)))
        eye = None
        if station.camera:
            eye = stack.enter_context(closing(Eye(station, outputs, clock, calibration.exposure)))
        fault = NOT_CALIBRATED if uncorrected else None
        supervisor = Supervisor(outputs, recorder, live, clock, told_to_end, fault)
        publisher = Publisher(recorder, [live, supervisor] if station.belt else [live])
        rig = Rig(
            station,
            grader,
            clock,
            outputs,
            recorder,
            publisher,
            live,
            supervisor,
            eye,
            calibration,
            correction,
        )
        if station.mode == "belt":
            BeltRun(rig).run(frames)
        else:
            shut_down = HandheldRun(rig).run()
    if shut_down:
        power_off(station.simulated)
    return recorder.run


def load_grader(station: Station) -> Grader:
    """The station's model, checked against its file and with the file's thresholds."""
    grader = Grader(station.model)
    station.check_fits(grader.card)
    grader.thresholds = grader.thresholds.model_copy(update=station.thresholds.model_dump(exclude_none=True))
    return grader
