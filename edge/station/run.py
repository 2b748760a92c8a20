"""Putting a station together, running it, and leaving it safe."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

import cv2

from edge.errors import FileError
from edge.files import check_not_among
from edge.fruit import Frame
from edge.hardware.clock import Clock
from edge.hardware.outputs import Outputs, start_process
from edge.hardware.pins import LOG_HEADER
from edge.hardware.wiring import PinPlan
from edge.lots.book import Moment
from edge.lots.mending import mend
from edge.model.grader import Grader
from edge.progress import console
from edge.records.calendar import Calendar
from edge.records.crops import CropStore
from edge.records.folder import sole_use
from edge.records.recorder import Recorder
from edge.station.belt import BeltRun
from edge.station.calibration import NO_SCALE, Calibration, Correction, read_calibration
from edge.station.config import Station
from edge.station.eye import Eye
from edge.station.handheld import HandheldRun
from edge.station.live import Live
from edge.station.memory import hand_back_memory
from edge.station.publisher import Publisher
from edge.station.rig import Rig
from edge.station.service import ending_on_signals, power_off, taking_a_while
from edge.station.supervisor import Supervisor

NOT_CALIBRATED = "this model's photos were corrected against a grey card; run `ripeline calibrate`"
_ON_RECORD = {"measures", "task", "classes", "ordered", "target", "scores"}


def run_station(
    station: Station,
    pin_log: Path | None = None,
    *,
    frames: Iterable[Frame | None] | None = None,
    clock: Clock | None = None,
    start_outputs: Callable[[PinPlan], Outputs] = start_process,
) -> None:
    """A simulation swaps the frames, clock and outputs."""
    cv2.setNumThreads(1)  # its pool costs more than it saves on thumbnails
    station.check_this_board()
    if pin_log:
        _check_pin_log(station, pin_log)
    clock, grader, calibration = clock or Clock(), load_grader(station), read_calibration(station)
    hand_back_memory()
    correction = Correction(station, calibration, grader.card.colour_calibrated)
    fault = None
    if station.is_live and grader.card.colour_calibrated and not correction.colour:
        fault = NOT_CALIBRATED
    elif station.belt and calibration.mm_per_px(station) is None:
        fault = NO_SCALE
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
        _ready_the_records(station, calibration)
        recorder = stack.enter_context(
            closing(Recorder(station.records, grader.model_id, card, station.crops))
        )
        live = stack.enter_context(closing(Live(station, recorder.calendar)))
        eye = None
        if station.camera:
            eye = stack.enter_context(closing(Eye(station, outputs, clock, calibration.exposure)))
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


def _check_pin_log(station: Station, path: Path) -> None:
    check_not_among(path, station.files)
    if path.is_file():
        with path.open("rb") as file:
            if not LOG_HEADER.encode().startswith(file.read(len(LOG_HEADER))):
                raise FileError(path, "it exists, and is not a pin log; give another name")


def _ready_the_records(station: Station, calibration: Calibration) -> None:
    with taking_a_while():
        CropStore(station.records, station.crops).make_room()
        calibration.note_replaced_scale(station)
        for notice in mend(station.records, Moment.now(Calendar(station.records))):
            console.print(f"Notice: {notice}")


def load_grader(station: Station) -> Grader:
    """The station's model, checked against its file and with the file's thresholds."""
    grader = Grader(station.model)
    station.check_fits(grader.card)
    grader.thresholds = grader.thresholds.model_copy(update=station.thresholds.model_dump(exclude_none=True))
    return grader
