"""Checking a station before it is trusted with fruit. No gate moves unless that is asked for."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator

from edge.belt.handover import Sorted
from edge.belt.plainness import NOT_PLAIN
from edge.belt.sorter import Sorter
from edge.errors import FileError, RipelineError
from edge.hardware.clock import SteppedClock
from edge.hardware.display import Screen
from edge.hardware.outputs import Outputs
from edge.hardware.sensors import read_sensors
from edge.lots.book import open_book
from edge.lots.notices import notices
from edge.model.grader import Grader
from edge.records.calendar import Calendar
from edge.records.crops import LEAST_FREE_BYTES
from edge.records.database import RECORDS
from edge.station.calibration import NO_SCALE, Calibration, Correction, read_calibration
from edge.station.config import Station, grades_of
from edge.station.eye import Eye
from edge.station.run import NOT_CALIBRATED, load_grader
from edge.station.setup import gate_checks, light_checks
from edge.station.setup.findings import Finding, judge
from edge.station.setup.hands_on import corrected_frames, eye_of, pins_of
from edge.station.setup.outputs import status_of
from edge.station.supervisor import STOPPED

WATCH_S = 4.0
ROW_BYTES = 300
SLOW_SYNC_MS = 50

FEATURELESS = "its travel does not show without fruit in view, and gates then stay shut; fit an encoder"


def examine(station: Station) -> Iterator[Finding]:
    """A check that fails does not stop the others."""
    return _Examination(station).findings()


class _Examination:
    def __init__(self, station: Station) -> None:
        self._station, self._calibration = station, Calibration()
        self._grader: Grader | None = None
        self._wants_colour = False
        self._speed_mm_s = station.belt.speed_mm_s if station.belt else 0
        self._seen_mm_s = 0.0
        self._pitch_mm: float | None = None

    def findings(self) -> Iterator[Finding]:
        checks = {
            "model": self._model(),
            "disk": self._disk(),
            "records": self._records(),
            "calibration": self._calibrated(),
            "sensors": self._sensors(),
            "display": self._display(),
            "pins": self._pins_and_camera(),
            "gates": self._gates(),
        }
        for topic, check in checks.items():
            yield from _or_failure(topic, check)

    def _model(self) -> Iterator[Finding]:
        self._grader = grader = load_grader(self._station)
        self._wants_colour = grader.card.colour_calibrated
        name, provider = self._station.model.name, grader.runtime.provider.removesuffix("ExecutionProvider")
        yield judge("model", f"{name} ({grader.model_id}) passes its self-test on the {provider}")

    def _disk(self) -> Iterator[Finding]:
        records = self._station.records
        records.mkdir(parents=True, exist_ok=True)
        if (free := shutil.disk_usage(records).free) < LEAST_FREE_BYTES:
            raise FileError(records, "its disk is full; free some space")
        short = "no crops will be kept" if free < self._station.crops.keep_free_mb * 1e6 else None
        yield judge(
            "disk", f"{free / 1e9:.1f} GB free, for about {free / ROW_BYTES / 1e6:.1f} million rows", short
        )

        with tempfile.TemporaryFile(dir=records, buffering=0) as file:
            started = time.monotonic()
            for _ in range(5):
                file.write(bytes(8192))
                os.fsync(file.fileno())
        sync_ms = (time.monotonic() - started) / 5 * 1000
        slow = self._station.belt and sync_ms > SLOW_SYNC_MS
        yield judge(
            "disk", f"a row takes {sync_ms:.0f} ms to reach it", "gates wait for that" if slow else None
        )
        if not Calendar(records).is_set:
            yield judge("clock", "it has not been set", "rows are marked until a network or a phone sets it")

    def _calibrated(self) -> Iterator[Finding]:
        station = self._station
        self._calibration = calibration = read_calibration(station)
        if calibration.card:
            colour = (
                "colour is corrected" if self._wants_colour else "colour is left as in the model's photos"
            )
            yield judge("calibration", f"uneven light is corrected, and {colour}")
        elif station.is_live and self._wants_colour:
            raise RipelineError(NOT_CALIBRATED)
        elif station.is_live and station.steady_light:
            yield judge(
                "calibration", "none, so exposure is metered at each start", "run `ripeline calibrate`"
            )
        if mm_per_px := calibration.mm_per_px(station):
            measured = calibration.scale and calibration.scale.mm_per_px == mm_per_px
            yield judge(
                "calibration", f"{mm_per_px:.4g} mm a pixel, {'measured' if measured else 'as written'}"
            )
        elif station.belt:
            raise RipelineError(NO_SCALE)

    def _records(self) -> Iterator[Finding]:
        if (self._station.records / RECORDS.file_name).exists():
            with open_book(self._station.records) as book:
                yield from (Finding("warning", "records", str(notice)) for notice in notices(book))

    def _sensors(self) -> Iterator[Finding]:
        for name, reading in read_sensors(self._station.sensors).items():
            yield judge("sensors", f"{name} reads {reading:g}")

    def _display(self) -> Iterator[Finding]:
        station = self._station
        if station.display:
            Screen(station.display, station.simulated, station.records).show("doctor", ["the display works"])
            yield judge("display", "it answers")

    def _pins_and_camera(self) -> Iterator[Finding]:
        station = self._station
        with pins_of(station) as outputs:
            if station.wiring:
                board = "simulated" if station.simulated else "real"
                yield judge("pins", f"{len(station.wiring.outputs)} {board} outputs are held off")
            if station.stop:
                stopped = STOPPED[status_of(outputs).stopped]
                yield (
                    Finding("warning", "stop", stopped) if stopped else judge("stop", "its circuit is closed")
                )
            if station.camera:
                yield from _or_failure("camera", self._camera(outputs))

    def _camera(self, outputs: Outputs) -> Iterator[Finding]:
        station = self._station
        assert station.camera is not None
        correction = Correction(station, self._calibration, self._wants_colour)
        with eye_of(station, outputs, self._calibration) as eye:
            frame = eye.shot()
            rgb = correction(frame.rgb)
            yield judge("camera", f"{station.camera.source} gives {rgb.shape[1]} x {rgb.shape[0]} px")
            if station.is_live and station.steady_light:
                yield light_checks.exposure(eye.held, self._speed_mm_s)
            yield light_checks.level(rgb)
            if station.is_live and station.steady_light and station.lights:
                yield light_checks.stray(eye, frame)
            if station.belt and self._grader:
                yield from self._watch_belt(eye, correction, self._grader)
                if station.is_live and (encoder := status_of(outputs).encoder):
                    yield gate_checks.encoder(encoder.mm_s, self._seen_mm_s)

    def _watch_belt(self, eye: Eye, correction: Correction, grader: Grader) -> Iterator[Finding]:
        station, clock = self._station, SteppedClock()
        assert station.camera is not None
        belt = self._calibration.belt(station)
        sorter, seen, times = Sorter(grader, belt, station.gates, clock), list[Sorted](), list[float]()
        faults, blind = set[str | None](), False
        for frame in corrected_frames(eye, correction):
            times.append(frame.seconds)
            clock.sleep_until(frame.seconds)
            blind |= not sorter.measure(frame).sure and not sorter.fault
            seen += sorter.sort(frame)
            faults.add(sorter.fault)
            if times[-1] - times[0] > WATCH_S:
                break
        fps = (len(times) - 1) / max(times[-1] - times[0], 1e-3)
        few = station.is_live and fps < 0.8 * station.camera.fps
        yield judge(
            "camera", f"{fps:.0f} frames a second", f"{station.camera.fps:g} were asked for" if few else None
        )
        self._seen_mm_s = speed_mm_s = sorter.reading.mm_s
        if NOT_PLAIN in faults:
            yield Finding("failed", "belt", NOT_PLAIN)
            return
        featureless = FEATURELESS if blind and not station.encoder else None
        yield judge(
            "belt", f"{speed_mm_s:.0f} mm/s, and {len(seen)} fruit passed", sorter.fault or featureless
        )
        self._speed_mm_s, self._pitch_mm = speed_mm_s or self._speed_mm_s, gate_checks.pitch_mm(seen)

    def _gates(self) -> Iterator[Finding]:
        station = self._station
        if station.belt is None:
            return
        if self._grader:
            yield from gate_checks.destinations(
                station.gates, grades_of(self._grader.card), station.belt.lanes
            )
        if station.gates:
            pitch_mm = self._pitch_mm or gate_checks.USUAL_PITCH_MM
            how = "as seen" if self._pitch_mm else "a guess, since too few passed"
            yield judge("gates", f"fruit come {pitch_mm:.0f} mm apart ({how})")
            yield from gate_checks.pace(station.gates, self._speed_mm_s, pitch_mm)


def _or_failure(topic: str, check: Iterator[Finding]) -> Iterator[Finding]:
    try:
        yield from check
    except RipelineError as error:
        yield Finding("failed", topic, str(error))
    except OSError as error:
        yield Finding("failed", topic, f"{error.filename}: {error.strerror}")
