"""Video files as RGB frames. Stations, `grade` and training all read through here."""

from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np

from edge.errors import FileError

SUFFIXES = frozenset(
    {".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".mts", ".3gp", ".wmv"}
)

Picture = Callable[[], np.ndarray]  # decoded only if it is wanted, and before the next is asked for


def is_video(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and not path.is_dir()


def read_video(path: Path) -> Iterator[tuple[float, Picture]]:
    """Each frame, upright, with the video's frames a second."""
    if not path.is_file():
        raise FileError(path, "there is no such video; check the path")
    video = cv2.VideoCapture(str(path.absolute()))
    try:
        fps = video.get(cv2.CAP_PROP_FPS)
        if not video.grab() or not fps > 0:
            raise FileError(path, "it is not a video that can be played; save it as MP4")
        while True:
            yield fps, lambda: cv2.cvtColor(video.retrieve()[1], cv2.COLOR_BGR2RGB)
            if not video.grab():
                return
    finally:
        video.release()


def frames_every(path: Path, seconds: float) -> Iterator[tuple[int, float, np.ndarray]]:
    """The number, time and pixels of frames that far apart."""
    for number, (fps, picture) in enumerate(read_video(path)):
        if number % max(1, round(seconds * fps)) == 0:
            yield number, number / fps, picture()
