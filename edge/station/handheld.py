"""A station in the hand: press, light, grade, show."""

from contextlib import suppress

from edge.errors import RipelineError
from edge.fruit import PICTURE_MARGIN, Frame, GradedFruit, reframed
from edge.hardware.cameras.recording import stills
from edge.hardware.messages import FirstFrame, Press, Report
from edge.hardware.sensors import read_sensors
from edge.page.link import NO_SHOT
from edge.progress import console
from edge.station.indicators import Indicators, in_words
from edge.station.live import GradeRequest
from edge.station.rig import Rig

IDLE_S = 0.05
CHECK_AGAIN_S = 10.0  # how often a camera that has failed is tried without being asked


class _EndingError(Exception):
    """The station was told to end while it waited for its camera."""


class HandheldRun:
    def __init__(self, rig: Rig) -> None:
        self._rig, self._indicators = rig, Indicators(rig.station, rig.outputs)
        self._camera = rig.station.camera
        self._camera_fault: str | None = None
        self._working = False
        self._last_used = rig.clock.now()
        self._shut_down = False

    def run(self) -> bool:
        """Returns whether a long press asked for the board to be shut down."""
        rig, station = self._rig, self._rig.station
        try:
            with suppress(_EndingError):
                rig.outputs.send(FirstFrame(rig.clock.now()))
                if self._camera and not self._camera.is_live:
                    presses = sum(1 for _ in stills(self._camera))
                elif self._camera and (fault := self._try_camera()) and not rig.waits_for_camera:
                    raise RipelineError(fault)
                if station.button or station.page:
                    self._serve()
                else:  # a recording, and nothing to press
                    self._replay(presses)
            self._indicators.say("shutting down" if self._shut_down else "")
        finally:
            rig.outputs.close()
        return self._shut_down

    def _replay(self, presses: int) -> None:
        self._working = True
        for _ in range(presses):
            self._attend()
            self._grade()

    def _serve(self) -> None:
        rig = self._rig
        self._working = self._camera_fault is None
        if self._working:
            self._indicators.say("ready")
        if rig.station.simulated and rig.station.button:
            console.print(f"To press the simulated button, run: ripeline press {rig.station.file}")
        while True:
            if any(isinstance(report, Press) for report in self._attend(IDLE_S)):
                self._grade()
            elif request := rig.live.request():
                request.done(self._grade(request))
            elif rig.station.is_live:
                self._idle()

    def _attend(self, wait_s: float = 0) -> list[Report]:
        reports = self._rig.supervisor.attend(self._working, self._camera_fault, wait_s)
        self._shut_down = self._shut_down or Press(long=True) in reports
        if self._shut_down or self._rig.supervisor.told_to_end():
            raise _EndingError
        return reports

    def _idle(self) -> None:
        """The camera stays awake for the next press, and for anyone aiming by the page. Then it rests."""
        rig, idle_s = self._rig, self._rig.clock.now() - self._last_used
        assert rig.eye is not None
        if self._camera_fault:
            if idle_s > CHECK_AGAIN_S and self._try_camera() is None:
                self._indicators.say("ready")
        elif rig.live.watched or (rig.eye.awake and idle_s < rig.station.handheld.rest_after_s):
            newest = None
            while frame := rig.eye.glance(0):
                newest = frame
            if newest:
                rig.live.frame(newest, [])
            self._camera_fault = rig.eye.fault
        else:
            rig.eye.rest()

    def _try_camera(self) -> str | None:
        try:
            self._shoot()
        except RipelineError as error:
            self._indicators.say("no camera", [str(error)])
            return str(error)
        return None

    def _shoot(self) -> Frame:
        rig = self._rig
        if rig.eye is None or self._camera is None:
            raise RipelineError("this station has no camera; send it a photo")
        try:
            frame = rig.eye.shot(while_waiting=self._attend)
        except RipelineError as error:
            self._camera_fault = str(error) if self._camera.is_live else None
            raise
        finally:
            self._last_used = rig.clock.now()
        self._working, self._camera_fault = True, None
        return frame

    def _grade(self, request: GradeRequest | None = None) -> str | None:
        """Grade what the camera sees, or else a phone's photo. Returns what went wrong, if anything did."""
        rig, request = self._rig, request or GradeRequest()
        if request.key and rig.recorder.has_ticket(request.key):
            return None
        own = request.photo is None
        self._indicators.clear()
        try:
            if rig.supervisor.standing_fault:
                raise RipelineError(rig.supervisor.standing_fault)
            readings = read_sensors(rig.station.sensors)
            rgb = rig.correction(self._shoot().rgb) if request.photo is None else request.photo
            fruits = rig.grader.grade(rgb, readings, rig.calibration.mm_per_px(rig.station) if own else None)
        except RipelineError as error:
            self._indicators.problem(str(error))
            console.print(f"No grade: {error}")
            return str(error)

        self._indicators.result(fruits)
        headline, details = in_words(fruits)
        console.print(", ".join([headline, *details]))
        calibrated = own and rig.correction.colour
        with rig.recorder.press(request.key, request.phone) as shot:
            for fruit in fruits:
                frame = fruit.box.around(PICTURE_MARGIN, rgb.shape)
                outlines = reframed(fruit.blemish_outlines, fruit.box, frame)
                rig.publisher.publish(
                    GradedFruit(
                        fruit,
                        frame.of(rgb),
                        sensors=readings,
                        shot=shot,
                        calibrated=calibrated,
                        blemish_outlines=outlines,
                    )
                )
        rig.live.shot(rgb, fruits, shot if fruits else NO_SHOT)
        return None
