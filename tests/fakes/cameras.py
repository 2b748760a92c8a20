"""Stand-ins for camera libraries, which photograph a `Scene` as a real sensor would."""

import sys
import time
from collections import deque
from concurrent import futures
from contextlib import contextmanager
from types import SimpleNamespace

import cv2
import numpy as np

FRAMES_IN_FLIGHT = 3


class Scene:
    """`picture()` is how it looks at 4 ms and a gain of 1."""

    def __init__(self, picture):
        self.picture, self.plugged_in = picture, True
        self.opened = []  # the controls that each opening was given
        self.open_now = 0
        self.frame_s, self.gains_late_by = 0.02, 0  # in frames

    def exposed(self, light_ms):
        return cv2.convertScaleAbs(self.picture(), alpha=(light_ms / 4) ** (1 / 2.2))

    def metered_ms(self):
        return min(64, 4 * (110 / max(self.picture().mean(), 1)) ** 2.2)


def plug_in_picamera(monkeypatch, scene):
    """As picamera2 0.3: frames lag their exposure, and automatic exposure closes in over several."""

    class Picamera2:
        camera_controls = {"AfMode": (0, 2, 0)}

        def __init__(self, number):
            if not scene.plugged_in:
                raise IndexError("list index out of range")
            scene.open_now += 1
            self._light_ms, self._in_flight, self._job_stuck = 0.5, deque(), False
            self._exposed = 0

        def create_video_configuration(self, main, buffer_count, controls):
            return {"main": main, "controls": controls}

        def configure(self, configuration):
            self._format, self._controls = configuration["main"]["format"], configuration["controls"]
            scene.opened.append(self._controls)

        def start(self):
            pass

        @contextmanager
        def captured_request(self, wait):
            assert isinstance(wait, float), "without a time limit, a loose cable hangs for ever"
            if not scene.plugged_in:
                self._job_stuck = True
                raise futures.TimeoutError
            while len(self._in_flight) < FRAMES_IN_FLIGHT:
                time.sleep(scene.frame_s)
                self._in_flight.append(self._expose())
            rgb, metadata = self._in_flight.popleft()
            array = rgb if self._format == "BGR888" else rgb[..., ::-1]
            yield SimpleNamespace(make_array=lambda _: array, get_metadata=lambda: metadata)

        def _expose(self):
            self._light_ms = (self._light_ms * scene.metered_ms()) ** 0.5
            microseconds = self._controls.get("ExposureTime", round(min(self._light_ms, 16) * 1000))
            gain = self._controls.get("AnalogueGain", max(1, self._light_ms * 1000 / microseconds))
            metadata = {
                "SensorTimestamp": time.monotonic_ns(),
                "ExposureTime": microseconds,
                "AnalogueGain": gain,
                "ColourGains": self._controls.get("ColourGains", (1.9, 1.6)),
                "LensPosition": self._controls.get("LensPosition", 3.3),
            }
            self._exposed += 1
            tint = (0.5, 1, 0.6) if self._exposed <= scene.gains_late_by else 1
            return (scene.exposed(microseconds / 1000 * gain) * tint).astype(np.uint8), metadata

        def cancel_all_and_flush(self):
            self._job_stuck = False

        def stop(self):
            assert not self._job_stuck, "`stop` would queue behind the capture that timed out"

        def close(self):
            scene.open_now -= 1

    monkeypatch.setitem(sys.modules, "picamera2", SimpleNamespace(Picamera2=Picamera2))


def plug_in_usb_camera(monkeypatch, scene):
    """As OpenCV over V4L2. Like many, this camera reports a stale exposure while that is automatic."""
    controls = {cv2.CAP_PROP_AUTO_EXPOSURE: 1, cv2.CAP_PROP_EXPOSURE: 156, cv2.CAP_PROP_GAIN: 0}
    controls |= {cv2.CAP_PROP_AUTO_WB: 1, cv2.CAP_PROP_WB_TEMPERATURE: 4600, cv2.CAP_PROP_POS_MSEC: 0}

    class VideoCapture:
        def __init__(self, device, backend):
            assert backend == cv2.CAP_V4L2
            scene.opened.append(controls)

        def isOpened(self):  # noqa: N802
            return scene.plugged_in

        def set(self, control, value):
            inactive = control == cv2.CAP_PROP_EXPOSURE and controls[cv2.CAP_PROP_AUTO_EXPOSURE] != 1
            if accepted := control in controls and not inactive:
                controls[control] = value
            return accepted

        def get(self, control):
            return controls.get(control, -1)

        def read(self):
            time.sleep(scene.frame_s)
            if not scene.plugged_in:
                return False, None
            manual = controls[cv2.CAP_PROP_AUTO_EXPOSURE] == 1
            rgb = scene.exposed(controls[cv2.CAP_PROP_EXPOSURE] / 10 if manual else scene.metered_ms())
            return True, np.ascontiguousarray(rgb[..., ::-1])

        def release(self):
            pass

    monkeypatch.setattr(cv2, "VideoCapture", VideoCapture)
    return controls
