"""A video file, played as a camera would have delivered it."""

from collections.abc import Generator
from itertools import count
from pathlib import Path

import cv2

from edge.errors import FileError
from edge.fruit import Frame
from edge.hardware.clock import Clock

BUFFERED_FRAMES = 4  # as in a camera's driver, older frames are lost


def video_frames(path: Path, clock: Clock) -> Generator[Frame, None, None]:
    if not path.is_file():
        raise FileError(path, 'there is no such video; set [camera] source to a file, "picamera" or "usb"')
    video = cv2.VideoCapture(str(path))
    try:
        fps = video.get(cv2.CAP_PROP_FPS)
        if not video.grab() or not fps > 0:
            raise FileError(path, "it is not a video that can be played; save it as MP4")
        start = clock.now()
        for index in count():
            seconds = start + index / fps
            if index == 0 or clock.now() < seconds + BUFFERED_FRAMES / fps:
                rgb = cv2.cvtColor(video.retrieve()[1], cv2.COLOR_BGR2RGB)
                clock.sleep_until(seconds)
                yield Frame(rgb, seconds)
            if not video.grab():
                return
    finally:
        video.release()
