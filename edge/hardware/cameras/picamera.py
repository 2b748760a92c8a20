"""Raspberry Pi camera modules, through picamera2."""

from concurrent import futures
from typing import Any

from edge.errors import RipelineError
from edge.fruit import Frame
from edge.hardware.cameras.driver import WAIT_S, Focusing, nearest_preset
from edge.hardware.cameras.settings import CameraSettings, Exposure

# libcamera's enumerations
AF_MANUAL, AF_CONTINUOUS, AF_SCANNING = 0, 2, 1
AWB_MODES = {3000: 2, 4300: 3, 6000: 5}  # tungsten, fluorescent, daylight


class PiCamera:
    most_gain: float | None = 8.0

    def __init__(self, settings: CameraSettings, held: Exposure) -> None:
        try:
            from picamera2 import Picamera2
        except ImportError as error:
            raise RipelineError("picamera2 is missing; run: sudo apt install python3-picamera2") from error
        try:
            self._camera = camera = Picamera2(settings.number)
        except (RuntimeError, IndexError) as error:
            raise RipelineError("no camera module was found, or it is in use; check its ribbon") from error
        self._metadata: dict[str, Any] = {}
        main = {"size": (settings.width, settings.height), "format": "BGR888"}  # R, G, B in memory
        controls = _controls(settings, held, can_focus="AfMode" in camera.camera_controls)
        try:
            camera.configure(camera.create_video_configuration(main=main, buffer_count=4, controls=controls))
            camera.start()
        except (RuntimeError, ValueError) as error:
            camera.close()
            raise RipelineError(f"the camera module would not start ({error}); check [camera]") from error

    def read(self) -> Frame:
        try:
            with self._camera.captured_request(wait=WAIT_S) as request:
                rgb, self._metadata = request.make_array("main"), request.get_metadata()
        except futures.TimeoutError as error:
            self._camera.cancel_all_and_flush()
            raise RipelineError("the camera module gives no frames; check its ribbon") from error
        # The timestamp marks the readout, which is when the exposure ends.
        seconds = self._metadata["SensorTimestamp"] / 1e9 - self._metadata.get("ExposureTime", 0) / 2e6
        return (Focusing if self._metadata.get("AfState") == AF_SCANNING else Frame)(rgb, seconds)

    def exposure(self) -> Exposure:
        return Exposure(
            exposure_ms=self._metadata.get("ExposureTime", 0) / 1000 or None,
            gain=self._metadata.get("AnalogueGain"),
            colour_gains=self._metadata.get("ColourGains"),
            focus=self._metadata.get("LensPosition"),
        )

    def close(self) -> None:
        self._camera.stop()
        self._camera.close()


def _controls(settings: CameraSettings, held: Exposure, can_focus: bool) -> dict[str, Any]:
    controls: dict[str, Any] = {"FrameDurationLimits": (round(1e6 / settings.fps),) * 2}
    if held.exposure_ms:
        controls["ExposureTime"] = round(held.exposure_ms * 1000)
    if held.gain:
        controls["AnalogueGain"] = held.gain
    if held.colour_gains:
        controls |= {"AwbEnable": False, "ColourGains": held.colour_gains}
    elif held.white_kelvin:
        controls["AwbMode"] = nearest_preset(held.white_kelvin, AWB_MODES)
    if can_focus and held.focus is None:
        controls["AfMode"] = AF_CONTINUOUS
    elif can_focus:
        controls |= {"AfMode": AF_MANUAL, "LensPosition": held.focus}
    return controls
