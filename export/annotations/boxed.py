"""Photos with boxes, whatever format they came in."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike

Outline = tuple[tuple[float, float], ...]  # a convex hull's corners, from 0 to 1 across its box and down


def outline_in_box(points: ArrayLike) -> Outline:
    """From x and y in any units. A triangle or an oblong is a box that was drawn as a polygon."""
    corners = np.asarray(points, np.float32).reshape(-1, 2)
    if len(corners) <= 4 or not np.isfinite(corners).all() or not np.ptp(corners, axis=0).all():
        return ()
    hull = cv2.convexHull((corners - corners.min(axis=0)) / np.ptp(corners, axis=0)).reshape(-1, 2)
    return tuple(map(tuple, hull.tolist())) if len(hull) > 4 else ()


class NamedBox(NamedTuple):
    name: str  # classes go by name, so that no order of classes can be mistaken
    xyxy: tuple[float, ...]
    crowd: bool = False  # COCO's mark for a heap that nobody boxed fruit by fruit
    outline: Outline = ()


@dataclass(frozen=True)
class BoxedPhoto:
    photo: Path
    size_wh: tuple[int, int]  # upright, as are the boxes
    boxes: tuple[NamedBox, ...]
    by_machine: bool = False

    @property
    def names(self) -> list[str]:
        return [box.name for box in self.boxes if not box.crowd]

    @property
    def xyxy(self) -> np.ndarray:
        return np.array([box.xyxy for box in self.boxes if not box.crowd], np.float64).reshape(-1, 4)

    def labels(self, classes: Sequence[str]) -> np.ndarray:
        return np.array([classes.index(name) for name in self.names], np.int64)


@dataclass(frozen=True)
class BoxedSet:
    source: Path
    photos: list[BoxedPhoto]
    classes: list[str]
    unlabelled: list[Path] = field(default_factory=list)  # photos that no label file speaks of


@dataclass(frozen=True)
class Record:
    """What a label file says of one photo, before it is held against the photo itself."""

    file: Path
    photo: Path  # where the file says that the photo is; only the stem is sure to be right
    boxes: list[NamedBox]
    format_name: str
    size_wh: tuple[float, float] | None = None  # of the picture that the boxes were drawn on, if it is given
    fractions: bool = False  # whether corners run from 0 to 1, and not in pixels
    by_machine: bool = False
    classes: Sequence[str] = ()  # those that its format lists, in order
    other_shapes: int = 0  # points, lines and tags, which give no box
    whole: bool = True  # False if a fruit is marked in a way that cannot be read
    split: str = ""  # if the file says
