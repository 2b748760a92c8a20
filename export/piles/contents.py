"""What a pile is made of: pictures, and the views of fruit in them."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from typing import Literal

import cv2
import numpy as np

from edge.fruit import Box
from edge.vision.finder import Find
from edge.vision.outlines import OVAL
from edge.vision.photos import natural_order
from edge.vision.shapes import outlines_of

# Who drew an outline. "doubt" is something that the teachers could not decide on, and is never shown.
Origin = Literal["whole", "plain", "queue", "person", "teachers", "doubt"]

AT_THE_EDGE = 0.006  # of the picture


@dataclass(eq=False)
class PilePicture:
    """A photo, or a frame of a video."""

    file: str  # below the pile's folder
    file_bytes: int  # another size is another file
    size_wh: tuple[int, int]
    plain: bool = False  # whether fruit can be told from its background with no model
    seconds: float | None = None  # into its video
    drift: np.ndarray | None = None  # how things have moved since that video's last kept frame
    id: int = 0

    @property
    def is_frame(self) -> bool:
        return self.seconds is not None

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.file)

    @cached_property
    def place(self) -> tuple[list[str | int], float]:
        """To sort by."""
        return natural_order(self.file), self.seconds or 0

    @property
    def name(self) -> str:
        return f"{self.file} at {self.seconds:.1f} s" if self.is_frame else self.file


@dataclass(frozen=True)
class Looks:
    """They are large, so a view has them only until they are stored."""

    features: np.ndarray  # the recipe's
    portrait: bytes  # a JPEG


@dataclass(eq=False)
class FruitView:
    """One fruit in one picture. Labels are kept by view, so they hold however views are joined."""

    points: np.ndarray  # its outline, as x and y from 0 to 1; four are the corners of a box
    origin: Origin
    search: int = 0  # which of the teachers' searches found it
    suggested: str | None = None  # the class that a queue came with
    picture: int = 0
    id: int = 0
    colour: np.ndarray | None = None  # the skin's usual L*, a* and b*, once it has been measured
    looks: Looks | None = field(default=None, repr=False)

    @cached_property
    def corners(self) -> np.ndarray:
        """Left, top, right and bottom."""
        return np.concatenate([self.points.min(axis=0), self.points.max(axis=0)])

    @cached_property
    def is_cut(self) -> bool:
        """By the picture's edge."""
        return bool(min(*self.corners[:2], *1 - self.corners[2:]) < AT_THE_EDGE)

    @property
    def is_untaught(self) -> bool:
        return self.origin in ("whole", "plain")

    @property
    def is_unmeasured(self) -> bool:
        return self.colour is None and self.origin != "doubt"

    def find_in(self, rgb: np.ndarray) -> Find:
        if self.origin == "whole":
            return Find.whole(rgb)
        size = np.array(rgb.shape[1::-1])
        low = np.minimum(np.round(self.corners[:2] * size), size - 1).astype(int)
        high = np.maximum(np.round(self.corners[2:] * size), low + 1).astype(int)
        box = Box(*low.tolist(), *high.tolist())
        if len(self.points) == 4:
            return Find(box, OVAL)
        mask = np.zeros((box.height, box.width), np.uint8)
        inside = (self.points * size - 0.5 - low).round().astype(np.int32)
        return Find(box, cv2.fillPoly(mask, [inside.clip(0, high - low - 1).astype(np.int32)], 1))


def box_points(left: float, top: float, right: float, bottom: float) -> np.ndarray:
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], np.float32)


def outline_points(find: Find, size_wh: tuple[int, ...]) -> np.ndarray:
    """Stretched to the very sides of its box, which a contour's pixel centres fall short of."""
    assert find.mask is not None
    contour = max(outlines_of(find.mask), key=cv2.contourArea)
    points = cv2.approxPolyDP(contour, 0.003 * cv2.arcLength(contour, True), True)[:, 0]
    if len(points) <= 4:
        return box_points(*np.divide(find.box, 2 * size_wh))
    across = (points - points.min(axis=0)) / np.ptp(points, axis=0).clip(1)
    return ((find.box[:2] + across * (find.box.width, find.box.height)) / size_wh).astype(np.float32)


def shared(corners: np.ndarray, others: np.ndarray) -> np.ndarray:
    """How much of the smaller box lies in the larger, for boxes x other boxes."""
    mine, theirs = corners.reshape(-1, 1, 4), others.reshape(1, -1, 4)
    both = (np.minimum(mine[..., 2:], theirs[..., 2:]) - np.maximum(mine[..., :2], theirs[..., :2])).clip(0)
    areas = [(each[..., 2:] - each[..., :2]).prod(axis=-1) for each in (mine, theirs)]
    return both.prod(axis=-1) / np.minimum(*areas).clip(1e-9)
