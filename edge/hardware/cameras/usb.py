"""USB cameras, through Video4Linux."""

import os
import time
from pathlib import Path

import cv2

from edge.errors import RipelineError
from edge.fruit import Frame
from edge.hardware.cameras.driver import WAIT_S
from edge.hardware.cameras.settings import CameraSettings, Exposure

BY_ID = Path("/dev/v4l/by-id")  # /dev/video numbers move, and on a Pi most are not cameras
MANUAL, AUTOMATIC = 1, 3  # V4L2's exposure modes
EXPOSURE_UNITS_PER_MS = 10


class UsbCamera:
    most_gain: float | None = None

    def __init__(self, settings: CameraSettings, held: Exposure) -> None:
        os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", f"{WAIT_S:.0f}")
        self._device, self._period_s = _device(settings), 1 / settings.fps
        self._camera = camera = cv2.VideoCapture(self._device, cv2.CAP_V4L2)
        if not camera.isOpened():
            raise RipelineError(f"{self._device} is unplugged, in use, or needs you in the video group")
        camera.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))  # raw frames are too much for USB 2
        camera.set(cv2.CAP_PROP_FRAME_WIDTH, settings.width)
        camera.set(cv2.CAP_PROP_FRAME_HEIGHT, settings.height)
        camera.set(cv2.CAP_PROP_FPS, settings.fps)

        # A camera remembers its modes, so the automatic ones are asked for too.
        camera.set(cv2.CAP_PROP_AUTO_EXPOSURE, AUTOMATIC if held.exposure_ms is None else MANUAL)
        camera.set(cv2.CAP_PROP_AUTO_WB, int(held.white_kelvin is None))
        camera.set(cv2.CAP_PROP_AUTOFOCUS, int(held.focus is None))
        for control, value in {
            cv2.CAP_PROP_EXPOSURE: held.exposure_ms and max(1, held.exposure_ms * EXPOSURE_UNITS_PER_MS),
            cv2.CAP_PROP_GAIN: held.gain,
            cv2.CAP_PROP_WB_TEMPERATURE: held.white_kelvin,
            cv2.CAP_PROP_FOCUS: held.focus,
        }.items():
            if value is not None:
                camera.set(control, round(value))

    def read(self) -> Frame:
        delivered, bgr = self._camera.read()
        if not delivered:
            raise RipelineError(f"{self._device} gives no frames; check its cable")
        stamp, now = self._camera.get(cv2.CAP_PROP_POS_MSEC) / 1000, time.monotonic()
        seconds = stamp if 0 <= now - stamp < 1 else now - self._period_s  # else it is on another clock
        return Frame(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), seconds)

    def exposure(self) -> Exposure:
        return Exposure(
            exposure_ms=(self._control(cv2.CAP_PROP_EXPOSURE) or 0) / EXPOSURE_UNITS_PER_MS or None,
            gain=self._control(cv2.CAP_PROP_GAIN),
            white_kelvin=self._control(cv2.CAP_PROP_WB_TEMPERATURE) or None,
            focus=self._control(cv2.CAP_PROP_FOCUS),
        )

    def close(self) -> None:
        self._camera.release()

    def _control(self, control: int) -> float | None:
        value = self._camera.get(control)
        return None if value < 0 else value  # -1: this camera lacks it


def _device(settings: CameraSettings) -> str:
    if settings.source != "usb":
        return str(settings.source)
    found = sorted(BY_ID.glob("*-video-index0"))
    if len(found) <= settings.number:
        raise RipelineError("the USB camera was not found; plug it in")
    return str(found[settings.number])
