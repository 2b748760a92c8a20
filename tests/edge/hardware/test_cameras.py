import os
import sys
from contextlib import closing
from functools import partial

import cv2
import numpy as np
import pytest

from edge.errors import RipelineError
from edge.hardware.cameras import feed, metering
from edge.hardware.cameras.feed import Feed, open_driver
from edge.hardware.cameras.metering import brightness, meter
from edge.hardware.cameras.recording import play
from edge.hardware.cameras.settings import CameraSettings, Exposure
from edge.hardware.clock import SteppedClock
from tests.fakes.cameras import Scene, plug_in_picamera, plug_in_usb_camera
from tests.fakes.stations import until

SOURCES = {"picamera": plug_in_picamera, "/dev/video-fake": plug_in_usb_camera}


@pytest.fixture
def scene(monkeypatch):
    monkeypatch.setattr(metering, "WAKING_S", 0)
    monkeypatch.setattr(feed, "RETRY_S", 0.01)
    return Scene(lambda: np.full((48, 64, 3), (120, 80, 40), np.uint8))


@pytest.mark.parametrize("source", SOURCES)
def test_a_camera_is_metered_and_then_holds_still_as_the_scene_changes(monkeypatch, scene, source):
    SOURCES[source](monkeypatch, scene)
    opener = partial(open_driver, CameraSettings(source=source))
    held = meter(opener, Exposure(), longest_ms=15)
    with closing(opener(held)) as camera:
        first = camera.read()
        scene.picture = lambda: np.full((48, 64, 3), 40, np.uint8)
        later = [camera.read() for _ in range(8)][-1]

    red, green, blue = first.rgb[0, 0]
    assert red > green > blue
    assert brightness(first) == pytest.approx(110, rel=0.06)
    assert brightness(later) == pytest.approx(brightness(first) / 2, rel=0.03)


def test_over_a_fast_belt_a_pi_camera_trades_time_for_gain_and_locks_everything(monkeypatch, scene):
    plug_in_picamera(monkeypatch, scene)
    opener = partial(open_driver, CameraSettings(source="picamera"))
    opener(meter(opener, Exposure(), longest_ms=2)).close()
    controls = scene.opened[-1]
    assert controls["ExposureTime"] == 2000
    assert controls["AnalogueGain"] == pytest.approx(scene.metered_ms() / 2, rel=0.12)
    assert (controls["AwbEnable"], controls["AfMode"], controls["LensPosition"]) == (False, 0, 3.3)
    assert scene.open_now == 0


def test_a_usb_camera_keeps_the_values_that_the_file_gives(monkeypatch, scene):
    controls = plug_in_usb_camera(monkeypatch, scene)
    settings = CameraSettings(source="/dev/video-fake", exposure_ms=2.5, white_kelvin=5000)
    opener = partial(open_driver, settings)
    opener(meter(opener, settings, longest_ms=1))
    wanted = cv2.CAP_PROP_EXPOSURE, cv2.CAP_PROP_AUTO_WB, cv2.CAP_PROP_WB_TEMPERATURE
    assert [controls[name] for name in wanted] == [25, 0, 5000]


@pytest.mark.parametrize("source", SOURCES)
def test_a_camera_that_is_unplugged_is_reported_and_reopened(monkeypatch, scene, source):
    SOURCES[source](monkeypatch, scene)
    with closing(Feed(partial(open_driver, CameraSettings(source=source), Exposure()))) as frames:
        until(lambda: frames.next(0))
        scene.plugged_in = False
        until(lambda: frames.next(0) is None and frames.woke is None and frames.fault)
        scene.plugged_in = True
        until(lambda: frames.next(0) and frames.fault is None)


def test_a_missing_library_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "picamera2", None)
    with pytest.raises(RipelineError, match="apt install python3-picamera2"):
        open_driver(CameraSettings(source="picamera"), Exposure())


def test_csi_frames_come_down_their_own_pipe(monkeypatch, tmp_path):
    launcher = tmp_path / "gst-launch-1.0"
    launcher.write_text(
        f"#!{sys.executable} -S\nimport os, sys\nprint('GST_ARGUS: Running')\n"
        f"open({str(tmp_path / 'words')!r}, 'w').write(' '.join(sys.argv))\n"
        "with open(int(sys.argv[-1][3:]), 'wb') as pipe: pipe.write(bytes([10, 20, 30, 0]) * 640 * 480)\n"
    )
    launcher.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    with closing(open_driver(CameraSettings(source="csi"), Exposure(exposure_ms=2, gain=1))) as camera:
        assert (camera.read().rgb == (30, 20, 10)).all()
        with pytest.raises(RipelineError, match="gives no frames"):
            camera.read()
    assert 'exposuretimerange="2000000 2000000" gainrange="1 1"' in (tmp_path / "words").read_text()


def test_a_recording_keeps_its_pace_and_loses_frames_that_are_not_fetched(photos):
    clock, times = SteppedClock(), []
    for frame in play(CameraSettings(source=photos / "ripe", fps=10), clock):
        times.append(round(frame.seconds * 10))
        if len(times) == 2:
            clock.sleep_until(1.05)
    assert times == [0, 1, *range(7, 16)]
