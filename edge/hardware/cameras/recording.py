"""A video file or a folder of photos, in place of a camera."""

from collections.abc import Generator
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np

from edge.errors import FileError
from edge.fruit import Frame
from edge.hardware.cameras.feed import BUFFERED_FRAMES
from edge.hardware.cameras.settings import CameraSettings
from edge.hardware.clock import Clock
from edge.vision.photos import list_photos, read_photo
from edge.vision.video import Picture, read_video


def play(settings: CameraSettings, clock: Clock) -> Generator[Frame, None, None]:
    """Frames at their recorded pace. As with a camera, those that are not fetched in time are lost."""
    start = None
    with closing(_pictures(settings)) as pictures:
        for index, (fps, picture) in enumerate(pictures):
            if start is None:
                rgb, start = picture(), clock.now()
            elif clock.now() < start + (index + BUFFERED_FRAMES) / fps:
                rgb = picture()
            else:
                continue
            clock.sleep_until(start + index / fps)
            yield Frame(rgb, start + index / fps)


def stills(settings: CameraSettings) -> Generator[Picture, None, None]:
    """One picture for each press: every photo of a folder, or a frame from each second of a video."""
    with closing(_pictures(settings)) as pictures:
        for index, (fps, picture) in enumerate(pictures):
            if settings.kind == "photos" or index % max(1, round(fps)) == 0:
                yield picture


def _pictures(settings: CameraSettings) -> Generator[tuple[float, Picture], None, None]:
    path = Path(settings.source)
    if not path.exists():
        cause = 'there is no such video or folder; set [camera] source to one, or "picamera", "usb" or "csi"'
        raise FileError(path, cause)
    if path.is_dir():
        if not (photos := list_photos(path)):
            raise FileError(path, "there are no photos in it; add some, or change [camera] source")
        yield from ((settings.fps, partial(_photo, photo)) for photo in photos)
    else:
        yield from read_video(path)


def _photo(path: Path) -> np.ndarray:
    return read_photo(path).rgb
