"""Sources of frames."""

from collections.abc import Generator
from pathlib import Path

from edge.fruit import Frame
from edge.hardware.cameras.picamera import picamera_frames
from edge.hardware.cameras.settings import CameraSettings
from edge.hardware.cameras.usb import usb_frames
from edge.hardware.cameras.video import video_frames
from edge.hardware.clock import Clock


def frames(settings: CameraSettings, clock: Clock) -> Generator[Frame, None, None]:
    """Frames until the source ends. Closing the generator releases the camera."""
    source = settings.source
    if isinstance(source, Path):
        return video_frames(source, clock)
    return picamera_frames(settings) if source == "picamera" else usb_frames(settings)
