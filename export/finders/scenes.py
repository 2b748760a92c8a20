"""Photos decoded once, at the network's scale. They wait on disk, so that memory stays flat."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from edge.parallel import in_parallel
from edge.progress import progress
from edge.vision.crop import resize
from edge.vision.photos import read_photo
from export.annotations.boxed import BoxedPhoto, Outline

POINTS = 32


def outline_points(corners: np.ndarray) -> np.ndarray:
    """Evenly spaced around the corners' convex hull."""
    hull = cv2.convexHull(np.asarray(corners, np.float32)).reshape(-1, 2)
    loop = np.vstack([hull, hull[:1]])
    way = np.append(0, np.hypot(*np.diff(loop, axis=0).T).cumsum())
    return np.transpose([np.interp(np.arange(POINTS) * way[-1] / POINTS, way, each) for each in loop.T])


@dataclass(frozen=True)
class Scene:
    """A picture at the scale that the network sees."""

    rgb: np.ndarray
    xyxy: np.ndarray
    shares: np.ndarray  # fruit x classes: all of one class, unless two fruit were blended
    outlines: np.ndarray  # fruit x points x 2; NaN for a fruit that has only a box
    unlabelled: np.ndarray  # boxes in which there may be any number of fruit

    @property
    def middles(self) -> np.ndarray:
        return (self.xyxy[:, :2] + self.xyxy[:, 2:]) / 2

    @property
    def radii(self) -> np.ndarray:
        return (self.xyxy[:, 2:] - self.xyxy[:, :2]) / 2


class Scenes:
    def __init__(self, photos: Sequence[BoxedPhoto], classes: Sequence[str], size: int, folder: Path) -> None:
        self._classes, self._size = classes, size
        distinct = {each.photo: each for each in photos}
        self._files = {photo: folder / f"{number}.npy" for number, photo in enumerate(distinct)}
        list(progress(in_parallel(self._store, distinct.values()), "Reading photos", len(distinct)))

    def _store(self, boxed: BoxedPhoto) -> None:
        width, height = (max(1, round(side * self._size / max(boxed.size_wh))) for side in boxed.size_wh)
        np.save(self._files[boxed.photo], resize(read_photo(boxed.photo).rgb, width, height))

    def of(self, boxed: BoxedPhoto) -> Scene:
        scale = self._size / max(boxed.size_wh)
        xyxy, fruit = boxed.xyxy * scale, [box for box in boxed.boxes if not box.crowd]
        shares = boxed.labels(self._classes)[:, None] == np.arange(len(self._classes))
        outlines = np.full((len(fruit), POINTS, 2), np.nan)
        for row in (row for row, box in enumerate(fruit) if box.outline):
            outlines[row] = xyxy[row, :2] + _points_of(fruit[row].outline) * (xyxy[row, 2:] - xyxy[row, :2])
        crowds = np.reshape([box.xyxy for box in boxed.boxes if box.crowd], (-1, 4)) * scale
        return Scene(np.load(self._files[boxed.photo]), xyxy, shares.astype(np.float32), outlines, crowds)


@lru_cache(maxsize=20_000)
def _points_of(outline: Outline) -> np.ndarray:
    return outline_points(np.array(outline))
