"""Borrowing a station's camera and pins while it is not running."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace

from edge.errors import FileError, RipelineError
from edge.fruit import Frame
from edge.hardware.clock import Clock, SteppedClock
from edge.hardware.outputs import Outputs, start_process
from edge.records.folder import sole_use
from edge.station.calibration import Calibration, Correction
from edge.station.config import Station
from edge.station.eye import Eye


@contextmanager
def pins_of(station: Station) -> Iterator[Outputs]:
    """The `running` output stays off, since the station is not sorting."""
    station.check_this_board()
    plan = station.pin_plan()
    plan = replace(plan, wiring=replace(plan.wiring, running=None))
    with sole_use(station.records), closing(start_process(plan)) as outputs:
        yield outputs


@contextmanager
def eye_of(station: Station, outputs: Outputs, calibration: Calibration) -> Iterator[Eye]:
    """A recording plays as fast as it can."""
    if station.camera is None:
        raise FileError(station.file, "it has no [camera]; add one")
    clock = Clock() if station.is_live else SteppedClock()
    with closing(Eye(station, outputs, clock, calibration.exposure)) as eye:
        yield eye


def corrected_frames(eye: Eye, correction: Correction) -> Iterator[Frame]:
    """Here a camera that fails is not waited for: someone is at the keyboard."""
    for frame in eye.watch():
        if frame:
            yield Frame(correction(frame.rgb), frame.seconds)
        elif fault := eye.fault:
            raise RipelineError(fault)
