"""A live camera, read without pause so that its frames are fresh, and reopened whenever it fails."""

import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import closing

from edge.errors import RipelineError
from edge.fruit import Frame
from edge.hardware.cameras.csi import CsiCamera
from edge.hardware.cameras.driver import WAIT_S, Driver
from edge.hardware.cameras.picamera import PiCamera
from edge.hardware.cameras.settings import CameraSettings, Exposure
from edge.hardware.cameras.usb import UsbCamera

BUFFERED_FRAMES = 4  # a station that falls further behind loses the oldest
STALLED_S = 0.5
RETRY_S = 1.0
WEDGED_S = 60.0


def open_driver(settings: CameraSettings, held: Exposure) -> Driver:
    if settings.kind == "picamera":
        return PiCamera(settings, held)
    return CsiCamera(settings, held) if settings.kind == "csi" else UsbCamera(settings, held)


class Feed:
    def __init__(self, open_camera: Callable[[], Driver]) -> None:
        self.woke: float | None = None  # the time of the first frame since the camera was last opened
        self._open_camera = open_camera
        self._frames: deque[Frame] = deque(maxlen=BUFFERED_FRAMES)
        self._failure: str | None = None
        self._heard = time.monotonic()
        self._arrival, self._closing = threading.Condition(), threading.Event()
        self._thread = threading.Thread(target=self._work, name="camera", daemon=True)
        self._thread.start()

    @property
    def fault(self) -> str | None:
        stalled = self.woke is not None and time.monotonic() - self._heard > STALLED_S
        return self._failure or ("the camera has stalled; check its cable" if stalled else None)

    def next(self, wait_s: float) -> Frame | None:
        with self._arrival:
            if self._arrival.wait_for(lambda: self._frames, wait_s):
                return self._frames.popleft()
        if time.monotonic() - self._heard > WEDGED_S:
            raise RipelineError("the camera's driver has hung; start the station again")
        return None

    def close(self) -> None:
        self._closing.set()
        self._thread.join(2 * WAIT_S)

    def _work(self) -> None:
        while not self._closing.is_set():
            try:
                with closing(self._open_camera()) as camera:
                    while not self._closing.is_set():
                        self._deliver(camera.read())
            except Exception as error:  # a driver that loses its device may raise anything
                known = isinstance(error, RipelineError)
                self._failure = str(error) if known else f"the camera failed ({error}); check its cable"
                self.woke, self._heard = None, time.monotonic()
                self._closing.wait(RETRY_S)

    def _deliver(self, frame: Frame) -> None:
        with self._arrival:
            self._heard, self._failure = time.monotonic(), None
            self.woke = frame.seconds if self.woke is None else self.woke
            self._frames.append(frame)
            self._arrival.notify()
