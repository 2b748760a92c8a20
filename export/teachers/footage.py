"""Choosing the pictures to be outlined, from the videos and folders that a user names."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edge.errors import FileError
from edge.vision import video
from edge.vision.crop import thumbnail
from edge.vision.photos import SUFFIXES, list_photos, read_photo
from export.spreading import evenly

MOST_PHOTOS = 150  # each takes the teachers a few seconds
MOST_FRAMES, FRAMES_OF_EACH = 48, 12  # frames repeat each other, so fewer do
PICTURE_PX = 896


@dataclass(frozen=True)
class Still:
    name: str
    rgb: np.ndarray


def stills_from(sources: Sequence[Path]) -> list[Still]:
    """Spread evenly over each."""
    files = [_files_in(source) for source in sources]
    videos = [file for each in files for file in each if video.is_video(file)]
    albums = [photos for each in files if (photos := [file for file in each if not video.is_video(file)])]
    videos = evenly(videos, MOST_PHOTOS // FRAMES_OF_EACH)
    return [
        *(
            still
            for file in videos
            for still in _frames(file, max(FRAMES_OF_EACH, MOST_FRAMES // len(videos)))
        ),
        *(
            Still(photo.name, thumbnail(read_photo(photo).rgb, PICTURE_PX))
            for photos in albums
            for photo in evenly(photos, max(1, MOST_PHOTOS // len(albums)))
        ),
    ]


def _files_in(source: Path) -> list[Path]:
    if not source.exists():
        raise FileError(source, "there is no such video or folder; check the path")
    if not (files := list_photos(source, SUFFIXES | video.SUFFIXES) if source.is_dir() else [source]):
        raise FileError(source, "it has no photos or videos; give --scenes some of the line or the orchard")
    return files


def _frames(file: Path, count: int) -> Iterator[Still]:
    """A video's own word on its length is often wrong, so the frames are thinned as they come."""
    kept, step = list[Still](), 1
    for number, (fps, picture) in enumerate(video.read_video(file)):
        if number % step == 0:
            kept.append(Still(f"{file.name} at {number / fps:.1f} s", thumbnail(picture(), PICTURE_PX)))
            if len(kept) > 2 * count:
                kept, step = kept[::2], 2 * step
    yield from evenly(kept, count)
