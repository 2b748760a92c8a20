"""USB cameras, through Video4Linux."""

import time
from collections.abc import Generator
from pathlib import Path

import cv2

from edge.errors import RipelineError
from edge.fruit import Frame
from edge.hardware.cameras.settings import CameraSettings

BY_ID = Path("/dev/v4l/by-id")  # /dev/video numbers move, and on a Pi most are not cameras


def usb_frames(settings: CameraSettings) -> Generator[Frame, None, None]:
    device = min(BY_ID.glob("*-video-index0"), default=None) if settings.source == "usb" else settings.source
    if device is None:
        raise RipelineError("no USB camera was found; plug one in")
    camera = cv2.VideoCapture(str(device), cv2.CAP_V4L2)
    try:
        camera.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        camera.set(cv2.CAP_PROP_FRAME_WIDTH, settings.width)
        camera.set(cv2.CAP_PROP_FRAME_HEIGHT, settings.height)
        camera.set(cv2.CAP_PROP_FPS, settings.fps)
        while True:
            delivered, bgr = camera.read()
            if not delivered:
                raise RipelineError(f"{device}: the camera gives no frames; check its cable")
            stamp, now = camera.get(cv2.CAP_PROP_POS_MSEC) / 1000, time.monotonic()
            yield Frame(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), stamp if abs(now - stamp) < 1 else now)
    finally:
        camera.release()
