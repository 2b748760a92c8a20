"""Photos decoded once, at the network's scale. They wait on disk, so that memory stays flat."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edge.parallel import in_parallel
from edge.progress import progress
from edge.vision.crop import resize
from edge.vision.photos import read_photo
from export.annotations.boxed import BoxedPhoto


@dataclass(frozen=True)
class Scene:
    """A picture at the scale that the network sees."""

    rgb: np.ndarray
    xyxy: np.ndarray
    shares: np.ndarray  # fruit x classes: all of one class, unless two fruit were blended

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
        xyxy = boxed.xyxy * self._size / max(boxed.size_wh)
        shares = boxed.labels(self._classes)[:, None] == np.arange(len(self._classes))
        return Scene(np.load(self._files[boxed.photo]), xyxy, shares.astype(np.float32))
