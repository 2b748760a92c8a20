"""A Jetson's ribbon cameras. OpenCV's wheels lack GStreamer, so frames come down a pipe from `gst-launch`."""

import os
import select
import subprocess
import time
from contextlib import suppress

import cv2
import numpy as np

from edge.errors import RipelineError
from edge.fruit import Frame
from edge.hardware.cameras.driver import LED_KELVIN, WAIT_S, nearest_preset
from edge.hardware.cameras.settings import CameraSettings, Exposure

START_S = 10.0
FRAMES_IN_FLIGHT = 2  # an estimate: this route has no sensor timestamps
WB_MODES = {3000: 2, 4300: 3, 6000: 5}  # incandescent, fluorescent, daylight


class CsiCamera:
    most_gain: float | None = 8.0

    def __init__(self, settings: CameraSettings, held: Exposure) -> None:
        self._settings, self._held, self._wait_s = settings, held, START_S
        reading, writing = os.pipe()
        self._pipe = os.fdopen(reading, "rb", buffering=0)
        try:
            # Argus prints its own text to standard output, so frames get a descriptor of their own.
            command = ["gst-launch-1.0", "-q", *pipeline(settings, held), "!", "fdsink", f"fd={writing}"]
            self._process = subprocess.Popen(command, pass_fds=[writing], stdout=subprocess.DEVNULL)
        except FileNotFoundError as error:
            self._pipe.close()
            raise RipelineError(
                "gst-launch-1.0 is missing; run: sudo apt install gstreamer1.0-tools"
            ) from error
        finally:
            os.close(writing)

    def read(self) -> Frame:
        bgrx = np.empty((self._settings.height, self._settings.width, 4), np.uint8)
        unfilled = bgrx.data.cast("B")
        while unfilled:
            ready = select.select([self._pipe], [], [], self._wait_s)[0]
            if not (received := ready and self._pipe.readinto(unfilled)):
                raise RipelineError("the CSI camera gives no frames; check its ribbon, and jetson-io.py")
            unfilled = unfilled[received:]
        self._wait_s = WAIT_S
        seconds = time.monotonic() - FRAMES_IN_FLIGHT / self._settings.fps
        return Frame(cv2.cvtColor(bgrx, cv2.COLOR_BGRA2RGB), seconds)

    def exposure(self) -> Exposure:
        """Argus does not tell, so metering starts from a guess."""
        return self._held.over(Exposure(exposure_ms=4, gain=1, white_kelvin=LED_KELVIN))

    def close(self) -> None:
        self._pipe.close()
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(WAIT_S)
        self._process.kill()
        self._process.wait()


def pipeline(settings: CameraSettings, held: Exposure) -> list[str]:
    source = ["nvarguscamerasrc", f"sensor-id={settings.number}"]
    if held.exposure_ms:
        nanoseconds = round(held.exposure_ms * 1e6)
        source += [f'exposuretimerange="{nanoseconds} {nanoseconds}"']
    if held.gain:
        source += [f'gainrange="{held.gain:g} {held.gain:g}"', 'ispdigitalgainrange="1 1"']
    if held.white_kelvin:
        source += [f"wbmode={nearest_preset(held.white_kelvin, WB_MODES)}", "awblock=true"]
    size = f"width={settings.width},height={settings.height}"
    on_the_gpu = f"video/x-raw(memory:NVMM),{size},framerate={round(settings.fps)}/1"
    return [*source, "!", on_the_gpu, "!", "nvvidconv", "!", f"video/x-raw,format=BGRx,{size}"]
